"""Rescoring: a BiLSTM reads each whole sentence, and its scores are added to the CRFs' lattices.

A token's input is the sum of its features' rows and of its candidate tags' vectors, weighted by their
probabilities. Only the recurrent layers run in ONNX Runtime.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from hybridtag.core.archive import Archive
from hybridtag.core.arrays import Array, bounds, ranges
from hybridtag.core.extras import require
from hybridtag.crf.weights import Weights, add_state_scores
from hybridtag.features.segmentation import Observation
from hybridtag.neural import NetworkScores
from hybridtag.neural.rescorer.parser import ParserWeights
from hybridtag.templates.scorer import FeatureSums
from hybridtag.words.word_types import WordTypes

_SENTENCES_PER_RUN, _TOKENS_PER_RUN = 48, 2000
_LONGEST = 500  # the network reads a longer sentence in parts, which bounds its memory


@dataclass(frozen=True)
class RescorerWeights:
    weights: Weights  # the input rows; and the tags' output vectors and evidence weights
    candidate_vectors: Array  # float32 [tags, input width]
    graph: Array  # uint8: ONNX, from padded inputs and lengths to each token's tag state, unit scores and syntax
    tag_weight: float = 1.0  # of its scores, beside the CRFs' own
    unit_weight: float = 1.0
    temperature: float = 2.0  # divides the summed scores behind a confidence
    parser: ParserWeights | None = None
    # In an adapted model, the output that scores each unit label. With -1, a label gets the token's best score.
    unit_columns: list[int] | None = None

    def archive(self) -> Archive:
        inner = self.weights.archive()
        mixing = {"tag_weight": self.tag_weight, "unit_weight": self.unit_weight, "temperature": self.temperature}
        arrays = {**inner.arrays, "candidate_vectors": self.candidate_vectors, "graph": self.graph}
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
        vectors, graph = arrays.pop("candidate_vectors"), arrays.pop("graph")
        parser = None
        if "parser" in archive.meta:
            matrices = [arrays.pop(f"parser.{name}") for name in ParserWeights._fields[1:]]
            parser = ParserWeights(archive.meta["parser"]["relations"], *matrices)
        weights = Weights.of(Archive(archive.meta["weights"], arrays))
        return cls(
            weights,
            vectors,
            graph,
            **archive.meta["mixing"],
            parser=parser,
            unit_columns=archive.meta.get("unit_columns"),
        )


class Rescorer:
    def __init__(self, network: RescorerWeights) -> None:
        runtime = require("onnxruntime", "neural", "Rescoring")
        options = runtime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = runtime.InferenceSession(network.graph.tobytes(), options, ["CPUExecutionProvider"])
        self.network, self.parser = network, network.parser
        self._features = FeatureSums(network.weights, [network.weights.templates])
        self._output = replace(network.weights, scale=1.0)
        self._evidence = np.array(network.weights.evidence)

    def score(self, types: WordTypes, observation: Observation) -> NetworkScores:
        weights, context = self.network.weights, observation.context
        width = weights.label_vectors.shape[1]
        lattice, rows = types.lattice(context.types, observation.sentences, self._evidence)
        rest = np.empty((observation.sentences[-1], self._session.get_outputs()[0].shape[-1] - width), np.float32)
        for starts, lengths in _runs(observation.sentences):
            tokens = ranges(starts, starts + lengths)
            sums = self._features.of(context, tokens)[:, 0, : weights.rows.shape[1]]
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
            rest[tokens] = outputs[:, width:]
        units = rest.shape[1] - (self.network.parser.width if self.network.parser else 0)
        mixing = (self.network.tag_weight, self.network.unit_weight)
        unit_scores = rest[:, :units]
        if columns := self.network.unit_columns:
            unit_scores = np.column_stack([unit_scores, unit_scores.max(axis=1, initial=-1e4 * bool(units))])[
                :, columns
            ]
        return NetworkScores(lattice, unit_scores, *mixing, syntax=rest[:, units:])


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
