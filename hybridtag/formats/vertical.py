"""Vertical files out, for Sketch Engine and CWB: one token a line, between structure lines such as `<s>`."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hybridtag.batch import Tag, Words
from hybridtag.formats.escaping import escape, escape_each, escape_value
from hybridtag.formats.joining import Draft
from hybridtag.formats.pieces import Column, Pieces, cells, constant, join, lines, numbers
from hybridtag.formats.tagged import Tagged, probability_column


class Source(NamedTuple):
    """What is kept of a block of vertical input."""

    words: str  # the first column as it was written, with a newline after each token
    structure: dict[int, str]  # the lines before each token that has some, and those after the last


def write(tagged: Tagged) -> list[Draft]:
    edges, rows = [], []
    starts = tagged.block_tokens.tolist()
    for block, passage in enumerate(tagged.passages):
        if passage.first:
            edges.append(f'<doc id="{escape_value(passage.document)}">\n<p>\n')
            rows.append(starts[block])
        if passage.last:
            edges.append("</p>\n</doc>\n")
            rows.append(starts[block + 1])
    columns = [
        cells(edges, rows),
        constant("<s>\n", tagged.sentence_firsts),
        tagged.word_column(_forms),
        *_annotation(tagged),
        constant("</s>\n", tagged.sentence_lasts),
        constant("<g/>\n", np.flatnonzero(tagged.glued)),
        constant("</p>\n<p>\n", tagged.paragraph_gaps()[0]),
    ]
    return [Draft.of(join(len(tagged) + 1, columns))]


def annotate(tagged: Tagged) -> list[Draft]:
    """Write vertical input again: the same structure lines and words, with our columns."""
    sources: list[Source] = [passage.source for passage in tagged.passages]
    starts = zip(sources, tagged.block_tokens.tolist(), strict=False)
    rows = [start + token for source, start in starts for token in source.structure]
    structure = cells([each for source in sources for each in source.structure.values()], rows)
    words = lines("".join([source.words for source in sources]))
    return [Draft.of(join(len(tagged) + 1, [structure, words, *_annotation(tagged)]))]


def _annotation(tagged: Tagged) -> Iterator[Column]:
    batch = tagged.batch
    yield from (tagged.tag_column(_msd), tagged.word_column(_lemmas), tagged.tag_column(_ud_columns))
    yield tagged.iob_column(batch.entities._replace(names=[*map(escape, batch.entities.names)]), "\t", "\tO")
    yield tagged.iob_column(batch.compounds, "\t", "\tO")
    if tagged.writing.offsets:
        for offsets in tagged.offsets:
            yield from (constant("\t", tagged.every_token), numbers(offsets))
    if batch.confidence:
        yield probability_column(batch.confidence.probability[:, 0], "\t")
    yield constant("\n", tagged.every_token)


def _forms(words: Words, run: slice) -> Pieces:
    return Pieces.of(escape_each(words.form[run]))


def _msd(tag: Tag) -> str:
    return "\t" + escape(tag.msd)


def _lemmas(words: Words, run: slice) -> Pieces:
    return Pieces.of(escape_each([lemma or "_" for lemma in words.lemma[run]]), "\t")


def _ud_columns(tag: Tag) -> str:
    return escape(f"\t{tag.upos}\t{tag.feats}")
