"""From a guessed lemma that is slurred or stretched to the known one: `pozabti` gives `pozabiti`."""

import re
from collections.abc import Iterable

import marisa_trie
import numpy as np

from hybridtag.arrays import Array
from hybridtag.text import fold
from hybridtag.text.skeleton import skeleton

_REPEATS = re.compile(r"(.)\1+|'")
_SHORTEST = 3


class KnownLemmas:
    """A trie of `word class + consonants + space + lemma`."""

    def __init__(self, trie: Array) -> None:
        self.trie = trie
        self._keys = marisa_trie.Trie().frombytes(trie.tobytes())

    @classmethod
    def learn(cls, lemmas: Iterable[tuple[str, str]]) -> "KnownLemmas":
        """From (tag, lemma) pairs."""
        keys = {_outline(msd, lemma) + lemma for msd, lemma in lemmas if lemma.isalpha() and lemma.islower()}
        return cls(np.frombuffer(marisa_trie.Trie(sorted(keys)).tobytes(), np.uint8))

    def respell(self, msd: str, guess: str) -> str:
        """The shortest known lemma of this class that holds the guess's letters in order, and only vowels besides."""
        if len(guess) < _SHORTEST or not guess.islower():
            return guess
        outline = _outline(msd, guess)
        known = [key[len(outline) :] for key in self._keys.keys(outline)]
        if not known or guess in known:
            return guess
        # A verb's theme vowel is itself a guess.
        letters = _REPEATS.sub(r"\1", fold.bare(guess[:-3] if msd[0] == "V" else guess))
        fitting = [lemma for lemma in known if _holds(fold.bare(lemma), letters)]
        return min(fitting, key=lambda lemma: (len(lemma), lemma), default=guess)


def _outline(msd: str, lemma: str) -> str:
    """A noun's class includes its gender."""
    return (msd[:3] if msd[0] == "N" else msd[0]) + skeleton(lemma).rstrip("aeiou") + " "


def _holds(word: str, letters: str) -> bool:
    rest = iter(word)
    return all(letter in rest for letter in letters)
