"""Scores of runs of words: tokens, sentences, entities and compounds."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from hybridtag.corpus import Span
from hybridtag.evaluation.labels import CORE, MEASURES, PARTIAL
from hybridtag.evaluation.pair import Pair, Side
from hybridtag.evaluation.scores import Accuracy, FScore, bootstrap_f1


class Unit(NamedTuple):
    """A labelled run of words. Its positions and label compare between the two files."""

    start: int
    end: int
    label: str
    sentence: int  # of the gold file
    words: range  # of its own file
    forms: list[str]
    layer: str = ""  # `entities`, `compounds`, or none for a simple word


@dataclass(frozen=True)
class Matching:
    """Gold and predicted units, each in order and without overlaps."""

    gold: list[Unit]
    predicted: list[Unit]
    sentences: int  # how many were annotated

    def where(self, keep: Callable[[Unit], bool]) -> "Matching":
        return replace(self, gold=list(filter(keep, self.gold)), predicted=list(filter(keep, self.predicted)))

    def of_types(self, *labels: str) -> "Matching":
        return self.where(lambda unit: unit.label in labels)

    def relabelled(self, label: Callable[[Unit], str]) -> "Matching":
        gold, predicted = ([unit._replace(label=label(unit)) for unit in side] for side in (self.gold, self.predicted))
        return replace(self, gold=gold, predicted=predicted)

    def unlabelled(self) -> "Matching":
        return self.relabelled(lambda unit: "")

    def found(self) -> list[bool]:
        """Whether each gold unit was predicted, with its span and label."""
        predicted = {unit[:3] for unit in self.predicted}
        return [unit[:3] in predicted for unit in self.gold]

    def score(self) -> FScore:
        return FScore(sum(self.found()), len(self.gold), len(self.predicted))

    def interval(self) -> tuple[float, float]:
        """The 95% bootstrap interval of F1."""
        correct = Counter(unit.sentence for unit, found in zip(self.gold, self.found(), strict=True) if found)
        gold, predicted = (Counter(unit.sentence for unit in side) for side in (self.gold, self.predicted))
        scores = [FScore(correct[number], gold[number], predicted[number]) for number in sorted(gold + predicted)]
        return bootstrap_f1(scores + [FScore(0, 0, 0)] * (self.sentences - len(scores)))


def place(pair: Pair, side: Side, spans: Iterable[Span], layer: str = "") -> list[Unit]:
    """One side's spans as units. Those of a `layer` are kept only in sentences where the gold has it."""
    gold, units = pair.gold, []
    for first, last, label in spans:
        start, end = side.positions[first], side.positions[last]
        number = gold.sentence_of(gold.word_at(start))
        if not layer or gold.has(layer, gold.sentences[number]):
            units.append(Unit(start, end, label, number, range(first, last), side.forms[first:last], layer))
    return units


def _match(pair: Pair, spans: Callable[[Side], Iterable[Span]], layer: str = "") -> Matching:
    gold, predicted = (place(pair, side, spans(side), layer) for side in (pair.gold, pair.predicted))
    return Matching(gold, predicted, sum(not layer or pair.gold.has(layer, each) for each in pair.gold.sentences))


def tokens(pair: Pair) -> FScore:
    return FScore(sum(word is not None for word in pair.partners), len(pair.gold.forms), len(pair.predicted.forms))


def sentences(pair: Pair) -> FScore:
    return _match(pair, lambda side: ((start, end, "") for start, end in pairwise(side.bounds))).score()


def compounds(pair: Pair) -> Matching:
    return _match(pair, lambda side: side.spans("compounds"), "compounds")


def _all_entities(pair: Pair) -> Matching:
    return _match(pair, lambda side: side.spans("entities"), "entities")


def entities(pair: Pair) -> Matching:
    """The entities of every type that the gold annotates in full. Its `O` says nothing of other types."""
    matching = _all_entities(pair)
    types = {unit.label for unit in matching.gold} - set(PARTIAL)
    if types == {"NE"}:  # the gold names no types
        return matching.relabelled(lambda unit: "NE")
    return matching.of_types(*types, *(CORE if not types or not types.isdisjoint(CORE) else ()))


def core_entities(pair: Pair) -> Matching:
    """Persons, locations and organisations; or all entities, in a corpus with other types only."""
    matching = entities(pair)
    core = matching.of_types(*CORE)
    return core if core.gold else matching


def is_mention(unit: Unit) -> bool:
    return any(form.startswith("@") for form in unit.forms)


def measure_overlap(pair: Pair) -> dict[str, Accuracy]:
    """For each gold type of dates, money, times and amounts: how many spans overlap a predicted time or amount."""
    matching = _all_entities(pair).of_types(*PARTIAL, *MEASURES)
    ends = [unit.end for unit in matching.predicted]
    outcomes: dict[str, list[bool]] = {}
    for unit in matching.gold:
        following = bisect_right(ends, unit.start)
        overlaps = following < len(ends) and matching.predicted[following].start < unit.end
        outcomes.setdefault(unit.label, []).append(overlaps)
        outcomes.setdefault("all", []).append(overlaps)
    return {label: Accuracy.of(outcomes[label]) for label in sorted(outcomes)}
