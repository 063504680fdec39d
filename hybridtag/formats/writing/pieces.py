"""Joining output from many small byte strings at compiled speed.

Output is a table, as a rule with one row per token. Each column picks its cells from a pool of pieces.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.kernels import kernel
from hybridtag.core.lanes import prefetch
from hybridtag.core.strings import Strings

_STEP = 16  # bytes are copied this many at a time
SPARE = 2 * _STEP  # bytes after the last piece, for a step to run into
_FEW = 200  # strings, which Python encodes sooner than kernels are called


class Pieces(NamedTuple):
    """Byte strings laid end to end."""

    data: Array  # uint8
    bounds: Array  # int64 [pieces + 1]

    @classmethod
    def of(cls, strings: Sequence[str], lead: str = "", end: str = "") -> "Pieces":
        """Each string in UTF-8, between `lead` and `end`."""
        return cls.of_text(lead + (end + lead).join(strings) + end, _edges(strings, len(lead + end)))

    @classmethod
    def of_bytes(cls, strings: Sequence[bytes]) -> "Pieces":
        return cls(_pool(b"".join(strings)), _edges(strings))

    @classmethod
    def of_text(cls, text: str, edges: Array) -> "Pieces":
        """The stretches of a text between these offsets, in UTF-8."""
        data = _pool(text.encode("utf-8", "replace"))
        if len(data) - SPARE == len(text):
            return cls(data, edges)
        opens_character = data.view(np.int8) >= -64
        return cls(data, opens_character.nonzero()[0][edges])

    @classmethod
    def of_run(
        cls, strings: Strings, run: slice, mend: Callable[[list[str]], list[str]], lead: str = "", end: str = ""
    ) -> "Pieces":
        """As `of`, after `mend` has escaped the strings or filled the empty ones. Most runs need no mending."""
        data, bounds = strings.encoded(run)
        whole, rows = [str(data.data, "utf-8", "surrogatepass")], np.arange(len(bounds) - 1)
        if len(rows) < _FEW or not np.diff(bounds).all() or mend(whole) != whole:
            return cls.of(mend(strings[run]), lead, end)
        pieces = cls(_pool(data.data), bounds)
        return join(len(rows), [constant(lead, rows), cells(pieces), constant(end, rows)]) if lead or end else pieces

    @classmethod
    def of_numbers(cls, numbers: Array) -> "Pieces":
        """Numbers from 0 up, in decimal."""
        width = len(str(numbers.max(initial=0)))
        pieces = cls(np.empty(width * len(numbers) + SPARE, np.uint8), np.zeros(len(numbers) + 1, np.int64))
        _write_decimals(numbers.astype(np.uint64), *pieces)
        return pieces

    def merged(self, bounds: Array) -> "Pieces":
        """One piece for each run of pieces."""
        return Pieces(self.data, self.bounds[bounds])

    def piece(self, index: int) -> bytes:
        return self.array(index).tobytes()

    def array(self, index: int) -> Array:
        """One piece, without a copy."""
        return self.data[self.bounds[index] : self.bounds[index + 1]]

    def view(self) -> memoryview:
        """All the pieces, without a copy."""
        return self.data[self.bounds[0] : self.bounds[-1]].data


class Column(NamedTuple):
    pieces: Pieces
    choices: Array  # the piece in each cell
    rows: Array | None = None  # the row of each cell, where not every row has one


def cells(pieces: Pieces | Sequence[str], rows: Any = None) -> Column:
    """A column holding each piece in turn."""
    pieces = pieces if isinstance(pieces, Pieces) else Pieces.of(pieces)
    return Column(pieces, np.arange(len(pieces.bounds) - 1, dtype=np.int32), rows)


def choice(strings: Sequence[str], choices: Array, rows: Any = None) -> Column:
    return Column(Pieces.of(strings), choices, rows)


def constant(string: str, rows: Array) -> Column:
    piece = string.encode()
    return Column(Pieces(_pool(piece), np.array([0, len(piece)], np.int64)), np.zeros(len(rows), np.int32), rows)


def between(data: Array, starts: Array, ends: Array) -> Column:
    """A column of stretches of some pieces' `data`."""
    return Column(Pieces(data, np.column_stack([starts, ends]).ravel()), np.arange(0, 2 * len(starts), 2))


