"""The trainer for small label sets, whose rows have a column per label. Unlike CRFsuite, it takes text in batches."""

from dataclasses import dataclass

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.lanes import padded
from hybridtag.crf.descent import Parameters
from hybridtag.crf.gradient import gradient, list_edges
from hybridtag.crf.lattice import Transitions, prune
from hybridtag.crf.quantities import Dropout, Number, PositiveCount
from hybridtag.crf.weights import Weights

_MARGIN = 7.0  # a label this far below a token's best has too little probability to learn from


@dataclass(frozen=True)
class DenseSettings:
    epochs: PositiveCount = 5
    rate: Number = 0.1
    transition_rate: Number = 0.1
    dropout: Dropout = 0.15
    damping: Number = 1.0
    cost: Number = 1.0  # what a wrong label gains in training, so that the right one learns to win by a margin
    tokens_per_step: PositiveCount = 250


class DenseTrainer:
    def __init__(self, possible: Array, features: int, settings: DenseSettings, seed: int) -> None:
        """`possible` [labels + 1, labels + 1] says which label may follow which. The last is the sentence's edge."""
        self._settings, self._random = settings, np.random.default_rng(seed)
        self._labels, self._barred = len(possible) - 1, np.where(possible, 0, -20).astype(np.float32)
        self.rows = Parameters(padded(np.zeros((features, self._labels), np.float32)), settings.rate, settings.damping)
        self._pairs = Parameters(np.zeros((possible.size, 1)), settings.transition_rate)
        self.parameters = (self.rows, self._pairs)

    def start_from(self, weights: Weights, damping: Array) -> None:
        """Continue from these weights, before any step. `damping` [features] holds each row near its start."""
        scale = np.float32(weights.scale / (1 - self._settings.dropout))
        self.rows = Parameters(padded(weights.rows * scale), self._settings.rate, damping)
        self._pairs.values[:, 0] = weights.transitions.matrix.ravel() * weights.transitions.scale
        self.parameters = (self.rows, self._pairs)

    def weights(self, labels: list[str], templates: list[str], keys: Array) -> Weights:
        rows = self.rows.values[:, : self._labels] * np.float32(1 - self._settings.dropout)
        return Weights(labels, templates, keys, rows, Transitions(self._pairs.values.reshape(self._barred.shape), 1.0))

    def step(self, sentences: Array, features: Array, gold: Array) -> None:
        """`features` [tokens, templates] has row numbers or -1, and `gold` [tokens] labels or -1 for unknown."""
        settings, count, known = self._settings, self._labels, np.flatnonzero(gold >= 0)
        features |= -(self._random.random(features.shape, np.float32) < settings.dropout).astype(np.int32)
        states = self.rows.sums(features)
        states[known, gold[known]] -= settings.cost
        # The right label is never pruned.
        raised = states.copy()
        raised[known, gold[known]] = states[known, :count].max(axis=1)
        lattice = prune(sentences, raised, count, _MARGIN)
        owners = lattice.tokens
        lattice = lattice._replace(scores=states[owners, lattice.labels])

        transitions = Transitions(self._pairs.values.reshape(self._barred.shape) + self._barred, 1.0)
        pairs = list_edges(lattice, transitions)
        allowed = (lattice.labels == gold[owners]) | (gold[owners] < 0)
        errors, edge_errors = gradient(lattice, transitions, allowed, len(pairs))
        self._pairs.descend((pairs[:, :1] * (count + 1) + pairs[:, 1:]).astype(np.int32), edge_errors[:, None])
        states.fill(0)
        states[owners, lattice.labels] = errors
        self.rows.descend(features, states)
