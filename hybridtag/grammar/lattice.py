"""A text as the matcher reads it: positions, joined by units that carry the bits of the tests they pass."""

from typing import NamedTuple

import numpy as np

from hybridtag.arrays import Array
from hybridtag.grammar import layout as at
from hybridtag.kernels import kernel
from hybridtag.lanes import prefetch_rows

MAX_PIECES = 63  # a token with more is only read whole
SPACE, NO_SPACE, LINE_BREAK = range(3)


class Lattice(NamedTuple):
    bits: Array  # int64 [units, words]
    units: Array  # int32 [units, UNIT_COLUMNS]
    last: int  # the position after the text


class Extras(NamedTuple):
    """Units beside the tokens."""

    starts: Array  # int32 [extras] token indices
    ends: Array  # int32 [extras]
    rows: Array  # int32 [extras] indices into a table of bits


def lay_out(
    rows: Array, type_ids: Array, gaps: Array, sentences: Array, extras: Extras, table: Array, special: Array, cut: bool
) -> Lattice:
    """`rows` is int64 [types, words + 1]: bits, then where the type's pieces are in `table` (64 * first + count).

    `cut` tells whether any type has pieces. `special` holds the guards' bits, and those of the gap that is put at each
    of the `sentences` bounds.
    """
    room = len(type_ids) + len(sentences) + len(extras.starts) + 1
    if cut:
        room += int((rows[type_ids, -1] & MAX_PIECES).sum())
    bits = np.empty((room, special.shape[1]), np.int64)
    units = np.empty((room, at.UNIT_COLUMNS), np.int32)
    extents = np.empty((len(type_ids), 2), np.int32)
    return Lattice(bits, units, _fill(rows, type_ids, gaps, sentences, *extras, table, special, extents, bits, units))


@kernel
def _fill(
    rows: Array,
    type_ids: Array,
    gaps: Array,
    sentences: Array,
    starts: Array,
    ends: Array,
    extra_rows: Array,
    table: Array,
    special: Array,
    extents: Array,
    bits: Array,
    units: Array,
) -> int:
    """Positions take `bits` and `units` from the front, and other units from the back. Returns the last position."""
    width, tokens = bits.shape[1], len(type_ids)
    prefetch_rows(rows, type_ids)
    edge = 1 << at.ALWAYS | 1 << at.EDGE
    position, sentence, other = 0, 0, len(units)
    for token in range(tokens + 1):
        first = position
        if sentence < len(sentences) and sentences[sentence] == token:
            for word in range(width):
                bits[position, word] = special[1, word]
            bits[position, 0] |= edge | 1 << at.SPACED | 1 << at.BOUNDARY
            position += 1
            sentence += 1
        start = position
        if token == tokens:
            for word in range(width):
                bits[position, word] = 0
            bits[position, 0] = edge | 1 << at.GLUED
            position += 1
        else:
            row = type_ids[token]
            count = rows[row, width] & MAX_PIECES
            whole = position
            if count:
                other -= 1
                whole = other
            for word in range(width):
                bits[whole, word] = rows[row, word]
            for piece in range(count):
                for word in range(width):
                    bits[start + piece, word] = table[(rows[row, width] >> 6) + piece, word]
                bits[start + piece, 0] |= 1 << at.ALWAYS | (piece > 0) << at.GLUED
            position += max(count, 1)
            gap = gaps[token]
            bits[start, 0] |= edge | 1 << (at.GLUED if gap == NO_SPACE else at.SPACED)
            bits[start, 0] |= (gap == LINE_BREAK) << at.NEWLINE
            extents[token, 0], extents[token, 1] = start, position
        for unit in range(first, position):
            units[unit, at.END], units[unit, at.TOKEN] = unit + 1, token
            units[unit, at.OTHER] = units[unit, at.NODES] = units[unit, at.SPANS] = -1
        if position > start + 1:
            _attach(bits, units, special, other, start, position)
    for extra in range(len(starts)):
        passes = 0
        for word in range(width):
            bits[other - 1, word] = table[extra_rows[extra], word]
            passes |= bits[other - 1, word]
        if passes:
            other -= 1
            _attach(bits, units, special, other, extents[starts[extra], 0] + 0, extents[ends[extra] - 1, 1] + 0)
    return position - 1


@kernel
def _attach(bits: Array, units: Array, special: Array, unit: int, start: int, end: int) -> None:
    """Chain a unit to its position, whose guards then speak for it too."""
    units[unit, at.END], units[unit, at.OTHER] = end, units[start, at.OTHER]
    units[start, at.OTHER] = unit
    for word in range(bits.shape[1]):
        bits[start, word] |= bits[unit, word] & special[0, word]
