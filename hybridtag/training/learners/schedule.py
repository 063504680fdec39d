"""The order in which a trainer sees sentences, and the loop that our CRF trainers share."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.crf.descent import Parameters
from hybridtag.training.data.shards import Shard
from hybridtag.training.learners.feature_rows import FeatureRows, draw_sentences
from hybridtag.training.recipe import Auxiliaries, Mixing, Morphology, Rescoring, Units

FeatureOptions = Morphology | Units | Auxiliaries | Rescoring

_SNAPSHOTS = 24


class Minibatch(NamedTuple):
    shard: Shard
    sentences: Array


@dataclass
class Schedule:
    """Each minibatch comes from one shard. Those of gold and silver shards are shuffled together."""

    shards: Sequence[Shard]
    weights: Sequence[Array]  # of each shard's sentences
    mixing: Mixing
    tokens_per_step: int
    seed: int
    by_length: bool = False  # a minibatch has sentences of about one length

    def minibatches(self, epochs: int, silver_share: float = 1.0) -> list[Minibatch]:
        random, mixing = np.random.default_rng(self.seed), self.mixing
        gold, silver = (self._tokens(is_silver) for is_silver in (False, True))
        passes = [(mixing.gold_weight if silver else 1.0, silver_share)] * epochs
        if silver:
            passes.append((mixing.ending, mixing.ending * mixing.ending_silver * gold / silver))
        return [minibatch for factors in passes for minibatch in self._pass(factors, random)]

    def _tokens(self, is_silver: bool) -> float:
        pairs = zip(self.shards, self.weights, strict=True)
        return sum(float(weights @ np.diff(each.sentences)) for each, weights in pairs if each.is_silver == is_silver)

    def _pass(self, factors: tuple[float, float], random: np.random.Generator) -> list[Minibatch]:
        """`factors` multiply the weights of gold and of silver sentences."""
        minibatches = []
        for shard, weights in zip(self.shards, self.weights, strict=True):
            lengths = np.diff(shard.sentences)
            # A sentence that is drawn several times must not meet itself.
            factor = factors[shard.is_silver]
            rounds = int(np.ceil(factor * weights.max(initial=0))) if self.by_length else 1
            for _ in range(rounds):
                drawn = random.permutation(draw_sentences(weights * factor / rounds, random))
                if self.by_length:
                    drawn = drawn[np.argsort(lengths[drawn] + 2 * random.random(len(drawn)))]
                cuts = np.flatnonzero(np.diff(lengths[drawn].cumsum() // self.tokens_per_step)) + 1
                minibatches += [Minibatch(shard, each) for each in np.split(drawn, cuts) if len(each)]
        return [minibatches[index] for index in random.permutation(len(minibatches))]


class Learner(Protocol):
    @property
    def rows(self) -> Parameters: ...

    @property
    def parameters(self) -> Sequence[Parameters]: ...


def fit(
    learner: Learner, features: FeatureRows | None, minibatches: Sequence[Minibatch], step: Callable[[Minibatch], None]
) -> None:
    """Halfway, the features that do not fit in the model are dropped. The result is a mean over the last quarter."""
    count = len(minibatches)
    snapshots = set(np.linspace(0.75 * count, count, _SNAPSHOTS).astype(int).tolist())
    for done, minibatch in enumerate(minibatches, 1):
        step(minibatch)
        if done == count // 2 and features is not None:
            features.prune(learner.rows)
        for each in learner.parameters if done in snapshots and done > count // 2 else ():
            each.snapshot()
    for each in learner.parameters:
        each.average()


def choose_features(shards: Sequence[Shard], weights: Sequence[Array], options: FeatureOptions) -> FeatureRows:
    """Those of the sentences that have a weight."""
    tokens = ((shard.context, shard.select(np.flatnonzero(own))[0]) for shard, own in zip(shards, weights, strict=True))
    return FeatureRows(options.templates, tokens, options.min_count, options.max_rows)


def sequences(
    shards: Sequence[Shard],
    weights: Sequence[Array],
    labels: Sequence[Array],
    features: FeatureRows,
    random: np.random.Generator,
) -> Iterator[tuple[Array, Array]]:
    """Each sentence's features and labels, as often as its weight says, for CRFsuite. It needs every label."""
    drawn = [(number, each) for number, own in enumerate(weights) for each in draw_sentences(own, random).tolist()]
    for number, sentence in (drawn[index] for index in random.permutation(len(drawn))):
        tokens = np.arange(*shards[number].sentences[sentence : sentence + 2], dtype=np.int32)
        if labels[number][tokens].min() >= 0:
            yield features.of(shards[number].context, tokens), labels[number][tokens]
