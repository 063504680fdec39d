"""Kernels that look a word up in the lists of `tokens.txt`, and in the weights that were learned from running text.

A weight is twice the natural logarithm of the odds for a sentence end, so the weights of a dot's two sides add up.
"""

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.kernels import kernel
from hybridtag.text.characters import DIGIT, UPPER, plain_bytes
from hybridtag.text.conventions import KEY_BASE, KEY_MASK, LIST_BITS, LONGEST_LISTED, OPENER, TRAILING

# The learned tables. A word's key in the first five tells whether it has a capital.
(
    USAGE,  # one of the usages below
    BEFORE_DOT,  # the weight of an abbreviation before a capital
    BEFORE_LETTER,  # the weight of the word before `C.`
    BEFORE_NUMBER,  # before `21.`
    BEFORE_YEAR,  # before `1990.`
    OPENING_WORD,  # the weight of a capitalised word after a possible end
    OPENING_STEM,  # the same, by the first `STEM` letters
    OPENING_ACRONYM,  # the same, for a word in capitals
    UNFINISHED,  # 1 for a word that hardly ever ends a sentence
    BEFORE_HYPHEN,  # 1 for a word that starts hyphenated compounds, and hardly any longer word
    HYPHENATED,  # 1 for a first part and `SEAM` more letters that mostly have a hyphen between them: `crnobel`
    STARTS_NAME,  # 1 for a capitalised word that starts names of several words, and seldom goes on with one: `Marko`
) = range(12)
# A beginning is no word, but longer words start with it: `okriv`. It may be an abbreviation that no text had.
WORD, BEGINNING, WORD_OR_ABBREVIATION, ABBREVIATION = range(4)

# The weights of what the tables lack. A listed opener outweighs every learned word.
LETTER_WEIGHT, YEAR_WEIGHT, NAME_WEIGHT, ACRONYM_WEIGHT = -7, 11, -2, -3
MAX_WEIGHT, OPENER_WEIGHT = 10, 13
STEM, SEAM, LONGEST_KEY, LONGEST_ABBREVIATION = 5, 3, 16, 8
VALUE_BITS, ZERO = 6, 32  # an entry is a 26-bit key, then its value + `ZERO`

_A, _D, _J, _L, _N, _Z, _DOT = b"adjlnz."


@kernel
def run_end(kinds: Array, start: int) -> int:
    """Where letters and digits end."""
    while kinds[start] >= DIGIT:
        start += 1
    return start


@kernel
def run_start(kinds: Array, end: int) -> int:
    """Where letters and digits start. The padding stops a search that passes the start of the text."""
    while kinds[end - 1] >= DIGIT:
        end -= 1
    return end


@kernel
def _find(entries: Array, key: int, bits: int) -> int:
    """The low `bits` of the sorted entry whose other bits are `key`, or 0."""
    low, high = 0, len(entries)
    while low < high:
        middle = (low + high) >> 1
        if entries[middle] >> bits < key:
            low = middle + 1
        else:
            high = middle
    value: int = entries[low] & ((1 << bits) - 1) if low < len(entries) and entries[low] >> bits == key else 0
    return value


@kernel
def lists_of(plain: Array, listed: Array, start: int, end: int) -> int:
    """The bits of the lists that hold these characters."""
    if end - start > LONGEST_LISTED:
        return 0
    key = 0
    for at in range(start, end):
        key = (key * KEY_BASE + plain[at]) & KEY_MASK
    return _find(listed, key, LIST_BITS)


@kernel
def key_of(table: int, capital: bool, plain: Array, start: int, end: int) -> int:
    """A hash that reads `lj`, `nj`, `dj` and `dž` as one letter, as the plain view of Cyrillic has them."""
    key, room, before = 2 * table + capital + 1, STEM if table == OPENING_STEM else LONGEST_KEY, 0
    for at in range(start, end):
        letter = plain[at]
        if table == HYPHENATED and not _A <= letter <= _Z:  # the hyphen and the line break
            continue
        if not ((letter == _J and before in (_L, _N, _D)) or (letter == _Z and before == _D)):
            key = (((key << 8) ^ (key >> 13) ^ letter) * 0x3779B1) & 0xFFFFFFFF
            room -= 1
        if room == 0:
            break
        before = letter
    return key >> VALUE_BITS


@kernel
def learned_of(table: int, kinds: Array, plain: Array, learned: Array, start: int, end: int, default: int) -> int:
    """A word's value in a table. A capitalised word that the table lacks counts as the small one."""
    value = 0
    if table < OPENING_WORD and kinds[start] == UPPER:
        value = _find(learned, key_of(table, True, plain, start, end), VALUE_BITS)
    value = value or _find(learned, key_of(table, False, plain, start, end), VALUE_BITS)
    return value - ZERO if value else default


@kernel
def opening_weight(kinds: Array, plain: Array, listed: Array, learned: Array, start: int) -> int:
    """How much a capitalised word speaks for a new sentence: much for `Vetar`, and against it for `EUR`."""
    end = run_end(kinds, start)
    found = lists_of(plain, listed, start, end)
    if plain[end] == _DOT and (end - start == 1 or found & TRAILING):  # an initial, or `pr. Kr.`
        return NAME_WEIGHT if end - start == 1 else -MAX_WEIGHT
    is_opener = found & OPENER != 0 and plain[end] != _DOT
    if end - start > 1 and kinds[end - 1] == UPPER:
        return learned_of(
            OPENING_ACRONYM, kinds, plain, learned, start, end, OPENER_WEIGHT if is_opener else ACRONYM_WEIGHT
        )
    return OPENER_WEIGHT if is_opener else learned_opening(kinds, plain, learned, start, end)


@kernel
def learned_opening(kinds: Array, plain: Array, learned: Array, start: int, end: int) -> int:
    """The opening weight of a word that is not in capitals, by running text alone."""
    by_stem = learned_of(OPENING_STEM, kinds, plain, learned, start, end, NAME_WEIGHT)
    return learned_of(OPENING_WORD, kinds, plain, learned, start, end, by_stem)


def is_hyphenated(learned: Array, left: str, right: str) -> bool:
    """Whether running text mostly has a hyphen between these two parts of a word."""
    plain = np.array(list(plain_bytes(left + right[:SEAM])), np.uint8)
    return _find(learned, key_of(HYPHENATED, False, plain, 0, len(plain)), VALUE_BITS) != 0
