"""Locating in a text of any length, one window at a time. Windows overlap, so a match may cross their edges."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hybridtag.errors import GrammarError
from hybridtag.grammar.locate.locator import Locator
from hybridtag.grammar.locate.selection import Located, leftmost
from hybridtag.lexicon.formats.dela import MAX_FORM
from hybridtag.text.alphabets import TAG
from hybridtag.text.blocks import cut_blocks

# In characters.
WINDOW = 500_000
CONTEXT = 5_000  # read twice on each side of a window
MAX_MATCH = 1_000_000  # a window grows while a match may still be under way, up to this much


class Window(NamedTuple):
    """The parts `text[start:end]` of all windows make up the input. The rest of `text` is context."""

    text: str
    offset: int  # of `text` in the input
    start: int
    end: int
    matches: list[Located]  # those that start in the part, with offsets in `text`
    lemmas: Sequence[str] = ()  # of each match, where the text was tagged for them


def locate(locator: Locator, chunks: Iterable[str], disjoint: bool = False) -> Iterator[Window]:
    """With `disjoint`, the leftmost match wins over those that overlap it."""
    recognizer = locator.scanner.recognizer
    if recognizer.describer.unknown and not recognizer.letters.own_tokens:
        chunks = _after_first_reading(cut_blocks(chunks), locator)
    chunks, disjoint = iter(chunks), disjoint or locator.is_disjoint
    text, offset, start, reach = "", 0, 0, 0
    while True:
        text, is_last = _read_on(text, chunks, max(WINDOW, len(text)))
        matches = locator.find(text, start)
        margin = CONTEXT + min(locator.unsettled, MAX_MATCH)
        end = len(text) if is_last else _outside_tags(text, max(start, len(text) - margin))
        matches = [match for match in matches if match.start < end and match.end > reach]
        if not is_last and locator.unsettled > MAX_MATCH and any(m.end - m.start > MAX_MATCH for m in matches):
            raise GrammarError(f"a match is longer than {MAX_MATCH:,} characters: bound the grammar's loops")
        if locator.search.policy == "longest":
            reach = max([reach, *(match.end for match in matches)])
        if disjoint:
            matches = leftmost(matches)
            end = max(end, matches[-1].end) if matches else end
        yield Window(text, offset, start, end, matches)
        if is_last:
            return
        dropped = max(end - CONTEXT, 0)
        text = text[dropped:]
        offset, start, reach = offset + dropped, end - dropped, reach - dropped


def _read_on(text: str, chunks: Iterator[str], wanted: int) -> tuple[str, bool]:
    """The text with at least this much more, and whether the input ended first."""
    parts = [text]
    for chunk in chunks:
        parts.append(chunk)
        wanted -= len(chunk)
        if wanted <= 0:
            break
    return "".join(parts), wanted > 0


def _outside_tags(text: str, offset: int) -> int:
    return next((tag.end() for tag in TAG.finditer(text) if tag.start() < offset < tag.end()), offset)


def _after_first_reading(blocks: Iterator[str], locator: Locator) -> Iterator[str]:
    """`<!DIC>` depends on the compounds of the whole text, which may be a pipe: so keep a copy to read again."""
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as copy:
        sizes, previous = [], ""
        for block in blocks:
            locator.scanner.learn_compounds(previous[previous.rfind(" ", 0, -MAX_FORM) + 1 :] + block)
            sizes.append(copy.write(previous := block))
        copy.seek(0)
        yield from map(copy.read, sizes)
