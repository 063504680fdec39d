"""Training the classifier that tells AUX from VERB: Slovene `je` has one tag in `je prišel` and `na mizi je knjiga`."""

from collections.abc import Sequence

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.batch import Tag
from hybridtag.crf.dense import DenseTrainer
from hybridtag.crf.weights import Weights
from hybridtag.templates.columns import Value
from hybridtag.templates.feature_keys import Context
from hybridtag.training.data.shards import Shard
from hybridtag.training.learners.feature_rows import FeatureRows
from hybridtag.training.learners.schedule import Minibatch, Schedule, fit
from hybridtag.training.recipe import Auxiliaries, Recipe

LABELS = ["AUX", "VERB"]


def train_auxiliaries(shards: Sequence[Shard], tags: Sequence[Tag], options: Auxiliaries, recipe: Recipe) -> Weights:
    """Each word with an auxiliary's tag is a sequence of its own."""
    is_auxiliary = np.array([tag.upos == "AUX" for tag in tags] + [False])

    def examples(shard: Shard, sentences: Array) -> Array:
        tokens, _ = shard.select(sentences)
        chosen: Array = tokens[is_auxiliary[shard.tags[tokens]] & (shard.upos.among(LABELS, tokens) >= 0)]
        return chosen

    def step(minibatch: Minibatch) -> None:
        shard = minibatch.shard
        if len(tokens := examples(*minibatch)):
            alone = np.arange(len(tokens) + 1, dtype=np.int32)
            trainer.step(alone, features.of(scenes[id(shard)], tokens), shard.upos.among(LABELS, tokens))

    weights, scenes = [shard.weights_of("tags") for shard in shards], {id(each): _with_tags(each) for each in shards}
    tokens = (
        (scenes[id(each)], examples(each, np.flatnonzero(own))) for each, own in zip(shards, weights, strict=True)
    )
    features = FeatureRows(options.templates, tokens, options.min_count, options.max_rows)
    trainer = DenseTrainer(np.ones((3, 3), bool), len(features), options.dense, recipe.seed)
    schedule = Schedule(shards, weights, recipe.mixing, options.dense.tokens_per_step, recipe.seed)
    fit(trainer, features, schedule.minibatches(options.dense.epochs), step)
    return trainer.weights(LABELS, list(options.templates), features.keys).quantised(options.max_rows)


def _with_tags(shard: Shard) -> Context:
    values = shard.context.values.copy()
    values[:-1, Value.predicted] = shard.tags + 1
    return shard.context._replace(values=values)
