"""The everyday API: `load`, a call, and `pipe`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import numpy as np

from hybridtag.build.user_lexicons import UserLexicons
from hybridtag.core.arrays import code_points
from hybridtag.core.batch import Batch, Block, Tokens
from hybridtag.core.files import StrPath
from hybridtag.core.given import Given
from hybridtag.core.locks import Rank, new_lock
from hybridtag.core.resources import AUTO, MODELS
from hybridtag.doc import Doc, Part
from hybridtag.errors import InputError
from hybridtag.languages import FAMILY
from hybridtag.languages.language import Language
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.model import Model
from hybridtag.names.watch_list import read_watch_lists
from hybridtag.pipeline import Pipeline, Settings
from hybridtag.repertoire import Repertoire
from hybridtag.text.blocks import MAX_BLOCK, blocks_of
from hybridtag.text.tokenizer import Tokenizer

BATCH_CHARACTERS = 100_000
_DOCUMENT_COST = 20  # in characters


@dataclass(frozen=True)
class LoadOptions:
    """The arguments of `load`, with absolute paths. They are all that a pickled tagger holds."""

    lang: str | None
    model: Path | None
    lexicons: tuple[Path, ...]
    grammars: tuple[Path, ...]
    dialect: str | None
    lemma_script: str | None
    rescore: bool
    confidence: bool
    encoding: str
    parse: bool = False
    names: tuple[Path, ...] = ()


def load(
    lang: str | None = None,
    *,
    model: StrPath | None = None,
    lexicons: Iterable[StrPath] | StrPath = (),
    grammars: Iterable[StrPath] | StrPath = (),
    names: Iterable[StrPath] | StrPath = (),
    dialect: str | None = None,
    lemma_script: str | None = None,
    rescore: bool = False,
    parse: bool = False,
    confidence: bool = False,
    encoding: str = "utf-8",
) -> "Tagger":
    """The bundled tagger for `sr` (the default), `hr`, `bs`, `me` or `sl`, or the one trained into the folder `model`.

    With `auto`, each text is tagged in the language that its words show.
    `lexicons` and `grammars` are your own, as sources or compiled; `encoding` is that of the sources.
    `names` are watch-lists: spreadsheets saved as CSV, with the columns `name`, `type` and perhaps `id`.
    `parse` adds dependency trees, and implies `rescore`.
    """
    folder = None if model is None else Path(model).absolute()
    paths = (_paths(lexicons), _paths(grammars))
    return Tagger(
        LoadOptions(
            lang, folder, *paths, dialect, lemma_script, rescore or parse, confidence, encoding, parse, _paths(names)
        )
    )


class Tagger:
    """Can be pickled, and shared between threads. A bundled model is opened when a text first needs it."""

    def __init__(self, options: LoadOptions) -> None:
        self._options = options
        self._pipelines: dict[Language, Pipeline] = {}
        self._lock, self._in_use = new_lock(Rank.TAGGER), False
        self._model = None if options.model is None else Model.load(options.model, options.rescore)
        self._repertoire = repertoire = Repertoire(self._model, options.lang)
        repertoire.check(options.dialect, options.lemma_script)
        self.lang = repertoire.lang
        self.name = self._model.name if self._model else self.lang
        self._user_lexicons = UserLexicons(options.lexicons, options.grammars, options.encoding)
        served = repertoire.languages.values() if self.lang == AUTO else [repertoire.languages[self.lang]]
        self.user_lexicons = self._user_lexicons.check([language.tagset for language in served])
        self._watched = read_watch_lists(options.names, options.encoding)
        if self.lang != AUTO:
            self._pipeline(self.lang)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tagger, (self._options,)

    def __repr__(self) -> str:
        return f"<hybridtag.Tagger {self.name}>"

    @property
    def dictionaries(self) -> Dictionaries:
        return self._pipeline(self._repertoire.fallback).dictionaries

    @property
    def tokenizer(self) -> Tokenizer:
        return self._repertoire.tokenizer(None)

    def __call__(self, text: str) -> Doc:
        if isinstance(text, str) and len(text) <= MAX_BLOCK:
            (lang,) = self.identify([text])
            return Doc(text, [Part(self.tag([Block(text, lang=lang)]), range(1), 0)], self.name, lang)
        return next(self.pipe([text]))

    def pipe(self, texts: Iterable[str]) -> Iterator[Doc]:
        """One document for each text, in order. Texts are read as needed and tagged in batches."""
        if isinstance(texts, str):
            raise InputError("pipe() takes several texts: pass a list, or call the tagger on this one")
        waiting, size = list[str](), 0
        for text in texts:
            if not isinstance(text, str):
                raise InputError(f"expected a text as str, found {type(text).__name__}")
            if waiting and size + len(text) > BATCH_CHARACTERS:
                yield from self._documents(waiting)
                waiting, size = [], 0
            waiting.append(text)
            size += len(text) + _DOCUMENT_COST
        yield from self._documents(waiting)

    def identify(self, texts: Sequence[str], declared: Sequence[str | None] = ()) -> list[str]:
        """The language of each document. Under `auto`, that is the one it declares, else the one its words show."""
        return self._repertoire.identify(texts, declared)

    def knows(self, lang: str) -> bool:
        """Whether a text in this language gets more than `Xf`."""
        return self._repertoire.tagged_as(lang) is not None

    def cut(self, text: str, declared: str | None = None, own: str | None = None) -> Tokens:
        """Tokens and sentences, by the rules of the text's language: its `own`, or else its document's."""
        lang = own or self.identify([text], [declared])[0]
        return self._repertoire.tokenizer(lang).cut(text)

    def tag(self, blocks: Sequence[Block]) -> Batch:
        """The array interface, for blocks that one model serves. `tag_runs` takes any."""
        chosen = {lang: self._repertoire.tagged_as(lang) for lang in {block.lang for block in blocks}}
        known = min(filter(None, chosen.values()), default=self._repertoire.fallback)
        if None in chosen.values():
            blocks = [each if chosen[each.lang] else each._replace(foreign=[(0, len(each.text))]) for each in blocks]
        texts, langs = [block.text for block in blocks], [chosen[block.lang] or known for block in blocks]
        cut = self._repertoire.cut(blocks, langs)
        with self._caches():
            return self._pipeline(known).run(texts, *cut, Given.of(blocks, langs or [known], *cut))

    def tag_runs(self, blocks: Sequence[Block]) -> list[tuple[Batch, range]]:
        """Tag each model's blocks together. Gives the runs of adjacent blocks of one batch, in the order given."""
        family_of = {lang: self._repertoire.language(lang) for lang in {b.lang for b in blocks}}
        families = [family_of[block.lang] for block in blocks]
        batches = {
            family: self.tag([block for block, own in zip(blocks, families, strict=True) if own == family])
            for family in dict.fromkeys(families)
        }
        runs, done = [], dict.fromkeys(batches, 0)
        for family, run in groupby(families):
            first, done[family] = done[family], done[family] + len(list(run))
            runs.append((batches[family], range(first, done[family])))
        return runs

    def guess(self, word: str) -> list[tuple[str, str, float]]:
        """A word's likely lemmas and tags out of context, with their probabilities."""
        lang = self._repertoire.tagged_as(*self.identify([word])) or self._repertoire.fallback
        with self._caches():
            pipeline = self._pipeline(lang)
            types, table, edges = pipeline.types, pipeline.table, np.array([0, len(word)], np.int32)
            number = types.number(word, code_points(word), edges[:1], edges[1:])[0]
            tags, probabilities = zip(*types.guesses(number), strict=True)
            rows = table.number(np.full(len(tags), number), np.array(tags), pipeline.dialects[lang], lang).tolist()
            words = table.words
            return [(words.lemma[r], words.tags[words.tag[r]].msd, p) for r, p in zip(rows, probabilities, strict=True)]

    def _documents(self, texts: Sequence[str]) -> Iterator[Doc]:
        """Of several texts that fill one batch, or of one text of any length."""
        langs = self.identify(texts)
        if len(texts) == 1:
            parts, offset = list[Part](), 0
            for pieces in _batched(blocks_of(texts[0])):
                parts.append(
                    Part(self.tag([Block(each, lang=langs[0]) for each in pieces]), range(len(pieces)), offset)
                )
                offset += sum(map(len, pieces))
            yield Doc(texts[0], parts, self.name, langs[0])
            return
        pieces_of = [list(blocks_of(text)) for text in texts]
        blocks = [Block(piece, None, lang) for pieces, lang in zip(pieces_of, langs, strict=True) for piece in pieces]
        places = ((batch, index) for batch, run in self.tag_runs(blocks) for index in run)
        for text, lang, pieces in zip(texts, langs, pieces_of, strict=True):
            (batch, first), *_ = islice(places, len(pieces))
            yield Doc(text, [Part(batch, range(first, first + len(pieces)), 0)], self.name, lang)

    def _pipeline(self, lang: str) -> Pipeline:
        language, options = self._repertoire.languages[lang], self._options
        with self._lock:
            if language not in self._pipelines:
                model = self._model or _bundled_model(lang, options.rescore)
                settings = Settings(
                    lang, options.dialect, options.lemma_script, options.confidence, options.rescore, options.parse
                )
                self._pipelines[language] = Pipeline(
                    model, self._user_lexicons.of(model.family), settings, self._watched
                )
                for pipeline in self._pipelines.values():
                    pipeline.budget.models = len(self._pipelines)
                if options.grammars:
                    from hybridtag.grammar.compile.dead_masks import check_grammars

                    dictionaries = self._pipelines[language].dictionaries
                    check_grammars(options.grammars, options.encoding, dictionaries, strict=self.lang != AUTO)
            return self._pipelines[language]

    @contextmanager
    def _caches(self) -> Iterator[None]:
        """Sole use of the caches. They start afresh if an interrupt or error may have left them half filled."""
        with self._lock:
            for pipeline in self._pipelines.values() if self._in_use else ():
                pipeline.forget()
            self._in_use = True
            yield
            self._in_use = False


def _bundled_model(lang: str, rescore: bool) -> Model:
    """It goes by the installed folder of its language, as the tokenizer does before any model is opened."""
    return replace(Model.load(MODELS / FAMILY[lang], rescore), own_language=None)


def _batched(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = list[str](), 0
    for text in texts:
        batch.append(text)
        size += len(text)
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _paths(paths: Iterable[StrPath] | StrPath) -> tuple[Path, ...]:
    return tuple(Path(path).absolute() for path in ([paths] if isinstance(paths, str | os.PathLike) else paths))
