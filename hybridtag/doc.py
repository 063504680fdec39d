"""A tagged document. It holds arrays; tokens and spans are made when first asked for."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from hybridtag.batch import Batch, Spans, Words
from hybridtag.excerpts import detach, select
from hybridtag.tagsets.msd import spell_out


class Part(NamedTuple):
    """The blocks of one batch that belong to a document."""

    batch: Batch
    blocks: range
    offset: int  # where the first block starts in the document

    @property
    def sentence_bounds(self) -> list[int]:
        first, last = self.batch.block_sentences[self.blocks.start], self.batch.block_sentences[self.blocks.stop]
        edges: list[int] = self.batch.tokens.sentences[first : last + 1].tolist()
        return edges


class Reading(NamedTuple):
    lemma: str
    msd: str
    probability: float


class Token(NamedTuple):
    """`start` and `end` count code points in the document's text."""

    text: str
    lemma: str
    msd: str
    upos: str
    feats: str  # as in CoNLL-U
    pos: str  # Belgrade's name: N, V, PREP...
    start: int
    end: int
    lemma_known: bool  # the lemma is a dictionary's or the training text's, not a guess
    confidence: float | None = None  # the probability of `msd`, from a tagger loaded with `confidence=True`
    alternatives: tuple[Reading, ...] = ()


@dataclass(frozen=True)
class Span:
    """A sentence, entity, compound or lexical unit. `lemma` is its base form: `Novi Sad` for `Novom Sadu`."""

    text: str
    start: int
    end: int
    tokens: list[Token] = field(repr=False)
    type: str = ""
    lemma: str = ""
    subtype: str | None = None
    children: list["Span"] = field(default_factory=list, repr=False)

    def __iter__(self) -> Iterator[Token]:
        return iter(self.tokens)

    def __len__(self) -> int:
        return len(self.tokens)


class Doc:
    def __init__(self, text: str, parts: list[Part], model: str = "") -> None:
        self.text, self._parts, self._model = text, parts, model

    def __reduce__(self) -> tuple[Any, ...]:
        parts = [Part(detach(select(batch, blocks)), range(len(blocks)), at) for batch, blocks, at in self._parts]
        return Doc, (self.text, parts, self._model)

    def __repr__(self) -> str:
        return f"<hybridtag.Doc {self.text[:60]!r}>"

    def __len__(self) -> int:
        return len(self.tokens)

    def __iter__(self) -> Iterator[Token]:
        return iter(self.tokens)

    @cached_property
    def tokens(self) -> list[Token]:
        return [token for part in self._parts for token in _tokens(part)]

    @cached_property
    def sentences(self) -> list[Span]:
        return [
            self._span(start + shift, end + shift)
            for _, edges, shift in self._layout()
            for start, end in pairwise(edges)
        ]

    @cached_property
    def entities(self) -> list[Span]:
        """The flat layer, as in CoNLL-U. What is nested in an entity is in its `children`."""
        flat = {(span.start, span.end, span.type) for span in self._spans("entities")}
        found, stack = [], self.entity_tree[::-1]
        while stack:
            span = stack.pop()
            if (span.start, span.end, span.type) in flat:
                found.append(span)
            else:
                stack += span.children[::-1]
        return found

    @cached_property
    def entity_tree(self) -> list[Span]:
        """The outermost spans: entities, and structure around them such as `pers` with its `role`."""
        roots: list[Span] = []
        open_spans: list[Span] = []
        for span in self._spans("nested"):
            while open_spans and open_spans[-1].end < span.end:
                open_spans.pop()
            (open_spans[-1].children if open_spans else roots).append(span)
            open_spans.append(span)
        return roots

    @cached_property
    def compounds(self) -> list[Span]:
        return self._spans("compounds")

    @cached_property
    def units(self) -> list[Span]:
        """Every token in exactly one unit: an entity, a compound, or a simple word typed by its part of speech."""
        groups = {span.start: span for span in self.entities + self.compounds}
        units: list[Span] = []
        for token in self.tokens:
            if not units or token.start >= units[-1].end:
                units.append(
                    groups.get(token.start) or Span(token.text, token.start, token.end, [token], token.pos, token.lemma)
                )
        return units

    def explain(self, token: Token) -> str:
        """The token's tag in words."""
        family = self._parts[0].batch.family
        return spell_out(token.msd, family) if family else token.msd

    def to_conllu(self) -> str:
        return self.render("conllu")

    def render(self, to: str) -> str:
        """The document in one of `hybridtag tag`'s output formats."""
        from hybridtag.formats import render

        return render([(part.batch, part.blocks) for part in self._parts], to, model=self._model)

    def _repr_html_(self) -> str:
        return self.render("html")

    def _layout(self) -> Iterator[tuple[Batch, list[int], int]]:
        """Each part's batch, its sentence bounds there, and what to add to get this document's token indices."""
        done = 0
        for part in self._parts:
            edges = part.sentence_bounds
            yield part.batch, edges, done - edges[0]
            done += edges[-1] - edges[0]

    def _span(self, first: int, last: int, *labels: Any) -> Span:
        tokens = self.tokens[first:last]
        start, end = tokens[0].start, tokens[-1].end
        return Span(self.text[start:end], start, end, tokens, *labels)

    def _spans(self, layer: str) -> list[Span]:
        result = []
        for batch, edges, shift in self._layout():
            spans: Spans = batch.nested() if layer == "nested" else getattr(batch, layer)
            rows = slice(*spans.starts.searchsorted([edges[0], edges[-1]]))
            if rows.start == rows.stop:
                continue
            spans = Spans(spans.starts[rows], spans.ends[rows], spans.labels[rows], spans.names)
            for start, end, label, lemma in zip(
                *(each.tolist() for each in spans[:3]), batch.base_forms(spans), strict=True
            ):
                kind, _, subtype = spans.names[label].partition(".")
                result.append(self._span(start + shift, end + shift, kind, lemma, subtype or None))
        return result


def _tokens(part: Part) -> list[Token]:
    batch, edges, words = part.batch, part.sentence_bounds, part.batch.words
    rows, shift = slice(edges[0], edges[-1]), part.offset - int(batch.block_offsets[part.blocks.start])
    forms, lemmas, known, numbers, tags = words.form, words.lemma, words.lemma_known, words.tag, words.tags
    columns = (batch.word[rows].tolist(), batch.tokens.starts[rows].tolist(), batch.tokens.ends[rows].tolist())
    make = tuple.__new__  # skips the argument handling of Token(), which is most of its cost
    tokens = [
        make(
            Token, (forms[word], lemmas[word], *tags[numbers[word]], start + shift, end + shift, known[word], None, ())
        )
        for word, start, end in zip(*columns, strict=True)
    ]
    if batch.confidence is None:
        return tokens
    readings = (
        _readings(words, *each) for each in zip(*(array[rows].tolist() for array in batch.confidence), strict=True)
    )
    return [
        token._replace(confidence=chosen.probability, alternatives=tuple(others))
        for token, (chosen, *others) in zip(tokens, readings, strict=True)
    ]


def _readings(words: Words, rows: list[int], probabilities: list[float]) -> list[Reading]:
    pairs = zip(rows, probabilities, strict=True)
    return [Reading(words.lemma[row], words.tags[words.tag[row]].msd, p) for row, p in pairs if row >= 0]
