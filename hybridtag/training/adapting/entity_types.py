"""How a corpus's entity types join those of the base, and where the weights of the new ones start."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.spans import LabelledRun
from hybridtag.crf.lattice import Transitions
from hybridtag.crf.weights import Weights

_OFTEN, _MOSTLY = 0.25, 0.6  # shares of a type's spans
_FEWEST = 3  # spans, to show that a type of the base has been replaced
_HANDICAP = 2.0  # a new type starts so far behind an old one that stays


@dataclass(frozen=True)
class TypeLineage:
    annotated: set[str]  # the corpus's types
    new: list[str]  # those of them that the base lacks
    parents: dict[str, str]  # what the base most often takes a new type for, unless that is seldom
    replaced: set[str]  # the base's types whose spans mostly have new types in the corpus

    @classmethod
    def of(cls, known: Sequence[str], pairs: Sequence[tuple[list[LabelledRun], list[LabelledRun]]]) -> "TypeLineage":
        """`pairs` has each sentence's annotated entities, and those that the base finds there."""
        own, found = (Counter(span[2] for pair in pairs for span in pair[side]) for side in (0, 1))
        # How many spans of one side's type overlap a span of the other side's type.
        taken_for, given_as = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        for ours, theirs in pairs:
            for counts, spans, others in ((taken_for, ours, theirs), (given_as, theirs, ours)):
                for start, end, kind in spans:
                    counts.update([(kind, each[2]) for each in others if each[0] < end and start < each[1]][:1])
        new = sorted(own.keys() - set(known))
        rising = reversed(taken_for.most_common())
        parents = {kind: old for (kind, old), count in rising if kind in new and count >= _OFTEN * own[kind]}
        covered = {old: sum(given_as[old, kind] for kind in new) for old in set(parents.values()) - own.keys()}
        replaced = {old for old, count in covered.items() if count >= max(_MOSTLY * found[old], _FEWEST)}
        return cls(set(own), new, parents, replaced)

    def keeps(self, kind: str) -> bool:
        """Whether the corpus says nothing of this type of the base, whose own spans then stand."""
        return kind not in self.annotated and kind not in self.replaced

    def heirs(self, old: str) -> list[str]:
        return [kind for kind in self.new if self.parents.get(kind) == old] if old in self.replaced else []

    def extend(self, base: Weights, known: Sequence[str], more: Sequence[str]) -> Weights:
        """The base's weights for the adapted labels, with `more` of them. They stay in units of the base's scale.

        A new type's label starts as its parent's, or else as the mean of the `known` types' labels.
        """
        labels = {*base.labels, *more, *(f"{place}-{kind}" for kind in self.new for place in "BI")}
        names = sorted(label for label in labels if label[2:] not in self.replaced)
        numbers = {label: number for number, label in enumerate([*base.labels, "edge"])}
        shares = np.zeros((len(names) + 1, len(numbers)), np.float32)
        for row, label in enumerate([*names, "edge"]):
            options = ([label], [label[:2] + self.parents.get(label[2:], "")], [label[:2] + kind for kind in known])
            sources = next(filter(None, ([numbers[e] for e in each if e in numbers] for each in options)), [])
            shares[row, sources] = 1 / max(len(sources), 1)
        old = base.transitions.matrix * np.float32(base.transitions.scale)
        matrix, openers = shares @ old @ shares.T, [numbers.get(f"B-{label[2:]}", -1) for label in numbers]
        for row, label in enumerate(names):
            if label in numbers:
                continue
            if label[0] == "I":  # only the same type's labels come before it, so the mean is over those pairs
                matrix[row, row] = shares[row] @ old.diagonal()
                matrix[names.index(f"B-{label[2:]}"), row] = shares[row] @ old[openers, range(len(openers))]
            elif self.parents.get(label[2:]) not in self.replaced:
                matrix[:, row] -= _HANDICAP
        rows: Array = base.rows @ shares[:-1, :-1].T
        return replace(base, labels=names, rows=rows, transitions=Transitions(matrix, 1.0))

    def network_labels(self, labels: Sequence[str], old: Sequence[str]) -> list[int]:
        """The `old` label whose score the network gives to each label, or -1 where it can have no opinion."""
        numbers = {label: number for number, label in enumerate(old)}
        heirs = {kind: parent for kind, parent in self.parents.items() if parent in self.replaced}
        return [numbers.get(label[:2] + heirs.get(label[2:], label[2:]), -1) for label in labels]
