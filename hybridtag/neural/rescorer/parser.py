"""From a network's states and the decoded tags to the scores of arcs and relations: the weights, and the kernels.

A token's syntax vector is the network's output plus its tag's vector. Its four equal parts stand for the token as a
dependent and as a head, first for arcs and then for relations. Arcs are scored as by Dozat and Manning (2017).
"""

from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.kernels import inlined, kernel

FARTHEST = 12  # longer arcs share the weights of this length
DISTANCES = 2 * FARTHEST + 2  # from -FARTHEST to FARTHEST, and last the arc from the root
_LANES = 32  # rows of a multiple of this length are summed by vector instructions alone


class ParserWeights(NamedTuple):
    """`part` is a quarter of the syntax vector's width."""

    relations: list[str]
    tag_vectors: Array  # float16 [tags, 4 * part]
    root: Array  # float32 [4 * part] the syntax vector of the root
    # From a dependent's rectified part to what multiplies a head's, and then to the score of each distance.
    arc_matrix: Array  # float32 [part, part + DISTANCES]
    arc_bias: Array  # float32 [part + DISTANCES]
    # From the rectified sum of a dependent's part, its head's and their distance's vector, to each relation's score.
    distance_vectors: Array  # float32 [DISTANCES, part]
    relation_matrix: Array  # float32 [part, relations]
    relation_bias: Array  # float32 [relations]

    @property
    def width(self) -> int:
        return len(self.root)


class ArcScorer(NamedTuple):
    """`ParserWeights` as the kernels read them, and room for one sentence. Its words count from 1, after the root."""

    tag_vectors: Array
    arc_matrix: Array
    arc_bias: Array
    distance_vectors: Array
    relation_matrix: Array
    relation_bias: Array
    states: Array  # float32 [words + 1, 4 * part] the syntax vectors
    as_heads: Array  # float32 [part, columns] their rectified second parts, transposed
    hidden: Array  # float32 [part]
    query: Array  # float32, like `arc_bias`
    relations: Array  # float32, like `relation_bias`: what `score_relations` gave last

    @classmethod
    def of(cls, weights: ParserWeights, words: int) -> "ArcScorer":
        def widened(array: Array) -> Array:
            result = np.zeros((*array.shape[:-1], _whole_lanes(array.shape[-1])), np.float32)
            result[..., : array.shape[-1]] = array
            return result

        part, arc_bias, relation_bias = weights.width // 4, widened(weights.arc_bias), widened(weights.relation_bias)
        return cls(
            *(weights.tag_vectors.astype(np.float32), widened(weights.arc_matrix), arc_bias),
            *(weights.distance_vectors.copy(), widened(weights.relation_matrix), relation_bias),
            *(np.tile(weights.root, (words + 1, 1)), widened(np.zeros((part, words + 1)))),
            *(np.zeros(part, np.float32), arc_bias.copy(), relation_bias.copy()),
        )


@kernel
def score_arcs(scorer: ArcScorer, syntax: Array, tags: Array, scores: Array) -> None:
    """Read a sentence, and fill `scores` [dependent, head], whose rows are as long as those of `as_heads`."""
    states, hidden, query, zero = scorer.states, scorer.hidden, scorer.query, np.float32(0)
    words, part = len(tags), len(hidden)
    for word in range(words):
        state, added = states[word + 1], scorer.tag_vectors[tags[word]]
        for at in range(len(state)):
            state[at] = syntax[word, at] + added[at]
    for head in range(words + 1):
        for at in range(part):
            scorer.as_heads[at, head] = max(states[head, part + at], zero)
    for word in range(1, words + 1):
        for at in range(part):
            hidden[at] = max(states[word, at], zero)
        for at in range(len(query)):
            query[at] = scorer.arc_bias[at]
        _add_product(query, hidden, scorer.arc_matrix)
        row = scores[word, : _whole_lanes(words + 1)]
        for head in range(len(row)):
            row[head] = query[part + _distance(word, head)]
        _add_product(row, query[:part], scorer.as_heads)


@kernel
def score_relations(scorer: ArcScorer, word: int, head: int) -> None:
    """Fill `relations` for one arc of the sentence that `score_arcs` has read."""
    hidden, part = scorer.hidden, len(scorer.hidden)
    own, theirs = scorer.states[word, 2 * part :], scorer.states[head, 3 * part :]
    distance = scorer.distance_vectors[_distance(word, head)]
    for at in range(part):
        hidden[at] = max(own[at] + theirs[at] + distance[at], np.float32(0))
    for at in range(len(scorer.relations)):
        scorer.relations[at] = scorer.relation_bias[at]
    _add_product(scorer.relations, hidden, scorer.relation_matrix)


@inlined
def _distance(word: int, head: int) -> int:
    return min(max(head - word, -FARTHEST), FARTHEST) + FARTHEST if head else DISTANCES - 1


@inlined
def _whole_lanes(length: int) -> int:
    return (length + _LANES - 1) // _LANES * _LANES


@kernel
def _add_product(sums: Array, vector: Array, matrix: Array) -> None:
    """Add `vector @ matrix`. BLAS would round a token's sums by its place in the batch."""
    fours = len(vector) // 4 * 4
    for row in range(0, fours, 4):
        a, b, c, d = vector[row], vector[row + 1], vector[row + 2], vector[row + 3]
        first, second, third, fourth = matrix[row], matrix[row + 1], matrix[row + 2], matrix[row + 3]
        for at in range(len(sums)):
            sums[at] += a * first[at] + b * second[at] + c * third[at] + d * fourth[at]
    for row in range(fours, len(vector)):
        for at in range(len(sums)):
            sums[at] += vector[row] * matrix[row, at]
