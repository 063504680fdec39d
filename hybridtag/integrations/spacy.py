"""A spaCy component that fills tags, lemmas, entities and trees: `nlp.add_pipe("hybridtag")`."""

import io
import json
import shutil
import tempfile
import weakref
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import accumulate, groupby, islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.parts_of_speech import IDS as PARTS_OF_SPEECH  # type: ignore[import-not-found]
from spacy.tokens import Doc, Span, Token
from spacy.util import DummyTokenizer, minibatch, registry

import hybridtag
from hybridtag.core.arrays import Array, pick
from hybridtag.core.batch import Batch, Block, Spans, Tokens
from hybridtag.core.files import StrPath
from hybridtag.errors import HybridtagError
from hybridtag.formats.passages import likely_sentence_starts
from hybridtag.languages import FAMILY
from hybridtag.model import Model
from hybridtag.names.referents import resolve
from hybridtag.text.blocks import cut_blocks
from hybridtag.text.tokenizer import Tokenizer

_DEFAULTS: dict[str, Any] = {"lang": None, "model": None, "dialect": None, "lemma_script": None}
_SWITCHES = {"rescore": False, "parse": False, "normalise": False}
_CONTENTS = "contents.json"  # of a saved component
_OUTSIDE = 2  # as a value of `Token.ent_iob`
_Found = tuple[Span, dict[str, Any]]  # with the values of its extensions

for _name in ("base_form", "entity", "value"):
    Span.set_extension(_name, default=None, force=True)
for _kind in (Span, Token):
    _kind.set_extension("markers", default=[], force=True)


@Language.factory(
    "hybridtag",
    default_config={**_DEFAULTS, **_SWITCHES, "lexicons": [], "grammars": [], "names": []},
    assigns=["token.tag", "token.pos", "token.morph", "token.lemma", "token.is_sent_start", "doc.ents", "doc.spans"],
)
def make_component(
    nlp: Language,
    name: str,
    lang: str | None,
    model: str | None,
    lexicons: list[str],
    grammars: list[str],
    names: list[str] | str,
    dialect: str | None,
    lemma_script: str | None,
    rescore: bool,
    parse: bool,
    normalise: bool,
) -> "Component":
    """The arguments are those of `hybridtag.load`. The language is by default the pipeline's."""
    if lang is None and model is None and nlp.lang != "xx":
        lang = nlp.lang
    own: dict[str, Any] = {
        "model": model,
        "lexicons": lexicons,
        "grammars": grammars,
        "names": [names] if isinstance(names, str) else names,
    }
    own |= {"parse": parse, "normalise": normalise}
    return Component({"lang": lang, **own, "dialect": dialect, "lemma_script": lemma_script, "rescore": rescore})


@registry.tokenizers("hybridtag.Tokenizer.v1")  # type: ignore[untyped-decorator]
def make_tokenizer() -> Callable[[Language], "SpacyTokenizer"]:
    return SpacyTokenizer


class SpacyTokenizer(DummyTokenizer):
    """Cuts tokens as the models' corpora do, which spaCy's own rules do not: `5.` is one ordinal."""

    def __init__(self, nlp: Language) -> None:
        self.vocab = nlp.vocab
        self._tokenizer = Tokenizer(FAMILY.get(nlp.lang or ""), nlp.lang if nlp.lang in FAMILY else None)

    def __call__(self, text: str) -> Doc:
        words: list[str] = []
        spaces: list[bool] = []
        tokens = self._tokenizer.cut(text)
        edges = [0, *np.column_stack([tokens.starts, tokens.ends]).ravel().tolist(), len(text)]
        for index, (start, end) in enumerate(pairwise(edges)):
            if index % 2 == 0 and words and text.startswith(" ", start, end):
                spaces[-1], start = True, start + 1
            if start < end:
                words.append(text[start:end])
                spaces.append(False)
        return Doc(self.vocab, words, spaces)


