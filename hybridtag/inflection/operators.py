"""Unitex's inflection of simple words: a graph's boxes edit the lemma, and its outputs give the codes.

The lemma lies in a buffer with the cursor at its end, and the form is what ends up left of the cursor:
`Le/:fs2q` turns `kuća` into `kuće`.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from hybridtag.inflection.graphs import GraphStep, literal
from hybridtag.lexicon.formats.dela import unescape

_AT_START = re.compile(r"<([IRX])=(.+)>")
_VARIABLE = re.compile(r"([$£][1-9]?)")


class Buffer:
    """A word being edited, as the text left and right of the cursor."""

    def __init__(self, lemma: str):
        self.left, self.right = lemma, ""
        self.captured: dict[str, str] = {}
        self.fits = True

    def write(self, text: str) -> None:
        self.left, self.right = self.left + text, self.right[len(text) :]

    def move_left(self) -> None:
        self.left, self.right = self.left[:-1], self.left[-1:] + self.right

    def move_right(self) -> None:
        self.write(self.right[:1])

    def double(self) -> None:
        self.left += self.left[-1:]

    def delete(self) -> None:
        self.left = self.left[:-1]

    def unaccent(self) -> None:
        self.write(unicodedata.normalize("NFD", self.right[:1])[:1])

    def upper_first(self) -> None:
        self.replace_start(1, self.left[:1].upper())

    def lower_first(self) -> None:
        self.replace_start(1, self.left[:1].lower())

    def replace_start(self, length: int, text: str) -> None:
        self.left = text + self.left[length:]

    def recall(self, name: str) -> None:
        self.write(self.captured.get(name, ""))

    def cut_ending(self, pattern: re.Pattern[str], names: list[str]) -> None:
        starts = range(len(self.left) + 1)
        longest = any(name.startswith("£") for name in names)
        for start in starts if longest else reversed(starts):
            if ending := pattern.fullmatch(self.left, start):
                self.left, self.right = self.left[:start], ""
                self.captured.update(zip(names, ending.groups(), strict=True))
                return
        self.fits = False


Operator = Callable[[Buffer], None]

_LETTERS: dict[str, Operator] = {
    "L": Buffer.move_left,
    "R": Buffer.move_right,
    "C": Buffer.double,
    "D": Buffer.delete,
    "U": Buffer.unaccent,
    "P": Buffer.upper_first,
    "W": Buffer.lower_first,
}
MAX_VARIABLES = 4  # in one ending; matching costs the word's length to this power


class Form(NamedTuple):
    text: str
    markers: tuple[str, ...]
    codes: tuple[str, ...]


class SimpleGraph:
    def __init__(self, paths: list[list[GraphStep]]):
        self._programs = []
        for path in paths:
            output = ":" + "".join(step.output for step in path)
            markers, codes = (tuple(re.findall(f"[{sign}]([^:+]+)", output)) for sign in "+:")
            self._programs.append(([operator for step in path for operator in _operators(step)], markers, codes))

    def inflect(self, lemma: str) -> Iterator[Form]:
        for operators, markers, codes in self._programs:
            buffer = Buffer(lemma)
            for operator in operators:
                operator(buffer)
            if buffer.fits and buffer.left:
                yield Form(buffer.left, markers, codes)


def _operators(step: GraphStep) -> Iterator[Operator]:
    items = list(step.items)
    while items:
        item = items.pop(0)
        if item in _LETTERS:
            yield _LETTERS[item]
        elif item in ("$", "£"):
            number = items.pop(0) if items and items[0] in tuple("123456789") else ""
            yield partial(Buffer.recall, name=item + number)
        elif item.startswith("<"):
            yield _bracketed(item, step)
        else:
            yield partial(Buffer.write, text=literal(item))


def _bracketed(item: str, step: GraphStep) -> Operator:
    if at_start := _AT_START.fullmatch(item):
        kind, value = at_start[1], unescape(at_start[2])
        if kind != "X":
            return partial(Buffer.replace_start, length=int(kind == "R"), text=value)
        if not re.fullmatch("[0-9]{1,3}", value):
            raise step.error(f"{item}: X= takes the number of letters to drop")
        return partial(Buffer.replace_start, length=int(value), text="")
    pieces = _VARIABLE.split(item[1:-1])
    names = pieces[1::2]
    if "=" in item or item == "<LEMMA>" or len(names) > MAX_VARIABLES:
        raise step.error(f"{item} is not supported: use <I=x>, <R=x>, <X=n>, or an ending with few variables")
    pattern = "".join(
        ("(.+?)" if piece.startswith("$") else "(.+)") if index % 2 else re.escape(unescape(piece))
        for index, piece in enumerate(pieces)
    )
    return partial(Buffer.cut_ending, pattern=re.compile(pattern), names=names)
