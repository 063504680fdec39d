"""Candidate tags for any word, known or not: a softmax over the tagset that sees no context."""

from typing import NamedTuple

import numpy as np

from hybridtag.arrays import Array, kernel
from hybridtag.crf.weights import Weights
from hybridtag.features import evidence as witnessed
from hybridtag.features.evidence import Evidence
from hybridtag.features.templates import Templates

MAX_CANDIDATES = 20
MIN_PROBABILITY = 0.001
_GRADES = 14  # of a candidate's probability, which the CRF weighs beside the other evidence
EVIDENCE_KINDS = witnessed.KINDS + _GRADES
_FIRST_GRADE, _SOURCES = witnessed.KINDS, witnessed.SOURCES


class Candidates(NamedTuple):
    """Word `w` has the rows `bounds[w]` to `bounds[w + 1]`, the likeliest first."""

    bounds: Array  # int32 [words + 1]
    tags: Array  # int32 [rows]
    probabilities: Array  # float32 [rows]
    evidence: Array  # int32 [rows, SOURCES + 1] codes below EVIDENCE_KINDS


class Guesser:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._templates = Templates(weights.templates)
        self._columns = np.ascontiguousarray(weights.label_vectors.T * np.float32(weights.scale))
        self._evidence = np.array(weights.evidence)

    def guess(self, attributes: Array, evidence: Evidence) -> Candidates:
        weights, count = self._weights, len(attributes)
        states: Array = np.zeros((count, weights.rows.shape[1]), weights.state_type)
        weights.add_features(self._templates.word_keys(attributes), states)
        room = count * MAX_CANDIDATES
        bounds, tags = np.zeros(count + 1, np.int32), np.empty(room, np.int32)
        probabilities, codes = np.empty(room, np.float32), np.zeros((room, _SOURCES + 1), np.int32)
        scores = np.empty(len(weights.labels), np.float32)
        model = (states, weights.rectified, self._columns, self._evidence)
        _choose(*model, *evidence, scores, bounds, tags, probabilities, codes)
        return Candidates(bounds, tags[: bounds[-1]], probabilities[: bounds[-1]], codes[: bounds[-1]])


@kernel
def _choose(
    states: Array, rectified: int, columns: Array, weights: Array,
    known_bounds: Array, known_tags: Array, known_codes: Array, decided: Array, scores: Array,
    bounds: Array, tags: Array, probabilities: Array, codes: Array,
) -> None:  # fmt: skip
    """`states` is [words, width] and `columns` [width, tags]. `scores` [tags] is scratch space."""
    for word in range(len(states)):
        for tag in range(len(scores)):
            scores[tag] = 0
        for index in range(len(columns)):
            value, column = np.float32(states[word, index]), columns[index]
            if value > 0 or index >= rectified:
                for tag in range(len(scores)):
                    scores[tag] += value * column[tag]
        top = np.float32(-1e9)
        for row in range(known_bounds[word], known_bounds[word + 1]):
            tag = known_tags[row]
            scores[tag] += 1000 * decided[word]
            for source in range(_SOURCES):
                scores[tag] += weights[known_codes[row, source]] * (known_codes[row, source] > 0)
            top = max(top, scores[tag])

        # An insertion sort of the few tags that come near the best so far.
        start = end = bounds[word]
        floor = top + np.float32(np.log(MIN_PROBABILITY))
        for tag in range(len(scores)):
            score = scores[tag]
            if score > floor:
                end = min(end + 1, start + MAX_CANDIDATES)
                at = end - 1
                while at > start and probabilities[at - 1] < score:
                    tags[at], probabilities[at] = tags[at - 1], probabilities[at - 1]
                    at -= 1
                tags[at], probabilities[at] = tag, score
                floor = max(floor, probabilities[start] + np.float32(np.log(MIN_PROBABILITY)))
                if end - start == MAX_CANDIDATES:
                    floor = max(floor, probabilities[end - 1])
        top, total = probabilities[start], np.float32(0)
        for at in range(start, end):
            probabilities[at] = np.exp(probabilities[at] - top)
            total += probabilities[at]
        while probabilities[end - 1] < MIN_PROBABILITY * total:
            end -= 1
        for at in range(start, end):
            probabilities[at] /= total
            codes[at, _SOURCES] = _FIRST_GRADE + min(int(-2 * np.log(probabilities[at])), _GRADES - 1)
            for row in range(known_bounds[word], known_bounds[word + 1]):
                for source in range(_SOURCES if known_tags[row] == tags[at] else 0):
                    codes[at, source] = known_codes[row, source]
        bounds[word + 1] = end
