"""The stages that find lexical units: entities and compounds. Each later one overrules those before it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hybridtag.core.arrays import Array, ranges
from hybridtag.core.batch import Tag
from hybridtag.core.span_columns import some
from hybridtag.crf.beam import BeamDecoder
from hybridtag.crf.weights import Weights
from hybridtag.stages import Annotation, Stage
from hybridtag.templates.columns import POSITIONS
from hybridtag.templates.scorer import Scorer
from hybridtag.units.amendments import amend
from hybridtag.units.labels import UnitLabels, add_unit_features
from hybridtag.units.user_names import UserNames
from hybridtag.units.users import apply_markup, apply_user_units
from hybridtag.words.word_types import WordTypes

_UNITS = ("entities", "compounds")
_VERB_GAIN = 1.5  # nats; the best on held-back silver text


class UnitDecoding:
    """The CRF's own units. A network's scores are added if there are any."""

    needs, adds = (), _UNITS

    def __init__(self, weights: Weights, entity_types: Sequence[str], has_msds: bool) -> None:
        self._weights, self.scorer = weights, Scorer(weights)
        self._decoder = BeamDecoder(weights.transitions, weights.scale)
        self._labels = UnitLabels(weights.labels, entity_types, has_msds)

    def __call__(self, annotation: Annotation) -> None:
        units = self._labels.spans(self.labels(annotation), annotation.observation.sentences)
        annotation.entities, annotation.compounds = units

    def labels(self, annotation: Annotation) -> Array:
        """Each token's label on the best path."""
        observation, network = annotation.observation, annotation.network_scores
        states = self.scorer.states(observation.context, observation.context.tokens)
        if network and network.units is not None:
            states, weight = states.astype(np.float32), np.float32(network.unit_weight / self._weights.scale)
            states[:, : network.units.shape[1]] += weight * network.units
        return self._decoder.best(states, observation.sentences)


@dataclass
class GrammarUnits:
    """What the model's grammars know better than the CRF, such as times, amounts and addresses."""

    types: WordTypes

    needs, adds = (), _UNITS

    def __call__(self, annotation: Annotation) -> None:
        units = amend(annotation.entities, annotation.compounds, annotation.observation, self.types.words)
        annotation.entities, annotation.compounds = units


@dataclass
class UserUnits:
    """The names, compounds and grammar matches of a user's resources, whose recognizers follow the model's."""

    names: UserNames
    model_grammars: int

    needs, adds = (), _UNITS

    def __call__(self, annotation: Annotation) -> None:
        observation = annotation.observation
        annotation.entities, annotation.compounds = apply_user_units(
            annotation.entities,
            annotation.compounds,
            observation,
            observation.matches[self.model_grammars :],
            self.names,
        )


class EditorUnits:
    """The names and foreign words that the input's markup shows."""

    needs, adds = (), _UNITS

    def __call__(self, annotation: Annotation) -> None:
        if annotation.given.names or len(annotation.given.foreign):
            units = apply_markup(annotation.entities, annotation.compounds, annotation.given)
            annotation.entities, annotation.compounds = units


@dataclass
class UnitFeatures:
    """Lets the templates of later stages see the entities, and perhaps the compounds, as `unit`."""

    with_compounds: bool

    needs, adds = ("entities",), ("unit features",)

    def __call__(self, annotation: Annotation) -> None:
        add_unit_features(annotation.entities, annotation.observation.context.values)
        if self.with_compounds:
            add_unit_features(annotation.compounds, annotation.observation.context.values)


class OpeningVerbs:
    """Favours the verb tags of a sentence's first word that was taken for a name, since any word has a capital there.

    The tags' CRF learned with annotated names, so it trusts a decoded one too much.
    """

    needs, adds = ("entities", "lattice"), ("lattice",)

    def __init__(self, tags: Sequence[Tag], nat: float) -> None:
        """`nat` is the model's temperature: a nat in its scores."""
        self._gains = np.array([_VERB_GAIN * nat * (tag.pos == "V") for tag in tags], np.float32)

    def __call__(self, annotation: Annotation) -> None:
        if len(annotation.entities.starts) and len(tokens := annotation.entities.starts[_is_first_word(annotation)]):
            lattice = annotation.lattice
            rows = ranges(lattice.bounds[tokens], lattice.bounds[tokens + 1])
            lattice.scores[rows] += self._gains[lattice.labels[rows]]


class NamesAgainstTags:
    """A sentence's first word that was taken for a name is none if its tag then is a verb's: `Radiću sutra`."""

    needs, adds = ("entities", "tags"), ("entities",)

    def __init__(self, tags: Sequence[Tag], overrides: Sequence[Stage]) -> None:
        """The `overrides` are run again afterwards, since a user's or an editor's name stands whatever its tag."""
        self._is_verb, self._overrides = np.array([tag.pos == "V" for tag in tags]), overrides

    def __call__(self, annotation: Annotation) -> None:
        starts = annotation.entities.starts
        if len(starts) and (verbs := self._is_verb.take(annotation.tags.take(starts))).any():
            kept = ~(verbs & _is_first_word(annotation))
            annotation.entities = some(annotation.entities, kept)
            for stage in self._overrides if not kept.all() else ():
                stage(annotation)


def _is_first_word(annotation: Annotation) -> Array:
    """Whether each entity is the first word of its sentence and no more."""
    starts, ends, _, _ = annotation.entities
    return np.asarray(
        (annotation.observation.context.positions[POSITIONS["-1"]].take(starts) < 0) & (ends - starts == 1)
    )
