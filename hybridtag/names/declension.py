"""The nominatives that a name's word may come from, by its ending alone.

`Džeku` may be the dative of `Džek` or `Džeko`, or the accusative of `Džeko` or `Džeka`. The rules are in
`data/<family>.endings`.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).parent / "data"
# A set of cases is a bit mask.
CASES = {letter: 1 << place for place, letter in enumerate("ngdavli")}
NOMINATIVE, GENITIVE, ACCUSATIVE, ANY_CASE = CASES["n"], CASES["g"], CASES["a"], sum(CASES.values())
UNCHANGED, POSSESSIVE = "=", "'"  # in place of an origin's gender
_SHORTEST_STEM = 2


# One way in which a form may have come about: its lemma, its gender, its cases, and a cost. The gender is m, f or n,
# followed by p for a plural. The cost says how unusual it is for such a lemma to decline so, in nats.
# A text has more origins than names, and a named tuple takes ten times as long to make.
Origin = tuple[str, str, int, float]


class _EndingRule(NamedTuple):
    lemma_ending: str
    condition: Callable[[str], object] | None  # on the lemma; None if its ending alone meets it
    gender: str
    cost: float


class NameEndings:
    """All words are in small Latin letters."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._tables: dict[str, list[tuple[int, str]]] = {}
        self._rules: dict[str, dict[_EndingRule, int]] = {}  # by the form's ending, with their cases
        lists: dict[str, list[str]] = {}
        for kind, *fields in filter(None, (line.partition("#")[0].split() for line in lines)):
            if kind == "table":
                cells = [(CASES[cell[0]], cell[2:].split(",")) for cell in fields[1:]]
                self._tables[fields[0]] = [(case, each.strip("-")) for case, endings in cells for each in endings]
            elif kind in ("agreement", "possessive", "classifiers"):
                lists[kind] = fields
            else:
                self._add(kind, *fields)
        self.classifiers = frozenset(lists["classifiers"])
        self._longest = max(map(len, self._rules))
        # The rules of each ending and of the shorter ones within it, each after its ending's length and its cases.
        self._fitting = {
            ending: [
                (len(ending) - cut, cases, *rule)
                for cut in range(len(ending) + 1)
                for rule, cases in self._rules.get(ending[cut:], {}).items()
            ]
            for ending in ("", *self._rules)
        }
        self._genitives = dict(pair.split(">") for pair in lists["possessive"])
        self._agreement = "|".join(each.strip("-") for each in lists["agreement"])
        self._possessive = re.compile(f"({'|'.join(self._genitives)})(?:{self._agreement})$")
        endings = {ending for table in self._tables.values() for _, ending in table if ending}
        self._oblique_endings = (*"aeiou", *(each for each in (*endings, *self._genitives) if each[-1] not in "aeiou"))
        self._hyphenated = re.compile(f"(?<=\\w)-j?(?:{'|'.join(sorted(endings))}|(?:o?v|ev|in)(?:{self._agreement}))$")

    @staticmethod
    @cache
    def of(family: str) -> "NameEndings":
        return NameEndings((DATA / f"{family}.endings").read_text("utf-8").splitlines())

    def _add(self, gender: str, table: str, cost: str, condition: str, *rewrites: str) -> None:
        search = re.compile(f"(?:{condition})$").search
        for lemma_ending, stem_ending in (rewrite.split(">") for rewrite in rewrites):
            rule = _EndingRule(lemma_ending, None if search(" " + lemma_ending, 1) else search, gender, float(cost))
            for case, ending in self._tables[table]:
                rules = self._rules.setdefault(stem_ending + ending, {})
                rules[rule] = rules.get(rule, 0) | case

    def origins(self, word: str) -> list[Origin]:
        """What the word may be an oblique case of."""
        ending, size = word[1:][-self._longest :], len(word)
        while ending not in self._fitting:
            ending = ending[1:]
        return [
            (lemma, gender, cases, cost)
            for cut, cases, lemma_ending, condition, gender, cost in self._fitting[ending]
            if len(lemma := word[: size - cut] + lemma_ending) >= _SHORTEST_STEM and (not condition or condition(lemma))
        ]

    def owners(self, word: str) -> list[Origin]:
        """The names whose possessive the word may be: `andrićevog` gives `andrić`."""
        owners, found = [], self._possessive.search(word, _SHORTEST_STEM)
        while found:
            for lemma, gender, cases, cost in self.origins(word[: found.start()] + self._genitives[found[1]]):
                if cases & GENITIVE and len(gender) == 1:
                    owners.append((lemma, POSSESSIVE, ANY_CASE, cost))
            found = self._possessive.search(word, found.start() + 1)
        return owners

    def rewrites(self) -> Iterator[tuple[str, str]]:
        """Every ending of a case or a possessive, with each ending that its lemma may have."""
        for ending, rules in self._rules.items():
            for rule, cases in rules.items():
                yield ending, rule.lemma_ending
                for suffix, genitive in self._genitives.items() if cases & GENITIVE and len(rule.gender) == 1 else ():
                    if ending.endswith(genitive):
                        stem, lemma_ending = ending.removesuffix(genitive), rule.lemma_ending
                    elif genitive.endswith(ending):
                        stem, lemma_ending = "", genitive.removesuffix(ending) + rule.lemma_ending
                    else:
                        continue
                    yield from ((stem + suffix + each, lemma_ending) for each in self._agreement.split("|"))

    def may_be_declined(self, word: str) -> bool:
        return word.endswith(self._oblique_endings)

    def without_hyphenated_ending(self, word: str) -> str:
        """`NATO` for `NATO-a` and `NATO-ovog`. The word may have any capitals."""
        found = self._hyphenated.search(word.lower()) if "-" in word else None
        return word[: found.start() - len(found.string)] if found else word
