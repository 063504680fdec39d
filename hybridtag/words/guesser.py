"""Candidate tags for any word, known or not: a softmax over the tagset that sees no context."""

from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, Fields, aligned
from hybridtag.core.kernels import inlined, kernel
from hybridtag.core.lanes import LANES, add_times, at_least, filled, load, lowest_bit, padded, store
from hybridtag.crf.weights import Weights
from hybridtag.templates.feature_keys import word_context
from hybridtag.templates.scorer import Scorer
from hybridtag.words.evidence import KINDS, SOURCES, Evidence, listing
from hybridtag.words.vocabulary import TagCounts

MAX_CANDIDATES = 20
MIN_PROBABILITY = 0.001
_WORDS_AT_ONCE = 16  # whose scores stay in the processor's cache
_GRADES = 14  # of a candidate's probability, which the CRF weighs beside the other evidence
EVIDENCE_KINDS = KINDS + _GRADES
_LISTING, _LISTED = listing()
_RARE = 0.004  # a run of `LANES` tags is rare below this share of the training text's distinct words


class Candidates(NamedTuple):
    """Word `w` has the rows `bounds[w]` to `bounds[w + 1]`, the likeliest first."""

    bounds: Array  # int32 [words + 1]
    tags: Array  # int32 [rows]
    probabilities: Array  # float32 [rows]
    evidence: Array  # int32 [rows, SOURCES + 1] codes below EVIDENCE_KINDS


class _Softmax(NamedTuple):
    """The layer from a word's state to its tags' scores. The tags are padded to a multiple of `LANES`."""

    rectified: int  # so many of the state's columns count only when positive
    columns: Array  # float32 [width, tags]
    blank: Array  # float32 [tags] 0, or minus infinity for the padding
    evidence: Array  # float32 [KINDS] the weight of each code
    is_rare: Array  # bool [tags / LANES]
    # Scratch space for some words: the parts of their states that count, where their columns start, and the scores.
    inputs: Array  # float32 [_WORDS_AT_ONCE, width + 1]
    offsets: Array  # uint32 [_WORDS_AT_ONCE, width + 2]; the last two are the number of parts, and `_needs_rare`
    scores: Array  # float32 [_WORDS_AT_ONCE, tags]


