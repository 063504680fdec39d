"""Training the guesser: a softmax over all tags, on each fold's distinct words."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from hybridtag.arrays import Array, bounds, ranges
from hybridtag.batch import Tag
from hybridtag.crf.descent import Parameters
from hybridtag.crf.lattice import Transitions
from hybridtag.crf.weights import Weights
from hybridtag.features.evidence import KINDS
from hybridtag.features.templates import Templates
from hybridtag.features.word_types import Analyser
from hybridtag.training.features import number_features
from hybridtag.training.passages import UNKNOWN, Passage, forms_of
from hybridtag.training.recipe import Guessing
from hybridtag.training.tagset import label_parts

_WORDS_PER_STEP = 128


class _Rows:
    """Several rows for each word, added fold by fold."""

    def __init__(self, pieces: Sequence[tuple[Array, Array, Array]]) -> None:
        """Each piece has the number of rows per word, and the rows' tags and values."""
        lengths, self._tags, self._values = (np.concatenate(each) for each in zip(*pieces, strict=True))
        self._bounds = bounds(lengths)

    def of(self, words: Array) -> tuple[tuple[Array, Array], Array]:
        """Where these words' rows belong in a [words, tags] matrix, and their values."""
        starts, ends = self._bounds[words], self._bounds[words + 1]
        rows = ranges(starts, ends)
        return (np.repeat(np.arange(len(words)), ends - starts), self._tags[rows]), self._values[rows]


def train_guesser(
    folds: Sequence[tuple[Sequence[Passage], Analyser]], tags: Sequence[Tag], options: Guessing, seed: int
) -> Weights:
    templates, numbers = Templates(options.templates), {tag.msd: number for number, tag in enumerate(tags)}
    keys, witnessed, wanted = [], [], []
    for passages, analyser in folds:
        counts = _count(passages, numbers)
        _, attributes, _, evidence = analyser.describe(list(counts))
        keys.append(templates.word_keys(attributes))
        size = evidence.bounds[-1]
        witnessed.append((np.diff(evidence.bounds), evidence.tags[:size], evidence.codes[:size]))
        # A word weighs the root of its count, since it is the rare words that need guessing.
        shares = [(tag, count / each.total() ** 0.5) for each in counts.values() for tag, count in each.items()]
        gold = np.array(shares, np.float32).reshape(-1, 2)
        wanted.append((np.array([len(each) for each in counts.values()], int), gold[:, 0].astype(int), gold[:, 1]))
    features, feature_keys = number_features(keys, options.min_count)
    evidence_rows, gold_rows, parts_of = _Rows(witnessed), _Rows(wanted), label_parts(tags)

    random, width = np.random.default_rng(seed), options.width
    rectified = width * 2 // 3
    rows = Parameters(random.normal(0, 0.01, (len(feature_keys), width)), options.rate)
    parts = Parameters(random.normal(0, 0.5 / width**0.5, (parts_of.max() + 1, width)), options.rate)
    weights = Parameters(np.zeros((KINDS, 1)), 0.5)
    for epoch in range(options.epochs):
        order = random.permutation(len(features))
        for words in np.array_split(order, len(order) // _WORDS_PER_STEP + 1):
            picks = np.where(random.random(features[words].shape) < options.dropout, -1, features[words])
            states, vectors = rows.sums(picks), parts.sums(parts_of)
            states[:, :rectified].clip(0, None, out=states[:, :rectified])
            errors = states @ vectors.T
            places, codes = evidence_rows.of(words)
            codes = np.where(codes > 0, codes, -1)
            errors[places] += weights.sums(codes)[:, 0]
            errors -= errors.max(axis=1, keepdims=True)
            np.exp(errors.clip(-40, None, out=errors), out=errors)
            gold_places, shares = gold_rows.of(words)
            errors *= (np.bincount(gold_places[0], shares) / errors.sum(axis=1)).astype(np.float32)[:, None]
            errors[gold_places] -= shares
            gradients = errors @ vectors
            gradients[:, :rectified] *= states[:, :rectified] > 0
            rows.descend(picks, gradients)
            parts.descend(parts_of, errors.T @ states)
            weights.descend(codes, errors[places][:, None])
        for each in (rows, parts, weights) if epoch >= options.epochs // 2 else ():
            each.snapshot()
    for each in (rows, parts, weights):
        each.average()
    values, none = rows.values * np.float32(1 - options.dropout), Transitions(np.zeros((0, 0), np.float32), 1.0)
    fields = (feature_keys, values, none, 1.0, parts.sums(parts_of), weights.values[:, 0], rectified)
    return Weights(list(numbers), templates.names, *fields).quantised(options.max_rows)


def _count(passages: Sequence[Passage], numbers: dict[str, int]) -> dict[str, Counter[int]]:
    counts: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for passage in passages:
        for sentence in passage.sentences if "tags" in passage.corpus.layers else ():
            for form, msd in zip(forms_of(passage, sentence), sentence.msds, strict=True):
                if msd != UNKNOWN:
                    counts[form][numbers[msd]] += 1
    return counts
