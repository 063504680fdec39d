"""Lexical units as Constant, Krstev and Vitas score them: each entity, compound and remaining word is one unit.

SEG asks for a unit's span, and TAG for its part of speech or entity type too.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from hybridtag.corpus import Sentence
from hybridtag.evaluation import spans
from hybridtag.evaluation.pair import MISSING, Pair, Side
from hybridtag.evaluation.scores import percent
from hybridtag.evaluation.spans import Matching, Unit
from hybridtag.features.raw_text import key

# The runs of words, counted through all the sentences, that a lexicon knows.
Coverage = Callable[[Sequence[Sentence]], Collection[tuple[int, int]]]

ERROR_CLASSES = ("POS", "entity missed", "entity type", "entity span", "compound", "foreign word", "tokenisation")


def lexical_units(pair: Pair) -> Matching:
    """Where either file lacks a layer, the words of its spans are simple units in both."""
    layers = [
        match(pair)
        for name, match in (("entities", spans.entities), ("compounds", spans.compounds))
        if pair.shares(name)
    ]
    gold_pos, predicted_pos = pair.parts_of_speech
    gold = _fill(pair, pair.gold, [unit for layer in layers for unit in layer.gold], gold_pos)
    predicted = _fill(pair, pair.predicted, [unit for layer in layers for unit in layer.predicted], predicted_pos)
    return Matching(gold, predicted, len(pair.gold.sentences))


def _fill(pair: Pair, side: Side, marked: list[Unit], parts_of_speech: list[str]) -> list[Unit]:
    """The marked units that overlap no earlier one, and the words between them."""
    units, used = [], set[int]()
    for unit in marked:
        if used.isdisjoint(unit.words):
            used.update(unit.words)
            units.append(unit)
    words = ((word, word + 1, pos) for word, pos in enumerate(parts_of_speech) if word not in used)
    return sorted(units + spans.place(pair, side, words), key=lambda unit: unit.start)


def tagged(pair: Pair, units: Matching) -> Matching | None:
    """The units that TAG counts: all but words with no gold tag. None if a file has no parts of speech."""
    if any(all(pos == MISSING for pos in side) for side in pair.parts_of_speech):
        return None
    untagged = {unit[:2] for unit in units.gold if unit.label == MISSING}
    return units.where(lambda unit: unit[:2] not in untagged)


def is_multiword(unit: Unit) -> bool:
    return len(unit.words) > 1


def corpus_units(train: Sequence[Sentence]) -> set[str]:
    """The spelling of every word, entity and compound in a training corpus."""
    known = set(map(key, {form for sentence in train for form in sentence.forms}))
    for sentence in train:
        marked = (sentence.entities or []) + (sentence.compounds or [])
        known.update(key(" ".join(sentence.forms[start:end])) for start, end, _ in marked)
    return known


def unknown_units(
    pair: Pair, units: Matching, in_corpus: Collection[str] | None, coverage: Coverage | None
) -> dict[str, Matching]:
    """The units unknown to the training corpus, to the lexicon and to both, as far as those are given."""
    result = {}
    if in_corpus is not None:
        result["corpus"] = units.where(lambda unit: key(" ".join(unit.forms)) not in in_corpus)
    if coverage is not None:
        gold, predicted = coverage(pair.gold.sentences), coverage(pair.predicted.sentences)
        sources = {"lexicon": units} | ({"both": result["corpus"]} if result else {})
        for name, source in sources.items():
            result[name] = replace(
                source, gold=_outside(source.gold, gold), predicted=_outside(source.predicted, predicted)
            )
    return result


def _outside(units: list[Unit], known: Collection[tuple[int, int]]) -> list[Unit]:
    """Punctuation needs no entry."""
    return [
        unit
        for unit in units
        if (unit.words.start, unit.words.stop) not in known and any(map(str.isalnum, "".join(unit.forms)))
    ]


def score_unknown(units: Matching, unknown: dict[str, Matching]) -> dict[str, dict[str, Any]]:
    """The paper's Table 5: for all units and for multiword ones, each set's share of the gold units, and its score."""
    result: dict[str, dict[str, Any]] = {}
    for name, keep in (("all", lambda unit: True), ("multiword", is_multiword)):
        total = len(units.where(keep).gold)
        scores = {source: each.where(keep).score() for source, each in ({"global": units} | unknown).items()}
        result[name] = {source: {"coverage": percent(s.gold, total)} | s.as_dict() for source, s in scores.items()}
    return result


def errors(pair: Pair, units: Matching, examples: int) -> dict[str, dict[str, Any]]:
    """Each stretch where the two files differ is one error, of one class."""
    found: dict[str, list[tuple[list[Unit], list[Unit]]]] = {name: [] for name in ERROR_CLASSES}
    for gold, predicted in _differences(units):
        found[_error_class(pair, gold, predicted)].append((gold, predicted))
    return {
        name: {"count": len(each), "examples": [_example(pair, *sides) for sides in each[:examples]]}
        for name, each in found.items()
    }


def _differences(units: Matching) -> Iterator[tuple[list[Unit], list[Unit]]]:
    """The units of both sides between each two boundaries that they share, where they are not the same."""
    shared = {unit.start for unit in units.gold} & {unit.start for unit in units.predicted}
    stretches: defaultdict[int, tuple[list[Unit], list[Unit]]] = defaultdict(lambda: ([], []))
    for index, side in enumerate((units.gold, units.predicted)):
        start = 0
        for unit in side:
            start = unit.start if unit.start in shared else start
            stretches[start][index].append(unit)
    for gold, predicted in stretches.values():
        if gold and [unit[:3] for unit in gold] != [unit[:3] for unit in predicted]:
            yield gold, predicted


def _error_class(pair: Pair, gold: list[Unit], predicted: list[Unit]) -> str:
    ours, theirs = ([unit[:2] for unit in side if unit.layer == "entities"] for side in (gold, predicted))
    if ours and theirs:
        return "entity type" if ours == theirs else "entity span"
    if ours or theirs:
        return "entity missed"
    if any(unit.layer for unit in gold + predicted):
        return "compound"
    if len(gold) != 1 or len(predicted) != 1:
        return "tokenisation"
    word = gold[0].words.start
    is_foreign = pair.gold.msds[word] in ("X", "Xf") or (not pair.gold.family and pair.gold.upos[word] == "X")
    return "foreign word" if is_foreign else "POS"


def _example(pair: Pair, gold: list[Unit], predicted: list[Unit]) -> dict[str, Any]:
    ours, theirs = (
        " ".join(f"{'_'.join(unit.forms)}/{unit.label or MISSING}" for unit in side) for side in (gold, predicted)
    )
    context = pair.gold.context(gold[0].words.start, gold[-1].words.stop)
    return context._asdict() | {"gold": ours, "predicted": theirs}
