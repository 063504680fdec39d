"""The steps from a base model and a corpus to an adapted model."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hybridtag.core.archive import Archive
from hybridtag.core.spans import LabelledRun, listed, without_overlaps
from hybridtag.crf.weights import Weights
from hybridtag.errors import InputError, ModelError
from hybridtag.features.segmentation import set_origin
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.model import Model, Variety
from hybridtag.neural.rescorer.scoring import RescorerWeights
from hybridtag.pipeline import decoding_stages, recognizers
from hybridtag.stages import Annotation, Stages
from hybridtag.stages.units import GrammarUnits, UnitFeatures
from hybridtag.templates.columns import Value
from hybridtag.templates.feature_keys import Context
from hybridtag.training.adapting.entity_types import TypeLineage
from hybridtag.training.adapting.weights import adapt_tags, adapt_units
from hybridtag.training.adapting.words import summed, with_new_lemmas
from hybridtag.training.data import completion
from hybridtag.training.data.corpora import UNKNOWN, read_passages
from hybridtag.training.data.counts import FoldCounts, TagTables, count_tags
from hybridtag.training.data.folds import Fold
from hybridtag.training.data.shards import Shard
from hybridtag.training.learners.units import train_units, unit_labels
from hybridtag.training.recipe import Corpus, Mixing, Recipe
from hybridtag.words.analyser import Analyser
from hybridtag.words.guesser import Guesser
from hybridtag.words.vocabulary import Vocabulary
from hybridtag.words.word_types import WordTypes

log = logging.getLogger(__name__)

_FOLDS = 4


def adapting_recipe(base: Model, name: str, files: Sequence[str], dev: str | None, lang: str | None) -> Recipe:
    """It says how the corpora are read. They are in the language `lang`, by default the base's first."""
    named = lang or next(iter(base.varieties))
    code = named if named in base.varieties else base.language.variety(named).follows
    if code not in base.varieties:
        raise InputError(f"the model '{base.name}' is not for '{lang}': choose from {', '.join(base.varieties)}")
    dialect = base.varieties[code].dialect
    corpora = [Corpus(Path(file).name, file, None if at else dev, code, dialect) for at, file in enumerate(files)]
    varieties = {code: Variety(corpora[0].name, dialect)}
    return Recipe(name, tuple(corpora), language=base.language, varieties=varieties, folds=_FOLDS)


