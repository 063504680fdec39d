"""What training learned about lemmas, and the guess for a word that no dictionary has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from hybridtag.lemmas.respelling import KnownLemmas, unstretched
from hybridtag.lemmas.suffix_rules import SuffixRules

CASINGS: dict[str, Callable[[str], str]] = {"lower": str.lower, "kept": str, "title": str.capitalize}


def word_class(msd: str) -> str:
    """The part of speech, where names and common nouns are two."""
    return msd[:2] if msd[0] == "N" else msd[0]


def casing_key(msd: str, word: str) -> str:
    """What decides the capitals of a guessed lemma. Short words in capitals are mostly acronyms."""
    if word.islower():
        shape = "a"
    elif word.istitle():
        shape = "Aa"
    else:
        shape = "AAA"[: len(word) // 5 + 1] if word.isupper() else "aA"
    return f"{msd[:2]} {shape}"


@dataclass
class Lemmatiser:
    rules: SuffixRules
    known: KnownLemmas
    casings: dict[str, str] = field(default_factory=dict)  # by `casing_key`; the default is lower case
    common: dict[str, int] = field(default_factory=dict)  # how usual each lemma is that has a rival
    # By dialect and `word + space + tag`: where the training text's lemma is not the one that we would choose.
    # Keys with a word class in place of the tag, or with nothing, serve the words that no dictionary has in that class.
    exceptions: dict[str, dict[str, str]] = field(default_factory=dict)
    # By dialect: what is added to `common` for the lemmas that its own corpora use, as `objekat` or `objekt`.
    favoured: dict[str, dict[str, int]] = field(default_factory=dict)
    verbatim: tuple[str, ...] = ()  # the starts of the tags whose lemma is the form itself

    def guess(self, words: Sequence[str], msds: Sequence[str]) -> list[str]:
        if self.verbatim:  # the tags are MSDs, and only interjections and the like rightly repeat a letter
            pairs = zip(words, msds, strict=True)
            words = [
                unstretched(word) if msd[0] in "ANRV" and word[-1:].islower() and "." not in word else word
                for word, msd in pairs
            ]
        guesses = [
            self.rules.apply(msd, CASINGS[self.casings.get(casing_key(msd, word), "lower")](word))
            for word, msd in zip(words, msds, strict=True)
        ]
        return self.known.respell(words, msds, guesses)
