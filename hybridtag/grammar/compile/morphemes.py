"""Morphological mode: a region of a graph that reads characters.

To the matcher it is a few tests of whole tokens, each saying that a token leads the region from one state to another.
So it is run once for each word type, and again only to write a match's outputs.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hybridtag.grammar.filters import Filters
from hybridtag.grammar.letters import SHAPES, Letters
from hybridtag.grammar.patterns import Patterns
from hybridtag.grammar.symbols import ENTRY, EXIT, Action, Atom, Do, Is, Place, TransitionNetwork
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import Description, Match
from hybridtag.lexicon.formats.grf import reachable
from hybridtag.text import fold

if TYPE_CHECKING:
    from hybridtag.grammar.compile.automata import Automaton

MAX_WORD = 200  # characters in a token that a region reads
MAX_JOINTS = 30  # states of one region where a token may end
MAX_ANALYSES = 1000  # of one token

_CACHED = 1 << 16  # forms
_BATCH = 1024  # words


class Morpheme(NamedTuple):
    form: str
    lemma: str
    description: Description


_Entries = dict[str, list[tuple[int, Morpheme]]]  # by form: the masks that each entry passes, and the entry
_LookUp = Callable[[str], list[tuple[int, Morpheme]]]


class MorphemeStep(NamedTuple):
    action: Action
    offset: int
    entry: Morpheme | None = None  # what a `STORE` stores


def describe_region(automaton: "Automaton") -> list[Any]:
    """By state: its tests and its actions, each with a target. The state after them is the one final state."""
    states = []
    for state, leaving in enumerate(automaton.arcs):
        tests = [[atom, target] for test, target in leaving if isinstance(test, frozenset) for atom in sorted(test)]
        actions = [[action, target] for action, target in leaving if isinstance(action, Action)]
        states.append([tests, actions + [[None, len(automaton.arcs)]] * (state in automaton.finals)])
    return [*states, [[], []]]


def token_network(automaton: "Automaton", region: int, place: Place) -> TransitionNetwork:
    network, final = TransitionNetwork(place), len(automaton.arcs)
    inside: dict[int, list[int]] = {state: [final] * (state in automaton.finals) for state in range(final)}
    spaces, joints = [], {0, final}
    for source, leaving in enumerate(automaton.arcs):
        for symbol, target in leaving:
            if symbol == Action(Do.SPACE):
                spaces.append((source, target))
                joints |= {source, target}
                continue
            inside[source].append(target)
            if isinstance(symbol, frozenset) and not all(map(_is_letter, symbol)):
                joints |= {source, target}
    if len(joints) > MAX_JOINTS:
        raise place.error(f"morphological mode may cross tokens in {MAX_JOINTS} places at most: split the region")
    before = {joint: network.state() for joint in joints}
    after = {joint: network.state() for joint in joints}
    network.add(ENTRY, [], before[0], place)
    network.add(after[final], [], EXIT, place)
    for source in sorted(joints - {final}):
        network.add(after[source], [Action(Do.GLUE)], before[source], place)
        for target in sorted(joints & reachable(inside[source], inside)):
            test = Atom(Is.MORPHEMES, f"{region} {source} {target}")
            steps = (Action(Do.BEFORE_MORPHEMES), test, Action(Do.AFTER_MORPHEMES, test.text))
            network.add(before[source], steps, after[target], place)
    for source, target in spaces:
        network.add(after[source] if source else ENTRY, [Action(Do.SPACE)], before[target], place)
        if target in automaton.finals:
            network.add(before[target], [], EXIT, place)
    return network


def _is_letter(atom: Atom) -> bool:
    return atom.text.isalpha() if atom.kind != Is.SHAPE else atom.text not in ("TOKEN", "NB", "PNC", "!MOT")


class Region:
    def __init__(self, states: list[Any], letters: Letters, dictionaries: Dictionaries) -> None:
        self._letters, self._dictionaries = letters, dictionaries
        self._patterns = Patterns()
        self._tests: list[list[tuple[Atom, int, int]]] = []  # by state: atom, its bit if a mask, target
        self._actions = [[(action and Action(*action), target) for action, target in each] for _, each in states]
        self._entries: _Entries = {}
        bit = 1
        for tests, _ in states:
            self._tests.append([])
            for fields, target in tests:
                atom = Atom.from_json(fields)
                if atom.kind == Is.MASK:
                    bit <<= 1
                    self._patterns.add(atom, bit)
                self._tests[-1].append((atom, bit, target))

    def passing(self, words: Sequence[str], source: int, target: int) -> Iterator[int]:
        """The indices of the words that lead from one state to the other."""
        for first in range(0, len(words), _BATCH):
            found = self._walk_all(words[first : first + _BATCH], source, target, with_steps=False)
            yield from (index for index, ways in enumerate(found, first) if ways)

    def analyses(self, word: str, source: int, target: int) -> list[tuple[MorphemeStep, ...]]:
        """The actions along each way through. Raises OverflowError if there are too many."""
        return self._walk_all([word], source, target, with_steps=True)[0]

    def _walk_all(
        self, words: Sequence[str], source: int, goal: int, with_steps: bool
    ) -> list[list[tuple[MorphemeStep, ...]]]:
        """Look-up is quick in batches, so a walk only notes the forms that it lacks, and is made again with them."""
        known = self._entries = self._entries if len(self._entries) < _CACHED else {}
        found: dict[int, list[tuple[MorphemeStep, ...]]] = {}
        missing: list[str] = []

        def entries(form: str) -> list[tuple[int, Morpheme]]:
            if form in known:
                return known[form]
            missing.append(form)
            return []

        while len(found) < len(words):
            for index in [index for index in range(len(words)) if index not in found]:
                before = len(missing)
                ways = self._walk(words[index], source, goal, with_steps, entries)
                if len(missing) == before:
                    found[index] = ways
            known.update(self._look_up(list(set(missing))) if missing else {})
            missing.clear()
        return [found[index] for index in range(len(words))]

    def _walk(
        self, word: str, source: int, goal: int, with_steps: bool, entries: _LookUp
    ) -> list[tuple[MorphemeStep, ...]]:
        found: list[tuple[MorphemeStep, ...]] = []
        pending: list[tuple[int, int, tuple[MorphemeStep, ...]]] = (
            [(source, 0, ())] if 0 < len(word) <= MAX_WORD else []
        )
        seen = set(pending)
        while pending:
            state, offset, steps = pending.pop()
            if state == goal and offset == len(word):
                found.append(steps)
            if len(seen) > MAX_ANALYSES * MAX_WORD and with_steps:
                raise OverflowError
            moves = []
            for action, target in self._actions[state]:
                if not action or action.kind != Do.SPACE:
                    moves.append(
                        (target, offset, (*steps, MorphemeStep(action, offset)) if action and with_steps else steps)
                    )
            stores = bool(steps) and steps[-1].action.kind == Do.STORE and steps[-1].entry is None
            for atom, bit, target in self._tests[state] if offset < len(word) else ():
                for end, entry in self._read(atom, bit, word, offset, entries):
                    moves.append((target, end, (*steps[:-1], steps[-1]._replace(entry=entry)) if stores else steps))
            for move in moves:
                if move not in seen:
                    seen.add(move)
                    pending.append(move)
        return found

    def _read(self, atom: Atom, bit: int, word: str, start: int, entries: _LookUp) -> list[tuple[int, Morpheme | None]]:
        """Where a test that starts here may end."""
        char = word[start]
        found: list[tuple[int, Morpheme | None]] = []
        if atom.kind == Is.MASK:
            ends = range(start + 1, len(word) + 1)
            found = [(end, entry) for end in ends for bits, entry in entries(word[start:end]) if bits & bit]
        elif atom.kind == Is.SHAPE:
            if self._letters.shape(char) in SHAPES[atom.text]:
                found = [(start + 1, None)]
            while found and atom.text == "NB" and word[found[0][0] : found[0][0] + 1].isdecimal():
                found = [(found[0][0] + 1, None)]
        else:
            for text in _spellings(atom.text) if self._letters.own_tokens else [atom.text]:
                piece = word[start : start + len(text)]
                if piece == text or (atom.kind == Is.LITERAL and self._letters.fits(text, piece)):
                    found.append((start + len(text), None))
        for pattern in atom.filters if found else ():
            passed = Filters([pattern]).search([word[start:end] for end, _ in found])
            found = [each for index, each in enumerate(found) if index in passed]
        return found

    def _look_up(self, forms: list[str]) -> _Entries:
        hits = self._dictionaries.lookup(fold.each(fold.latin, forms))
        found: _Entries = {form: [] for form in forms}
        owners = np.repeat(np.arange(len(forms)), np.diff(hits.bounds))
        for row in np.flatnonzero(hits.match & (Match.CASE | Match.DIACRITICS) == 0).tolist():
            entry = Morpheme(forms[owners[row]], hits.lemmas[row], hits.descriptions[hits.description[row]])
            found[entry.form].append((self._patterns.of_reading(entry.description, entry.lemma), entry))
        return found


@lru_cache(maxsize=1024)
def _spellings(letter: str) -> set[str]:
    return {letter, fold.bare(letter)}
