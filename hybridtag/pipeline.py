"""The flow for one batch: words → grammars → features → (network) → units → tags → lemmas."""

import gc
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from hybridtag.core.arrays import Array, bounds
from hybridtag.core.batch import Batch, Tokens
from hybridtag.core.given import Given
from hybridtag.core.spans import outside
from hybridtag.features.segmentation import observe, set_origin
from hybridtag.grammar.match.recognizer import Recognizer
from hybridtag.grammar.match.rule_automaton import RuleAutomaton
from hybridtag.lemmas.base_forms import BaseForms
from hybridtag.lemmas.senses import SenseFinder
from hybridtag.lemmas.word_table import WordTable
from hybridtag.lexicon.dictionaries import GRAMMARS, RULES, Dictionaries
from hybridtag.lexicon.store import Lexicon
from hybridtag.model import Model
from hybridtag.names.finder import NameTree
from hybridtag.names.mentions import BatchNames, MentionMaker, TaggedText
from hybridtag.names.watch_list import Watched
from hybridtag.neural import Network
from hybridtag.spelling.normaliser import Normaliser
from hybridtag.stages import Annotation, Stage, Stages
from hybridtag.stages.entries import EntryDemands
from hybridtag.stages.lemmas import Lemmas, MainVerbRows
from hybridtag.stages.mentions import NameAgreement, WatchedNames
from hybridtag.stages.narrative import Narrative
from hybridtag.stages.network import NetworkLemmas, NetworkScoring
from hybridtag.stages.readings import WordReadings
from hybridtag.stages.rules import Disambiguation, WithinRules
from hybridtag.stages.spelling import Normalising
from hybridtag.stages.tags import MainVerbs, NetworkTags, TagDecoding, TagFeatures, TagScoring
from hybridtag.stages.trees import Parsing, TreeVerbs
from hybridtag.stages.units import (
    EditorUnits,
    GrammarUnits,
    NamesAgainstTags,
    OpeningVerbs,
    UnitDecoding,
    UnitFeatures,
    UserUnits,
)
from hybridtag.units.nesting import nest
from hybridtag.units.user_names import UserNames
from hybridtag.units.values import ValueFinder
from hybridtag.words.analyser import Analyser
from hybridtag.words.budget import Cache, MemoryBudget
from hybridtag.words.guesser import Guesser
from hybridtag.words.word_types import WordTypes

_Found = TypeVar("_Found")


@dataclass(frozen=True)
class Settings:
    lang: str  # of the blocks that have none
    dialect: str | None = None  # by default, each language's own
    lemma_script: str | None = None
    confidence: bool = False
    rescore: bool = False
    parse: bool = False
    normalise: bool = False


def decoding_stages(
    model: Model,
    types: WordTypes,
    network: Network | None,
    after_units: Sequence[Stage] = (),
    before_tags: Sequence[Stage] = (),
    nat: float | None = None,
) -> list[Stage]:
    """The stages that lead to units and tags, in the order of the model's strategy. Training runs these too."""
    scoring = [NetworkScoring(network, types)] if network else []
    units = [
        *([UnitDecoding(model.units, model.entity_types, bool(model.family))] if model.units else []),
        *after_units,
    ]
    tag_scores = TagScoring(model.morphology, types, nat) if model.morphology else NetworkTags(len(model.tags))
    tags = [tag_scores, *before_tags, TagDecoding()]
    if model.strategy == "pos-seg":
        return [*scoring, *tags, TagFeatures(), *units]
    return [*scoring, *units, *([UnitFeatures(model.strategy == "seg-pos")] if units else []), *tags]


def recognizers(lexicons: Sequence[Lexicon | None], dictionaries: Dictionaries) -> list[Recognizer]:
    archives = [archive for each in lexicons if each is not None for archive in each.archives(GRAMMARS)]
    return [Recognizer(archive, dictionaries) for archive in archives]


