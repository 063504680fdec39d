"""The trainer for large tagsets: a CRF over candidate labels whose weights are shared between the labels' parts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hybridtag.arrays import Array, bounds, ranges
from hybridtag.crf.descent import Parameters
from hybridtag.crf.lattice import Lattice, Transitions
from hybridtag.crf.quantities import Count, Dropout, Number, PositiveCount
from hybridtag.crf.weights import Weights, add_state_scores
from hybridtag.kernels import kernel

_FORBIDDEN = np.float32(-60)
_SENTENCES_PER_STEP = 12


@dataclass(frozen=True)
class Settings:
    width: PositiveCount = 64
    rectified: Count = 32
    epochs: PositiveCount = 5
    rate: Number = 0.15
    label_rate: Number = 0.15
    transition_rate: Number = 0.1
    dropout: Dropout = 0.35
    damping: Number = 1.0


class Examples(NamedTuple):
    sentences: Array  # int32 [sentences + 1] token bounds
    features: Array  # int32 [tokens, templates] row numbers, or -1
    bounds: Array  # int32 [tokens + 1] candidate bounds
    labels: Array  # int32 [candidates]
    evidence: Array  # int32 [candidates, k]
    allowed: Array  # bool [candidates]: the gold label, or every label that partial annotation admits

    def select(self, chosen: Array) -> "Examples":
        starts, ends = self.sentences[chosen], self.sentences[chosen + 1]
        tokens = ranges(starts, ends)
        first, last = self.bounds[tokens], self.bounds[tokens + 1]
        candidates = ranges(first, last)
        per_candidate = (array[candidates] for array in (self.labels, self.evidence, self.allowed))
        return Examples(bounds(ends - starts), self.features[tokens], bounds(last - first), *per_candidate)


class Sharing(NamedTuple):
    """Which weights each label, and each pair of labels, is the sum of."""

    label_parts: Array  # int32 [labels, k]
    pair_parts: Array  # int32 [labels + 1, labels + 1, k]


class Trainer:
    def __init__(self, sharing: Sharing, features: int, evidence: int, settings: Settings, seed: int) -> None:
        self._sharing, self._settings = sharing, settings
        self._random = random = np.random.default_rng(seed)
        width = settings.width
        rows = random.standard_normal((features, width), np.float32) * np.float32(0.003)
        parts = random.normal(0, 0.5 / width**0.5, (sharing.label_parts.max() + 1, width))
        self._rows = Parameters(rows, settings.rate, settings.damping)
        self._parts = Parameters(parts, settings.label_rate)
        self._pairs = Parameters(np.zeros((sharing.pair_parts.max() + 1, 1)), settings.transition_rate)
        self._evidence = Parameters(np.zeros((evidence, 1)), settings.transition_rate)
        self._transitions = Transitions(np.zeros(sharing.pair_parts.shape[:2], np.float32), 1.0)

    def fit(self, examples: Examples, schedule: Iterator[Array]) -> None:
        """`schedule` gives each epoch's sentence numbers. The second half of the epochs are averaged."""
        parameters = (self._rows, self._parts, self._pairs, self._evidence)
        for epoch in range(self._settings.epochs):
            order = self._random.permutation(next(schedule))
            for start in range(0, len(order), _SENTENCES_PER_STEP):
                self._step(examples.select(order[start : start + _SENTENCES_PER_STEP]))
            for each in parameters if epoch >= self._settings.epochs // 2 else ():
                each.snapshot()
        for each in parameters:
            each.average()

    def weights(self, labels: list[str], templates: list[str], keys: Array) -> Weights:
        pairs = self._sharing.pair_parts
        matrix = self._pairs.sums(pairs.reshape(-1, pairs.shape[2])).reshape(pairs.shape[:2])
        rows = self._rows.values * np.float32(1 - self._settings.dropout)
        vectors, evidence = self._parts.sums(self._sharing.label_parts), self._evidence.values[:, 0]
        transitions = Transitions(matrix, 1.0)
        return Weights(labels, templates, keys, rows, transitions, 1.0, vectors, evidence, self._settings.rectified)

    def _step(self, batch: Examples) -> None:
        rectified, transitions = self._settings.rectified, self._transitions
        tokens = np.flatnonzero(np.diff(batch.bounds) > 1).astype(np.int32)
        features = batch.features[tokens]
        features |= -(self._random.random(features.shape, np.float32) < self._settings.dropout).astype(np.int32)
        states = self._rows.sums(features)

        # Only the labels and transitions that this batch uses are put together from their parts.
        labels, local = np.unique(batch.labels, return_inverse=True)
        label_parts = self._sharing.label_parts[labels]
        vectors = self._parts.sums(label_parts)
        lattice = Lattice(batch.sentences, batch.bounds, batch.labels, self._evidence.sums(batch.evidence)[:, 0])
        local_lattice = lattice._replace(labels=local.astype(np.int32))
        current = Weights([], [], labels, states, transitions, label_vectors=vectors, rectified=rectified)
        add_state_scores(local_lattice, tokens, states, current)
        pairs = np.empty((len(batch.labels) * (np.diff(batch.bounds).max() + 2), 2), np.int32)
        pairs = pairs[: _list_edges(*lattice[:3], len(transitions.matrix) - 1, pairs)]
        pair_parts = self._sharing.pair_parts[pairs[:, 0], pairs[:, 1]]
        transitions.matrix[pairs[:, 0], pairs[:, 1]] = self._pairs.sums(pair_parts)[:, 0]

        # The gradient is what the model expects, less what it expects when held to the annotation.
        gold = lattice._replace(scores=np.where(batch.allowed, lattice.scores, _FORBIDDEN + lattice.scores.min()))
        (nodes, edges), (gold_nodes, gold_edges) = (self._expect(each, len(pairs)) for each in (lattice, gold))
        errors = (nodes - gold_nodes).astype(np.float32)
        self._pairs.descend(pair_parts, (edges - gold_edges)[:, None])
        self._evidence.descend(batch.evidence, errors[:, None])

        states[:, :rectified].clip(0, None, out=states[:, :rectified])
        state_gradients, vector_gradients = np.zeros_like(states), np.zeros_like(vectors)
        _backpropagate(tokens, batch.bounds, local, errors, states, vectors, state_gradients, vector_gradients)
        state_gradients[:, :rectified] *= states[:, :rectified] > 0
        self._rows.descend(features, state_gradients)
        self._parts.descend(label_parts, vector_gradients)

    def _expect(self, lattice: Lattice, edge_count: int) -> tuple[Array, Array]:
        """The probabilities of the candidates, and of the edges in `_list_edges`' order."""
        forward, backward = lattice.messages(self._transitions)
        nodes, edges = forward * backward, np.empty(edge_count, np.float32)
        _edge_marginals(*lattice[:3], self._transitions.matrix, forward, nodes, edges)
        return nodes, edges


