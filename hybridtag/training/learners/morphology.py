"""Training the CRF that gives each token its tag."""

from collections.abc import Sequence

import numpy as np

from hybridtag.core.batch import Tag
from hybridtag.crf import crfsuite
from hybridtag.crf.factored import Examples, FactoredTrainer
from hybridtag.crf.weights import Weights
from hybridtag.training.data.shards import Shard
from hybridtag.training.learners.schedule import Minibatch, Schedule, choose_features, fit, sequences
from hybridtag.training.learners.tagset import sharing
from hybridtag.training.recipe import Recipe
from hybridtag.words.guesser import EVIDENCE_KINDS


def train_morphology(shards: Sequence[Shard], tags: Sequence[Tag], recipe: Recipe) -> Weights:
    options, msds = recipe.morphology, [tag.msd for tag in tags]
    weights = [shard.weights_of("tags") * (1 if shard.is_silver else options.gold_weight) for shard in shards]
    features = choose_features(shards, weights, options)
    if options.trainer != "factored":
        text = sequences(
            shards, weights, [shard.tags for shard in shards], features, np.random.default_rng(recipe.seed)
        )
        names = (msds, list(options.templates), features.keys)
        return crfsuite.train(text, options.trainer, options.crfsuite, *names).quantised(options.max_rows)

    def step(minibatch: Minibatch) -> None:
        shard = minibatch.shard
        tokens, sentences = shard.select(minibatch.sentences)
        choices = shard.choices(tokens, shard.tags[tokens])
        trainer.step(Examples(sentences, features.of(shard.context, tokens), *choices[:4]))

    settings = options.factored
    trainer = FactoredTrainer(sharing(tags), len(features), EVIDENCE_KINDS, settings, recipe.seed)
    schedule = Schedule(shards, weights, recipe.mixing, settings.tokens_per_step, recipe.seed)
    fit(trainer, features, schedule.minibatches(settings.epochs), step)
    return trainer.weights(msds, list(options.templates), features.keys).quantised(options.max_rows)
