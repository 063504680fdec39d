"""Training the guesser: a softmax over all tags, on each fold's distinct words."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, bounds, ranges
from hybridtag.core.batch import Tag
from hybridtag.crf.descent import Parameters
from hybridtag.crf.lattice import Transitions
from hybridtag.crf.weights import Weights
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.templates.feature_keys import Templates, word_context
from hybridtag.training.data.corpora import CorpusPassage
from hybridtag.training.learners.feature_rows import number_features
from hybridtag.training.learners.tagset import label_parts
from hybridtag.training.recipe import Guessing
from hybridtag.words.analyser import Analyser
from hybridtag.words.evidence import KINDS

_WORDS_PER_STEP = 128
_ENOUGH = 40  # words for a tag


class _WordRows:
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


class WordExamples(NamedTuple):
    """A fold's distinct words: feature keys, then evidence and gold tags as `_WordRows` takes them."""

    keys: Array
    witnessed: tuple[Array, Array, Array]
    wanted: tuple[Array, Array, Array]

    @classmethod
    def of(cls, counts: Mapping[tuple[str, int], int], analyser: Analyser, options: Guessing) -> "WordExamples":
        """From the counts of forms with tags."""
        numbers: dict[str, int] = {}
        rows = [(numbers.setdefault(form, len(numbers)), tag, count) for (form, tag), count in counts.items()]
        words, tags, frequencies = np.array(sorted(rows), np.int64).reshape(-1, 3).T
        _, attributes, _, evidence = analyser.describe(list(numbers))
        size = evidence.bounds[-1]
        witnessed = (np.diff(evidence.bounds), evidence.tags[:size].copy(), evidence.codes[:size].copy())
        # A word weighs the root of its count, since it is the rare words that need guessing.
        shares = (frequencies / np.sqrt(np.bincount(words, frequencies))[words]).astype(np.float32)
        keys = Templates(options.templates, by_word=len(options.templates)).keys(*word_context(attributes))
        return cls(keys, witnessed, (np.bincount(words), tags, shares))


def train_guesser(folds: Sequence[WordExamples], tags: Sequence[Tag], options: Guessing, seed: int) -> Weights:
    keys, witnessed, wanted = zip(*folds, strict=True)
    features, feature_keys = number_features(list(keys), options.min_count)
    evidence_rows, gold_rows, parts_of = _WordRows(witnessed), _WordRows(wanted), label_parts(tags)

    random, width = np.random.default_rng(seed), options.width
    rectified = width * 2 // 3
    rows = Parameters(random.normal(0, 0.01, (len(feature_keys), width)), options.rate)
    parts = Parameters(random.normal(0, 0.5 / width**0.5, (parts_of.max() + 1, width)), options.rate)
    weights = Parameters(np.zeros((KINDS, 1)), 2 * options.rate)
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
    return Weights([tag.msd for tag in tags], list(options.templates), *fields).quantised(options.max_rows)


def corpus_words(passages: Sequence[CorpusPassage], tags: Sequence[Tag]) -> Counter[tuple[str, int]]:
    """How often each form, as it is written, has each tag."""
    numbers, counts = {tag.msd: number for number, tag in enumerate(tags)}, Counter[tuple[str, str]]()
    for passage in passages:
        if "tags" in passage.corpus.layers:
            for forms, sentence in zip(passage.forms, passage.sentences, strict=True):
                counts.update(zip(forms, sentence.msds, strict=True))
    return Counter({(form, numbers[msd]): count for (form, msd), count in counts.items() if msd in numbers})


def words_of_rare_tags(
    words: Sequence[str], dictionaries: Dictionaries, counts: Collection[tuple[str, bool, int]], tags: Sequence[Tag]
) -> dict[tuple[str, int], int]:
    """Dictionary words that can only have tags which the corpora lack, such as the aorist's."""
    numbers = {tag.msd: number for number, tag in enumerate(tags)}
    examples, seen = Counter(tag for _, _, tag in counts), {word for word, _, _ in counts}
    words = [word for word in words if word not in seen]
    hits, found = dictionaries.lookup(words), dict[tuple[str, int], int]()
    for word, (start, end) in zip(words, pairwise(hits.bounds.tolist()), strict=True):
        described = [hits.descriptions[number] for number in hits.description[start:end]]
        own = sorted({numbers[msd] for each in described for msd in each.msds if msd in numbers})
        if own and not hits.match[start:end].any() and all(examples[tag] < _ENOUGH for tag in own):
            examples.update(own)
            found |= {(word, tag): 1 for tag in own}
    return found
