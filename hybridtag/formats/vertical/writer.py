"""Vertical files out, for Sketch Engine and CWB: one token a line, between structure lines such as `<s>`."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hybridtag.core.batch import Tag, Words
from hybridtag.formats import metadata
from hybridtag.formats.passages import Passage
from hybridtag.formats.writing.joining import Draft, split_after
from hybridtag.formats.writing.pieces import Column, Pieces, cells, constant, join, lines, numbers
from hybridtag.formats.writing.tagged import Tagged, probability_column
from hybridtag.text.escaping import escape, escape_each, escape_lines, unescape

MAX_LINE_BYTES = 4095  # CWB's limit, less the line's end
# A stretch of escaped text that fits a line, at up to seven bytes a character.
_PART = re.compile(r"(?:&#?\w{1,5};|.){1,400}")


class VerticalSource(NamedTuple):
    """What is kept of a block of vertical input."""

    words: str  # the first column as it was written, with a newline after each token
    structure: dict[int, str]  # the lines before each token that has some, and those after the last
    rows: Sequence[str] = ()  # each token's whole line, on request


def write(tagged: Tagged) -> list[Draft]:
    edges, rows = [], []
    starts = tagged.block_tokens.tolist()
    for block, passage in enumerate(tagged.passages):
        if passage.first:
            edges.append(_document_lines(passage) + "<p>\n")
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
    return [_within_limit(join(len(tagged) + 1, columns), tagged)]


def documents(tagged: Tagged) -> list[str]:
    return split_after("</doc>\n", write(tagged))


def annotate(tagged: Tagged) -> list[Draft]:
    """Write vertical input again: the same structure lines and words, with our columns."""
    sources: list[VerticalSource] = [passage.source for passage in tagged.passages]
    starts = zip(sources, tagged.block_tokens.tolist(), strict=False)
    rows = [start + token for source, start in starts for token in source.structure]
    structure = cells([each for source in sources for each in source.structure.values()], rows)
    words = lines("".join([source.words for source in sources]))
    return [_within_limit(join(len(tagged) + 1, [structure, words, *_annotation(tagged)]), tagged)]


def _document_lines(passage: Passage) -> str:
    """The start tag of a document. Attributes that do not fit its line follow in parts, as `<meta>` lines."""
    tag, later = "<doc", []
    for name, value in metadata.as_attributes([("id", passage.document), *metadata.stated(passage)]).items():
        value = escape_lines(value)
        if len((longer := f'{tag} {name}="{value}"').encode()) < MAX_LINE_BYTES:
            tag = longer
        else:
            later += [f'<meta key="{name}" value="{part}"/>\n' for part in _PART.findall(value) or [""]]
    return "".join([tag, ">\n", *later])


def _within_limit(text: Pieces, tagged: Tagged) -> Draft:
    """`text` has a piece for each token: its line, with the structure lines around it."""
    long = np.flatnonzero(np.diff(text.bounds[:-1]) > MAX_LINE_BYTES).tolist()
    if not long:
        return Draft.of(text)
    pieces = [text.piece(row) for row in range(len(text.bounds) - 1)]
    for row in long:
        own = pieces[row].decode().split("\n")
        pieces[row] = "\n".join([_shortened(line, tagged) for line in own]).encode()
    return Draft(b"".join(pieces))


def _shortened(line: str, tagged: Tagged) -> str:
    """A line that is too long loses its lemma and norm. If that is not enough, its form is written in glued parts."""
    if len(line.encode()) <= MAX_LINE_BYTES or line.count("\t") < 6 or line.rstrip().endswith(">"):
        return line
    form, msd, _, upos, feats, entity, compound, *rest = line.split("\t")
    offsets = tagged.writing.offsets
    if tagged.batch.normalised:
        rest[-3 if tagged.batch.trees else -1] = "_"
    fits = len("\t".join([form, msd, "_", upos, feats, entity, compound, *rest]).encode()) <= MAX_LINE_BYTES
    parts, rows = [form] if fits else _PART.findall(form), []
    start, last = map(int, rest[:2]) if offsets else (0, 0)
    for number, part in enumerate(parts, 1):
        if offsets:
            end = last if number == len(parts) else start + len(unescape(part))
            rest[:2], start = [str(start), str(end)], end
        rows.append("\t".join([part, msd, "_", upos, feats, entity, compound, *rest]))
        entity, compound = (re.sub("^B-", "I-", label) for label in (entity, compound))
    return "\n<g/>\n".join(rows)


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
    if batch.normalised:
        yield tagged.word_column(_norms)
    yield from tagged.tree_columns("\t", lambda deprel: "\t" + escape(deprel))
    yield constant("\n", tagged.every_token)


def _forms(words: Words, run: slice) -> Pieces:
    return Pieces.of_run(words.form, run, escape_each)


def _msd(tag: Tag) -> str:
    return "\t" + escape(tag.msd)


def _lemmas(words: Words, run: slice) -> Pieces:
    return Pieces.of_run(words.lemma, run, lambda lemmas: escape_each([lemma or "_" for lemma in lemmas]), "\t")


def _norms(words: Words, run: slice) -> Pieces:
    """A standard word is its own norm, so that one query finds every spelling."""
    norms = [norm or form for norm, form in zip(words.norm[run], words.form[run], strict=True)]
    return Pieces.of(escape_each(norms), "\t")


def _ud_columns(tag: Tag) -> str:
    return escape(f"\t{tag.upos}\t{tag.feats}")
