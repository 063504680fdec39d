"""The errors in lexical units. Each stretch where the two files differ is one error, of one class."""

from typing import Any

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.evaluation.side import MISSING, SPAN_LAYERS
from hybridtag.evaluation.span_scores import Matching, ScoredUnits

CLASSES = ("POS", "entity missed", "entity type", "entity span", "compound", "foreign word", "tokenisation")


def classify(units: Matching, examples: int) -> dict[str, dict[str, Any]]:
    """Each class's count and first examples."""
    errors = _Errors(units)
    classes, result = errors.classes(), {}
    for number, name in enumerate(CLASSES):
        found = np.flatnonzero(classes == number)
        result[name] = {"count": len(found), "examples": [errors.example(error) for error in found[:examples]]}
    return result


class _Errors:
    """The units of both sides between each two boundaries that they share, where they are not the same."""

    def __init__(self, units: Matching) -> None:
        self._shared = units.gold.starts[np.isin(units.gold.starts, units.predicted.starts, kind="table")]
        is_right = np.zeros(len(self._shared) + 1, bool)
        is_right[self._stretches(units.gold)[units.found()]] = True
        for side in (units.gold, units.predicted):
            is_right[self._stretches(side)[~np.isin(side.starts, self._shared, kind="table")]] = False
        wrong = units.where(lambda side: ~is_right[self._stretches(side)])
        self._gold, _ = self._sides = wrong.gold, wrong.predicted
        self._errors = np.unique(self._stretches(self._gold))
        self._rows = [self._rows_of(side) for side in self._sides]

    def _stretches(self, units: ScoredUnits) -> Array:
        return self._shared.searchsorted(units.starts, "right")

    def _rows_of(self, units: ScoredUnits) -> tuple[Array, Array]:
        """Where each error starts and ends among the units."""
        stretches = self._stretches(units)
        return stretches.searchsorted(self._errors), stretches.searchsorted(self._errors, "right")

    def _count(self, units: ScoredUnits) -> Array:
        """How many of the units each error has."""
        starts, ends = self._rows_of(units)
        return np.asarray(ends - starts)

    def classes(self) -> Array:
        """For each error, the place in `CLASSES` of the first class that fits."""
        sides, gold = self._sides, self._gold.side
        ours, theirs = (units[units.layers.among("entities")] for units in sides)
        in_gold, in_predicted, in_both = map(self._count, (ours, theirs, ours[ours.partners(theirs) >= 0]))
        is_foreign = gold.msds.among("X", "Xf") | (gold.upos.among("X") & (not gold.family))
        fits = {
            "entity type": (in_both > 0) & (in_both == in_gold) & (in_both == in_predicted),
            "entity span": (in_gold > 0) & (in_predicted > 0),
            "entity missed": in_gold + in_predicted > 0,
            "compound": np.any([self._count(units[units.layers.among(*SPAN_LAYERS)]) for units in sides], axis=0),
            "tokenisation": np.any([self._count(units) != 1 for units in sides], axis=0),
            "foreign word": is_foreign[self._gold.first[self._rows[0][0]]],
        }
        return np.select(list(fits.values()), list(map(CLASSES.index, fits)), CLASSES.index("POS"))

    def example(self, error: int) -> dict[str, Any]:
        sides = zip(self._sides, self._rows, strict=True)
        gold, predicted = (units[np.arange(starts[error], ends[error])] for units, (starts, ends) in sides)
        context = gold.side.context(gold.first[0], gold.last[-1])
        return context._asdict() | {"gold": _shown(gold), "predicted": _shown(predicted)}


def _shown(units: ScoredUnits) -> str:
    runs = zip(units.first, units.last, units.labels.tolist(), strict=True)
    return " ".join(f"{units.side.text(first, last, '_')}/{label or MISSING}" for first, last, label in runs)
