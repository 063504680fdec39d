"""A corpus's words, added to what the base knows of single words."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hybridtag.core.arrays import bounds
from hybridtag.formats.corpus import Sentence
from hybridtag.lemmas.choice import LemmaChooser
from hybridtag.lemmas.lemmatiser import Lemmatiser
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.model import Model
from hybridtag.text import fold
from hybridtag.training.data.corpora import UNKNOWN
from hybridtag.words.vocabulary import TagCounts


def summed(base: TagCounts, added: TagCounts) -> TagCounts:
    keys, owners = np.unique(np.concatenate([base.keys, added.keys]), return_inverse=True)
    sizes = np.concatenate([np.diff(base.bounds), np.diff(added.bounds)])
    casings = (2 * owners[:, None] + np.arange(2)).ravel().repeat(sizes)
    cells, cell_of = np.unique(casings << 16 | np.concatenate([base.tags, added.tags]), return_inverse=True)
    counts = np.bincount(cell_of, np.concatenate([base.counts, added.counts])).clip(0, 0xFFFF)
    edges = bounds(np.bincount(cells >> 16, minlength=2 * len(keys)))
    return TagCounts(keys, edges, (cells & 0xFFFF).astype(np.int16), counts.astype(np.uint16), base.familiar)


def with_new_lemmas(base: Model, sentences: Sequence[Sentence], dictionaries: Dictionaries) -> Lemmatiser:
    """The corpus's lemmas replace the base's guesses. Those that the base knows keep its conventions."""
    numbers = {tag.msd: number for number, tag in enumerate(base.tags)}
    votes: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        words, lemmas = fold.each(fold.latin, sentence.forms), fold.each(fold.latin, sentence.lemmas)
        for word, msd, lemma in zip(words, sentence.msds, lemmas, strict=True):
            if word and msd in numbers and lemma not in ("", UNKNOWN) and not msd.startswith(base.lemmatiser.verbatim):
                votes[word, msd][lemma] += 1
    words, tags = [word for word, _ in votes], np.array([numbers[msd] for _, msd in votes], np.int32)
    hits, exceptions = dictionaries.lookup(words), {}
    for dialect, old in base.lemmatiser.exceptions.items():
        chooser = LemmaChooser(base.lemmatiser, list(numbers), base.language, dialect)
        chosen, known = chooser.choose(words, tags, hits, np.arange(len(words), dtype=np.int32))
        exceptions[dialect] = old | {
            f"{word.lower()} {msd}": lemma
            for ((word, msd), counts), guess, is_known in zip(votes.items(), chosen, known, strict=True)
            if not is_known and (lemma := counts.most_common(1)[0][0]) != guess
        }
    return replace(base.lemmatiser, exceptions=exceptions)
