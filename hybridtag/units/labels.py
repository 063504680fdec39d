"""From the joint CRF's labels to entities and compounds."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.batch import Spans
from hybridtag.core.kernels import kernel
from hybridtag.features.segmentation import code, mark_spans
from hybridtag.templates.columns import Value

MEASURES = ("TIME", "AMOUNT")
COMPOUND_POS = ("N", "A", "ADV", "PREP", "CONJ", "PAR", "PRO", "NUM", "INT")


class UnitLabels:
    """Labels are `B-` or `I-` with a part of speech or an entity type. All `B-` labels come first."""

    def __init__(self, labels: Sequence[str], entity_types: Sequence[str], has_msds: bool) -> None:
        self.names = tuple(dict.fromkeys(label[2:] for label in labels))
        self._none = Spans.empty()._replace(names=self.names)
        self.openers = sum(label.startswith("B-") for label in labels)
        self._classes = np.array([self.names.index(label[2:]) for label in labels], np.int32)
        compounds = COMPOUND_POS if has_msds else set(self.names) - {"O"}
        self._kinds = np.array([2 if name in entity_types else name in compounds for name in self.names], np.int32)

    def spans(self, labels: Array, sentences: Array) -> tuple[Spans, Spans]:
        """The entities, and the compounds."""
        found, sizes = np.empty((2, 3, len(labels)), np.int32), np.zeros(2, np.int32)
        _group(labels, sentences, self.openers, self._classes, self._kinds, found, sizes)
        compounds, entities = (
            Spans(found[kind, 0, :size], found[kind, 1, :size], found[kind, 2, :size], self.names)
            if size
            else self._none
            for kind, size in enumerate(sizes.tolist())
        )
        return entities, compounds


@kernel
def _group(
    labels: Array, sentences: Array, openers: int, classes: Array, kinds: Array, found: Array, sizes: Array
) -> None:
    """A class's kind is 1 for compounds and 2 for entities; `found[kind - 1]` gets starts, ends and classes."""
    for sentence in range(len(sentences) - 1):
        start, last = sentences[sentence], sentences[sentence + 1]
        while start < last:
            unit, end = classes[labels[start]], start + 1
            while end < last and labels[end] >= openers and classes[labels[end]] == unit:
                end += 1
            kind = kinds[unit]
            if kind == 2 or (kind == 1 and end - start > 1):
                at = sizes[kind - 1]
                found[kind - 1, 0, at], found[kind - 1, 1, at], found[kind - 1, 2, at] = start, end, unit
                sizes[kind - 1] += 1
            start = end


def add_unit_features(spans: Spans, values: Array) -> None:
    if len(spans.starts):
        mark_spans(spans.starts, spans.ends, _codes(tuple(spans.names))[spans.labels], values, Value.unit)


@lru_cache(64)
def _codes(names: tuple[str, ...]) -> Array:
    return np.array([code(name) for name in names], np.uint32)
