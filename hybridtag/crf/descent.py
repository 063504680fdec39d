"""AdaGrad on the rows of a matrix, with averaging."""

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.kernels import kernel
from hybridtag.crf.rows import add_rows


class Parameters:
    """A matrix that is read and updated through picks: int32 [items, k] row numbers, -1 for none."""

    def __init__(self, values: Array, rate: float, damping: float | Array = 1.0) -> None:
        self.values = np.ascontiguousarray(values, np.float32)
        self._rate, self.pace = rate, 1.0  # the pace scales the rate, so that a schedule can lower it
        self._squares = np.full(len(values), damping, np.float32)
        self._mean: Array | None = None
        self._snapshots = 0

    def sums(self, picks: Array) -> Array:
        result = np.zeros((len(picks), 1, self.values.shape[1]), np.float32)
        add_rows(self.values, picks.T, result, 0)
        return result[:, 0]

    def descend(self, picks: Array, gradients: Array) -> None:
        """Step against `gradients` [items, width], the gradients of `sums(picks)`."""
        _descend(self.values, self._squares, picks, np.ascontiguousarray(gradients, np.float32), self._rate * self.pace)

    def keep(self, rows: Array) -> None:
        """Drop all other rows. This comes before any snapshot."""
        self.values, self._squares = self.values[rows], self._squares[rows]

    def snapshot(self) -> None:
        self._snapshots += 1
        self._mean = np.zeros_like(self.values) if self._mean is None else self._mean
        self._mean += (self.values - self._mean) / self._snapshots

    def average(self) -> None:
        """Take the mean of the snapshots as the final values."""
        self.values = self.values if self._mean is None else self._mean


@kernel
def _descend(values: Array, squares: Array, picks: Array, gradients: Array, rate: float) -> None:
    """Move the rows of `values` [rows, width] that `picks` [items, k] names against `gradients` [items, width].

    `squares` [rows] sums the squares of each row's gradients, which shorten its later steps.
    """
    for item in range(len(picks)):
        gradient, square = gradients[item], np.float32(0)
        for column in range(len(gradient)):
            square += gradient[column] * gradient[column]
        if square < 1e-6:
            continue
        for pick in picks[item]:
            if pick >= 0:
                squares[pick] += square
                row, step = values[pick], np.float32(rate) / np.sqrt(squares[pick])
                for column in range(len(gradient)):
                    row[column] -= step * gradient[column]
