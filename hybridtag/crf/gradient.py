"""The gradient of a CRF's loss, by the scores of a lattice's candidates and edges. Both of our trainers use it."""

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.kernels import kernel
from hybridtag.crf.lattice import Lattice, Transitions

_FORBIDDEN = np.float32(-60)


def list_edges(lattice: Lattice, transitions: Transitions) -> Array:
    """int32 [edges, 2]: the labels at the ends of each edge, those at the sentences' edges too."""
    pairs = np.empty((len(lattice.labels) * (np.diff(lattice.bounds).max() + 2), 2), np.int32)
    return pairs[: _list_edges(*lattice[:3], len(transitions.matrix) - 1, pairs)]


def gradient(lattice: Lattice, transitions: Transitions, allowed: Array, edge_count: int) -> tuple[Array, Array]:
    """What the model expects of each candidate and edge, less what it expects when held to the `allowed` candidates."""
    held = lattice._replace(scores=np.where(allowed, lattice.scores, _FORBIDDEN + lattice.scores.min()))
    (nodes, edges), (held_nodes, held_edges) = (_expect(each, transitions, edge_count) for each in (lattice, held))
    return (nodes - held_nodes).astype(np.float32), edges - held_edges


def _expect(lattice: Lattice, transitions: Transitions, edge_count: int) -> tuple[Array, Array]:
    """The probabilities of the candidates, and of the edges in the order of `list_edges`."""
    forward, backward = lattice.messages(transitions)
    nodes, edges = forward * backward, np.empty(edge_count, np.float32)
    _edge_marginals(*lattice[:3], transitions.matrix, forward, nodes, edges)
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
                    matters = nodes[here] > 1e-5 and forward[before] > 0
                    edges[size] = forward[before] * np.exp(matrix[labels[before], labels[here]]) if matters else 0
                    total += edges[size]
                    size += 1
                for index in range(start, size):
                    edges[index] *= nodes[here] / total
