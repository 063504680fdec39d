"""Automata to the matcher's tables, and their tests to bits."""

from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np

from hybridtag.core.archive import Archive
from hybridtag.grammar import box_outputs as outputs
from hybridtag.grammar import layout as at
from hybridtag.grammar.compile.automata import Automaton, Optimizer
from hybridtag.grammar.symbols import (
    Action,
    Atom,
    CascadePass,
    Do,
    Is,
    Nested,
    Place,
    Symbol,
    Test,
    TransitionNetwork,
    Use,
)
from hybridtag.lexicon.formats.grf import reachable

MAX_TESTS = 16_384

_GAPS: dict[str, int] = {Do.GLUE: at.GLUED, Do.SPACE: at.SPACED, Do.NEWLINE: at.NEWLINE}
_CONTEXTS = {Use.AHEAD: at.AHEAD, Use.NOT_AHEAD: at.NOT_AHEAD}
_SPANS: dict[str, int] = {Do.OPEN: at.OPEN, Do.CLOSE: at.CLOSE}


class Exporter:
    def __init__(self, optimizer: Optimizer, for_spans: bool) -> None:
        self._optimizer, self._for_spans = optimizer, for_spans
        self._arcs: list[list[int]] = []
        self._stages: list[list[int]] = []
        self._descriptions: list[dict[str, Any]] = []
        self._tests: dict[tuple[Test, bool, bool], int] = {}  # by atoms, is a guard, is a graph's
        self._contexts: dict[TransitionNetwork, int] = {}
        self._actions: dict[Action, int] = {}
        self._labels: dict[tuple[str, str], int] = {}  # by the label as written, and as shown

    def add(self, stage: CascadePass, automaton: Automaton, region_has_condition: bool) -> None:
        self._stage = stage
        closings = (each for each in self._optimizer.places if isinstance(each, Action) and each.kind == Do.CLOSE)
        self._ranks = {action: rank for rank, action in enumerate(closings)}
        actions = {symbol for leaving in automaton.arcs for symbol, _ in leaving if isinstance(symbol, Action)}
        kinds = {action.kind for action in actions}
        texts = [action.text for action in actions if action.kind in (Do.WRITE, Do.WRITE_AHEAD)]
        # A variable may be filled in the left context, and a condition may rule out the longest path.
        self._keeps_left = bool(kinds & {Do.CAPTURE, Do.DIVERT, Do.AFTER_MORPHEMES}) and Do.LEFT in kinds
        exhaustive = self._keeps_left or any(map(outputs.has_condition, texts)) or region_has_condition
        start = self._export(automaton, at.EDGE) if automaton.arcs else -1
        guard = self._test((self._first(automaton, 0) if automaton.arcs else None) or frozenset(), guard=True)
        unlabelled = stage.is_graph or Do.CLOSE not in kinds
        label = self._label(stage.name.upper(), stage.name.upper()) if unlabelled else -1
        self._stages.append([start, *_word_and_bit(guard), label, Do.LEFT in kinds, stage.repeated])
        self._descriptions.append({"exhaustive": exhaustive, "labelled": not unlabelled})

    def archive(self, regions: list[Any]) -> Archive:
        meta = describe_tests(self._tests) | {
            "regions": regions,
            "actions": list(self._actions),
            "labels": list(self._labels),
            "stages": self._descriptions,
        }
        arcs = np.array(self._arcs, np.int64).reshape(-1, at.ARC_COLUMNS)
        return Archive(meta, {"arcs": arcs, "stages": np.array(self._stages, np.int64).reshape(-1, at.STAGE_COLUMNS)})

    def _test(self, atoms: Test, guard: bool = False) -> int:
        number = self._tests.setdefault((atoms, guard, self._stage.is_graph), at.FLAGS + len(self._tests))
        if number >= MAX_TESTS:
            message = f"the grammar needs over {MAX_TESTS:,} different tests: move its long lists to a dictionary"
            raise self._stage.network.place.error(message)
        return number

    def _label(self, written: str, shown: str) -> int:
        return self._labels.setdefault((written, shown), len(self._labels))

    def _export(self, automaton: Automaton, end_flag: int) -> int:
        """Append the arcs, and return the start. A state is known by the index of its first arc."""
        check_loops(automaton, self._optimizer.places)
        opening = _silent_closure(automaton, 0)
        states = []
        for state, leaving in enumerate(automaton.arcs):
            arcs = [
                (*self._arc(automaton, symbol, target, state in opening, end_flag == at.EDGE), target)
                for symbol, target in leaving
            ]
            arcs += [(end_flag, at.ACCEPT, -1, 0, 0)] * (state in automaton.finals)
            states.append(sorted(arcs, key=lambda arc: arc[0]))
        firsts = np.cumsum([len(self._arcs), *map(len, states)]).tolist()
        for first, arcs in zip(firsts, states, strict=False):
            rows: list[list[int]] = []
            following, skip, rest, last_word = -1, -1, 0, -1
            for index, (test, kind, argument, weight, target) in reversed(list(enumerate(arcs, first))):
                word, bit = _word_and_bit(test)
                if word != last_word:
                    skip, rest, last_word = following, 0, word
                rest |= bit
                rows.append([word, bit, rest, skip, following, kind, argument, weight, firsts[target]])
                following = index
            self._arcs += reversed(rows)
        return int(firsts[0])

    def _arc(self, automaton: Automaton, symbol: Symbol, target: int, opening: bool, main: bool) -> tuple[int, ...]:
        """An arc's test, kind, argument and weight."""
        if isinstance(symbol, frozenset):
            return self._test(symbol), at.READ, -1, 0
        first = self._first(automaton, target) if opening else None
        test = self._test(first, guard=True) if first else at.ALWAYS
        place = self._optimizer.places[symbol]
        if isinstance(symbol, Nested):
            context = self._optimizer.automaton(symbol.network)
            if symbol.kind == Use.NOT_BEHIND:
                return test, at.NOT_BEHIND, self._test(one_token(context, place)), 0
            if is_one_token(context):  # a guard speaks for all units at a position, so it decides alone
                kind = at.IF if symbol.kind == Use.AHEAD else at.UNLESS
                return test, kind, self._test(one_token(context, place), guard=True), 0
            if symbol.network not in self._contexts:
                self._contexts[symbol.network] = self._export(context, at.ALWAYS) if context.arcs else -1
            return test, _CONTEXTS[symbol.kind], self._contexts[symbol.network], 0
        if not main and symbol.kind == Do.LEFT:
            raise place.error("a left context cannot stand inside a right context")
        if not main and symbol.kind in (Do.WRITE, Do.WRITE_AHEAD) and outputs.has_condition(symbol.text):
            raise place.error("a test of a variable is not supported inside a context")
        if symbol.kind == Do.LEFT and not self._keeps_left:
            return test, at.LEFT, -1, 0
        weight = self._weight(symbol)
        if not self._for_spans:
            action = self._actions.setdefault(symbol, len(self._actions))
            if symbol.kind == Do.CLOSE:
                self._label(symbol.text, symbol.text)
            return _GAPS.get(symbol.kind, test), at.STEP, action, weight
        if symbol.kind in _SPANS:
            name, dot, subtype = symbol.text.partition(".")
            shown = name.upper() + dot + subtype if self._stage.is_graph else symbol.text
            return test, _SPANS[symbol.kind], self._label(symbol.text, shown) if shown else -1, weight
        return _GAPS.get(symbol.kind, test), at.STEP, -1, weight

    def _weight(self, action: Action) -> int:
        """Between equal weights, the path with more labels wins, and then the one whose labels were written first."""
        if action.kind == Do.CLOSE:
            return 512 - min(self._ranks[action], 255)
        return int(action.text) + 1 << 17 if action.kind == Do.WEIGHT else 0

    def _first(self, automaton: Automaton, state: int) -> Test | None:
        """A test that whatever comes next must pass. None if the path may end here."""
        atoms: set[Atom] = set()
        pending, seen = [state], {state}
        while pending:
            state = pending.pop()
            if state in automaton.finals:
                return None
            for symbol, target in automaton.arcs[state]:
                if isinstance(symbol, frozenset):
                    atoms |= symbol
                elif demanded := self._demanded(symbol):
                    atoms |= demanded
                elif target not in seen:
                    seen.add(target)
                    pending.append(target)
        return frozenset(atoms)

    def _demanded(self, symbol: Action | Nested) -> Test | None:
        """The first test of a right context, if it is a narrow one."""
        if not isinstance(symbol, Nested) or symbol.kind != Use.AHEAD:
            return None
        context = self._optimizer.automaton(symbol.network)
        first = self._first(context, 0) if context.arcs else None
        return None if any(atom.kind == Is.SHAPE and not atom.filters for atom in first or ()) else first


