"""Lining up two tokenisations of one text."""

import itertools
from array import array
from collections.abc import Sequence

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.errors import InputError
from hybridtag.text import fold

_REACH = 12  # tokens that may differ in a row
_ANCHOR = 5  # letters that must then agree
_SKIPS = sorted(itertools.product(range(1, _REACH + 1), repeat=2), key=lambda skip: (sum(skip), max(skip)))


def align(gold: Sequence[str], predicted: Sequence[str]) -> tuple[Array, Array]:
    """A position for every token boundary of each side. Positions rise, and are equal where both cut alike.

    Script, case, diacritics and spaces do not count, and a few tokens in a row may be spelt differently.
    """
    if gold == predicted:
        return (np.arange(len(gold) + 1, dtype=np.int32),) * 2
    sides = _keys(gold), _keys(predicted)
    positions = array("i", [0]), array("i", [0])
    at = (0, 0)
    while True:
        same, last = _same_tokens(*sides, *at), positions[0][-1]
        for each in positions:
            each.extend(range(last + 1, last + 1 + same))
        at = (at[0] + same, at[1] + same)
        if at == (len(gold), len(predicted)):
            return np.asarray(positions[0]), np.asarray(positions[1])
        ends = _same_letters(*sides, *at) or _resume(*sides, *at)
        if ends is None:
            ours, theirs = (
                " ".join(side[start : start + 6]) for side, start in zip((gold, predicted), at, strict=True)
            )
            raise InputError(
                f"the texts differ from word {at[0] + 1:,}: the gold has {ours or 'ended'!r:.80} and the prediction "
                f"{theirs or 'ended'!r:.80}; tag the text of the gold file"
            )
        inner = [
            (offset, side)
            for side in (0, 1)
            for offset in itertools.accumulate(map(len, sides[side][at[side] : ends[side] - 1]))
        ]
        counter = itertools.count(last + same + 1)
        for _, side in sorted(inner):
            positions[side].append(next(counter))
        shared = next(counter)
        for each in positions:
            each.append(shared)
        at = ends


def _keys(forms: Sequence[str]) -> list[str]:
    distinct = list(set(forms))
    folded = fold.each(lambda text: fold.bare(fold.latin(text)).lower(), distinct)
    keys = {form: "".join(key.split()) or " " for form, key in zip(distinct, folded, strict=True)}
    return [keys[form] for form in forms]


def _same_tokens(gold: list[str], predicted: list[str], i: int, j: int) -> int:
    """How many tokens in a row are the same."""
    most = min(len(gold) - i, len(predicted) - j)
    return next((count for count in range(most) if gold[i + count] != predicted[j + count]), most)


def _same_letters(gold: list[str], predicted: list[str], i: int, j: int) -> tuple[int, int] | None:
    """The next boundary that both share, if the tokens before it spell the same."""
    ours = theirs = ""
    while True:
        if not ours and i < len(gold):
            ours, i = gold[i], i + 1
        if not theirs and j < len(predicted):
            theirs, j = predicted[j], j + 1
        common = min(len(ours), len(theirs))
        if not common or ours[:common] != theirs[:common]:
            return None
        ours, theirs = ours[common:], theirs[common:]
        if not ours and not theirs:
            return i, j


def _resume(gold: list[str], predicted: list[str], i: int, j: int) -> tuple[int, int] | None:
    """The nearest place where the letters agree again."""
    if i == j == 0 and set(gold).isdisjoint(predicted):
        return None
    for skipped, also_skipped in _SKIPS:
        ours, theirs = i + skipped, j + also_skipped
        if ours <= len(gold) and theirs <= len(predicted) and _ahead(gold, ours) == _ahead(predicted, theirs):
            return ours, theirs
    return None


def _ahead(keys: list[str], start: int) -> str:
    return "".join(keys[start : start + _ANCHOR])[:_ANCHOR]
