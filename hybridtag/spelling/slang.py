"""What the spelling corpora say of non-standard words: whole words, and rewrites for the words that they lack."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import NamedTuple

import marisa_trie

from hybridtag.core.arrays import Array
from hybridtag.lemmas.lemmatiser import word_class
from hybridtag.lemmas.suffix_rules import SuffixRules
from hybridtag.lexicon.keys import key_of

LONGEST_SOURCE = 5
_LAUGHTER = re.compile(r"[aeh]*h([aei])+h+\1+h[haei]*|a+h+a+h[ah]*|h+a+h+a[ah]+")
_SINGLE, _PAIRED = 7, 3  # so many of a word's likeliest rewrites are tried alone, and two at a time


class Rewrite(NamedTuple):
    """A change to a run of letters. The run is without diacritics, and `^` and `$` are the word's edges."""

    cost: float  # minus the logarithm of its probability
    start: int  # of the letters that it replaces, in the run
    end: int
    letters: str


class SlangEntry(NamedTuple):
    standard: str  # in lower case; empty for a word that stays
    anywhere: bool  # edited text never has the word
    for_tag: bool  # the corpora have the word with this very tag


class Slang:
    def __init__(self, words: Array, rewrites: dict[str, list[Rewrite]], endings: SuffixRules) -> None:
        """`words` is a trie of `word + tab + variety + space + tag + tab + flag + standard form`. The tag may be a word
        class, or nothing. The variety is nothing for those that have no corpus. The flag is 1 for `anywhere`.
        """
        # A dict is many times as quick to search as the trie, and this one is small.
        self._words = dict([key.rsplit("\t", 1) for key in marisa_trie.Trie().frombytes(words.tobytes())])
        self._rewrites, self.endings = rewrites, endings

    def attested(self, word: str, msd: str, variety: str) -> SlangEntry | None:
        """For a word in lower case."""
        if not (general := self._words.get(start := f"{word}\t{variety} ")):
            return None
        own = self._words.get(start + msd)
        entry = own or self._words.get(start + word_class(msd), general)
        return SlangEntry(entry[1:], entry[0] == "1", bool(own))

    def candidates(self, word: str) -> Iterator[tuple[str, float]]:
        """What one or two rewrites make of a word in lower case, and their cost."""
        padded, runs, rewrites = f"^{word}$", f"^{_without_diacritics(word)}$", self._rewrites
        found = [
            (cost, first + start, first + end, letters)
            for first, last in _runs(len(padded))
            if (run := runs[first:last]) in rewrites
            for cost, start, end, letters in rewrites[run]
        ]
        cheapest: dict[tuple[int, int, str], float] = {}
        for each in sorted(found):
            if len(cheapest) == _SINGLE:
                break
            cheapest.setdefault(each[1:], each[0])
        best = list(cheapest)
        for start, end, letters in best:
            yield padded[1:start] + letters + padded[end:-1], cheapest[start, end, letters]
        for left, right in combinations(sorted(best[:_PAIRED]), 2):
            if left[1] < right[0]:
                middle = left[2] + padded[left[1] : right[0]] + right[2]
                yield padded[1 : left[0]] + middle + padded[right[1] : -1], cheapest[left] + cheapest[right]


@cache
def _runs(length: int) -> list[tuple[int, int]]:
    return [(at, at + size) for size in range(2, LONGEST_SOURCE + 1) for at in range(length - size + 1)]


def _without_diacritics(word: str) -> str:
    return word if word.isascii() else key_of(word)


def short_laughter(word: str) -> str:
    """`haha` for `ahahahah`; nothing for a word that is no laughter."""
    found = _LAUGHTER.fullmatch(word)
    return f"h{found[1] or 'a'}" * 2 if found else ""
