"""A text as the matcher reads it: positions, joined by units that carry the bits of the tests they pass."""

from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, Fields
from hybridtag.core.kernels import inlined, kernel
from hybridtag.grammar import layout as at

MAX_PIECES = 63  # a token with more is only read whole
SPACE, NO_SPACE, LINE_BREAK = range(3)
_EDGE = 1 << at.ALWAYS | 1 << at.EDGE  # the flags of every position where a token starts
_PIECE_BITS = MAX_PIECES.bit_length()


class TextAutomaton(NamedTuple):
    """The plain units come first, one for each position. Those that span several positions fill the tables' ends."""

    bits: Array  # int64 [units, words]
    units: Array  # int32 [units, UNIT_COLUMNS]
    last: int  # the position after the text


class Extras(NamedTuple):
    """Units beside the tokens."""

    starts: Array  # int32 [extras] token indices
    ends: Array  # int32 [extras]
    rows: Array  # int32 [extras] indices into a table of bits


class BitRows(NamedTuple):
    """Rows of bits, which tell the tests that something passes."""

    types: Array  # int32 [types, 2] each word type's row in the table, and its `pack_pieces`, or 0
    table: Array  # int64 [rows, words] those of words, of extras and of tokens' pieces
    guards: Array  # int64 [words] the tests that serve as guards
    boundary: Array  # int64 [words] those of the gap between two sentences


def pack_pieces(first: int, count: int) -> int:
    """Say in one number which rows of the table are those of a type's pieces."""
    return first << _PIECE_BITS | count


@inlined
def _unpack_pieces(packed: int) -> tuple[int, int]:
    """Undo `pack_pieces`."""
    return packed >> _PIECE_BITS, packed & MAX_PIECES


def lay_out(
    results: BitRows, type_ids: Array, gaps: Array, sentences: Array, extras: Extras, cut: bool
) -> TextAutomaton:
    """A gap is put at each of the `sentences` bounds. `cut` tells whether any type has pieces."""
    room = len(type_ids) + len(sentences) + len(extras.starts) + 1
    tokens = results.types.take(type_ids, axis=0)
    if cut:
        room += int((tokens[:, 1] & MAX_PIECES).sum())
    bits = np.empty((room, len(results.guards)), np.int64)
    units = np.empty((room, at.UNIT_COLUMNS), np.int32)
    extents = np.empty((len(type_ids), 2), np.int32)
    return TextAutomaton(
        bits, units, _fill(tuple(results), tokens, gaps, sentences, tuple(extras), extents, bits, units)
    )


@kernel
def _fill(
    rows: Fields, own_rows: Array, gaps: Array, sentences: Array, spans: Fields, extents: Array,
    bits: Array, units: Array,
) -> int:  # fmt: skip
    """Fill a lattice's `bits` and `units`, and return its last position.

    `own_rows` [tokens, 2] has each token's row of `BitRows.types`, and `gaps` [tokens] the kind of space before it.
    `extents` [tokens, 2] is scratch space for the positions where each token starts and ends.
    """
    results, tokens = BitRows(*rows), len(own_rows)
    position, sentence, other = 0, 0, len(units)  # `other` is the latest unit taken from the end
    for token in range(tokens + 1):
        first = position
        if sentence < len(sentences) and sentences[sentence] == token:
            _copy_bits(bits[position], results.boundary)
            bits[position, 0] |= _EDGE | 1 << at.SPACED | 1 << at.BOUNDARY
            position, sentence = position + 1, sentence + 1
        start = position
        if token == tokens:
            bits[position] = 0
            bits[position, 0] = _EDGE | 1 << at.GLUED
            position += 1
        else:
            own, gap = own_rows[token], gaps[token]
            pieces = _put_pieces(results.table, own[1], bits, start)
            other -= pieces > 0
            _copy_bits(bits[other if pieces else start], results.table[own[0]])
            bits[start, 0] |= _EDGE | 1 << (at.GLUED if gap == NO_SPACE else at.SPACED)
            bits[start, 0] |= (gap == LINE_BREAK) << at.NEWLINE
            position += max(pieces, 1)
            extents[token, 0], extents[token, 1] = start, position
        for unit in range(first, position):
            units[unit, at.END], units[unit, at.TOKEN] = unit + 1, token
            units[unit, at.OTHER] = units[unit, at.NODES] = units[unit, at.SPANS] = -1
        if position > start + 1:
            _attach(bits, units, results.guards, other, start, position)
    _add_extras(results, Extras(*spans), extents, bits, units, other)
    return position - 1


@inlined
def _put_pieces(table: Array, packed: int, bits: Array, start: int) -> int:
    """Give each piece of a token a position, from `start` on. Return their number, which is 0 for an uncut token."""
    first, count = _unpack_pieces(packed)
    for piece in range(count):
        _copy_bits(bits[start + piece], table[first + piece])
        bits[start + piece, 0] |= 1 << at.ALWAYS | (piece > 0) << at.GLUED
    return count


@inlined
def _add_extras(results: BitRows, extras: Extras, extents: Array, bits: Array, units: Array, other: int) -> None:
    """Add the extras that pass any test, as the units below `other`."""
    for extra in range(len(extras.starts)):
        row, passes = results.table[extras.rows[extra]], 0
        for word in row:
            passes |= word
        if passes:
            other -= 1
            _copy_bits(bits[other], row)
            start, end = extents[extras.starts[extra], 0], extents[extras.ends[extra] - 1, 1]
            _attach(bits, units, results.guards, other, start, end)


@inlined
def _copy_bits(target: Array, source: Array) -> None:
    """Fill `target` [words] from the start of `source`."""
    for word in range(len(target)):
        target[word] = source[word]


@inlined
def _attach(bits: Array, units: Array, guards: Array, unit: int, start: int, end: int) -> None:
    """Chain a unit to its position, whose guards then speak for it too."""
    units[unit, at.END], units[unit, at.OTHER] = end, units[start, at.OTHER]
    units[start, at.OTHER] = unit
    for word in range(bits.shape[1]):
        bits[start, word] |= bits[unit, word] & guards[word]