def lines(text: str) -> Column:
    """A column of a text's lines, each of which has a newline after it, without those."""
    data = _pool(text.encode("utf-8", "replace"))
    ends = np.flatnonzero(data == ord("\n"))
    return between(data, np.append(0, ends + 1)[:-1], ends)


def numbers(values: Array, rows: Any = None) -> Column:
    return cells(Pieces.of_numbers(values), rows)


def join(row_count: int, columns: Sequence[Column]) -> Pieces:
    """One piece per row: its cells from left to right."""
    every_row = np.arange(row_count, dtype=np.int32)
    picks = [
        (pieces, _indices(choices), _indices(every_row if rows is None else rows))
        for pieces, choices, rows in columns
        if len(choices)
    ]
    bounds = np.zeros(row_count + 1, np.int64)
    for pieces, choices, rows in picks:
        _add_lengths(*pieces, choices, rows, bounds[1:])
    np.add.accumulate(bounds, out=bounds)
    data, cursors = np.empty(bounds[-1] + SPARE, np.uint8), bounds.copy()
    for pieces, choices, rows in picks:
        _copy_cells(_steps(pieces.data), pieces.bounds, choices, rows, _steps(data), cursors)
    return Pieces(data, bounds)


def _edges(strings: Sequence[str] | Sequence[bytes], added: int = 0) -> Array:
    edges = np.zeros(len(strings) + 1, np.int64)
    np.add.accumulate(np.fromiter(map(len, strings), np.int64, len(strings)) + added, out=edges[1:])
    return edges


def _pool(data: bytes | memoryview) -> Array:
    return np.frombuffer(bytearray().join([data, bytes(SPARE)]), np.uint8)


def _indices(numbers: Any) -> Array:
    """Unsigned, which spares the kernels a test of each one."""
    return np.ascontiguousarray(numbers, np.int32).view(np.uint32)


def _steps(data: Array) -> Array:
    """A view whose item `i` is the 16 bytes from `data[i]` on. The type is there only for its size."""
    return np.ndarray(len(data) - _STEP, np.complex128, data, strides=(1,))


@kernel
def _add_lengths(pool: Array, bounds: Array, choices: Array, rows: Array, lengths: Array) -> None:
    """Add each cell's length to its row's, and ask for its bytes. choices, rows: [cells]; lengths: [rows]."""
    for cell in range(len(choices)):
        lengths[rows[cell]] += bounds[choices[cell] + 1] - bounds[choices[cell]]
        prefetch(pool, bounds[choices[cell]])


@kernel
def _copy_cells(pool: Array, bounds: Array, choices: Array, rows: Array, data: Array, cursors: Array) -> None:
    """Copy each cell from `pool` to its row's cursor in `data`; both are `_steps`.

    Most cells take one step, which spares a mispredicted branch. What it overwrites past the cell is put back.
    """
    for cell in range(len(choices)):
        source, cursor = np.uint64(bounds[choices[cell]]), np.uint64(cursors[rows[cell]])
        end = cursor + np.uint64(bounds[choices[cell] + 1]) - source
        following = data[end]
        while cursor < end:
            data[cursor] = pool[source]
            source, cursor = source + np.uint64(_STEP), cursor + np.uint64(_STEP)
        data[end] = following
        cursors[rows[cell]] = end


@kernel
def _write_decimals(values: Array, data: Array, bounds: Array) -> None:
    """Write each value's digits to `data`. bounds: [values + 1], starting with 0."""
    ten = np.uint64(10)
    for index in range(len(values)):
        end, rest = bounds[index] + 1, values[index] // ten
        while rest > 0:
            end, rest = end + 1, rest // ten
        bounds[index + 1], rest = end, values[index]
        for place in range(end - 1, bounds[index] - 1, -1):
            data[np.uint64(place)], rest = np.uint64(48) + rest % ten, rest // ten
