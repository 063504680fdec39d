"""From a guessed lemma to the known one: the slurred `pozabti` gives `pozabiti`, and `Zapater` gives `Zapatero`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import marisa_trie
import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.text import fold
from hybridtag.text.skeleton import skeleton

_REPEATS = re.compile(r"(.)\1+|'")
_STRETCH = re.compile(r"([^\W\d])\1\1+")
_SHORTEST = 3
# What the guesses at one name may differ in: a final vowel or glide, and the vowel before the last consonant.
_NAME_ENDING = re.compile("(?<=..)(?:[ae]?([^aeiou]))?[aeiou]*j?[aeiou]?$")
_HEAD_START = 2  # of the guess over another name, in doublings of their counts


class KnownLemmas:
    """A trie of `word class + consonants + space + lemma`, and of `Np + stem + tab + digit + name`.

    The digit is the binary logarithm of the name's count.
    """

    def __init__(self, trie: Array, vowels: str) -> None:
        self.trie, self._vowels = trie, vowels
        self._keys = marisa_trie.Trie().frombytes(trie.tobytes())

    @classmethod
    def learn(
        cls, lemmas: Iterable[tuple[str, str]], vowels: str, names: Mapping[str, int] | None = None
    ) -> "KnownLemmas":
        """From (tag, lemma) pairs, and from the counts of names in the nominative."""
        plain = [(msd, lemma) for msd, lemma in lemmas if lemma.isalpha() and lemma.islower() and msd[:2] != "Np"]
        msds, words = [msd for msd, _ in plain], [lemma for _, lemma in plain]
        keys = {outline + lemma for outline, lemma in zip(_outlines(msds, words, vowels), words, strict=True)}
        keys.update(f"{_name_outline(name)}{min(n.bit_length(), 9)}{name}" for name, n in (names or {}).items())
        return cls(np.frombuffer(marisa_trie.Trie(sorted(keys)).tobytes(), np.uint8), vowels)

    def respell(self, words: Sequence[str], msds: Sequence[str], guesses: Sequence[str]) -> list[str]:
        return [
            self._name(word, msd, guess) if msd[:2] == "Np" else self._respell(msd, guess, outline)
            for word, msd, guess, outline in zip(
                words, msds, guesses, _outlines(msds, guesses, self._vowels), strict=True
            )
        ]

    def _name(self, word: str, msd: str, guess: str) -> str:
        """The commonest known name that declines as the guess does, or else the word itself if that is known."""
        outline = _name_outline(guess)
        best, most, lower = guess, 0, guess.lower()
        for key in self._keys.keys(outline):
            name, merit = key[len(outline) + 1 :], int(key[len(outline)])
            if name.lower() == lower:
                name, merit = guess if name.isupper() and word.istitle() else name, merit + _HEAD_START
            elif name == word:
                merit -= _HEAD_START
            elif msd[3:5] == "sn" or (name[-1] == "a") != (lower[-1] == "a") or not _is_form_of(word, name):
                continue
            if merit > most:
                best, most = name, merit
        return best

    def _respell(self, msd: str, guess: str, outline: str) -> str:
        """The shortest known lemma of this class that holds the guess's letters in order, and inner or final vowels."""
        keys = self._keys.keys(outline) if len(guess) >= _SHORTEST and guess.islower() else ()
        if not keys or outline + guess in keys:
            return guess
        # A verb's theme vowel is itself a guess.
        letters = _REPEATS.sub(r"\1", fold.bare(guess[:-3] if msd[0] == "V" else guess))
        fitting = [lemma for key in keys if _holds(fold.bare(lemma := key[len(outline) :]), letters)]
        return min(fitting, key=lambda lemma: (len(lemma), lemma), default=guess)


def unstretched(word: str) -> str:
    return _STRETCH.sub(r"\1", word) if _STRETCH.search(word) else word


def _outlines(msds: Sequence[str], lemmas: Sequence[str], vowels: str) -> list[str]:
    """A noun's class includes its gender."""
    pairs = zip(msds, fold.each(partial(skeleton, vowels=vowels), lemmas), strict=True)
    return [f"{msd[:3] if msd[0] == 'N' else msd[0]}{consonants.rstrip(vowels)} " for msd, consonants in pairs]


def _is_form_of(word: str, name: str) -> bool:
    """A form starts with the name's stem. Only a name that ends in a consonant can lose the vowel before it."""
    word, name = word.lower(), name.lower()
    stem = name.rstrip("aeiou")
    return word.startswith(stem) or (stem == name and word.startswith(name[:-2] + name[-1]))


def _name_outline(name: str) -> str:
    ending = _NAME_ENDING.search(lower := name.lower())
    return f"Np{lower[: ending.start()]}{ending[1] or ''}{lower[ending.end() :]}\t" if ending else f"Np{lower}\t"


def _holds(word: str, letters: str) -> bool:
    rest = iter(word)
    return word.startswith(letters[:1]) and all(letter in rest for letter in letters)
