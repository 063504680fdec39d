"""Reads `.paradigms` files (see docs/paradigms.md) into named blocks of statements."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from hybridtag.core.files import StrPath, read_lines
from hybridtag.errors import LexiconError
from hybridtag.text import fold

NOTHING = "0"
_HEADER = re.compile(r"(change|table|class|trait)\s+([\w-]+)\s*(?::\s*([\w\s-]+))?")
_LETTERS = re.compile(r"letters\s+([A-Z]\w*)\s*=\s*(.+)")
_STEP = re.compile(r"([+-]|@|)\s*((?<=[+-])[^\s+@-]+|[^\s+@-][^\s+@]*)\s*")
_STEM = re.compile(r"[A-Z][A-Z0-9_]+")


class Line(NamedTuple):
    text: str
    path: StrPath
    number: int

    def error(self, message: str) -> LexiconError:
        return LexiconError(message, self.path, self.number)


class StemEdit(NamedTuple):
    """One operation on a word: `add` letters, add a `stem`, `cut` letters, apply a `change` or a `table`."""

    kind: str
    value: str


FormExpression = tuple[StemEdit, ...]


@dataclass
class ParadigmBlock:
    header: Line
    parents: list[str]
    lines: list[Line] = field(default_factory=list)


class ParadigmFile:
    """The letter sets and blocks of some files. Order and file boundaries do not matter."""

    def __init__(self, paths: Iterable[StrPath]):
        self.letters: dict[str, list[str]] = {}
        self.blocks: dict[str, dict[str, ParadigmBlock]] = {"change": {}, "table": {}, "class": {}, "trait": {}}
        for path in paths:
            self._read(path)

    def _read(self, path: StrPath) -> None:
        block = None
        for number, raw in enumerate(read_lines(path), 1):
            line = Line(fold.latin(raw).partition("#")[0].strip(), path, number)
            if not line.text:
                continue
            if letters := _LETTERS.fullmatch(line.text):
                members = [self.letters.get(member, [member]) for member in letters[2].split()]
                self.letters[letters[1]] = [letter for group in members for letter in group]
            elif header := _HEADER.fullmatch(line.text):
                block = self._open(header[1], header[2], ParadigmBlock(line, (header[3] or "").split()))
            elif block is None:
                raise line.error("expected `letters`, `change`, `table`, `class` or `trait`")
            else:
                block.lines += [line._replace(text=part.strip()) for part in line.text.split(";") if part.strip()]

    def _open(self, kind: str, name: str, block: ParadigmBlock) -> ParadigmBlock:
        if name in self.blocks[kind]:
            raise block.header.error(f"{kind} '{name}' is defined twice: rename one")
        if kind in ("class", "trait") and "-" in name:
            raise block.header.error(f"'{name}' holds a hyphen, which joins a class to its traits: rename it")
        self.blocks[kind][name] = block
        return block

    def lines(self, kind: str, name: str, user: Line | None = None, heirs: tuple[str, ...] = ()) -> list[Line]:
        """A block's statements, after those that it inherits. A class's parents may be traits."""
        block = self.blocks[kind].get(name)
        if block is None and kind == "class" and heirs:
            block = self.blocks["trait"].get(name)
        if block is None or name in heirs:
            message = f"{kind} '{name}' inherits from itself" if block else f"unknown {kind} '{name}': define it"
            raise user.error(message) if user else LexiconError(message + " or correct the name")
        inherited = [self.lines(kind, parent, block.header, (*heirs, name)) for parent in block.parents]
        return [line for lines in inherited for line in lines] + block.lines


def parse_expressions(text: str, line: Line, continues: bool = False) -> list[FormExpression]:
    """The variants on the right of `=`. Those of a table continue a word; the others begin one."""
    if text.strip() == "none":
        return []
    variants = []
    for variant in map(str.strip, text.split(",")):
        parts = list(_STEP.finditer(variant))
        if not parts or "".join(part[0] for part in parts) != variant:
            raise line.error(f"cannot read '{variant}': expected a stem or word, then +ending, -ending or a change")
        steps = [_step(part[1] or ("" if index or continues else "+"), part[2]) for index, part in enumerate(parts)]
        variants.append(tuple(step for step in steps if step.value != NOTHING))
    return variants


def _step(sign: str, value: str) -> StemEdit:
    if sign == "+" and _STEM.fullmatch(value):
        return StemEdit("stem", value)
    return StemEdit({"+": "add", "-": "cut", "@": "table", "": "change"}[sign], value)
