"""Viterbi and forward-backward over each token's candidate labels."""

from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.kernels import inlined, kernel
from hybridtag.core.lanes import LANES, at_least, load, lowest_bit, padded

MARGIN = 9.0  # a label this far below a token's best is left out of a lattice
_NEGLIGIBLE = 1e-9  # forward-backward follows no path through a candidate with a smaller share of the forward mass
_BYTES = np.arange(256).astype(np.int8).astype(np.float64)  # in the order of their bits


class Transitions(NamedTuple):
    """The score of label `a` before `b` is `matrix[a, b] * scale`. The last label is the sentence's edge."""

    matrix: Array  # int8 or float32 [labels + 1, labels + 1]
    scale: float


class Lattice(NamedTuple):
    """Token `t` has the candidates `bounds[t]` to `bounds[t + 1]`, at least one."""

    sentences: Array  # int32 [sentences + 1] token bounds
    bounds: Array  # int32 [tokens + 1]
    labels: Array  # int32 [candidates]
    scores: Array  # float32 [candidates]

    def best(self, transitions: Transitions) -> Array:
        """The candidate of each token on the best path."""
        path = np.empty(len(self.bounds) - 1, np.int32)
        _viterbi(*self, *transitions, np.empty_like(self.scores), np.empty_like(self.labels), path)
        return path

    def marginals(self, transitions: Transitions, temperature: float = 1.0) -> Array:
        """The probability of each candidate, once all scores are divided by `temperature`."""
        cooled = self._replace(scores=self.scores / np.float32(temperature))
        forward, backward = cooled.messages(Transitions(transitions.matrix, transitions.scale / temperature))
        product: Array = forward * backward
        return product

    def messages(self, transitions: Transitions) -> tuple[Array, Array]:
        """Forward values, which sum to 1 for a token, and backward values, which scale them to marginals."""
        forward, backward, emission = np.empty((3, len(self.labels)), np.float64)
        is_bytes = transitions.matrix.dtype == np.int8
        factors = np.exp(_BYTES * transitions.scale) if is_bytes else np.zeros(0)
        _forward_backward(*self, *transitions, factors, emission, forward, backward)
        return forward, backward

    @property
    def ambiguous(self) -> Array:
        """The tokens with several candidates."""
        tokens = np.empty_like(self.bounds)
        return tokens[: _list_ambiguous(self.bounds, tokens)]

    @property
    def tokens(self) -> Array:
        """The token of each candidate."""
        return np.repeat(np.arange(len(self.bounds) - 1, dtype=np.int32), np.diff(self.bounds))


def prune(sentences: Array, states: Array, count: int, margin: float = MARGIN, scale: float = 1.0) -> Lattice:
    """The lattice of the labels near the best, from the scores `states` [tokens, `count` labels or more] × `scale`."""
    bounds, room = np.zeros(len(states) + 1, np.int32), len(states) * count
    labels, kept = np.empty(room, np.int32), np.empty(room, np.float32)
    size = _prune(padded(states), count, margin, scale, bounds, labels, kept)
    return Lattice(sentences, bounds, labels[:size], kept[:size])


@kernel
def _prune(states: Array, count: int, margin: float, scale: float, bounds: Array, labels: Array, kept: Array) -> int:
    """Fill a lattice's `bounds`, `labels` and scores (`kept`) from `states` [tokens, padded labels].

    Return the number of candidates.
    """
    size = 0
    for token in range(len(states)):
        best = states[token, 0]
        for label in range(count):
            best = max(best, states[token, label])
        for first in range(0, count, LANES):
            scores = load(states, token * states.shape[1] + first)
            passed = at_least(scores, best - margin / scale) & _low_bits(count - first)
            while passed:
                found = np.uint32(first + lowest_bit(passed))
                labels[np.uint64(size)] = found
                kept[np.uint64(size)] = np.float32(states[token, found]) * np.float32(scale)
                size, passed = size + 1, passed & passed - 1
        bounds[token + 1] = size
    return size


@kernel
def _low_bits(count: int) -> int:
    """Return a mask of the first `count` lanes."""
    return -1 if count >= LANES else (1 << max(count, 0)) - 1


