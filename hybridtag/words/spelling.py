"""Attributes that a word's letters alone decide."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from hybridtag.core.arrays import Array, code_points
from hybridtag.core.hashing import hash_lines, hash_span, line_end
from hybridtag.core.kernels import kernel
from hybridtag.templates.columns import Attribute
from hybridtag.text import fold
from hybridtag.text.skeleton import slurred_letters, strip

QUOTE = ord('"')
_UPPER, _LOWER, _VOWEL, _DIGIT, _OTHER = map(ord, "Xxa9?")
_SHAPE, _CAPITAL, _LENGTH, _SIGIL = (int(Attribute[name]) for name in ("shape", "capital", "length", "sigil"))
_ALIEN, _SKELETON, _LOWER_COLUMN, _WORD_COLUMN = (
    int(Attribute[name]) for name in ("alien", "skeleton", "lower", "word")
)
LOWER_CASE, CAPITALISED, ALL_CAPITALS, NO_LETTER = 1, 2, 3, 4  # values of `capital`

_WHOLE, _STEM = 0, 99
# Runs of letters to hash: the last n, the first -n, the whole word or its stem.
_LOWER_RUNS = np.array([_WHOLE, 1, 2, 3, 4], np.int32)
_BARE_RUNS = np.array([_WHOLE, _STEM, 1, 2, 3, 4, 5, -1, -3, -5], np.int32)


def _character_class(character: str) -> int:
    if character.isalpha():
        return _UPPER if character.isupper() else _LOWER
    return _DIGIT if character.isdigit() else QUOTE if character in "\"'«»„“”‘‚‹›`" else ord(character)


_CLASSES = np.full(0x2070, _OTHER, np.uint32)
for _block in (range(0x500), range(0x2000, 0x2070)):
    _CLASSES[_block.start : _block.stop] = [_character_class(chr(code)) for code in _block]


@cache
def _letters(vowels: str) -> tuple[Array, Array]:
    """The class of each character, and which ones a skeleton drops."""
    classes = _CLASSES.copy()
    classes[[point for point in map(ord, fold.bare(vowels)) if point < len(classes) - 1]] = _VOWEL
    return classes, slurred_letters(vowels)


def describe_spelling(words: Sequence[str], vowels: str, attributes: Array) -> Array:
    """Fill the spelling columns of `attributes` [words, attributes].

    Returns the keys [2, words] of the words in lower case, and of their skeletons.
    """
    text = fold.lines(words)
    lower = text.lower()
    bare, keys = code_points(fold.bare(lower)), np.empty((2, len(words)), np.uint64)
    views = (code_points(text), code_points(lower), bare, np.empty(2 * len(bare), np.uint32))
    _describe(*views, *_letters(vowels), attributes, keys)
    return keys


@kernel
def _describe(
    text: Array,
    lower: Array,
    bare: Array,
    skeletons: Array,
    classes: Array,
    slurred: Array,
    attributes: Array,
    keys: Array,
) -> None:
    """The first four arrays have a line for each word; `skeletons` gets them here."""
    _shapes(text, classes, attributes)
    _hash_runs(lower, _LOWER_RUNS, classes, attributes[:, _LOWER_COLUMN:])
    _hash_runs(bare, _BARE_RUNS, classes, attributes[:, _WORD_COLUMN:])
    hash_lines(lower, keys[0])
    hash_lines(skeletons[: strip(bare, slurred, skeletons)], keys[1])
    for word in range(len(attributes)):
        attributes[word, _SKELETON] = keys[1, word]


@kernel
def _hash_runs(text: Array, runs: Array, classes: Array, columns: Array) -> None:
    """Fill a row of `columns` for each line of `text`, and a column for each run."""
    start = 0
    for word in range(len(columns)):
        end = line_end(text, start)
        # A name's stem is what its case forms share: no final vowel, -om or -em, and six letters at most.
        stem = end - 1 if end - start > 4 and text[end - 1] == ord("m") else end
        while stem - start > 3 and classes[min(text[stem - 1], len(classes) - 1)] == _VOWEL:
            stem -= 1
        for column, run in enumerate(runs):
            first = max(start, end - run) if _WHOLE < run < _STEM else start
            last = min(stem, start + 6) if run == _STEM else min(end, start - run) if run < 0 else end
            columns[word, column] = hash_span(text, first, last)
        start = end + 1


@kernel
def _shapes(text: Array, classes: Array, attributes: Array) -> None:
    """A shape is the first four runs of character classes: `Xx` for `Beograd`, `9-x` for `18-dnevni`."""
    end = -1
    for word in range(len(attributes)):
        start = end + 1
        end = line_end(text, start)
        shape, runs, last, upper, lower, leads = 0, 0, 0, 0, 0, False
        alien, previous = 0, 0
        for at in range(start, end):
            kind = classes[text[at]] if text[at] < len(classes) else _OTHER
            kind = _LOWER if kind == _VOWEL else kind
            leads |= kind == _UPPER and at == start
            upper += kind == _UPPER
            lower += kind == _LOWER
            if kind != last and runs < 4:
                shape, runs = shape * 251 + kind, runs + 1
            last, letter = kind, text[at] | 32
            # Signs of another language's spelling: q, w, x or y; a double letter; th, ch or sh.
            alien |= letter == ord("q") or ord("w") <= letter <= ord("y")
            alien |= 2 * (letter == previous and ord("a") <= letter <= ord("z"))
            alien |= 4 * (letter == ord("h") and (previous == ord("c") or ord("s") <= previous <= ord("t")))
            previous = letter
        capital = NO_LETTER if upper + lower == 0 else CAPITALISED if leads else LOWER_CASE
        attributes[word, _SHAPE], attributes[word, _ALIEN] = shape, alien
        attributes[word, _CAPITAL] = ALL_CAPITALS if upper > max(1, lower) else capital
        attributes[word, _LENGTH] = min(end - start, 9)
        if end - start > 1 and (text[start] == ord("@") or text[start] == ord("#")):
            attributes[word, _SIGIL] = text[start]
        elif end - start > 4 and text[start] == ord("h") and text[start + 1] == text[start + 2] == ord("t"):
            attributes[word, _SIGIL] = ord("h")
