"""A tagged document. It holds arrays; tokens and spans are made when first asked for."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, repeat
from typing import Any, NamedTuple

from hybridtag.core.batch import Batch, Confidence, Spans, Words
from hybridtag.core.excerpts import detach, select
from hybridtag.core.spans import listed
from hybridtag.tagsets.msd import spell_out


class Part(NamedTuple):
    """The blocks of one batch that belong to a document."""

    batch: Batch
    blocks: range
    offset: int  # where the first block starts in the document

    @property
    def shift(self) -> int:
        """What turns an offset in the batch's text into one in the document's."""
        return self.offset - int(self.batch.block_offsets[self.blocks.start])

    @property
    def sentences(self) -> slice:
        """Its sentences' bounds in the batch."""
        edges = self.batch.block_sentences
        return slice(edges.item(self.blocks.start), edges.item(self.blocks.stop) + 1)

    @property
    def extent(self) -> tuple[int, int]:
        """Its first token in the batch, and the one after its last."""
        sentences, edges = self.sentences, self.batch.tokens.sentences
        return edges.item(sentences.start), edges.item(sentences.stop - 1)

    def own(self, spans: Spans) -> Spans | None:
        """Those of the batch's spans that lie here, if any."""
        own = spans.within(*self.extent)
        return own if len(own.starts) else None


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
    def __init__(self, text: str, parts: list[Part], model: str = "", lang: str = "") -> None:
        self.text, self.lang, self._parts, self._model = text, lang, parts, model

    def __reduce__(self) -> tuple[Any, ...]:
        parts = [Part(detach(select(batch, blocks)), range(len(blocks)), at) for batch, blocks, at in self._parts]
        return Doc, (self.text, parts, self._model, self.lang)

    def __repr__(self) -> str:
        return f"<hybridtag.Doc {self.text[:60]!r}>"

    def __len__(self) -> int:
        return len(self.tokens)

    def __iter__(self) -> Iterator[Token]:
        return iter(self.tokens)

    @cached_property
    def tokens(self) -> list[Token]:
        return [token for part in self._parts for token in _tokens(part, *part.extent)]

    @cached_property
    def sentences(self) -> list[Span]:
        edges = [0]
        for part in self._parts:
            own = part.batch.tokens.sentences[part.sentences]
            edges += (own[1:] - own[0] + edges[-1]).tolist()
        return [self._span(self.tokens[first:last]) for first, last in pairwise(edges)]

    @cached_property
    def entities(self) -> list[Span]:
        """The flat layer, as in CoNLL-U. What is nested in an entity is in its `children`."""
        flat = {each for part in self._parts if (own := part.own(part.batch.entities)) for each in _places(part, own)}
        found, stack = [], self.entity_tree[::-1] if flat else []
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

        return render([(part.batch, part.blocks) for part in self._parts], to, model=self._model, lang=self.lang)

    def _repr_html_(self) -> str:
        return self.render("html")

    def _span(self, tokens: list[Token], *labels: Any) -> Span:
        start, end = tokens[0].start, tokens[-1].end
        return Span(self.text[start:end], start, end, tokens, *labels)

    def _spans(self, layer: str) -> list[Span]:
        result = []
        for part in self._parts:
            if spans := part.own(part.batch.nested() if layer == "nested" else getattr(part.batch, layer)):
                for (first, last, name), lemma in zip(listed(spans), part.batch.base_forms(spans), strict=True):
                    kind, _, subtype = name.partition(".")
                    result.append(self._span(_tokens(part, first, last), kind, lemma, subtype or None))
        return result


def _places(part: Part, spans: Spans) -> list[tuple[int, int, str]]:
    """Each span's start and end in the document's text, and its type."""
    (starts, ends, _), shift = part.batch.tokens, part.shift
    return [
        (starts.item(first) + shift, ends.item(last - 1) + shift, name.partition(".")[0])
        for first, last, name in listed(spans)
    ]


def _tokens(part: Part, first: int, last: int) -> list[Token]:
    batch, words, rows, shift = part.batch, part.batch.words, slice(first, last), part.shift
    forms, lemmas, known, numbers, tags = words.form, words.lemma, words.lemma_known, words.tag, words.tags
    columns = (batch.word[rows].tolist(), batch.tokens.starts[rows].tolist(), batch.tokens.ends[rows].tolist())
    make, spans = tuple.__new__, zip(*columns, strict=True)  # Token() would spend most of its time on its arguments
    grades = repeat((None, ())) if batch.confidence is None else _grades(words, batch.confidence, rows)
    return [
        make(Token, (forms[word], lemmas[word], *tags[numbers[word]], start + shift, end + shift, known[word], p, rest))
        for (word, start, end), (p, rest) in zip(spans, grades, strict=False)
    ]


def _grades(words: Words, confidence: Confidence, tokens: slice) -> Iterator[tuple[float, tuple[Reading, ...]]]:
    """Each token's probability, and its runners-up."""
    lemmas, numbers, tags, make = words.lemma, words.tag, words.tags, tuple.__new__
    for rows, shares in zip(confidence.word[tokens].tolist(), confidence.probability[tokens].tolist(), strict=True):
        others: tuple[Reading, ...] = ()
        for rank in range(1, len(rows) - rows.count(-1)):
            others += (make(Reading, (lemmas[rows[rank]], tags[numbers[rows[rank]]].msd, shares[rank])),)
        yield shares[0], others
