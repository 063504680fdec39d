"""CoNLL-U in and out. Tagging a CoNLL-U file keeps its comments, multiword tokens, syntax and other MISC keys."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from hybridtag.batch import Block, Words
from hybridtag.errors import InputError
from hybridtag.files import MAX_LINE, BadLine, StrPath, read_lines
from hybridtag.formats.joining import SENTENCE_NUMBER, Draft
from hybridtag.formats.passages import (
    BLOCK_SIZE,
    PARAGRAPH_BREAK,
    Reading,
    Record,
    document_name,
    given_block,
    passages,
)
from hybridtag.formats.pieces import Column, Pieces, cells, choice, constant, join, numbers, word_column
from hybridtag.formats.tagged import Tagged, printable, probability_column, readings

MAX_SENTENCE_LINES = 100_000

_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b(?:\s*id\s*=\s*(.*\S))?")
_NEW_PARAGRAPH = re.compile(r"#\s*newpar\b")
_SENTENCE_ID = re.compile(r"^#\s*sent_id\s*=", re.MULTILINE)
_SENTENCE_TEXT = re.compile(r"^#\s*text\s*=", re.MULTILINE)
_MORE_COLUMNS = re.compile(r"# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC ")
_OTHER_ID = re.compile(r"[0-9]{1,9}(?:-([0-9]{1,9})|\.[0-9]+)")
_OUR_KEYS = ("NER=", "MWE=", "Confidence=", "Alternatives=")
_NO_SPACE = "SpaceAfter=No"
_ID_LINE = b"# sent_id = %b\n" % SENTENCE_NUMBER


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
        bad = line.error if isinstance(line, BadLine) else None
        # The second test is for files joined with `cat`, which may hold a byte order mark at each seam.
        if line[:1].isdigit() or ((line := line.lstrip(" \t\ufeff")) and line[0] != "#"):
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
        _add_words(path, sentence, forms, gaps)
        source.append(("".join([f"{comment}\n" for comment in sentence.comments]), "\n".join(sentence.rows)))
        size += sum(map(len, source[-1]))
    yield given_block(forms, gaps, starts), source, size


def _add_words(path: StrPath, sentence: _Sentence, forms: list[str], gaps: dict[int, str]) -> None:
    before = len(forms)
    for line, row in enumerate(sentence.rows, sentence.line):
        fields = row.split("\t")
        if len(fields) != 10 and row.rstrip().count("\t") != 9:
            message = f"expected 10 columns with tabs between them, found {len(fields)}"
            raise InputError(f"{message}: correct the line, or name the file's format with --from", path, line)
        if fields[0] == str(len(forms) - before + 1):
            if not fields[1].strip():
                raise InputError("the FORM column is empty: write the word there", path, line)
            if _NO_SPACE in fields[9]:
                gaps[len(forms)] = ""
            forms.append(fields[1])
        elif other := _OTHER_ID.fullmatch(fields[0]):
            if other[1] and _NO_SPACE in fields[9] and 0 < int(other[1]) < len(sentence.rows):
                gaps[before + int(other[1]) - 1] = ""
        else:
            message = f"expected word number {len(forms) - before + 1}, found '{fields[0][:20]}'"
            raise InputError(f"{message}: number each sentence from 1, and end it with a blank line", path, line)
    if sentence.rows and (len(forms) == before or next(reversed(gaps), -1) >= len(forms)):
        raise InputError("a multiword token or empty node lacks its words: add them", path, sentence.line)


def write(tagged: Tagged) -> list[Draft]:
    firsts, lasts = tagged.sentence_firsts, tagged.sentence_lasts
    word_numbers = tagged.every_token + 1 - np.repeat(firsts, lasts + 1 - firsts)
    columns = [
        _document_lines(tagged),
        constant(_ID_LINE + b"# text = ", firsts),
        cells(_sentence_texts(tagged), firsts),
        numbers(word_numbers),
        word_column(tagged.batch.words, tagged.batch.word, _word_columns),
        *_span_keys(tagged, "_\t_\t_\t"),
        constant(f"|{_NO_SPACE}", np.flatnonzero(tagged.glued)),
        *_optional_keys(tagged),
        constant("\n", tagged.every_token),
        constant("\n", lasts),
    ]
    return [Draft(join(len(tagged), columns).tobytes(), len(firsts))]


def annotate(tagged: Tagged) -> list[Draft]:
    """Write CoNLL-U input again, with our columns and keys in place of its own."""
    replaced = (*_OUR_KEYS, "_", *(["TokenRange="] if tagged.writing.offsets else []))
    texts = _sentence_texts(tagged)
    leads: list[bytes] = []  # for each word: all from the end of the last word's row to this one's number
    syntax, kept_keys = [], []
    pending, sentence, added_ids = b"", 0, 0
    for comments, rows in (entry for passage in tagged.passages for entry in passage.source):
        pending += comments.encode()
        if not rows:
            continue
        if not _SENTENCE_ID.search(comments):
            pending += _ID_LINE
            added_ids += 1
        if not _SENTENCE_TEXT.search(comments):
            pending += b"# text = " + texts.between(sentence, sentence + 1)
        for row in rows.split("\n"):
            fields = row.split("\t")
            if fields[0].isdigit():
                leads.append(pending + fields[0].encode())
                syntax.append(f"{fields[6]}\t{fields[7]}\t{fields[8]}\t")
                keys = fields[9].strip().split("|")
                kept_keys.append("".join([f"|{key}" for key in keys if key and not key.startswith(replaced)]))
                pending = b"\n"
            else:
                pending += row.rstrip().encode() + b"\n"
        pending += b"\n"
        sentence += 1
    columns = [
        cells(Pieces.of_bytes(leads)),
        word_column(tagged.batch.words, tagged.batch.word, _word_columns),
        cells(syntax),
        *_span_keys(tagged, ""),
        cells(kept_keys),
        *_optional_keys(tagged),
    ]
    return [Draft(join(len(tagged), columns).tobytes() + pending, added_ids)]


def _document_lines(tagged: Tagged) -> Column:
    """`# newdoc` before each document's first token, in output that may hold several documents."""
    starts = tagged.block_tokens.tolist()
    opening = [
        (starts[block], passage.document)
        for block, passage in enumerate(tagged.passages)
        if tagged.writing.several and passage.first and starts[block] < starts[block + 1]
    ]
    names = printable([name for _, name in opening])
    return cells([f"# newdoc id = {name}\n" for name in names], [token for token, _ in opening])


