"""The markup around and within a block's text, and where a new element can stand in it."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hybridtag.arrays import Array

CLOSES, OPAQUE, OPENS = range(3)  # kinds of tag; less OPAQUE, each is its change of depth

# Until the end, these stand for what must be escaped, so that one character of text is one of markup.
STAND_INS = {"&": "\x01", "<": "\x02", ">": "\x03", "\r": "\x04"}
_REFERENCES = {b"\x01": b"&amp;", b"\x02": b"&lt;", b"\x03": b"&gt;", b"\x04": b"&#13;"}

_Tag = list[int]  # a row of `Markup.tags`


class Markup(NamedTuple):
    xml: str  # its running text has passed through `stand_ins`
    places: Array  # where each character of the block's text stands in `xml`
    tags: Array = np.zeros((0, 3), np.int32)  # start, end, and OPENS, CLOSES or OPAQUE
    words: Array = np.zeros((0, 4), np.int32)  # given elements: token, start, end of attributes, end
    sentences: Array = np.zeros(0, np.int32)  # the block's sentences that have their element already
    prefix: str = ""  # of the namespace that our elements belong to, with its colon
    number: int = 0  # among the blocks of its file


def stand_ins(text: str) -> str:
    for character, stand_in in STAND_INS.items():
        text = text.replace(character, stand_in)
    return text


def with_references(xml: bytes) -> bytes:
    """Undo `stand_ins`, giving each character as XML writes it."""
    for stand_in, reference in _REFERENCES.items():
        xml = xml.replace(stand_in, reference)
    return xml


def well_formed(tags: Array, starts: Array, ends: Array) -> Array:
    """Which of these ranges hold only whole elements."""
    depths = np.cumsum(np.append(0, tags[:, 2] - OPAQUE))
    edges = np.searchsorted(tags[:, 0], np.column_stack([starts, ends]))
    outside = depths[edges[:, 0]]
    return np.asarray((depths[edges[:, 1]] == outside) & (np.minimum.reduceat(depths, edges.ravel())[::2] == outside))


class Fitter:
    """Finds room for an element that would cross the markup's own."""

    def __init__(self, markup: Markup) -> None:
        self._xml = markup.xml
        self._tags: list[_Tag] = markup.tags.tolist()

    def parts(self, start: int, end: int, over_spaces: bool) -> list[tuple[int, int]]:
        """The well-formed stretches of markup that cover a range."""
        first, last = self._tags_in(start, end)
        closed: list[_Tag] = []  # tags in the range whose partners are outside it
        opened: list[_Tag] = []
        for tag in self._tags[first:last]:
            if tag[2] == OPENS:
                opened.append(tag)
            elif tag[2] == CLOSES:
                opened.pop() if opened else closed.append(tag)
        for _, tag in zip(list(closed), self._reachable(first - 1, start, -1, over_spaces), strict=False):
            start = tag[0]
            closed.pop(0)
        for _, tag in zip(list(opened), self._reachable(last, end, 1, over_spaces), strict=False):
            end = tag[1]
            opened.pop()
        return [part for stretch in _around(start, closed + opened, end) if (part := self._trimmed(*stretch))]

    def _tags_in(self, start: int, end: int) -> tuple[int, int]:
        return bisect_left(self._tags, [start]), bisect_left(self._tags, [end])

    def _reachable(self, index: int, edge: int, step: int, over_spaces: bool) -> Iterator[_Tag]:
        """Going left or right from `edge` over markup alone, the tags of the elements that hold it."""
        depth = 0
        while 0 <= index < len(self._tags):
            tag = start, end, kind = self._tags[index]
            between = self._xml[edge:start] if step > 0 else self._xml[end:edge]
            if between.strip() if over_spaces else between:
                return
            depth += (kind - OPAQUE) * step
            if depth < 0:
                yield tag
                depth = 0
            index, edge = index + step, end if step > 0 else start

    def _trimmed(self, start: int, end: int) -> tuple[int, int] | None:
        """The range without spaces at its edges, or None if it holds no text."""
        inner = self._tags[slice(*self._tags_in(start, end))]
        if not any(self._xml[a:b].strip() for a, b in _around(start, inner, end)):
            return None
        stretch = self._xml[start:end]
        return end - len(stretch.lstrip()), start + len(stretch.rstrip())


def _around(start: int, tags: list[_Tag], end: int) -> Iterator[tuple[int, int]]:
    """What is left of a range without these tags."""
    edges = [start, *(edge for tag in tags for edge in tag[:2]), end]
    return zip(edges[::2], edges[1::2], strict=True)
