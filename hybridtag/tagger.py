"""The everyday API: `load`, a call, and `pipe`."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any, Literal, overload

import numpy as np

from hybridtag.build.user_lexicons import UserLexicons
from hybridtag.core.arrays import Item, code_points
from hybridtag.core.batch import Batch, Block, Tokens
from hybridtag.core.excerpts import detach
from hybridtag.core.files import StrPath
from hybridtag.core.given import Given
from hybridtag.core.locks import Rank, new_lock
from hybridtag.core.resources import AUTO, MODELS
from hybridtag.doc import Doc, Part
from hybridtag.errors import InputError
from hybridtag.formats.ready_cut import ready_blocks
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

Text = str | Sequence[str] | Sequence[Sequence[str]]
_Source = tuple[str, list[Block] | None]  # a document's text, and its blocks if its tokens are given
_Placed = tuple[list[Part], str]  # where a tagged document stands, and its language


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
    normalise: bool = False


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
    normalise: bool = False,
    confidence: bool = False,
    encoding: str = "utf-8",
) -> "Tagger":
    """The bundled tagger for `sr` (the default), `hr`, `bs`, `me` or `sl`, or the one trained into the folder `model`.

    With `auto`, each text is tagged in the language that its words show.
    `lexicons` and `grammars` are your own, as sources or compiled; `encoding` is that of the sources.
    `names` are watch-lists: spreadsheets saved as CSV, with the columns `name`, `type` and perhaps `id`.
    `parse` adds dependency trees, and implies `rescore`. `normalise` adds each word's standard spelling.
    """
    folder = None if model is None else Path(model).absolute()
    paths = (_paths(lexicons), _paths(grammars))
    options = LoadOptions(lang, folder, *paths, dialect, lemma_script, rescore or parse, confidence, encoding)
    return Tagger(replace(options, parse=parse, names=_paths(names), normalise=normalise))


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

    def __call__(self, text: Text) -> Doc:
        """A string, a list of ready-cut tokens, or a list of sentences that are lists of tokens."""
        if isinstance(text, str) and len(text) <= MAX_BLOCK:
            (lang,) = self.identify([text])
            return Doc(text, [Part(self.tag([Block(text, lang=lang)]), range(1), 0)], self.name, lang)
        return next(self.pipe([list(text) if isinstance(text, tuple) else text]))

    @overload
    def pipe(self, texts: Iterable[Text], *, as_tuples: Literal[False] = False, jobs: int = 1) -> Iterator[Doc]: ...
    @overload
    def pipe(
        self, texts: Iterable[tuple[Text, Item]], *, as_tuples: Literal[True], jobs: int = 1
    ) -> Iterator[tuple[Doc, Item]]: ...
    def pipe(self, texts: Iterable[Any], *, as_tuples: bool = False, jobs: int = 1) -> Iterator[Any]:
        """One document for each text, in order. Texts are read as needed and tagged in batches, by `jobs` processes.

        With `as_tuples`, each text comes in a pair with anything else, and so does its document.
        """
        if isinstance(texts, str):
            raise InputError("pipe() takes several texts: pass a list, or call the tagger on this one")
        if not isinstance(jobs, int) or jobs < 1:
            raise InputError(f"jobs={jobs!r} is no number of processes: give 1 or more")
        if as_tuples:
            contexts: deque[Any] = deque()
            docs = self.pipe((_text_of_pair(pair, contexts) for pair in texts), jobs=jobs)
            yield from ((doc, contexts.popleft()) for doc in docs)
            return
        groups = self._groups(texts)
        # Workers share the model and the kernels that the first batch loads. A short input needs none.
        for group in islice(groups, 1 if jobs > 1 else None):
            yield from self._documents(group, self._tag_group(group))
        if second := next(groups, None):
            from hybridtag.core.processes import processes

            with processes(jobs, self, Tagger._tag_group_apart) as start:
                started = ((group, start(group)) for group in chain([second], groups))
                ahead = deque(islice(started, 2 * jobs))
                while ahead:
                    group, result = ahead.popleft()
                    ahead += islice(started, 1)
                    yield from self._documents(group, result())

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
        repertoire, langs = self._repertoire, [block.lang for block in blocks]
        chosen = {lang: repertoire.tagged_as(lang) for lang in set(langs)}
        known = min(filter(None, chosen.values()), default=repertoire.fallback)
        if None in chosen.values():
            blocks = [each if chosen[each.lang] else each._replace(foreign=[(0, len(each.text))]) for each in blocks]
        texts, used = [block.text for block in blocks], [chosen[lang] or known for lang in langs]
        cut = repertoire.cut(blocks, used)
        given = Given.of(blocks, used or [known], *cut)
        return self._with_caches(known, lambda pipeline: pipeline.run(texts, *cut, given))

    def tag_runs(self, blocks: Sequence[Block]) -> list[tuple[Batch, range]]:
        """Tag each model's blocks together. Gives the runs of adjacent blocks of one batch, in the order given."""
        family_of = {lang: self._repertoire.language(lang) for lang in {b.lang for b in blocks}}
        if len(set(family_of.values())) == 1:
            return [(self.tag(blocks), range(len(blocks)))]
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

        def guesses(pipeline: Pipeline) -> list[tuple[str, str, float]]:
            types, table, edges = pipeline.types, pipeline.table, np.array([0, len(word)], np.int32)
            number = types.number(word, code_points(word), edges[:1], edges[1:])[0]
            tags, probabilities = zip(*types.guesses(number), strict=True)
            rows = table.number(np.full(len(tags), number), np.array(tags), pipeline.dialects[lang], lang).tolist()
            words = table.words
            return [(words.lemma[r], words.tags[words.tag[r]].msd, p) for r, p in zip(rows, probabilities, strict=True)]

        return self._with_caches(lang, guesses)

    def _groups(self, texts: Iterable[Text]) -> Iterator[list[_Source]]:
        """Several texts that fill one batch, or one text of any length."""
        waiting, size = list[_Source](), 0
        for text in texts:
            if isinstance(text, str):
                source: _Source = (text, None)
            elif isinstance(text, list):
                blocks = ready_blocks(text, self.cut)
                source = ("".join([block.text for block in blocks]), blocks)
            else:
                hint = ": for pairs, give as_tuples=True" * isinstance(text, tuple)
                raise InputError(f"expected a text as str, or a list of tokens, found {type(text).__name__}{hint}")
            if waiting and size + len(source[0]) > BATCH_CHARACTERS:
                yield waiting
                waiting, size = [], 0
            waiting.append(source)
            size += len(source[0]) + _DOCUMENT_COST
        if waiting:
            yield waiting

    def _tag_group(self, group: list[_Source]) -> list[_Placed]:
        langs = self.identify([text for text, _ in group])
        blocks, sizes = list[Block](), [1] * len(group)
        for index, ((text, cut), lang) in enumerate(zip(group, langs, strict=True)):
            if not cut and len(text) <= MAX_BLOCK:
                blocks.append(Block(text, None, lang))
            else:
                own = [block._replace(lang=lang) for block in cut or map(Block, blocks_of(text))]
                blocks, sizes[index] = blocks + own, len(own)
        if len(group) == 1:
            parts, offset = list[Part](), 0
            for some in _batched(blocks):
                parts.append(Part(batch := self.tag(some), range(len(some)), offset))
                offset += len(batch.text)
            return [(parts, langs[0])]
        placed, batch_langs = list[_Placed](), dict[int, list[str]]()
        for batch, run in self.tag_runs(blocks):
            shared = batch_langs.setdefault(id(batch), [])
            while (first := len(shared)) < run.stop:
                lang, size = langs[len(placed)], sizes[len(placed)]
                shared += [lang] * size
                placed.append(([Part(batch, range(first, first + size), 0, shared)], lang))
        return placed

    def _tag_group_apart(self, group: list[_Source]) -> list[_Placed]:
        """The same in a worker. The documents of a batch still share it."""
        placed = self._tag_group(group)
        batches = {id(part.batch): part.batch for parts, _ in placed for part in parts}
        detached = {key: detach(batch) for key, batch in batches.items()}
        return [([Part(detached[id(part.batch)], *part[1:]) for part in parts], lang) for parts, lang in placed]

    def _documents(self, group: list[_Source], placed: list[_Placed]) -> Iterator[Doc]:
        return (Doc(text, parts, self.name, lang) for (text, _), (parts, lang) in zip(group, placed, strict=True))

    def _pipeline(self, lang: str) -> Pipeline:
        language, options = self._repertoire.languages[lang], self._options
        with self._lock:
            if language not in self._pipelines:
                model = self._model or _bundled_model(lang, options.rescore)
                settings = Settings(
                    lang,
                    options.dialect,
                    options.lemma_script,
                    options.confidence,
                    options.rescore,
                    options.parse,
                    options.normalise,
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

    def _with_caches(self, lang: str, work: Callable[[Pipeline], Item]) -> Item:
        """Sole use of the caches. They start afresh if an interrupt or error may have left them half filled."""
        with self._lock:
            for pipeline in self._pipelines.values() if self._in_use else ():
                pipeline.forget()
            self._in_use = True
            result = work(self._pipeline(lang))
            self._in_use = False
            return result


def _bundled_model(lang: str, rescore: bool) -> Model:
    """It goes by the installed folder of its language, as the tokenizer does before any model is opened."""
    return replace(Model.load(MODELS / FAMILY[lang], rescore), own_language=None)


def _batched(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    batch, size = list[Block](), 0
    for block in blocks:
        batch.append(block)
        size += len(block.text)
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _text_of_pair(pair: Any, contexts: deque[Any]) -> Any:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise InputError(f"with as_tuples, expected a text and its context, found {pair!r:.40}")
    contexts.append(pair[1])
    return pair[0]


def _paths(paths: Iterable[StrPath] | StrPath) -> tuple[Path, ...]:
    return tuple(Path(path).absolute() for path in ([paths] if isinstance(paths, str | os.PathLike) else paths))
