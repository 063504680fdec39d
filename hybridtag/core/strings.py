"""A list of strings in arrays. Kernels can read it, and it takes a third of the memory of Python's own."""

from collections.abc import Iterator, Sequence
from typing import overload

import numpy as np

from hybridtag.core.arrays import Array, Growing
from hybridtag.core.kernels import kernel
from hybridtag.core.lanes import prefetch

_NEWLINE = ord("\n")
_CODEC = ("utf-8", "surrogatepass")


class Strings(Sequence[str]):
    """Each string is a stretch of a `pool` of UTF-8. Lists that share a pool copy a string by copying its extent.

    Both only grow. `pick` and slices are far quicker than asking for strings one by one.
    """

    def __init__(self, pool: Growing | None = None) -> None:
        self.pool = Growing(np.uint8) if pool is None else pool
        self.extents = Growing(np.int64, 2)  # start and end

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Strings":
        result = cls()
        result.extents.extend(result.store(strings))
        return result

    def __len__(self) -> int:
        return len(self.extents.view)

    def __iter__(self) -> Iterator[str]:
        return iter(self[:])

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        extents = self.extents.view
        if isinstance(index, slice):
            return self._decode(np.ascontiguousarray(extents[index]))
        return str(self.pool.view[extents.item(index, 0) : extents.item(index, 1)].data, *_CODEC)

    def pick(self, indices: Array | Sequence[int]) -> list[str]:
        return self._decode(self.extents.view.take(indices, axis=0))

    def store(self, strings: Sequence[str]) -> Array:
        """Put strings in the pool, and return their extents: int64 [strings, 2]."""
        data = np.frombuffer("\n".join([*strings, ""]).encode(*_CODEC), np.uint8)
        extents = np.empty((len(strings), 2), np.int64)
        if _find_lines(data, len(self.pool.view), extents) > len(strings):  # some hold a newline
            sizes = [len(each.encode(*_CODEC)) for each in strings]
            extents[:, 1] = np.cumsum(sizes) + np.arange(len(sizes)) + len(self.pool)
            extents[:, 0] = extents[:, 1] - sizes
        self.pool.extend(data)
        return extents

    def store_from(self, other: "Strings", indices: Array) -> Array:
        """As `store(other.pick(indices))`, without making the strings."""
        extents = other.extents.view.take(indices, axis=0)
        sizes = extents[:, 1] - extents[:, 0]
        ends = np.cumsum(sizes) + len(self.pool)
        self.pool.extend(other._gather(extents, as_lines=False))
        return np.column_stack([ends - sizes, ends])

    def encoded(self, run: slice) -> tuple[Array, Array]:
        """The bytes of a run of strings laid end to end, and their bounds: int64 [strings + 1]."""
        extents = self.extents.view[run]
        return self._gather(extents, as_lines=False), np.append(0, np.cumsum(extents[:, 1] - extents[:, 0]))

    def _gather(self, extents: Array, as_lines: bool) -> Array:
        room = np.empty(64 + 16 * len(extents), np.uint8)
        while (size := _copy(self.pool.view, extents, as_lines, room)) >= len(room):
            room = np.empty(size + 1, np.uint8)
        return room[:size]

    def _decode(self, extents: Array) -> list[str]:
        pool, strings = self.pool.view, str(self._gather(extents, as_lines=True).data, *_CODEC).split("\n")
        strings.pop()
        if len(strings) > len(extents):  # some hold a newline
            return [str(pool[start:end].data, *_CODEC) for start, end in extents.tolist()]
        return strings


@kernel
def is_same(pool: Array, one: Array, other: Array) -> bool:
    """Return whether two extents [2] hold equal strings."""
    same: bool = one[1] - one[0] == other[1] - other[0]
    for at in range(one[1] - one[0] if same and one[0] != other[0] else 0):
        same &= pool[one[0] + at] == pool[other[0] + at]
    return same


@kernel
def _find_lines(data: Array, offset: int, extents: Array) -> int:
    """Fill `extents` [room, 2] with those of the lines of `data`, plus `offset`. Return the number of all lines."""
    count, start = 0, offset
    for at in range(len(data)):
        if data[at] == _NEWLINE:
            if count < len(extents):
                extents[count, 0], extents[count, 1] = start, offset + at
            count, start = count + 1, offset + at + 1
    return count


@kernel
def _copy(pool: Array, extents: Array, as_lines: bool, out: Array) -> int:
    """Return the size of these strings, each with a newline if `as_lines`. Write them if `out` is larger than that."""
    size = len(extents) * as_lines
    for string in range(len(extents)):
        size += extents[string, 1] - extents[string, 0]
        prefetch(pool, extents[string, 0])
    written = np.uint64(0)
    for string in range(len(extents) if size < len(out) else 0):
        for at in range(np.uint64(extents[string, 0]), np.uint64(extents[string, 1])):
            out[written], written = pool[at], written + np.uint64(1)
        out[written], written = _NEWLINE, written + np.uint64(as_lines)
    return size
