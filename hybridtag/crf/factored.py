"""The trainer for large tagsets: a CRF over candidate labels whose weights are shared between the labels' parts."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.kernels import kernel
from hybridtag.crf.descent import Parameters
from hybridtag.crf.gradient import gradient, list_edges
from hybridtag.crf.lattice import Lattice, Transitions
from hybridtag.crf.quantities import Count, Dropout, Number, PositiveCount
from hybridtag.crf.weights import Weights, add_state_scores


@dataclass(frozen=True)
class FactoredSettings:
    width: PositiveCount = 64
    rectified: Count = 32
    epochs: PositiveCount = 5
    rate: Number = 0.15
    label_rate: Number = 0.15
    transition_rate: Number = 0.1
    dropout: Dropout = 0.35
    damping: Number = 1.0
    cost: Number = 0.0  # as in `DenseSettings`
    tokens_per_step: PositiveCount = 250


class Examples(NamedTuple):
    sentences: Array  # int32 [sentences + 1] token bounds
    features: Array  # int32 [tokens, templates] row numbers, or -1
    bounds: Array  # int32 [tokens + 1] candidate bounds
    labels: Array  # int32 [candidates]
    evidence: Array  # int32 [candidates, k]
    allowed: Array  # bool [candidates]: the gold label, or every label that partial annotation admits


class Sharing(NamedTuple):
    """Which weights each label, and each pair of labels, is the sum of."""

    label_parts: Array  # int32 [labels, k]
    pair_parts: Array  # int32 [labels + 1, labels + 1, k]

    @classmethod
    def none(cls, labels: int) -> "Sharing":
        """Each label and each pair has weights of its own."""
        pairs = np.arange((labels + 1) ** 2, dtype=np.int32).reshape(labels + 1, labels + 1, 1)
        return cls(np.arange(labels, dtype=np.int32)[:, None], pairs)


class FactoredTrainer:
    def __init__(self, sharing: Sharing, features: int, evidence: int, settings: FactoredSettings, seed: int) -> None:
        self._sharing, self._settings = sharing, settings
        self._random = random = np.random.default_rng(seed)
        width = settings.width
        rows = random.standard_normal((features, width), np.float32) * np.float32(0.003)
        parts = random.normal(0, 0.5 / width**0.5, (sharing.label_parts.max() + 1, width))
        self.rows = Parameters(rows, settings.rate, settings.damping)
        self._parts = Parameters(parts, settings.label_rate)
        self._pairs = Parameters(np.zeros((sharing.pair_parts.max() + 1, 1)), settings.transition_rate)
        self._evidence = Parameters(np.zeros((evidence, 1)), settings.transition_rate)
        self._transitions = Transitions(np.zeros(sharing.pair_parts.shape[:2], np.float32), 1.0)
        self.parameters = (self.rows, self._parts, self._pairs, self._evidence)

    def start_from(self, weights: Weights, damping: Array) -> None:
        """As `DenseTrainer.start_from`. Finished weights have no parts, so the trainer must have `Sharing.none`."""
        scale = np.float32(weights.scale / (1 - self._settings.dropout))
        self.rows = Parameters(weights.rows * scale, self._settings.rate, damping)
        self._parts.values[:], self._evidence.values[:, 0] = weights.label_vectors, weights.evidence
        self._pairs.values[:, 0] = weights.transitions.matrix.ravel() * weights.transitions.scale
        self.parameters = (self.rows, *self.parameters[1:])

    def weights(self, labels: list[str], templates: list[str], keys: Array) -> Weights:
        pairs = self._sharing.pair_parts
        matrix = self._pairs.sums(pairs.reshape(-1, pairs.shape[2])).reshape(pairs.shape[:2])
        rows = self.rows.values * np.float32(1 - self._settings.dropout)
        vectors, evidence = self._parts.sums(self._sharing.label_parts), self._evidence.values[:, 0]
        transitions = Transitions(matrix, 1.0)
        return Weights(labels, templates, keys, rows, transitions, 1.0, vectors, evidence, self._settings.rectified)

    def step(self, batch: Examples) -> None:
        rectified, transitions = self._settings.rectified, self._transitions
        tokens = np.flatnonzero(np.diff(batch.bounds) > 1).astype(np.int32)
        features = batch.features[tokens]
        features |= -(self._random.random(features.shape, np.float32) < self._settings.dropout).astype(np.int32)
        states = self.rows.sums(features)

        # Only the labels and transitions that this batch uses are put together from their parts.
        labels, local = np.unique(batch.labels, return_inverse=True)
        label_parts = self._sharing.label_parts[labels]
        vectors = self._parts.sums(label_parts)
        lattice = Lattice(batch.sentences, batch.bounds, batch.labels, self._evidence.sums(batch.evidence)[:, 0])
        local_lattice = lattice._replace(labels=local.astype(np.int32))
        current = Weights([], [], labels, states, transitions, label_vectors=vectors, rectified=rectified)
        add_state_scores(local_lattice, tokens, states, current)
        lattice.scores[batch.allowed] -= self._settings.cost
        pairs = list_edges(lattice, transitions)
        pair_parts = self._sharing.pair_parts[pairs[:, 0], pairs[:, 1]]
        transitions.matrix[pairs[:, 0], pairs[:, 1]] = self._pairs.sums(pair_parts)[:, 0]

        errors, edge_errors = gradient(lattice, transitions, batch.allowed, len(pairs))
        self._pairs.descend(pair_parts, edge_errors[:, None])
        self._evidence.descend(batch.evidence, errors[:, None])

        states[:, :rectified].clip(0, None, out=states[:, :rectified])
        state_gradients, vector_gradients = np.zeros_like(states), np.zeros_like(vectors)
        _backpropagate(tokens, batch.bounds, local, errors, states, vectors, state_gradients, vector_gradients)
        state_gradients[:, :rectified] *= states[:, :rectified] > 0
        self.rows.descend(features, state_gradients)
        self._parts.descend(label_parts, vector_gradients)


@kernel
def _backpropagate(
    tokens: Array, bounds: Array, labels: Array, errors: Array, states: Array, vectors: Array,
    state_gradients: Array, vector_gradients: Array,
) -> None:  # fmt: skip
    """Carry `errors` [candidates] back to `states` [len(tokens), width] and `vectors` [labels, width]."""
    for index, token in enumerate(tokens):
        for candidate in range(bounds[token], bounds[token + 1]):
            error, label = errors[candidate], labels[candidate]
            if abs(error) > 1e-4:
                for column in range(states.shape[1]):
                    state_gradients[index, column] += error * vectors[label, column]
                for column in range(states.shape[1]):
                    vector_gradients[label, column] += error * states[index, column]
