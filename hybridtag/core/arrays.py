"""Helpers for numpy arrays: text as code points, runs of rows, and tables that grow."""

import codecs
import math
import mmap
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

# A named tuple as Python hands it to a kernel, whose first line restores the names: `chart = Chart(*tables)`.
# numba takes a microsecond to find the type of a named tuple, and a fifth of that for a plain one.
Fields = tuple[Any, ...]
Array = NDArray[Any]
Item = TypeVar("Item")

CACHE_LINE = 64  # bytes
_MAPPED_BYTES = 2 << 20
_VIEW = attrgetter("view")


def code_points(text: str) -> Array:
    """A read-only uint32 array of the text's characters."""
    return np.frombuffer(codecs.utf_32_le_encode(text, "surrogatepass")[0], np.uint32)


def text_of(points: Array, errors: str = "surrogatepass") -> str:
    return codecs.utf_32_le_decode(points.data, errors, True)[0]


def bounds(lengths: Any) -> Array:
    """Where each of several adjacent runs starts, and where the last one ends: int32 [runs + 1]."""
    if isinstance(lengths, list):
        return np.array([0, *accumulate(lengths)], np.int32)
    result = np.zeros(len(lengths) + 1, np.int32)
    result[1:] = lengths
    np.add.accumulate(result, out=result)
    return result


def ranges(starts: Array, ends: Array) -> Array:
    """Every index from each start up to its end, in one array."""
    edges = bounds(ends - starts)
    indices: Array = np.arange(edges[-1], dtype=np.int32) + np.repeat(starts - edges[:-1], ends - starts)
    return indices


def aligned(shape: tuple[int, ...], dtype: Any) -> Array:
    """An empty array that starts on a line of the processor's cache, so that a row of 64 bytes is one line."""
    room = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, room, -room.ctypes.data % CACHE_LINE)


def _table(shape: tuple[int, ...], dtype: Any) -> Array:
    """As `aligned`. A large one is mapped, since the heap would not give its memory back when a cache starts afresh."""
    if (size := math.prod(shape) * np.dtype(dtype).itemsize) < _MAPPED_BYTES:
        return aligned(shape, dtype)
    room = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)  # private, so that a forked worker gets its own
    with suppress(AttributeError, OSError):  # only Linux has huge pages, which spare it many faults
        room.madvise(mmap.MADV_HUGEPAGE)
    return np.ndarray(shape, dtype, room)


def pick(items: Sequence[Item], indices: Array) -> list[Item]:
    """The items at these indices. `Strings` has a quicker way of its own."""
    own = getattr(items, "pick", None)
    return own(indices) if own else list(map(items.__getitem__, indices.tolist()))


class Growing:
    """An append-only array. Its `view` has the rows so far, and stays valid after later appends."""

    def __init__(self, dtype: Any, *row_shape: int) -> None:
        self._data: Array = np.empty((16, *row_shape), dtype)
        self.view = self._data[:0]

    def __len__(self) -> int:
        return len(self.view)

    def __getstate__(self) -> dict[str, Array]:
        return {"view": self.view}  # the spare room holds whatever was in memory

    def __setstate__(self, state: dict[str, Array]) -> None:
        self._data = self.view = state["view"].copy()

    @property
    def nbytes(self) -> int:
        return self.view.nbytes

    def reserve(self, rows: int) -> None:
        """Make room for this many rows in all. Untouched room costs no memory."""
        if rows > len(self._data):
            self._data = _table((max(rows, 4 * len(self._data)), *self._data.shape[1:]), self._data.dtype)
            self._data[: len(self.view)] = self.view
            self.view = self._data[: len(self.view)]

    def grow(self, rows: int) -> Array:
        """Append rows of zeros, and return them to be filled."""
        added = self.make_room(rows)
        added.fill(0)
        return added

    def extend(self, rows: Any) -> None:
        end = (start := len(self.view)) + len(rows)
        if end > len(self._data):
            self.reserve(end)
        self._data[start:end] = rows
        self.view = self._data[:end]

    def taken(self, rows: Array) -> "Growing":
        """A new array of these rows, with as much room as this one."""
        result = Growing(self._data.dtype, *self._data.shape[1:])
        result.reserve(len(self._data))
        self.view.take(rows, axis=0, out=result.make_room(len(rows)), mode="clip")  # the default mode makes a copy
        return result

    def truncate(self, rows: int) -> None:
        """Keep the first rows, and the room. Views of the others become void."""
        self.view = self._data[:rows]

    def make_room(self, rows: int) -> Array:
        """Append rows that hold anything, and return them to be filled."""
        start = len(self.view)
        if start + rows > len(self._data):
            self.reserve(start + rows)
        self.view = self._data[: start + rows]
        return self._data[start : start + rows]


class Runs:
    """For each item, a run of rows in parallel columns: item `i` has the rows `bounds[i]` to `bounds[i + 1]`."""

    def __init__(self, *columns: Growing) -> None:
        self._bounds, self._columns = Growing(np.int32), columns
        self._bounds.grow(1)

    def __len__(self) -> int:
        return len(self._bounds.view) - 1

    @property
    def views(self) -> list[Array]:
        """The bounds, then the columns."""
        return [self._bounds.view, *map(_VIEW, self._columns)]

    @property
    def nbytes(self) -> int:
        return sum(view.nbytes for view in self.views)

    def rows(self, items: Array) -> Array:
        return ranges(self._bounds.view.take(items), self._bounds.view.take(items + 1))

    def taken(self, items: Array) -> "Runs":
        """New runs of these items."""
        rows = self.rows(items)
        result = Runs(*(column.taken(rows) for column in self._columns))
        result._bounds.extend(np.diff(self._bounds.view).take(items).cumsum())
        return result

    def extend(self, bounds: Array, *columns: Any) -> None:
        """Append items, whose `bounds` start at 0."""
        self._bounds.extend(bounds[1:] + len(self._columns[0].view))
        for column, rows in zip(self._columns, columns, strict=True):
            column.extend(rows)
