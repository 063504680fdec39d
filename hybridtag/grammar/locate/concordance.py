"""The ways to show matches. Each writer turns documents into pieces of text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from html import escape
from operator import itemgetter
from typing import NamedTuple

from hybridtag.grammar.locate.selection import Located, apply_matches
from hybridtag.grammar.locate.streaming import Window
from hybridtag.grammar.unitex_tags import to_brackets, to_lemmas, to_xml
from hybridtag.text import fold
from hybridtag.text.cells import FORMULA
from hybridtag.text.escaping import escape_value

# Line ends, tabs and other control characters would break a row or steer a terminal.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SPECIAL_STARTS = frozenset('=-+@"')
_PLACES = {"č": "c~", "ć": "c\x7f", "dž": "d~", "đ": "d\x7f", "lj": "l~", "nj": "n~", "š": "s~", "ž": "z~"}
_PLACED = re.compile("|".join(_PLACES))
_BOLD, _PLAIN = "\x1b[1m", "\x1b[0m"
_PAGE = """<!DOCTYPE html>
<html><head><meta charset="utf-8"><title>{title}</title>
<style>
body {{ font-family: sans-serif }} table {{ border-collapse: collapse }} td, th {{ padding: .1em .4em }}
td {{ white-space: nowrap }} tr:nth-child(even) {{ background: #f3f3f3 }}
td:nth-last-child(n+3) {{ text-align: right }} td:first-child {{ color: #666 }}
</style></head>
<body><h1>{title}</h1>
<table>
<tr>{document}<th>Offset</th><th>Before</th><th>Match</th><th>After</th></tr>
"""


class Document(NamedTuple):
    name: str
    windows: Iterable[Window]


class View(NamedTuple):
    """How to show the matches."""

    title: str
    width: int  # characters of context on each side
    several: bool  # there may be more than one document, so each match names its own
    keep_text: bool  # outputs are ignored
    to_terminal: bool
    has_root: bool  # XML is a whole document, not a fragment


def tsv(documents: Iterable[Document], view: View) -> Iterator[str]:
    yield "start\tend\ttext\toutput" + "\tdoc" * view.several + "\n"
    for name, windows in documents:
        ending = f"\t{_cell(name)}\n" if view.several else "\n"
        for text, offset, _, _, matches, _ in windows:
            yield "".join(
                [
                    f"{offset + start}\t{offset + end}\t{_cell(text[start:end])}\t{_cell(output)}{ending}"
                    for start, end, output in matches
                ]
            )


def text(documents: Iterable[Document], view: View) -> Iterator[str]:
    """A blank line stands between documents."""
    gap = ""
    for _, windows in documents:
        yield gap
        for piece in _rewritten(windows, view):
            yield piece
            gap = gap if not piece else "\n" if piece[-1] == "\n" else "\n\n"


def xml(documents: Iterable[Document], view: View) -> Iterator[str]:
    yield "<matches>" * view.has_root
    for name, windows in documents:
        yield f'\n<doc id="{escape_value(name)}">' * view.several
        yield from (_NOT_XML.sub(" ", to_xml(piece)) for piece in _rewritten(windows, view))
        yield "</doc>" * view.several
    yield "</matches>\n" * view.has_root


def concordance(documents: Iterable[Document], view: View) -> Iterator[str]:
    on, off = (_BOLD, _PLAIN) if view.to_terminal else ("", "")
    for name, windows in documents:
        opening = f"{_cell(name)}\t" if view.several else ""
        for window in windows:
            rows = []
            for _, before, match, after in _lines(window, view.width):
                before = before.rjust(view.width)
                if not view.to_terminal and not _SPECIAL_STARTS.isdisjoint(before[:1] + match[:1] + after[:1]):
                    # After a space a spreadsheet keeps a cell as text, and the lines stay easy to read.
                    before = " " + before[1:] if _is_misread(before) else before
                    match, after = (" " + cell if _is_misread(cell) else cell for cell in (match, after))
                rows.append(f"{opening}{before}\t{on}{match}{off}\t{after}\n")
            yield "".join(rows)


def html(documents: Iterable[Document], view: View) -> Iterator[str]:
    yield _PAGE.format(title=escape(_one_line(view.title)), document="<th>Document</th>" * view.several)
    count = 0
    for name, windows in documents:
        opening = f"<td>{escape(_one_line(name))}</td>" * view.several
        for window in windows:
            count += len(window.matches)
            yield "".join(
                f"<tr>{opening}<td>{offset}</td><td>{escape(before)}</td><td><mark>{escape(match)}</mark></td>"
                f"<td>{escape(after)}</td></tr>\n"
                for offset, before, match, after in _lines(window, view.width)
            )
    yield f"</table>\n<p>Matches: {count:,}</p>\n</body></html>\n"


def counts(documents: Iterable[Document], view: View) -> Iterator[str]:
    """Both scripts count together, and are shown in the commoner. Text that was not tagged stands for its lemmas."""
    written = Counter[str]()
    for text, _, _, _, matches, lemmas in (window for _, windows in documents for window in windows):
        lemmas = lemmas or [" ".join(to_lemmas(text[start:end]).split()) for start, end, _ in matches]
        written.update(dict(zip([match[:2] for match in matches], lemmas, strict=True)).values())
    totals, shown = Counter[str](), dict[str, str]()
    spellings = [spelling for spelling, _ in written.most_common()]
    for spelling, latin in zip(spellings, fold.each(fold.latin, spellings), strict=True):
        totals[shown.setdefault(latin, spelling)] += written[spelling]
    for spelling in sorted(totals, key=lambda each: (-totals[each], _alphabetical(each), each)):
        yield f"{totals[spelling]}\t{_cell(spelling)}\n"


WRITERS = {writer.__name__: writer for writer in (concordance, counts, html, text, tsv, xml)}


def sorted_by(side: str, documents: Iterable[Document], width: int) -> list[Document]:
    """Each match as a document of its own. The `left` context counts word by word, from the match outwards."""
    rows = []
    for name, windows in documents:
        for text, offset, _, _, matches, _ in windows:
            for start, end, output in matches:
                first = max(start - width, 0)
                piece, match = text[first : end + width], Located(start - first, end - first, output)
                window = Window(piece, offset + first, 0, len(piece), [match])
                before = " ".join(reversed(piece[: match.start].split()))
                found, after = " ".join(text[start:end].split()), " ".join(piece[match.end :].split())
                keys = {"left": (before, found), "match": (found, after), "right": (after, found)}[side]
                rows.append((tuple(map(_alphabetical, keys)), Document(name, [window])))
    return [document for _, document in sorted(rows, key=itemgetter(0))]


def _alphabetical(text: str) -> str:
    """A key that orders either script as the Latin alphabet does, where `č` follows `c` and `nj` follows `n`."""
    return _PLACED.sub(lambda found: _PLACES[found[0]], fold.latin(text).lower())


def _rewritten(windows: Iterable[Window], view: View) -> Iterator[str]:
    for text, _, start, end, matches, _ in windows:
        yield apply_matches(text, () if view.keep_text else matches, start, end)


def _is_misread(cell: str) -> bool:
    return cell[:1] == '"' or FORMULA.match(cell) is not None


def _cell(text: str) -> str:
    """Text that spreadsheets and CSV readers keep as text."""
    text = _one_line(text)
    if text[:1] not in _SPECIAL_STARTS or not _is_misread(text):
        return text
    return '"' + text.replace('"', '""') + '"' if text[0] == '"' else "'" + text


def _lines(window: Window, width: int) -> Iterator[tuple[int, str, str, str]]:
    text, flat = window.text, _one_line(window.text)
    show = cache(lambda output: _one_line(to_brackets(output)))
    for start, end, output in window.matches:
        before, after = flat[max(start - width, 0) : start], flat[end : end + width]
        yield window.offset + start, before, show(output or text[start:end]), after


def _one_line(text: str) -> str:
    return text if text.isprintable() else _CONTROLS.sub(" ", text)
