"""The steps from a recipe to a model, in order."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from hybridtag.core.extras import require
from hybridtag.crf.weights import Weights
from hybridtag.model import Model
from hybridtag.stages import Annotation, Stages
from hybridtag.stages.tags import TagDecoding, TagFeatures, TagScoring
from hybridtag.stages.units import UnitDecoding
from hybridtag.training.checkpoints import Checkpoints
from hybridtag.training.data import completion
from hybridtag.training.data.corpora import UNKNOWN
from hybridtag.training.data.folds import Fold
from hybridtag.training.data.shards import Shard
from hybridtag.training.learners.auxiliaries import train_auxiliaries
from hybridtag.training.learners.lemmas import train_lemmatiser
from hybridtag.training.learners.morphology import train_morphology
from hybridtag.training.learners.spelling import SpellingTraining, informal_sentences
from hybridtag.training.learners.units import train_units
from hybridtag.training.preparation import Preparation
from hybridtag.training.recipe import Recipe
from hybridtag.training.teacher import read_text, teach
from hybridtag.units.labels import COMPOUND_POS

if TYPE_CHECKING:
    from hybridtag.neural.jsi.network import JsiNetwork

log = logging.getLogger(__name__)


class Training:
    def __init__(self, recipe: Recipe, data: Path, checkpoints: Path | None = None) -> None:
        """`data` is the folder that the recipe's paths start at. Silver text needs a folder for `checkpoints`."""
        self.recipe, self._checkpoints = recipe, Checkpoints(checkpoints)
        self.text = Preparation(recipe, data, self._checkpoints)

    def model(self) -> Model:
        recipe, text = self.recipe, self.text
        for module in ("torch", "transformers") if recipe.labeller else ():
            require(module, "train", "Training a labeller")
        bilstm = [*self.bilstm_checkpoints()][-1].to_archive() if recipe.bilstm else None
        log.info("Learning lemmas")
        words = [*text.paths, *(word.capitalize() for word in list(text.paths)[::8])]
        counted = zip(text.survey.forms.entries, text.survey.forms.total().tolist(), strict=True)
        forms = {(form, text.tags[tag].msd): count for (form, tag), count in counted}
        lemmatiser, nominatives = train_lemmatiser(recipe, text.passages, text.dictionaries, words, forms)
        morphology, units = (None, None) if bilstm or recipe.labeller else self._crfs()
        model = Model(
            *(recipe.name, recipe.family, recipe.varieties, recipe.strategy, text.tags, text.vocabulary),
            *(lemmatiser, nominatives, text.guesser, morphology, units, text.feature_lexicon),
            entity_types=self._entity_types,
            bilstm=bilstm,
            own_language=recipe.language,
        )
        if recipe.auxiliaries:
            log.info("Training the auxiliaries")
            model.auxiliaries = train_auxiliaries(self._shards(text.folds), text.tags, recipe.auxiliaries, recipe)
        if recipe.labeller:
            model = self._with_labeller(model)  # learning the spellings takes a model that can tag
        if recipe.family and not bilstm:
            log.info("Learning standard spellings")
            tagged = zip(text.survey.tags.entries, text.survey.tags.total().tolist(), strict=True)
            counts = [(word, text.tags[tag].msd, count) for (word, _, tag), count in tagged]
            informal = informal_sentences(model, recipe, text.data, text.passages)
            SpellingTraining(model).learn(counts, informal, text.passages)
        if recipe.labeller:
            return model
        return self._with_teacher(self._with_network(model)) if recipe.network else self._calibrated(model)

    def bilstm_checkpoints(self) -> Iterator["JsiNetwork"]:
        """The recipe's BiLSTM as it learns, in its last epoch."""
        require("torch", "train", "Training a BiLSTM")
        from hybridtag.training.learners.bilstm import train_bilstm

        return train_bilstm(self.recipe, self.text.passages, self.text.tags, self.text.lexicon, self.text.data)

    @property
    def _entity_types(self) -> list[str]:
        """Those of the corpora, as far as they have been completed, and of the silver text."""
        own = {kind for each in self.text.sentences for _, _, kind in each.entities or ()}
        silver = {label[2:] for shard in self.text.silver_shards for label in shard.spans.names if label[:2] == "B-"}
        return sorted(own | silver.difference(COMPOUND_POS))

    @property
    def _folds(self) -> list[Fold]:
        """Those that the CRFs learn from. Beside silver text, the last can be spared to calibrate them on."""
        return self.text.folds[:-1] if self.recipe.silver else self.text.folds

    def _shards(self, folds: Sequence[Fold]) -> list[Shard]:
        """Silver text has far better entities than those that a CRF filled into the corpora."""
        gold = (Shard.of(fold, self.text.tags, guessed_names=not self.recipe.silver) for fold in folds)
        return [*gold, *self.text.silver_shards]

    def _crfs(self) -> tuple[Weights, Weights | None]:
        """The morphology and the units. Each corpus is completed before the CRF that needs the layer."""
        recipe, text = self.recipe, self.text
        has_units = any("units" in each.corpus.layers for each in text.passages) and self._complete_units()
        for fold in text.folds if has_units else ():
            completion.add_unit_features(fold, recipe.strategy)
        depends = (text.fingerprint, recipe.mixing, recipe.units.trainer)
        morphology = self._checkpoints.step(
            "tags", (depends, recipe.morphology), partial(self._morphology, self._folds)
        )
        if not has_units:
            return morphology, None
        if any(UNKNOWN in sentence.msds for sentence in text.sentences):
            for fold in text.folds:
                completion.complete_tags(fold, _tagged(fold, morphology).tags, text.tags)
        if recipe.strategy == "pos-seg":
            # The segmenter must see tags as wrong as they will be on new text.
            halves = (text.folds[::2], text.folds[1::2])
            for learned, tagged in (halves, halves[::-1]):
                weights = self._morphology(learned) if learned else morphology
                for fold in tagged:
                    TagFeatures()(_tagged(fold, weights))
        return morphology, self._checkpoints.step("units", (depends, recipe.units), partial(self._units, self._folds))

    def _morphology(self, folds: Sequence[Fold]) -> Weights:
        log.info("Training the tags")
        return train_morphology(self._shards(folds), self.text.tags, self.recipe)

    def _units(self, folds: Sequence[Fold]) -> Weights:
        log.info("Training the lexical units")
        return train_units(self._shards(folds), self.text.tags, self.recipe.strategy == "joint", self.recipe)

    def _complete_units(self) -> bool:
        """Give every sentence entities and compounds, unless no corpus has either."""
        recipe, text, sentences = self.recipe, self.text, self.text.sentences
        if self._entity_types and any(sentence.entities is None for sentence in sentences):
            log.info("Completing the entities")
            weights = train_units([Shard.of(fold, text.tags) for fold in text.folds], text.tags, False, recipe)
            for fold in text.folds:
                stages = Stages([UnitDecoding(weights, self._entity_types, bool(recipe.family))])
                completion.complete_entities(fold, stages(Annotation(fold.observation)).entities)
        elif not self._entity_types and not any(sentence.compounds for sentence in sentences):
            return False
        for sentence in sentences if not self._entity_types else ():
            sentence.entities = None if sentence.compounds is None else []
        text.complete_from_lexicon(text.passages)
        return True

    def _calibrated(self, model: Model) -> Model:
        from hybridtag.training.tuning import best_temperature

        if not self.recipe.silver:
            return model
        return replace(model, temperature=best_temperature(model, self.text.folds[-1], None))

    def _with_network(self, model: Model) -> Model:
        """The network's weight is set on the last fold, beside CRFs that have not learned from it either."""
        require("torch", "train", "Training a network")
        from hybridtag.training.learners.network import train_network
        from hybridtag.training.tuning import best_temperature, calibrate_network

        recipe, (*learned, held_out) = self.recipe, self.text.folds
        assert recipe.network
        labels, depends = model.units.labels if model.units else [], (self.text.fingerprint, recipe.mixing)
        network = train_network(self._shards(learned), model.tags, labels, recipe, self._checkpoints, depends)
        trial = model
        if not recipe.silver:
            trial = replace(model, morphology=self._morphology(learned), units=model.units and self._units(learned))
        network, temperature = calibrate_network(trial, network, held_out), best_temperature(trial, held_out, None)
        return replace(model, network=network.archive(), temperature=temperature)

    def _with_labeller(self, model: Model) -> Model:
        from hybridtag.training.learners.labeller import train_labeller

        self.text.complete_from_lexicon(self.text.passages)
        labeller, units = train_labeller(self.recipe, self.text.passages, model.tags)
        return replace(model, labeller=labeller, units=units, entity_types=self._entity_types)

    def _with_teacher(self, model: Model) -> Model:
        if not self.recipe.teacher:
            return model
        (teacher, _), taught = model.open_network(rescore=True), []
        assert teacher
        for text in self.recipe.teacher:
            log.info("Tagging %s with the rescored model", text.path)
            taught.append(self.text.observe(read_text(text, self.recipe, self.text.data)))
            teach(taught[-1], model, teacher)
        return replace(model, morphology=self._morphology(self._folds + taught))


def _tagged(fold: Fold, morphology: Weights) -> Annotation:
    return Stages([TagScoring(morphology, fold.types), TagDecoding()])(Annotation(fold.observation))
