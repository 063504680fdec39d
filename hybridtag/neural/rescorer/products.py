"""Matrix products in bytes, which AVX2 works out three times as fast as those in floats.

A row holds numbers from -1 to 1, each as a byte from 1 to 255. Its first numbers are a token's inputs, which have no
such bound, so they are divided by the row's own `span`. All sums are exact integers: a row's result depends neither
on the other rows nor on the processor.

The products of a column with 32 numbers, a block, are summed in two lanes of 16 bits. Each lane's weights have a
scale of their own, the finest at which it cannot overflow. The scale is a whole multiple of the column's unit.
"""

import platform
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir

from hybridtag.core.arrays import Array, Fields, aligned
from hybridtag.core.kernels import kernel
from hybridtag.core.lanes import LANES, intrinsic, load

ZERO, ONE = 128, 127  # the byte of a number `x` is `ZERO + ONE * x`
SPAN_UNIT, MAX_SPAN = 0.25, 128  # a span counts in quarters, so inputs are cut off at 32
BLOCK = 32
_QUADS = BLOCK // 4  # four bytes of a row are read as one int32
_TILE = LANES // 2  # columns that are summed together
_LANE_LIMIT = np.iinfo(np.int16).max
_IS_X86 = platform.machine().lower() in ("x86_64", "amd64")


