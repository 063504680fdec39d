"""Keeping users' text as text: in a line, in a column, and in XML, HTML and vertical files."""

import html
import re

# Characters that would break a line or a column, or that XML forbids.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_KEPT_BLANKS = "\t\n\r\u2028\u2029"
# The white space in a word that is broken at a line's end.
_BREAK_IN_WORD = re.compile(r"(?<=[-\u2010\u00ad¬])[ \t\xa0]*+[\n\r\v\x85\u2028]\s*")
_REFERENCE = re.compile("&(?:amp|lt|gt|quot|apos|#[0-9]{1,9}|#[xX][0-9a-fA-F]{1,8});")


def printable(strings: list[str]) -> list[str]:
    """The strings with a space for each character that no format can hold, and with broken words on one line."""
    if "".join(strings).isprintable():
        return strings
    return [each if each.isprintable() else _UNPRINTABLE.sub(" ", _BREAK_IN_WORD.sub("", each)) for each in strings]


def escape(text: str) -> str:
    return html.escape(text, quote=False)


def escape_value(text: str) -> str:
    """Text for an attribute in double quotes."""
    return _quoted(text if text.isprintable() else _UNPRINTABLE.sub(" ", text))


def escape_lines(text: str) -> str:
    """Text for an attribute in double quotes, with its line breaks and tabs as references."""
    if text.isprintable():
        return _quoted(text)
    return _UNPRINTABLE.sub(lambda found: f"&#{ord(found[0])};" if found[0] in _KEPT_BLANKS else " ", _quoted(text))


def escape_each(strings: list[str], as_values: bool = False) -> list[str]:
    """Many strings as printable text, or as attribute values, in one pass."""
    text = "\n".join(strings := printable(strings))
    escaped = _quoted(text) if as_values else escape(text)
    return strings if escaped == text else escaped.split("\n")


def _quoted(text: str) -> str:
    return escape(text).replace('"', "&quot;")


def unescape(text: str) -> str:
    """Undo XML's numeric references and its five named ones. Any other `&` is itself."""
    return _REFERENCE.sub(_referenced, text) if "&" in text else text


def _referenced(found: re.Match[str]) -> str:
    """A reference to no character stays as it is written."""
    character = html.unescape(found[0])
    return found[0] if character in ("", "\ufffd") else character
