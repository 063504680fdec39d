"""Finds the names of a watch-list in a batch, in any case and either script.

The list is never inflected. Instead each word of the text is taken back to the nominatives that it may come from, and
these are looked up in a tree of the listed names' words.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, Growing
from hybridtag.names.declension import ANY_CASE, POSSESSIVE, UNCHANGED, NameEndings, Origin
from hybridtag.names.watch_list import Watched
from hybridtag.text import fold
from hybridtag.words.word_types import WordTypes

_WORD = re.compile(r"\w+|[&+]")
_LEGAL_FORM = re.compile(r"(?<=[^, ]),? (?:(?:j\.? ?)?d\.? ?o\.? ?o|d\.? ?d|a\.? ?d|s\. ?p)\.?$", re.IGNORECASE)
_SKIPPED = frozenset("-–.'\"„“”«»/!")  # between the words of a name
_SHORT_ACRONYM, _LONGEST_ENDING = 4, 8
_START = 5  # letters, within which most words of a text part from every listed one
# What a type may be: the first word of a name, a whole name, and a later part of one, once that has been asked.
_FIRST, _WHOLE, _LATER, _ASKED = 1, 2, 4, 8
_NO_FIT = float("inf")


@dataclass(slots=True)
class _Branch:
    """Keys are words in small letters and without diacritics."""

    children: dict[str, "_Branch"] = field(default_factory=dict)
    names: list[Watched] = field(default_factory=list)  # those that end here
    has_comma: bool = False  # in a name that leads through here


class Sighting(NamedTuple):
    start: int
    end: int
    name: Watched
    is_declined: bool


class NameTree:
    """A watch-list, ready for search in one family of languages."""

    def __init__(self, names: Iterable[Watched], family: str | None) -> None:
        self.root, self._declension = _Branch(), NameEndings.of(family) if family else None
        self._vocabulary: set[str] = set()
        small: set[str] = set()  # the first words of the names that start without a capital
        names = list(names)
        names += [variant for name in names for variant in _variants(name)]  # A listed name wins a tie with these.
        for name, key in zip(names, fold.each(_key, [name.latin for name in names]), strict=True):
            branch, words = self.root, _WORD.findall(key)
            for word in words:
                branch = branch.children.get(word) or branch.children.setdefault(word, _Branch())
                branch.has_comma |= "," in key
            branch.names.append(name)
            self._vocabulary.update(words)
            small.update(() if name.latin[0].isupper() else words[:1])
        # The endings of lemmas by those of forms. They ignore the rules' conditions, which `fit` then checks.
        self._endings: dict[str, set[str]] = {"": {""}}
        for ending, lemma_ending in self._declension.rewrites() if self._declension else ():
            self._endings.setdefault(_key(ending), set()).add(_key(lemma_ending))
        self._stems, self._small_starts = self._stems_of(self._vocabulary), {stem[:3] for stem in self._stems_of(small)}
        self._starts = {stem[:size] for stem in self._stems for size in range(1, _START + 1)}
        self._longest = max(map(len, self._stems), default=0)
        self.fit = lru_cache(1 << 14)(self._fit)

    def _stems_of(self, words: set[str]) -> set[str]:
        """What may be left of each word in its forms."""
        endings = set().union(*self._endings.values())
        sizes = range(max(map(len, endings)) + 1)
        cuts = ((word, len(word) - size) for word in words for size in sizes if size < len(word))
        return {word[:cut] for word, cut in cuts if word[cut:] in endings}

    def may_start(self, words: list[str]) -> list[tuple[int, str]]:
        """The places and the keys of the words whose capitals do not keep them from starting a name."""
        small = self._small_starts
        places = [at for at, word in enumerate(words) if small or not word.islower()]
        return [
            (at, key)
            for at, key in zip(places, fold.each(_key, [words[at] for at in places]), strict=True)
            if not (key.isalpha() and words[at].islower()) or key[:3] in small or key[:2] in small or key[:1] in small
        ]

    def words(self, token: str) -> list[str]:
        if token.isalpha():
            return [token]
        return _WORD.findall(self._declension.without_hyphenated_ending(token) if self._declension else token)

    def keys(self, word: str) -> list[str]:
        """The listed words that one of the text may be a form of. All are in small letters and without diacritics."""
        stems, found = self._stems, list[str]()
        for cut in range(1, min(len(word), self._longest) + 1):
            if (stem := word[:cut]) in stems:
                for ending in self._endings.get(word[cut:], ()) if len(word) - cut <= _LONGEST_ENDING else ():
                    if stem + ending in self._vocabulary:
                        found.append(stem + ending)
            elif cut <= _START and stem not in self._starts:
                break
        return sorted(set(found)) if len(found) > 1 else found

    def _fit(self, name: Watched, tokens: tuple[str, ...]) -> float | None:
        """How unlike the listed name these tokens are, or None if they cannot be that name."""
        if name.latin == " ".join(tokens):
            return 0
        listed, words = _WORD.findall(name.latin), [word for token in tokens for word in self.words(token)]
        if listed == words:
            return 0
        if len(listed) != len(words) or (listed[0][0].isupper() and not words[0][0].isupper()):
            return None
        is_short = len(words) == 1 and len(listed[0]) <= _SHORT_ACRONYM
        if is_short and len(listed[0]) < _SHORT_ACRONYM and listed[0].isupper() and not words[0].startswith(listed[0]):
            return None  # `Sad` is not `SAD`.
        cost, cases, genders, declined = 0.0, ANY_CASE, {"m", "f"}, list[set[str]]()
        for place, (own, word) in enumerate(zip(map(str.lower, listed), words, strict=True)):
            origins = self._origins(own, word.lower(), may_be_possessive=place == len(words) - 1)
            if not any(lemma == own for lemma, *_ in origins):
                # Either side may be typed without diacritics, but one short word is too little to tell.
                if not origins or (is_short and (word.isupper() or own.isascii())):
                    return None
                if not (word.isascii() or own.isascii()):
                    return None
                cost += 1
            declined.append({gender for _, gender, _, _ in origins} - {UNCHANGED})
            if declined[-1]:
                cost, cases = cost + 0.1, cases & reduce(or_, [each for _, _, each, _ in origins])
                genders &= genders if POSSESSIVE in declined[-1] else declined[-1]
        if name.type == "PER" and len(words) > 1 and any(declined):
            # `Ivana Petrović` is not a case of `Ivan Petrović`, nor `Ivana Petrovića` of `Ivana Petrović`.
            if not declined[-1] and "f" not in genders and len(listed[-1]) > 2:
                return None
            if not declined[0] and listed[0][-1] in "aA" and POSSESSIVE not in declined[-1]:
                return None
        return cost if cases else None

    def _origins(self, lemma: str, word: str, may_be_possessive: bool) -> list[Origin]:
        """The ways in which a word is a form of this lemma, with or without diacritics."""
        if word == lemma or (key := _key(lemma)) == _key(word):
            return [(word, UNCHANGED, ANY_CASE, 0)]
        if not self._declension:
            return []
        origins = self._declension.origins(word)
        if exact := [each for each in origins if each[0] == lemma]:
            return exact
        origins += self._declension.owners(word) if may_be_possessive else ()
        return [each for each in origins if _key(each[0]) == key]


class NameFinder:
    """Serves one `WordTypes`."""

    def __init__(self, tree: NameTree, types: WordTypes) -> None:
        self._tree, self._types = tree, types
        self._signs = Growing(np.uint8)  # [types]
        self._keys: dict[int, list[list[str]]] = {}  # by type: the keys of each of its words

    def __call__(self, token_types: Array, sentences: Array) -> Iterator[Sighting]:
        """The longest name that starts at each token."""
        self._learn()
        tree, words = self._tree, self._types.words
        signs = self._signs.view
        starts = (signs.take(token_types) & _FIRST).nonzero()[0]
        # Most of these words only open longer names, and the word after them is in no name.
        following = token_types.take(starts + 1, mode="clip")
        for number in set(following[signs.take(following) & _ASKED == 0].tolist()):
            signs[number] |= _ASKED | _LATER * self._may_go_on(number)
        starts = starts[(signs.take(token_types[starts]) & _WHOLE | signs.take(following) & _LATER) > 0]
        limits = sentences[sentences.searchsorted(starts, "right")]
        for start, limit in zip(starts.tolist(), limits.tolist(), strict=True):
            branches, tokens, longest = [tree.root], tuple[str, ...](), None
            for token in range(start, limit):
                word = words[number := token_types.item(token)]
                if word in _SKIPPED or (word == "," and any(each.has_comma for each in branches)):
                    continue
                for keys in self._keys.get(number) or self._keys_of(number):
                    branches = [each.children[key] for each in branches for key in keys if key in each.children]
                tokens, best = (*tokens, word), _NO_FIT
                for name in [name for each in branches for name in each.names]:
                    cost = tree.fit(name, tokens)
                    if cost is not None and cost < best:
                        best, longest = cost, Sighting(start, token + 1, name, cost > 0)
                branches = [each for each in branches if each.children]
                if not branches:
                    break
            if longest:
                yield longest

    def _may_go_on(self, number: int) -> bool:
        word = self._types.words[number]
        return word in _SKIPPED or word == "," or bool((self._keys.get(number) or self._keys_of(number))[0])

    def _learn(self) -> None:
        """Mark the new types that a name may start with."""
        tree, known, words = self._tree, len(self._signs), self._types.words
        marks, firsts = np.zeros(len(words) - known, np.uint8), tree.root.children.keys()
        for place, key in tree.may_start(words[known:]):
            number = known + place
            keys = [tree.keys(key)] if key.isalpha() else self._keys_of(number)
            if not firsts.isdisjoint(keys[0]):
                is_whole = len(keys) > 1 or any(tree.root.children[each].names for each in keys[0] if each in firsts)
                marks[place], self._keys[number] = _FIRST | _WHOLE * is_whole, keys
        self._signs.extend(marks)

    def _keys_of(self, number: int) -> list[list[str]]:
        keys = [self._tree.keys(_key(word)) for word in self._tree.words(self._types.words[number])] or [[]]
        self._keys[number] = keys
        return keys


def _variants(name: Watched) -> Iterator[Watched]:
    """Registers write `Žvrk d.o.o.` and `Brmković, Petar`, where texts have `Žvrk` and `Petar Brmković`."""
    if name.type != "PER":
        if legal_form := _LEGAL_FORM.search(name.latin, 1):
            yield Watched(name.latin[: legal_form.start()], name.type, name.id)
    elif len(parts := name.latin.split(", " if ", " in name.latin else " ")) == 2:
        yield Watched(f"{parts[1]} {parts[0]}", name.type, name.id)


def _key(text: str) -> str:
    return fold.bare(text).lower()