class Pipeline:
    """One model with a user's lexicons, and the caches of the words that it has met."""

    def __init__(
        self, model: Model, users: Sequence[Lexicon], settings: Settings, watched: Sequence[Watched] = ()
    ) -> None:
        self.model, self._settings, self._has_users = model, settings, bool(users)
        self.dictionaries = Dictionaries(model.lexicon, users, model.family)
        own_grammars = recognizers([model.lexicon], self.dictionaries)
        grammars, self._model_grammars = own_grammars + recognizers(users, self.dictionaries), len(own_grammars)
        self._analyser = Analyser(
            model.language, model.tags, model.vocabulary, self.dictionaries, grammars, elisions=True
        )
        self._watched = NameTree(watched, model.family) if watched else None
        self._values = ValueFinder(self.dictionaries)
        self._guesser = Guesser(model.guesser, model.vocabulary.counts)
        self._network, self._nat = model.open_network(settings.rescore, settings.parse)
        self._temperature = self._nat if settings.confidence else None
        # A dialect that was asked for holds only in the languages that have it.
        asked = settings.dialect if settings.dialect in model.lemmatiser.exceptions else None
        usual = next(iter(model.lemmatiser.exceptions), "")
        varieties = model.language.varieties | model.varieties
        self.dialects = {lang: asked or each.dialect or usual for lang, each in varieties.items()}
        self._normaliser = None
        if settings.normalise:
            msds = [tag.msd for tag in model.tags]
            self._normaliser = Normaliser(model.spelling, msds, self.dictionaries, model.vocabulary.counts)
        self.budget = MemoryBudget(settings.rescore, settings.confidence, settings.parse)
        self.forget()

    def forget(self, kept: WordTypes | None = None) -> None:
        """Start the caches afresh but for the `kept` types, and with them the stages that hold them."""
        model, script = self.model, self._settings.lemma_script
        self.types = kept or WordTypes(self._analyser, self._guesser)
        self.table = WordTable(model.tags, model.language, model.lemmatiser, self.types, script)
        base_forms = BaseForms(self.table.words, model.nominatives, script)
        self._mentions = MentionMaker(self.table.words, base_forms, self.dictionaries, script, model.family)
        self._senses = SenseFinder(self.table, self.types, model.family)
        stages = self._list_stages()
        spelling = [Normalising(self._normaliser, self.table, self.types, model.language)] if self._normaliser else []
        self._stages = Stages([*stages, *spelling])
        # These stages cache their own methods, and so refer to themselves.
        self._has_cycles = any(isinstance(s, UserUnits | WatchedNames | Disambiguation) for s in stages)
        self._caches: list[Cache] = [
            self.types,
            self.table,
            self._mentions,
            *spelling,
            *(s.scorer for s in stages if isinstance(s, TagScoring | UnitDecoding)),
            *(s for s in stages if isinstance(s, Disambiguation)),
        ]

    def _list_stages(self) -> list[Stage]:
        model, overrides = self.model, list[Stage]()
        if self._model_grammars:
            overrides.append(GrammarUnits(self.types))
        if self._has_users:
            overrides.append(UserUnits(UserNames(self.types, model.tags), self._model_grammars))
        if self._watched:
            overrides.append(WatchedNames(self._watched, self.types))
        overrides.append(EditorUnits())
        tenses = model.language.narrative_tenses if model.morphology and model.morphology.label_vectors.size else ()
        ruling = self._disambiguation()
        before_tags: list[Stage] = [Narrative(model.tags, tenses, self.types, self._nat)] if tenses else []
        if model.family and model.units and model.morphology and model.strategy != "pos-seg":
            before_tags.append(OpeningVerbs(model.tags, self._nat))
        before_tags += ruling
        stages = decoding_stages(model, self.types, self._network, overrides, before_tags, self._nat)
        if model.family and model.units:
            agreement = NameAgreement(model.tags, self.types)
            stages += [
                NamesAgainstTags(model.tags, overrides),
                WithinRules(agreement, *ruling) if ruling else agreement,
            ]
        # The parser reads each word's UPOS, which can depend on its lemma. Its trees then show the main verbs.
        lemmas = Lemmas(self.table, self.dialects, self._temperature)
        stages.append(lemmas)
        parser = self._network.parser if self._network and self._settings.parse else None
        if parser:
            stages.append(Parsing(parser, self.table.words, model.language))
        if model.auxiliaries:
            stages += [TreeVerbs(model.tags)] if parser else [TagFeatures(), MainVerbs(model.auxiliaries, model.tags)]
            stages.append(MainVerbRows(lemmas))
        if model.labeller:
            stages.append(NetworkLemmas(self.table, model.lemmatiser.verbatim))
        return stages

    def _disambiguation(self) -> list[Disambiguation]:
        archives = [archive for lexicon in self.dictionaries.lexicons for archive in lexicon.archives(RULES)]
        if not (archives or self._has_users):
            return []
        msds, rules = [tag.msd for tag in self.model.tags], RuleAutomaton(archives, self.dictionaries)
        readings = WordReadings(self.types, self.table, msds, self.dialects, rules)
        return [Disambiguation(self.types, readings, rules, EntryDemands(self.types, msds), self._temperature)]

    def run(self, texts: Sequence[str], tokens: Tokens, block_sentences: Array, given: Given | None = None) -> Batch:
        """Tag blocks, given as their texts, the tokens of these joined, and their sentence bounds."""
        if self.budget.is_spent(len(self.types), self._caches, len(tokens.starts)):
            del self._caches, self._stages, self._mentions, self._senses, self.table  # their memory is needed now
            self.forget(self.types.recurring())
            if self._has_cycles:
                gc.collect()  # or they would go on holding the old tables
        text, given = "".join(texts), given or Given({self._settings.lang: slice(None)})

        # Words, grammars and features.
        blocks = tokens.sentences.take(block_sentences)
        observation = observe(self.types, text, tokens, blocks, bool(self._model_grammars))
        for lang, own in given.languages.items():
            variety = lang if lang in self.model.varieties else self.model.language.varieties[lang].follows
            set_origin(observation, own, self.model.varieties[variety].corpus, variety)

        annotation = self._stages(Annotation(observation, given, blocks))

        # Nested spans and base forms are worked out only if a writer asks for them.
        matches = (
            [outside(m, given.foreign) for m in observation.matches] if len(given.foreign) else observation.matches
        )
        word_senses = _once(
            partial(self._senses.of_words, annotation.words, annotation.observation.context.types, annotation.entities)
        )
        tagged = (text, tokens, blocks, annotation.words, annotation.entities, observation.compounds)
        names = BatchNames(self._mentions, TaggedText(*tagged, annotation.watched))
        return Batch(
            text=text,
            block_offsets=bounds([len(each) for each in texts]),
            block_sentences=block_sentences,
            tokens=tokens,
            word=annotation.words,
            words=self.table.words,
            entities=annotation.entities,
            compounds=annotation.compounds,
            nested=_once(partial(nest, annotation.entities, annotation.compounds, matches)),
            base_forms=names.base_forms,
            mentions=names.mentions,
            values=partial(self._values.of_spans, text, tokens, matches),
            word_senses=word_senses,
            span_senses=partial(self._senses.of_spans, word_senses, observation.compounds),
            family=self.model.family,
            confidence=annotation.confidence,
            trees=annotation.trees,
            normalised=self._settings.normalise,
        )


def _once(find: Callable[[], _Found]) -> Callable[[], _Found]:
    """`functools.cache`, which takes longer to set up than a short text to decode."""
    found: list[_Found] = []

    def once() -> _Found:
        if not found:
            found.append(find())
        return found[0]

    return once