class ByteMatrix(NamedTuple):
    """A column's value is its sum from `multiply`, times its unit, plus its bias."""

    weights: Array  # int8 [tiles, quads, _TILE, 4]
    starts: Array  # int16 [tiles, blocks, _TILE, 2] what each lane starts from, to cancel `ZERO`
    scales: Array  # int16, like `starts`
    units: Array  # float32 [tiles * _TILE], as is `bias`
    bias: Array
    input_blocks: int

    @classmethod
    def of(cls, for_inputs: Array, for_states: Array, bias: Array) -> "ByteMatrix":
        """From the weights [columns, numbers] of a row's two parts. Each is padded to whole blocks."""
        inputs, states = (pad_to(part, _TILE, BLOCK) for part in (for_inputs * SPAN_UNIT, for_states))
        columns, input_blocks = len(inputs), inputs.shape[1] // BLOCK
        # The axes are columns, blocks, quads, lanes, and the pair of weights that a quad has in a lane.
        matrix = np.hstack([inputs, states], dtype=np.float64).reshape(columns, -1, _QUADS, 2, 2)

        # Neither a pair's sum nor a lane's may overflow, even if rounding makes each weight half a step larger.
        pairs = np.abs(matrix[..., 0]) + np.abs(matrix[..., 1])
        steps = np.maximum(pairs.max(axis=2) / 127, pairs.sum(axis=2) / (_LANE_LIMIT // ONE - _QUADS)).clip(1e-12)
        # Nor may a scale or the column's sum, even with the largest span.
        spans = np.where(np.arange(matrix.shape[1]) < input_blocks, MAX_SPAN, 1)[:, None]
        units = (steps * spans).sum(axis=(1, 2), keepdims=True) / (_LANE_LIMIT - 2 * spans.sum())
        scales = np.ceil(steps / units)
        weights = np.rint(matrix / (scales * units)[:, :, None, :, None])
        return cls(
            _in_tiles(weights.reshape(columns, -1, 4), np.int8),
            _in_tiles(-ZERO * np.einsum("cbqlp->cbl", weights).astype(np.int32), np.int16),
            _in_tiles(scales, np.int16),
            (units.ravel() / ONE).astype(np.float32),
            pad_to(bias, _TILE).astype(np.float32),
            input_blocks,
        )


def pad_to(array: Array, *multiples: int) -> Array:
    """The array with zeros after its items, up to a multiple along each axis."""
    result = np.zeros([size + -size % each for size, each in zip(array.shape, multiples, strict=True)], array.dtype)
    result[tuple(map(slice, array.shape))] = array
    return result


def _in_tiles(table: Array, dtype: Any) -> Array:
    """From [columns, a, b] to [tiles, a, _TILE, b]."""
    tiles = table.reshape(-1, _TILE, *table.shape[1:]).swapaxes(1, 2)
    result = aligned(tiles.shape, dtype)
    result[...] = tiles
    return result


@kernel
def multiply(rows: Array, spans: Array, count: int, matrix: Fields, sums: Array) -> None:
    """Fill `sums` int32 [rows, columns] for the first `count` of the `rows` int32 [rows, quads], by a `ByteMatrix`.

    Two rows share each load of the weights, so all three arrays have an even number of rows.
    """
    weights, starts, scales, _, _, input_blocks = ByteMatrix(*matrix)
    quads, blocks, columns = weights.shape[1], starts.shape[1], sums.shape[1]
    for row in range(count):
        for column in range(columns):
            sums[row, column] = 0
    for tile in range(len(weights)):
        for row in range(0, count, 2):
            upper_row, lower_row, place = rows[row], rows[row + 1], row * columns + tile * _TILE
            for block in range(blocks):
                upper = lower = load(starts, (tile * blocks + block) * LANES)
                for quad in range(block * _QUADS, (block + 1) * _QUADS):
                    offset = (tile * quads + quad) * _TILE * 4
                    upper = _add_products(upper, weights, offset, upper_row[np.uint64(quad)])
                    lower = _add_products(lower, weights, offset, lower_row[np.uint64(quad)])
                scale = load(scales, (tile * blocks + block) * LANES)
                if block < input_blocks:
                    _add_scaled(sums, place, upper, scale, spans[row])
                    _add_scaled(sums, place + columns, lower, scale, spans[row + 1])
                else:
                    _add_scaled(sums, place, upper, scale, 1)
                    _add_scaled(sums, place + columns, lower, scale, 1)


@intrinsic
def _add_products(_: Any, lanes: Any, weights: Any, offset: Any, quad: Any) -> Any:
    """`lanes` plus a quad's bytes times a tile's weights, two products to a lane."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        place = _address(context, builder, weights, values[1], values[2], _vector(16, LANES))
        repeated = _pick(builder, builder.bitcast(values[3], _vector(32, 1)), [0] * _TILE)
        pairs = _pairs_for_x86 if _IS_X86 else _pairs
        return builder.add(
            values[0], pairs(builder, builder.bitcast(repeated, values[0].type), builder.load(place, align=1))
        )

    return lanes(lanes, weights, numba.intp, numba.int32), generate


def _pairs(builder: Any, unsigned: Any, signed: Any) -> Any:
    """In each lane of 16 bits, the product of the low bytes plus that of the high bytes."""
    eight = signed.type(8)
    low = builder.mul(builder.and_(unsigned, signed.type(255)), builder.ashr(builder.shl(signed, eight), eight))
    return builder.add(low, builder.mul(builder.lshr(unsigned, eight), builder.ashr(signed, eight)))


def _pairs_for_x86(builder: Any, unsigned: Any, signed: Any) -> Any:
    """The same, in the one form that LLVM turns into `pmaddubsw`. That has limits, though no pair reaches them."""
    wide, both = _vector(32, LANES), [builder.bitcast(each, _vector(8, 2 * LANES)) for each in (unsigned, signed)]
    halves = [[_pick(builder, each, range(first, 2 * LANES, 2)) for each in both] for first in (0, 1)]
    pairs = builder.add(*(builder.mul(builder.zext(a, wide), builder.sext(b, wide)) for a, b in halves))
    for test, limit in ((">", wide(-_LANE_LIMIT - 1)), ("<", wide(_LANE_LIMIT))):
        pairs = builder.select(builder.icmp_signed(test, pairs, limit), pairs, limit)
    return builder.trunc(pairs, signed.type)


@intrinsic
def _add_scaled(_: Any, sums: Any, offset: Any, lanes: Any, scales: Any, span: Any) -> Any:
    """Add `lanes * scales * span` to a tile of `sums`, two lanes to a column. On x86 that is `pmaddwd`."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        place, wide = _address(context, builder, sums, values[0], values[1], _vector(32, _TILE)), _vector(32, LANES)
        factors = builder.mul(values[3], _pick(builder, builder.bitcast(values[4], _vector(16, 1)), [0] * LANES))
        products = builder.mul(builder.sext(values[2], wide), builder.sext(factors, wide))
        pairs = builder.add(*(_pick(builder, products, range(first, LANES, 2)) for first in (0, 1)))
        builder.store(builder.add(builder.load(place, align=1), pairs), place, align=1)

    return numba.void(sums, numba.intp, lanes, scales, numba.int16), generate


def _vector(bits: int, length: int) -> Any:
    return ir.VectorType(ir.IntType(bits), length)


def _pick(builder: Any, vector: Any, places: Any) -> Any:
    return builder.shuffle_vector(vector, vector, _vector(32, len(places))(list(places)))


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any, vector: Any) -> Any:
    item = builder.gep(context.make_array(kind)(context, builder, array).data, [offset])
    return builder.bitcast(item, vector.as_pointer())
