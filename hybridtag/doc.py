"""A tagged document. It holds arrays; tokens and spans are made when first asked for."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, repeat
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple, overload

from hybridtag import formats
from hybridtag.core.arrays import pick
from hybridtag.core.batch import Batch, Confidence, Mention, Sense, Words
from hybridtag.core.collector import collector_paused
from hybridtag.core.excerpts import detach, select
from hybridtag.core.span_columns import flat_places, some
from hybridtag.core.spans import listed
from hybridtag.errors import InputError
from hybridtag.formats.writing.mentions import settled_label
from hybridtag.names.referents import resolve
from hybridtag.tagsets.msd import spell_out


class Part(NamedTuple):
    """The blocks of one batch that belong to a document."""

    batch: Batch
    blocks: range
    offset: int  # where the first block starts in the document
    langs: Sequence[str] = ()  # where documents share the batch, the language of each of its blocks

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

    def own(self, rows_of: "Callable[[Batch], list[_SpanRow]]") -> "list[_SpanRow]":
        """Those of the batch's spans that lie here. The documents of a batch share the work on them."""
        if (rows := self.batch.rendered.get(rows_of.__name__)) is None:
            with collector_paused():
                rows = self.batch.rendered[rows_of.__name__] = rows_of(self.batch)
        first, last = self.extent
        return list(rows[bisect_left(rows, first, key=_FIRST) : bisect_left(rows, last, key=_FIRST)])


# A span's first token, its end, its label, its base form and its sense. An entity has its mention and its value too,
# and no base form until its document settles that.
_SpanRow = tuple[int, int, str, str, Sense, Mention | None, str | None]
_FIRST = itemgetter(0)


def _compound_rows(batch: Batch) -> list[_SpanRow]:
    spans = batch.compounds
    found = zip(listed(spans), batch.base_forms(spans), batch.span_senses(spans), strict=True)
    return [(*run, lemma, sense, None, None) for run, lemma, sense in found]


def _nested_rows(batch: Batch) -> list[_SpanRow]:
    nested, entities = batch.nested(), batch.entities
    is_flat = [True] * len(nested.starts)
    lemmas: Iterator[str] = iter(())
    if len(nested.starts) > len(entities.starts):
        is_other = flat_places(entities, nested) < 0
        is_flat, lemmas = (~is_other).tolist(), iter(batch.base_forms(some(nested, is_other)))
    flat = zip(batch.mentions(entities), batch.values(entities), strict=True)
    return [
        (*run, "", sense, *next(flat)) if is_entity else (*run, next(lemmas), sense, None, None)
        for run, sense, is_entity in zip(listed(nested), batch.span_senses(nested), is_flat, strict=True)
    ]


class Reading(NamedTuple):
    lemma: str
    msd: str
    probability: float


class _TokenFields(NamedTuple):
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


class Token(_TokenFields):
    """A named tuple, with further attributes. `start` and `end` count code points in the document's text."""

    norm: str | None = None  # the standard spelling where it differs, from a tagger loaded with `normalise=True`
    deprel: str | None = None  # from a tagger loaded with `parse=True`
    _markers: tuple[str, ...] = ()
    # A token's relatives are places in its sentence, so that pickling does not descend the tree.
    _sentence: Sequence["Token"] = ()
    _head: int | None = None
    _children: Sequence[int] = ()

    @property
    def markers(self) -> list[str]:
        return list(self._markers)

    @property
    def features(self) -> dict[str, str]:
        return {name: value for name, _, value in (each.partition("=") for each in self.feats.split("|")) if value}

    @property
    def head(self) -> "Token | None":
        return None if self._head is None else self._sentence[self._head]

    @property
    def children(self) -> list["Token"]:
        return [self._sentence[child] for child in self._children]


@dataclass(frozen=True)
class Span:
    """A sentence, entity, compound, lexical unit or slice. `lemma` is its base form: `Novi Sad` for `Novom Sadu`."""

    text: str
    start: int
    end: int
    tokens: list[Token] = field(repr=False)
    type: str = ""
    lemma: str = ""
    subtype: str | None = None
    children: list["Span"] = field(default_factory=list, repr=False)
    markers: list[str] = field(default_factory=list, repr=False)
    entity: str | None = field(default=None, repr=False)  # the fullest base form of its referent in the document
    value: str | None = field(default=None, repr=False)  # of a time or an amount
    is_entity: bool = field(default=False, repr=False)  # one of `Doc.entities`

    def __iter__(self) -> Iterator[Token]:
        return iter(self.tokens)

    def __len__(self) -> int:
        return len(self.tokens)

    @overload
    def __getitem__(self, place: int) -> Token: ...
    @overload
    def __getitem__(self, place: slice) -> "Span": ...
    def __getitem__(self, place: int | slice) -> "Token | Span":
        if not isinstance(place, slice):
            return self.tokens[place]
        tokens = _run(self.tokens, place)
        start, end = (tokens[0].start, tokens[-1].end) if tokens else (self.start, self.start)
        return _stretch(self.text[start - self.start : end - self.start], start, end, tokens, self)

    def __getstate__(self) -> dict[str, Any]:
        """A pickled sentence takes its entities along, and not its document."""
        return self.__dict__ | {"_around": _Entities(self.entities)} if "_around" in self.__dict__ else self.__dict__

    @property
    def entities(self) -> list["Span"]:
        """Those of the document's entities that lie wholly within it."""
        if "_around" not in self.__dict__:
            return [self] if self.is_entity else [entity for child in self.children for entity in child.entities]
        around: list[Span] = self.__dict__["_around"].entities
        first = bisect_left(around, self.start, key=attrgetter("start"))
        return around[first : bisect_right(around, self.end, key=attrgetter("end"))]


