"""Text as Unitex sees it: its alphabets, its normalisation and its tokens."""

import re
from collections.abc import Iterable

import numpy as np

from hybridtag.core.arrays import Array, code_points
from hybridtag.core.files import StrPath, read_lines
from hybridtag.errors import InputError

# `{S}`, `{STOP}`, or a DELAF line in braces.
TAG = re.compile(r"\{(?:S|STOP|(?:[^,\\{}\n]|\\.){1,4096}+,(?:[^.\\{}\n]|\\.){0,4096}+\.(?:[^\\{}\n]|\\.){1,4096}+)\}")
_OTHER, _LETTER, _BLANK = range(3)
_BLANKS_OR_BRACE = re.compile(rf"({TAG.pattern})|[{{}}]|[ \t\r\n]{{2,}}|[\t\r]")


def normalize(text: str) -> str:
    """A run of blanks becomes one newline or one space, and a brace outside a tag becomes a bracket."""

    def replace(found: re.Match[str]) -> str:
        if found[1] or found[0] in "{}":
            return found[1] or {"{": "[", "}": "]"}[found[0]]
        return "\n" if "\n" in found[0] or "\r" in found[0] else " "

    return _BLANKS_OR_BRACE.sub(replace, text)


class Alphabet:
    """Which characters are letters, and which are the capitals of which."""

    def __init__(self, pairs: Iterable[str]):
        """Each pair is a capital and a small letter. A caseless letter is paired with itself."""
        self.pairs = frozenset(pairs)
        self.capitals = frozenset(pair[0] for pair in self.pairs)
        self.small = frozenset(pair[1] for pair in self.pairs)
        self.letters = self.capitals | self.small
        self._kinds = np.full(ord(max(self.letters | {" "})) + 2, _OTHER, np.uint8)
        self._kinds[code_points("".join(self.letters))] = _LETTER
        self._kinds[code_points(" \t\r\n")] = _BLANK

    @classmethod
    def read(cls, path: StrPath, encoding: str = "utf-8") -> "Alphabet":
        pairs = []
        for number, line in enumerate(read_lines(path, encoding), 1):
            line = line.strip()
            if len(line) == 3 and line[0] == "#" and line[1] <= line[2]:
                pairs += [2 * chr(point) for point in range(ord(line[1]), ord(line[2]) + 1)]
            elif len(line) > 2:
                raise InputError("expected a capital and its small letter (Čč), one letter, or #XY", path, number)
            elif line:
                pairs.append(line[0] + line[-1])
        if not pairs:
            raise InputError("the alphabet is empty: write one letter a line, such as Čč", path)
        return cls(pairs)

    def cut(self, text: str) -> tuple[Array, Array]:
        """The starts and ends (int32) of the tokens: runs of letters, tags, and every other character but blanks."""
        kinds = self._kinds.take(code_points(text), mode="clip")
        joined = np.zeros(len(kinds) + 1, bool)  # no token ends before this character
        joined[1:-1] = (kinds[1:] == _LETTER) & (kinds[:-1] == _LETTER)
        for tag in TAG.finditer(text):
            joined[tag.start() + 1 : tag.end()] = True
        solid = kinds != _BLANK
        starts, lasts = np.flatnonzero(solid & ~joined[:-1]), np.flatnonzero(solid & ~joined[1:])
        return starts.astype(np.int32), lasts.astype(np.int32) + 1

    def is_word(self, token: str) -> bool:
        return token[:1] in self.letters

    def matches(self, entry: str, text: str) -> bool:
        """Unitex's case rule: a small letter of the entry matches its capital too."""
        return entry == text or (
            len(entry) == len(text) and all(a == b or b + a in self.pairs for a, b in zip(entry, text, strict=True))
        )
