"""Weaving our elements into markup, for TEI and HTML.

The markup's own elements are never moved or split. Where one of ours would cross one of them, ours reaches out over
neighbouring tags, as in `<w><hi>Beo</hi>grad</w>`, or else is written in parts: `part="I"`, `"M"` and `"F"`.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hybridtag.arrays import Array
from hybridtag.batch import Tag
from hybridtag.formats.tagged import Span, Tagged, printable

OPENS, CLOSES, OPAQUE = 1, -1, 0

# Until the end, these stand for what must be escaped, so that one character of text is one of markup.
_STAND_INS = {"&": "\x01", "<": "\x02", ">": "\x03", "\r": "\x04"}
_REFERENCES = {"\x01": "&amp;", "\x02": "&lt;", "\x03": "&gt;", "\x04": "&#13;"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Markup(NamedTuple):
    """The markup around and within one block's text."""

    xml: str  # its running text has passed through `stand_ins`
    runs: Sequence[tuple[int, int]]  # where each stretch of the block's text starts: in that text, and in `xml`
    tags: Sequence[tuple[int, int, int]] = ()  # start, end, and OPENS, CLOSES or OPAQUE
    words: Sequence[tuple[int, int, int, int]] = ()  # given elements: token, start, end of attributes, end
    sentences: Sequence[int] = ()  # the block's sentences that have their element already
    prefix: str = ""  # of the namespace that our elements belong to, with its colon


class Style(NamedTuple):
    """The start tags of our elements."""

    sentence: str
    span: Callable[[Span], str]
    word: Callable[[str, Tag], str]  # from its lemma and tag
    confidence: str  # the attribute's name


def stand_ins(text: str) -> str:
    for character, stand_in in _STAND_INS.items():
        text = text.replace(character, stand_in)
    return text


def weave_plain(tagged: Tagged, style: Style, opening: Callable[[str], str], closing: str) -> bytes:
    """Documents without markup of their own, as paragraphs between `opening(id)` and `closing`."""
    markups = []
    for passage in tagged.passages:
        before = opening(passage.document) + "<p>" if passage.first else ""
        text = stand_ins(_NOT_XML.sub(" ", passage.block.text).replace("\r", " "))
        after = "</p>" + closing if passage.last else ""
        markups.append(Markup(before + text + after, [(0, len(before))]))
    loom = _Loom(tagged, markups)
    lasts, gap_ends = tagged.paragraph_gaps()
    loom.insert(loom.ends[lasts], ["</p>"] * len(lasts), 0)
    loom.insert(loom.place(gap_ends - 1) + 1, ["<p>"] * len(lasts), 1)
    return loom.weave(style)


def weave(tagged: Tagged, style: Style, markups: Sequence[Markup]) -> bytes:
    return _Loom(tagged, markups).weave(style)


