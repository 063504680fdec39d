"""Scores and error analysis of the layers that label single words: MSD, UPOS, FEATS and lemma.

A gold word that the prediction cuts differently counts as wrong.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.evaluation.categorical import Categorical, Tally
from hybridtag.evaluation.pair import Pair
from hybridtag.evaluation.scores import Accuracy
from hybridtag.evaluation.side import MISSING, Side, is_given
from hybridtag.tagsets.msd import attributes
from hybridtag.text import fold

LAYERS = ("msd", "upos", "feats", "lemma")
UNALIGNED = "(cut differently)"


class Answers(NamedTuple):
    asked: Array  # whether each gold word has the layer; the other fields are over those that have
    gold: Categorical
    predicted: Categorical
    right: Array

    def tally(self) -> Tally:
        """How often each gold value got each answer."""
        return self.gold.tally(self.predicted)


def answers(pair: Pair, layer: str) -> Answers | None:
    """None if either file lacks the layer, or if the prediction has another tagset."""
    gold, predicted, asked = _values(pair.gold, layer), _values(pair.predicted, layer), _annotated(pair.gold, layer)
    other_tagset = layer == "msd" and not pair.gold.family and pair.predicted.family
    if other_tagset or not (asked.any() and is_given(gold) and is_given(predicted)):
        return None
    partners = pair.partners[asked]
    gold, predicted, is_cut = gold[asked], predicted[partners], partners < 0
    if layer == "lemma":  # the prediction may be in the other script
        respelt = ~pair.gold.forms[asked].equals(pair.predicted.forms[partners]) & ~is_cut
        if respelt.any():
            gold, predicted = (each.replaced(respelt, each[respelt].map(fold.latin)) for each in (gold, predicted))
    predicted = predicted.replaced(is_cut, Categorical.of([UNALIGNED]))
    return Answers(asked, gold, predicted, gold.equals(predicted))


def accuracy(pair: Pair, layer: str) -> Accuracy:
    given = answers(pair, layer)
    return Accuracy.of(given.right) if given else Accuracy(0, 0)


def score(tally: Tally) -> Accuracy:
    return Accuracy(sum(count for (gold, predicted), count in tally.items() if gold == predicted), tally.total())


def _values(side: Side, layer: str) -> Categorical:
    if layer == "feats":
        return side.feats.map(lambda feats: "|".join(sorted(feats.split("|"))))
    return {"msd": side.msds, "upos": side.upos, "lemma": side.lemmas}[layer]


def _annotated(gold: Side, layer: str) -> Array:
    """Whether each word has the layer."""
    has = ~_values(gold, layer).among(MISSING)
    if layer == "lemma":
        by_msd = ~gold.msds.among(MISSING) & bool(gold.family)
        has &= ~np.where(by_msd, gold.msds.test(lambda msd: msd[:1] in "ZX"), gold.upos.among("PUNCT", "X", "SYM"))
    elif layer == "feats":  # an empty FEATS beside a UPOS is an annotation: the word has no features
        has |= ~gold.upos.among(MISSING)
    return has


def by_group(given: Answers, groups: Categorical) -> dict[str, Accuracy]:
    """The accuracy in each group of gold words, the largest group first."""
    tally = groups[given.asked].tally(Categorical(["wrong", "right"], given.right.view(np.uint8)))
    scores = {name: Accuracy(tally[name, "right"], tally[name, "right"] + tally[name, "wrong"]) for name, _ in tally}
    return dict(sorted(scores.items(), key=lambda item: -item[1].total))


def by_attribute(pair: Pair, given: Mapping[str, Answers]) -> dict[str, Tally]:
    """For each attribute of the MSDs, or else of FEATS, the answers on the words whose gold tag sets it."""
    family = pair.gold.family if pair.predicted.family else None

    @cache
    def parts(tag: str) -> dict[str, str]:
        if family:
            return attributes(tag, family)
        return dict(feature.partition("=")[::2] for feature in tag.split("|") if "=" in feature)

    tags = given.get("msd" if family else "feats")
    result: defaultdict[str, Tally] = defaultdict(Counter)
    for (gold, predicted), count in tags.tally().items() if tags else ():
        same_category = parts(gold).get("Category") == parts(predicted).get("Category")
        for name, value in parts(gold).items():
            # Types of different categories can share a name.
            theirs = parts(predicted).get(name, "none") if same_category or name != "Type" else "none"
            result[name][value, theirs] += count
    return dict(result)


def confusions(pair: Pair, given: Answers, limit: int, examples: int) -> list[dict[str, Any]]:
    """The commonest pairs of a gold value and a wrong prediction, with some of their places."""
    wrong = ~given.right
    words, golds, predictions = np.flatnonzero(given.asked)[wrong], given.gold[wrong], given.predicted[wrong]
    return [
        {
            "gold": gold,
            "predicted": predicted,
            "count": count,
            "examples": [
                pair.gold.context(word, word + 1)._asdict()
                for word in words[golds.among(gold) & predictions.among(predicted)][:examples].tolist()
            ],
        }
        for (gold, predicted), count in golds.tally(predictions).most_common(limit)
    ]


def confusion_matrix(tally: Tally) -> dict[str, dict[str, int]]:
    """Counts by gold value, then by predicted value."""
    matrix: dict[str, dict[str, int]] = {}
    for (gold, predicted), count in tally.most_common():
        matrix.setdefault(gold, {})[predicted] = count
    return matrix