class _Entities(NamedTuple):
    entities: list[Span]


class Doc:
    def __init__(self, text: str, parts: list[Part], model: str = "", lang: str = "") -> None:
        self.text, self.lang, self._parts, self._model = text, lang, parts, model

    def __reduce__(self) -> tuple[Any, ...]:
        parts = [Part(detach(select(batch, blocks)), range(len(blocks)), at) for batch, blocks, at, _ in self._parts]
        return Doc, (self.text, parts, self._model, self.lang)

    def __repr__(self) -> str:
        return f"<hybridtag.Doc {self.text[:60]!r}>"

    def __len__(self) -> int:
        return len(self.tokens)

    def __iter__(self) -> Iterator[Token]:
        return iter(self.tokens)

    @overload
    def __getitem__(self, place: int) -> Token: ...
    @overload
    def __getitem__(self, place: slice) -> Span: ...
    def __getitem__(self, place: int | slice) -> Token | Span:
        return self._stretch(_run(self.tokens, place)) if isinstance(place, slice) else self.tokens[place]

    @cached_property
    def tokens(self) -> list[Token]:
        return [token for part in self._parts for token in _tokens(part, *part.extent)]

    @cached_property
    def sentences(self) -> list[Span]:
        edges = [0]
        for part in self._parts:
            own = part.batch.tokens.sentences[part.sentences]
            edges += (own[1:] - own[0] + edges[-1]).tolist()
        return [self._stretch(self.tokens[first:last]) for first, last in pairwise(edges)]

    @cached_property
    def entities(self) -> list[Span]:
        """The flat layer, as in CoNLL-U. What is nested in an entity is in its `children`."""
        if not any(len(part.batch.entities.within(*part.extent).starts) for part in self._parts):
            return []
        return [entity for root in self.entity_tree for entity in root.entities]

    @cached_property
    def entity_tree(self) -> list[Span]:
        """The outermost spans: entities, and structure around them such as `pers` with its `role`."""
        roots: list[Span] = []
        open_spans: list[Span] = []
        for span in self._nested():
            while open_spans and open_spans[-1].end < span.end:
                open_spans.pop()
            (open_spans[-1].children if open_spans else roots).append(span)
            open_spans.append(span)
        return roots

    @cached_property
    def compounds(self) -> list[Span]:
        return [self._span(part, *row) for part in self._parts for row in part.own(_compound_rows)]

    @cached_property
    def units(self) -> list[Span]:
        """Every token in exactly one unit: an entity, a compound, or a simple word typed by its part of speech."""
        groups = {span.start: span for span in self.entities + self.compounds}
        units: list[Span] = []
        for token in self.tokens:
            if not units or token.start >= units[-1].end:
                units.append(
                    groups.get(token.start)
                    or Span(token.text, token.start, token.end, [token], token.pos, token.lemma, markers=token.markers)
                )
        return units

    def explain(self, token: Token) -> str:
        """The token's tag in words."""
        family = self._parts[0].batch.family
        return spell_out(token.msd, family) if family else token.msd

    def to_dict(self) -> dict[str, Any]:
        """What `--to jsonl` writes of the document, without an id."""
        fields: dict[str, Any] = json.loads(self.render("jsonl"))
        del fields["id"]
        return fields

    def to_conllu(self) -> str:
        return self.render("conllu")

    def render(self, to: str) -> str:
        """The document in one of `hybridtag tag`'s output formats."""
        batch, blocks, _, langs = self._parts[0]
        if not langs or len(blocks) > 1:
            return formats.render([part[:2] for part in self._parts], to, model=self._model, lang=self.lang)
        if to not in batch.rendered:
            from hybridtag.formats.writing.rendering import render_each

            with collector_paused():
                batch.rendered[to] = render_each(batch, to, self._model, langs)
        header, documents, footer = batch.rendered[to]
        return f"{header}{documents[blocks.start]}{footer}"

    def _repr_html_(self) -> str:
        return self.render("html")

    @cached_property
    def _twin(self) -> "Doc":
        """Sentences ask this for their entities. If they held the document itself, it would be freed late."""
        return Doc(self.text, self._parts)

    def _stretch(self, tokens: list[Token]) -> Span:
        start, end = (tokens[0].start, tokens[-1].end) if tokens else (0, 0)
        return _stretch(self.text[start:end], start, end, tokens, self._twin)

    def _nested(self) -> Iterator[Span]:
        """All the spans of the tree, outer first. The whole document settles what each entity is."""
        rows = [(part, row) for part in self._parts for row in part.own(_nested_rows)]
        answers = iter(resolve([row[5] for _, row in rows if row[5]]))
        for part, (first, last, label, lemma, sense, mention, value) in rows:
            if mention:
                kind, lemma, entity = next(answers)
                yield self._span(
                    part, first, last, settled_label(label, kind), lemma, sense, entity or None, value, True
                )
            else:
                yield self._span(part, first, last, label, lemma, sense)

    def _span(self, part: Part, first: int, last: int, label: str, lemma: str, sense: Sense, *of_entity: Any) -> Span:
        if part.batch.trees or "tokens" in self.__dict__:  # a token's relatives may stand outside the span
            place = bisect_left(self.tokens, part.batch.tokens.starts.item(first) + part.shift, key=attrgetter("start"))
            tokens = self.tokens[place : place + last - first]
        else:
            tokens = _tokens(part, first, last)
        start, end, (kind, _, subtype) = tokens[0].start, tokens[-1].end, label.partition(".")
        return Span(
            self.text[start:end], start, end, tokens, kind, lemma, subtype or None, [], [*sense.markers], *of_entity
        )


