"""The measures themselves. Every score is a percentage."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array

_RESAMPLES = 1000
_EXACT_LIMIT = 1000  # McNemar's test is exact up to this many disagreements


def percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


class Accuracy(NamedTuple):
    correct: int
    total: int

    @classmethod
    def of(cls, outcomes: Array) -> "Accuracy":
        return cls(int(np.count_nonzero(outcomes)), len(outcomes))

    @property
    def accuracy(self) -> float:
        return percent(self.correct, self.total)

    def as_dict(self) -> dict[str, float | None]:
        return {"accuracy": self.accuracy if self.total else None, "correct": self.correct, "total": self.total}


class FScore(NamedTuple):
    correct: int
    gold: int
    predicted: int

    @property
    def precision(self) -> float:
        return percent(self.correct, self.predicted)

    @property
    def recall(self) -> float:
        return percent(self.correct, self.gold)

    @property
    def f1(self) -> float:
        return percent(2 * self.correct, self.gold + self.predicted)

    def as_dict(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1} | self._asdict()


def bootstrap_f1(by_sentence: Iterable[FScore]) -> tuple[float, float]:
    """The 95% interval of F1 when the sentences are drawn again with replacement. Seeded."""
    distinct = Counter(by_sentence)
    total = distinct.total()
    if not total:
        return 0.0, 0.0
    draws = np.random.default_rng(0).multinomial(total, np.array(list(distinct.values())) / total, _RESAMPLES)
    correct, gold, predicted = (draws @ np.array(list(distinct))).T
    drawn = gold + predicted > 0
    if not drawn.any():
        return 0.0, 0.0
    low, high = np.percentile(200 * correct[drawn] / (gold + predicted)[drawn], [2.5, 97.5])
    return float(low), float(high)


def mcnemar(only_first: int, only_second: int) -> float:
    """The two-sided p-value, from the items that just one system got right."""
    total = only_first + only_second
    if total > _EXACT_LIMIT:
        return _chi_squared_tail(max(abs(only_first - only_second) - 1, 0) ** 2 / total)
    tail = sum(math.comb(total, count) for count in range(min(only_first, only_second) + 1))
    return min(1.0, 2 * tail / (1 << total))


def chi_squared(first: Accuracy, second: Accuracy) -> tuple[float, float]:
    """Pearson's statistic and p-value for the table of right and wrong answers of two systems."""
    total, correct = first.total + second.total, first.correct + second.correct
    margins = first.total * second.total * correct * (total - correct)
    statistic = total * (first.correct * second.total - second.correct * first.total) ** 2 / margins if margins else 0.0
    return statistic, _chi_squared_tail(statistic)


def _chi_squared_tail(statistic: float) -> float:
    return math.erfc(math.sqrt(statistic / 2))
