"""Networks to small automata, with pynini: inlining, epsilon removal, determinising and minimising.

Every symbol is encoded as one label of an acceptor, so ambiguous outputs never stop determinisation.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from hybridtag.core.extras import require
from hybridtag.grammar.compile.growth import can_determinize, can_remove_epsilons
from hybridtag.grammar.symbols import ENTRY, EXIT, Action, Do, Nested, Place, Symbol, TransitionNetwork, Use

MAX_ARCS = 500_000
_TOO_LARGE = f"with its calls inlined the grammar has over {MAX_ARCS:,} arcs: split it into a cascade"
_GAPS = (Action(Do.GLUE), Action(Do.SPACE), Action(Do.NEWLINE))
_GROWTH = 4  # an automaton that determinising would enlarge more than this stays as it is; the matcher needs no more


class Automaton(NamedTuple):
    """State 0 is the start. There is no state at all if nothing matches."""

    arcs: list[list[tuple[Symbol, int]]]  # by state: symbol and target
    finals: frozenset[int]


class Optimizer:
    def __init__(self, translate: Callable[[Symbol, Place], list[Symbol]]) -> None:
        """`translate` gives the symbols that stand for each one of a network."""
        self.places: dict[Symbol, Place] = {}  # where each symbol first occurs
        self._pynini = require("pynini", "build", "compiling a grammar")
        self._one = self._pynini.Weight.one("tropical")
        self._translate = translate
        self._symbols: list[Any] = [None]
        self._labels: dict[Symbol | None, int] = {None: 0}
        self._machines: dict[TransitionNetwork, Any] = {}

    def automaton(self, network: TransitionNetwork) -> Automaton:
        return _unroll_gaps(self._decode(self._machine(network)))

    def stage(self, network: TransitionNetwork, move_weights: bool) -> Automaton:
        """The paths that read a token after their left context, perhaps each with its last weight moved to its end."""
        machine = self._machine(network)
        used = {arc.ilabel for state in machine.states() for arc in machine.arcs(state)}
        symbols = {label: self._symbols[label] for label in used}
        weights = [0, *(label for label, symbol in symbols.items() if move_weights and _is(symbol, Do.WEIGHT))]
        if len(weights) * len(symbols) > 4 * MAX_ARCS:
            raise network.place.error("the grammar has too many different weights: use fewer")
        # State 2 * w + r has seen weight number w, and has read a token if r.
        end = 2 * len(weights)
        arcs = [(2 * index + 1, 0, weight, end) for index, weight in enumerate(weights)]
        for state in range(end):
            for label, symbol in symbols.items():
                if label in weights:
                    arcs.append((state, label, 0, 2 * weights.index(label) + state % 2))
                else:
                    read = isinstance(symbol, frozenset) or (state % 2 == 1 and not _is(symbol, Do.LEFT))
                    arcs.append((state, label, label, state - state % 2 + read))
        rewriter = self._build(end + 1, arcs, [end]).arcsort("ilabel")
        machine = self._optimize(self._pynini.compose(machine, rewriter).project("output"), network.place)
        return _unroll_gaps(self._decode(machine))

    def _label(self, symbol: Symbol | None) -> int:
        if symbol not in self._labels:
            self._labels[symbol] = len(self._symbols)
            self._symbols.append(symbol)
        return self._labels[symbol]

    def _machine(self, network: TransitionNetwork) -> Any:
        if network in self._machines:
            return self._machines[network]
        arcs: list[tuple[int, int, int, int]] = []
        called: dict[int, Any] = {}
        size, inlined = network.size, 0
        for source, written, target, place in network.arcs:
            for symbol in [] if written is None else self._translate(written, place):
                self.places.setdefault(symbol, place)
                label = self._label(symbol)
                if isinstance(symbol, Nested):
                    machine = self._machine(symbol.network)
                    if symbol.kind == Use.CALL:
                        if not machine.num_states():
                            break
                        called[label] = machine
                        inlined += _count_arcs(machine)
                        _check_size(inlined, place)
                arcs.append((source, label, label, size))
                source, size = size, size + 1
            else:
                arcs.append((source, 0, 0, target))
        machine = self._build(size, arcs, [EXIT])
        if called:
            root = self._label(Nested(Use.CALL, network))
            machine = self._pynini.replace([(root, machine), *called.items()], "neither", "neither")
        self._machines[network] = self._optimize(machine, network.place)
        return self._machines[network]

    def _build(self, size: int, arcs: Iterable[tuple[int, int, int, int]], finals: Iterable[int]) -> Any:
        machine = self._pynini.Fst()
        machine.add_states(size)
        machine.set_start(ENTRY)
        for source, upper, lower, target in arcs:
            machine.add_arc(source, self._pynini.Arc(upper, lower, self._one, target))
        for state in finals:
            machine.set_final(state)
        return machine

    def _optimize(self, machine: Any, place: Place) -> Any:
        if not can_remove_epsilons(machine, MAX_ARCS):
            raise place.error(_TOO_LARGE)
        machine.rmepsilon()
        _check_size(_count_arcs(machine), place)
        if not machine.num_states():
            return machine
        machine = self._merge_tests(machine)
        limit = _GROWTH * machine.num_states() + 64
        if not can_determinize(machine, limit):
            return machine
        deterministic = self._pynini.determinize(machine, nstate=limit)
        if deterministic.num_states() < limit and _count_arcs(deterministic) <= MAX_ARCS:
            machine = self._merge_tests(deterministic.minimize())
        return machine

    def _merge_tests(self, machine: Any) -> Any:
        """Make one test of all those between two states: a word list then costs what one word does."""
        automaton = self._decode(machine)
        arcs = []
        for source, leaving in enumerate(automaton.arcs):
            tests = defaultdict(list)
            for symbol, target in leaving:
                if isinstance(symbol, frozenset):
                    tests[target].append(symbol)
                else:
                    arcs.append((source, self._label(symbol), target))
            for target, group in tests.items():
                arcs.append((source, self._label(group[0].union(*group[1:]) if group[1:] else group[0]), target))
        return self._build(len(automaton.arcs), [(a, label, label, b) for a, label, b in arcs], automaton.finals)

    def _decode(self, machine: Any) -> Automaton:
        order = list(range(machine.num_states()))  # swaps the start with state 0, so it is its own inverse
        if order:
            order[0], order[machine.start()] = machine.start(), 0
        arcs = [[(self._symbols[arc.ilabel], order[arc.nextstate]) for arc in machine.arcs(state)] for state in order]
        return Automaton(arcs, frozenset(order[state] for state in order if machine.final(state) == self._one))


def _unroll_gaps(automaton: Automaton) -> Automaton:
    """A gap between two tokens is passed once, so an arc that loops on it leads to a copy of its state instead."""
    arcs, finals = automaton.arcs, set(automaton.finals)
    for state in range(len(arcs)):
        loops = [arc for arc in arcs[state] if arc[1] == state and arc[0] in _GAPS]
        if loops:
            others = [arc for arc in arcs[state] if arc not in loops]
            finals |= {len(arcs)} if state in finals else set()
            arcs[state] = others + [(gap, len(arcs)) for gap, _ in loops]
            arcs.append(others)
    return Automaton(arcs, frozenset(finals))


def _is(symbol: Symbol, kind: Do) -> bool:
    return isinstance(symbol, Action) and symbol.kind == kind


def _count_arcs(machine: Any) -> int:
    return sum(map(machine.num_arcs, machine.states()))


def _check_size(arcs: int, place: Place) -> None:
    if arcs > MAX_ARCS:
        raise place.error(_TOO_LARGE)
