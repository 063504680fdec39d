"""Training the CRF of lexical units with CRFsuite, on the joint labels of Constant et al."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hybridtag.arrays import bounds, ranges
from hybridtag.batch import Tag
from hybridtag.corpus import Sentence
from hybridtag.crf import crfsuite
from hybridtag.crf.lattice import Transitions
from hybridtag.crf.weights import Weights
from hybridtag.features.templates import Templates
from hybridtag.training.features import number_features
from hybridtag.training.folds import Fold
from hybridtag.training.morphology import sentence_slices
from hybridtag.training.recipe import Units


def unit_labels(sentence: Sentence, pos: dict[str, str]) -> list[str]:
    """A simple word is `B-` with its part of speech in `pos`, or `B-O` if it has none there."""
    labels = [f"B-{pos.get(msd, 'O')}" for msd in sentence.msds]
    for start, end, kind in (sentence.compounds or []) + (sentence.entities or []):
        labels[start:end] = [f"B-{kind}"] + [f"I-{kind}"] * (end - start - 1)
    return labels


def train_units(folds: Sequence[Fold], tags: Sequence[Tag], joint: bool, options: Units, seed: int) -> Weights:
    """Learns from the sentences that have the entity layer and, for the joint labels, every tag."""
    templates, pos = Templates(options.templates), {tag.msd: tag.pos for tag in tags if joint}
    keys, weights, sequences = [], [], []
    for fold in folds:
        each, sentences, edges = fold.weights("units"), fold.sentences, fold.seen.sentences
        labels = [unit_labels(sentence, pos) for sentence in sentences]
        usable = [
            s.entities is not None and not (joint and "B-O" in own) for s, own in zip(sentences, labels, strict=True)
        ]
        chosen = np.flatnonzero((each > 0) & usable)
        keys.append(templates.keys(fold.seen.scene, ranges(edges[chosen], edges[chosen + 1])))
        weights.append(each[chosen])
        sequences += [labels[number] for number in chosen]
    names = sorted({label for labels in sequences for label in labels})
    numbers = {name: number for number, name in enumerate(names)}
    gold = np.array([numbers[label] for labels in sequences for label in labels], np.int32)
    features, feature_keys = number_features(keys, options.min_count)
    keys.clear()
    edges, random = bounds([len(labels) for labels in sequences]), np.random.default_rng(seed)
    slices = sentence_slices(features, gold, edges, np.concatenate(weights), random)
    settings = {"feature.possible_transitions": True} | options.crfsuite
    trained = crfsuite.train(slices, options.trainer, settings, names, templates.names, feature_keys, options.runs)
    return _forbid_stray_insides(trained).quantised(options.max_rows)


def _forbid_stray_insides(weights: Weights) -> Weights:
    """`I-X` may follow only `B-X` or `I-X`."""
    matrix, before = weights.transitions.matrix.copy(), [*weights.labels, "edge"]
    stray = [[label[0] == "I" and label[2:] != previous[2:] for label in before] for previous in before]
    matrix[np.array(stray)] = -2 * max(np.abs(matrix).max(), 8)
    return replace(weights, transitions=Transitions(matrix, 1.0))