def describe_tests(tests: dict[tuple[Test, bool, bool], int]) -> dict[str, Any]:
    """What a `Describer` needs, from each test's bit."""
    bits: dict[Atom, int] = defaultdict(int)
    guards = graphs = 0
    for (atoms, is_guard, is_graph), number in tests.items():
        guards |= is_guard << number
        graphs |= is_graph << number
        for atom in atoms:
            bits[atom] |= 1 << number
    literals: dict[str, list[str]] = defaultdict(list)
    others = []
    for atom in sorted(bits):
        if atom.kind in (Is.LITERAL, Is.EXACT):
            literals[f"{atom.kind} {bits[atom]:x}"].append(atom.text)
        else:
            others.append([f"{bits[atom]:x}", *atom])
    return {
        "tests": at.FLAGS + len(tests),
        "guards": f"{guards:x}",
        "graphs": f"{graphs:x}",
        "literals": dict(literals),
        "atoms": others,
    }


def check_loops(automaton: Automaton, places: dict[Symbol, Place]) -> None:
    silent = {
        state: {target: s for s, target in leaving if not isinstance(s, frozenset)}
        for state, leaving in enumerate(automaton.arcs)
    }
    try:
        TopologicalSorter(silent).prepare()
    except CycleError as error:
        after, before = error.args[1][:2]
        raise places[silent[before][after]].error("this is on a loop that reads no token: break the loop") from error


def _silent_closure(automaton: Automaton, state: int) -> set[int]:
    silent = {
        source: [target for symbol, target in leaving if not isinstance(symbol, frozenset)]
        for source, leaving in enumerate(automaton.arcs)
    }
    return reachable([state], silent)


def is_one_token(context: Automaton) -> bool:
    if not context.arcs or 0 in context.finals:
        return False
    return all(isinstance(symbol, frozenset) and target in context.finals for symbol, target in context.arcs[0])


def one_token(context: Automaton, place: Place, limit: str = "(?<! ) looks at one token") -> Test:
    atoms: set[Atom] = set()
    for symbol, target in context.arcs[0] if context.arcs else ():
        if isinstance(symbol, frozenset) and target in context.finals:
            atoms |= symbol
    if context.arcs and not atoms:
        raise place.error(f"{limit}: give it single words or masks")
    return frozenset(atoms)


def _word_and_bit(test: int) -> tuple[int, int]:
    """Where a test is in a row of int64."""
    return test // 64, 1 << test % 64 if test % 64 < 63 else -(1 << 63)
