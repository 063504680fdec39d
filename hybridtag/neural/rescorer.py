"""Rescoring: a BiLSTM reads each whole sentence, and its scores are added to the CRFs' lattices.

A token's input is the sum of its features' rows and of its candidate tags' vectors, weighted by their
probabilities. Only the recurrent layers run in ONNX Runtime.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hybridtag.archive import Archive
from hybridtag.arrays import Array, bounds, ranges
from hybridtag.crf.lattice import Lattice
from hybridtag.crf.weights import Weights, add_state_scores
from hybridtag.extras import require
from hybridtag.features.scorer import FeatureSums
from hybridtag.features.segmentation import Observation
from hybridtag.features.word_types import WordTypes

_SENTENCES_PER_RUN, _TOKENS_PER_RUN = 48, 2000
_LONGEST = 500  # the network reads a longer sentence in parts, which bounds its memory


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
        self._features = FeatureSums(network.weights, [network.weights.templates])
        self._output = replace(network.weights, scale=1.0)
        self._evidence = np.array(network.weights.evidence)

    def opinion(self, types: WordTypes, seen: Observation) -> Opinion:
        weights, scene = self.network.weights, seen.scene
        width = weights.label_vectors.shape[1]
        lattice, rows = types.lattice(scene.types, seen.sentences, self._evidence)
        units = np.empty((seen.sentences[-1], self._session.get_outputs()[0].shape[-1] - width), np.float32)
        for starts, lengths in _runs(seen.sentences):
            tokens = ranges(starts, starts + lengths)
            sums = self._features.of(scene, tokens)[:, 0, : weights.rows.shape[1]]
            first, last = lattice.bounds[tokens], lattice.bounds[tokens + 1]
            candidates = ranges(first, last)
            expected = self.network.candidate_vectors[lattice.labels[candidates]]
            expected *= types.probabilities[rows[candidates], None]
            inputs = sums * np.float32(weights.scale) + np.add.reduceat(expected, bounds(last - first)[:-1])
            places = (tokens - starts.repeat(lengths), np.arange(len(starts)).repeat(lengths))
            padded = np.zeros((lengths[-1], len(starts), inputs.shape[1]), np.float32)
            padded[places] = inputs
            outputs = self._session.run(None, {"inputs": padded, "lengths": lengths})[0][places]
            add_state_scores(lattice, tokens, np.ascontiguousarray(outputs[:, :width]), self._output)
            units[tokens] = outputs[:, width:]
        return Opinion(lattice.scores, units, self.network.tag_weight, self.network.unit_weight)


def _runs(sentences: Array) -> Iterator[tuple[Array, Array]]:
    """The starts and lengths of sentences of about one length, the longest last."""
    edges = np.array(
        [at for first, end in pairwise(sentences.tolist()) for at in range(first, end, _LONGEST)], np.int32
    )
    lengths = np.diff(edges, append=sentences[-1:])
    order = np.argsort(lengths, kind="stable")
    while len(order):
        count = min(_SENTENCES_PER_RUN, _TOKENS_PER_RUN // lengths[order[-1]])
        run, order = order[-count:], order[:-count]
        yield edges[run], lengths[run]
