"""Vertical files in: their words, and the structure lines between them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter

import numpy as np

from hybridtag.core.batch import Block
from hybridtag.core.files import BadLine, StrPath, read_lines
from hybridtag.errors import InputError
from hybridtag.formats.passages import (
    BLOCK_SIZE,
    MAX_BLOCK_SIZE,
    PARAGRAPH_BREAK,
    ReadOptions,
    Record,
    document_name,
    given_block,
    likely_sentence_starts,
    passages,
)
from hybridtag.formats.vertical.writer import VerticalSource
from hybridtag.text.escaping import unescape

_TAG = re.compile(r"\s*<(?:(/?)([^\W\d][\w.:-]*)(?:\s.*|/)?|[?!].*)>\s*")
_ATTRIBUTE = re.compile(r"""\s([^\s=<>"']++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"'>]++))""")
_DOCUMENTS = {"doc", "text"}
_PARAGRAPHS = {"p", "head", "div", *_DOCUMENTS}
_DESCRIBING = {"meta", *_DOCUMENTS}
_USUAL = {"s", "g", "corpus", *_PARAGRAPHS}


class _VerticalDocument:
    """Its attributes are those of its start tag, and of a `<text>` or `<meta>` line before its first word."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._values: dict[str, list[str]] = {}

    def add(self, tag: str, line: str) -> None:
        pairs = [(name, unescape(double or single or bare)) for name, double, single, bare in _ATTRIBUTE.findall(line)]
        if tag != "meta":
            for name, value in pairs:
                self._values.setdefault(name, [value])
        elif [name for name, _ in pairs] == ["key", "value"]:
            self._values.setdefault(pairs[0][1], []).append(pairs[1][1])

    def passages(self, blocks: Iterable[tuple[Block, VerticalSource, int]]) -> Record:
        meta = {name: "".join(parts) for name, parts in self._values.items()}
        for name, in_xml in (("id", "xml:id"), ("lang", "xml:lang")):
            if in_xml in meta and name not in meta:
                meta[name] = meta.pop(in_xml)
        return passages(meta.pop("id", self.name), blocks, meta.items())


class _Stretch:
    """The lines of one block."""

    def __init__(self, document: _VerticalDocument, in_sentence: bool) -> None:
        self.document = document
        self.words: list[str] = []
        self.rows: list[str] = []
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

    def block(self, reading: ReadOptions) -> tuple[Block, VerticalSource, int]:
        if self.error:
            raise self.error
        self.gaps.pop(-1, None)
        written = "\n".join([*self.words, ""])
        forms = [unescape(word).strip() or word for word in self.words] if "&" in written else self.words
        block = given_block(forms, self.gaps, self.breaks)
        if block.tokens and not self.marks_sentences:
            guessed = np.flatnonzero(likely_sentence_starts(block.tokens.starts, reading.cut(block.text)))
            block = given_block(forms, self.gaps, self.breaks.union(guessed.tolist()))
        structure = {token: "\n".join(lines) + "\n" for token, lines in self.structure.items()}
        source = VerticalSource(written, structure, self.rows if reading.keeps_tags else ())
        return block, source, sum(map(len, structure.values()))


def read(path: StrPath, reading: ReadOptions) -> Iterator[Record]:
    stretches = _stretches(path, read_lines(path, reading.encoding, reading.on_read, go_on=True))
    for document, group in groupby(stretches, attrgetter("document")):
        yield document.passages(stretch.block(reading) for stretch in group)


def _stretches(path: StrPath, lines: Iterable[str]) -> Iterator[_Stretch]:
    file_name = document_name(path)
    stretch = _Stretch(_VerticalDocument(file_name), False)
    size, limit, in_sentence = 0, MAX_BLOCK_SIZE, False
    count, opening = 0, None  # how many documents have opened, and the stretch that opened the last
    document_tag = None  # the first of `doc` and `text` that the file uses
    for number, line in enumerate(lines, 1):
        word = line.partition("\t")[0].strip()
        if word and ("<" not in word or not (structure := _COMMON.get(line) or _structure(line))):
            if size > limit:
                yield stretch
                stretch, size = _Stretch(stretch.document, in_sentence), 0
            stretch.words.append(word)
            stretch.rows.append(line)
            if type(line) is BadLine:
                stretch.error = stretch.error or line.error
            size, limit = size + len(word) + 1, MAX_BLOCK_SIZE
            continue
        if not word and not (structure := _structure(line)) and line.strip() and not stretch.error:
            stretch.error = InputError("the first column is empty: write the word there", path, number)
        closing, name = structure or (False, None)
        if name in _DOCUMENTS and not closing and name == (document_tag := document_tag or name):
            count += 1
            document = _VerticalDocument(f"{file_name}.{count}")
            if stretch.words or count > 1 or stretch.error:
                yield stretch
                stretch, size = _Stretch(document, False), 0
            stretch.document, in_sentence, opening = document, False, stretch
        elif size > MAX_BLOCK_SIZE and (not closing or size > 2 * MAX_BLOCK_SIZE):
            yield stretch
            stretch, size = _Stretch(stretch.document, in_sentence), 0
        if name in _DESCRIBING and stretch is opening and not stretch.words:
            stretch.document.add(name, line)
            size = 0  # the document is given out with its first stretch, which must hold all of these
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
    """Whether a structure line is an end tag, and its name.

    A line with tabs may be a token such as `<b>` with its columns, unless it shows attributes or a usual name.
    """
    found = _TAG.fullmatch(line)
    if "\t" in line.strip():
        found = found or _TAG.fullmatch(line.lstrip().partition("\t")[0])
        is_comment = line.lstrip().startswith("<!--") and line.rstrip().endswith("-->")
        if found and not (found[2] in _USUAL or _ATTRIBUTE.search(found[0]) or is_comment):
            return None
    return (bool(found[1]), found[2] or "") if found else None


_COMMON = {line: _structure(line) for line in ("<s>", "</s>", "<g/>", "<p>", "</p>", "</doc>")}
