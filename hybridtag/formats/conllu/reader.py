"""CoNLL-U in: its words and sentences, with the lines that they came from."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from hybridtag.core.batch import Block
from hybridtag.core.files import StrPath, read_lines
from hybridtag.formats import metadata
from hybridtag.formats.conllu.line_syntax import COLUMNS, FORM, NEW_DOCUMENT, Lines, Parsed, parse, split_sentences
from hybridtag.formats.conllu.spacing import glued_words, is_plain, respaced
from hybridtag.formats.conllu.writer import SENTENCE_TEXT
from hybridtag.formats.passages import (
    BLOCK_SIZE,
    PARAGRAPH_BREAK,
    ReadOptions,
    Record,
    document_name,
    given_block,
    passages,
)

_NEW_PARAGRAPH = re.compile(r"^#\s*newpar\b", re.MULTILINE)


def read(path: StrPath, reading: ReadOptions) -> Iterator[Record]:
    document: tuple[int, str, list[tuple[str, str]]] = (0, document_name(path), [])

    def document_of(sentence: Lines) -> tuple[int, str, list[tuple[str, str]]]:
        """Its number, id and metadata. Metadata opens a document too, as where files were joined with `cat`."""
        nonlocal document
        comments = sentence.comments
        if "newdoc" in (joined := "".join(comments)) or "meta::" in joined:
            openers = [(at, found) for at, found in enumerate(map(NEW_DOCUMENT.match, comments)) if found]
            at, opener = openers[-1] if openers else (0, None)
            meta = metadata.from_comments(comments[at:])
            if opener or (meta and (is_first or "lang" in dict(meta))):
                number = document[0] + max(len(openers), not is_first)
                document = (number, (opener and opener[1]) or document_name(path, number or None), meta)
        return document

    is_first = True
    lines = read_lines(path, reading.encoding, reading.on_read, go_on=True)
    for (_, name, meta), group in groupby(split_sentences(path, lines), document_of):
        is_first = False
        yield passages(name, _blocks(path, group), meta)


def _blocks(path: StrPath, sentences: Iterable[Lines]) -> Iterator[tuple[Block, list[tuple[str, str]], int]]:
    """Blocks, each with the comments and the rows of its sentences."""
    forms: list[str] = []
    gaps: dict[int, str] = {}
    starts: list[int] = []
    source: list[tuple[str, str]] = []
    size = 0
    for sentence in sentences:
        comments, parsed, glued = _mended(path, sentence)
        rows = "\n".join(parsed.rows)
        if forms and "newpar" in comments and _NEW_PARAGRAPH.search(comments):
            gaps[len(forms) - 1] = PARAGRAPH_BREAK
        if size > 12 * BLOCK_SIZE:  # a row is about a dozen times as long as its word
            yield given_block(forms, gaps, starts), source, size
            forms, gaps, starts, source, size = [], {}, [], [], 0
        before = len(forms)
        starts.append(before)
        forms += parsed.columns[FORM]
        for word in glued:
            gaps[before + word] = ""
        size += len(comments) + len(rows)
        source.append((comments, rows))
    yield given_block(forms, gaps, starts), source, size


def _mended(path: StrPath, sentence: Lines) -> tuple[str, Parsed, list[int]]:
    """A sentence's comments and rows, which agree on its text, and its glued words.

    A text with other words is kept as `text_orig`.
    """
    parsed, comments = parse(path, sentence), "\n".join([*sentence.comments, ""])
    text = found[1].strip() if (found := SENTENCE_TEXT.search(comments)) else None
    glued = glued_words(parsed)
    if not parsed.rows or is_plain(parsed, glued, text):
        return comments, parsed, glued
    rows, written = respaced(parsed, text)
    if written is not None:
        comments = SENTENCE_TEXT.sub(r"# text_orig =\1", comments) + f"# text = {written}\n"
    parsed = parse(path, sentence._replace(rows=rows, names=(*COLUMNS, *sentence.added)))
    return comments, parsed, glued_words(parsed)