class Guesser:
    def __init__(self, weights: Weights, counts: TagCounts | None = None) -> None:
        """With `counts`, a listed word that is known only in common classes is not scored for the rare ones."""
        self._features = Scorer(weights, cached=False, by_word=True)
        columns = padded(weights.label_vectors.T * np.float32(weights.scale))
        blank = np.where(np.arange(columns.shape[1]) < len(weights.labels), 0, -np.inf).astype(np.float32)
        width, tags = columns.shape
        shapes = ((width + 1, np.float32), (width + 2, np.uint32), (tags, np.float32))
        scratch = (aligned((_WORDS_AT_ONCE, size), kind) for size, kind in shapes)
        sample = np.zeros(0, np.int16) if counts is None else counts.tags[:: 1 + len(counts.tags) // 50_000]
        is_rare = np.bincount(sample // LANES, minlength=tags // LANES) < _RARE * len(sample)
        self._softmax = tuple(
            _Softmax(weights.rectified, columns, blank, np.array(weights.evidence), is_rare, *scratch)
        )

    def guess(self, attributes: Array, evidence: Evidence) -> Candidates:
        count = len(attributes)
        states = self._features.states(*word_context(attributes))
        room = count * MAX_CANDIDATES
        bounds, tags = np.zeros(count + 1, np.int32), np.empty(room, np.int32)
        probabilities, codes = np.empty(room, np.float32), np.zeros((room, SOURCES + 1), np.int32)
        size = _choose(self._softmax, states, tuple(evidence), (bounds, tags, probabilities, codes))
        return Candidates(bounds, tags[:size], probabilities[:size], codes[:size])


@inlined
def _score(softmax: _Softmax, states: Array, evidence: Evidence, first_word: int) -> None:
    """Fill the softmax's `scores` for `states` [words, width]. BLAS would round differently in different batches."""
    rectified, columns, blank, _, is_rare, inputs, offsets, scores = softmax
    width, tags = columns.shape
    for word in range(len(states)):
        parts = 0
        for index in range(width):
            inputs[word, parts], offsets[word, parts] = states[word, index], index * tags
            parts += (states[word, index] > 0) | (index >= rectified)
        offsets[word, width], offsets[word, width + 1] = parts, _needs_rare(is_rare, evidence, first_word + word)
    for first in range(0, tags, LANES):
        for word in range(len(states)):
            total = filled(-np.inf)
            if offsets[word, width + 1] or not is_rare[first // LANES]:
                total = load(blank, first)
                for part in range(offsets[word, width]):
                    total = add_times(total, load(columns, offsets[word, part] + first), inputs[word, part])
            store(scores, word * tags + first, total)


@inlined
def _needs_rare(is_rare: Array, evidence: Evidence, word: int) -> bool:
    """Whether no dictionary has a word as it is spelled, or any evidence speaks for a rare tag."""
    is_listed, has_rare = False, False
    for row in range(evidence.bounds[word], evidence.bounds[word + 1]):
        is_listed |= evidence.codes[row, _LISTING] >= _LISTED
        has_rare |= is_rare[evidence.tags[row] // LANES]
    return has_rare or not is_listed


@kernel
def _rank(scores: Array, floor: np.float32, tags: Array, best: Array) -> int:
    """Fill `tags` and `best` with the best of `scores` [tags] above `floor`, in order, and return their number.

    It is an insertion sort of the few tags that come near the best so far.
    """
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
def _choose(layer: Fields, states: Array, known: Fields, result: Fields) -> int:
    """Fill the candidates of the words with `states` [words, width], and return the number of rows."""
    softmax, evidence, candidates = _Softmax(*layer), Evidence(*known), Candidates(*result)
    bounds, tags, probabilities, _ = candidates
    for word in range(len(states)):
        if word % _WORDS_AT_ONCE == 0:
            _score(softmax, states[word : word + _WORDS_AT_ONCE], evidence, word)
        scores = softmax.scores[word % _WORDS_AT_ONCE]
        top = _add_evidence(softmax.evidence, evidence, word, scores)
        start, floor = bounds[word], top + np.float32(np.log(MIN_PROBABILITY))
        end = start + _rank(scores, floor, tags[start:], probabilities[start:])
        bounds[word + 1] = _normalise(probabilities, start, end)
        _copy_codes(evidence, word, candidates)
    return int(bounds[-1])


@inlined
def _add_evidence(weights: Array, evidence: Evidence, word: int, scores: Array) -> np.float32:
    """Add the weights of a word's evidence to its `scores` [tags]. Return the best score of a tag that has any."""
    top = np.float32(-1e9)
    for row in range(evidence.bounds[word], evidence.bounds[word + 1]):
        tag = evidence.tags[row]
        scores[tag] += 1000 * evidence.decided[word]
        for source in range(SOURCES):
            scores[tag] += weights[evidence.codes[row, source]] * (evidence.codes[row, source] > 0)
        top = max(top, scores[tag])
    return top


@inlined
def _normalise(values: Array, start: int, end: int) -> int:
    """Turn the falling scores `values[start:end]` into probabilities. Return the end of those worth keeping."""
    top, total = values[start], np.float32(0)
    for at in range(start, end):
        values[at] = np.exp(values[at] - top)
        total += values[at]
    while values[end - 1] < MIN_PROBABILITY * total:
        end -= 1
    for at in range(start, end):
        values[at] /= total
    return end


@inlined
def _copy_codes(evidence: Evidence, word: int, candidates: Candidates) -> None:
    """Give each of a word's candidates the codes of its tag, and one more that grades its probability."""
    bounds, tags, probabilities, codes = candidates
    for at in range(bounds[word], bounds[word + 1]):
        codes[at, SOURCES] = KINDS + min(int(-2 * np.log(probabilities[at])), _GRADES - 1)
        for row in range(evidence.bounds[word], evidence.bounds[word + 1]):
            for source in range(SOURCES if evidence.tags[row] == tags[at] else 0):
                codes[at, source] = evidence.codes[row, source]
