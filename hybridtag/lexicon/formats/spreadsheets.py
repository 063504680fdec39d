"""Undoing what a spreadsheet or a hurried typist does to the lines of a dictionary."""

import csv
import re
from contextlib import suppress

from hybridtag.text import fold

BLANKS = " \t\u00a0\u2007\u2009\u202f\u200b\ufeff\x1a"  # ignored around a line or field

_PADDING = BLANKS + ",;"  # the empty cells at the end of a row
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_QUOTED_ROW = re.compile(r'^"(?:[^",\\]|\\.|"")*+,|(?:^|[,;\t] ?)"(?:[^"]|"")*+"$')
_UP_TO_COMMA = re.compile(r"(?:[^,\\]|\\.)*+,")


def tidy(words: str) -> str:
    """A form or lemma as a text has it: with one plain space between its words, and none around them."""
    if words.isalpha():
        return words
    return " ".join([word for word in words.split() if word.isalpha() or fold.latin(word)])


def cells(line: str, delimiter: str) -> list[str]:
    """The cells of a table's row. Quotes that enclose no cell are text."""
    if '"' in line:
        if whole := _QUOTED.fullmatch(line.rstrip(_PADDING)):
            line = whole[1].replace('""', '"')
        # Between tabs a lone quote is a word, so a cell never holds a tab.
        if delimiter != "\t" and (found := _csv_cells(line, delimiter)):
            return [cell.strip(BLANKS) for cell in found]
        return [_unquoted(cell.strip(BLANKS)) for cell in line.split(delimiter)]
    return [cell.strip(BLANKS) for cell in line.split(delimiter)]


def dela_line(line: str) -> str:
    """A DELA line that may have been saved as a row, in one cell or cut at its commas."""
    line = strip_end(line.lstrip(BLANKS), _PADDING)
    if '"' in line and _QUOTED_ROW.search(line):
        row = max((_csv_cells(line, delimiter) for delimiter in ",;\t"), key=len)
        line = strip_end(",".join(row).lstrip(BLANKS), _PADDING) if row else line
    if ("\t" in line or ";" in line) and not _UP_TO_COMMA.match(line) and len(two := re.split("[\t;]", line)) == 2:
        return ",".join(two)
    return "" if line == "sep=" else line  # Excel's note of the delimiter


def strip_end(text: str, characters: str) -> str:
    """As `rstrip`, but a character stays if a backslash protects it."""
    bare = text.rstrip(characters)
    return text[: len(bare) + 1] if bare[-1:] == "\\" and (len(bare) - len(bare.rstrip("\\"))) % 2 else bare


def _csv_cells(line: str, delimiter: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True))
    return []


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"').strip(BLANKS) if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
