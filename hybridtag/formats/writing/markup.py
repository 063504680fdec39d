"""The markup around and within a block's text, and where a new element can stand in it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array

# A tag's code is its kind, plus the flags below.
CLOSES, OPAQUE, OPENS = range(3)  # kinds of tag; less OPAQUE, each is its change of depth
KIND = 3  # the bits that hold the kind
# Our elements that cannot have the tag's element as a child.
NOT_IN_PHRASE, NOT_IN_WORD, NOT_IN_PC = 4, 8, 16
# Our elements that cannot stand after the tag. Each is a flag above, shifted, so one mask tests an element for both.
NO_PHRASE, NO_WORD, NO_PC = 32, 64, 128
CLOSED = NO_PHRASE | NO_WORD | NO_PC
PHRASE, WORD, PC = NOT_IN_PHRASE | NO_PHRASE, NOT_IN_WORD | NO_WORD, NOT_IN_PC | NO_PC
LOOSE = 256  # no text is expected after the tag, so ours stand there only around text that does
APART = 512  # the element's text is read apart from the text around it

# Until the end, these stand for what must be escaped, so that one character of text is one of markup.
STAND_INS = {"&": "\x01", "<": "\x02", ">": "\x03", "\r": "\x04"}
_REFERENCES = {b"\x01": b"&amp;", b"\x02": b"&lt;", b"\x03": b"&gt;", b"\x04": b"&#13;"}


class Markup(NamedTuple):
    xml: str  # its running text has passed through `stand_ins`
    places: Array  # where each character of the block's text stands in `xml`
    tags: Array = np.zeros((0, 3), np.int32)  # start, end and code; if there are any, the first starts at 0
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


def plainly_fits(tags: Array, starts: Array, ends: Array, mask: int) -> Array:
    """Which of these ranges can take an element just as they are. The others need a `Fitter`."""
    codes = tags[:, 2]
    depths = np.cumsum(np.append(0, (codes & KIND) - OPAQUE))
    barred = np.cumsum(np.append(0, codes & mask & ~CLOSED != 0))
    first, last = np.searchsorted(tags[:, 1], starts, "right"), np.searchsorted(tags[:, 0], ends)
    lowest = np.minimum.reduceat(depths, np.column_stack([first, last]).ravel())[::2]
    is_whole = (depths[last] == depths[first]) & (lowest == depths[first]) & (barred[last] == barred[first])
    opens_with_tag = tags[:, 0].take(first, mode="clip") == starts
    return np.asarray(is_whole & (codes[first - 1] & (mask & CLOSED | LOOSE * opens_with_tag) == 0))


class _Node(NamedTuple):
    """A text, a whole element, or a tag whose partner is out of reach."""

    start: int
    end: int
    room: int  # the code of the tag before it
    code: int | None = None  # of its first tag; None for text
    children: Sequence["_Node"] = ()


class Fitter:
    """Finds room for an element that would cross the markup's own, or break their content models."""

    def __init__(self, markup: Markup) -> None:
        self._xml = markup.xml
        self._starts, self._ends, self._codes = markup.tags.T.tolist()
        self._own: list[int] = []
        self._mask = 0

    def parts(self, start: int, end: int, own: list[int], mask: int) -> list[tuple[int, int]]:
        """The stretches of markup that take an element over a range, or none if some of its text has no room.

        `own` has the places of its visible characters, and `mask` is PHRASE, WORD or PC.
        """
        self._own, self._mask = own, mask
        parts = list(self._fitted(self._nodes(self._reach(start, -1), self._reach(end, 1))))
        return parts if sum(self._count(*part) for part in parts) == len(own) else []

    def _reach(self, edge: int, step: int) -> int:
        """Going left or right from `edge` over markup alone, the far side of the last tag that holds it."""
        near, far = (self._starts, self._ends) if step > 0 else (self._ends, self._starts)
        index = bisect_left(near, edge) if step > 0 else bisect_right(near, edge) - 1
        reached, depth = edge, 0
        while 0 <= index < len(near):
            between = self._xml[min(edge, near[index]) : max(edge, near[index])]
            if between.strip() if self._mask == PHRASE else between:
                break
            edge, depth = far[index], depth + ((self._codes[index] & KIND) - OPAQUE) * step
            if depth < 0:
                if self._codes[index] & APART:
                    break
                reached, depth = edge, 0
            index += step
        return reached

    def _nodes(self, start: int, end: int) -> list[_Node]:
        """The range as a tree."""
        nodes: list[_Node] = []
        opened: list[int] = []
        first, last = bisect_right(self._ends, start), bisect_left(self._starts, end)
        for index in range(first, last):
            room, code = self._codes[index - 1], self._codes[index]
            if start < self._starts[index]:
                nodes.append(_Node(start, self._starts[index], room))
            start = self._ends[index]
            if code & KIND == CLOSES and opened:
                tag, *children = nodes[(place := opened.pop()) :]
                nodes[place:] = [_Node(tag.start, start, tag.room, code, children)]
                continue
            if code & KIND == OPENS:
                opened.append(len(nodes))
            nodes.append(_Node(self._starts[index], start, room, code if code & KIND == OPAQUE else code | ~CLOSED))
        return [*nodes, _Node(start, end, self._codes[last - 1])] if start < end else nodes

    def _fitted(self, nodes: Sequence[_Node]) -> Iterator[tuple[int, int]]:
        """One part for each run of siblings that the element may hold, and more inside those that it may not."""
        run: list[_Node] = []
        for node in nodes:
            if node.code is not None and node.code & self._mask & ~CLOSED:
                yield from self._around(run)
                yield from self._fitted(node.children)
                run = []
            else:
                run.append(node)
        yield from self._around(run)

    def _around(self, run: Sequence[_Node]) -> Iterator[tuple[int, int]]:
        """The element stands as close to its text as it may, so that our elements nest in each other."""
        if not (filled := self._filled(run)) or not self._count(filled[0].start, filled[-1].end):
            return
        if not self._has_room(filled) or (len(filled) == 1 and self._has_room_inside(filled[0])):
            for node in filled:
                yield from self._fitted(node.children)
        else:
            start, end = filled[0].start, filled[-1].end
            stretch = self._xml[start:end]
            yield end - len(stretch.lstrip()), start + len(stretch.rstrip())

    def _filled(self, nodes: Sequence[_Node]) -> list[_Node]:
        """Without spaces, and without elements that hold none of the text."""
        return [
            node
            for node in nodes
            if (self._xml[node.start : node.end].strip() if node.code is None else self._count(node.start, node.end))
        ]

    def _has_room(self, filled: Sequence[_Node]) -> bool:
        room = filled[0].room
        return not room & self._mask & CLOSED and (not room & LOOSE or any(node.code is None for node in filled))

    def _has_room_inside(self, node: _Node) -> bool:
        filled = self._filled(node.children)
        return bool(filled) and (self._has_room(filled) or (len(filled) == 1 and self._has_room_inside(filled[0])))

    def _count(self, start: int, end: int) -> int:
        """How many of the element's characters a range holds."""
        return bisect_left(self._own, end) - bisect_left(self._own, start)