class _Loom:
    """A batch's markup as one string, and what is to be inserted into it."""

    def __init__(self, tagged: Tagged, markups: Sequence[Markup]) -> None:
        self.tagged, self.markups = tagged, markups
        self.bases = np.cumsum([0, *(len(markup.xml) for markup in markups)]).tolist()
        batch = tagged.batch
        self.runs = self._gather([markup.runs for markup in markups], batch.block_offsets, self.bases)
        self.tag_starts = self._gather([markup.tags for markup in markups], self.bases, self.bases, self.bases)[0]
        self.given = self._gather([markup.words for markup in markups], tagged.block_tokens, *[self.bases] * 3)
        self.starts, self.ends = self.place(batch.tokens.starts), self.place(batch.tokens.ends - 1) + 1
        tokens, starts, _, ends = self.given
        np.minimum.at(self.starts, tokens, starts)
        np.maximum.at(self.ends, tokens, ends)
        self.places: list[Array] = []
        self.orders: list[Array] = []
        self.strings: list[str] = []

    @staticmethod
    def _gather(tables: Sequence[Sequence[tuple[int, ...]]], *bases: Array | list[int]) -> Array:
        """The blocks' tables as one, with each column counted from the start of the batch: [columns, rows]."""
        rows = np.array([row for table in tables for row in table], np.int64).reshape(-1, len(bases))
        return np.asarray(rows.T + np.repeat(np.array(bases)[:, :-1], [len(table) for table in tables], axis=1))

    def place(self, offsets: Array) -> Array:
        """Where these characters of the batch's text stand in the markup."""
        run = np.searchsorted(self.runs[0], offsets, "right") - 1
        return np.asarray(self.runs[1][run] + offsets - self.runs[0][run])

    def insert(self, places: Array, strings: list[str], order: Array | int) -> None:
        """At one place, strings come in rising `order`: end tags have it below zero, and start tags above."""
        self.places.append(places)
        self.orders.append(np.broadcast_to(order, len(places)))
        self.strings += strings

    def weave(self, style: Style) -> bytes:
        tagged = self.tagged
        given = [[(sentence,) for sentence in markup.sentences] for markup in self.markups]
        new = np.setdiff1d(np.arange(len(tagged.sentence_firsts)), self._gather(given, tagged.batch.block_sentences))
        self._wrap(tagged.sentence_firsts[new], tagged.sentence_lasts[new], [style.sentence] * len(new), 2)
        spans = tagged.spans()
        firsts, lasts = np.array([(span.start, span.end - 1) for span in spans], int).reshape(-1, 2).T
        self._wrap(firsts, lasts, [*map(style.span, spans)], 3 + np.arange(len(spans)))
        tags = self._word_tags(style)
        new = np.setdiff1d(tagged.every_token, self.given[0], assume_unique=not len(self.given[0]))
        self._wrap(new, new, tags[new].tolist(), 3 + len(spans), whole_words=True)
        self.insert(self.given[2], [tag[tag.index(" ") : -1] for tag in tags[self.given[0]]], 0)
        return self._result()

    def _word_tags(self, style: Style) -> Array:
        batch, words = self.tagged.batch, self.tagged.batch.words
        distinct, choices = np.unique(batch.word, return_inverse=True)
        lemmas = printable([words.lemma[word] for word in distinct.tolist()])
        readings = zip(lemmas, [words.tags[words.tag[word]] for word in distinct.tolist()], strict=True)
        tags = np.array([style.word(*reading) for reading in readings], object)[choices]
        if batch.confidence:
            pairs = zip(tags, batch.confidence.probability[:, 0].tolist(), strict=True)
            tags[:] = [f'{tag[:-1]} {style.confidence}="{probability:.3f}">' for tag, probability in pairs]
        return tags

    def _wrap(
        self, firsts: Array, lasts: Array, tags: list[str], depth: Array | int, whole_words: bool = False
    ) -> None:
        """Put an element around each run of tokens."""
        starts, ends, depths = self.starts[firsts], self.ends[lasts], np.broadcast_to(depth, len(tags))
        holds_tags = np.searchsorted(self.tag_starts, starts) < np.searchsorted(self.tag_starts, ends)
        more = []
        for index in np.flatnonzero(holds_tags).tolist():
            block, tag = self.tagged.block_of[firsts[index]], tags[index]
            base = self.bases[block]
            parts = _fit(self.markups[block], int(starts[index]) - base, int(ends[index]) - base, whole_words)
            starts[index], ends[index] = base + parts[0][0], base + parts[0][1]
            if len(parts) > 1:
                name, space, attributes = tag[:-1].partition(" ")
                letters = "I" + "M" * (len(parts) - 2) + "F"
                tags[index], *others = [f'{name} part="{letter}"{space}{attributes}>' for letter in letters]
                more += [(base + a, base + b, depths[index], t) for (a, b), t in zip(parts[1:], others, strict=True)]
        if more:
            *columns, others = zip(*more, strict=True)
            starts, ends, depths = np.concatenate([[starts, ends, depths], columns], axis=1)
            tags += others
        if prefix := self.markups[0].prefix:
            tags = [f"<{prefix}{tag[1:]}" for tag in tags]
        end_tags = {tag: f"</{tag[1:-1].partition(' ')[0]}>" for tag in set(tags)}
        self.insert(starts, tags, depths)
        self.insert(ends, [end_tags[tag] for tag in tags], -depths)

    def _result(self) -> bytes:
        xml = "".join([markup.xml for markup in self.markups])
        places = np.concatenate(self.places)
        order = np.lexsort((np.concatenate(self.orders), places))
        pieces = [""] * (2 * len(order) + 1)
        pieces[::2] = [xml[start:end] for start, end in pairwise([0, *places[order].tolist(), len(xml)])]
        pieces[1::2] = np.array(self.strings, object)[order].tolist()
        data = "".join(pieces).encode("utf-8", "replace")
        for stand_in, reference in _REFERENCES.items():
            data = data.replace(stand_in.encode(), reference.encode())
        return data


def _fit(markup: Markup, start: int, end: int, whole_words: bool) -> list[tuple[int, int]]:
    """The well-formed stretches of markup that cover a range."""
    tags = markup.tags
    first, last = bisect_left(tags, (start,)), bisect_left(tags, (end,))
    closed: list[tuple[int, int, int]] = []  # tags in the range whose partners are outside it
    opened: list[tuple[int, int, int]] = []
    for tag in tags[first:last]:
        if tag[2] == OPENS:
            opened.append(tag)
        elif tag[2] == CLOSES:
            opened.pop() if opened else closed.append(tag)
    for _, tag in zip(list(closed), _reachable(markup, first - 1, start, -1, whole_words), strict=False):
        start = tag[0]
        closed.pop(0)
    for _, tag in zip(list(opened), _reachable(markup, last, end, 1, whole_words), strict=False):
        end = tag[1]
        opened.pop()
    edges = [start, *(edge for tag in closed + opened for edge in tag[:2]), end]
    return [part for a, b in zip(edges[::2], edges[1::2], strict=True) if (part := _trimmed(markup, a, b))]


def _reachable(markup: Markup, index: int, edge: int, step: int, whole_words: bool) -> Iterator[tuple[int, int, int]]:
    """Going left or right from `edge` over markup alone, the tags of the elements that hold it."""
    depth = 0
    while 0 <= index < len(markup.tags):
        tag = start, end, kind = markup.tags[index]
        between = markup.xml[edge:start] if step > 0 else markup.xml[end:edge]
        if between if whole_words else between.strip():
            return
        depth += kind * step
        if depth < 0:
            yield tag
            depth = 0
        index, edge = index + step, end if step > 0 else start


def _trimmed(markup: Markup, start: int, end: int) -> tuple[int, int] | None:
    """The range without spaces at its edges, or None if it holds no text."""
    inner = markup.tags[bisect_left(markup.tags, (start,)) : bisect_left(markup.tags, (end,))]
    edges = [start, *(edge for tag in inner for edge in tag[:2]), end]
    if not any(markup.xml[a:b].strip() for a, b in zip(edges[::2], edges[1::2], strict=True)):
        return None
    stretch = markup.xml[start:end]
    return end - len(stretch.lstrip()), start + len(stretch.rstrip())
