"""Training the CRF that gives each token its tag."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from hybridtag.arrays import Array, bounds, ranges
from hybridtag.batch import Tag
from hybridtag.crf import crfsuite
from hybridtag.crf.factored import Examples, Trainer
from hybridtag.crf.weights import Weights
from hybridtag.features.guesser import EVIDENCE_KINDS
from hybridtag.features.templates import Templates
from hybridtag.training.features import draw_sentences, number_features
from hybridtag.training.folds import Fold
from hybridtag.training.recipe import Morphology
from hybridtag.training.tagset import sharing


def gold_tags(fold: Fold, tags: Sequence[Tag]) -> Array:
    """Each token's tag number; -1 where it is unknown, or was filled in for the sake of the units."""
    numbers = {tag.msd: number for number, tag in enumerate(tags)}
    msds = (msd for each in fold.sentences for msd in (each.msds if "tags" not in each.automatic else "_" * len(each)))
    return np.array([numbers.get(msd, -1) for msd in msds], np.int32)


def train_morphology(folds: Sequence[Fold], tags: Sequence[Tag], options: Morphology, seed: int) -> Weights:
    templates, random = Templates(options.templates), np.random.default_rng(seed)
    keys, lengths, weights, golds, candidates = [], [], [], [], []
    for fold in folds:
        gold, sentences, each = gold_tags(fold, tags), fold.seen.sentences, fold.weights("tags")
        # CRFsuite needs every tag of a sentence; our trainer needs one.
        has_tags = np.maximum if options.trainer == "factored" else np.minimum
        chosen = np.flatnonzero((each > 0) & (has_tags.reduceat(gold, sentences[:-1]) >= 0))
        tokens = ranges(sentences[chosen], sentences[chosen + 1])
        keys.append(templates.keys(fold.seen.scene, tokens))
        lengths.append(np.diff(sentences)[chosen])
        weights.append(each[chosen])
        golds.append(gold[tokens])
        candidates.append(candidates_of(fold, tokens, tags)[:-1])
    features, feature_keys = number_features(keys, options.min_count)
    sentences, sentence_weights = bounds(np.concatenate(lengths)), np.concatenate(weights)
    names = ([tag.msd for tag in tags], templates.names, feature_keys)
    keys.clear()

    if options.trainer != "factored":
        sequences = sentence_slices(features, np.concatenate(golds), sentences, sentence_weights, random)
        return crfsuite.train(sequences, options.trainer, options.crfsuite, *names).quantised(options.max_rows)
    sizes, *per_candidate = (np.concatenate(each) for each in zip(*candidates, strict=True))
    trainer = Trainer(sharing(tags), len(feature_keys), EVIDENCE_KINDS, options.factored, seed)
    schedule = (draw_sentences(sentence_weights, random) for _ in itertools.count())
    trainer.fit(Examples(sentences, features, bounds(sizes), *per_candidate), schedule)
    return trainer.weights(*names).quantised(options.max_rows)


def sentence_slices(
    features: Array, labels: Array, sentences: Array, weights: Array, random: np.random.Generator
) -> Iterator[tuple[Array, Array]]:
    for number in random.permutation(draw_sentences(weights, random)):
        tokens = slice(sentences[number], sentences[number + 1])
        yield features[tokens], labels[tokens]


def candidates_of(fold: Fold, tokens: Array, tags: Sequence[Tag]) -> tuple[Array, ...]:
    """Each token's number of candidates; their labels, evidence, fit to the annotation, and probabilities."""
    gold = gold_tags(fold, tags)[tokens]
    types = np.append(fold.seen.scene.types[tokens], np.int32(0))
    lattice, rows = fold.types.lattice(types, fold.seen.sentences, np.zeros(EVIDENCE_KINDS, np.float32))
    owners = lattice.tokens
    is_gold = lattice.labels == gold[owners]
    # A token whose tag is unknown, or not among its candidates, may have any of them.
    is_free = np.bincount(owners, is_gold, len(tokens)) == 0
    return (
        np.diff(lattice.bounds),
        lattice.labels,
        fold.types.evidence[rows],
        is_gold | is_free[owners],
        fold.types.probabilities[rows],
    )
