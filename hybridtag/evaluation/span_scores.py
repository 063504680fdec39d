"""Scores of runs of words: tokens, sentences, entities and compounds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain, repeat

import numpy as np

from hybridtag.core.arrays import Array, bounds
from hybridtag.evaluation.categorical import Categorical
from hybridtag.evaluation.entity_types import CORE, MEASURES, PARTIAL
from hybridtag.evaluation.pair import Pair, same_runs
from hybridtag.evaluation.scores import Accuracy, FScore, bootstrap_f1
from hybridtag.evaluation.side import Side, TokenRuns


@dataclass(frozen=True)
class ScoredUnits:
    """Labelled runs of one file's words, in order and without overlaps."""

    side: Side
    positions: Array  # of the side's word boundaries
    first: Array
    last: Array  # the word after each unit
    labels: Categorical
    layers: Categorical  # `entities`, `compounds`, or empty for a simple word

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, rows: Array) -> "ScoredUnits":
        return ScoredUnits(
            self.side, self.positions, self.first[rows], self.last[rows], self.labels[rows], self.layers[rows]
        )

    @property
    def starts(self) -> Array:
        """Starts and ends compare between the two files."""
        return self.positions.take(self.first)

    @property
    def ends(self) -> Array:
        return self.positions.take(self.last)

    def partners(self, others: "ScoredUnits") -> Array:
        """For each unit, the number of the other one with its span, or -1."""
        return same_runs(self.starts, self.ends, others.starts, others.ends)

    def contain(self, words: Array) -> Array:
        """Whether each unit has any of the words that a mask marks."""
        before = bounds(words)
        return np.asarray(before[self.last] > before[self.first])


@dataclass(frozen=True)
class Matching:
    pair: Pair
    gold: ScoredUnits
    predicted: ScoredUnits
    sentences: int  # how many were annotated

    def where(self, keep: Callable[[ScoredUnits], Array]) -> "Matching":
        return replace(self, gold=self.gold[keep(self.gold)], predicted=self.predicted[keep(self.predicted)])

    def of_types(self, *labels: str) -> "Matching":
        return self.where(lambda units: units.labels.among(*labels))

    def unlabelled(self, label: str = "") -> "Matching":
        """With one label for all."""
        gold, predicted = (replace(u, labels=Categorical.filled(label, len(u))) for u in (self.gold, self.predicted))
        return replace(self, gold=gold, predicted=predicted)

    def found(self) -> Array:
        """Whether each gold unit was predicted, with its span and label."""
        partners = self.gold.partners(self.predicted)
        found: Array = partners >= 0
        found[found.copy()] = self.gold.labels[found].equals(self.predicted.labels[partners[found]])
        return found

    def score(self) -> FScore:
        return FScore(int(self.found().sum()), len(self.gold), len(self.predicted))

    def interval(self) -> tuple[float, float]:
        """The 95% bootstrap interval of F1."""
        gold, predicted = (self.pair.gold_sentences(units.starts) for units in (self.gold, self.predicted))
        size = len(self.pair.gold.bounds)
        counts = np.array([np.bincount(each, minlength=size) for each in (gold[self.found()], gold, predicted)])
        counts = counts[:, counts.any(axis=0)]
        empty = repeat(FScore(0, 0, 0), self.sentences - counts.shape[1])
        return bootstrap_f1(chain(map(FScore, *counts.tolist()), empty))


def _match(pair: Pair, layer: str, runs: Callable[[Side], TokenRuns]) -> Matching:
    """Both sides' runs, in the sentences where the gold has the layer."""
    gold, predicted = (
        ScoredUnits(side, positions, *runs(side), Categorical.filled(layer, len(runs(side).first)))
        for side, positions in zip(pair.sides, pair.positions, strict=True)
    )
    annotated = pair.gold.annotated[layer]
    matching = Matching(pair, gold, predicted, int(annotated.sum()))
    return matching.where(lambda units: annotated[pair.gold_sentences(units.starts)])


def tokens(pair: Pair) -> FScore:
    return FScore(int((pair.partners >= 0).sum()), len(pair.gold), len(pair.predicted))


def sentences(pair: Pair) -> FScore:
    ours, theirs = (positions[side.bounds] for side, positions in zip(pair.sides, pair.positions, strict=True))
    partners = same_runs(ours[:-1], ours[1:], theirs[:-1], theirs[1:])
    return FScore(int((partners >= 0).sum()), len(ours) - 1, len(theirs) - 1)


def compounds(pair: Pair) -> Matching:
    return _match(pair, "compounds", lambda side: side.runs["compounds"])


def _all_entities(pair: Pair) -> Matching:
    return _match(pair, "entities", lambda side: side.entities)


def entities(pair: Pair) -> Matching:
    """The entities of every type that the gold annotates in full. Its `O` says nothing of other types."""
    matching = _all_entities(pair)
    types = set(matching.gold.labels.counts()) - set(PARTIAL)
    if types == {"NE"}:  # the gold names no types
        return matching.unlabelled("NE")
    return matching.of_types(*types, *(CORE if not types or not types.isdisjoint(CORE) else ()))


def core_entities(pair: Pair) -> Matching:
    """Persons, locations and organisations; or all entities, in a corpus with other types only."""
    matching = entities(pair)
    core = matching.of_types(*CORE)
    return core if core.gold else matching


def are_mentions(units: ScoredUnits) -> Array:
    return units.contain(units.side.forms.test(lambda form: form.startswith("@")))


def measure_overlap(pair: Pair) -> dict[str, Accuracy]:
    """For each gold type of dates, money, times and amounts: how many spans overlap a predicted time or amount."""
    matching = _all_entities(pair).of_types(*PARTIAL, *MEASURES)
    gold, predicted = matching.gold, matching.predicted
    overlaps = predicted.starts.searchsorted(gold.ends) > predicted.ends.searchsorted(gold.starts, "right")
    scores = {label: Accuracy.of(overlaps[gold.labels.among(label)]) for label in sorted(gold.labels.counts())}
    return scores | {"all": Accuracy.of(overlaps)} if scores else {}
