"""The Brown clusters that a recipe asks for."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from hybridtag.corpus import Sentence
from hybridtag.features.brown import cluster, read_paths
from hybridtag.features.raw_text import read_sentences
from hybridtag.text import fold
from hybridtag.training.recipe import Recipe

log = logging.getLogger(__name__)


def word_paths(recipe: Recipe, sentences: Sequence[Sentence], data: Path) -> dict[str, str]:
    options = recipe.clusters
    if options is None:
        return {}
    if options.paths:
        return read_paths(data / options.paths)

    def text() -> Iterator[Sequence[str]]:
        files = [data / each for each in options.texts]
        yield from read_sentences(files, recipe.family, punctuation=options.punctuation)
        for _ in range(options.corpus_weight):
            yield from (sentence.forms for sentence in sentences)
        if recipe.bare_copies:
            yield from (fold.each(fold.bare, sentence.forms) for sentence in sentences)

    log.info("Clustering words")
    return cluster(text(), options.classes, options.min_count)
