"""A tagged batch with its passages, and the views of it that several writers share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, ranges
from hybridtag.core.batch import Batch, Sense, Spans, Tag, Words
from hybridtag.core.span_columns import span_texts
from hybridtag.formats.passages import BLANK_LINE, Passage
from hybridtag.formats.writing.mentions import Unsettled, WriteRows
from hybridtag.formats.writing.pieces import Column, Pieces, choice, constant, numbers
from hybridtag.formats.writing.word_columns import sense_column, tag_column, word_column


class WriteOptions(NamedTuple):
    """How to write."""

    offsets: bool = False
    several: bool = False  # the output may hold more than one document
    model: str = ""
    fragment: bool = False  # HTML goes inside another page
    tei_profile: str | None = None


@dataclass
class Tagged:
    batch: Batch
    passages: Sequence[Passage]  # one per block
    writing: WriteOptions
    number: int | None = 1  # of its first passage, among those of the output; None if each is an output of its own

    def __len__(self) -> int:
        return len(self.batch.word)

    @property
    def numbers(self) -> Sequence[int]:
        """That of each passage among those of its output."""
        count = len(self.passages)
        return [1] * count if self.number is None else range(self.number, self.number + count)

    @cached_property
    def every_token(self) -> Array:
        return np.arange(len(self), dtype=np.int32)

    @property
    def sentence_firsts(self) -> Array:
        return self.batch.tokens.sentences[:-1]

    @cached_property
    def sentence_lasts(self) -> Array:
        return self.batch.tokens.sentences[1:] - 1

    @cached_property
    def block_tokens(self) -> Array:
        """[blocks + 1] token bounds."""
        return np.asarray(self.batch.tokens.sentences[self.batch.block_sentences])

    def blocks_of(self, tokens: Array) -> Array:
        return np.asarray(self.block_tokens[1:].searchsorted(tokens, "right"))

    @cached_property
    def glued(self) -> Array:
        """[tokens] whether the document's next token follows without a space."""
        starts, ends, _ = self.batch.tokens
        glued = np.zeros(len(self), bool)
        glued[:-1] = ends[:-1] == starts[1:]
        filled = np.flatnonzero(np.diff(self.block_tokens))
        lasts = self.block_tokens[filled + 1] - 1
        goes_on = np.array([passage.glued for passage in self.passages], bool)[filled]
        glued[lasts] = goes_on & (ends[lasts] == self.batch.block_offsets[filled + 1])
        return glued

    @cached_property
    def offsets(self) -> tuple[Array, Array]:
        """[tokens] starts and ends in the document."""
        shift = self._shifts.repeat(np.diff(self.block_tokens))
        return self.batch.tokens.starts + shift, self.batch.tokens.ends + shift

    def span_offsets(self, spans: Spans) -> tuple[Array, Array]:
        """[spans] starts and ends in the document."""
        shift = self._shifts[self.blocks_of(spans.starts)]
        return self.batch.tokens.starts[spans.starts] + shift, self.batch.tokens.ends[spans.ends - 1] + shift

    @cached_property
    def _shifts(self) -> Array:
        """[blocks] what turns an offset in the batch into one in the document."""
        offsets = np.array([passage.offset for passage in self.passages], np.int64)
        return np.asarray(offsets - self.batch.block_offsets[:-1])

    @cached_property
    def document_blocks(self) -> Array:
        """[documents + 1] block bounds. The first may have begun in an earlier batch, and the last may go on."""
        return np.flatnonzero([True, *[passage.last for passage in self.passages[:-1]], True])

    def entity_columns(self) -> tuple[list[int], list[int], list[str], list[str | None]]:
        """The entities' starts and ends in their documents, their texts and their values."""
        batch, spans = self.batch, self.batch.entities
        starts, ends = self.span_offsets(spans)
        return starts.tolist(), ends.tolist(), span_texts(batch.text, batch.tokens, spans), batch.values(spans)

    def mentions(self, rows: Sequence[Any], write: WriteRows) -> list[Unsettled]:
        """Those of each document, given a row for each entity."""
        mentions = self.batch.mentions(self.batch.entities)
        edges = self.batch.entities.starts.searchsorted(self.block_tokens[self.document_blocks]).tolist()
        return [Unsettled(mentions[first:last], rows[first:last], write) for first, last in pairwise(edges)]

    def paragraph_gaps(self) -> tuple[Array, Array]:
        """The tokens that a blank line follows, except at the end of a document, and where each such gap ends."""
        lasts, (starts, ends, _) = self.sentence_lasts, self.batch.tokens
        blocks = self.blocks_of(lasts)
        ends_block = lasts + 1 == self.block_tokens[blocks + 1]
        ends_document = ends_block & np.array([passage.last for passage in self.passages], bool)[blocks]
        gap_ends = np.where(ends_block, self.batch.block_offsets[blocks + 1], starts.take(lasts + 1, mode="clip"))
        # Nearly all gaps are one space, and the only blank line of that length is U+2029.
        wide = np.flatnonzero((gap_ends - ends[lasts] > ("\u2029" not in self.batch.text)) & ~ends_document)
        gaps = zip(ends[lasts[wide]].tolist(), gap_ends[wide].tolist(), strict=True)
        blank = wide[np.array([bool(BLANK_LINE.search(self.batch.text, *gap)) for gap in gaps], bool)]
        return lasts[blank], gap_ends[blank]

    def word_column(self, render: Callable[[Words, slice], Pieces], rows: Array | None = None) -> Column:
        """The word of each token, or of those in `rows`."""
        return word_column(self.batch.words, self.batch.word if rows is None else self.batch.word[rows], render, rows)

    def tag_column(self, render: Callable[[Tag], str], rows: Array | None = None) -> Column:
        return tag_column(self.batch.words, self.batch.word if rows is None else self.batch.word[rows], render, rows)

    def sense_column(self, render: Callable[[Sense], str]) -> Column:
        return sense_column(self.batch.words, self.batch.word_senses(), render)

    def tree_columns(self, lead: str, deprel: Callable[[str], str]) -> list[Column]:
        """Each token's head after `lead`, and its relation as `deprel` writes it. Nothing without trees."""
        if not (trees := self.batch.trees):
            return []
        relations = choice([*map(deprel, trees.names)], trees.deprels)
        return [constant(lead, self.every_token), numbers(trees.heads), relations]

    def iob_column(self, spans: Spans, prefix: str, outside: str) -> Column:
        """Each token's IOB2 label after `prefix`, or `outside`."""
        labels, inside = np.zeros(len(self), np.int32), ranges(spans.starts, spans.ends)
        labels[inside] = np.repeat(2 * spans.labels + 2, spans.ends - spans.starts)
        labels[spans.starts] -= 1
        pieces = _iob_labels(tuple(spans.names), prefix, outside)
        return Column(pieces, labels) if outside else Column(pieces, labels[inside], inside)


@lru_cache(1 << 6)
def _iob_labels(names: tuple[str, ...], prefix: str, outside: str) -> Pieces:
    return Pieces.of([outside, *[f"{prefix}{edge}-{name}" for name in names for edge in "BI"]])


def probability_column(probabilities: Array, lead: str, rows: Array | None = None, end: str = "") -> Column:
    return Column(_thousandths(lead, end), np.rint(probabilities * 1000).clip(0, 1000), rows)


@cache
def _thousandths(lead: str, end: str) -> Pieces:
    return Pieces.of([f"{value / 1000:.3f}" for value in range(1001)], lead, end)
