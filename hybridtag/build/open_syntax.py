"""The notation of dictionary FSTs (`*.open`), read into pynini acceptors. See docs/paradigms.md.

DIGITS = [0-9]+
DIGITS "-" => dnevni godišnji : Ai
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from hybridtag.core.extras import require
from hybridtag.core.files import read_lines
from hybridtag.errors import LexiconError
from hybridtag.grammar.compile.growth import can_determinize, can_remove_epsilons

MAX_STATES = 60_000
MAX_ARCS = 2_000_000
MAX_NESTING = 50

_TOO_LARGE = f"the automaton has over {MAX_STATES:,} states, or is too ambiguous: simplify the expression"
_CONTENT = re.compile(r'(?:"[^"]*"|\[[^\]]*\]|[^#])*')
_TOKEN = re.compile(r'"[^"]*"|\[[^\]]+\]|\{\d{1,2}(?:,\d{1,2})?\}|\w+|\S')
_NAME = re.compile("[A-Z][A-Z0-9_]+")
_DEFINITION = re.compile(rf"({_NAME.pattern})\s*=(?!>)(.*)")
_REPEATS = {"?": (0, 1), "*": (0, 0), "+": (1, 0)}  # as pynini has it, an upper bound of 0 is none


class OpenRule(NamedTuple):
    """Words made of a stem and a tail. `tags` is one inflection class for the tails, or their MSDs."""

    stem: Any
    tails: list[str]
    tags: list[str]
    markers: tuple[str, ...]
    path: Path
    line: int


def pynini() -> Any:
    return require("pynini", "build", "compiling dictionary FSTs")


def word(text: str) -> Any:
    return pynini().accep(pynini().escape(text), token_type="utf8")


def minimal(machine: Any) -> Any:
    """The smallest deterministic acceptor. It is built lazily, so that an explosion is refused early."""
    if machine.num_states() <= 4 * MAX_STATES and can_remove_epsilons(machine, MAX_ARCS):
        machine = machine.copy().rmepsilon()
        if machine.num_states() <= MAX_STATES and can_determinize(machine, MAX_STATES):
            machine = pynini().determinize(machine, nstate=MAX_STATES + 1)
            if machine.num_states() <= MAX_STATES:
                return machine.minimize()
    raise LexiconError(_TOO_LARGE)


class OpenSource:
    def __init__(self) -> None:
        self.rules: list[OpenRule] = []
        self._names: dict[str, Any] = {}
        self._seen: set[Path] = set()

    def read(self, path: Path) -> None:
        if path.resolve() in self._seen:
            return
        self._seen.add(path.resolve())
        for line, statement in _statements(path):
            if included := re.fullmatch(r'include\s+"(.+)"', statement):
                self.read(path.parent / included[1])
                continue
            try:
                self._add(statement, path, line)
            except LexiconError as error:
                raise LexiconError(str(error), path, line) from error

    def _add(self, statement: str, path: Path, line: int) -> None:
        if definition := _DEFINITION.fullmatch(statement):
            self._names[definition[1]] = self._expression(definition[2])
            return
        stem, arrow, result = statement.rpartition("=>")
        tails, _, fields = result.rpartition(":")
        tags, *markers = (field.strip() for field in fields.split("+"))
        if not (arrow and tags and all(markers)):
            raise LexiconError("expected `NAME = expression` or `expression => tails : class or MSDs +Marker`")
        self.rules.append(OpenRule(self._expression(stem), tails.split(), tags.split(), tuple(markers), path, line))

    def _expression(self, text: str) -> Any:
        tokens = _TOKEN.findall(text)[::-1]
        machine = self._choice(tokens, 0)
        if tokens:
            raise LexiconError("a ) closes nothing: remove it")
        return machine

    def _choice(self, tokens: list[str], depth: int) -> Any:
        if depth > MAX_NESTING:
            raise LexiconError(f"brackets are nested over {MAX_NESTING} deep: name the inner parts")
        alternatives = [word("")]
        while tokens and tokens[-1] != ")":
            if tokens[-1] == "|":
                tokens.pop()
                alternatives.append(word(""))
            else:
                alternatives[-1].concat(self._repeated(tokens, depth))
        return minimal(pynini().union(*alternatives))

    def _repeated(self, tokens: list[str], depth: int) -> Any:
        machine = self._atom(tokens, depth)
        while tokens and (tokens[-1] in _REPEATS or re.match(r"\{\d", tokens[-1])):
            token = tokens.pop()
            counts = _REPEATS.get(token) or [int(count) for count in token[1:-1].split(",")]
            if token not in _REPEATS and not 0 < counts[-1] >= counts[0]:
                raise LexiconError(f"{token} is an empty range: write the least and the most repetitions")
            if machine.num_states() * counts[-1] > 4 * MAX_STATES:
                raise LexiconError(_TOO_LARGE)
            machine = minimal(pynini().closure(machine, counts[0], counts[-1]))
        return machine

    def _atom(self, tokens: list[str], depth: int) -> Any:
        token = tokens.pop()
        if token == "(":
            machine = self._choice(tokens, depth + 1)
            if not tokens:
                raise LexiconError("a ( is never closed: close it")
            tokens.pop()
            return machine
        if _NAME.fullmatch(token):
            if token not in self._names:
                raise LexiconError(f"{token} is not defined above: define it, or quote it")
            return self._names[token]
        if len(token) > 1 and token[0] == "[":
            ranges = re.findall("(.)(?:-(.))?", token[1:-1])
            codes = {code for first, last in ranges for code in range(ord(first), ord(last or first) + 1)}
            return pynini().union(*(word(chr(code)) for code in codes))
        if len(token) > 1 or token.isalnum():
            return word(token.strip('"'))
        raise LexiconError(f"unexpected {token}: quote it")


def _statements(path: Path) -> Iterator[tuple[int, str]]:
    """Statements with their first lines. An indented line continues the one before."""
    statements: list[tuple[int, list[str]]] = []
    for number, line in enumerate(read_lines(path), 1):
        content = _CONTENT.findall(line)[0].rstrip()
        if content and content[0].isspace() and statements:
            statements[-1][1].append(content)
        elif content:
            statements.append((number, [content]))
    return ((number, " ".join(lines).strip()) for number, lines in statements)
