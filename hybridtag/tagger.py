"""The everyday API: `load`, a call, and `pipe`."""

import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hybridtag.arrays import code_points
from hybridtag.batch import Batch, Block, join_tokens
from hybridtag.doc import Doc, Part
from hybridtag.errors import InputError, ModelError
from hybridtag.files import StrPath
from hybridtag.lemmas.lemmatiser import DIALECTS
from hybridtag.lemmas.script import SCRIPTS
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.store import Lexicon
from hybridtag.model import Model
from hybridtag.pipeline import Pipeline, Settings
from hybridtag.resources import FAMILY, MODELS
from hybridtag.text.blocks import MAX_BLOCK, blocks_of
from hybridtag.text.tokenizer import Tokenizer

BATCH_CHARACTERS = 100_000
_GRAPH_AS_DICTIONARY = (
    "only `locate` reads a graph as a dictionary: save the outputs of `hybridtag locate GRAPH TEXT --to tsv` "
    "as a .dic for --lexicon, or give the graph to --grammar to make entities of its matches"
)


@dataclass(frozen=True)
class Options:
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


def load(
    lang: str | None = None,
    *,
    model: StrPath | None = None,
    lexicons: Iterable[StrPath] | StrPath = (),
    grammars: Iterable[StrPath] | StrPath = (),
    dialect: str | None = None,
    lemma_script: str | None = None,
    rescore: bool = False,
    confidence: bool = False,
    encoding: str = "utf-8",
) -> "Tagger":
    """The bundled tagger for `sr` (the default), `hr` or `sl`, or the one trained into the folder `model`.

    `lexicons` and `grammars` are your own, as sources or compiled; `encoding` is that of the sources.
    """
    _check("dialect", dialect, DIALECTS)
    _check("lemma script", lemma_script, SCRIPTS)
    folder = None if model is None else Path(model).absolute()
    paths = (_paths(lexicons), _paths(grammars))
    return Tagger(Options(lang, folder, *paths, dialect, lemma_script, rescore, confidence, encoding))


class Tagger:
    """Can be pickled, and shared between threads."""

    def __init__(self, options: Options) -> None:
        self._options = options
        if options.model is None:
            _check("language", options.lang, list(FAMILY))
        model = Model.load(options.model or MODELS / FAMILY[options.lang or "sr"], options.rescore)
        if len(model.varieties) > 1 or model.family:
            _check("language of this model", options.lang, list(model.varieties))
        self.lang = options.lang if options.lang and options.lang in model.varieties else next(iter(model.varieties))
        self.name = model.name if options.model else self.lang
        self.tokenizer = Tokenizer(model.family, self.lang if self.lang in FAMILY else None)
        dialect = options.dialect or model.varieties[self.lang].dialect
        settings = Settings(self.lang, dialect, options.lemma_script, options.confidence)
        rescorer = None
        if options.rescore:
            from hybridtag.neural.rescorer import Network, Rescorer

            if model.network is None:
                raise ModelError("the model has no network to rescore with: train one, or tag without", options.model)
            rescorer = Rescorer(Network.of(model.network))
        self._pipeline = Pipeline(model, _user_lexicons(options, model.family), settings, rescorer)
        self._lock, self._in_use = threading.Lock(), False

    def __reduce__(self) -> tuple[Any, ...]:
        return Tagger, (self._options,)

    def __repr__(self) -> str:
        return f"<hybridtag.Tagger {self.name}>"

    @property
    def dictionaries(self) -> Dictionaries:
        return self._pipeline.dictionaries

    def __call__(self, text: str) -> Doc:
        if isinstance(text, str) and len(text) <= MAX_BLOCK:
            return Doc(text, [Part(self.tag([Block(text)]), range(1), 0)], self.name)
        return next(self.pipe([text]))

    def pipe(self, texts: Iterable[str]) -> Iterator[Doc]:
        """One document for each text, in order. Texts are read as needed and tagged in batches."""
        if isinstance(texts, str):
            raise InputError("pipe() takes several texts: pass a list, or call the tagger on this one")
        blocks: list[Block] = []
        waiting: list[tuple[str, list[Part]]] = []  # documents not yet given out
        claims: list[tuple[list[Part], int]] = []  # each block's document, and its offset there
        size = 0

        def flush() -> None:
            batch = self.tag(blocks)
            for index, (parts, offset) in enumerate(claims):
                if parts and parts[-1].batch is batch:
                    parts[-1] = parts[-1]._replace(blocks=range(parts[-1].blocks.start, index + 1))
                else:
                    parts.append(Part(batch, range(index, index + 1), offset))
            blocks.clear()
            claims.clear()

        for text in texts:
            if not isinstance(text, str):
                raise InputError(f"expected a text as str, found {type(text).__name__}")
            waiting.append((text, []))
            offset = 0
            for piece in blocks_of(text):
                if size >= BATCH_CHARACTERS:
                    flush()
                    yield from (Doc(*each, self.name) for each in waiting[:-1])
                    size, waiting = 0, waiting[-1:]
                blocks.append(Block(piece))
                claims.append((waiting[-1][1], offset))
                offset, size = offset + len(piece), size + len(piece) + 20
        if blocks:
            flush()
        yield from (Doc(*each, self.name) for each in waiting)

    def tag(self, blocks: Sequence[Block]) -> Batch:
        """The array interface that the file formats use."""
        texts = [block.text for block in blocks]
        if any(block.tokens for block in blocks):
            cut = join_tokens(texts, [block.tokens or self.tokenizer.cut(block.text) for block in blocks])
        else:
            cut = self.tokenizer.cut_blocks(texts)
        with self._caches():
            return self._pipeline.run(texts, *cut)

    def guess(self, word: str) -> list[tuple[str, str, float]]:
        """A word's likely lemmas and tags out of context, with their probabilities."""
        with self._caches():
            types, table = self._pipeline.types, self._pipeline.table
            edges = np.array([0, len(word)], np.int32)
            number = types.number(word, code_points(word), edges[:1], edges[1:])[0]
            tags, probabilities = zip(*types.guesses(number), strict=True)
            rows, words = table.number(np.full(len(tags), number), np.array(tags)).tolist(), table.words
            return [(words.lemma[r], words.tags[words.tag[r]].msd, p) for r, p in zip(rows, probabilities, strict=True)]

    @contextmanager
    def _caches(self) -> Iterator[None]:
        """Sole use of the caches. They start afresh if an interrupt or error may have left them half filled."""
        with self._lock:
            if self._in_use:
                self._pipeline.forget()
            self._in_use = True
            yield
            self._in_use = False


def _paths(paths: Iterable[StrPath] | StrPath) -> tuple[Path, ...]:
    return tuple(Path(path).absolute() for path in ([paths] if isinstance(paths, str | os.PathLike) else paths))


def _check(what: str, value: str | None, choices: Sequence[str]) -> None:
    if value is not None and value not in choices:
        raise InputError(f"'{value}' is not a {what}: choose from {', '.join(choices)}")


def _user_lexicons(options: Options, family: str | None) -> list[Lexicon]:
    if not options.lexicons and not options.grammars:
        return []
    from hybridtag.lexicon.source_files import graphs_among
    from hybridtag.lexicon.sources import compile_sources

    for graph in graphs_among(options.lexicons):
        raise InputError(_GRAPH_AS_DICTIONARY, graph)
    # Grammars are compiled together, since they make one cascade.
    groups = [(path,) for path in options.lexicons] + [options.grammars]
    return [compile_sources(paths, family, encoding=options.encoding) for paths in groups if paths]
