"""Setting the network's weights and the temperatures on a fold that nothing has learned from."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hybridtag.arrays import Array
from hybridtag.crf.lattice import Lattice
from hybridtag.crf.weights import Weights
from hybridtag.layers import Layer
from hybridtag.model import Model
from hybridtag.neural.rescorer import Network, Rescorer
from hybridtag.training.completion import annotated
from hybridtag.training.folds import Fold
from hybridtag.training.morphology import gold_tags
from hybridtag.units.labels import UnitLabels
from hybridtag.units.spans import listed

log = logging.getLogger(__name__)

_WEIGHTS = (0.25, 0.4, 0.6, 0.8, 1.0, 1.3, 1.7, 2.2, 3.0)
_TEMPERATURES = tuple(0.7 * 1.1**step for step in range(20))


def set_mixing(model: Model, network: Network, fold: Fold) -> tuple[Network, float]:
    """The network with its best weights, and the temperature of the model alone."""
    opinion, gold = Rescorer(network).opinion(fold.types, fold.seen), gold_tags(fold, model.tags)
    layer = Layer(model.morphology, fold.types)
    lattice = layer.lattice(fold.seen)
    right = [
        (layer.decode(opinion._replace(tag_weight=w).rescore_tags(lattice)) == gold)[gold >= 0].mean()
        for w in (0, *_WEIGHTS)
    ]
    tag_weight, unit_weight = _best(right[1:]), 0.0
    log.info("Held-out tags: %.2f%% alone, %.2f%% at weight %g", 100 * right[0], 100 * max(right[1:]), tag_weight)
    if model.units:
        labels = UnitLabels(model.units.labels, model.entity_types, bool(model.family))
        units, sizes = Layer(model.units, fold.types, labels.openers), np.diff(fold.seen.sentences)
        is_gold = np.repeat(["entities" not in sentence.automatic for sentence in fold.sentences], sizes)
        wanted = {span for span in listed(annotated(fold, "entities")) if is_gold[span[0]]}
        choices, scores = units.lattice(fold.seen), []
        for weight in (0, *_WEIGHTS):
            path = units.decode(opinion._replace(unit_weight=weight).rescore_units(choices))
            found = {span for span in listed(labels.spans(path, fold.seen.sentences)[0]) if is_gold[span[0]]}
            scores.append(2 * len(wanted & found) / max(len(wanted) + len(found), 1))
        unit_weight = _best(scores[1:])
        log.info(
            "Held-out entities: F1 %.1f alone, %.1f at weight %g", 100 * scores[0], 100 * max(scores[1:]), unit_weight
        )
    rescored = _temperature(opinion._replace(tag_weight=tag_weight).rescore_tags(lattice), model.morphology, gold)
    mixed = replace(network, tag_weight=tag_weight, unit_weight=unit_weight, temperature=rescored)
    return mixed, _temperature(lattice, model.morphology, gold)


def _best(scores: Sequence[float]) -> float:
    """The weight that scores best together with its neighbours, since one fold is a noisy judge."""
    return _WEIGHTS[int(np.convolve(np.pad(scores, 1, "edge"), [1, 2, 1], "valid").argmax())]


def _temperature(lattice: Lattice, weights: Weights, gold: Array) -> float:
    """The one under which the chosen tags' probabilities best predict whether they are right."""
    path = lattice.best(weights.transitions)[gold >= 0]
    is_right = lattice.labels[path] == gold[gold >= 0]

    def loss(temperature: float) -> float:
        chosen = lattice.marginals(weights.transitions, temperature)[path].clip(1e-3, 1 - 1e-3)
        return float(-np.log(np.where(is_right, chosen, 1 - chosen)).mean())

    return round(min(_TEMPERATURES, key=loss), 2)
