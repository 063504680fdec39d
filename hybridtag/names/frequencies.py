"""How likely a word is as the nominative of a first name, a surname, a place or an organisation.

`data/<family>.msgpack.gz` holds the names of news text, and the endings of names for those that it lacks.
scripts/count_names.py makes it.
"""

import gzip
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from math import inf, log
from typing import NamedTuple

from hybridtag.names.declension import DATA

MALE, FEMALE, SURNAME, PLACE, ORGANISATION = ROLES = range(5)
Roles = Sequence[tuple[int, float]]  # those that a word may have, each with a cost

_UNSEEN_SHARE = 0.25
_LETTER_COST = 2.4  # of each letter before a word's known ending, in nats
_LONGEST_ENDING, _RAREST_ENDING = 5, 3
_STEPS = 8  # stored for each nat
_UNMET, _NO_FLOORS = bytes(len(ROLES)), (-inf,) * len(ROLES)
_FOREIGN = re.compile(r"[^a-pr-vzčćđšž]|([^aeiou])\1|[tspcg]h|ck|oo|ee|ou|ie")


class _Tables(NamedTuple):
    words: dict[str, bytes]  # the cost in each role, in steps; 0 if it was not met in that role
    endings: dict[str, tuple[float, ...]]  # for each role, the log probability of a word that is only this ending
    names: dict[str, int]  # the counts of those of several words
    affinities: dict[str, float]  # by a surname's `background` and a first name


def background(surname: str) -> str:
    """A surname's spelling tells which first names go with it: `Marko` with `Marić`, and `Mark` with `Rutte`."""
    return "1" if surname.endswith(("ić", "ič")) else "2" if _FOREIGN.search(surname) else "3"


class NameFrequencies:
    """All words are in small Latin letters."""

    def __init__(self, family: str) -> None:
        from msgspec import msgpack

        stored = gzip.decompress((DATA / f"{family}.msgpack.gz").read_bytes())
        self._words, self._endings, self._names, self._affinities = msgpack.decode(stored, type=_Tables)

    @staticmethod
    @cache
    def of(family: str) -> "NameFrequencies":
        return NameFrequencies(family)

    def log_probability(self, word: str, roles: Roles, floors: Sequence[float] = _NO_FLOORS) -> float:
        """That of the word in the likeliest of some roles. `floors` has the least that it gets in each role."""
        met, endings, ending = self._words.get(word, _UNMET), self._endings, word[-_LONGEST_ENDING:]
        while ending not in endings:
            ending = ending[1:]
        unmet, letters, best = endings[ending], _LETTER_COST * (len(word) - len(ending)), -inf
        for role, cost in roles:
            own = -met[role] / _STEPS if met[role] else unmet[role] - letters
            if (own := (own if own > floors[role] else floors[role]) - cost) > best:
                best = own
        return best

    def is_impersonal(self, word: str) -> bool:
        """Whether the word has been met as a place or an organisation, and more often so than as a surname."""
        met = self._words.get(word, _UNMET)
        surname = met[SURNAME] or inf
        return 0 < met[PLACE] < surname or 0 < met[ORGANISATION] < surname

    def affinity(self, first_name: str, surname: str) -> float:
        """The log of how much likelier the first name is before a surname of this background."""
        return self._affinities.get(background(surname) + first_name, 0.0)

    def count(self, name: str) -> int:
        """How often a name of several words was met, up to 255."""
        return self._names.get(name, 0)


def build(roles: Mapping[int, Mapping[str, float]], names: Mapping[str, int], people: Mapping[str, int]) -> bytes:
    """The file, from each role's counts of words, and those of whole names. `people` are the persons among these."""
    from msgspec import msgpack

    words, endings = [dict(_costs(roles[role])) for role in ROLES], [dict(_endings(roles[role])) for role in ROLES]

    def log_probability(ending: str, costs: Mapping[str, int]) -> float:
        """Each role has at least the empty ending. The start of the word counts as a letter."""
        cut = next(cut for cut in range(len(ending) + 1) if ending[cut:] in costs)
        return -costs[ending[cut:]] / _STEPS - _LETTER_COST * (cut + 1)

    tables = _Tables(
        {word: bytes([each.get(word, 0) for each in words]) for word in sorted(set().union(*words))},
        {end: tuple([log_probability(end, each) for each in endings]) for end in sorted(set().union(*endings))},
        {name: min(count, 255) for name, count in sorted(names.items())},
        {key: _LETTER_COST - _steps(_LETTER_COST - value) / _STEPS for key, value in sorted(_affinities(people))},
    )
    return gzip.compress(msgpack.encode(tables), mtime=0)


def _steps(cost: float) -> int:
    return min(max(round(cost * _STEPS), 0), 255)


def _costs(counts: Mapping[str, float]) -> Iterator[tuple[str, int]]:
    total = sum(counts.values())
    return ((word, _steps(-log((1 - _UNSEEN_SHARE) * count / total))) for word, count in counts.items())


def _endings(counts: Mapping[str, float]) -> Iterator[tuple[str, int]]:
    """The cost of each ending among the words that have no longer known ending."""
    sizes = range(_LONGEST_ENDING + 1)
    endings = Counter(word[len(word) - size :] for word in counts for size in sizes if size <= len(word))
    rest = {ending: count for ending, count in endings.items() if count >= _RAREST_ENDING}
    for ending in filter(None, list(rest)):
        rest[ending[1:]] -= endings[ending]
    return ((ending, _steps(-log(_UNSEEN_SHARE * (count + 0.5) / len(counts)))) for ending, count in rest.items())


def _affinities(people: Mapping[str, int]) -> Iterator[tuple[str, float]]:
    pairs = Counter((words[0], background(words[-1])) for words in map(str.split, people))
    firsts, backgrounds = Counter[str](), Counter[str]()
    for (first, kind), count in pairs.items():
        firsts[first] += count
        backgrounds[kind] += count
    for first, count in firsts.items():
        for kind, size in backgrounds.items() if count > 1 else ():
            yield kind + first, log((pairs[first, kind] + 1) / (count * size / len(people) + 1))
