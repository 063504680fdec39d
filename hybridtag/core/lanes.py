"""Vectors of 64 numbers for kernels. They stay in registers between steps, which numba's own loops cannot do.

LLVM maps them to whatever SIMD instructions the machine has. An offset counts items of a C-contiguous array as if
it were flat, and nothing checks it: a table that is read in lanes comes from `padded`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import models, register_model

from hybridtag.core.arrays import CACHE_LINE, Array, aligned
from hybridtag.core.kernels import kernel

LANES = 64

intrinsic: Callable[[Callable[..., Any]], Any] = numba.extending.intrinsic


def padded_width(width: int) -> int:
    return -(-width // LANES) * LANES


def padded(table: Array) -> Array:
    """The table with columns of zeros up to a multiple of `LANES`; itself if it needs none."""
    rows, width = table.shape
    if width % LANES == 0:
        return np.ascontiguousarray(table)
    wider = aligned((rows, padded_width(width)), table.dtype)
    wider[:, :width], wider[:, width:] = table, 0
    wider.flags.writeable = table.flags.writeable  # else kernels would be compiled for both
    return wider


class _Lanes(numba.types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        super().__init__(f"lanes({dtype})")
        self.dtype, self.is_real = dtype, isinstance(dtype, numba.types.Float)


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), LANES))


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any) -> Any:
    item = builder.gep(context.make_array(kind)(context, builder, array).data, [offset])
    return builder.bitcast(item, context.get_value_type(_Lanes(kind.dtype)).as_pointer())


def _in_every_lane(builder: Any, value: Any) -> Any:
    blank, index = ir.VectorType(value.type, LANES)(ir.Undefined), ir.IntType(32)
    return builder.shuffle_vector(
        builder.insert_element(blank, value, index(0)), blank, ir.VectorType(index, LANES)(None)
    )


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=1)

    return _Lanes(array.dtype)(array, numba.intp), generate


@intrinsic
def store(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=1)

    return numba.void(array, numba.intp, _Lanes(array.dtype)), generate


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start to bring an item into the processor's cache, without waiting for it. Any offset is safe."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        address = builder.bitcast(_address(context, builder, array, *values), ir.IntType(8).as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[ir.IntType(32)] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(function, [address, *map(ir.IntType(32), (0, 3, 1))])  # for reading, into all caches, as data

    return numba.void(array, numba.intp), generate


@intrinsic
def add_times(_: Any, total: Any, lanes: Any, factor: Any) -> Any:
    """`total + lanes * factor`, in the type of `total`. `lanes` may be narrower integers."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        before, added, factors = values[0], values[1], _in_every_lane(builder, values[2])
        if total.is_real:
            added = added if lanes.is_real else builder.sitofp(added, before.type)
            return builder.fadd(before, builder.fmul(added, factors, flags=["contract"]), flags=["contract"])
        return builder.add(before, builder.mul(builder.sext(added, before.type), factors))

    return total(total, lanes, total.dtype), generate


@intrinsic
def filled(_: Any, value: Any) -> Any:
    """Lanes of float32 that all hold one number."""
    return _Lanes(numba.float32)(numba.float32), lambda _, builder, __, values: _in_every_lane(builder, values[0])


def _larger(builder: Any, one: Any, other: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", one, other), one, other)


def _folded(builder: Any, vector: Any, join: Callable[[Any, Any], Any]) -> Any:
    """Join the halves of a vector until one number is left. The order is the same on every machine."""
    index = ir.IntType(32)
    while half := vector.type.count // 2:
        halves = (ir.VectorType(index, half)(list(range(first, first + half))) for first in (0, half))
        vector = join(*(builder.shuffle_vector(vector, vector, each) for each in halves))
    return builder.extract_element(vector, index(0))


@intrinsic
def larger(_: Any, one: Any, other: Any) -> Any:
    """The larger of two reals in each lane."""
    return one(one, one), lambda _, builder, __, values: _larger(builder, *values)


@intrinsic
def largest(_: Any, lanes: Any) -> Any:
    """The largest of the lanes, which are reals."""
    return lanes.dtype(lanes), lambda _, builder, __, values: _folded(builder, values[0], partial(_larger, builder))


@intrinsic
def dot(_: Any, one: Any, other: Any) -> Any:
    """The sum of the products of real lanes."""
    return one.dtype(one, one), lambda _, builder, __, values: _folded(builder, builder.fmul(*values), builder.fadd)


@intrinsic
def at_least(_: Any, lanes: Any, floor: Any) -> Any:
    """An integer with a bit set for each lane that is `floor` or more."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        floors = _in_every_lane(builder, values[1])
        reals = values[0] if lanes.is_real else builder.sitofp(values[0], floors.type)
        return builder.bitcast(builder.fcmp_ordered(">=", reals, floors), ir.IntType(LANES))

    return numba.int64(lanes, numba.float32), generate


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set."""
    return numba.int64(numba.int64), lambda _, builder, __, values: builder.cttz(values[0], ir.IntType(1)(True))


@kernel
def prefetch_rows(table: Array, rows: Array) -> None:
    """Ask for these rows of a table, so that a loop with branches need not wait for them one by one."""
    width = table.shape[1]
    for column in range(0, width, CACHE_LINE // table.itemsize):
        for row in rows:
            prefetch(table, row * width + column)
