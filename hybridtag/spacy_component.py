"""A spaCy component that fills tags, morphology, lemmas and entities: `nlp.add_pipe("hybridtag")`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.parts_of_speech import IDS as PARTS_OF_SPEECH  # type: ignore[import-not-found]
from spacy.tokens import Doc, Span
from spacy.util import DummyTokenizer, minibatch, registry

import hybridtag
from hybridtag.arrays import Array
from hybridtag.batch import Batch, Block, Spans, Tokens
from hybridtag.formats.passages import likely_sentence_starts
from hybridtag.resources import FAMILY
from hybridtag.text.blocks import cut_blocks
from hybridtag.text.tokenizer import Tokenizer
from hybridtag.units.spans import listed

_DEFAULTS: dict[str, Any] = {"lang": None, "model": None, "dialect": None, "lemma_script": None, "rescore": False}


@Language.factory(
    "hybridtag",
    default_config={**_DEFAULTS, "lexicons": [], "grammars": []},
    assigns=["token.tag", "token.pos", "token.morph", "token.lemma", "token.is_sent_start", "doc.ents", "doc.spans"],
)
def make_component(
    nlp: Language,
    name: str,
    lang: str | None,
    model: str | None,
    lexicons: list[str],
    grammars: list[str],
    dialect: str | None,
    lemma_script: str | None,
    rescore: bool,
) -> "Component":
    """The arguments are those of `hybridtag.load`. The language is by default the pipeline's."""
    if lang is None and model is None and nlp.lang != "xx":
        lang = nlp.lang
    own: dict[str, Any] = {"model": model, "lexicons": lexicons, "grammars": grammars}
    return Component(hybridtag.load(lang, **own, dialect=dialect, lemma_script=lemma_script, rescore=rescore))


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
    """Keeps the document's tokens, and any sentences and entities that earlier components have set."""

    def __init__(self, tagger: "hybridtag.Tagger") -> None:
        self.tagger = tagger

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        for group in minibatch(docs, batch_size):  # type: ignore[no-untyped-call]
            words = [[token.i for token in doc if not token.is_space] for doc in group]
            blocks = [block for doc, own in zip(group, words, strict=True) for block in self._blocks(doc, own)]
            batch = self.tagger.tag(blocks) if blocks else None
            for doc, own, first in zip(group, words, accumulate(map(len, words), initial=0), strict=False):
                if batch and own:
                    _annotate(doc, own, batch, first)
                yield doc

    def _blocks(self, doc: Doc, words: list[int]) -> Iterator[Block]:
        text = doc.text
        starts = np.array([doc[word].idx for word in words], np.int32)
        ends = starts + np.array([len(doc[word]) for word in words], np.int32)
        given: Array | None = None
        if doc.has_annotation("SENT_START") and len(doc) > 1:
            given = np.zeros(len(words) + 1, bool)
            given[np.searchsorted(words, [sentence.start for sentence in doc.sents])] = True
        cuts = np.searchsorted(starts, [0, *accumulate(map(len, cut_blocks([text])))])
        for first, last in pairwise(np.unique(cuts).tolist()):
            offset = starts[first]
            block, own_starts = text[offset : ends[last - 1]], starts[first:last] - offset
            if given is None:
                opens = likely_sentence_starts(own_starts, self.tagger.tokenizer.cut(block))
            else:
                opens = given[first:last]
            sentences = np.union1d(np.flatnonzero(opens), [0, last - first]).astype(np.int32)
            yield Block(block, Tokens(own_starts, ends[first:last] - offset, sentences))


def _annotate(doc: Doc, words: Sequence[int], batch: Batch, first: int) -> None:
    """`words` are the document's tokens other than spaces; they stand in the batch from `first` on."""
    last = first + len(words)
    if not doc.has_annotation("SENT_START"):
        sentences = batch.tokens.sentences
        later = sentences[np.searchsorted(sentences, first, "right") : np.searchsorted(sentences, last)]
        opening = {0, *(words[token - first] for token in later.tolist())}
        for token in doc:
            token.is_sent_start = token.i in opening
    for token in doc:
        if token.is_space:
            token.tag_, token.pos_, token.lemma_ = "_SP", "SPACE", token.text
    for index, word in zip(words, batch.word[first:last].tolist(), strict=True):
        token, tag = doc[index], batch.words.tags[batch.words.tag[word]]
        token.tag_, token.lemma_ = tag.msd, batch.words.lemma[word]
        token.pos_ = tag.upos if tag.upos in PARTS_OF_SPEECH else "X"
        token.set_morph(tag.feats)  # type: ignore[attr-defined]

    def own(spans: Spans) -> list[Span]:
        spans = spans.within(first, last).shifted(-first)
        return [Span(doc, words[start], words[end - 1] + 1, label) for start, end, label in listed(spans)]

    taken = {token.i for entity in doc.ents for token in entity}
    doc.ents = [*doc.ents, *(span for span in own(batch.entities) if taken.isdisjoint(range(span.start, span.end)))]
    doc.spans["compounds"] = own(batch.compounds)
