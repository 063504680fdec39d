"""Disambiguation rules as a deterministic automaton over a sentence's readings. Its states are made when first met."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, reduce
from typing import NamedTuple

from hybridtag.core.archive import Archive
from hybridtag.grammar.layout import RuleArc
from hybridtag.grammar.letters import Letters
from hybridtag.grammar.match.describer import Describer
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import Description
from hybridtag.lexicon.formats.grf import reachable

_States = frozenset[int]
_POINTS = (RuleArc.IF_POINT, RuleArc.THEN_POINT)
_READS = (RuleArc.READ, RuleArc.READ_OTHER, RuleArc.READ_CONTEXT)
_STEP_BYTES, _STATE_BYTES = 150, 2000


class _OpenRules(NamedTuple):
    """What the readings so far leave open."""

    paths: _States  # of all paths that are under way
    # For each point that an if path has passed: its states, or None once it has matched; and those of the then paths.
    debts: frozenset[tuple[_States | None, _States]]
    previous: int  # the tests for `NOT_BEHIND` that the latest reading passed


class RuleAutomaton:
    """A reading is known by the tests that it passes, as the bits of an integer. A state is a number."""

    def __init__(self, archives: Sequence[Archive], dictionaries: Dictionaries) -> None:
        self._describers: list[tuple[Describer, int]] = []  # each with the place of its bits
        self._arcs: dict[int, list[tuple[RuleArc, int, int]]] = defaultdict(list)
        bits = states = 0
        for archive in archives:
            self._describers.append((Describer(archive.meta, Letters(), dictionaries), bits))
            for source, kind, argument, target in archive.arrays["arcs"].tolist():
                argument = states + argument if kind in _POINTS else 1 << bits + argument
                self._arcs[source and source + states].append((RuleArc(kind), argument, target + states))
            bits, states = bits + archive.meta["tests"], states + len(archive.arrays["arcs"])
        self._behind = self._tests_of(RuleArc.NOT_BEHIND, self._arcs)
        self.contexts = self._tests_of(RuleArc.READ_CONTEXT, self._arcs)
        self._before_points, thens = self._sides()
        self._wanted, self._unwanted = self._tests_of(RuleArc.READ, thens), self._tests_of(RuleArc.READ_OTHER, thens)
        self._edge = sum(describer.sentence << place for describer, place in self._describers)
        self._progress: list[_OpenRules] = []
        self._numbers: dict[_OpenRules, int] = {}
        self.step, self.final_breaches = cache(self._step), cache(self._final_breaches)
        self._step_all = cache(self._step_all_of)
        self.start, _ = self.step(self._number(_OpenRules(frozenset(), frozenset(), 0)), self._edge, 0)

    def __bool__(self) -> bool:
        return bool(self._describers)

    @property
    def nbytes(self) -> int:
        steps = self.step.cache_info().currsize + self._step_all.cache_info().currsize
        return steps * _STEP_BYTES + len(self._progress) * _STATE_BYTES

    def tests(self, words: Sequence[str], readings: Sequence[tuple[str, Description, bool]]) -> list[int]:
        """Those that each word passes with its reading: a lemma, its description, and whether a dictionary has it."""
        passed = [0] * len(words)
        for describer, place in self._describers:
            masks = describer.readings(readings)
            passed = [old | new << place for old, new in zip(passed, describer.tokens(words, masks), strict=True)]
        return passed

    def is_wanted(self, reading: int) -> bool:
        """Whether some rule may demand this reading."""
        return bool(reading & self._wanted or ~reading & self._unwanted)

    def may_break(self, tokens: Iterable[frozenset[int]]) -> bool:
        """Whether some choice of one reading for each token of a sentence breaks a rule."""
        last = reduce(self._step_all, tokens, frozenset([self.start]))
        return not last or any(map(self.final_breaches, last))

    def _step_all_of(self, states: _States, readings: frozenset[int]) -> _States:
        """The states that may follow; none at all once a rule may be broken."""
        held = {reading & self.contexts for reading in readings}
        steps = [self.step(state, reading, other) for state in states for reading in readings for other in held]
        return frozenset(() if any(breaches for _, breaches in steps) else [state for state, _ in steps])

    def _final_breaches(self, state: int) -> int:
        """A path's end shows one step late, so a reading that passes no test follows the sentence's edge."""
        state, breaches = self.step(state, self._edge, 0)
        return breaches + self.step(state, 0, 0)[1]

    def _step(self, state: int, reading: int, held: int) -> tuple[int, int]:
        """The next state, and the number of rules that are broken. As a context, the word also passes `held`."""
        paths, debts, previous = self._progress[state]

        def advance(states: Iterable[int]) -> tuple[_States, bool]:
            arcs = self._open_arcs(states, reading, previous)
            passing = [target for kind, test, target in arcs if _reads(kind, test, reading, held)]
            return frozenset(passing), any(kind == RuleArc.END for kind, _, _ in arcs)

        points = defaultdict[tuple[RuleArc, int], set[int]](set)
        for kind, rule, target in self._open_arcs([0, *paths], reading, previous):
            if kind in _POINTS:
                points[kind, rule].add(target)
        fresh = [
            (ifs, points.get((RuleArc.THEN_POINT, rule), ()))
            for (kind, rule), ifs in points.items()
            if kind == RuleArc.IF_POINT
        ]
        breaches, remaining = 0, set[tuple[_States | None, _States]]()
        for earlier_ifs, earlier_thens in [*debts, *fresh]:
            ifs, has_matched = (frozenset[int](), True) if earlier_ifs is None else advance(earlier_ifs)
            thens, is_paid = advance(earlier_thens)
            if has_matched and not (is_paid or thens):
                breaches += 1
            elif (has_matched or ifs) and not is_paid:
                remaining.add((None if has_matched else ifs, thens))
        paths = advance([0, *paths])[0] & self._before_points
        return self._number(_OpenRules(paths, frozenset(remaining), reading & self._behind)), breaches

    def _open_arcs(self, states: Iterable[int], reading: int, previous: int) -> list[tuple[RuleArc, int, int]]:
        """The arcs of these states, and of those that they lead to without reading a token."""
        pending, arcs = list(states), []
        seen = set(pending)
        for state in pending:
            arcs += self._arcs[state]
            for kind, test, target in self._arcs[state]:
                if target not in seen and _skips(kind, test, reading, previous):
                    seen.add(target)
                    pending.append(target)
        return arcs

    def _number(self, progress: _OpenRules) -> int:
        if progress not in self._numbers:
            self._numbers[progress] = len(self._progress)
            self._progress.append(progress)
        return self._numbers[progress]

    def _sides(self) -> tuple[set[int], set[int]]:
        """The states that lead to a point, and those of then paths."""
        arcs = [(source, *arc) for source, leaving in self._arcs.items() for arc in leaving if arc[0] != RuleArc.END]
        targets, sources = defaultdict(list), defaultdict(list)
        for source, _, _, target in arcs:
            targets[source].append(target)
            sources[target].append(source)
        thens = [target for _, kind, _, target in arcs if kind == RuleArc.THEN_POINT]
        points = [source for source, kind, _, _ in arcs if kind in _POINTS]
        return reachable(points, sources), reachable(thens, sources) | reachable(thens, targets)

    def _tests_of(self, wanted: RuleArc, states: Iterable[int]) -> int:
        return sum({test for state in states for kind, test, _ in self._arcs[state] if kind == wanted})


def _reads(kind: RuleArc, test: int, reading: int, held: int) -> bool:
    if kind == RuleArc.READ_OTHER:
        return not reading & test
    return kind in _READS and bool((reading | held if kind == RuleArc.READ_CONTEXT else reading) & test)


def _skips(kind: RuleArc, test: int, reading: int, previous: int) -> bool:
    if kind in (RuleArc.AHEAD, RuleArc.NOT_AHEAD):
        return bool(reading & test) == (kind == RuleArc.AHEAD)
    return not previous & test if kind == RuleArc.NOT_BEHIND else kind == RuleArc.SKIP or kind in _POINTS
