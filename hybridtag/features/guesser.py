"""Candidate tags for any word, known or not: a softmax over the tagset that sees no context."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from hybridtag.arrays import Array, aligned
from hybridtag.crf.weights import Weights
from hybridtag.features import evidence as witnessed
from hybridtag.features.evidence import Evidence
from hybridtag.features.scorer import FeatureSums
from hybridtag.features.templates import word_scene
from hybridtag.kernels import kernel
from hybridtag.lanes import LANES, add_times, at_least, load, lowest_bit, padded, store

MAX_CANDIDATES = 20
MIN_PROBABILITY = 0.001
_WORDS_AT_ONCE = 16  # whose scores stay in the processor's cache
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
        self._features = FeatureSums(weights, [weights.templates], by_word=True)
        columns = padded(weights.label_vectors.T * np.float32(weights.scale))
        blank = np.where(np.arange(columns.shape[1]) < len(weights.labels), 0, -np.inf).astype(np.float32)
        scratch = (aligned((_WORDS_AT_ONCE, width), np.float32) for width in columns.shape)
        self._choose: Callable[..., int] = partial(
            _choose, weights.rectified, columns, blank, np.array(weights.evidence), *scratch
        )

    def guess(self, attributes: Array, evidence: Evidence) -> Candidates:
        count = len(attributes)
        states = self._features.of(*word_scene(attributes))
        room = count * MAX_CANDIDATES
        bounds, tags = np.zeros(count + 1, np.int32), np.empty(room, np.int32)
        probabilities, codes = np.empty(room, np.float32), np.zeros((room, _SOURCES + 1), np.int32)
        size = self._choose(states, *evidence, bounds, tags, probabilities, codes)
        return Candidates(bounds, tags[:size], probabilities[:size], codes[:size])


@kernel
def _score(states: Array, rectified: int, columns: Array, blank: Array, inputs: Array, scores: Array) -> None:
    """`scores` = `blank` + `states` × `columns`. BLAS would round a word's sums differently in different batches."""
    for word in range(len(states)):
        for index in range(len(columns)):
            inputs[word, index] = states[word, 0, index] if states[word, 0, index] > 0 or index >= rectified else 0
    tags = columns.shape[1]
    for first in range(0, tags, LANES):
        for word in range(0, len(states), 2):  # one load serves two words
            one = other = load(blank, first)
            for index in range(len(columns)):
                column = load(columns, index * tags + first)
                one, other = (
                    add_times(one, column, inputs[word, index]),
                    add_times(other, column, inputs[word + 1, index]),
                )
            store(scores, word * tags + first, one)
            store(scores, (word + 1) * tags + first, other)


@kernel
def _rank(scores: Array, floor: np.float32, tags: Array, best: Array) -> int:
    """An insertion sort of the few tags that come near the best so far. Returns how many it kept."""
    size = 0
    for first in range(0, len(scores), LANES):
        near = at_least(load(scores, first), floor)
        while near:
            tag, near = first + lowest_bit(near), near & near - 1
            if scores[tag] > floor:
                size = min(size + 1, MAX_CANDIDATES)
                at = size - 1
                while at > 0 and best[at - 1] < scores[tag]:
                    tags[at], best[at] = tags[at - 1], best[at - 1]
                    at -= 1
                tags[at], best[at] = tag, scores[tag]
                floor = max(floor, best[0] + np.float32(np.log(MIN_PROBABILITY)))
                if size == MAX_CANDIDATES:
                    floor = max(floor, best[size - 1])
    return size


@kernel
def _choose(
    rectified: int, columns: Array, blank: Array, weights: Array, inputs: Array, all_scores: Array, states: Array,
    known_bounds: Array, known_tags: Array, known_codes: Array, decided: Array,
    bounds: Array, tags: Array, probabilities: Array, codes: Array,
) -> int:  # fmt: skip
    """`states` is [words, 1, width] and `columns` [width, tags]. `inputs` and `all_scores` are scratch space."""
    for word in range(len(states)):
        if word % _WORDS_AT_ONCE == 0:
            _score(states[word : word + _WORDS_AT_ONCE], rectified, columns, blank, inputs, all_scores)
        scores, top = all_scores[word % _WORDS_AT_ONCE], np.float32(-1e9)
        for row in range(known_bounds[word], known_bounds[word + 1]):
            tag = known_tags[row]
            scores[tag] += 1000 * decided[word]
            for source in range(_SOURCES):
                scores[tag] += weights[known_codes[row, source]] * (known_codes[row, source] > 0)
            top = max(top, scores[tag])

        start, floor = bounds[word], top + np.float32(np.log(MIN_PROBABILITY))
        end = start + _rank(scores, floor, tags[start:], probabilities[start:])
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
    return int(bounds[-1])
