"""The parser of CoNLL-U and CoNLL-U Plus, for tagging, training and evaluation alike.

`split_sentences` groups a file's lines, and `parse` checks one sentence and gives its words as columns.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hybridtag.core.files import MAX_LINE, BadLine, StrPath, suffix_of
from hybridtag.errors import InputError

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(len(COLUMNS))
EXPRESSIONS = "PARSEME:MWE"  # the column that a `.cupt` adds
NO_SPACE = "SpaceAfter=No"
NEW_DOCUMENT = re.compile(r"#\s*newdoc\b(?:\s*id\s*=\s*(.*\S))?")
MAX_SENTENCE_LINES = 100_000

_HEADER = re.compile(r"#\s*global\.columns\s*=(.*)")
_OTHER_ID = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9})|\.[0-9]+)")
_WORD_IDS = list(map(str, range(1, 300)))


class Lines(NamedTuple):
    """One sentence as it was written. Comments at the end of a file come as a sentence without rows."""

    line: int  # the number of its first row
    comments: list[str]
    rows: list[str]
    names: tuple[str, ...]  # of its columns, in the file's order
    error: InputError | None  # why it cannot be read

    @property
    def added(self) -> list[str]:
        """The names of the columns that CoNLL-U Plus adds."""
        return [] if self.names is COLUMNS else [name for name in self.names if name not in COLUMNS]


class Multiword(NamedTuple):
    """A token that holds several words, such as `zanj` for `za njega`."""

    start: int  # its first word, counted from 0
    end: int  # the word after its last
    form: str
    misc: str


class Parsed(NamedTuple):
    """A sentence with the ten usual columns first, and then any added ones."""

    columns: Sequence[Sequence[str]]  # over its words
    multiwords: list[Multiword]
    rows: list[str]  # those of multiword tokens and empty nodes too


def split_sentences(path: StrPath, lines: Iterable[str]) -> Iterator[Lines]:
    """A bad line spoils only its own sentence. A `# global.columns` comment is given in the order of `Parsed`."""
    names: tuple[str, ...] = (*COLUMNS, EXPRESSIONS) if suffix_of(path) == ".cupt" else ()
    header = ""
    comments: list[str] = []
    rows: list[str] = []
    size, number, error = 0, 0, None

    def sentence(end: int) -> Lines:
        nonlocal names
        if rows and not names:
            # Without a header, the first row tells how many columns are added.
            added = rows[0].rstrip().count("\t") + 1 - len(COLUMNS)
            names = (*COLUMNS, *["_"] * added) if added > 0 else COLUMNS
        return Lines(end - len(rows), comments, rows, names or COLUMNS, error)

    for number, line in enumerate(lines, 1):
        size += len(line)
        if "0" <= line < ":" and size < MAX_SENTENCE_LINES and type(line) is str:
            rows.append(line)
            continue
        bad = line.error if type(line) is BadLine else None
        # Files joined with `cat` may hold a byte order mark at each seam.
        if (line := line.lstrip(" \t\xa0\ufeff")) and line[0] != "#" and not line.isspace():
            rows.append(line)
        else:
            if rows:
                yield sentence(number)
                comments, rows, size, error = [], [], len(line), None
            if "global" in line and (found := _HEADER.match(line)):
                names, before = tuple(found[1].split()), header
                header = "# global.columns = " + " ".join(dict.fromkeys([*COLUMNS, *names]))
                comments += [header] if header != before else []
            elif line[:1] == "#":
                comments.append(line)
        error = error or bad
        if len(rows) + len(comments) > MAX_SENTENCE_LINES or size > MAX_LINE:
            message = f"a sentence is over {MAX_SENTENCE_LINES:,} lines or {MAX_LINE:,} characters: add blank lines"
            yield Lines(number, comments, [], COLUMNS, InputError(message, path, number))
            comments, rows, size, error = [], [], 0, None
    if rows or comments:
        yield sentence(number + 1)


def parse(path: StrPath, sentence: Lines) -> Parsed:
    if sentence.error:
        raise sentence.error
    # Most sentences hold only well-formed words, which whole columns show at once.
    rows, width = sentence.rows, len(sentence.names)
    cells = "\t".join(rows).split("\t")
    if len(cells) == width * len(rows) and sentence.names[: len(COLUMNS)] == COLUMNS:
        columns = [cells[column::width] for column in range(width)]
        if columns[ID] == _WORD_IDS[: len(rows)] and all(map(str.strip, columns[FORM])):
            return Parsed(columns, [], rows)
    return _parse_rows(path, sentence, [row.split("\t") for row in rows])


def _parse_rows(path: StrPath, sentence: Lines, table: list[list[str]]) -> Parsed:
    names, width = sentence.names, len(sentence.names)
    if table and not {"ID", "FORM"} <= set(names):
        raise InputError("`# global.columns` lacks ID or FORM: add these columns", path, sentence.line)
    is_usual = names[: len(COLUMNS)] == COLUMNS
    words: list[list[str]] = []
    multiwords, rows = [], []
    for line, cells in enumerate(table, sentence.line):
        if len(cells) < width or "".join(cells[width:]).strip():
            message = f"expected {width} columns with tabs between them, found {len(cells)}"
            raise InputError(f"{message}: correct the line, or name the file's format with --from", path, line)
        if is_usual:
            del cells[width:]
        else:
            named = dict(zip(names, cells, strict=False))
            cells = [named.get(name, "_") for name in (*COLUMNS, *sentence.added)]
        cells[ID], cells[-1] = cells[ID].rstrip(), cells[-1].rstrip() or "_"
        if cells[ID] == f"{len(words) + 1}":
            if not cells[FORM].strip():
                raise InputError("the FORM column is empty: write the word there", path, line)
            words.append(cells)
        elif not (other := _OTHER_ID.fullmatch(cells[ID])):
            message = f"expected word number {len(words) + 1}, found '{cells[ID][:20]}'"
            raise InputError(f"{message}: number each sentence from 1, and end it with a blank line", path, line)
        elif other[2]:
            multiwords.append(Multiword(int(other[1]) - 1, int(other[2]), cells[FORM], cells[MISC]))
        rows.append("\t".join(cells))
    if table and not (words and all(0 <= each.start < each.end <= len(words) for each in multiwords)):
        raise InputError("a multiword token or empty node lacks its words: add them", path, sentence.line)
    return Parsed(list(zip(*words, strict=True)) or [()] * len(COLUMNS), multiwords, rows)
