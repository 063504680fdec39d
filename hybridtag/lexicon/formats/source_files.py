"""Finding dictionaries and grammars among files and folders, and telling their kinds and priorities."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import Enum, auto
from itertools import islice
from pathlib import Path

from hybridtag.core.archive import MAGIC
from hybridtag.core.files import StrPath, plain_name, read_bytes, read_lines, suffix_of
from hybridtag.errors import LexiconError
from hybridtag.lexicon.entry import Priority
from hybridtag.lexicon.formats.file_names import GRAMMAR_SUFFIXES, files_below, is_graph
from hybridtag.lexicon.formats.msd_tables import is_row
from hybridtag.lexicon.formats.spreadsheets import dela_line

NAME_ENDINGS = {Priority.HIGH: "-", Priority.NORMAL: "", Priority.LOW: "+"}


class Kind(Enum):
    DELAF = auto()
    DELAS = auto()
    TABLE = auto()
    UNITEX_BIN = auto()
    COMPILED = auto()
    OPEN_CLASSES = auto()
    GRAMMAR = auto()
    MARKERS = auto()


# The files taken from a folder. The content tells the kind of those with none.
_SUFFIXES = {
    **dict.fromkeys([".dic", ".tbl", ".tsv", ".csv"]),
    **dict.fromkeys([".delaf", ".delacf"], Kind.DELAF),
    **dict.fromkeys([".delas", ".delac"], Kind.DELAS),
    **dict.fromkeys(GRAMMAR_SUFFIXES, Kind.GRAMMAR),
    ".bin": Kind.UNITEX_BIN,
    ".lex": Kind.COMPILED,
    ".open": Kind.OPEN_CLASSES,
    ".markers": Kind.MARKERS,
}
_DELAS_LINE = re.compile(r"(?:[^,\\]|\\.)*+,\s*[A-Z][^.:,+/]*+(?:[+/].*)?")
_DELAF_LINE = re.compile(r"(?:[^,\\]|\\.)*+,[^.]*+\.\s*[^\W\d].*")
_SAMPLE_LINES = 200


def graphs_among(paths: Iterable[StrPath]) -> list[Path]:
    """The Unitex graphs that these files and folders hold."""
    return [file for path in paths for file in source_files(Path(path), []) if is_graph(file)]


def priority_of(path: StrPath) -> Priority:
    """`name-.dic` is high and `name+.dic` low."""
    last = plain_name(path).stem[-1:]
    return next((priority for priority, ending in NAME_ENDINGS.items() if ending == last), Priority.NORMAL)


def is_compiled(path: StrPath) -> bool:
    return next(read_bytes(path), b"").startswith(MAGIC)


def kind_of(path: Path, encoding: str = "utf-8") -> Kind:
    """By the name, or else by what most of the first lines look like."""
    if not path.is_file() and (path.exists() or str(path) == "-"):
        raise LexiconError("a dictionary cannot be read from a pipe: save it in a file", path)
    if is_compiled(path):
        return Kind.COMPILED
    suffix = suffix_of(path)
    if suffix == ".inf":
        raise LexiconError("an .inf is half a dictionary: name its .bin", path)
    if suffix in (".xlsx", ".xls", ".ods"):
        raise LexiconError("a workbook cannot be read: save the sheet as CSV in UTF-8", path)
    if is_graph(path):
        return Kind.GRAMMAR
    named = _SUFFIXES.get(suffix)
    if named is not None and named != Kind.COMPILED:
        return named
    lines = (line.strip() for line in read_lines(path, encoding))
    sample = islice((line for line in lines if line and line[0] not in "/#"), _SAMPLE_LINES)
    votes = Counter(map(_kind_of_line, sample))
    likeliest = Kind.TABLE if suffix in (".tsv", ".csv", ".tbl") else Kind.DELAF
    return max((likeliest, Kind.DELAF, Kind.DELAS, Kind.TABLE), key=votes.__getitem__)


def _kind_of_line(line: str) -> Kind | None:
    if is_row(line):
        return Kind.TABLE
    line = dela_line(line)
    return Kind.DELAS if _DELAS_LINE.fullmatch(line) else Kind.DELAF if _DELAF_LINE.fullmatch(line) else None


def source_files(path: Path, skipped: list[Path]) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [file for file in files_below(path, _SUFFIXES) if not any(map(file.resolve().is_relative_to, skipped))]
    # Inflection graphs may share a folder with the lemmas that use them.
    if path.resolve() in skipped:
        rest = [other for other in skipped if other != path.resolve()]
        files = [file for file in source_files(path, rest) if file.suffix.lower() != ".grf"]
    if not files:
        raise LexiconError(f"the folder holds no dictionary or grammar ({' '.join(_SUFFIXES)})", path)
    return files
