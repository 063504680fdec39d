"""Keeping users' text as text: in a line, in a column, and in XML, HTML and vertical files."""

import html
import re

# Characters that would break a line or a column, or that XML forbids.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_REFERENCE = re.compile("&(?:amp|lt|gt|quot|apos);")


def printable(strings: list[str]) -> list[str]:
    """The strings with a space for each character that no format can hold."""
    if "".join(strings).isprintable():
        return strings
    return [string if string.isprintable() else _UNPRINTABLE.sub(" ", string) for string in strings]


def escape(text: str) -> str:
    return html.escape(text, quote=False)


def escape_value(text: str) -> str:
    """Text for an attribute in double quotes."""
    return _quoted(text if text.isprintable() else _UNPRINTABLE.sub(" ", text))


def escape_each(strings: list[str], as_values: bool = False) -> list[str]:
    """Many strings as printable text, or as attribute values, in one pass."""
    text = "\n".join(strings := printable(strings))
    escaped = _quoted(text) if as_values else escape(text)
    return strings if escaped == text else escaped.split("\n")


def _quoted(text: str) -> str:
    return escape(text).replace('"', "&quot;")


def unescape(text: str) -> str:
    """Undo XML's five named references. Any other `&` is itself."""
    return _REFERENCE.sub(lambda found: html.unescape(found[0]), text) if "&" in text else text
