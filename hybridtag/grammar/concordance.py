"""The ways to show matches. Each writer turns windows into pieces of text."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from html import escape

from hybridtag.grammar.selection import apply_matches
from hybridtag.grammar.streaming import Window
from hybridtag.grammar.tags import to_brackets, to_xml

# Line ends, tabs and other control characters would break a row or steer a terminal.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_BOLD, _PLAIN = "\x1b[1m", "\x1b[0m"
_PAGE = """<!DOCTYPE html>
<html><head><meta charset="utf-8"><title>{title}</title>
<style>
body {{ font-family: sans-serif }} table {{ border-collapse: collapse }} td, th {{ padding: .1em .4em }}
td {{ white-space: nowrap }} tr:nth-child(even) {{ background: #f3f3f3 }}
td:nth-child(-n+2) {{ text-align: right }} td:first-child {{ color: #666 }}
</style></head>
<body><h1>{title}</h1>
<table>
<tr><th>Offset</th><th>Before</th><th>Match</th><th>After</th></tr>
"""


def tsv(windows: Iterable[Window]) -> Iterator[str]:
    yield "start\tend\ttext\toutput\n"
    for text, offset, _, _, matches in windows:
        yield "".join(
            [
                f"{offset + start}\t{offset + end}\t{_one_line(text[start:end])}\t{_one_line(output)}\n"
                for start, end, output in matches
            ]
        )


def rewritten(windows: Iterable[Window], keep_text: bool) -> Iterator[str]:
    for text, _, start, end, matches in windows:
        yield apply_matches(text, () if keep_text else matches, start, end)


def xml(windows: Iterable[Window], keep_text: bool) -> Iterator[str]:
    return map(to_xml, rewritten(windows, keep_text))


def concordance(windows: Iterable[Window], width: int, bold: bool) -> Iterator[str]:
    on, off = (_BOLD, _PLAIN) if bold else ("", "")
    for window in windows:
        lines = _lines(window, width)
        yield "".join([f"{before:>{width}}\t{on}{match}{off}\t{after}\n" for _, before, match, after in lines])


def html(windows: Iterable[Window], width: int, title: str) -> Iterator[str]:
    yield _PAGE.format(title=escape(title))
    count = 0
    for window in windows:
        count += len(window.matches)
        yield "".join(
            f"<tr><td>{offset}</td><td>{escape(before)}</td><td><mark>{escape(match)}</mark></td>"
            f"<td>{escape(after)}</td></tr>\n"
            for offset, before, match, after in _lines(window, width)
        )
    yield f"</table>\n<p>Matches: {count:,}</p>\n</body></html>\n"


def _lines(window: Window, width: int) -> Iterator[tuple[int, str, str, str]]:
    text, flat = window.text, _one_line(window.text)
    show = cache(lambda output: _one_line(to_brackets(output)))
    for start, end, output in window.matches:
        before, after = flat[max(start - width, 0) : start], flat[end : end + width]
        yield window.offset + start, before, show(output or text[start:end]), after


def _one_line(text: str) -> str:
    return text if text.isprintable() else _CONTROLS.sub(" ", text)
