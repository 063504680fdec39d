"""A word's candidate tags, summed up in the few attributes that its neighbours' features use."""

from collections.abc import Callable, Hashable, Sequence
from enum import IntFlag

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.batch import Tag
from hybridtag.core.hashing import tag_hash
from hybridtag.core.kernels import kernel
from hybridtag.templates.columns import Attribute
from hybridtag.words.guesser import Candidates
from hybridtag.words.spelling import QUOTE


class Role(IntFlag):
    """What a word most probably is, before any context is seen."""

    PREPOSITION = 1
    VERB = 2
    AUXILIARY = 4
    NOUN = 8
    NOMINATIVE = 16
    NUMERAL = 32
    REFLEXIVE = 64
    SUBORDINATOR = 128
    PUNCTUATION = 256  # quotation marks aside
    PERSONAL = 512  # in the first or second person
    CHATTY = 1024  # an interjection, emoticon, mention, hashtag or link


_TAG, _RUNNER_UP, _TAGS, _ROLES, _SHAPE = (
    int(Attribute[name]) for name in ("tag", "runner_up", "tags", "roles", "shape")
)
_PUNCTUATION = int(Role.PUNCTUATION)


def feature_values(tag: Tag) -> dict[str, str]:
    return dict(item.partition("=")[::2] for item in tag.feats.split("|"))


def _roles(tag: Tag, values: dict[str, str]) -> list[bool]:
    """In the order of `Role`."""
    return [
        tag.pos == "PREP",
        tag.pos == "V" and tag.upos != "AUX",
        tag.upos == "AUX",
        tag.pos == "N",
        values.get("Case") == "Nom" and tag.pos in ("N", "PRO"),
        tag.upos == "NUM",
        values.get("Reflex") == "Yes" and "Poss" not in values,
        tag.upos == "SCONJ",
        tag.pos == "PONCT",
        values.get("Person") in ("1", "2"),
        tag.pos == "INT" or tag.msd in ("Xa", "Xe", "Xh", "Xw"),
    ]


# Each attribute is the set of a property's values that have more than some probability.
_SETS: list[tuple[Attribute, float, Callable[[Tag, dict[str, str]], Hashable]]] = [
    (Attribute.kind, 0.5, lambda tag, _: tag.msd[:2]),
    (Attribute.kinds, 0.06, lambda tag, _: tag.msd[:2]),
    (Attribute.case, 0.8, lambda _, values: values.get("Case")),
    (Attribute.cases, 0.05, lambda _, values: values.get("Case")),
    (Attribute.genders, 0.1, lambda _, values: (values.get("Gender"), values.get("Number"))),
]


class Summariser:
    def __init__(self, tags: Sequence[Tag]) -> None:
        parsed = [(tag, feature_values(tag)) for tag in tags]
        # A tally sums the probability of the tags that share a value. Past its threshold, it adds to an attribute.
        tallies = [(Attribute.roles, role, 0.5) for role in map(int, Role)]
        members = [[bit for bit, has in enumerate(_roles(*each)) if has] for each in parsed]
        for attribute, threshold, value_of in _SETS:
            places: dict[Hashable, int] = {}
            for row, each in zip(members, parsed, strict=True):
                row.append(places.setdefault(value_of(*each), len(tallies) + len(places)))
            tallies += [(attribute, pow(48271, place + 1, 2**31 - 1), threshold) for place in places.values()]
        width = max(map(len, members))
        self._members = np.array([row + [-1] * (width - len(row)) for row in members], np.int32)
        self._targets = np.array([tally[:2] for tally in tallies], np.int64)
        self._thresholds = np.array([tally[2] for tally in tallies], np.float32)

    def describe(self, candidates: Candidates, attributes: Array) -> None:
        masses = np.zeros(len(self._thresholds), np.float32)
        _summarise(*candidates[:3], self._members, self._targets, self._thresholds, masses, attributes)


@kernel
def _summarise(
    bounds: Array, tags: Array, probabilities: Array, members: Array, targets: Array, thresholds: Array,
    masses: Array, attributes: Array,
) -> None:  # fmt: skip
    """Sum up the words' `Candidates`, which are the first three arrays, in `attributes` [words, ATTRIBUTES].

    `members` [tags, k] lists each tag's tallies, padded with -1. `masses` [tallies] is scratch space for their
    probabilities. When one passes its value in `thresholds` [tallies], its row of `targets` [tallies, 2] names an
    attribute and what to add to it.
    """
    for word in range(len(attributes)):
        start, end, attribute = bounds[word], bounds[word + 1], attributes[word]
        attribute[_TAG] = tags[start] + 2
        if end - start > 1 and probabilities[start + 1] > 0.05:
            attribute[_RUNNER_UP] = tags[start + 1] + 2
        for row in range(start, end):
            if probabilities[row] > 0.08 or row == start:
                attribute[_TAGS] += tag_hash(tags[row])
            for tally in members[tags[row]]:
                if tally >= 0:
                    crosses = masses[tally] <= thresholds[tally] < masses[tally] + probabilities[row]
                    attribute[targets[tally, 0]] += targets[tally, 1] * crosses
                    masses[tally] += probabilities[row]
        for tally in range(len(masses)):
            masses[tally] = 0
        if attribute[_SHAPE] == QUOTE:
            attribute[_ROLES] &= ~_PUNCTUATION
