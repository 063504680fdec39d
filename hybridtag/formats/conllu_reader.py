"""CoNLL-U in: its words and sentences, with the lines that they came from."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple

from hybridtag.batch import Block
from hybridtag.errors import InputError
from hybridtag.files import MAX_LINE, BadLine, StrPath, read_lines
from hybridtag.formats.conllu import NO_SPACE
from hybridtag.formats.passages import (
    BLOCK_SIZE,
    PARAGRAPH_BREAK,
    Reading,
    Record,
    document_name,
    given_block,
    passages,
)

MAX_SENTENCE_LINES = 100_000

_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b(?:\s*id\s*=\s*(.*\S))?")
_NEW_PARAGRAPH = re.compile(r"#\s*newpar\b")
_MORE_COLUMNS = re.compile(r"# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC ")
_OTHER_ID = re.compile(r"[0-9]{1,9}(?:-([0-9]{1,9})|\.[0-9]+)")


class _Sentence(NamedTuple):
    document: tuple[int, str]  # its number and id
    line: int
    comments: list[str]
    rows: list[str]
    error: InputError | None


def read(path: StrPath, reading: Reading) -> Iterator[Record]:
    sentences = _sentences(path, read_lines(path, reading.encoding, reading.on_read, go_on=True))
    for (_, name), group in groupby(sentences, attrgetter("document")):
        yield passages(name, _blocks(path, group))


def _ten_columns(lines: Iterator[str]) -> Iterator[str]:
    """CoNLL-U Plus files, such as `.cupt`, lose the columns that they add."""
    first = next(lines, "")
    if _MORE_COLUMNS.match(first):
        lines = (line if isinstance(line, BadLine) else "\t".join(line.split("\t")[:10]) for line in lines)
    return chain([first], lines)


def _sentences(path: StrPath, lines: Iterator[str]) -> Iterator[_Sentence]:
    document = (0, document_name(path))
    comments: list[str] = []
    rows: list[str] = []
    start, size, error = 0, 0, None
    for number, line in enumerate(_ten_columns(lines), 1):
        bad = line.error if type(line) is BadLine else None
        # The second test is for files joined with `cat`, which may hold a byte order mark at each seam.
        if "0" <= line < ":" or ((line := line.lstrip(" \t\ufeff")) and line[0] != "#"):
            if not rows:
                start = number
            rows.append(line)
        else:
            if rows:
                yield _Sentence(document, start, comments, rows, error)
                comments, rows, size, error = [], [], 0, None
            if line and not _MORE_COLUMNS.match(line):
                comments.append(line)
                if found := _NEW_DOCUMENT.match(line):
                    document = (document[0] + 1, found[1] or document_name(path, document[0] + 1))
        size, error = size + len(line), error or bad
        if len(rows) + len(comments) > MAX_SENTENCE_LINES or size > MAX_LINE:
            message = f"a sentence is over {MAX_SENTENCE_LINES:,} lines or {MAX_LINE:,} characters: add blank lines"
            yield _Sentence(document, start, [], [], InputError(message, path, number))
            comments, rows, size, error = [], [], 0, None
    if rows or comments:
        yield _Sentence(document, start, comments, rows, error)


def _blocks(path: StrPath, sentences: Iterable[_Sentence]) -> Iterator[tuple[Block, list[tuple[str, str]], int]]:
    """Blocks, each with the comments and the rows of its sentences."""
    forms: list[str] = []
    gaps: dict[int, str] = {}
    starts: list[int] = []
    source: list[tuple[str, str]] = []
    size = 0
    for sentence in sentences:
        if sentence.error:
            raise sentence.error
        if forms and any(map(_NEW_PARAGRAPH.match, sentence.comments)):
            gaps[len(forms) - 1] = PARAGRAPH_BREAK
        if size > 12 * BLOCK_SIZE:  # a row is about a dozen times as long as its word
            yield given_block(forms, gaps, starts), source, size
            forms, gaps, starts, source, size = [], {}, [], [], 0
        starts.append(len(forms))
        comments = "".join([f"{comment}\n" for comment in sentence.comments])
        size += len(comments) + len("\n".join(sentence.rows))  # before any row is trimmed
        _add_words(path, sentence, forms, gaps)
        source.append((comments, "\n".join(sentence.rows)))
    yield given_block(forms, gaps, starts), source, size


def _add_words(path: StrPath, sentence: _Sentence, forms: list[str], gaps: dict[int, str]) -> None:
    """Check the rows and take their words. Other rows are written again as they are, so they are trimmed."""
    before, word = len(forms), 1
    for line, row in enumerate(sentence.rows, sentence.line):
        fields = row.split("\t")
        if len(fields) != 10 and row.rstrip().count("\t") != 9:
            message = f"expected 10 columns with tabs between them, found {len(fields)}"
            raise InputError(f"{message}: correct the line, or name the file's format with --from", path, line)
        if fields[0] == f"{word}":
            if not fields[1].strip():
                raise InputError("the FORM column is empty: write the word there", path, line)
            if NO_SPACE in fields[9]:
                gaps[len(forms)] = ""
            forms.append(fields[1])
            word += 1
        elif other := _OTHER_ID.fullmatch(fields[0]):
            sentence.rows[line - sentence.line] = row.rstrip()
            if other[1] and NO_SPACE in fields[9] and 0 < int(other[1]) < len(sentence.rows):
                gaps[before + int(other[1]) - 1] = ""
        else:
            message = f"expected word number {word}, found '{fields[0][:20]}'"
            raise InputError(f"{message}: number each sentence from 1, and end it with a blank line", path, line)
    if sentence.rows and (len(forms) == before or next(reversed(gaps), -1) >= len(forms)):
        raise InputError("a multiword token or empty node lacks its words: add them", path, sentence.line)