@kernel
def _list_ambiguous(bounds: Array, tokens: Array) -> int:
    """List in `tokens` those that have several candidates in `bounds` [tokens + 1], and return their number."""
    count = 0
    for token in range(len(bounds) - 1):
        tokens[count] = token
        count += bounds[token + 1] - bounds[token] > 1
    return count


@kernel
def _viterbi(
    sentences: Array, bounds: Array, labels: Array, scores: Array, matrix: Array, scale: float,
    totals: Array, back: Array, path: Array,
) -> None:  # fmt: skip
    """Fill `path` [tokens] with the candidates on the best path through a `Lattice`, under some `Transitions`.

    `totals` and `back` [candidates] are scratch space for the best score up to a candidate, and its predecessor.
    """
    edge, unit = len(matrix) - 1, np.float32(scale)
    for sentence in range(len(sentences) - 1):
        first, end = sentences[sentence], sentences[sentence + 1]
        for here in range(bounds[first], bounds[first + 1]):
            totals[here] = scores[here] + matrix[edge, labels[here]] * unit
        for token in range(first + 1, end):
            for here in range(bounds[token], bounds[token + 1]):
                best, source, label = np.float32(-np.inf), np.uint32(bounds[token - 1]), np.uint32(labels[here])
                for before in range(np.uint32(bounds[token - 1]), np.uint32(bounds[token])):
                    total = totals[before] + matrix[np.uint32(labels[before]), label] * unit
                    if total > best:
                        best, source = total, before  # type: ignore[assignment]
                totals[here], back[here] = best + scores[here], source
        best, last = np.float32(-np.inf), bounds[end - 1]
        for here in range(bounds[end - 1], bounds[end]):
            total = totals[here] + matrix[labels[here], edge] * unit
            if total > best:
                best, last = total, here
        for token in range(end - 1, first - 1, -1):
            path[token] = last
            last = back[last]


@kernel
def _forward_backward(
    sentences: Array, bounds: Array, labels: Array, scores: Array, matrix: Array, scale: float,
    factors: Array, emission: Array, forward: Array, backward: Array,
) -> None:  # fmt: skip
    """Fill `forward` and `backward` [candidates] for a `Lattice`, under some `Transitions`.

    Both are scaled at each token, so that their product is a probability. `emission` [candidates] is scratch space.
    `factors` has the exponential of each byte's score, and is empty if the matrix holds floats.
    """
    edge = len(matrix) - 1
    for sentence in range(len(sentences) - 1):
        first, end = sentences[sentence], sentences[sentence + 1]
        for token in range(first, end):
            top, total = -np.inf, 0.0
            for here in range(bounds[token], bounds[token + 1]):
                top = max(top, scores[here])
            for here in range(bounds[token], bounds[token + 1]):
                emission[here] = np.exp(scores[here] - top) if scores[here] < top else 1.0
                incoming = _factor(matrix, edge, labels[here], scale, factors) if token == first else 0.0
                for before in range(bounds[max(token - 1, first)], bounds[token] * (emission[here] > _NEGLIGIBLE**2)):
                    if forward[before]:
                        incoming += forward[before] * _factor(matrix, labels[before], labels[here], scale, factors)
                forward[here] = incoming * emission[here]
                total += forward[here]
            for here in range(bounds[token], bounds[token + 1]):
                forward[here] = forward[here] / total if forward[here] > _NEGLIGIBLE * total else 0
        for token in range(end - 1, first - 1, -1):
            total = 0.0
            for here in range(bounds[token], bounds[token + 1]):
                outgoing = _factor(matrix, labels[here], edge, scale, factors) if token == end - 1 else 0.0
                for after in range(bounds[token + 1], bounds[min(token + 2, end)] * (forward[here] > 0)):
                    if forward[after]:
                        onward = emission[after] * backward[after]
                        outgoing += _factor(matrix, labels[here], labels[after], scale, factors) * onward
                backward[here] = outgoing
                total += outgoing * forward[here]
            for here in range(bounds[token], bounds[token + 1]):
                backward[here] /= total


@inlined
def _factor(matrix: Array, before: int, after: int, scale: float, factors: Array) -> float:
    score = matrix[np.uint32(before), np.uint32(after)]
    return float(factors[np.uint8(score)] if len(factors) else np.exp(score * scale))
