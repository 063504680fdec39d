"""Lexical units as Constant, Krstev and Vitas score them: each entity, compound and remaining word is one unit.

SEG asks for a unit's span, and TAG for its part of speech or entity type too.
"""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any

import numpy as np

from hybridtag.clusters.numbering import key
from hybridtag.core.arrays import Array, ranges
from hybridtag.evaluation import span_scores as spans
from hybridtag.evaluation.categorical import Categorical
from hybridtag.evaluation.pair import Pair, run_keys
from hybridtag.evaluation.scores import FScore, percent
from hybridtag.evaluation.side import MISSING, Side, is_given
from hybridtag.evaluation.span_scores import Matching, ScoredUnits

# The runs of a file's words that a lexicon knows: the first word of each, and the word after its last.
Coverage = Callable[[Side], tuple[Array, Array]]


def lexical_units(pair: Pair, with_pos: bool = True) -> Matching:
    """Where either file lacks a layer, the words of its spans are simple units in both."""
    matchers = {"entities": spans.entities, "compounds": spans.compounds}
    layers = [match(pair) for name, match in matchers.items() if pair.shares(name)]
    tags = pair.parts_of_speech if with_pos else [Categorical.filled("", len(side)) for side in pair.sides]
    gold = _fill(pair.gold, pair.positions[0], tags[0], [layer.gold for layer in layers])
    predicted = _fill(pair.predicted, pair.positions[1], tags[1], [layer.predicted for layer in layers])
    return Matching(pair, gold, predicted, len(pair.gold.bounds) - 1)


def _fill(side: Side, positions: Array, labels: Categorical, marked: list[ScoredUnits]) -> ScoredUnits:
    """The marked units that overlap none of an earlier layer, and the words between them with their `labels`."""
    layers = Categorical.filled("", len(side))
    used, is_edge = np.zeros(len(side), bool), np.ones(len(side) + 1, bool)
    for units in marked:
        units = units[~units.contain(used)]
        used[ranges(units.first, units.last)] = True
        is_edge[ranges(units.first + 1, units.last)] = False
        labels, layers = labels.replaced(units.first, units.labels), layers.replaced(units.first, units.layers)
    edges = np.flatnonzero(is_edge).astype(np.int32)
    return ScoredUnits(side, positions, edges[:-1], edges[1:], labels[is_edge[:-1]], layers[is_edge[:-1]])


def tagged(pair: Pair, units: Matching) -> Matching | None:
    """The units that TAG counts: all but words with no gold tag. None if a file has no parts of speech."""
    if not all(map(is_given, pair.parts_of_speech)):
        return None
    untagged = units.gold[units.gold.labels.among(MISSING)]
    return units.where(lambda each: each.partners(untagged) < 0) if untagged else units


def corpus_units(train: Side) -> set[str]:
    """The spelling of every word, entity and compound in a training corpus."""
    marked = {text for runs in train.runs.values() for text in map(train.text, runs.first, runs.last)}
    return set(map(key, [*train.forms.values, *marked]))


def score_unknown(
    units: Matching, in_corpus: Collection[str] | None, coverage: Coverage | None
) -> dict[str, dict[str, Any]]:
    """The paper's Table 5: for all units and for multiword ones, each set's share of the gold units, and its score."""
    scores: dict[str, dict[str, FScore]] = {"all": {}, "multiword": {}}
    for source, each in _unknown_units(units, in_corpus, coverage):
        scores["all"][source], scores["multiword"][source] = each.score(), each.where(_are_multiword).score()
    return {
        kind: {source: {"coverage": percent(s.gold, by["global"].gold)} | s.as_dict() for source, s in by.items()}
        for kind, by in scores.items()
    }


def _are_multiword(units: ScoredUnits) -> Array:
    return np.asarray(units.last - units.first > 1)


def _unknown_units(
    units: Matching, in_corpus: Collection[str] | None, coverage: Coverage | None
) -> Iterator[tuple[str, Matching]]:
    """All units; then those unknown to the training corpus, to the lexicon and to both, as far as those are given."""
    yield "global", units
    if in_corpus is not None:
        yield "corpus", units.where(partial(_outside_corpus, in_corpus))
    if coverage is not None:
        units = units.where(partial(_outside_lexicon, coverage))
        yield "lexicon", units
        if in_corpus is not None:
            yield "both", units.where(partial(_outside_corpus, in_corpus))


def _outside_corpus(in_corpus: Collection[str], units: ScoredUnits) -> Array:
    multiword = _are_multiword(units)
    texts = Categorical.of(map(units.side.text, units.first[multiword], units.last[multiword]))
    return units.side.forms[units.first].replaced(multiword, texts).test(lambda text: key(text) not in in_corpus)


def _outside_lexicon(coverage: Coverage, units: ScoredUnits) -> Array:
    """Punctuation needs no entry."""
    known = np.sort(run_keys(*coverage(units.side)))
    keys = run_keys(units.first, units.last)
    is_unknown = known.searchsorted(keys) == known.searchsorted(keys, "right")
    return np.asarray(is_unknown & units.contain(units.side.forms.test(lambda form: any(map(str.isalnum, form)))))
