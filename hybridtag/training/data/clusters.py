"""What a recipe asks to learn of words from raw text: Brown clusters, and how common they are."""

import logging
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from hybridtag.clusters.brown import cluster, read_paths
from hybridtag.core.extras import require
from hybridtag.formats.corpus import Sentence
from hybridtag.formats.token_lists import read_sentences
from hybridtag.text import fold
from hybridtag.training.data import silver
from hybridtag.training.recipe import Recipe

log = logging.getLogger(__name__)

_RAREST = 1e-6


def word_paths(recipe: Recipe, sentences: Sequence[Sentence], data: Path) -> dict[str, str]:
    options = recipe.clusters
    if options is None:
        return {}
    if options.paths:
        return read_paths(data / options.paths)

    def text() -> Iterator[Sequence[str]]:
        files = [data / each for each in options.texts]
        yield from read_sentences(files, recipe.language, punctuation=options.punctuation)
        for each in recipe.silver:
            yield from (sentence.forms for sentence in silver.read_sentences(each, recipe, data))
        for _ in range(options.corpus_weight):
            yield from (sentence.forms for sentence in sentences)
        if recipe.bare_copies:
            yield from (fold.each(fold.bare, sentence.forms) for sentence in sentences)

    log.info("Clustering words")
    return cluster(text(), options.classes, options.min_count)


def word_usage(recipe: Recipe) -> dict[str, int]:
    """For each of the recipe's languages, a base-4 digit: is the word once in a million, 100,000 or 10,000?"""
    usage: dict[str, int] = {}
    for place, language in enumerate(recipe.clusters.frequencies if recipe.clusters else ()):
        for word, share in (
            require("wordfreq", "train", "Word frequencies").get_frequency_dict(language, "small").items()
        ):
            if share >= _RAREST and word.isalpha():
                usage[word] = usage.get(word, 0) + min(int(math.log10(share / _RAREST)) + 1, 3) * 4**place
    return usage
