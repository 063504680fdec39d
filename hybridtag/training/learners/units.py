"""Training the CRF of lexical units, on the joint labels of Constant et al."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.batch import Tag
from hybridtag.crf import crfsuite
from hybridtag.crf.dense import DenseTrainer
from hybridtag.crf.lattice import Transitions
from hybridtag.crf.weights import Weights
from hybridtag.features.segmentation import code
from hybridtag.templates.columns import Attribute, Value
from hybridtag.training.data.shards import SIMPLE_WORD, Shard
from hybridtag.training.learners.schedule import Minibatch, Schedule, choose_features, fit, sequences
from hybridtag.training.recipe import Recipe
from hybridtag.words.evidence import inhabitants
from hybridtag.words.spelling import CAPITALISED


def unit_labels(shard: Shard, names: Sequence[str], tags: Sequence[Tag], peoples: Mapping[str, str] = {}) -> Array:
    """Each token's index in `names`, or -1. A simple word is `B-O` if that is there, else `B-N` or the like.

    `peoples` is as in a recipe's `[units]`.
    """
    numbers = {name: number for number, name in enumerate(names)}
    by_tag = [numbers.get("B-O", numbers.get(f"B-{tag.pos}", -1)) for tag in tags] + [numbers.get("B-O", -1)]
    is_simple = shard.spans.among([SIMPLE_WORD], slice(None)) == 0
    labels = np.where(is_simple, np.array(by_tag, np.int32)[shard.tags], shard.spans.among(names, slice(None)))
    for variety, kind in peoples.items() if shard.is_silver else ():
        _relabel_peoples(shard, labels, list(names), tags, variety, kind)
    return labels


def train_units(shards: Sequence[Shard], tags: Sequence[Tag], joint: bool, recipe: Recipe) -> Weights:
    options, names = recipe.units, _label_names(shards, tags, joint)
    labels = [unit_labels(shard, names, tags, options.peoples) for shard in shards]
    weights = [shard.weights_of("units") * (1 if shard.is_silver else options.gold_weight) for shard in shards]
    features, possible = choose_features(shards, weights, options), possible_transitions(names)
    if options.trainer == "dense":
        labels_of = {id(shard): own for shard, own in zip(shards, labels, strict=True)}

        def step(minibatch: Minibatch) -> None:
            tokens, sentences = minibatch.shard.select(minibatch.sentences)
            trainer.step(
                sentences, features.of(minibatch.shard.context, tokens), labels_of[id(minibatch.shard)][tokens]
            )

        trainer = DenseTrainer(possible, len(features), options.dense, recipe.seed)
        schedule = Schedule(shards, weights, recipe.mixing, options.dense.tokens_per_step, recipe.seed)
        fit(trainer, features, schedule.minibatches(options.dense.epochs), step)
        trained = trainer.weights(names, list(options.templates), features.keys)
    else:
        text = sequences(shards, weights, labels, features, np.random.default_rng(recipe.seed))
        settings = {"feature.possible_transitions": True} | options.crfsuite
        trained = crfsuite.train(
            text, options.trainer, settings, names, list(options.templates), features.keys, options.runs
        )
    matrix = trained.transitions.matrix
    matrix = np.where(possible, matrix, -2 * max(np.abs(matrix[possible]).max(), 8)).astype(np.float32)
    return replace(trained, transitions=Transitions(matrix, 1.0)).quantised(options.max_rows)


def _relabel_peoples(
    shard: Shard, labels: Array, names: list[str], tags: Sequence[Tag], variety: str, kind: str
) -> None:
    """The corpora disagree on nouns such as `Srbi`, so their labeller wavers. Each variety follows its own corpus."""
    words, types = shard.context.attributes, shard.context.types[:-1]
    may_be, must_be = (each & (words[:, Attribute.capital] == CAPITALISED) for each in inhabitants(words))
    is_plural = np.array([tag.pos == "N" and "Number=Plur" in tag.feats for tag in tags] + [False])[shard.tags]
    is_people = must_be[types] | (may_be[types] & is_plural)
    is_alone = np.append(~np.char.startswith(names, "I-")[labels[1:]], True)
    is_noun = np.isin(labels, [number for number, name in enumerate(names) if name in ("B-PER", "B-N", "B-O")])
    in_variety = shard.context.values[:-1, Value.variety] == code(variety)
    if f"B-{kind}" in names:
        labels[is_people & is_alone & is_noun & in_variety] = names.index(f"B-{kind}")


def _label_names(shards: Sequence[Shard], tags: Sequence[Tag], joint: bool) -> list[str]:
    """Those that the text has, in order, so that all `B-` labels come first."""
    names = set[str]()
    for shard in shards:
        tokens, _ = shard.select(np.flatnonzero(shard.weights_of("units")))
        own = {shard.spans.names[number] for number in np.unique(shard.spans.numbers[tokens])}
        simple = np.unique(shard.tags[tokens[shard.spans.among([SIMPLE_WORD], tokens) == 0]])
        names |= own - {SIMPLE_WORD}
        names |= {f"B-{tags[tag].pos}" for tag in simple if tag >= 0} if joint else {"B-O"}
    return sorted(names)


def possible_transitions(names: Sequence[str]) -> Array:
    """[labels + 1, labels + 1]: `I-X` may follow only `B-X` or `I-X`."""
    labels = [*names, "edge"]
    return np.array([[label[0] != "I" or label[2:] == previous[2:] for label in labels] for previous in labels])