class Adaptation:
    def __init__(self, base: Model, recipe: Recipe) -> None:
        if base.morphology is None:
            raise ModelError(f"the model '{base.name}' has no CRF to adapt: train it again, with your corpus added")
        self.base, self.recipe, self._variety = base, recipe, next(iter(recipe.varieties))
        log.info("Reading the corpora")
        self.passages = read_passages(recipe, Path())
        self._sentences = [sentence for passage in self.passages for sentence in passage.sentences]
        self._has_tags = self._keep_known_tags()
        self._has_units = any(each.entities or each.compounds for each in self._sentences)
        if not (self._has_tags or self._has_units):
            cause = f"the corpora have no entities, and no tags of the model '{base.name}'"
            raise InputError(cause, recipe.corpus[0].train)
        self._dictionaries = Dictionaries(base.lexicon, [], base.family)
        self.lineage = TypeLineage(set(), [], {}, set())

    def model(self) -> Model:
        base = self.base
        assert base.morphology
        model = replace(
            base, name=self.recipe.name, varieties={self._variety: base.varieties[self._variety]} | base.varieties
        )
        model.lemmatiser = with_new_lemmas(base, self._sentences, self._dictionaries)
        log.info("Tagging the corpora with the base")
        model.vocabulary, folds = self._observe()
        self._complete(folds)
        if self._has_units:
            log.info("Adapting the lexical units")
            model.units = self._units([Shard.of(fold, base.tags) for fold in folds])
            model.entity_types = sorted({*base.entity_types, *self.lineage.new} - self.lineage.replaced)
            model.network = base.network and self._network(base.network, model.units)
        if self._has_tags:
            log.info("Adapting the tags")
            aliases = [self._as_the_base_sees(fold) for fold in folds]
            for fold in folds:
                completion.add_unit_features(fold, base.strategy)
            shards = [Shard.of(fold, base.tags) for fold in folds]
            model.morphology = adapt_tags(base.morphology, shards, aliases, self.recipe.seed)
        return model

    def _keep_known_tags(self) -> bool:
        """The tagset stays the base's, since its guesser and its network have no others. Tell whether any is left."""
        known, others = {UNKNOWN, *(tag.msd for tag in self.base.tags)}, Counter[str]()
        for sentence in self._sentences:
            others.update(msd for msd in sentence.msds if msd not in known)
            sentence.msds = [msd if msd in known else UNKNOWN for msd in sentence.msds]
        if others:
            examples = ", ".join(msd for msd, _ in others.most_common(5))
            log.warning(
                "Warning: %d words have tags that the base lacks and cannot learn: %s", others.total(), examples
            )
        return any(msd != UNKNOWN for sentence in self._sentences for msd in sentence.msds)

    def _observe(self) -> tuple[Vocabulary, list[Fold]]:
        """The base's vocabulary with the corpora's words; and each fold, seen through the words of the others."""
        base, counts = self.base, FoldCounts[tuple[str, bool, int]]()
        groups = [own for number in range(_FOLDS) if (own := [e for e in self.passages if e.fold == number])]
        # A base with silver text counted each annotated token several times.
        weight = Mixing().min_count if base.vocabulary.counts.familiar > 1 else 1
        for passages in groups:
            counts.add(count_tags(passages, base.tags), weight)
        tables = TagTables(counts, base.language.vowels, False, weight, 1) if self._has_tags else None

        def vocabulary(without: int | None) -> Vocabulary:
            if tables is None or not counts.total(without).any():
                return base.vocabulary
            return base.vocabulary._replace(counts=summed(base.vocabulary.counts, tables.table(without)))

        grammars, guesser, folds = recognizers([base.lexicon], self._dictionaries), Guesser(base.guesser), []
        for number, passages in enumerate(groups):
            analyser = Analyser(base.language, base.tags, vocabulary(number), self._dictionaries, grammars)
            folds.append(Fold.of(passages, WordTypes(analyser, guesser)))
            set_origin(folds[-1].observation, slice(None), base.varieties[self._variety].corpus, self._variety)
        return vocabulary(None), folds

    def _complete(self, folds: Sequence[Fold]) -> None:
        """The base labels what the corpora leave unsaid, so that it is rehearsed and not unlearned."""
        base, found = self.base, list[tuple[list[LabelledRun], list[LabelledRun]]]()
        for fold in folds:
            amending = [GrammarUnits(fold.types)] if fold.types.analyser.recognizers else []
            annotation = Stages(decoding_stages(base, fold.types, None, amending))(Annotation(fold.observation))
            fold.observation.context.values[:, Value.unit] = 0
            completion.complete_tags(fold, annotation.tags, base.tags)
            layers = [
                completion.by_sentence(fold, listed(each)) for each in (annotation.entities, annotation.compounds)
            ]
            found += [(layers[0].get(at, []), layers[1].get(at, [])) for at in fold.observation.sentences[:-1].tolist()]
        pairs = list(zip([sentence for fold in folds for sentence in fold.sentences], found, strict=True))
        annotated = [(each.entities, entities) for each, (entities, _) in pairs if each.entities is not None]
        lineage = self.lineage = TypeLineage.of(base.entity_types, annotated)
        for sentence, (entities, compounds) in pairs:
            if sentence.entities is None and sentence.compounds is None and self._has_units:
                continue
            own = sentence.entities or []
            kept = [span for span in entities if lineage.keeps(span[2]) or sentence.entities is None]
            sentence.entities = sorted(own + without_overlaps(kept, own + (sentence.compounds or [])))
            if sentence.compounds is None:
                sentence.compounds = without_overlaps(compounds, sentence.entities)

    def _units(self, shards: Sequence[Shard]) -> Weights:
        base, recipe = self.base, self.recipe
        if base.units is None:
            return train_units(shards, base.tags, base.strategy == "joint", recipe)
        if taken := [kind for kind in self.lineage.new if f"B-{kind}" in base.units.labels]:
            cause = f"the entity type '{taken[0]}' is a part of speech in the base: rename it"
            raise InputError(cause, recipe.corpus[0].train)
        compounds = {kind for sentence in self._sentences for _, _, kind in sentence.compounds or ()}
        start = self.lineage.extend(base.units, base.entity_types, [f"{at}-{k}" for k in compounds for at in "BI"])
        return adapt_units(start, shards, [unit_labels(each, start.labels, base.tags) for each in shards], recipe.seed)

    def _network(self, archive: Archive, units: Weights) -> Archive:
        network, old = RescorerWeights.of(archive), self.base.units.labels if self.base.units else []
        columns = [*(network.unit_columns or range(len(old))), -1]
        sources = self.lineage.network_labels(units.labels, old)
        return replace(network, unit_columns=[columns[source] for source in sources]).archive()

    def _as_the_base_sees(self, fold: Fold) -> Context:
        """The fold's context with each new entity type under its parent's name, which the tags' weights know."""
        context = fold.observation.context._replace(values=np.array(fold.observation.context.values))
        entities, compounds = (completion.annotated(fold, layer) for layer in ("entities", "compounds"))
        entities = entities._replace(names=[self.lineage.parents.get(name, name) for name in entities.names])
        if self.base.strategy != "pos-seg":
            annotation = Annotation(fold.observation._replace(context=context), entities=entities, compounds=compounds)
            UnitFeatures(self.base.strategy == "seg-pos")(annotation)
        return context
