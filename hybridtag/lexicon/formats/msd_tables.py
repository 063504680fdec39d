"""Tables of form, lemma and MSD, as srLex, hrLex and Sloleks come and as spreadsheets save them."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from operator import itemgetter

from hybridtag.core.files import StrPath, read_lines
from hybridtag.errors import LexiconError
from hybridtag.lexicon.entry import Entry
from hybridtag.lexicon.formats.dela import MAX_FORM, OnError, checked_words, parse_lines
from hybridtag.lexicon.formats.spreadsheets import cells
from hybridtag.tagsets.msd import is_known, standard_spelling
from hybridtag.text import fold

Columns = tuple[list[str], list[str], list[str]]

DELIMITERS = "\t;,|"

_CHUNK = 2048
_SAMPLE = 200  # the first rows, which tell the layout
# The headings of the form, lemma and MSD, in small letters without diacritics or spaces. An earlier one wins.
_HEADINGS = [
    names.split()
    for names in (
        "form wordform inflectedform oblik oblikreci oblikrijeci oblika besednaoblika token word rec rijec beseda",
        "lemma lema base baseform headword osnova osnovnioblik osnovnaoblika odrednica natuknica iztocnica",
        "msd xpos msdtag oblikoskladenjskaoznaka tag oznaka pos",
    )
]
_NAME_THE_COLUMNS = "put a first row in it that names the columns form, lemma and msd"


def read_table(
    path: StrPath, encoding: str = "utf-8", on_error: OnError = None, standard_tags: bool = True
) -> Iterator[Columns]:
    """The forms, lemmas and MSDs, in chunks. A bad line goes to `on_error`, or is raised.

    Without `standard_tags` the tags may be of any tagset, and stay as they are written.
    """
    lines, number = read_lines(path, encoding), 1
    sample = list(islice(lines, _SAMPLE))
    try:
        layout = _TableLayout(sample, standard_tags)
    except LexiconError as error:
        raise LexiconError(str(error), path) from error
    lines = chain([""] * layout.titles, sample[layout.titles :], lines)
    while chunk := list(islice(lines, _CHUNK)):
        columns = layout.split_tidy(chunk)
        if columns is None:
            entries = list(parse_lines(enumerate(chunk, number), layout.parse_row, path, on_error))
            columns = [e.form for e in entries], [e.lemma for e in entries], [e.msds[0] for e in entries]
        number += len(chunk)
        yield columns


def is_row(line: str) -> bool:
    """Whether the line is a table's header or row, rather than a DELA line."""
    for delimiter in DELIMITERS:
        if line.count(delimiter) > 1 and len(row := list(filter(None, cells(line, delimiter)))) > 2:
            # A DELA line has a comma in or right after its first cell.
            if (delimiter == "\t" and "," not in row[0] + row[1][:1]) or _header(row):
                return True
            if not any(mark in row[0] + row[1] for mark in ",/\\+") and any(map(_is_tag, row)):
                return True
    return False


