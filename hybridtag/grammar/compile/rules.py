"""Disambiguation rules, of either notation, to one automaton over readings.

A rule has an if path and any number of then paths. Each has a *point*, which lies between two tokens.
Readings that match the if path on both sides of its point must match a then path on both sides of the same point.
"""

from collections.abc import Sequence
from itertools import count

import numpy as np

from hybridtag.core.archive import Archive
from hybridtag.grammar import layout as at
from hybridtag.grammar.compile.automata import Automaton, Optimizer
from hybridtag.grammar.compile.matcher_tables import describe_tests, is_one_token, one_token
from hybridtag.grammar.layout import RuleArc
from hybridtag.grammar.symbols import Action, CascadePass, Do, Is, Nested, Place, Symbol, Test, Use

_GUARDS = {Use.AHEAD: RuleArc.AHEAD, Use.NOT_AHEAD: RuleArc.NOT_AHEAD, Use.NOT_BEHIND: RuleArc.NOT_BEHIND}
_DEMANDS = {Use.HAS: RuleArc.READ, Use.HAS_NOT: RuleArc.READ_OTHER}
_POINTS: dict[str, RuleArc] = {Do.IF: RuleArc.IF_POINT, Do.THEN: RuleArc.THEN_POINT}
_IGNORED = (Do.LEFT, Do.WEIGHT, Do.WRITE, Do.WRITE_AHEAD)
_DELIMITERS = 3  # on each path of an ELAG graph; the middle one is the point
_BAD_PATH = "each path of an ELAG graph lies between the first and the last of three <!>, or of three <=>"


def compile_rules(rules: Sequence[CascadePass]) -> Archive:
    compiler = _RuleCompiler()
    for rule in rules:
        compiler.add(rule)
    tests = {(test, False, False): number for test, number in compiler.tests.items()}
    return Archive(describe_tests(tests) | {"regions": []}, {"arcs": np.array(compiler.arcs, np.int32)})


class _RuleCompiler:
    def __init__(self) -> None:
        self.tests: dict[Test, int] = {}
        self.arcs: list[tuple[int, RuleArc, int, int]] = []  # source, kind, test or rule, target
        self._optimizer = Optimizer(self._translate)
        self._states, self._rules = count(1), count()  # every path starts in state 0

    def add(self, rule: CascadePass) -> None:
        automaton, place = self._optimizer.automaton(rule.network), rule.network.place
        if rule.is_graph:
            self._add_elag(automaton, place)
        elif not self._add_brackets(automaton):
            raise place.error(f"'{rule.name}' says nothing of a word: write [word = <mask>] or [word != <mask>] in it")

    def _add_elag(self, automaton: Automaton, place: Place) -> None:
        """Each state is copied for each kind and number of delimiters that lead to it."""
        rule, pending = next(self._rules), [(0, "", 0)] if automaton.arcs else []
        states = dict.fromkeys(pending, 0)
        for here in pending:
            state, path, passed = here
            if state in automaton.finals:
                if passed != _DELIMITERS:
                    raise place.error(_BAD_PATH)
                self.arcs.append((states[here], RuleArc.END, 0, 0))
            for symbol, target in automaton.arcs[state]:
                if isinstance(symbol, Action) and path in ("", symbol.kind) and passed < _DELIMITERS:
                    there = (target, symbol.kind, passed + 1)
                    arc = (_POINTS[symbol.kind] if passed == 1 else RuleArc.SKIP, rule)
                elif isinstance(symbol, Action) or passed in (0, _DELIMITERS):
                    raise place.error(_BAD_PATH)
                else:
                    there, arc = (target, path, passed), self._arc(symbol, RuleArc.READ)
                if there not in states:
                    states[there] = next(self._states)
                    pending.append(there)
                self.arcs.append((states[here], *arc, states[there]))
        if not any(path == Do.IF for _, path, _ in states):
            raise place.error("the ELAG graph has no if path: draw one with three <!>")

    def _add_brackets(self, automaton: Automaton) -> bool:
        """Each bracket is a rule's point, whose then path is one word long. Return whether there is any."""
        states = [next(self._states) for _ in automaton.arcs]
        arcs = [(source, *arc) for source, leaving in enumerate(automaton.arcs) for arc in leaving]
        brackets = {target for _, symbol, target in arcs if isinstance(symbol, Nested) and symbol.kind in _DEMANDS}
        self.arcs += [(0, RuleArc.SKIP, 0, start) for start in states[:1]]
        self.arcs += [(states[final], RuleArc.END, 0, 0) for final in sorted(automaton.finals)]
        for source, symbol, target in arcs:
            assert not isinstance(symbol, Action)
            if isinstance(symbol, Nested) and symbol.kind in _DEMANDS:
                rule, before, after = next(self._rules), next(self._states), next(self._states)
                self.arcs += [
                    (states[source], RuleArc.IF_POINT, rule, states[target]),
                    (0, RuleArc.THEN_POINT, rule, before),
                    (before, _DEMANDS[symbol.kind], self._test(self._word(symbol)), after),
                    (after, RuleArc.END, 0, 0),
                ]
            else:
                reading = RuleArc.READ if source in brackets else RuleArc.READ_CONTEXT
                self.arcs.append((states[source], *self._arc(symbol, reading), states[target]))
        return bool(brackets)

    def _arc(self, symbol: Test | Nested, reading: RuleArc) -> tuple[RuleArc, int]:
        if isinstance(symbol, frozenset):
            return reading, self._test(symbol)
        place = self._optimizer.places[symbol]
        if symbol.kind not in _GUARDS or not is_one_token(self._optimizer.automaton(symbol.network)):
            raise place.error("in a disambiguation rule, a context in (? ) or $[ $] is one token long")
        return _GUARDS[symbol.kind], self._test(self._word(symbol))

    def _test(self, test: Test) -> int:
        return self.tests.setdefault(test, at.FLAGS + len(self.tests))

    def _word(self, nested: Nested) -> Test:
        automaton = self._optimizer.automaton(nested.network)
        return one_token(automaton, nested.network.place, "each side of = or != in brackets is one token")

    def _translate(self, symbol: Symbol, place: Place) -> list[Symbol]:
        if isinstance(symbol, Nested) and symbol.kind != Use.MORPHEMES:
            return [self._word(symbol) if symbol.kind == Use.WORD else symbol]
        if isinstance(symbol, frozenset) and not any(atom.kind == Is.LABEL for atom in symbol):
            return [symbol]
        if isinstance(symbol, Action) and symbol.kind in (*_POINTS, *_IGNORED):
            return [symbol] if symbol.kind in _POINTS else []
        raise place.error(
            "a disambiguation rule sees only words and their readings: "
            "remove its labels, variables, tests of spaces and morphological mode"
        )
