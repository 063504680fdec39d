"""The lines of DELAS and DELAC files: `lemma,CLASS+Marker/comment`, where a word may carry `(lemma.CLASS:code)`."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from hybridtag.core.files import StrPath, read_lines
from hybridtag.errors import LexiconError
from hybridtag.lexicon.formats.dela import check_names, checked_words, unescape
from hybridtag.lexicon.formats.spreadsheets import dela_line, tidy

MAX_LEMMA = 400  # characters, with the notes in brackets

_LINE = re.compile(r"((?:[^,\\]|\\.)*),((?:[^/\\]|\\.)*?)(?:(?:/|\s#).*)?")
_FIELD = re.compile(r"(?:^|\+)((?:[^+\\]|\\.)*)")
_PIECE = re.compile(r"((?:[^()\\]|\\.)+)(?:\(((?:[^()\\]|\\.)+)\))?")
_NOTE = re.compile(r"(?:((?:[^.\\]|\\.)*)\.)?((?:[^:\\]|\\.)+)(?::(.*))?")
_POS_AND_GRAPH = re.compile(r"(\w+)\((.+)\)")


class Note(NamedTuple):
    """How a word of a compound inflects. An empty lemma is the word itself."""

    lemma: str
    class_name: str
    code: str


class Lemma(NamedTuple):
    text: str
    notes: dict[int, Note]  # by the offset in `text` at which the word ends
    class_name: str
    pos: str  # empty unless written as POS(class)
    markers: tuple[str, ...]


def content_lines(path: StrPath, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """The numbered lines of a file that are neither blank nor comments."""
    for number, line in enumerate(read_lines(path, encoding), 1):
        line = dela_line(line)
        if line and line[0] not in "/#":
            yield number, unicodedata.normalize("NFC", line)


def parse_lemma(line: str) -> Lemma:
    fields = _LINE.fullmatch(line)
    if not fields or not (words := tidy(fields[1])):
        raise LexiconError("expected a lemma, a comma and a class, such as kuća,Nf+Conc")
    if len(fields[1]) > MAX_LEMMA:
        raise LexiconError(f"the lemma is longer than {MAX_LEMMA} characters: shorten it")
    class_name, pos, markers = _parse_grammar(fields[2])
    text, notes = _parse_words(words)
    checked_words(text, text)
    return Lemma(text, notes, class_name, pos, markers)


@lru_cache(maxsize=4096)
def _parse_grammar(text: str) -> tuple[str, str, tuple[str, ...]]:
    """The class, the part of speech and the markers."""
    if re.search(r"(?<!\\)[,:]", text):
        raise LexiconError("a comma or colon follows the class: write a lemma's comma as \\, and leave out codes")
    class_name, *markers = (unescape(field.strip()) for field in _FIELD.findall(text.strip()))
    if not class_name or "" in markers:
        raise LexiconError("the class or a marker is empty: write it, or remove the stray +")
    pos = ""
    if named := _POS_AND_GRAPH.fullmatch(class_name):
        pos, class_name = named.groups()
    check_names(text.partition("+")[2])  # a graph's name may hold spaces
    return class_name, pos, tuple(dict.fromkeys(markers))


def _parse_words(source: str) -> tuple[str, dict[int, Note]]:
    text, notes, at = "", {}, 0
    while at < len(source):
        piece = _PIECE.match(source, at)
        note = _NOTE.fullmatch(piece[2]) if piece and piece[2] else None
        if not piece or (piece[2] and (not note or piece[1].endswith(" "))):
            raise LexiconError("expected word(lemma.class:code): write a bracket of the lemma as \\( or \\)")
        text += unescape(piece[1])
        if note:
            notes[len(text)] = Note(*(unescape(part.strip()) for part in note.groups("")))
        at = piece.end()
    return text, notes
