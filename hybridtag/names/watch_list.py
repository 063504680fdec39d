"""A user's list of names to watch, read from a spreadsheet with the columns `name`, `type` and perhaps `id`."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hybridtag.core.files import StrPath, read_text, suffix_of
from hybridtag.errors import InputError
from hybridtag.lexicon.formats.spreadsheets import BLANKS, cells, tidy
from hybridtag.text import fold

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 20  # lines
_TYPE = re.compile(r"[^\W\d_][\w-]*")
_SYNONYMS = {
    "PERSON": "PER", "PERS": "PER", "OSOBA": "PER", "OSEBA": "PER",
    "ORGANISATION": "ORG", "ORGANIZATION": "ORG", "ORGANIZACIJA": "ORG",
    "LOCATION": "LOC", "PLACE": "LOC", "LOKACIJA": "LOC",
}  # fmt: skip
_LONGEST_NAME = 200  # characters


class Watched(NamedTuple):
    latin: str  # the name in Latin script
    type: str
    id: str  # the name as it is listed, if the list gives none


def read_watch_lists(paths: Iterable[StrPath], encoding: str) -> list[Watched]:
    """A name that is listed twice must have the same type and id."""
    names: dict[str, tuple[Watched, str]] = {}
    types: dict[str, tuple[str, str]] = {}  # of each id
    for path in paths:
        for line, entry in _entries(path, encoding):
            place = f"{path}:{line}"
            earlier, where = names.setdefault(entry.latin, (entry, place))
            if earlier.type != entry.type or fold.latin(earlier.id) != fold.latin(entry.id):
                raise InputError(f"'{entry.latin}' has another type or id at {where}: keep one of the rows", path, line)
            kind, where = types.setdefault(entry.id, (entry.type, place))
            if kind != entry.type:
                raise InputError(f"the id '{entry.id}' is a {kind} at {where}: give it one type", path, line)
    return [entry for entry, _ in names.values()]


def _entries(path: StrPath, encoding: str) -> Iterator[tuple[int, Watched]]:
    if suffix_of(path) in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError("a watch-list is read as text: save this sheet as CSV UTF-8", path)
    lines = io.StringIO(read_text(path, encoding), newline=None).readlines()
    start, delimiter, header = _header(lines, path)
    for line, row in _rows(lines, start, delimiter, path):
        if not any(row) or (row[0].lower() == header[0] and [cell.lower() for cell in row] == header):
            continue
        if any(row[len(header) :]):
            raise InputError(
                f"more cells than the header has: put a name that holds '{delimiter}' in quotes", path, line
            )
        named = dict(zip(header, row, strict=False))
        name, kind = tidy(named.get("name", "")), fold.latin(named.get("type", "")).upper()
        if row[0].startswith("#") and not (name and kind):
            continue
        if not any(map(str.isalnum, name)) or len(name) > _LONGEST_NAME:
            raise InputError(f"this row needs a name, of at most {_LONGEST_NAME} characters", path, line)
        if not _TYPE.fullmatch(kind):
            raise InputError(f"'{name}' needs a type of one word: PER, ORG, LOC, MISC or your own", path, line)
        yield line, Watched(fold.latin(name), _SYNONYMS.get(kind, kind), " ".join(named.get("id", "").split()) or name)


def _header(lines: list[str], path: StrPath) -> tuple[int, str, list[str]]:
    """The number of the header's line, its delimiter, and its cells in small letters. Titles may stand above it."""
    for number, line in enumerate(lines[:_HEADER_WITHIN], 1):
        for delimiter in _DELIMITERS:
            header = [cell.lower() for cell in cells(line.rstrip("\n"), delimiter)]
            if "name" in header and "type" in header:
                if twice := [column for column in ("name", "type", "id") if header.count(column) > 1]:
                    raise InputError(f"two columns are headed '{twice[0]}': rename one", path, number)
                return number, delimiter, header
    raise InputError("a watch-list needs a header row with the columns name and type, and perhaps id", path, 1)


def _rows(lines: list[str], start: int, delimiter: str, path: StrPath) -> Iterator[tuple[int, list[str]]]:
    """Each row with its first line's number. A cell in quotes may hold line breaks."""
    reader, line = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True), start + 1
    try:
        for row in reader:
            if start + reader.line_num > line and "".join(lines[line - 1 : start + reader.line_num]).count('"') % 2:
                raise InputError("a quote opens here and is never closed: remove it", path, line)
            if not any(row[1:]) and row and delimiter in row[0]:  # the whole row was saved as one cell
                row = cells(row[0], delimiter)
            yield line, [cell.strip(BLANKS + "\n") for cell in row]
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"cannot read this row ({error}): check its quotes", path, line) from error
