"""Moving a CRF's weights as little as a corpus asks.

Only the rows of the corpus's own features move. A feature's steps are damped by how often it occurs, so the general
ones, which all other text depends on too, stay near the base, and the specific ones take up what is new.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.crf.dense import DenseSettings, DenseTrainer
from hybridtag.crf.factored import Examples, FactoredSettings, FactoredTrainer, Sharing
from hybridtag.crf.lattice import Transitions
from hybridtag.crf.weights import Weights
from hybridtag.templates.feature_keys import Context
from hybridtag.training.data.shards import Shard
from hybridtag.training.learners.feature_rows import FeatureRows
from hybridtag.training.learners.schedule import Minibatch, Schedule, fit
from hybridtag.training.learners.units import possible_transitions
from hybridtag.training.recipe import Mixing

_TAGS = FactoredSettings(epochs=4, rate=0.02, label_rate=0, transition_rate=0, dropout=0)
_DENSE_TAGS = DenseSettings(epochs=4, rate=0.1, transition_rate=0, dropout=0, cost=0)
_UNITS = DenseSettings(epochs=20, rate=0.15, transition_rate=0.02, dropout=0, cost=0)
_PULL = 4.0  # the damping for each occurrence of a feature
_MAX_ROWS = 250_000


class WarmStart:
    """The features of some shards, with the base's rows for them."""

    def __init__(self, base: Weights, shards: Sequence[Shard], layer: str, aliases: Sequence[Context] = ()) -> None:
        """`aliases` are the shards' contexts as the base would have had them, where that differs."""
        self._base, self._shards, self._weights = base, shards, [shard.weights_of(layer) for shard in shards]
        tokens = [shard.select(np.flatnonzero(own))[0] for shard, own in zip(shards, self._weights, strict=True)]
        contexts = [shard.context for shard in shards]
        features = self.features = FeatureRows(base.templates, zip(contexts, tokens, strict=True), 1, _MAX_ROWS)
        self._places = base.table.find(features.keys)
        sources = np.append(self._places, -1)  # the last takes what has no row
        for context, alias, own in zip(contexts, aliases, tokens, strict=False):
            rows = features.of(context, own)
            theirs = base.table.find(features.templates.keys(alias, own))
            sources[rows] = np.where(sources[rows] < 0, theirs, sources[rows])
        rows = np.zeros((len(features), base.rows.shape[1]), np.float32)
        rows[sources[:-1] >= 0] = base.rows[sources[:-1][sources[:-1] >= 0]] * np.float32(base.scale)
        self.weights = replace(base, keys=features.keys, rows=rows, scale=1.0)
        self.damping = 1 + _PULL * features.counts

    def minibatches(self, settings: FactoredSettings | DenseSettings, seed: int) -> list[Minibatch]:
        schedule = Schedule(self._shards, self._weights, Mixing(), settings.tokens_per_step, seed)
        return schedule.minibatches(settings.epochs)

    def merged(self, rows: Array) -> Weights:
        """The base with these rows for the features. They take its scale, so that its other rows stay exact."""
        base, is_new = self._base, self._places < 0
        learned, old = _bytes(rows[:, : base.rows.shape[1]] / base.scale), _bytes(base.rows)
        old[self._places[~is_new]] = learned[~is_new]
        is_new &= learned.any(axis=1)
        keys = np.concatenate([base.keys, self.features.keys[is_new]])
        return replace(base, keys=keys, rows=np.concatenate([old, learned[is_new]]))


def adapt_tags(base: Weights, shards: Sequence[Shard], aliases: Sequence[Context], seed: int) -> Weights:
    start, count = WarmStart(base, shards, "tags", aliases), len(base.labels)
    if not base.label_vectors.size:
        labels, possible = [shard.tags for shard in shards], np.ones((count + 1, count + 1), bool)
        return start.merged(_fit_dense(start, shards, labels, possible, _DENSE_TAGS, seed).rows)

    def step(minibatch: Minibatch) -> None:
        shard = minibatch.shard
        tokens, sentences = shard.select(minibatch.sentences)
        choices = shard.choices(tokens, shard.tags[tokens])
        trainer.step(Examples(sentences, start.features.of(shard.context, tokens), *choices[:4]))

    settings = replace(_TAGS, width=base.rows.shape[1], rectified=base.rectified)
    trainer = FactoredTrainer(Sharing.none(count), 0, len(base.evidence), settings, seed)
    trainer.start_from(start.weights, start.damping)
    fit(trainer, None, start.minibatches(settings, seed), step)
    return start.merged(trainer.rows.values)


def adapt_units(base: Weights, shards: Sequence[Shard], labels: Sequence[Array], seed: int) -> Weights:
    start, possible = WarmStart(base, shards, "units"), possible_transitions(base.labels)
    trained = _fit_dense(start, shards, labels, possible, _UNITS, seed)
    matrix = np.where(possible, trained.transitions.matrix, base.transitions.matrix.min())
    scale = float(np.abs(matrix).max(initial=1e-6)) / 127
    return replace(start.merged(trained.rows), transitions=Transitions(_bytes(matrix / scale), scale))


def _fit_dense(
    start: WarmStart, shards: Sequence[Shard], labels: Sequence[Array], possible: Array, settings: DenseSettings,
    seed: int,
) -> Weights:  # fmt: skip
    def step(minibatch: Minibatch) -> None:
        shard = minibatch.shard
        tokens, sentences = shard.select(minibatch.sentences)
        trainer.step(sentences, start.features.of(shard.context, tokens), labels_of[id(shard)][tokens])

    labels_of = {id(shard): own for shard, own in zip(shards, labels, strict=True)}
    trainer = DenseTrainer(possible, 0, settings, seed)
    trainer.start_from(start.weights, start.damping)
    fit(trainer, None, start.minibatches(settings, seed), step)
    return trainer.weights(start.weights.labels, start.weights.templates, start.features.keys)


def _bytes(values: Array) -> Array:
    return np.asarray(np.rint(values.astype(np.float32)).clip(-127, 127), np.int8)