class Component:
    """Keeps the document's tokens, and what earlier components have said of its sentences and entities."""

    def __init__(self, arguments: dict[str, Any]) -> None:
        model = arguments["model"]
        self._arguments: dict[str, Any] = arguments | {
            "model": model and Path(model).absolute(),
            "names": [Path(each).absolute() for each in arguments["names"]],
        }
        # spaCy makes a component before it hands over the saved copies of the user's files, which may be gone.
        # So an error in these files waits for the first use.
        try:
            self.tagger = hybridtag.load(**arguments)
        except HybridtagError:
            if not any(arguments[name] for name in ("model", "lexicons", "grammars", "names")):
                raise

    @cached_property
    def tagger(self) -> "hybridtag.Tagger":
        return hybridtag.load(**self._arguments)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        for group in minibatch(docs, batch_size):  # type: ignore[no-untyped-call]
            texts = [doc.text for doc in group]
            words = [[token.i for token in doc if not token.is_space] for doc in group]
            langs = self.tagger.identify(texts)
            blocks = [list(self._blocks(*each)) for each in zip(group, texts, words, langs, strict=True)]
            runs = self.tagger.tag_runs([block for own in blocks for block in own])
            places = ((batch, index) for batch, run in runs for index in run)
            for doc, own_words, own_blocks in zip(group, words, blocks, strict=True):
                _mark_spaces(doc)
                doc.spans["compounds"] = []
                entities = []
                # One model tags all the blocks of a document, so they stand together in one batch.
                for batch, block in list(islice(places, len(own_blocks)))[:1]:
                    entities = _annotate(doc, own_words, batch, batch.tokens.sentences[batch.block_sentences[block]])
                _add_entities(doc, entities)
                yield doc

    def to_disk(self, path: StrPath, *, exclude: Iterable[str] = ()) -> None:
        """Save the user's model and watch-lists, and their dictionaries and grammars as compiled."""
        folder, model = Path(path), self._arguments["model"]
        folder.mkdir(parents=True, exist_ok=True)
        if model:
            Model.load(model, network=True).save(folder / "model")
        lexicons = {f"{number}.lex": each for number, each in enumerate(self.tagger.user_lexicons, 1)}
        for name, lexicon in lexicons.items():
            lexicon.save(folder / name)
        lists = {
            f"{number}-names{''.join(each.suffixes)}": each for number, each in enumerate(self._arguments["names"], 1)
        }
        for name, source in lists.items():
            (folder / name).write_bytes(source.read_bytes())
        contents = {"model": bool(model), "lexicons": list(lexicons), "names": list(lists)}
        (folder / _CONTENTS).write_text(json.dumps(contents), "utf-8")

    def from_disk(self, path: StrPath, *, exclude: Iterable[str] = ()) -> "Component":
        """Saved files take the place of those that the configuration names."""
        folder = Path(path).absolute()
        contents = json.loads((folder / _CONTENTS).read_bytes()) if (folder / _CONTENTS).exists() else {}
        if any(contents.values()):
            model, lexicons = folder / "model" if contents["model"] else None, contents["lexicons"]
            self._arguments |= {"model": model, "lexicons": [folder / name for name in lexicons], "grammars": []}
            self._arguments["names"] = [folder / name for name in contents.get("names", ())]
            self.tagger = hybridtag.load(**self._arguments)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        stream = io.BytesIO()
        with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(stream, "w") as archive:
            self.to_disk(folder)
            for file in sorted(filter(Path.is_file, Path(folder).rglob("*"))):
                archive.writestr(zipfile.ZipInfo(file.relative_to(folder).as_posix()), file.read_bytes())
        return stream.getvalue()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "Component":
        # The tagger maps its files, so they live as long as the component.
        folder = tempfile.mkdtemp(prefix="hybridtag-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            archive.extractall(folder)
        return self.from_disk(folder)

    def _blocks(self, doc: Doc, text: str, words: list[int], lang: str) -> Iterator[Block]:
        starts = np.array([doc[word].idx for word in words], np.int32)
        ends = starts + np.array([len(doc[word]) for word in words], np.int32)
        said = _given_sentence_starts(doc, words)
        cuts = np.searchsorted(starts, [0, *accumulate(map(len, cut_blocks([text])))])
        for first, last in pairwise(np.unique(cuts).tolist()):
            offset = starts[first]
            block, own_starts = text[offset : ends[last - 1]], starts[first:last] - offset
            opens, unsaid = said[first:last] > 0, said[first:last] == 0
            if unsaid.any():
                opens |= unsaid & likely_sentence_starts(own_starts, self.tagger.cut(block))
            sentences = np.union1d(np.flatnonzero(opens), [0, last - first]).astype(np.int32)
            yield Block(block, Tokens(own_starts, ends[first:last] - offset, sentences), lang=lang)


def _given_sentence_starts(doc: Doc, words: list[int]) -> Array:
    """For each word: 1 if it is known to start a sentence, -1 if it is known not to, and else 0."""
    given = np.array([token.is_sent_start is not None for token in doc], int) * -1
    said = np.append(given[words], 0)
    # A sentence that starts with a space starts, for us, with the next word.
    said[np.searchsorted(words, [token.i for token in doc if token.is_sent_start])] = 1
    return said[:-1]


def _mark_spaces(doc: Doc) -> None:
    for token in doc:
        if token.is_space:
            token.tag_, token.pos_, token.lemma_ = "_SP", "SPACE", token.text


def _annotate(doc: Doc, words: list[int], batch: Batch, first: int) -> list[_Found]:
    """Fill in all but the entities, which are returned.

    `words` are the document's tokens other than spaces; they stand in the batch from `first` on.
    """
    last = first + len(words)
    if not doc.has_annotation("DEP"):  # trees fix the sentences
        sentences, said = batch.tokens.sentences, _given_sentence_starts(doc, words)
        own_starts = sentences[np.searchsorted(sentences, first) : np.searchsorted(sentences, last)] - first
        opening = {words[word] for word in own_starts.tolist() if said[word] == 0}
        for token in [token for token in doc if token.is_sent_start is None]:
            token.is_sent_start = token.i in opening
    numbers, senses = batch.word_senses()
    for index, word, sense in zip(words, batch.word[first:last].tolist(), numbers[first:last].tolist(), strict=True):
        token, tag = doc[index], batch.words.tags[batch.words.tag[word]]
        token.tag_, token.lemma_ = tag.msd, batch.words.lemma[word]
        token.pos_ = tag.upos if tag.upos in PARTS_OF_SPEECH else "X"
        token.set_morph(tag.feats)  # type: ignore[attr-defined]
        if senses[sense].markers:
            token._.markers = list(senses[sense].markers)
        if batch.normalised:
            token.norm_ = batch.words.norm[word] or token.text
    if batch.trees:
        _add_trees(doc, words, batch, first)

    def placed(spans: Spans, labels: Iterable[str], extensions: Iterable[dict[str, Any]]) -> list[_Found]:
        extents = zip((spans.starts - first).tolist(), (spans.ends - first).tolist(), labels, strict=True)
        own = [Span(doc, words[start], words[end - 1] + 1, label) for start, end, label in extents]
        marked = zip(extensions, batch.span_senses(spans), strict=True)
        return list(zip(own, [each | {"markers": list(sense.markers)} for each, sense in marked], strict=True))

    compounds, entities = batch.compounds.within(first, last), batch.entities.within(first, last)
    base_forms = [{"base_form": each} for each in batch.base_forms(compounds)]
    doc.spans["compounds"] = _extended(placed(compounds, pick(compounds.names, compounds.labels), base_forms))
    answers = resolve(batch.mentions(entities))
    extensions = [
        {"base_form": answer.lemma, "entity": answer.entity or None, "value": value}
        for answer, value in zip(answers, batch.values(entities), strict=True)
    ]
    return placed(entities, [answer.type for answer in answers], extensions)


def _extended(found: Iterable[_Found]) -> list[Span]:
    spans = []
    for span, extensions in found:
        for name, value in extensions.items():
            span._.set(name, value)
        spans.append(span)
    return spans


def _add_trees(doc: Doc, words: list[int], batch: Batch, first: int) -> None:
    """spaCy's root is its own head. A space depends on the word before it, unless it opens a sentence."""
    assert batch.trees
    tokens, places, edges = np.arange(first, first + len(words)), np.array(words), batch.tokens.sentences
    heads, opens = batch.trees.heads[tokens], edges[edges.searchsorted(tokens, "right") - 1]
    word_before = places.searchsorted(np.arange(len(doc)), "right") - 1
    sentence_opened = np.maximum.accumulate([token.i if token.is_sent_start else -1 for token in doc])
    targets = places.take(word_before + ((word_before < 0) | (sentence_opened > places[word_before])), mode="clip")
    targets[places] = places[np.where(heads > 0, opens + heads - 1, tokens) - first]
    names = [doc.vocab.strings.add("ROOT" if name == "root" else name) for name in batch.trees.names]
    deprels = np.full(len(doc), doc.vocab.strings.add("dep"), np.uint64)
    deprels[places] = np.array(names, np.uint64)[batch.trees.deprels[tokens]]
    table: Any = np.column_stack([(targets - np.arange(len(doc))).astype(np.uint64), deprels])
    doc.from_array(["HEAD", "DEP"], table)


def _add_entities(doc: Doc, entities: list[_Found]) -> None:
    """Tokens that are in an entity already, or that are blocked from being in one, stay as they are."""
    free = [token.ent_iob in (0, _OUTSIDE) for token in doc]
    runs = [list(run) for is_free, run in groupby(range(len(doc)), free.__getitem__) if is_free]
    doc.set_ents([], outside=[doc[run[0] : run[-1] + 1] for run in runs], default="unmodified")
    doc.set_ents(_extended(each for each in entities if all(free[each[0].start : each[0].end])), default="unmodified")
