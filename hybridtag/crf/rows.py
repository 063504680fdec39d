"""Summing picked rows of a large table, which is most of the work of scoring.

Its speed is that of memory, so it uses two things that numba has no words for: prefetching, and short vectors.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from hybridtag.arrays import Array, kernel

_LANES = 32
_AHEAD = 32  # rows asked of memory before they are added
_BLOCK = 64  # items


def add_rows(rows: Array, picks: Array, sums: Array, groups: Array | None = None) -> None:
    """`sums[i] += rows[picks[i, j]]` for every j; a pick of -1 adds nothing. Both tables are C-contiguous.

    `groups` [j] sorts an item's picks into sums of their own: `sums` is then [items, groups, width].
    """
    groups = np.zeros(picks.shape[1], np.int32) if groups is None else groups
    _add_rows(rows, picks, groups, sums.reshape(-1), np.empty((_BLOCK * picks.shape[1] + _AHEAD, 2), np.int64))


@kernel
def _add_rows(rows: Array, picks: Array, groups: Array, sums: Array, work: Array) -> None:
    """`work` lists where each picked row and its sum start. No step there waits for the sum of the one before."""
    width, stride = rows.shape[1], len(sums) // max(len(picks), 1)
    whole = width - width % _LANES
    for first in range(0, len(picks), _BLOCK):
        count, block = 0, picks[first : first + _BLOCK]
        for index in range(picks.shape[1]):
            target = first * stride + groups[index] * width
            for item in range(len(block)):
                work[np.uint64(count), 0], work[np.uint64(count), 1] = (
                    block[item, index] * width,
                    target + item * stride,
                )
                count += block[item, index] >= 0
        for step in range(count):
            coming, source, target = work[step + _AHEAD, 0], work[step, 0], work[step, 1]
            for column in range(0, whole, _LANES):
                _prefetch(rows, coming + column)
                _add_lanes(sums, target + column, rows, source + column)
            _prefetch(rows, coming + width - 1)
            for column in range(whole, width):
                sums[np.uint64(target + column)] += rows.flat[np.uint64(source + column)]


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [offset])


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start to load `array.flat[offset]`."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        address = builder.bitcast(_address(context, builder, array, *values), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # for reading, into all caches, as data

    return numba.void(array, numba.intp), generate


@intrinsic  # type: ignore[untyped-decorator]
def _add_lanes(_: Any, sums: Any, target: Any, rows: Any, source: Any) -> Any:
    """`sums.flat[target:][:_LANES] += rows.flat[source:][:_LANES]`"""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        def lanes(array: Any, *place: Any) -> tuple[Any, Any]:
            vector = ir.VectorType(context.get_data_type(array.dtype), _LANES)
            address = builder.bitcast(_address(context, builder, array, *place), vector.as_pointer())
            return address, builder.load(address, align=1)

        (address, total), (_, row) = lanes(sums, *values[:2]), lanes(rows, *values[2:])
        is_real = isinstance(sums.dtype, numba.types.Float)
        total = builder.fadd(total, row) if is_real else builder.add(total, builder.sext(row, total.type))
        builder.store(total, address, align=1)

    return numba.void(sums, numba.intp, rows, numba.intp), generate
