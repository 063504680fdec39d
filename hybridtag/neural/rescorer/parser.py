"""The weights that turn the rescoring network's states and the decoded tags into scores of arcs and relations.

A token's syntax vector is the network's output plus its tag's vector. Its four equal parts stand for the token as a
dependent and as a head, first for arcs and then for relations. Arcs are scored as by Dozat and Manning (2017).
"""

from typing import NamedTuple

from hybridtag.core.arrays import Array

FARTHEST = 12  # longer arcs share the weights of this length
DISTANCES = 2 * FARTHEST + 2  # from -FARTHEST to FARTHEST, and last the arc from the root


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
