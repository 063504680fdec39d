"""A text as numbers of words, for the programs that learn from raw text."""

import itertools
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, bounds
from hybridtag.errors import InputError
from hybridtag.text import fold


def key(word: str) -> str:
    """The spelling under which clusters and embeddings know a word."""
    return "_".join(fold.latin(word).lower().split()) or "_"


class NumberedText(NamedTuple):
    """A text as numbers of words. The commonest word is 0, and every word too rare to keep is `len(words)`."""

    words: list[str]
    counts: Array  # int64 [words]
    tokens: Array  # int32 [tokens]
    sentences: Array  # int32 [sentences + 1] token bounds


def number(sentences: Iterable[Sequence[str]], min_count: int) -> NumberedText:
    """Number the keys that occur at least `min_count` times."""
    forms: defaultdict[str, int] = defaultdict(itertools.count().__next__)
    form_numbers, lengths = array("i"), array("i")
    for sentence in filter(len, sentences):
        form_numbers.extend([forms[form] for form in sentence])
        lengths.append(len(sentence))
    keys: defaultdict[str, int] = defaultdict(itertools.count().__next__)
    tokens = np.array([keys[key(form)] for form in forms], np.int32)[np.frombuffer(form_numbers, np.int32)]
    counts = np.bincount(tokens)
    kept = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
    if not len(kept):
        raise InputError(f"no word occurs {min_count} times: give more text, or lower --min-count")
    rank = np.full(len(counts), len(kept), np.int32)
    rank[kept] = np.arange(len(kept))
    spellings = list(keys)
    return NumberedText([spellings[index] for index in kept], counts[kept], rank[tokens], bounds(lengths))
