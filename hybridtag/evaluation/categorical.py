"""A long list of few distinct strings, held as numbers, so that work on the strings is done once for each."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count

import numpy as np

from hybridtag.core.arrays import Array

Tally = Counter[tuple[str, str]]


@dataclass(frozen=True)
class Categorical:
    values: list[str]  # distinct; some may be unused
    ids: Array  # each row's place in `values`

    @staticmethod
    def of(strings: Iterable[str]) -> "Categorical":
        builder = ColumnBuilder()
        builder.extend(strings)
        return builder.build()

    @staticmethod
    def filled(value: str, rows: int) -> "Categorical":
        return Categorical([value], np.zeros(rows, np.uint8))

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: Array | slice) -> "Categorical":
        return Categorical(self.values, self.ids[rows])

    def tolist(self) -> list[str]:
        return list(map(self.values.__getitem__, self.ids.data))

    def map(self, function: Callable[[str], str]) -> "Categorical":
        return Categorical.of(map(function, self.values))[self.ids]

    def test(self, predicate: Callable[[str], object]) -> Array:
        passed: Array = np.fromiter(map(predicate, self.values), bool, len(self.values))[self.ids]
        return passed

    def among(self, *values: str) -> Array:
        return self.test(set(values).__contains__)

    def equals(self, other: "Categorical") -> Array:
        _, ours, theirs = self._beside(other)
        same: Array = ours == theirs
        return same

    def replaced(self, rows: Array, other: "Categorical") -> "Categorical":
        """A copy in which the given rows hold those of `other`."""
        values, ours, theirs = self._beside(other)
        ours[rows] = theirs
        return Categorical(values, ours)

    def counts(self) -> Counter[str]:
        counts = np.bincount(self.ids).tolist()
        return Counter({value: count for value, count in zip(self.values, counts, strict=False) if count})

    def tally(self, other: "Categorical") -> Tally:
        """How often each two values share a row, in the order of their first rows."""
        width = len(other.values)
        pairs = Counter((self.ids.astype(np.int64) * width + other.ids).data)
        return Counter({(self.values[pair // width], other.values[pair % width]): n for pair, n in pairs.items()})

    def _beside(self, other: "Categorical") -> tuple[list[str], Array, Array]:
        """The values of both columns, and the ids of each among those."""
        both = Categorical.of(self.values + other.values)
        return both.values, both.ids[self.ids], both.ids[len(self.values) :][other.ids]


class ColumnBuilder:
    def __init__(self) -> None:
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self._ids = array("I")

    def extend(self, strings: Iterable[str]) -> None:
        self._ids.fromlist(list(map(self._numbers.__getitem__, strings)))

    def build(self) -> Categorical:
        return Categorical(list(self._numbers), np.asarray(self._ids, np.min_scalar_type(len(self._numbers))))