@kernel
def _list_edges(sentences: Array, bounds: Array, labels: Array, edge: int, pairs: Array) -> int:
    """Fill `pairs` [edges, 2] with the labels at the ends of each edge, and count the edges."""
    size = 0
    for sentence in range(len(sentences) - 1):
        first, end = sentences[sentence], sentences[sentence + 1]
        for token in range(first, end):
            for here in range(bounds[token], bounds[token + 1]):
                if token == first:
                    pairs[size, 0], pairs[size, 1] = edge, labels[here]
                    size += 1
                if token == end - 1:
                    pairs[size, 0], pairs[size, 1] = labels[here], edge
                    size += 1
                for before in range(bounds[max(token - 1, first)], bounds[token]):
                    pairs[size, 0], pairs[size, 1] = labels[before], labels[here]
                    size += 1
    return size


@kernel
def _edge_marginals(
    sentences: Array, bounds: Array, labels: Array, matrix: Array, forward: Array, nodes: Array, edges: Array
) -> None:
    """Fill `edges` [edges] with their probabilities, in the order of `_list_edges`.

    A candidate's probability, in `nodes` [candidates], is shared among its incoming edges in proportion to their
    `forward` [candidates] mass. `matrix` [labels + 1, labels + 1] holds the transitions' scores.
    """
    size = 0
    for sentence in range(len(sentences) - 1):
        first, end = sentences[sentence], sentences[sentence + 1]
        for token in range(first, end):
            for here in range(bounds[token], bounds[token + 1]):
                for _ in range((token == first) + (token == end - 1)):
                    edges[size] = nodes[here]
                    size += 1
                start, total = size, 1e-30
                for before in range(bounds[max(token - 1, first)], bounds[token]):
                    edges[size] = forward[before] * np.exp(matrix[labels[before], labels[here]]) * (nodes[here] > 1e-5)
                    total += edges[size]
                    size += 1
                for index in range(start, size):
                    edges[index] *= nodes[here] / total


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
