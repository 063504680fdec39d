"""The one weights format, and the scores that it gives.

A token's features each pick a row, and the rows add up to a state. CRFsuite's rows have a column per label, so
the state is the labels' scores. With a thousand labels the rows are narrow instead: a label's score is the
state times the label's vector, plus a weight for each piece of evidence about that very candidate.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from hybridtag.core.archive import Archive
from hybridtag.core.arrays import Array
from hybridtag.core.files import StrPath
from hybridtag.core.hashing import KeyIndex
from hybridtag.core.kernels import kernel
from hybridtag.core.lanes import LANES, add_times, dot, filled, larger, load, padded
from hybridtag.crf.lattice import Lattice, Transitions

_KIND, _VERSION = "set of weights", 1


@dataclass(frozen=True)
class Weights:
    labels: list[str]
    templates: list[str]  # what made the feature keys
    keys: Array  # uint64 [features]
    rows: Array  # int8 or float32 [features, width]
    transitions: Transitions
    scale: float = 1.0  # of the rows
    label_vectors: Array = field(default_factory=lambda: np.zeros((0, 0), np.float32))  # [labels, width] or empty
    evidence: Array = field(default_factory=lambda: np.zeros(0, np.float32))  # [kinds of evidence]
    rectified: int = 0  # so many of the state's columns count only when positive
    pilots: Array | None = field(default=None, repr=False)  # those of `table`, as a file kept them

    @cached_property
    def table(self) -> KeyIndex:
        return KeyIndex(self.keys, self.pilots)

    @cached_property
    def padded_rows(self) -> Array:
        return padded(self.rows)

    @cached_property
    def padded_vectors(self) -> tuple[Array, Array]:
        """The label vectors, and the least that each column of a state counts for."""
        vectors = padded(self.label_vectors)
        return vectors, np.where(np.arange(vectors.shape[1]) < self.rectified, 0, -np.inf).astype(np.float32)

    @property
    def state_type(self) -> type:
        """Integer sums are exact, so that a result never depends on what was cached."""
        return np.int16 if self.rows.dtype == np.int8 else np.float32

    def quantised(self, max_rows: int) -> "Weights":
        """The same in bytes, with only the weightiest rows. These are the commonest too, and come first."""
        kept = np.argsort(-np.square(self.rows).sum(axis=1), kind="stable")[:max_rows]
        rows, scale = _to_bytes(self.rows[kept])
        used = rows.any(axis=1)
        transitions = Transitions(*_to_bytes(self.transitions.matrix))
        return replace(self, keys=self.keys[kept][used], rows=rows[used], scale=scale, transitions=transitions)

    def archive(self) -> Archive:
        meta = {name: getattr(self, name) for name in ("labels", "templates", "scale", "rectified")}
        arrays = {name: getattr(self, name) for name in ("keys", "rows", "label_vectors", "evidence")}
        meta["transition_scale"], arrays["transitions"] = self.transitions.scale, self.transitions.matrix
        return Archive(meta, arrays | {"pilots": self.table.pilots})

    @classmethod
    def of(cls, archive: Archive) -> "Weights":
        fields = {**archive.meta, **archive.arrays}
        fields["transitions"] = Transitions(fields["transitions"], fields.pop("transition_scale"))
        return cls(**fields)

    def save(self, path: StrPath) -> None:
        self.archive().save(path, _KIND, _VERSION)

    @classmethod
    def load(cls, path: StrPath) -> "Weights":
        return cls.of(Archive.load(path, _KIND, _VERSION))


def _to_bytes(values: Array) -> tuple[Array, float]:
    scale = float(np.abs(values).max(initial=1e-6)) / 127
    return np.rint(values / scale).astype(np.int8), scale


def add_state_scores(lattice: Lattice, tokens: Array, states: Array, weights: Weights) -> None:
    """Add to the candidates of `tokens` what `states` [len(tokens), width or more] says of their labels."""
    _score(tokens, padded(states), weights.scale, *weights.padded_vectors, *lattice[1:])


@kernel
def _score(
    tokens: Array, states: Array, scale: float, vectors: Array, floors: Array,
    bounds: Array, labels: Array, scores: Array,
) -> None:  # fmt: skip
    """Add to `scores` [candidates] the product of each candidate's label vector and its token's state.

    `states` is [len(tokens), width or more], `vectors` [labels, width] and `floors` [width]. `bounds`, `labels` and
    `scores` are those of a `Lattice`.
    """
    width = len(floors)
    for column in range(0, width, LANES):
        for index in range(len(tokens)):
            state = add_times(filled(0), load(states, index * states.shape[1] + column), scale)
            state, token = larger(state, load(floors, column)), np.uint32(tokens[index])
            for candidate in range(np.uint32(bounds[token]), np.uint32(bounds[token + 1])):
                scores[candidate] += dot(state, load(vectors, labels[candidate] * width + column))
