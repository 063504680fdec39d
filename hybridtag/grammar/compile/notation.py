"""Our plain-text notation for grammars (docs/grammars.md): from statements to networks."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hybridtag.core.files import read_lines
from hybridtag.grammar.compile.expressions import Expression, Word, cut_words
from hybridtag.grammar.masks import Syntax
from hybridtag.grammar.symbols import EXIT, MAX_DEPTH, Action, CascadePass, Do, Nested, Place, TransitionNetwork

_HEAD = re.compile(r"(?:(stage|disambiguate|value)\s+)?(\w[\w-]*)(?:\((\w+)\))?\s*(\|?=)")
_INCLUDE = re.compile(r"""include\s+["']([^"']+)["']\s*(?:#.*)?""")


class Rule(NamedTuple):
    place: Place
    parameter: str | None
    bodies: list[list[Word]]


class TextReader:
    """Reads one grammar: a file and those that it includes."""

    def __init__(self, path: Path, syntax: Syntax, lines: Sequence[str] = ()) -> None:
        """Given `lines`, the path is only their name."""
        self._syntax = syntax
        self.files: set[Path] = set()
        self._rules: dict[str, Rule] = {}
        self._defined: dict[str, Place] = {}
        self._stages: dict[str, str] = {}  # the keyword of each stage and disambiguation rule
        self._networks: dict[tuple[str, str], TransitionNetwork] = {}
        self._callers: list[str] = []
        self._read(path, lines)

    def stages(self) -> list[CascadePass]:
        for name, rule in self._rules.items():
            if name not in self._defined:
                raise rule.place.error(f"|= extends '{name}', which no file defines: check the name, or write =")
            if not rule.parameter and name not in self._stages:
                self._network(name, "", rule.place)  # a fault in an unused rule is still a fault
        networks = {name: self._network(name, "", self._rules[name].place) for name in self._stages}
        return [
            CascadePass(name, network, False, is_rule=keyword == "disambiguate", is_value=keyword == "value")
            for (name, network), keyword in zip(networks.items(), self._stages.values(), strict=True)
        ]

    def _network(self, name: str, value: str, caller: Place) -> TransitionNetwork:
        rule = self._rules.get(name)
        if rule is None:
            raise caller.error(f"no rule is named '{name}': define it, or include its file")
        if bool(value) != bool(rule.parameter):
            raise caller.error(f"the rule '{name}' takes {'a value in brackets' if rule.parameter else 'no value'}")
        if name in self._callers:
            raise caller.error(f"the rule '{name}' calls itself, which is not supported: repeat with * or +")
        if len(self._callers) > MAX_DEPTH:
            raise caller.error(f"rules may nest {MAX_DEPTH} deep at most")
        if (name, value) not in self._networks:
            self._callers.append(name)
            network = TransitionNetwork(self._defined.get(name, rule.place))
            ends: list[int] = []
            for body in filter(None, rule.bodies):
                words = [word._replace(text=word.text.replace(f"%{rule.parameter}", value)) for word in body]
                ends += Expression(words, network, self._network, self._syntax).parse()
            # The earlier alternative of a stage wins, which matters only if they differ in labels.
            is_ranked = self._stages.get(name) == "stage" and len(ends) > 1 and _has_label(network, set())
            for rank, end in enumerate(reversed(ends)):
                network.add(end, [Action(Do.WEIGHT, str(rank))] if is_ranked else [], EXIT, network.place)
            self._networks[name, value] = network
            self._callers.pop()
        return self._networks[name, value]

    def _read(self, path: Path, lines: Sequence[str] = ()) -> None:
        self.files.add(path.resolve())
        body: list[Word] | None = None
        for number, line in enumerate(lines or read_lines(path, self._syntax.encoding), 1):
            place = Place(path, None if lines else number)
            if include := _INCLUDE.fullmatch(line):
                body = None
                self._include(path.parent / include[1], place)
            elif head := _HEAD.match(line):
                body = self._declare(head, place)
                body += cut_words(line[head.end() :], place)
            elif words := list(cut_words(line, place)):
                if body is None or not (line[0].isspace() or line[0] in "|)]"):
                    raise place.error("expected 'name = ...', 'stage name = ...' or 'include \"file\"', or an indent")
                body += words

    def _include(self, path: Path, place: Place) -> None:
        if not path.is_file():
            raise place.error(f"cannot include {path}: there is no such file")
        if path.resolve() not in self.files:
            self._read(path)

    def _declare(self, head: re.Match[str], place: Place) -> list[Word]:
        keyword, name, parameter, sign = head.groups()
        rule = self._rules.setdefault(name, Rule(place, parameter, []))
        if rule.parameter != parameter:
            raise place.error(f"'{name}' has another parameter at {rule.place.path}:{rule.place.line}")
        if sign == "=":
            if first := self._defined.get(name):
                raise place.error(f"'{name}' is already defined at {first.path}:{first.line}: extend it with |=")
            self._defined[name] = place
            self._stages |= {name: keyword} if keyword else {}
        rule.bodies.append([])
        return rule.bodies[-1]


def _has_label(network: TransitionNetwork, seen: set[TransitionNetwork]) -> bool:
    seen.add(network)
    for _, symbol, _, _ in network.arcs:
        if isinstance(symbol, Action) and symbol.kind == Do.OPEN:
            return True
        if isinstance(symbol, Nested) and symbol.network not in seen and _has_label(symbol.network, seen):
            return True
    return False
