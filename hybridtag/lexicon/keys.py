"""The key under which a form is stored: its Latin spelling in small letters without diacritics, letter for letter."""

import unicodedata

import numpy as np

from hybridtag.core.arrays import Array, code_points, text_of
from hybridtag.core.kernels import kernel

_FOLDED = 0x530  # Latin, Greek and Cyrillic; later characters stand for themselves
_STROKED = {"đ": "d", "ł": "l", "ø": "o"}


def _letters(character: str) -> tuple[int, int, int]:
    small = character.lower() if character.lower().upper() == character else character
    capital = character.upper() if character.upper().lower() == character else character
    if ord(small) >= _FOLDED:
        small = character
    base = _STROKED.get(small) or unicodedata.normalize("NFD", small)[0]
    return ord(base if base.isascii() and base.islower() else small), ord(small), ord(capital)


# For each character: its key, its small letter and its capital.
LETTERS: Array = np.array([_letters(chr(point)) for point in range(_FOLDED)], np.uint32)
_KEYS = LETTERS[:, 0].copy()


def decode(points: Array) -> str:
    return text_of(points, "replace")


def key_points(points: Array) -> Array:
    keys = points.copy()
    _fold(keys.ravel(), _KEYS)
    return keys


def key_of(text: str) -> str:
    return decode(key_points(code_points(text)))


@kernel
def _fold(points: Array, keys: Array) -> None:
    for at in range(len(points)):
        if points[at] < len(keys):
            points[at] = keys[points[at]]
