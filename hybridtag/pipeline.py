"""The flow for one batch: word types, naive segmentation, lexical units, morphology, lemmas."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from hybridtag.arrays import Array, bounds
from hybridtag.batch import Batch, Confidence, Spans, Tokens
from hybridtag.confidence import likeliest_readings
from hybridtag.crf.lattice import Lattice
from hybridtag.extras import require
from hybridtag.features.analyser import Analyser
from hybridtag.features.columns import Value
from hybridtag.features.guesser import Guesser
from hybridtag.features.segmentation import Observation, code, observe
from hybridtag.features.word_types import WordTypes
from hybridtag.given import Given, Selection
from hybridtag.grammar.recognizer import Recognizer
from hybridtag.kernels import has_compiled
from hybridtag.languages import FOLLOWS
from hybridtag.layers import MARGIN, OPENER_MARGIN, Layer
from hybridtag.lemmas.base_forms import BaseForms
from hybridtag.lexicon.dictionaries import GRAMMARS, Dictionaries
from hybridtag.lexicon.store import Lexicon
from hybridtag.model import Model
from hybridtag.units.amendments import amend
from hybridtag.units.labels import UnitLabels, show_units
from hybridtag.units.nesting import nest
from hybridtag.units.spans import outside
from hybridtag.units.users import apply_markup, apply_user_units
from hybridtag.word_table import WordTable

if TYPE_CHECKING:
    from hybridtag.neural.jsi import BilstmLayer
    from hybridtag.neural.rescorer import Opinion, Rescorer

# Past either limit the caches of word types start afresh, which bounds memory and changes no result.
_MAX_TYPES, _MAX_BYTES = 240_000, 200 << 20
_COMPILER_BYTES, _NETWORK_BYTES, _MIN_BYTES = 155 << 20, 115 << 20, 20 << 20
_MODEL_BYTES = 60 << 20  # of each further model that is loaded
_TOKEN_BYTES = 1000  # kept free for each token of the coming batch, and as much again for its confidence
_CHECK_EVERY = 10_000  # characters
_NO_SPANS = Spans.empty()
_NOTHING_GIVEN, _ALL = Given(), slice(None)
_ORIGIN = slice(int(Value.corpus), Value.variety + 1)


@dataclass(frozen=True)
class Settings:
    lang: str
    dialect: str | None = None  # by default, each language's own
    lemma_script: str | None = None
    confidence: bool = False


def recognizers(lexicons: Sequence[Lexicon | None], dictionaries: Dictionaries) -> list[Recognizer]:
    return [
        Recognizer(archive, dictionaries)
        for each in lexicons
        if each is not None
        for archive in each.archives(GRAMMARS)
    ]


def _tag_layer(model: Model, types: WordTypes) -> "Layer | BilstmLayer":
    if model.bilstm is None:
        return Layer(model.morphology, types)
    require("torch", "train", "A BiLSTM model")
    from hybridtag.neural.jsi import BilstmLayer

    return BilstmLayer(model.bilstm, types)


class Pipeline:
    def __init__(
        self, model: Model, users: Sequence[Lexicon], settings: Settings, rescorer: "Rescorer | None" = None
    ) -> None:
        self.model, self._settings, self._rescorer = model, settings, rescorer
        self.dictionaries = Dictionaries(model.lexicon, users, model.family)
        ours = recognizers([model.lexicon], self.dictionaries)
        self._own_grammars, self._has_users = len(ours), bool(users)
        all_grammars = ours + recognizers(users, self.dictionaries)
        self._analyser = Analyser(
            model.tags, model.counts, model.clusters, self.dictionaries, all_grammars, elisions=True
        )
        self._guesser = Guesser(model.guesser)
        self._labels = UnitLabels(model.units.labels if model.units else [], model.entity_types, bool(model.family))
        self._origins = {lang: np.array([code(each.corpus), code(lang)]) for lang, each in model.varieties.items()}
        self._foreign_tag = next((number for number, tag in enumerate(model.tags) if tag.msd == "Xf"), None)
        self._unchecked = 0
        self.sharers = 1  # how many pipelines divide the memory between them
        self.forget()

    def forget(self) -> None:
        model, settings = self.model, self._settings
        self.types = WordTypes(self._analyser, self._guesser)
        self._morphology = _tag_layer(model, self.types)
        margin = MARGIN if self._rescorer else OPENER_MARGIN
        self._units = Layer(model.units, self.types, self._labels.openers, margin) if model.units else None
        self.table = WordTable(model, self.types, settings.lemma_script)
        self._base_forms = BaseForms(self.table.words, model.nominatives, settings.lemma_script)

    def run(self, texts: Sequence[str], tokens: Tokens, block_sentences: Array, given: Given = _NOTHING_GIVEN) -> Batch:
        """Tag blocks, given as their texts, the tokens of these joined, and their sentence bounds."""
        text, offsets = "".join(texts), bounds([len(each) for each in texts])
        self._unchecked += len(text)
        if len(self.types) > _MAX_TYPES or (self._unchecked > _CHECK_EVERY and self._is_full(len(tokens.starts))):
            self.forget()
        seen = observe(self.types, text, tokens, tokens.sentences.take(block_sentences), bool(self._own_grammars))
        values = seen.scene.values
        languages = given.languages or {self._settings.lang: _ALL}
        for lang, own in languages.items():
            values[:-1, _ORIGIN][own] = self._origins[lang if lang in self._origins else FOLLOWS[lang]]

        opinion = self._rescorer.opinion(self.types, seen) if self._rescorer else None
        if self.model.strategy != "pos-seg":
            entities, compounds = self._find_units(seen, opinion, given)
            show_units(self.model.strategy, entities, compounds, values)
        lattice = self._morphology.lattice(seen)
        if opinion:
            lattice = opinion.rescore_tags(lattice)
        path = lattice.best(self.model.morphology.transitions)
        tags = lattice.labels.take(path)
        if self.model.strategy == "pos-seg":
            values[:-1, Value.predicted] = tags + 1
            entities, compounds = self._find_units(seen, opinion, given)

        word_of = partial(self._word_of, seen.scene.types[:-1], languages)
        word = word_of(_ALL, tags)
        confidence = self._confidence(word_of, lattice, path) if self._settings.confidence else None
        if len(given.foreign) and self._foreign_tag is not None:
            word[given.foreign] = word_of(given.foreign, np.full(len(given.foreign), self._foreign_tag, np.int32))
            if confidence:
                confidence.word[given.foreign], confidence.probability[given.foreign] = -1, (1, 0, 0)
                confidence.word[given.foreign, 0] = word[given.foreign]
        matches = [outside(each, given.foreign) for each in seen.matches] if len(given.foreign) else seen.matches
        nested = _once(partial(nest, entities, compounds, matches))
        base_forms = partial(self._base_forms, text, tokens, word, seen.compounds)
        units = (entities, compounds, nested, base_forms)
        return Batch(
            text, offsets, block_sentences, tokens, word, self.table.words, *units, self.model.family, confidence
        )

    def dialect(self, lang: str) -> str:
        varieties = self.model.varieties
        return self._settings.dialect or (varieties[lang].dialect if lang in varieties else "ijekavian")

    def _word_of(self, types: Array, languages: Mapping[str, Selection], tokens: Selection, tags: Array) -> Array:
        """The row in `Words` of each of these tokens with its tag, and with a lemma in its language's dialect."""
        if len(languages) == 1:
            (lang,) = languages
            return self.table.number(types[tokens], tags, self.dialect(lang), lang)
        words = np.empty(len(tags), np.int32)
        for lang, own in languages.items():
            assert not isinstance(own, slice)
            rows = own[tokens]
            words[rows] = self.table.number(types[tokens][rows], tags[rows], self.dialect(lang), lang)
        return words

    def _is_full(self, tokens: int) -> bool:
        """numba's compiler and the network each take a share of the memory that the caches could have."""
        room = _MAX_BYTES - _COMPILER_BYTES * has_compiled() - _NETWORK_BYTES * (self._rescorer is not None)
        layers = [layer.nbytes for layer in (self._morphology, self._units) if isinstance(layer, Layer)]
        used = self.types.nbytes + self.table.nbytes + sum(layers)
        coming = tokens * _TOKEN_BYTES * (1 + self._settings.confidence)
        self._unchecked = 0
        return used + coming > max((room - _MODEL_BYTES * (self.sharers - 1)) // self.sharers, _MIN_BYTES)

    def _find_units(self, seen: Observation, opinion: "Opinion | None", given: Given) -> tuple[Spans, Spans]:
        entities = compounds = _NO_SPANS
        if self._units:
            lattice = self._units.lattice(seen)
            if opinion:
                lattice = opinion.rescore_units(lattice)
            entities, compounds = self._labels.spans(self._units.decode(lattice), seen.sentences)
        if self._own_grammars:
            entities = amend(entities, compounds, seen)
        if self._has_users:
            matches = seen.matches[self._own_grammars :]
            entities, compounds = apply_user_units(entities, compounds, seen, matches, self.types)
        if given.names or len(given.foreign):
            return apply_markup(entities, compounds, given)
        return entities, compounds

    def _confidence(self, word_of: Callable[[Array, Array], Array], lattice: Lattice, path: Array) -> Confidence:
        temperature = (self._rescorer.network if self._rescorer else self.model).temperature
        marginals = lattice.marginals(self.model.morphology.transitions, temperature)
        return likeliest_readings(word_of, lattice, path, marginals)


def _once(find: Callable[[], Spans]) -> Callable[[], Spans]:
    """`functools.cache`, which takes longer to set up than a short text to decode."""
    found: list[Spans] = []

    def spans() -> Spans:
        if not found:
            found.append(find())
        return found[0]

    return spans