def _run(tokens: list[Token], place: slice) -> list[Token]:
    if place.step not in (None, 1):
        raise InputError("a span cannot skip tokens: slice `tokens` instead")
    return tokens[place]


def _stretch(text: str, start: int, end: int, tokens: list[Token], around: Doc | Span) -> Span:
    """A span whose entities are found, when they are asked for, among those of something around it."""
    span = Span(text, start, end, tokens)
    span.__dict__["_around"] = around
    return span


def _tokens(part: Part, first: int, last: int) -> list[Token]:
    """With trees, these must be whole sentences."""
    batch, words, rows, shift = part.batch, part.batch.words, slice(first, last), part.shift
    known, numbers, tags, own = words.lemma_known, words.tag, words.tags, batch.word[rows]
    starts, ends = batch.tokens.starts[rows].tolist(), batch.tokens.ends[rows].tolist()
    text, columns = batch.text, (own.tolist(), words.lemma.pick(own), starts, ends)
    grades = repeat((None, ())) if batch.confidence is None else _grades(words, batch.confidence, rows)
    make = tuple.__new__  # Token() would spend most of its time on its arguments
    tokens = [
        make(Token, (text[start:end], lemma, *tags[numbers[word]], start + shift, end + shift, known[word], p, rest))
        for word, lemma, start, end, (p, rest) in zip(*columns, grades, strict=False)
    ]
    senses, table = batch.word_senses()
    for token, sense in zip(tokens, senses[rows].tolist(), strict=True):
        if markers := table[sense].markers:
            token._markers = markers
    if batch.normalised:
        for token, word in zip(tokens, columns[0], strict=True):
            if norm := words.norm[word]:
                token.norm = norm
    if trees := batch.trees:
        heads, deprels = trees.heads[rows].tolist(), pick(trees.names, trees.deprels[rows])
        for start, end in pairwise((batch.tokens.sentences[part.sentences] - first).tolist()):
            _relate(tokens[start:end], heads[start:end], deprels[start:end])
    return tokens


def _relate(sentence: list[Token], heads: list[int], deprels: list[str]) -> None:
    children: list[list[int]] = [[] for _ in range(len(sentence) + 1)]
    for place, (token, head, deprel) in enumerate(zip(sentence, heads, deprels, strict=True)):
        token.deprel, token._sentence, token._children = deprel, sentence, children[place + 1]
        token._head = head - 1 if head else None
        children[head].append(place)


def _grades(words: Words, confidence: Confidence, tokens: slice) -> Iterator[tuple[float, tuple[Reading, ...]]]:
    """Each token's probability, and its runners-up."""
    lemmas, numbers, tags, make = words.lemma, words.tag, words.tags, tuple.__new__
    for rows, shares in zip(confidence.word[tokens].tolist(), confidence.probability[tokens].tolist(), strict=True):
        others: tuple[Reading, ...] = ()
        for rank in range(1, len(rows) - rows.count(-1)):
            others += (make(Reading, (lemmas[rows[rank]], tags[numbers[rows[rank]]].msd, shares[rank])),)
        yield shares[0], others
