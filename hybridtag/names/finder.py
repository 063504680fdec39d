"""Finds the names of a watch-list in a batch, in any case and either script.

The list is never inflected. Instead each word of the text is taken back to the nominatives that it may come from, and
these are looked up in a tree of the listed names' words.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, Growing
from hybridtag.names.declension import ANY_CASE, POSSESSIVE, UNCHANGED, Declension, Origin
from hybridtag.names.watch_list import Watched
from hybridtag.text import fold
from hybridtag.words.word_types import WordTypes

_WORD = re.compile(r"\w+|[&+]")
_SKIPPED = frozenset("-–.'\"„“”«»/!")  # between the words of a name
_SHORT_ACRONYM = 4


@dataclass(slots=True)
class _Branch:
    """Keys are words in small letters and without diacritics."""

    children: dict[str, "_Branch"] = field(default_factory=dict)
    names: list[Watched] = field(default_factory=list)  # those that end here


class _Step(NamedTuple):
    """A word of the text on a path through the tree, with its origins that lead there."""

    word: str
    origins: list[Origin]


class Sighting(NamedTuple):
    start: int
    end: int
    name: Watched
    is_declined: bool


class NameTree:
    """A watch-list, ready for search in one family of languages."""

    def __init__(self, names: Iterable[Watched], family: str | None) -> None:
        self.root, self._declension = _Branch(), Declension.of(family) if family else None
        self.stems: set[str] = set()  # what the first word of a name starts with, in any case
        self.has_small_letters = False  # whether a name may start with one
        names = list(names)
        for name, key in zip(names, fold.each(_key, [name.latin for name in names]), strict=True):
            branch, words = self.root, _WORD.findall(key)
            for word in words:
                branch = branch.children.get(word) or branch.children.setdefault(word, _Branch())
            branch.names.append(name)
            self.stems.update(word[: _stem_length(word)] for word in words[:1])
            self.has_small_letters |= not name.latin[0].isupper()
        self.steps = lru_cache(1 << 14)(self._steps)

    def may_start(self, token: str) -> bool:
        key, stems = _key(token[:5]), self.stems
        if not (key[:4] in stems or key[:3] in stems or key[:2] in stems or key[:1] in stems):
            return False
        return any(key in self.root.children for steps in self.steps(token)[:1] for key in steps)

    def _steps(self, token: str) -> list[dict[str, _Step]]:
        """For each word of a token, the keys that it may have."""
        bare = self._declension.without_hyphenated_ending(token) if self._declension else token
        found = []
        for word in _WORD.findall(bare):
            lower, steps = word.lower(), dict[str, _Step]()
            origins = [Origin(lower, UNCHANGED, ANY_CASE, 0)]
            if self._declension:
                origins += [*self._declension.origins(lower), *self._declension.owners(lower)]
            for origin in origins:
                key = origin.lemma if lower.isascii() and origin.lemma.isascii() else _key(origin.lemma)
                (steps.get(key) or steps.setdefault(key, _Step(word, []))).origins.append(origin)
            found.append(steps)
        return found


class NameFinder:
    """Serves one `WordTypes`."""

    def __init__(self, tree: NameTree, types: WordTypes) -> None:
        self._tree, self._types = tree, types
        self._may_start = Growing(np.bool_)  # [types]

    def __call__(self, token_types: Array, sentences: Array) -> Iterator[Sighting]:
        """The longest name that starts at each token."""
        tree, words = self._tree, self._types.words
        new, small = words[len(self._may_start) :], tree.has_small_letters
        self._may_start.extend(np.array([(small or not w.islower()) and tree.may_start(w) for w in new], np.bool_))
        starts = np.flatnonzero(self._may_start.view.take(token_types))
        limits = sentences[sentences.searchsorted(starts, "right")]
        for start, limit in zip(starts.tolist(), limits.tolist(), strict=True):
            paths, longest = [(tree.root, tuple[_Step, ...]())], None
            for token in range(start, limit):
                word = words[token_types.item(token)]
                if word in _SKIPPED or (word == "," and any("," in name.latin for name in _below(paths))):
                    continue
                for steps in tree.steps(word) or [{}]:
                    paths = [
                        (branch.children[key], (*path, step))
                        for branch, path in paths
                        for key, step in steps.items()
                        if key in branch.children
                    ]
                fits = [(cost, name) for branch, path in paths for name in branch.names for cost in _fit(name, path)]
                if fits:
                    cost, name = min(fits)
                    longest = Sighting(start, token + 1, name, cost > 0)
                if not any(branch.children for branch, _ in paths):
                    break
            if longest:
                yield longest


def _key(text: str) -> str:
    return fold.bare(text).lower()


def _stem_length(word: str) -> int:
    """Declining a word changes at most its last two letters, or three in a long one."""
    return min(len(word), 2 if len(word) < 5 else 3 if len(word) < 7 else 4)


def _below(paths: list[tuple[_Branch, tuple[_Step, ...]]]) -> Iterator[Watched]:
    """The names that these paths may still lead to."""
    branches = [child for branch, _ in paths for child in branch.children.values()]
    while branches:
        branch = branches.pop()
        yield from branch.names
        branches += branch.children.values()


def _fit(name: Watched, path: tuple[_Step, ...]) -> list[float]:
    """How unlike the listed name the text is, or nothing if it cannot be that name."""
    listed, first = _WORD.findall(name.latin), path[0].word
    if len(listed) != len(path) or (listed[0][0].isupper() and not first[0].isupper()):
        return []
    if len(path) == 1 and len(listed[0]) < _SHORT_ACRONYM and listed[0].isupper() and not first.startswith(listed[0]):
        return []  # `Sad` is not `SAD`.
    cost, cases, genders, declined = 0.0, ANY_CASE, {"m", "f"}, []
    for place, (own, (word, origins)) in enumerate(zip(listed, path, strict=True)):
        exact = [each for each in origins if each.lemma == own.lower()]
        if not exact:
            # Either side may be typed without diacritics, but one short word is too little to tell.
            is_short = len(path) == 1 and (len(own) <= _SHORT_ACRONYM and (word.isupper() or own.isascii()))
            if is_short or not (word.isascii() or own.isascii()):
                return []
            cost += 1
        origins = exact or origins
        declined.append(origins[0].gender != UNCHANGED)
        if declined[-1]:
            origins = [each for each in origins if each.gender != POSSESSIVE or place == len(path) - 1]
            own_cases = 0
            for each in origins:
                own_cases |= each.cases
            cost, cases = cost + 0.1, cases & own_cases
            genders &= {gender for each in origins for gender in ("mf" if each.gender == POSSESSIVE else each.gender)}
    if name.type == "PER" and len(path) > 1 and any(declined):
        # `Ivana Petrović` is not a case of `Ivan Petrović`, nor `Ivana Petrovića` of `Ivana Petrović`.
        if not declined[-1] and "f" not in genders and len(listed[-1]) > 2:
            return []
        if not declined[0] and listed[0][-1] in "aA" and not any(o.gender == POSSESSIVE for o in path[-1].origins):
            return []
    return [cost] if cases else []
