"""How likely a word is as the nominative of a first name, a surname, a place or an organisation.

`data/<family>.trie` holds the names of news text, and the endings of names for those that it lacks. Its keys are a
role's letter and a word written backwards, so that the longest prefix of a key is the word or its longest known ending.
scripts/count_names.py makes it.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from math import log

import marisa_trie

from hybridtag.names.declension import DATA

MALE, FEMALE, SURNAME, PLACE, ORGANISATION = "MFSLO"
WHOLE = "W"  # a name of several words
_START = "^"
_UNSEEN_SHARE = 0.25
_LETTER_COST = 2.4  # of each letter before a word's known ending, in nats
_LONGEST_ENDING, _RAREST_ENDING = 5, 3
_STEPS = 8  # stored for each nat
_FOREIGN = re.compile(r"[^a-pr-vzčćđšž]|([^aeiou])\1|[tspcg]h|ck|oo|ee|ou|ie")


def background(surname: str) -> str:
    """A surname's spelling tells which first names go with it: `Marko` with `Marić`, and `Mark` with `Rutte`."""
    return "1" if surname.endswith(("ić", "ič")) else "2" if _FOREIGN.search(surname) else "3"


class NameFrequencies:
    """All words are in small Latin letters."""

    def __init__(self, family: str) -> None:
        self._trie = marisa_trie.BytesTrie().mmap(str(DATA / f"{family}.trie"))
        self.log_probability = lru_cache(1 << 14)(self._log_probability)
        self.is_impersonal = lru_cache(1 << 13)(self._is_impersonal)
        self._known_ending = lru_cache(1 << 14)(self._find_ending)

    @staticmethod
    @cache
    def of(family: str) -> "NameFrequencies":
        return NameFrequencies(family)

    def _log_probability(self, role: str, word: str) -> float:
        key = role + word[::-1] + _START
        if found := self._trie.get(key):
            return float(-found[0][0] / _STEPS)
        length, stored = self._known_ending(key[: 1 + _LONGEST_ENDING])
        return -stored / _STEPS - _LETTER_COST * (len(key) - length)

    def _find_ending(self, key: str) -> tuple[int, int]:
        """The length and the cost of the longest prefix that is stored. Each role has at least the empty ending."""
        found = self._trie.get(key)
        return (len(key), found[0][0]) if found else self._known_ending(key[:-1])

    def _is_impersonal(self, word: str) -> bool:
        """Whether the word has been met as a place or an organisation, and more often so than as a surname."""
        key = word[::-1] + _START
        costs = [
            found[0][0] if (found := self._trie.get(role + key)) else 256 for role in (SURNAME, PLACE, ORGANISATION)
        ]
        return bool(min(costs[1:]) < costs[0])

    def affinity(self, first_name: str, surname: str) -> float:
        """The log of how much likelier the first name is before a surname of this background."""
        found = self._trie.get(background(surname) + first_name)
        return _LETTER_COST - found[0][0] / _STEPS if found else 0.0

    def count(self, name: str) -> int:
        """How often a name of several words was met, up to 255."""
        found = self._trie.get(WHOLE + name)
        return found[0][0] if found else 0


def build(roles: Mapping[str, Mapping[str, float]], names: Mapping[str, int], people: Mapping[str, int]) -> bytes:
    """The trie, from each role's counts of words, and those of whole names. `people` are the persons among these."""
    costs = {role + key: cost for role, counts in roles.items() for key, cost in _costs(counts)}
    costs |= {key: _LETTER_COST - affinity for key, affinity in _affinities(people)}
    values = {key: round(cost * _STEPS) for key, cost in costs.items()} | {WHOLE + name: n for name, n in names.items()}
    trie = marisa_trie.BytesTrie((key, bytes([min(max(value, 0), 255)])) for key, value in values.items())
    return bytes(trie.tobytes())


def _costs(counts: Mapping[str, float]) -> Iterator[tuple[str, float]]:
    """Each word's cost, and that of each ending among the words that have no longer known ending."""
    total = sum(counts.values())
    for word, count in counts.items():
        yield word[::-1] + _START, -log((1 - _UNSEEN_SHARE) * count / total)
    endings = Counter(word[::-1][:size] for word in counts for size in range(min(len(word), _LONGEST_ENDING) + 1))
    rest = {ending: count for ending, count in endings.items() if count >= _RAREST_ENDING}
    for ending in filter(None, list(rest)):
        rest[ending[:-1]] -= endings[ending]
    for ending, count in rest.items():
        yield ending, -log(_UNSEEN_SHARE * (count + 0.5) / len(counts))


def _affinities(people: Mapping[str, int]) -> Iterator[tuple[str, float]]:
    pairs = Counter((words[0], background(words[-1])) for words in map(str.split, people))
    firsts, backgrounds = Counter[str](), Counter[str]()
    for (first, kind), count in pairs.items():
        firsts[first] += count
        backgrounds[kind] += count
    for first, count in firsts.items():
        for kind, size in backgrounds.items() if count > 1 else ():
            yield kind + first, log((pairs[first, kind] + 1) / (count * size / len(people) + 1))
