"""Vertical files in: their words, and the structure lines between them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

import numpy as np

from hybridtag.batch import Block
from hybridtag.errors import InputError
from hybridtag.files import BadLine, StrPath, read_lines
from hybridtag.formats.escaping import unescape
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
from hybridtag.formats.vertical import Source

_STRUCTURE = re.compile(r"\s*<(?:(/?)([^\W\d][\w.:-]*)(?:\s[^\t]*|/)?|[?!][^\t]*)>\s*")
_ID = re.compile(r"""\s(?:xml:)?id\s*=\s*(["'])(.*?)\1""")
_DOCUMENTS = {"doc", "text"}
_PARAGRAPHS = {"p", "head", "div", *_DOCUMENTS}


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

    def block(self, reading: Reading) -> tuple[Block, Source, int]:
        if self.error:
            raise self.error
        self.gaps.pop(-1, None)
        written = "\n".join([*self.words, ""])
        forms = [unescape(word) for word in self.words] if "&" in written else self.words
        block = given_block(forms, self.gaps, self.breaks)
        if block.tokens and not self.marks_sentences:
            guessed = np.flatnonzero(likely_sentence_starts(block.tokens.starts, reading.cut(block.text)))
            block = given_block(forms, self.gaps, self.breaks.union(guessed.tolist()))
        structure = {token: "\n".join(lines) + "\n" for token, lines in self.structure.items()}
        return block, Source(written, structure), sum(map(len, structure.values()))


def read(path: StrPath, reading: Reading) -> Iterator[Record]:
    stretches = _stretches(path, read_lines(path, reading.encoding, reading.on_read, go_on=True))
    for (_, name), group in groupby(((stretch.document, stretch) for stretch in stretches), itemgetter(0)):
        yield passages(name, (stretch.block(reading) for _, stretch in group))


def _stretches(path: StrPath, lines: Iterable[str]) -> Iterator[_Stretch]:
    stretch = _Stretch((0, document_name(path)), False)
    size, limit, in_sentence = 0, MAX_BLOCK_SIZE, False
    document_tag = None  # the first of `doc` and `text` that the file uses
    for number, line in enumerate(lines, 1):
        word, structure = line.partition("\t")[0].strip(), None
        if word and ("<" not in word or (structure := _COMMON.get(line) or _structure(line)) is None):
            if size > limit:
                yield stretch
                stretch, size = _Stretch(stretch.document, in_sentence), 0
            stretch.words.append(word)
            if type(line) is BadLine:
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
        if type(line) is BadLine:
            stretch.error = stretch.error or line.error
    if stretch.words or stretch.error or "".join(stretch.structure.get(0, ())).strip():
        yield stretch


def _structure(line: str) -> tuple[bool, str] | None:
    """Whether a structure line is an end tag, and its name."""
    found = _STRUCTURE.fullmatch(line)
    return (bool(found[1]), found[2] or "") if found else None


_COMMON = {line: _structure(line) for line in ("<s>", "</s>", "<g/>", "<p>", "</p>")}
