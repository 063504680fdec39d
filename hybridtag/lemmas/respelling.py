"""From a guessed lemma that is slurred or stretched to the known one: `pozabti` gives `pozabiti`."""

import re
from collections.abc import Iterable, Sequence
from functools import partial

import marisa_trie
import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.text import fold
from hybridtag.text.skeleton import skeleton

_REPEATS = re.compile(r"(.)\1+|'")
_SHORTEST = 3


class KnownLemmas:
    """A trie of `word class + consonants + space + lemma`."""

    def __init__(self, trie: Array, vowels: str) -> None:
        self.trie, self._vowels = trie, vowels
        self._keys = marisa_trie.Trie().frombytes(trie.tobytes())

    @classmethod
    def learn(cls, lemmas: Iterable[tuple[str, str]], vowels: str) -> "KnownLemmas":
        """From (tag, lemma) pairs."""
        plain = [(msd, lemma) for msd, lemma in lemmas if lemma.isalpha() and lemma.islower()]
        msds, words = [msd for msd, _ in plain], [lemma for _, lemma in plain]
        keys = {outline + lemma for outline, lemma in zip(_outlines(msds, words, vowels), words, strict=True)}
        return cls(np.frombuffer(marisa_trie.Trie(sorted(keys)).tobytes(), np.uint8), vowels)

    def respell(self, msds: Sequence[str], guesses: Sequence[str]) -> list[str]:
        return list(map(self._respell, msds, guesses, _outlines(msds, guesses, self._vowels)))

    def _respell(self, msd: str, guess: str, outline: str) -> str:
        """The shortest known lemma of this class that holds the guess's letters in order, and only vowels besides."""
        keys = self._keys.keys(outline) if len(guess) >= _SHORTEST and guess.islower() else ()
        if not keys or outline + guess in keys:
            return guess
        # A verb's theme vowel is itself a guess.
        letters = _REPEATS.sub(r"\1", fold.bare(guess[:-3] if msd[0] == "V" else guess))
        fitting = [lemma for key in keys if _holds(fold.bare(lemma := key[len(outline) :]), letters)]
        return min(fitting, key=lambda lemma: (len(lemma), lemma), default=guess)


def _outlines(msds: Sequence[str], lemmas: Sequence[str], vowels: str) -> list[str]:
    """A noun's class includes its gender."""
    pairs = zip(msds, fold.each(partial(skeleton, vowels=vowels), lemmas), strict=True)
    return [f"{msd[:3] if msd[0] == 'N' else msd[0]}{consonants.rstrip(vowels)} " for msd, consonants in pairs]


def _holds(word: str, letters: str) -> bool:
    rest = iter(word)
    return all(letter in rest for letter in letters)
