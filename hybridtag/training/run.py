"""The steps from a recipe to a model, in order."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from threadpoolctl import threadpool_limits

from hybridtag.batch import Tag
from hybridtag.crf.weights import Weights
from hybridtag.extras import require
from hybridtag.features.analyser import Analyser
from hybridtag.features.columns import Value
from hybridtag.features.guesser import Guesser
from hybridtag.features.vocabulary import Clusters
from hybridtag.layers import Layer
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.sources import compile_sources
from hybridtag.lexicon.store import Lexicon
from hybridtag.model import Model
from hybridtag.neural import rescorer
from hybridtag.pipeline import recognizers
from hybridtag.training import completion
from hybridtag.training.clusters import word_paths, word_usage
from hybridtag.training.copies import bare_copies, headline_copies, slurred_copies
from hybridtag.training.folds import Counts, Fold, count_marks, count_tags, tag_counts
from hybridtag.training.guesser import Words, corpus_words, train_guesser, words_of_rare_tags
from hybridtag.training.hiding import HidingDictionaries, rare_lemmas
from hybridtag.training.lemmas import train_lemmatiser
from hybridtag.training.morphology import train_morphology
from hybridtag.training.passages import UNKNOWN, Passage, read_passages
from hybridtag.training.recipe import Recipe
from hybridtag.training.tagset import collect_tags
from hybridtag.training.teacher import read_text, teach
from hybridtag.training.units import train_units
from hybridtag.units.labels import UnitLabels, show_units

if TYPE_CHECKING:
    from hybridtag.neural.jsi import JsiNetwork

log = logging.getLogger(__name__)


class Training:
    """Each step runs once, when its result is first needed. `data` is the folder that the recipe's paths start at."""

    def __init__(self, recipe: Recipe, data: Path) -> None:
        self.recipe, self._data = recipe, data
        log.info("Reading the corpora")
        self.passages = read_passages(recipe, data)
        copies = slurred_copies(self.passages, recipe.seed)
        copies += headline_copies(self.passages, recipe.headline_copies, recipe.seed)
        self.passages += bare_copies(self.passages, recipe.bare_copies, recipe.seed) + copies
        self.sentences = [each for passage in self.passages if not passage.is_copy for each in passage.sentences]

    def model(self) -> Model:
        recipe = self.recipe
        bilstm = [*self.checkpoints()][-1].to_archive() if recipe.bilstm else None
        log.info("Learning lemmas")
        words = [*self.paths, *(word.capitalize() for word in list(self.paths)[::8])]
        dictionaries = Dictionaries(self.feature_lexicon, [], recipe.family)
        lemmatiser, nominatives = train_lemmatiser(recipe, self.passages, dictionaries, words)
        counts = tag_counts(self._counts, bool(recipe.bare_copies))
        morphology, units = (Weights.blank([tag.msd for tag in self.tags]), None) if bilstm else self._layers()
        model = Model(
            *(recipe.name, recipe.family, recipe.varieties, recipe.strategy, self.tags, counts, self.clusters),
            *(lemmatiser, nominatives, self.guesser, morphology, units, self.feature_lexicon, self.entity_types),
            bilstm=bilstm,
        )
        return self._with_teacher(self._with_network(model)) if recipe.network else model

    def checkpoints(self) -> Iterator["JsiNetwork"]:
        """The recipe's BiLSTM as it learns, in its last epoch."""
        require("torch", "train", "Training a BiLSTM")
        from hybridtag.training.bilstm import train_bilstm

        return train_bilstm(self.recipe, self.passages, self.tags, self.lexicon, self._data)

    @cached_property
    def lexicon(self) -> Lexicon | None:
        if not self.recipe.lexicon:
            return None
        log.info("Compiling the dictionaries and grammars")
        return compile_sources([Path(each) for each in self.recipe.lexicon], self.recipe.family)

    @property
    def feature_lexicon(self) -> Lexicon | None:
        return self.lexicon if self.recipe.lexicon_features else None

    @cached_property
    def paths(self) -> dict[str, str]:
        return word_paths(self.recipe, self.sentences, self._data)

    @cached_property
    def clusters(self) -> Clusters:
        return Clusters.build(self.paths, word_usage(self.recipe))

    @cached_property
    def tags(self) -> list[Tag]:
        # Only the factored CRF can score a tag that it never saw.
        is_factored = self.recipe.morphology.trainer == "factored" and not self.recipe.bilstm
        return collect_tags(self.sentences, self.recipe.family, whole=is_factored and self.feature_lexicon is not None)

    @property
    def entity_types(self) -> list[str]:
        return sorted({kind for sentence in self.sentences for _, _, kind in sentence.entities or ()})

    @cached_property
    def guesser(self) -> Weights:
        return self._train_guesser(without=range(0))

    @cached_property
    def folds(self) -> list[Fold]:
        """A guesser is surer of the words that it was trained on, so none of them shows the CRFs those words."""
        count, folds = len(self._analysed), dict[int, Fold]()
        for first in range(groups := max(min(self.recipe.guesser.groups, count), 1)):
            members = range(first, count, groups)
            guesser = Guesser(self._train_guesser(without=members) if groups > 1 else self.guesser)
            folds |= {number: Fold.of(*self._analysed[number], guesser) for number in members}
        return [folds[number] for number in range(count)]

    def _train_guesser(self, without: range) -> Weights:
        words = [each for number, each in enumerate(self._guesser_words) if number not in without]
        log.info("Training a guesser")
        with threadpool_limits(1, "blas"):  # its rounding depends on the number of threads
            return train_guesser(words, self.tags, self.recipe.guesser, self.recipe.seed)

    @cached_property
    def _guesser_words(self) -> list[Words]:
        """Those of each fold, and then the dictionary's."""
        counts = [(corpus_words(passages, self.tags), analyser) for passages, analyser in self._analysed]
        listed = words_of_rare_tags(list(self.paths), self._whole.dictionaries, self._counts, self.tags)
        listed |= {mark: Counter([tag]) for mark, _, tag in count_marks(self.tags if self.recipe.family else [])}
        return [Words.of(*each, self.recipe.guesser) for each in [*counts, (listed, self._whole)]]

    @cached_property
    def _whole(self) -> Analyser:
        """The finished model's analyser."""
        lexicon = self.feature_lexicon
        return self._analyser(self._counts, Dictionaries(lexicon, [], self.recipe.family), lexicon)

    @cached_property
    def _counts(self) -> Counts:
        return count_tags(self.passages, self.tags) + count_marks(self.tags if self.recipe.family else [])

    @cached_property
    def _analysed(self) -> list[tuple[list[Passage], Analyser]]:
        """Each fold's passages, with an analyser that has not learned from them."""
        recipe, lexicon, result = self.recipe, self.feature_lexicon, []
        rare = rare_lemmas(recipe, self.passages, Dictionaries(lexicon, [], recipe.family))
        for number in range(recipe.folds):
            if passages := [each for each in self.passages if each.fold == number]:
                dictionaries = HidingDictionaries(
                    lexicon, recipe.family, rare[number], recipe.hide, recipe.seed + number
                )
                others = self._counts - count_tags(passages, self.tags)
                result.append((passages, self._analyser(others, dictionaries, lexicon)))
        return result

    def _analyser(self, counts: Counts, dictionaries: Dictionaries, lexicon: Lexicon | None) -> Analyser:
        table = tag_counts(counts, bool(self.recipe.bare_copies))
        return Analyser(self.tags, table, self.clusters, dictionaries, recognizers([lexicon], dictionaries))

    def _layers(self) -> tuple[Weights, Weights | None]:
        """The morphology and the units. Each corpus is completed before the CRF that needs the layer."""
        has_units = any("units" in each.corpus.layers for each in self.passages) and self._complete_units()
        if has_units and self.recipe.strategy != "pos-seg":
            for fold in self.folds:
                units = (completion.annotated(fold, "entities"), completion.annotated(fold, "compounds"))
                show_units(self.recipe.strategy, *units, fold.seen.scene.values)
        morphology = self._train_morphology(self.folds)
        if not has_units:
            return morphology, None
        if any(UNKNOWN in sentence.msds for sentence in self.sentences):
            for fold, predicted in zip(self.folds, _decode(morphology, self.folds), strict=True):
                completion.complete_tags(fold, predicted, self.tags)
        if self.recipe.strategy == "pos-seg":
            # The segmenter must see tags as wrong as they will be on new text.
            halves = (self.folds[::2], self.folds[1::2])
            for learned, tagged in (halves, halves[::-1]):
                weights = self._train_morphology(learned) if learned else morphology
                for fold, predicted in zip(tagged, _decode(weights, tagged), strict=True):
                    fold.seen.scene.values[:-1, Value.predicted] = predicted + 1
        log.info("Training the lexical units")
        joint = self.recipe.strategy == "joint"
        return morphology, train_units(self.folds, self.tags, joint, self.recipe.units, self.recipe.seed)

    def _complete_units(self) -> bool:
        """Give every sentence entities and compounds, unless no corpus has either."""
        recipe, sentences = self.recipe, self.sentences
        if self.entity_types and any(sentence.entities is None for sentence in sentences):
            log.info("Completing the entities")
            weights = train_units(self.folds, self.tags, False, recipe.units, recipe.seed)
            labels = UnitLabels(weights.labels, self.entity_types, bool(recipe.family))
            for fold, predicted in zip(self.folds, _decode(weights, self.folds, labels.openers), strict=True):
                completion.complete_entities(fold, labels.spans(predicted, fold.seen.sentences)[0])
        elif not self.entity_types and not any(sentence.compounds for sentence in sentences):
            return False
        for sentence in sentences if not self.entity_types else ():
            sentence.entities = None if sentence.compounds is None else []
        if self.lexicon is not None and recipe.units.complete:
            log.info("Completing compounds, times and amounts")
            whole = self._analyser(self._counts, Dictionaries(self.lexicon, [], recipe.family), self.lexicon)
            originals = [each for each in self.passages if not each.is_copy]
            completion.complete_from_lexicon(Fold.of(originals, whole, Guesser(self.guesser)))
        return True

    def _with_network(self, model: Model) -> Model:
        """The network first learns without one fold, where its weights are set beside CRFs that lacked it too."""
        require("torch", "train", "Training a network")
        from hybridtag.training.mixing import set_mixing
        from hybridtag.training.network import NetworkTrainer

        recipe, options, (*learned, held_out) = self.recipe, self.recipe.network, self.folds
        assert options
        trainer = NetworkTrainer(self.folds, self.tags, model.units.labels if model.units else [], options, recipe.seed)
        trainer.train(options.epochs * 2 // 3, held_out=len(learned))
        units = model.units and train_units(learned, self.tags, recipe.strategy == "joint", recipe.units, recipe.seed)
        trial = replace(model, morphology=self._train_morphology(learned), units=units)
        mixed, temperature = set_mixing(trial, trainer.network(), held_out)
        trainer.train(options.epochs)
        final = trainer.network()
        network = replace(mixed, weights=final.weights, candidate_vectors=final.candidate_vectors, graph=final.graph)
        return replace(model, network=network.archive(), temperature=temperature)

    def _with_teacher(self, model: Model) -> Model:
        if not self.recipe.teacher or not model.network:
            return model
        teacher, taught = rescorer.Rescorer(rescorer.Network.of(model.network)), []
        for text in self.recipe.teacher:
            log.info("Tagging %s with the rescored model", text.path)
            taught.append(Fold.of(read_text(text, self.recipe, self._data), self._whole, Guesser(self.guesser)))
            teach(taught[-1], model, teacher)
        return replace(model, morphology=self._train_morphology(self.folds + taught))

    def _train_morphology(self, folds: Sequence[Fold]) -> Weights:
        log.info("Training the tags")
        return train_morphology(folds, self.tags, self.recipe.morphology, self.recipe.seed)


def _decode(weights: Weights, folds: Sequence[Fold], openers: int | None = None) -> Iterator[np.ndarray]:
    for fold in folds:
        layer = Layer(weights, fold.types, openers)
        yield layer.decode(layer.lattice(fold.seen))
