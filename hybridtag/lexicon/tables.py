"""Tables of form, lemma and MSD, as srLex, hrLex and Sloleks come: tab-separated, with any further columns ignored."""

from collections.abc import Iterator
from itertools import islice

from hybridtag.errors import LexiconError
from hybridtag.files import StrPath, read_lines
from hybridtag.lexicon.dela import BLANKS, MAX_FORM, OnError, check_words, parse_lines
from hybridtag.lexicon.entry import Entry

Columns = tuple[list[str], list[str], list[str]]

_CHUNK = 2048
_HEADINGS = {"msd", "tag", "xpos", "pos", "oznaka"}
_UNTIDY = '"\0' + BLANKS.replace("\t", "")


def read_table(path: StrPath, encoding: str = "utf-8", on_error: OnError = None) -> Iterator[Columns]:
    """The forms, lemmas and MSDs, in chunks. A bad line goes to `on_error`, or is raised."""
    lines, number = read_lines(path, encoding), 1
    while chunk := list(islice(lines, _CHUNK)):
        columns = _split_tidy(chunk)
        if columns is None:
            entries = list(parse_lines(enumerate(chunk, number), _parse_row, path, on_error))
            columns = [e.form for e in entries], [e.lemma for e in entries], [e.msds[0] for e in entries]
        number += len(chunk)
        yield columns


def _split_tidy(lines: list[str]) -> Columns | None:
    """The columns of lines that are all equally wide and need no cleaning."""
    width = lines[0].count("\t") + 2
    fields = "\t\n\t".join([*lines, ""]).split("\t")[:-1]
    if width < 4 or len(fields) != width * len(lines) or fields[width - 1 :: width].count("\n") != len(lines):
        return None
    forms, lemmas, msds = fields[::width], fields[1::width], fields[2::width]
    tags = set(msds)
    text = "\t".join(["", *forms, *lemmas, *tags, ""])
    if "\t\t" in text or any(character in text for character in _UNTIDY) or max(map(len, lines)) > MAX_FORM:
        return None
    return (forms, lemmas, msds) if _HEADINGS.isdisjoint(map(str.lower, tags)) else None


def _parse_row(line: str) -> list[Entry]:
    fields = [_cell(field) for field in line.split("\t", 3)[:3]]
    if not any(fields) or (fields[0].startswith("#") and not any(fields[1:])):
        return []
    if len(fields) < 3 or not fields[2]:
        raise LexiconError("expected a form, a lemma and an MSD with tabs between them: save it as tab-separated text")
    form, lemma, msd = fields
    if msd.lower() in _HEADINGS and lemma.lower().startswith(("lem", "base")):
        return []
    check_words(form, lemma)
    if len(msd.split()) > 1 or not msd.isprintable():
        raise LexiconError(f"{msd[:40]!r} is not one MSD: give each its own line")
    return [Entry(form, lemma, msds=(msd,))]


def _cell(field: str) -> str:
    field = field.strip(BLANKS)
    return field[1:-1].replace('""', '"') if len(field) > 2 and field[0] == field[-1] == '"' else field
