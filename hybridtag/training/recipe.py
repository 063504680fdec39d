"""A recipe: which corpora and resources a model learns from, and how. docs/training.md describes the TOML."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from hybridtag.crf.dense import DenseSettings
from hybridtag.crf.factored import FactoredSettings
from hybridtag.crf.quantities import Count, Dropout, Number, PositiveCount, PositiveNumber
from hybridtag.errors import InputError
from hybridtag.languages import GENERAL, bundled_language
from hybridtag.languages.language import Language
from hybridtag.model import Variety
from hybridtag.neural.jsi.settings import Bilstm
from hybridtag.templates.feature_keys import parse
from hybridtag.training import default_templates


@dataclass(frozen=True)
class Corpus:
    name: str
    train: str  # this path, `dev` and the raw texts are relative to the data folder
    dev: str | None = None
    variety: str | None = None  # default: the first
    dialect: str = ""  # default: the first of the language
    weight: Number = 1.0  # how often a sentence is seen in an epoch
    slurred: Number = 0.0  # the weight of a copy respelled as the corpora's non-standard words are
    layers: tuple[Literal["tags", "units", "trees"], ...] = ("tags", "units", "trees")  # what is learned from it
    standard_entities: bool = False  # first bring its entity types to ours, as `hybridtag evaluate` does
    entities: dict[str, str] = field(default_factory=dict)  # renames its entity types; `O` drops one
    capitalised_entities: tuple[str, ...] = ()  # its types that count only when written with a capital
    definite_lemmas: bool = False  # its adjectives' lemmas are `novi`, where ours are `nov`
    credit: str = ""
    licence: str = ""


@dataclass(frozen=True)
class Silver(Corpus):
    """Model-labelled text of any size. Its `slurred` is the share that is respelled, and it teaches no lemmas."""

    narrative: bool = False  # its labeller took aorists for presents


@dataclass(frozen=True)
class SpellingCorpus:
    """Lines of a token, a tab and its standard form, with a blank line after each sentence."""

    train: str
    variety: str | None = None  # default: the first
    credit: str = ""


@dataclass(frozen=True)
class Mixing:
    """How silver text stands beside the corpora."""

    gold_weight: Number = 3.0  # multiplies the corpora's weights
    ending: Number = 2.0  # training ends with so many passes over the corpora
    ending_silver: Number = 0.5  # and meanwhile sees so many silver tokens for each of theirs
    min_count: PositiveCount = 3  # of a word that only silver text has, for its tags to be kept
    familiar: PositiveCount = 20  # a user's dictionary decides a rarer word that ours lacks
    held_back: Count = 10  # every document with this number is left out, to measure agreement on; 0 for none
    shard_tokens: PositiveCount = 250_000  # so much is in memory at a time


@dataclass(frozen=True)
class Clustering:
    paths: str | None = None  # a finished `paths` file; else clusters are computed from `texts` and the corpora
    texts: tuple[str, ...] = ()
    classes: PositiveCount = 500
    min_count: Count = 5
    punctuation: bool = True  # whether that of `texts` is kept
    frequencies: tuple[str, ...] = ()  # wordfreq's languages: English tells foreign words from unknown ones
    corpus_weight: Count = 3  # how often the annotated corpora's text counts
    credit: str = ""


@dataclass(frozen=True)
class Guessing:
    templates: tuple[str, ...] = default_templates.GUESSER
    width: PositiveCount = 48
    groups: Count = 5  # the folds are seen through so many guessers, each trained without them
    epochs: PositiveCount = 5
    dropout: Dropout = 0.25
    rate: Number = 0.15
    min_count: Count = 3
    max_rows: PositiveCount = 30_000


@dataclass(frozen=True)
class Morphology:
    templates: tuple[str, ...] = default_templates.MORPHOLOGY
    trainer: Literal["factored", "lbfgs", "l2sgd", "ap", "pa", "arow"] = "factored"
    factored: FactoredSettings = field(default_factory=FactoredSettings)
    crfsuite: dict[str, Any] = field(default_factory=dict)
    gold_weight: Number = 1.0  # multiplies the corpora's weights once more, beside silver text
    min_count: Count = 3
    max_rows: PositiveCount = 60_000


@dataclass(frozen=True)
class Units:
    templates: tuple[str, ...] = default_templates.UNITS
    trainer: Literal["dense", "lbfgs", "l2sgd", "ap", "pa", "arow"] = "l2sgd"  # all but the first are CRFsuite's
    dense: DenseSettings = field(default_factory=DenseSettings)
    crfsuite: dict[str, Any] = field(default_factory=lambda: {"c2": 1.0, "max_iterations": 7})
    gold_weight: Number = 1.0  # multiplies the corpora's weights once more, beside silver text
    peoples: dict[str, str] = field(default_factory=dict)  # by variety, the type of `Srbi` and the like in silver text
    runs: Count = 3  # to average
    min_count: Count = 2
    max_rows: PositiveCount = 50_000
    complete: bool = True  # take compounds, times and amounts from the lexicon where a corpus has none


@dataclass(frozen=True)
class Auxiliaries:
    """Telling whether a word with an auxiliary's tag is AUX or VERB, where the corpora's UPOS has both."""

    templates: tuple[str, ...] = default_templates.AUXILIARIES
    dense: DenseSettings = field(default_factory=DenseSettings)
    min_count: Count = 3
    max_rows: PositiveCount = 8_000


@dataclass(frozen=True)
class Rescoring:
    templates: tuple[str, ...] = default_templates.NETWORK
    width: PositiveCount = 128
    hidden: Count = 128
    epochs: PositiveCount = 8
    rate: Number = 0.003
    row_rate: Number = 0.3
    dropout: Dropout = 0.25
    feature_dropout: Dropout = 0.25
    silver_share: Number = 1.0  # of the silver text, in each epoch
    tokens_per_step: PositiveCount = 700
    untagged_weight: Number = 0.3  # of the corpora that serve the units alone
    min_count: Count = 2
    max_rows: PositiveCount = 55_000
    half_precision: bool = False  # bfloat16: quicker on processors that have it, far slower on others
    threads: PositiveCount = 1


@dataclass(frozen=True)
class Labelling:
    encoder: str = "FacebookAI/xlm-roberta-large"  # a name on the Hugging Face hub, or a folder
    epochs: PositiveCount = 12
    rate: Number = 2e-5  # of the encoder
    head_rate: Number = 5e-4
    dropout: Dropout = 0.1  # before the heads
    tokens_per_step: PositiveCount = 1000
    window: PositiveCount = 256  # word pieces that the encoder reads at once
    part: PositiveCount = 128  # the width of each of the parser's four vectors for a word


@dataclass(frozen=True)
class Text:
    """Text for the rescored model to tag: raw, or CoNLL-U whose lemmas and UPOS guide it."""

    path: str
    tokens: PositiveCount = 1_000_000  # at most
    variety: str | None = None
    weight: Number = 1.0
    credit: str = ""


@dataclass(frozen=True)
class Hiding:
    """The chance that training hides an entry, so that the model also learns to do without it."""

    words: Number = 0.3  # this and `names` apply to lemmas that occur in one fold only
    names: Number = 0.85
    unmarked: Number = 0.3  # the share of hidden names that stay, without their markers
    compounds: Number = 0.1
    new_names: Number = 0.0  # the share of all names that a fold sees as if no dictionary or text had them


@dataclass(frozen=True)
class Recipe:
    name: str
    corpus: tuple[Corpus, ...]
    family: str | None = None  # a bundled language, whose MSDs the tags are
    language: Language = GENERAL  # else one of your own; in TOML, its folder, relative to the recipe
    varieties: dict[str, Variety] = field(default_factory=dict)
    strategy: Literal["joint", "pos-seg", "seg-pos"] = "joint"
    seed: Count = 1
    entity_types: tuple[str, ...] = ()  # the types to learn, after renaming; default: all
    lexicon: tuple[str, ...] = ()  # sources or a compiled lexicon, relative to the recipe
    lexicon_features: bool = True  # without them the lexicon only completes labels
    folds: Count = 10
    bare_copies: Number = 0.0  # the share of the text that is also seen without diacritics
    headline_copies: Number = 0.0  # the share that is also seen partly in capitals
    sample: PositiveNumber = 1.0  # the share of each corpus to use, for short runs
    licence: str = ""
    silver: tuple[Silver, ...] = ()
    spelling: tuple[SpellingCorpus, ...] = ()
    mixing: Mixing = field(default_factory=Mixing)
    hide: Hiding = field(default_factory=Hiding)
    clusters: Clustering | None = None
    guesser: Guessing = field(default_factory=Guessing)
    morphology: Morphology = field(default_factory=Morphology)
    units: Units = field(default_factory=Units)
    auxiliaries: Auxiliaries | None = None
    network: Rescoring | None = None
    teacher: tuple[Text, ...] = ()
    bilstm: Bilstm | None = None  # the JSI tagger, in place of both CRFs
    labeller: Labelling | None = None  # a fine-tuned transformer, in place of both CRFs and the network

    def __post_init__(self) -> None:
        if not self.corpus:
            raise InputError("a recipe needs at least one [[corpus]]")
        self._settle_language()
        for corpus in (*self.corpus, *self.silver):
            if corpus.variety is not None and corpus.variety not in self.varieties:
                raise InputError(f"the corpus {corpus.name} names the variety '{corpus.variety}', which is not defined")
        for each in self.spelling:
            if each.variety is not None and each.variety not in self.varieties:
                raise InputError(f"the corpus {each.train} names the variety '{each.variety}', which is not defined")
        for text in self.teacher:
            if text.variety is not None and text.variety not in self.varieties:
                raise InputError(f"the text {text.path} names the variety '{text.variety}', which is not defined")
        for lang, variety in self.varieties.items():
            if variety.corpus not in [corpus.name for corpus in self.corpus]:
                raise InputError(f"the variety {lang} follows the corpus '{variety.corpus}', which is not listed")
        for name in set(self.bilstm.tune_on if self.bilstm else ()) - {corpus.name for corpus in self.corpus}:
            raise InputError(f"'bilstm.tune_on' names the corpus '{name}', which is not listed")
        network = self.network or Rescoring()
        learners = (self.guesser, self.morphology, self.units, self.auxiliaries or Auxiliaries(), network)
        for templates in (each.templates for each in learners):
            if not templates:
                raise InputError("a list of `templates` needs at least one template")
            for template in templates:
                parse(template)
        if not any("tags" in corpus.layers and corpus.weight for corpus in self.corpus):
            raise InputError("no corpus teaches the tags: give one a `weight` above 0, and 'tags' among its `layers`")
        if self.teacher and not self.network:
            raise InputError("[[teacher]] texts are tagged by the rescored model: add a [network] table")
        if self.network and self.morphology.trainer != "factored":
            raise InputError("a [network] rescores candidates, so it needs the 'factored' trainer")
        if self.silver and (self.morphology.trainer, self.units.trainer) != ("factored", "dense"):
            raise InputError("[[silver]] text is streamed, which needs the trainers 'factored' and, for units, 'dense'")
        if self.silver and (self.bilstm or self.strategy == "pos-seg"):
            raise InputError("[[silver]] text serves neither a [bilstm] nor the strategy 'pos-seg'")
        if self.labeller and (self.silver or self.network or self.bilstm):
            raise InputError("a [labeller] takes no [[silver]], [network] or [bilstm]: name them in `without`")
        if self.folds < 2:
            raise InputError("'folds' must be at least 2")
        if self.morphology.factored.rectified > self.morphology.factored.width:
            raise InputError("'morphology.factored.rectified' must be at most its 'width'")

    def _settle_language(self) -> None:
        """Fill in what follows from the language: its family, the varieties and their dialects."""
        language = bundled_language(self.family) if self.language is GENERAL else self.language
        if self.family not in (None, language.tagset):
            raise InputError(f"the language's `tagset` is not '{self.family}': leave out `family` beside `language`")

        def dialect(named: str, key: str) -> str:
            if named and language.dialects and named not in language.dialects:
                raise InputError(f"'{key}.dialect' must be {' or '.join(language.dialects)}, not '{named}'")
            return named if named in language.dialects else next(iter(language.dialects), "")

        code = next(iter(self.language.varieties), "und")
        varieties = self.varieties or {code: Variety(self.corpus[0].name)}
        settled = {
            "language": language,
            "family": language.tagset,
            "varieties": {k: replace(v, dialect=dialect(v.dialect, f"varieties.{k}")) for k, v in varieties.items()},
            "corpus": tuple(replace(each, dialect=dialect(each.dialect, "corpus")) for each in self.corpus),
            "silver": tuple(replace(each, dialect=dialect(each.dialect, "silver")) for each in self.silver),
        }
        for name, value in settled.items():
            object.__setattr__(self, name, value)

    def files(self, spelling: bool = False) -> list[str]:
        """The corpora and texts that it names, relative to the data folder. No checkpoint depends on `spelling`."""
        named = [path for corpus in (*self.corpus, *self.silver) for path in (corpus.train, corpus.dev)]
        named += [each.train for each in self.spelling if spelling]
        if self.clusters:
            named += [self.clusters.paths] if self.clusters.paths else self.clusters.texts
        return [path for path in named + [text.path for text in self.teacher] if path]
