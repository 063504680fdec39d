"""Keeping users' text as text in XML, HTML and vertical files."""

import html
import re

from hybridtag.formats.tagged import UNPRINTABLE

_REFERENCE = re.compile("&(?:amp|lt|gt|quot|apos);")


def escape(text: str) -> str:
    return html.escape(text, quote=False)


def escape_each(lines: list[str]) -> list[str]:
    """Escape many strings, none holding a newline, in one pass."""
    return escape("\n".join(lines)).split("\n") if lines else []


def escape_value(text: str) -> str:
    """Text for an attribute in double quotes."""
    return escape(UNPRINTABLE.sub(" ", text)).replace('"', "&quot;")


def unescape(text: str) -> str:
    """Undo XML's five named references. Any other `&` is itself."""
    return _REFERENCE.sub(lambda found: html.unescape(found[0]), text) if "&" in text else text