def _sentence_texts(tagged: Tagged) -> Pieces:
    separators = tagged.glued.astype(np.int32)
    separators[tagged.sentence_lasts] = 2
    tokens = join(len(tagged), [tagged.form_column(), choice([" ", "", "\n"], separators)])
    return tokens.merged(tagged.batch.tokens.sentences)


def _span_keys(tagged: Tagged, lead: str) -> list[Column]:
    return [
        tagged.iob_column(tagged.batch.entities, f"{lead}NER=", f"{lead}NER=O"),
        tagged.iob_column(tagged.batch.compounds, "|MWE=", ""),
    ]


def _optional_keys(tagged: Tagged) -> Iterator[Column]:
    if tagged.writing.offsets:
        starts, ends = tagged.offsets
        yield from (constant("|TokenRange=", tagged.every_token), numbers(starts))
        yield from (constant(":", tagged.every_token), numbers(ends))
    if confidence := tagged.batch.confidence:
        yield probability_column(confidence.probability[:, 0], "|Confidence=")
        for rank, lead in ((1, "|Alternatives="), (2, ",")):
            rows = np.flatnonzero(confidence.word[:, rank] >= 0)
            yield constant(lead, rows)
            yield word_column(tagged.batch.words, confidence.word[rows, rank], _msds, rows)
            yield probability_column(confidence.probability[rows, rank], ":", rows)


def _word_columns(words: Words, run: slice) -> list[str]:
    return [
        f"\t{form}\t{lemma or '_'}\t{tag.upos}\t{tag.msd}\t{tag.feats}\t" for form, lemma, tag in readings(words, run)
    ]


def _msds(words: Words, run: slice) -> list[str]:
    return [words.tags[tag].msd for tag in words.tag[run]]
