"""Joining output from many small byte strings at compiled speed.

Output is a table, as a rule with one row per token. Each column picks its cells from a pool of pieces,
and the text of a word is put into its pool once, when the word is first written.
"""

import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hybridtag.arrays import Array, Growing, kernel
from hybridtag.batch import Words

_POOL_LOCK = threading.Lock()


class Pieces(NamedTuple):
    """Byte strings laid end to end."""

    data: Array  # uint8
    bounds: Array  # int64 [pieces + 1]

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Pieces":
        return cls.of_bytes([string.encode("utf-8", "replace") for string in strings])

    @classmethod
    def of_bytes(cls, strings: Sequence[bytes]) -> "Pieces":
        bounds = np.zeros(len(strings) + 1, np.int64)
        np.cumsum(np.fromiter(map(len, strings), np.int64, len(strings)), out=bounds[1:])
        return cls(np.frombuffer(bytearray().join(strings), np.uint8), bounds)

    @classmethod
    def of_numbers(cls, numbers: Array) -> "Pieces":
        """Numbers from 0 up, in decimal."""
        pieces = cls(np.empty(19 * len(numbers), np.uint8), np.zeros(len(numbers) + 1, np.int64))
        _write_decimals(numbers.astype(np.int64), *pieces)
        return pieces

    def merged(self, bounds: Array) -> "Pieces":
        """One piece for each run of pieces."""
        return Pieces(self.data, self.bounds[bounds])

    def between(self, start: int, end: int) -> bytes:
        return self.data[self.bounds[start] : self.bounds[end]].tobytes()

    def tobytes(self) -> bytes:
        return self.between(0, -1)


class Column(NamedTuple):
    pieces: Pieces
    choices: Array  # the piece in each cell
    rows: Array | None = None  # the row of each cell, where not every row has one


def cells(pieces: Pieces | Sequence[str], rows: Any = None) -> Column:
    """A column holding each piece in turn."""
    pieces = pieces if isinstance(pieces, Pieces) else Pieces.of(pieces)
    return Column(pieces, np.arange(len(pieces.bounds) - 1), rows)


def choice(strings: Sequence[str], choices: Array, rows: Any = None) -> Column:
    return Column(Pieces.of(strings), choices, rows)


def constant(string: str | bytes, rows: Array) -> Column:
    piece = string.encode() if isinstance(string, str) else string
    return Column(Pieces.of_bytes([piece]), np.zeros(len(rows), np.int32), rows)


def numbers(values: Array, rows: Any = None) -> Column:
    return cells(Pieces.of_numbers(values), rows)


def join(row_count: int, columns: Sequence[Column]) -> Pieces:
    """One piece per row: its cells from left to right."""
    every_row = np.arange(row_count, dtype=np.int32)
    picks = [
        (pieces, np.array(choices, np.int32), every_row if rows is None else np.array(rows, np.int32))
        for pieces, choices, rows in columns
    ]
    bounds = np.zeros(row_count + 1, np.int64)
    for pieces, choices, rows in picks:
        _add_lengths(pieces.bounds, choices, rows, bounds[1:])
    np.cumsum(bounds, out=bounds)
    data, cursors = np.empty(bounds[-1], np.uint8), bounds.copy()
    for pieces, choices, rows in picks:
        _copy_cells(*pieces, choices, rows, data, cursors)
    return Pieces(data, bounds)


def word_column(words: Words, choices: Array, render: Callable[[Words, slice], list[str]], rows: Any = None) -> Column:
    """A column of words, as `render` writes a run of them. Each word is rendered once and kept."""
    needed = int(choices.max(initial=-1)) + 1
    key = f"{render.__module__}.{render.__name__}"
    with _POOL_LOCK:
        if key not in words.rendered:
            words.rendered[key] = Growing(np.uint8), Growing(np.int64)
            words.rendered[key][1].grow(1)
        data, bounds = words.rendered[key]
        if needed >= len(bounds):
            new = Pieces.of(render(words, slice(len(bounds) - 1, needed)))
            bounds.extend(new.bounds[1:] + len(data))
            data.extend(new.data)
        return Column(Pieces(data.view, bounds.view), choices, rows)


@kernel
def _add_lengths(bounds: Array, choices: Array, rows: Array, lengths: Array) -> None:
    """Add each cell's length to its row's. choices, rows: [cells]; lengths: [rows]."""
    for cell in range(len(choices)):
        lengths[rows[cell]] += bounds[choices[cell] + 1] - bounds[choices[cell]]


@kernel
def _copy_cells(pool: Array, bounds: Array, choices: Array, rows: Array, data: Array, cursors: Array) -> None:
    """Copy each cell from `pool` to its row's cursor in `data`. Unsigned indices let the loop be vectorised."""
    for cell in range(len(choices)):
        start, cursor = bounds[choices[cell]], cursors[rows[cell]]
        length = bounds[choices[cell] + 1] - start
        for step in range(length):
            data[np.uint64(cursor + step)] = pool[np.uint64(start + step)]
        cursors[rows[cell]] = cursor + length


@kernel
def _write_decimals(values: Array, data: Array, bounds: Array) -> None:
    """Write each value's digits to `data`. bounds: [values + 1], starting with 0."""
    for index in range(len(values)):
        end, rest = bounds[index] + 1, values[index] // 10
        while rest > 0:
            end, rest = end + 1, rest // 10
        bounds[index + 1], rest = end, values[index]
        for place in range(end - 1, bounds[index] - 1, -1):
            data[place], rest = 48 + rest % 10, rest // 10