class _TableLayout:
    """How a table's rows are cut, and which cells hold the form, the lemma and the MSD."""

    def __init__(self, sample: list[str], standard_tags: bool) -> None:
        self._spelling = standard_spelling if standard_tags else str
        cut = {delimiter: [cells(line, delimiter) for line in sample] for delimiter in DELIMITERS}
        self._delimiter = max(cut, key=lambda each: sum(1 + any(map(_is_tag, r)) for r in cut[each] if len(r) > 2))
        rows = cut[self._delimiter]
        first = next((at for at, row in enumerate(rows) if sum(map(bool, row)) > 2 and row[0][:2] != "# "), 0)
        header = next(filter(None, map(_header, rows[: first + 1])), None)
        self.titles = first if header or sample[:1] == [f"sep={self._delimiter}"] else 0  # rows to pass over
        self._columns = _complete(header) if header else _guess_columns(rows) if standard_tags else (0, 1, 2)

    def split_tidy(self, lines: list[str]) -> Columns | None:
        """The columns of lines that are all equally wide and need no cleaning."""
        delimiter = self._delimiter
        width = lines[0].count(delimiter) + 2
        whole = f"{delimiter}\n{delimiter}".join([*lines, ""])
        if width < max(self._columns) + 2 or (delimiter != "\t" and '"' in whole):
            return None
        fields = whole.split(delimiter)[:-1]
        if len(fields) != width * len(lines) or fields[width - 1 :: width].count("\n") != len(lines):
            return None
        forms, lemmas, msds = (fields[column::width] for column in self._columns)
        tags = {tag: self._spelling(tag) for tag in set(msds)}
        words = [*forms, *set(lemmas), *tags]
        text = "".join(words)
        if not (all(words) and text.isprintable()) or " " in text or '"' in text or max(map(len, lines)) > MAX_FORM:
            return None
        if any(_header(cells(lines[msds.index(tag)], delimiter)) for tag in tags if not is_known(tags[tag])):
            return None
        return forms, lemmas, msds if list(tags) == list(tags.values()) else list(map(tags.__getitem__, msds))

    def parse_row(self, line: str) -> list[Entry]:
        row = cells(line, self._delimiter)
        if not any(row) or row[0].startswith("# ") or (row[0].startswith("#") and not any(row[1:])):
            return []
        form, lemma, msd = itemgetter(*self._columns)(row + [""] * max(self._columns))
        msd = self._spelling(msd)
        if not is_known(msd) and (header := _header(row)):
            self._columns = _complete(header)
            return []
        if not msd:
            between = "tabs" if self._delimiter == "\t" else f"'{self._delimiter}'"
            raise LexiconError(f"expected a form, a lemma and an MSD with {between} between them")
        if " " in msd or not msd.isprintable():
            raise LexiconError(f"{msd[:40]!r} is not one MSD: give each its own line")
        return [Entry(*checked_words(form, lemma), msds=(msd,))]


def _is_tag(cell: str) -> bool:
    return cell[:1].isupper() and is_known(standard_spelling(cell))


def _header(row: list[str]) -> tuple[int, ...] | None:
    """The columns that a row names, if it names at least two. The third is the first of the others, or else -1."""
    names = [re.sub("[^a-z]", "", fold.bare(fold.latin(cell)).lower()) for cell in row]
    found = [next((names.index(name) for name in known if name in names), None) for known in _HEADINGS]
    others = [at for at, name in enumerate(names) if at not in found and name not in ("", "id")]
    if found.count(None) > 1 or any(map(is_known, row)):
        return None
    third = next((at for at in others if found[2] is None or at < found[2]), -1)  # counts and notes follow the MSD
    return tuple(third if column is None else column for column in found)


def _complete(header: tuple[int, ...]) -> tuple[int, ...]:
    if -1 in header:
        raise LexiconError(f"the header names no column '{_HEADINGS[header.index(-1)][0]}': add or rename one")
    return header


def _guess_columns(rows: list[list[str]]) -> tuple[int, ...]:
    """The MSDs show their own column. The form stands before the lemma, and a column of numbers is neither."""
    rows = [row for row in rows if len(row) > 2 and any(row)]
    votes = Counter(at for row in rows for at, cell in enumerate(row) if _is_tag(cell))
    msd = max([2, *votes], key=votes.__getitem__)
    tagged = [row for row in rows if len(row) > msd and _is_tag(row[msd])]
    words = [at for at in range(max(msd, 3)) if at != msd]
    if lexical := [row for row in tagged if len(row) > words[-1] and row[msd][0] in "NVA"] or tagged * (msd > 2):
        words = [at for at in words if any(row[at].strip("0123456789.,") for row in lexical)]
    if len(words) != 2:
        raise LexiconError(
            f"the MSDs are in column {msd + 1}, but which hold the words is unclear: {_NAME_THE_COLUMNS}"
        )
    # A lemma has many forms of one kind, whereas a form seldom has two such lemmas.
    pairs = {(row[words[0]], row[words[1]], row[msd][: 3 if row[msd][0] == "N" else 2]) for row in tagged}
    same_form, same_lemma = (len(pairs) - len({(pair[side], pair[2]) for pair in pairs}) for side in (0, 1))
    if same_form > 1 + 4 * same_lemma:
        raise LexiconError(f"the lemmas seem to stand before the forms: {_NAME_THE_COLUMNS}")
    return *words, msd
