"""Keeping users' text as text in a spreadsheet's cell."""

import re

# A spreadsheet would compute a cell that starts so. A lone sign and a signed number are safe.
FORMULA = re.compile(r"=|[-+@](?!\Z|\d+(?:[.,]\d+)*\Z)")
# Where the decimal mark is a comma, a spreadsheet also starts a cell after a semicolon.
_BEFORE_FORMULA = re.compile(rf"(?:^|(?<=;))(?=[\s\"]*+(?:{FORMULA.pattern}))")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def csv_cell(text: str) -> str:
    """What would be computed gains an apostrophe before it."""
    text = _BEFORE_FORMULA.sub("'", text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
