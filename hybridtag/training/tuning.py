"""Setting a network's weights beside the CRFs, and the temperatures, on a fold that nothing has learned from."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hybridtag.core.spans import listed
from hybridtag.model import Model
from hybridtag.neural import NetworkScores
from hybridtag.neural.rescorer.scoring import Rescorer, RescorerWeights
from hybridtag.pipeline import decoding_stages
from hybridtag.stages import Annotation, Stages
from hybridtag.templates.columns import Value
from hybridtag.training.data.completion import annotated
from hybridtag.training.data.folds import Fold
from hybridtag.training.data.shards import Shard

log = logging.getLogger(__name__)

_WEIGHTS = (0.25, 0.4, 0.6, 0.8, 1.0, 1.3, 1.7, 2.2, 3.0, 4.0)
_TEMPERATURES = tuple(0.6 * 1.1**step for step in range(26))


def calibrate_network(model: Model, network: RescorerWeights, fold: Fold) -> RescorerWeights:
    scores, gold = Rescorer(network).score(fold.types, fold.observation), _gold_tags(model, fold)
    has_names = np.repeat(
        ["entities" not in each.automatic for each in fold.sentences], np.diff(fold.observation.sentences)
    )
    wanted = {span for span in listed(annotated(fold, "entities")) if has_names[span[0]]}
    accuracies, f1s = [], []
    for weight in (0, *_WEIGHTS):
        annotation = _decode(model, fold, scores._replace(tag_weight=weight, unit_weight=weight))
        found = {span for span in listed(annotation.entities) if has_names[span[0]]}
        accuracies.append(100 * (annotation.tags == gold)[gold >= 0].mean())
        f1s.append(200 * len(wanted & found) / max(len(wanted) + len(found), 1))
    scores = scores._replace(tag_weight=_best(accuracies[1:]), unit_weight=_best(f1s[1:]))
    log.info("Held-out tags: %.2f%% alone, %.2f%% at weight %g", accuracies[0], max(accuracies), scores.tag_weight)
    log.info("Held-out entities: F1 %.1f alone, %.1f at weight %g", f1s[0], max(f1s), scores.unit_weight)
    temperature = best_temperature(model, fold, scores)
    return replace(network, tag_weight=scores.tag_weight, unit_weight=scores.unit_weight, temperature=temperature)


def best_temperature(model: Model, fold: Fold, scores: NetworkScores | None) -> float:
    """The one under which the chosen tags' probabilities best predict whether they are right."""
    annotation, gold = _decode(model, fold, scores), _gold_tags(model, fold)
    path, is_right = annotation.path[gold >= 0], (annotation.tags == gold)[gold >= 0]

    def loss(temperature: float) -> float:
        chosen = annotation.lattice.marginals(annotation.transitions, temperature)[path].clip(1e-3, 1 - 1e-3)
        return float(-np.log(np.where(is_right, chosen, 1 - chosen)).mean())

    return round(min(_TEMPERATURES, key=loss), 2)


def _decode(model: Model, fold: Fold, scores: NetworkScores | None) -> Annotation:
    """The stages see their own units and tags, and not those of the annotation."""
    values = fold.observation.context.values.copy()
    values[:, [Value.unit, Value.predicted]] = 0
    observation = fold.observation._replace(context=fold.observation.context._replace(values=values))
    return Stages(decoding_stages(model, fold.types, None))(Annotation(observation, network_scores=scores))


def _gold_tags(model: Model, fold: Fold) -> np.ndarray:
    shard = Shard.of(fold, model.tags)
    return np.where(np.repeat(shard.weights_of("tags") > 0, np.diff(shard.sentences)), shard.tags, -1)


def _best(scores: Sequence[float]) -> float:
    """The weight that scores best together with its neighbours, since one fold is a noisy judge."""
    return _WEIGHTS[int(np.convolve(np.pad(scores, 1, "edge"), [1, 2, 1], "valid").argmax())]
