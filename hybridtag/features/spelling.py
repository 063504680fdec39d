"""Attributes that a word's letters alone decide."""

from collections.abc import Sequence

import numpy as np

from hybridtag.arrays import Array, code_points, kernel
from hybridtag.features.columns import Attribute
from hybridtag.hashing import span_keys, word_bounds
from hybridtag.text import fold

QUOTE = ord('"')
_UPPER, _LOWER, _VOWEL, _DIGIT, _OTHER = map(ord, "Xxa9?")
_SHAPE, _CAPITAL, _LENGTH, _SIGIL = (int(Attribute[name]) for name in ("shape", "capital", "length", "sigil"))
_ALIEN = int(Attribute.alien)
LOWER_CASE, CAPITALISED, ALL_CAPITALS, NO_LETTER = 1, 2, 3, 4  # values of `capital`

_WHOLE, _STEM = 0, 99
# Runs of letters to hash: the last n, the first -n, the whole word or its stem.
_LOWER_RUNS = np.array([_WHOLE, 1, 2, 3, 4], np.int32)
_BARE_RUNS = np.array([_WHOLE, _STEM, 1, 2, 3, 4, 5, -1, -3, -5], np.int32)


def _character_class(character: str) -> int:
    if character.isalpha():
        return _UPPER if character.isupper() else _VOWEL if character in "aeiou" else _LOWER
    return _DIGIT if character.isdigit() else QUOTE if character in "\"'«»„“”‘‚‹›`" else ord(character)


_CLASSES = np.full(0x2070, _OTHER, np.uint32)
for _block in (range(0x500), range(0x2000, 0x2070)):
    _CLASSES[_block.start : _block.stop] = [_character_class(chr(code)) for code in _block]


def describe_spelling(words: Sequence[str], attributes: Array) -> Array:
    """Fill the spelling columns of `attributes` [words, attributes]. Returns the lower-case words' keys."""
    _shapes(*word_bounds(words), _CLASSES, attributes)
    lower = "\n".join([*words, ""]).lower()
    keys = _hash_runs(lower, _LOWER_RUNS, len(words))
    attributes[:, Attribute.lower : Attribute.ending4 + 1] = keys
    attributes[:, Attribute.word : Attribute.prefix5 + 1] = _hash_runs(fold.bare(lower), _BARE_RUNS, len(words))
    return keys[:, 0].copy()


def _hash_runs(lines: str, runs: Array, count: int) -> Array:
    text = code_points(lines)
    spans = np.empty((2, count * len(runs)), np.int32)
    _cut_runs(text, runs, _CLASSES, spans)
    return span_keys(text, spans[0], spans[1]).reshape(count, len(runs))


@kernel
def _cut_runs(text: Array, runs: Array, classes: Array, spans: Array) -> None:
    """For each line of `text` and each run, a start in `spans[0]` and an end in `spans[1]`."""
    start, size = 0, 0
    for end in range(len(text)):
        if text[end] != 10:
            continue
        # A name's stem is what its case forms share: no final vowel, -om or -em, and six letters at most.
        stem = end - 1 if end - start > 4 and text[end - 1] == ord("m") else end
        while stem - start > 3 and classes[min(text[stem - 1], len(classes) - 1)] == _VOWEL:
            stem -= 1
        for run in runs:
            spans[0, size] = max(start, end - run) if _WHOLE < run < _STEM else start
            spans[1, size] = min(stem, start + 6) if run == _STEM else min(end, start - run) if run < 0 else end
            size += 1
        start = end + 1


@kernel
def _shapes(text: Array, starts: Array, ends: Array, classes: Array, attributes: Array) -> None:
    """A shape is the first four runs of character classes: `Xx` for `Beograd`, `9-x` for `18-dnevni`."""
    for word in range(len(starts)):
        start, end = starts[word], ends[word]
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
