"""The neural networks, and the one protocol through which the stages use them. Their dependencies are optional."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from hybridtag.core.arrays import Array
from hybridtag.crf.lattice import Lattice
from hybridtag.features.segmentation import Observation
from hybridtag.neural.rescorer.parser import ParserWeights
from hybridtag.words.word_types import WordTypes


class NetworkScores(NamedTuple):
    tags: Lattice  # beside a CRF, it has the CRF's candidates
    units: Array | None = None  # float32 [tokens, unit labels]
    tag_weight: float = 1.0  # of its scores, beside the CRFs' own
    unit_weight: float = 1.0
    syntax: Array | None = None  # float32 [tokens, width] what a parser starts from
    lemmas: Sequence[str] = ()  # each token's, in Latin script, or "" where it is not sure


class Network(Protocol):
    @property
    def parser(self) -> ParserWeights | None:
        """What turns its `syntax` into trees, if it has learned any."""

    def score(self, types: WordTypes, observation: Observation) -> NetworkScores: ...
