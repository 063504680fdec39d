"""Vertical files for Sketch Engine and CWB: one token a line, between structure lines such as `<doc>` and `<s>`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from hybridtag.batch import Block, Tag, Words
from hybridtag.errors import InputError
from hybridtag.files import BadLine, StrPath, read_lines
from hybridtag.formats.escaping import escape, escape_each, escape_value, unescape
from hybridtag.formats.joining import Draft
from hybridtag.formats.passages import (
    BLOCK_SIZE,
    MAX_BLOCK_SIZE,
    PARAGRAPH_BREAK,
    Reading,
    Record,
    document_name,
    given_block,
    likely_sentence_starts,
    passages,
)
from hybridtag.formats.pieces import Column, Pieces, cells, constant, join, numbers
from hybridtag.formats.tagged import Tagged, probability_column

_STRUCTURE = re.compile(r"\s*<(?:(/?)([^\W\d][\w.:-]*)(?:\s[^\t]*|/)?|[?!][^\t]*)>\s*")
_ID = re.compile(r"""\s(?:xml:)?id\s*=\s*(["'])(.*?)\1""")
_DOCUMENTS = {"doc", "text"}
_PARAGRAPHS = {"p", "head", "div", *_DOCUMENTS}


class _Source(NamedTuple):
    words: str  # the first column as it was written, one token a line
    structure: dict[int, str]  # the lines before each token that has some, and those after the last


class _Stretch:
    """The lines of one block."""

    def __init__(self, document: tuple[int, str], in_sentence: bool) -> None:
        self.document = document  # its number and id
        self.words: list[str] = []
        self.structure: defaultdict[int, list[str]] = defaultdict(list)
        self.gaps: dict[int, str] = {}
        self.breaks: set[int] = set()
        self.marks_sentences = in_sentence
        self.error: InputError | None = None

    def add_structure(self, line: str, name: str | None) -> bool:
        """Take a structure line, or with no name a blank line, and tell whether it ends a sentence."""
        token = len(self.words)
        self.structure[token].append(line)
        if name is None or name == "s":
            self.marks_sentences = self.marks_sentences or name == "s" or token > 0
        elif name in _PARAGRAPHS:
            self.gaps[token - 1] = PARAGRAPH_BREAK
        else:
            if name == "g":
                self.gaps.setdefault(token - 1, "")
            return False
        self.breaks.add(token)
        return True

    def block(self, reading: Reading) -> tuple[Block, _Source, int]:
        if self.error:
            raise self.error
        self.gaps.pop(-1, None)
        written = "\n".join(self.words)
        forms = [unescape(word) for word in self.words] if "&" in written else self.words
        block = given_block(forms, self.gaps, self.breaks)
        if block.tokens and not self.marks_sentences:
            guessed = np.flatnonzero(likely_sentence_starts(block.tokens.starts, reading.cut(block.text)))
            block = given_block(forms, self.gaps, self.breaks.union(guessed.tolist()))
        structure = {token: "\n".join(lines) + "\n" for token, lines in self.structure.items()}
        return block, _Source(written, structure), sum(map(len, structure.values()))


def read(path: StrPath, reading: Reading) -> Iterator[Record]:
    stretches = _stretches(path, read_lines(path, reading.encoding, reading.on_read, go_on=True))
    for (_, name), group in groupby(((stretch.document, stretch) for stretch in stretches), itemgetter(0)):
        yield passages(name, (stretch.block(reading) for _, stretch in group))


def _stretches(path: StrPath, lines: Iterable[str]) -> Iterator[_Stretch]:
    stretch = _Stretch((0, document_name(path)), False)
    size, limit, in_sentence = 0, MAX_BLOCK_SIZE, False
    document_tag = None  # the first of `doc` and `text` that the file uses
    for number, line in enumerate(lines, 1):
        if (structure := _COMMON.get(line)) is None:
            word = line.partition("\t")[0].strip()
            if word and (word[0] != "<" or (structure := _structure(line)) is None):
                if size > limit:
                    yield stretch
                    stretch, size = _Stretch(stretch.document, in_sentence), 0
                stretch.words.append(word)
                if isinstance(line, BadLine):
                    stretch.error = stretch.error or line.error
                size, limit = size + len(word) + 1, MAX_BLOCK_SIZE
                continue
            if not word and line.strip() and not stretch.error:
                stretch.error = InputError("the first column is empty: write the word there", path, number)
        closing, name = structure or (False, None)
        if name in _DOCUMENTS and not closing and name == (document_tag := document_tag or name):
            count, given = stretch.document[0] + 1, _ID.search(line)
            document = (count, unescape(given[2]) if given else document_name(path, count))
            if stretch.words or stretch.document[0] or stretch.error:
                yield stretch
                stretch, size = _Stretch(document, False), 0
            stretch.document, in_sentence = document, False
        elif size > MAX_BLOCK_SIZE and (not closing or size > 2 * MAX_BLOCK_SIZE):
            yield stretch
            stretch, size = _Stretch(stretch.document, in_sentence), 0
        if name == "s":
            in_sentence = not closing
        size += 1 + len(line) // 8
        if stretch.add_structure(line, name):
            limit = BLOCK_SIZE
        if isinstance(line, BadLine):
            stretch.error = stretch.error or line.error
    if stretch.words or stretch.error or "".join(stretch.structure.get(0, ())).strip():
        yield stretch


def _structure(line: str) -> tuple[bool, str] | None:
    """Whether a structure line is an end tag, and its name."""
    found = _STRUCTURE.fullmatch(line)
    return (bool(found[1]), found[2] or "") if found else None


_COMMON = {line: _structure(line) for line in ("<s>", "</s>", "<g/>", "<p>", "</p>")}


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
    words: list[str] = []
    lines: list[str] = []
    rows: list[int] = []
    for passage, start in zip(tagged.passages, tagged.block_tokens.tolist(), strict=False):
        source: _Source = passage.source
        words += source.words.split("\n") if source.words else []
        lines += source.structure.values()
        rows += [start + token for token in source.structure]
    return [Draft.of(join(len(tagged) + 1, [cells(lines, rows), cells(words), *_annotation(tagged)]))]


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
