"""Rescoring: a BiLSTM reads each whole sentence, and its scores are added to the CRFs' lattices.

A token's input is the sum of its features' rows and of its candidate tags' vectors, weighted by their
probabilities. Only the recurrent layers run in ONNX Runtime.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hybridtag.archive import Archive
from hybridtag.arrays import Array, ranges
from hybridtag.crf.lattice import Lattice
from hybridtag.crf.weights import Weights, add_state_scores
from hybridtag.extras import require
from hybridtag.features.segmentation import Observation
from hybridtag.features.templates import Templates
from hybridtag.features.word_types import WordTypes

_SENTENCES_PER_RUN = 48


@dataclass(frozen=True)
class Network:
    weights: Weights  # the input rows; and the tags' output vectors and evidence weights
    candidate_vectors: Array  # float32 [tags, input width]
    graph: Array  # uint8: ONNX, from padded inputs and lengths to each token's tag state and unit scores
    tag_weight: float = 1.0  # of its scores, beside the CRFs' own
    unit_weight: float = 1.0
    temperature: float = 2.0  # divides the summed scores behind a confidence

    def archive(self) -> Archive:
        inner = self.weights.archive()
        mixing = {"tag_weight": self.tag_weight, "unit_weight": self.unit_weight, "temperature": self.temperature}
        arrays = {**inner.arrays, "candidate_vectors": self.candidate_vectors, "graph": self.graph}
        return Archive({"weights": inner.meta, "mixing": mixing}, arrays)

    @classmethod
    def of(cls, archive: Archive) -> "Network":
        arrays = dict(archive.arrays)
        vectors, graph = arrays.pop("candidate_vectors"), arrays.pop("graph")
        return cls(Weights.of(Archive(archive.meta["weights"], arrays)), vectors, graph, **archive.meta["mixing"])


class Opinion(NamedTuple):
    tags: Array  # float32 [candidates], in the order of the morphology lattice
    units: Array  # float32 [tokens, unit labels]
    tag_weight: float
    unit_weight: float

    def rescore_tags(self, lattice: Lattice) -> Lattice:
        return lattice._replace(scores=lattice.scores + np.float32(self.tag_weight) * self.tags)

    def rescore_units(self, lattice: Lattice) -> Lattice:
        added = np.float32(self.unit_weight) * self.units[lattice.tokens, lattice.labels]
        return lattice._replace(scores=lattice.scores + added)


class Rescorer:
    def __init__(self, network: Network) -> None:
        runtime = require("onnxruntime", "neural", "Rescoring")
        options = runtime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = runtime.InferenceSession(network.graph.tobytes(), options, ["CPUExecutionProvider"])
        self.network = network
        self._templates = Templates(network.weights.templates)
        self._output = replace(network.weights, scale=1.0)
        self._evidence = np.array(network.weights.evidence)

    def opinion(self, types: WordTypes, seen: Observation) -> Opinion:
        weights, scene = self.network.weights, seen.scene
        tokens, width = np.arange(len(scene.positions), dtype=np.int32), weights.label_vectors.shape[1]
        lattice, rows = types.lattice(scene.types, seen.sentences, self._evidence)
        sums: Array = np.zeros((len(tokens), weights.rows.shape[1]), weights.state_type)
        weights.add_features(self._templates.keys(scene, tokens), sums)
        expected = self.network.candidate_vectors[lattice.labels] * types.probabilities[rows, None]
        inputs = sums * np.float32(weights.scale) + np.add.reduceat(expected, lattice.bounds[:-1])
        outputs = self._run(inputs, seen.sentences)
        add_state_scores(lattice, tokens, np.ascontiguousarray(outputs[:, :width]), self._output)
        return Opinion(lattice.scores, outputs[:, width:], self.network.tag_weight, self.network.unit_weight)

    def _run(self, inputs: Array, sentences: Array) -> Array:
        """Sentences of about one length run together."""
        outputs = np.empty((len(inputs), self._session.get_outputs()[0].shape[-1]), np.float32)
        order = np.argsort(np.diff(sentences), kind="stable")
        for first in range(0, len(order), _SENTENCES_PER_RUN):
            group = order[first : first + _SENTENCES_PER_RUN]
            starts, lengths = sentences[group], sentences[group + 1] - sentences[group]
            tokens = ranges(starts, starts + lengths)
            places = (tokens - starts.repeat(lengths), np.arange(len(group)).repeat(lengths))
            padded = np.zeros((lengths[-1], len(group), inputs.shape[1]), np.float32)
            padded[places] = inputs[tokens]
            outputs[tokens] = self._session.run(None, {"inputs": padded, "lengths": lengths})[0][places]
        return outputs
