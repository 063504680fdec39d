"""Weaving our elements into markup, for TEI and HTML.

The markup's own elements are never moved or split. Where one of ours would cross one of them, ours reaches out over
neighbouring tags, as in `<w><hi>Beo</hi>grad</w>`, or else is written in parts. It is written in parts, too, around an
element that it may not hold, and is left out where it may not stand.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, bounds, ranges
from hybridtag.core.batch import Tag, Words
from hybridtag.formats.passages import Passage
from hybridtag.formats.writing.markup import PC, PHRASE, WORD, Fitter, Markup, plainly_fits, stand_ins, with_references
from hybridtag.formats.writing.pieces import Column, Pieces, cells, choice, constant, join
from hybridtag.formats.writing.spans import WrittenSpans
from hybridtag.formats.writing.tagged import Tagged, probability_column

_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")  # and the carriage return
# At one place, what is inserted comes in rising order: end tags have it below zero, and start tags above.
_PARAGRAPH, AFTER_SENTENCE, _SENTENCE, SENTENCE_END, _FIRST_SPAN = range(1, 6)
_MASKS = {"w": WORD, "pc": PC}  # any other element is a phrase


class Style(NamedTuple):
    """The names and attributes of our elements. Each attribute comes after a space."""

    sentence: tuple[str, str]
    spans: Callable[[WrittenSpans], list[Column]]  # their names, and then their attributes
    word_name: Callable[[Tag], str]
    lemmas: Callable[[Words, slice], Pieces]  # a word's first attributes
    tag: Callable[[Tag], str]  # and the others
    confidence: str  # the attribute's name


# From an element's name, its number of parts and a key that is unique in the file: the attributes that link its parts.
Links = Callable[[str, int, str], list[str]]


def plain_loom(tagged: Tagged, opening: Callable[[Passage, int], str], closing: str) -> "Loom":
    """Documents without markup, as paragraphs between `opening(first passage, its number)` and `closing`."""
    passages, edges = tagged.passages, tagged.batch.block_offsets
    text = stand_ins(_NOT_XML.sub(" ", tagged.batch.text))
    befores = [
        opening(each, number) + "<p>" if each.first else ""
        for each, number in zip(passages, tagged.numbers, strict=True)
    ]
    blocks = [
        f"{before}{text[start:end]}</p>{closing}" if passage.last else before + text[start:end]
        for passage, before, (start, end) in zip(passages, befores, pairwise(edges.tolist()), strict=True)
    ]
    starts = bounds([*map(len, blocks)])[:-1] + np.array([*map(len, befores)])
    loom = Loom(tagged, Markup("".join(blocks), ranges(starts, starts + np.diff(edges))), tagged.numbers)
    lasts, gap_ends = tagged.paragraph_gaps()
    loom.insert(loom.ends[lasts], -_PARAGRAPH, ["</p>"])
    loom.insert(loom.places[gap_ends - 1] + 1, _PARAGRAPH, ["<p>"])
    return loom


def given_loom(tagged: Tagged, links: Links) -> "Loom":
    """Documents whose passages have their markup."""
    markups: list[Markup] = [passage.source for passage in tagged.passages]
    bases = np.cumsum([0, *(len(markup.xml) for markup in markups)])
    whole = Markup(
        "".join([markup.xml for markup in markups]),
        _gathered([markup.places for markup in markups], bases),
        _gathered([markup.tags for markup in markups], np.outer(bases, [1, 1, 0])),
        _gathered([markup.words for markup in markups], np.column_stack([tagged.block_tokens, bases, bases, bases])),
        _gathered([markup.sentences for markup in markups], tagged.batch.block_sentences),
        markups[0].prefix,
    )
    return Loom(tagged, whole, [markup.number for markup in markups], _Crossings(markups, bases.tolist(), links))


class _Crossings(NamedTuple):
    """What it takes to write an element in parts."""

    markups: Sequence[Markup]  # of the blocks
    bases: list[int]  # where each starts in the whole
    links: Links


class _Insertion(NamedTuple):
    places: Array
    orders: Array | int
    columns: Sequence[Column | str]  # with a cell for each place, or the same string for all


class Loom:
    """A batch's markup as one string, and what is to be inserted into it: sentences, then spans, then words."""

    def __init__(
        self, tagged: Tagged, markup: Markup, numbers: Sequence[int], crossings: _Crossings | None = None
    ) -> None:
        """`numbers` has that of each block among the blocks of its file."""
        self.tagged, self.numbers, self._crossings = tagged, numbers, crossings
        self.xml, self.places, self.tags, self.given, self.given_sentences, self.prefix, _ = markup
        tokens = tagged.batch.tokens
        self.starts, self.ends = self.places[tokens.starts], self.places[tokens.ends - 1] + 1
        np.minimum.at(self.starts, self.given[:, 0], self.given[:, 1])
        np.maximum.at(self.ends, self.given[:, 0], self.given[:, 3])
        self.insertions: list[_Insertion] = []
        self._word_depth = _FIRST_SPAN

    def insert(self, places: Array, orders: Array | int, columns: Sequence[Column | str]) -> None:
        self.insertions.append(_Insertion(places, orders, columns))

    def add_sentences(self, style: Style, ids: Column | None = None) -> Array:
        """`ids` has an attribute for each sentence. Tells which sentences have an element."""
        tagged = self.tagged
        new = np.delete(np.arange(len(tagged.sentence_firsts)), self.given_sentences)
        name, attributes = (constant(each, new) for each in style.sentence)
        firsts, lasts = tagged.sentence_firsts[new], tagged.sentence_lasts[new]
        has_element = np.ones(len(tagged.sentence_firsts), bool)
        has_element[new] = self._wrap(firsts, lasts, name, attributes, _SENTENCE, ids=ids and _some(ids, new)) >= 0
        return has_element

    def add_spans(self, style: Style, written: WrittenSpans) -> None:
        if count := len(written.spans.starts):
            names, *attributes = style.spans(written)
            firsts, lasts = written.spans.starts, written.spans.ends - 1
            self._wrap(firsts, lasts, names, cells(join(count, attributes)), _FIRST_SPAN + np.arange(count))
            self._word_depth += count

    def add_words(
        self, style: Style, more: Sequence[Column], ids: Column | None = None, joins: Column | None = None
    ) -> Array:
        """`more` has further attributes, and `ids` and `joins` those for new words alone. Tells their ends, or -1."""
        tagged = self.tagged
        columns = [tagged.word_column(style.lemmas), tagged.tag_column(style.tag), *more]
        if confidence := tagged.batch.confidence:
            probabilities = confidence.probability[:, 0].astype(float)
            columns.append(probability_column(probabilities, f' {style.confidence}="', end='"'))
        attributes, new = join(len(tagged), columns), np.delete(tagged.every_token, self.given[:, 0])
        names, ends = tagged.tag_column(style.word_name, new), self.ends.copy()
        ends[new] = self._wrap(
            new,
            new,
            names,
            Column(attributes, new),
            self._word_depth,
            WORD | PC,
            *(each and _some(each, new) for each in (ids, joins)),
        )
        self.insert(self.given[:, 2], 0, [Column(attributes, self.given[:, 0])])
        return np.asarray(ends)

    def _wrap(
        self,
        firsts: Array,
        lasts: Array,
        names: Column,
        attributes: Column,
        depth: Array | int,
        masks: int = PHRASE,
        ids: Column | None = None,
        joins: Column | None = None,
    ) -> Array:
        """Put an element around each run of tokens. `masks` joins those of all the elements.

        Only an element's first part has its id, and only the last its join. Tells where that ends, or -1 for no room.
        """
        starts, ends = self.starts[firsts], self.ends[lasts]
        crossing = np.flatnonzero(~plainly_fits(self.tags, starts, ends, masks)) if len(self.tags) else firsts[:0]
        links: list[Column] = []
        last_ends = ends
        if len(crossing):
            parts, linking = self._parts(crossing, firsts, lasts, names)
            counts = np.ones(len(starts), int)
            counts[crossing] = [*map(len, parts)]
            element = np.repeat(np.arange(len(starts)), counts)
            starts, ends, depth = starts[element], ends[element], np.broadcast_to(depth, len(counts))[element]
            names, attributes = _some(names, element), _some(attributes, element)
            is_fitted = np.isin(element, crossing)
            starts[is_fitted], ends[is_fitted] = np.concatenate(parts).T
            links = [choice(["", *linking], np.cumsum(is_fitted) * is_fitted)]
            last_ends = np.full(len(counts), -1)
            np.maximum.at(last_ends, element, ends)
            ids = ids and _on_parts(ids, element, np.diff(element, prepend=-1))
            joins = joins and _on_parts(joins, element, np.diff(element, append=-1))
        prefix = self.prefix
        self.insert(starts, depth, [f"<{prefix}", names, *links, *filter(None, (joins, ids)), attributes, ">"])
        self.insert(ends, -depth, [f"</{prefix}", names, ">"])
        return np.asarray(last_ends)

    def _parts(self, crossing: Array, firsts: Array, lasts: Array, names: Column) -> tuple[list[Array], list[str]]:
        """Where the parts of each crossing element stand, and the attributes that link them."""
        assert self._crossings
        markups, bases, links = self._crossings
        parts, linking = [], []
        fitter = cache(lambda block: Fitter(markups[block]))
        counts: dict[tuple[int, str], int] = {}
        text, tokens = self.tagged.batch.text, self.tagged.batch.tokens
        for index, first, last in np.column_stack([crossing, firsts[crossing], lasts[crossing]]).tolist():
            block, name = int(self.tagged.blocks_of(first)), names.pieces.piece(names.choices[index]).decode()
            base, run = bases[block], slice(tokens.starts[first], tokens.ends[last])
            places = zip((self.places[run] - base).tolist(), text[run], strict=True)
            own = [place for place, character in places if not character.isspace()]
            start, end = int(self.starts[first]) - base, int(self.ends[last]) - base
            found = fitter(block).parts(start, end, own, _MASKS.get(name, PHRASE))
            parts.append(np.array(found, int).reshape(-1, 2) + base)
            if len(found) <= 1:
                linking += [""] * len(found)
                continue
            count = counts[block, name] = counts.get((block, name), 0) + 1
            linking += links(name, len(found), f"{name}.{self.numbers[block]}.{count}")
        return parts, linking

    def result(self) -> bytes:
        """A row for each insertion, after the markup since the one before."""
        order_range = 2 * (self._word_depth + 1)
        keys = np.concatenate([places * np.int64(order_range) + orders for places, orders, _ in self.insertions])
        order, rows = np.argsort(keys, kind="stable"), np.empty(len(keys), np.int32)
        rows[order] = np.arange(len(keys))
        places = np.concatenate([insertion.places for insertion in self.insertions])[order]
        table = [cells(Pieces.of_text(self.xml, np.concatenate([[0], places, [len(self.xml)]])))]
        for places, _, columns in self.insertions:
            own, rows = rows[: len(places)], rows[len(places) :]
            table += [constant(each, own) if isinstance(each, str) else each._replace(rows=own) for each in columns]
        return with_references(join(len(keys) + 1, table).view().tobytes())


def _gathered(tables: Sequence[Array], bases: Array) -> Array:
    """The blocks' tables as one, each counted from its block's row of `bases`."""
    return np.asarray(np.concatenate(tables) + np.repeat(bases[:-1], [*map(len, tables)], axis=0))


def _on_parts(column: Column, element: Array, chosen: Array) -> Column:
    """A cell for each part: its element's where `chosen` is not 0, and else empty."""
    parts = np.flatnonzero(chosen)
    return cells(join(len(element), [_some(column, element[parts])._replace(rows=parts)]))


def _some(column: Column, cells: Array) -> Column:
    return Column(column.pieces, column.choices[cells])
