"""What is left of a word however it is slurred or stretched: `tolko`, `tolikooo` and `toliko` all give `~tlko`."""

from functools import cache

import numpy as np

from hybridtag.core.arrays import Array, code_points, text_of
from hybridtag.core.kernels import kernel
from hybridtag.text import fold

_END, _MARK, _L, _N, _J = map(ord, "\n~lnj")


@cache
def slurred_letters(vowels: str) -> Array:
    """bool [code points]: what a skeleton drops inside a word. The last item stands for all further characters."""
    points = code_points(fold.bare(vowels) + "'")
    return np.isin(np.arange(points.max() + 2), points)


def skeleton(words: str, vowels: str) -> str:
    """For each line: `~`, then the consonants and the final vowel, without diacritics or repeats."""
    text = code_points(fold.bare(words.lower()) + "\n")
    out = np.empty(2 * len(text), np.uint32)
    return text_of(out[: strip(text, slurred_letters(vowels), out) - 1])


@kernel
def strip(text: Array, slurred: Array, out: Array) -> int:
    """The skeletons of bare lower-case lines, each with its end. Returns how much was written."""
    size, before = 0, _END
    for at in range(len(text)):
        letter, after = text[at], text[min(at + 1, len(text) - 1)]
        out[size] = _MARK
        size += before == _END
        dropped = ((letter == after) & (letter != _END)) | ((letter == _J) & ((before == _L) | (before == _N)))
        dropped |= slurred[min(letter, len(slurred) - 1)] & (after != _END)
        out[size], before = letter, letter
        size += not dropped
    return size
