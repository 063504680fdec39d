"""Sound changes at the end of a stem, as pynini transducers.

The rules `k > c` and `a > 0 / C _ C` turn `ruk` into `ruc` and `pas` into `ps`. The first rule that matches applies.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from hybridtag.core.extras import require
from hybridtag.inflection.paradigm_syntax import NOTHING, Line

_START = "^"
_RULE = re.compile(r"([^>/_]+)>([^>/_]+)(?:/([^>/_]*)_([^>/_]*))?")


class SoundChange:
    """An ordered list of rules, compiled into one transducer and run once per distinct stem ending."""

    def __init__(self, rules: Sequence[Line], letters: Mapping[str, Sequence[str]]):
        self._pynini = pynini = require("pynini", "build", "Inflecting lemmas")
        self._letters = letters
        self._results: dict[str, tuple[str, ...]] = {}
        self._window = 1
        anything = require("pynini.lib.byte", "build", "Inflecting lemmas").BYTE.star.optimize()
        unmatched, machine = anything, pynini.Fst()
        for line in rules:
            rule = anything + self._rule(line)
            machine |= unmatched @ rule
            unmatched = (unmatched - pynini.project(rule, "input").optimize()).optimize()
        self._machine = machine.rmepsilon().arcsort("ilabel")

    def _rule(self, line: Line) -> Any:
        parts = _RULE.fullmatch(line.text)
        if not parts:
            raise line.error("expected a rule such as `k > c` or `a > 0 / C _ C`")
        old, new, left, right = (part or "" for part in parts.groups())
        if any(symbol in self._letters for symbol in new.replace(",", " ").split()):
            raise line.error("a letter set cannot be a rule's result: put it in the context, after `/`")
        span = sum(max(map(len, self._choices(symbol, line))) for symbol in f"{left} {old} {right}".split())
        self._window = max(self._window, span)
        results = self._pynini.union(*(self._acceptor(variant, line) for variant in new.split(",")))
        rewrite = self._pynini.cross(self._acceptor(old, line), results)
        return (self._acceptor(left, line) + rewrite + self._acceptor(right, line)).optimize()

    def _choices(self, symbol: str, line: Line) -> list[str]:
        choices = [letter for part in symbol.split("|") for letter in self._letters.get(part, [part])]
        if unknown := [choice for choice in choices if choice[:1].isupper()]:
            raise line.error(f"unknown letter set '{unknown[0]}': define it with `letters`")
        return ["" if choice == NOTHING else choice for choice in choices]

    def _acceptor(self, pattern: str, line: Line) -> Any:
        machine = self._pynini.accep("")
        for symbol in pattern.split():
            machine += self._pynini.union(*map(self._pynini.escape, self._choices(symbol, line)))
        return machine

    def __call__(self, stem: str) -> list[str]:
        """The changed stem, or its variants; nothing if no rule matches. Rules ignore case, and results keep it."""
        ending = stem[-self._window :]
        results = self._results.get(ending)
        if results is None:
            results = self._results[ending] = self._rewrite(ending)
        head = stem[: -self._window]
        return [head + result for result in results]

    def _rewrite(self, ending: str) -> tuple[str, ...]:
        start = _START * (len(ending) < self._window)
        plain = "".join("?" if letter in ("\0", _START) else letter.lower()[0] for letter in ending)
        lattice = self._pynini.compose(self._pynini.escape(start + plain), self._machine)
        if not lattice.num_states():
            return ()
        results = sorted({result.removeprefix(start) for result in lattice.paths().ostrings()})
        return tuple("".join(map(_restore, result, plain, ending)) + result[len(ending) :] for result in results)


def _restore(new: str, plain: str, original: str) -> str:
    """An unchanged letter as it was written, and a changed one in the same case."""
    return original if new == plain else new.upper() if original.isupper() else new
