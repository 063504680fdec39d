"""The two CRF layers: each turns an observed batch into a lattice for the decoder."""

import numpy as np

from hybridtag.arrays import Array
from hybridtag.crf.lattice import Lattice, Pruning, prune
from hybridtag.crf.weights import Weights, add_state_scores
from hybridtag.features.scorer import Scorer
from hybridtag.features.segmentation import Observation
from hybridtag.features.word_types import WordTypes

MARGIN = 9.0  # a label this far below a token's best is left out of the lattice
OPENER_MARGIN = 6.5  # enough for the labels that open a unit, unless a network's scores are still to be added


class Layer:
    """One CRF over the words of one `WordTypes`. Its first `openers` labels may follow any label."""

    def __init__(
        self, weights: Weights, types: WordTypes, openers: int | None = None, opener_margin: float = MARGIN
    ) -> None:
        self.weights, self._types = weights, types
        self._scorer = Scorer(weights)
        self._pruning = Pruning(len(weights.labels), openers or len(weights.labels), opener_margin, MARGIN)
        self._evidence = np.array(weights.evidence)

    @property
    def nbytes(self) -> int:
        return self._scorer.nbytes

    def lattice(self, seen: Observation) -> Lattice:
        weights, scene = self.weights, seen.scene
        if not weights.label_vectors.size:  # CRFsuite's: every label is a candidate
            states = self._scorer.states(scene, scene.tokens)
            return prune(seen.sentences, states, self._pruning, weights.scale)
        lattice, _ = self._types.lattice(scene.types, seen.sentences, self._evidence)
        tokens = lattice.ambiguous
        add_state_scores(lattice, tokens, self._scorer.states(scene, tokens), weights)
        return lattice

    def decode(self, lattice: Lattice) -> Array:
        """Each token's label."""
        labels: Array = lattice.labels.take(lattice.best(self.weights.transitions))
        return labels
