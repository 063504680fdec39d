"""Rescoring: a BiLSTM reads each whole sentence, and its scores are added to the CRFs' lattices.

A token's input is the sum of its features' rows and of its candidate tags' vectors, weighted by their
probabilities.
"""

from dataclasses import dataclass, replace

import numpy as np

from hybridtag.core.archive import Archive
from hybridtag.core.arrays import Array
from hybridtag.core.kernels import kernel
from hybridtag.crf.weights import Weights, add_state_scores
from hybridtag.features.segmentation import Observation
from hybridtag.neural import NetworkScores
from hybridtag.neural.rescorer.graph import layers_of
from hybridtag.neural.rescorer.lstm import Layer, Lstm
from hybridtag.neural.rescorer.parser import ParserWeights
from hybridtag.neural.rescorer.products import BLOCK, pad_to
from hybridtag.templates.scorer import Scorer
from hybridtag.words.word_types import WordTypes


@dataclass(frozen=True)
class RescorerWeights:
    weights: Weights  # the input rows; and the tags' output vectors and evidence weights
    candidate_vectors: Array  # float32 [tags, input width]
    layers: list[Layer]  # the recurrent ones, then that which gives a token's tag state, unit scores and syntax
    tag_weight: float = 1.0  # of its scores, beside the CRFs' own
    unit_weight: float = 1.0
    temperature: float = 2.0  # divides the summed scores behind a confidence
    parser: ParserWeights | None = None
    # In an adapted model, the output that scores each unit label. With -1, a label gets the token's best score.
    unit_columns: list[int] | None = None

    def archive(self) -> Archive:
        inner = self.weights.archive()
        mixing = {"tag_weight": self.tag_weight, "unit_weight": self.unit_weight, "temperature": self.temperature}
        arrays = {**inner.arrays, "candidate_vectors": self.candidate_vectors}
        for depth, layer in enumerate(self.layers):
            arrays[f"layer{depth}.matrix"], arrays[f"layer{depth}.bias"] = layer
        meta: dict[str, object] = {"weights": inner.meta, "mixing": mixing}
        if self.unit_columns:
            meta["unit_columns"] = self.unit_columns
        if self.parser:
            relations, *matrices = self.parser
            meta["parser"] = {"relations": relations}
            arrays |= {f"parser.{name}": each for name, each in zip(ParserWeights._fields[1:], matrices, strict=True)}
        return Archive(meta, arrays)

    @classmethod
    def of(cls, archive: Archive) -> "RescorerWeights":
        arrays = dict(archive.arrays)
        vectors = arrays.pop("candidate_vectors")
        layers = layers_of(arrays.pop("graph")) if "graph" in arrays else []
        while (name := f"layer{len(layers)}") + ".matrix" in arrays:
            layers.append(Layer(arrays.pop(f"{name}.matrix"), arrays.pop(f"{name}.bias")))
        parser = None
        if "parser" in archive.meta:
            matrices = [arrays.pop(f"parser.{name}") for name in ParserWeights._fields[1:]]
            parser = ParserWeights(archive.meta["parser"]["relations"], *matrices)
        weights = Weights.of(Archive(archive.meta["weights"], arrays))
        return cls(
            weights,
            vectors,
            layers,
            **archive.meta["mixing"],
            parser=parser,
            unit_columns=archive.meta.get("unit_columns"),
        )


class Rescorer:
    def __init__(self, network: RescorerWeights, parse: bool = False) -> None:
        """The syntax is worked out only with `parse`."""
        self.network, self.parser = network, network.parser if parse else None
        self._width, outputs = network.weights.rows.shape[1], len(network.layers[-1].bias)
        self._syntax_from = outputs - (network.parser.width if network.parser else 0)
        self._lstm = Lstm(network.layers, outputs if parse else self._syntax_from)
        self._candidate_vectors = pad_to(network.candidate_vectors, 1, BLOCK)
        self._output = replace(network.weights, scale=1.0)
        self._evidence = np.array(network.weights.evidence)
        self._types: WordTypes | None = None  # those whose features `_features` has summed

    def score(self, types: WordTypes, observation: Observation) -> NetworkScores:
        network, context = self.network, observation.context
        if types is not self._types:
            self._types, self._features = types, Scorer(network.weights)
        lattice, rows = types.lattice(context.types, observation.sentences, self._evidence)
        features = self._features.states(context, context.tokens)
        inputs = np.empty((len(features), self._candidate_vectors.shape[1]), np.float32)
        candidates = (lattice.bounds, lattice.labels, types.probabilities.take(rows), self._candidate_vectors)
        _sum_inputs(features, network.weights.scale, *candidates, inputs)

        outputs, ambiguous = self._lstm(inputs, observation.sentences), lattice.ambiguous
        add_state_scores(lattice, ambiguous, outputs[ambiguous, : self._width], self._output)
        units = outputs[:, self._width : self._syntax_from]
        if network.unit_columns:
            best = units.max(axis=1, initial=-1e4 * bool(units.shape[1]))
            units = np.column_stack([units, best])[:, network.unit_columns]
        syntax = outputs[:, self._syntax_from :] if self.parser else None
        return NetworkScores(lattice, units, network.tag_weight, network.unit_weight, syntax)


@kernel
def _sum_inputs(
    features: Array, scale: float, bounds: Array, labels: Array, probabilities: Array, vectors: Array, inputs: Array
) -> None:
    """Fill `inputs` [tokens, width] from `features` [tokens, width or more], and the `vectors` [tags, width].

    `bounds` and `labels` are those of a `Lattice`, and `probabilities` has one for each of its candidates.
    """
    for token in range(len(inputs)):
        for column in range(inputs.shape[1]):
            inputs[token, column] = features[token, column] * np.float32(scale)
        for candidate in range(bounds[token], bounds[token + 1]):
            vector, probability = vectors[labels[candidate]], probabilities[candidate]
            for column in range(len(vector)):
                inputs[token, column] += vector[column] * probability
