"""Four words in five simply take the lemma of their one fitting reading. No string is made to find them."""

from collections.abc import Callable

import numpy as np

from hybridtag.core.arrays import Array, Fields
from hybridtag.core.hashing import word_keys
from hybridtag.core.kernels import inlined, kernel
from hybridtag.lemmas.choice import LemmaChooser
from hybridtag.lemmas.fitting import OVERRIDING, READING
from hybridtag.templates.columns import Attribute
from hybridtag.words.word_types import WordTypes

# What a tag allows: no plain word; one whose reading has this very tag; or also one with a reading of its word class.
_UNMET, _NEVER, _SAME_TAG, _SAME_CLASS = range(-1, 3)
_SIEVE_SIZE = 1 << 19
_LONGEST = 100  # bytes
_LOWER = int(Attribute.lower)
_SMALL_A, _SMALL_Z, _APOSTROPHE = b"az'"


class PlainWords:
    """Finds the words for which the `chooser` would only give that lemma, and whose UD columns are their tag's."""

    def __init__(self, chooser: LemmaChooser, needs_word: Callable[[int], bool]) -> None:
        """`needs_word` tells the tags whose UD columns depend on the word."""
        self._chooser, self._needs_word = chooser, needs_word
        self._allowed = np.full(len(chooser.is_name), _UNMET, np.int8)
        # By the attribute `lower`: true for the words that have an exception, and for few others.
        self._sieve = np.zeros(_SIEVE_SIZE, np.bool_)
        self._sieve[word_keys(list(chooser.exceptional)) % _SIEVE_SIZE] = True

    def find(self, types: WordTypes, numbers: Array, tags: Array, lemmas: Array) -> Array:
        """Fill `lemmas` [words, 2] with extents in the types' pool, and return the indices of the words left out."""
        for tag in set(tags[self._allowed.take(tags) == _UNMET].tolist()):
            allowed = _SAME_TAG if self._chooser.is_name[tag] else _SAME_CLASS
            self._allowed[tag] = _NEVER if self._needs_word(tag) else allowed
        (found, _), others = self._chooser.fitting.find(tags, types.hits, numbers), np.empty(len(tags), np.int32)
        strings = types.forms.pool.view, types.forms.extents.view, types.words.extents.view, types.lemmas.extents.view
        count = _find(strings, types.attributes.view, numbers, tags, found, self._allowed, self._sieve, lemmas, others)
        return others[:count]


@kernel
def _find(
    strings: Fields, attributes: Array, types: Array, tags: Array, found: Array, allowed: Array, sieve: Array,
    lemmas: Array, others: Array,
) -> int:  # fmt: skip
    """Fill `lemmas` for the plain words, list the rest in `others`, and return their number.

    `found` is that of `Fitting.find`. `strings` has the pool, and the extents of the types' forms, words and lemmas.
    """
    (pool, forms, words, listed), count = strings, 0
    for at in range(len(types)):
        word, source, reading = types[at], found[0, at], found[1, at]
        if (
            ((source == READING) | (source == OVERRIDING))
            and allowed[tags[at]] + found[4, at] >= _SAME_CLASS
            and not sieve[attributes[word, _LOWER] % _SIEVE_SIZE]
            and forms[word, 0] == words[word, 0]  # it is clean, and in Latin script
            and _is_ordinary(pool, words[word, 0], words[word, 1])
            and _is_ordinary(pool, listed[reading, 0], listed[reading, 1])
        ):
            lemmas[at, 0], lemmas[at, 1] = listed[reading, 0], listed[reading, 1]
        else:
            others[count], count = at, count + 1
    return count


@inlined
def _is_ordinary(pool: Array, start: int, end: int) -> bool:
    """Whether a string is no acronym or sign, and is analysed whole and as it stands, with no vowel to restore."""
    has_small, is_elided = False, False
    for at in range(np.uint64(start), np.uint64(end)):
        has_small |= (pool[at] >= _SMALL_A) & (pool[at] <= _SMALL_Z)
        is_elided |= pool[at] == _APOSTROPHE
    return has_small and not is_elided and end - start <= _LONGEST
