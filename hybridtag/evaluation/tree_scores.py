"""Attachment scores, as the script of the CoNLL 2018 shared task defines them.

Every word counts, punctuation too, and a relation's subtype does not. Where the two files cut the text differently,
an arc is right only if its word and its head are both cut alike, so precision and recall differ.
"""

from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.evaluation.pair import Pair
from hybridtag.evaluation.scores import FScore
from hybridtag.evaluation.side import MISSING, NO_HEAD, ROOT


class Attachments(NamedTuple):
    asked: Array  # whether each gold word has a head
    answered: Array  # whether each predicted word starts in such a gold word
    right: dict[str, Array]  # for `uas` and `las`, whether each gold word is right

    def score(self, measure: str) -> FScore:
        return FScore(*(int(each.sum()) for each in (self.right[measure], self.asked, self.answered)))


def attachments(pair: Pair) -> Attachments | None:
    """None if either file has no trees."""
    gold, predicted, partners = pair.gold, pair.predicted, pair.partners
    asked = gold.heads != NO_HEAD
    if not asked.any() or (predicted.heads == NO_HEAD).all():
        return None
    theirs, wanted = predicted.heads[partners], partners[gold.heads.clip(0)]
    is_right = np.where(gold.heads == ROOT, theirs == ROOT, (wanted >= 0) & (theirs == wanted))
    right = {"uas": asked & (partners >= 0) & is_right}
    if not gold.deprels.among(MISSING).all():
        right["las"] = right["uas"] & gold.deprels.equals(predicted.deprels[partners])
    ours, others = pair.positions
    return Attachments(asked, asked[ours.searchsorted(others[:-1], "right") - 1], right)


def by_relation(pair: Pair, given: Attachments) -> dict[str, FScore]:
    """LAS for each relation, the commonest first."""
    if "las" not in given.right:
        return {}
    gold, predicted = pair.gold.deprels[given.asked].counts(), pair.predicted.deprels[given.answered].counts()
    right = pair.gold.deprels[given.right["las"]].counts()
    names = sorted({*gold, *predicted}, key=lambda name: (-gold[name], name))
    return {name: FScore(right[name], gold[name], predicted[name]) for name in names}
