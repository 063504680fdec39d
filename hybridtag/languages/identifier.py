"""Telling a text's language from its words: naive Bayes over a table of word frequencies.

The table has a column for each kind of text, such as Serbian tweets or English, and a row for each common word and
ending. A text is in the language of the column with the highest sum. `scripts/learn_languages.py` makes the table
from the dictionaries and from corpora.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hybridtag.core.archive import Archive
from hybridtag.core.arrays import Array, bounds, code_points
from hybridtag.core.kernels import kernel

TABLE, KIND, VERSION = Path(__file__).with_name("frequencies.bin"), "language table", 1
COLUMNS = 12

# What a character is. Those of a word come last.
SPACE, BREAK, ADDRESS, IGNORED, SMALL, CAPITAL, ALIEN = range(7)
CYRILLIC = 8  # added to SMALL or CAPITAL
OTHER_WORD = 1  # the key of a word whose ending has no row either

_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_ENDING_BITS = np.uint64((1 << 48) - 1)  # three letters
_WINDOWS, _WINDOW = 16, 400  # of a long text, only so many stretches of so many characters are read


class WordKeys(NamedTuple):
    """The words of some texts that say something of their language, in small Latin letters."""

    bounds: Array  # int32 [texts + 1]
    words: Array  # uint32 [words] hashes
    endings: Array  # uint32 [words] hashes of the last three letters
    cyrillic: Array  # uint8 [words] 1 for a word that was written in Cyrillic


def word_keys(texts: Sequence[str], letters: Array) -> WordKeys:
    """`letters` [65536, 3] has each character's kind, and its one or two small Latin letters."""
    points = code_points("\n".join([*texts, ""]))
    keys = np.empty((2, len(points)), np.uint32)
    found = WordKeys(np.zeros(len(texts) + 1, np.int32), keys[0], keys[1], np.empty(len(points), np.uint8))
    _read_words(points, bounds([len(text) + 1 for text in texts]), letters, *found)
    return found


class Identifier:
    def __init__(self, table: Archive) -> None:
        self._languages: list[str] = table.meta["languages"]  # of the columns
        self._letters, self._priors = table.arrays["letters"], table.arrays["priors"]
        self._rows = table.arrays["keys"], table.arrays["scores"], table.arrays["scripts"]

    def identify(self, texts: Sequence[str]) -> list[str]:
        """The language of each text, or `und`. One that shows too little is Serbian, which has the best prior."""
        sums = np.empty((len(texts), COLUMNS), np.int32)
        keys = word_keys([text if len(text) <= _WINDOWS * _WINDOW else _sample(text) for text in texts], self._letters)
        _add_rows(*keys, *self._rows, self._priors, sums)
        return [self._languages[column] for column in sums.argmax(axis=1).tolist()]


@cache
def bundled_identifier() -> Identifier:
    return Identifier(Archive.load(TABLE, KIND, VERSION))


def _sample(text: str) -> str:
    step = len(text) // _WINDOWS
    return "\n".join([text[start : start + _WINDOW] for start in range(0, _WINDOWS * step, step)])


@kernel
def _key(value: np.uint64) -> np.uint32:
    return np.uint32(value * _SPREAD >> np.uint64(32) | np.uint64(2))


@kernel
def _read_words(
    points: Array, edges: Array, letters: Array, text_bounds: Array, words: Array, endings: Array, cyrillic: Array
) -> None:
    """Text `t` is `points[edges[t]:edges[t + 1]]`, and ends in a line break. The last four arrays are `WordKeys`.

    Names (a capital inside a sentence), addresses and hashtags are passed over, since any language may hold them.
    """
    count = 0
    for text in range(len(edges) - 1):
        word = ending = np.uint64(0)
        script, size, capitals, in_sentence, in_address = 0, 0, 0, False, False
        for at in range(edges[text], edges[text + 1]):
            point = min(points[at], np.uint32(len(letters) - 1))
            kind = letters[point, 0] & ~CYRILLIC
            if kind >= SMALL:
                for column in range(1, 3):
                    letter = np.uint64(letters[point, column])
                    if letter:
                        word, ending = (word ^ letter) * _SPREAD, ending << np.uint64(16) | letter
                script, size, capitals = letters[point, 0] & CYRILLIC, size + 1, capitals + (kind == CAPITAL)
            if kind < IGNORED or kind == ALIEN:  # each letter of another script is a word, as some have no spaces
                is_name = in_sentence and 0 < capitals < size
                if size and not (is_name or in_address or kind == ADDRESS):
                    words[count], cyrillic[count] = _key(word ^ word >> np.uint64(32)), script > 0
                    endings[count] = _key(ending & _ENDING_BITS)
                    count += 1
                in_sentence = kind != BREAK and (in_sentence or size > 0)
                in_address = kind == ADDRESS or (in_address and points[at] > 32)
                word = ending = np.uint64(0)
                size = capitals = 0
        text_bounds[text + 1] = count


@kernel
def slot_of(keys: Array, key: np.uint32) -> int:
    """Where `key` is in an open hash table, or else the free slot for it."""
    slot = np.int64(key >> 2) & len(keys) - 1
    while keys[slot] and keys[slot] != key:
        slot = slot + 1 & len(keys) - 1
    return int(slot)


@kernel
def _add_rows(
    text_bounds: Array, words: Array, endings: Array, cyrillic: Array,
    keys: Array, scores: Array, scripts: Array, priors: Array, sums: Array,
) -> None:  # fmt: skip
    """`sums` [texts, COLUMNS] gets `priors`, and for each word its row of `scores` and its script's of `scripts`."""
    for text in range(len(sums)):
        for column in range(COLUMNS):
            sums[text, column] = priors[column]
        for word in range(text_bounds[text], text_bounds[text + 1]):
            slot = slot_of(keys, words[word])
            if not keys[slot]:
                slot = slot_of(keys, endings[word])
            if not keys[slot]:
                slot = slot_of(keys, np.uint32(OTHER_WORD))
            for column in range(COLUMNS):
                sums[text, column] += scores[slot, column] + scripts[cyrillic[word], column]
