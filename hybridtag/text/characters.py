"""The text as the tokenizer reads it: each character's kind and its plain ASCII look-alike.

Script, case, diacritics and invisible characters are gone from this view, so one rule serves `Čl.`, `cl.` and `чл.`.
"""

import unicodedata
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, code_points
from hybridtag.core.kernels import kernel
from hybridtag.text import fold

# Kinds, in an order that makes ranges of them: up to NEWLINE is blank, from DIGIT is part of a word.
UNSEEN, SPACE, NEWLINE, INVISIBLE, MARK, SYMBOL, EMOJI, BULLET, DASH, STOP = range(10)
OPENING, CLOSING, QUOTE, SINGLE_QUOTE, APOSTROPHE, DIGIT, LOWER, UPPER = range(10, 18)

PADDING = 4  # blanks after the text, so that a rule may look a little ahead, or back from the start

_LISTED = {
    NEWLINE: "\n\r\v\f\x85\u2028\u2029",
    BULLET: "•‣⁃▪■●◦",
    DASH: "-‐‑‒–—―−",
    STOP: ".?!…",
    QUOTE: '"„“”‟«»‹›',
    SINGLE_QUOTE: "‘‚",
    APOSTROPHE: "'’´`",
    LOWER: "²³",
}
_KINDS = {character: kind for kind, characters in _LISTED.items() for character in characters}
_CATEGORIES = {"Lu": UPPER, "Lt": UPPER, "Nd": DIGIT, "Ps": OPENING, "Pe": CLOSING}
_CATEGORIES |= dict.fromkeys(("Ll", "Lm", "Lo"), LOWER) | dict.fromkeys(("Mn", "Mc", "Me"), MARK)
_CATEGORIES |= dict.fromkeys(("Zs", "Cc", "Cf", "Cs"), SPACE)
_EMOJI = [range(0x2194, 0x2196), range(0x231A, 0x231C), range(0x23E9, 0x23FB), range(0x2600, 0x27C0)]
_EMOJI += [range(0x2B00, 0x2C00), range(0x1F000, 0x1FB00)]
_FLAG_TAGS = range(0xE0020, 0xE0080)
_NO_PLAIN = 0xFF

# Row `c` holds the kind and the plain byte of code point `c`, from when it is first met.
_TABLE = np.zeros((0x110000, 2), np.uint8)


class Characters(NamedTuple):
    """The characters that count, without combining marks and invisible ones. Each array ends in `PADDING` blanks."""

    points: Array  # uint32 all the text's code points
    kinds: Array  # uint8
    plain: Array  # uint8
    offsets: Array  # int32 positions in the text


def read(text: str) -> Characters:
    points = code_points(text + " " * PADDING)
    kinds, plain = np.empty(len(points), np.uint8), np.empty(len(points), np.uint8)
    offsets = np.empty(len(points), np.int32)
    while (count := _look_up(points, _TABLE, kinds, plain, offsets)) < 0:
        for point in set(points[_TABLE.take(points, axis=0)[:, 0] == UNSEEN].tolist()):
            _TABLE[point, 1] = _plain(chr(point))
            _TABLE[point, 0] = _kind(chr(point))  # last, as other threads go by it
    return Characters(points, kinds[:count], plain[:count], offsets[:count])


def plain_bytes(text: str) -> bytes:
    """The plain view of composed text, with no kernel to load."""
    return text.translate({ord(character): _plain(character) for character in set(text)}).encode("latin-1")


def set_of(members: bytes) -> Array:
    """A table that tells whether a plain byte is one of these."""
    table = np.zeros(256, np.bool_)
    table[list(members)] = True
    return table


def _kind(character: str) -> int:
    point = ord(character)
    if character in _KINDS:
        return _KINDS[character]
    if not fold.latin(character):
        return INVISIBLE
    if point in _FLAG_TAGS:
        return MARK
    if point in (0xFFFE, 0xFFFF):
        return SPACE
    if any(point in emoji for emoji in _EMOJI):
        return EMOJI
    return _CATEGORIES.get(unicodedata.category(character), SYMBOL)


def _plain(character: str) -> int:
    if character == "’":  # unlike the typed apostrophe, it never opens a quotation
        return _NO_PLAIN
    if character == "\u2029":
        return ord("\f")
    folded = fold.bare(fold.latin(character)).lower()[:1]
    return ord(folded) if folded and folded.isascii() else _NO_PLAIN


@kernel
def _look_up(points: Array, table: Array, kinds: Array, plain: Array, offsets: Array) -> int:
    """Fill the three arrays and return their length, or -1 at a character that the table lacks."""
    count, previous = 0, SPACE
    for offset in range(len(points)):
        point = points[offset]
        kind = table[point, 0]
        if kind == UNSEEN:
            return -1
        if kind == INVISIBLE or (kind == MARK and previous > NEWLINE):
            continue
        kinds[count], plain[count], offsets[count] = kind, table[point, 1], offset
        count, previous = count + 1, kind
    return count
