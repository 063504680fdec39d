"""Locating in a text of any length, one window at a time. Windows overlap, so a match may cross their edges."""

import tempfile
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from hybridtag.errors import GrammarError
from hybridtag.grammar.locate import Locator
from hybridtag.grammar.selection import Match, leftmost
from hybridtag.text.blocks import cut_blocks
from hybridtag.text.unitex import TAG

WINDOW_BLOCKS = 40
MAX_WINDOW = 8_000_000  # characters; a window grows until its matches end inside it

_SAFE_DISTANCE = 1000  # a match that ends nearer to the window's end may go on beyond it


class Window(NamedTuple):
    """The parts `text[start:end]` of all windows make up the input. The rest of `text` is context."""

    text: str
    offset: int  # of `text` in the input
    start: int
    end: int
    matches: list[Match]  # those that start in the part, with offsets in `text`


def locate(locator: Locator, chunks: Iterable[str], disjoint: bool = False) -> Iterator[Window]:
    """With `disjoint`, the leftmost match wins over those that overlap it."""
    blocks = cut_blocks(chunks)
    recognizer = locator.scanner.recognizer
    if recognizer.describer.unknown and not recognizer.letters.own_tokens:
        blocks = _after_first_reading(blocks, locator)
    disjoint |= locator.is_disjoint
    held: list[str] = []
    offset = start = reach = 0
    while True:
        fresh = list(islice(blocks, max(WINDOW_BLOCKS, len(held))))
        is_last = len(fresh) < max(WINDOW_BLOCKS, len(held))
        held += fresh
        text = "".join(held)
        end = len(text) if is_last else _outside_tags(text, len(text) - len(held[-1]))
        matches = [match for match in locator.find(text, start) if match.start < end and match.end > reach]
        if not is_last and (end <= start or any(match.end > len(text) - _SAFE_DISTANCE for match in matches)):
            if len(text) > MAX_WINDOW:
                raise GrammarError(f"a match is longer than {MAX_WINDOW // 2:,} characters: bound the grammar's loops")
            continue
        if locator.search.policy == "longest":
            reach = max([reach, *(match.end for match in matches)])
        if disjoint:
            matches = leftmost(matches)
            end = max(end, matches[-1].end) if matches else end
        yield Window(text, offset, start, end, matches)
        if is_last:
            return
        dropped = sum(map(len, held[:-2]))
        held = held[-2:]
        offset, start, reach = offset + dropped, end - dropped, reach - dropped


def _outside_tags(text: str, offset: int) -> int:
    return next((tag.end() for tag in TAG.finditer(text) if tag.start() < offset < tag.end()), offset)


def _after_first_reading(blocks: Iterator[str], locator: Locator) -> Iterator[str]:
    """`<!DIC>` depends on the compounds of the whole text, which may be a pipe: so keep a copy to read again."""
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as copy:
        sizes, previous = [], ""
        for block in blocks:
            locator.scanner.learn_compounds(previous[previous.rfind(" ", 0, -_SAFE_DISTANCE) + 1 :] + block)
            sizes.append(copy.write(previous := block))
        copy.seek(0)
        yield from map(copy.read, sizes)
