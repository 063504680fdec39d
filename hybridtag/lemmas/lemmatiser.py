"""A word's lemma, given its tag: from a dictionary where one has it, else guessed from its ending."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from hybridtag.features.word_types import Reading
from hybridtag.lemmas.respelling import KnownLemmas
from hybridtag.lemmas.suffix_rules import SuffixRules
from hybridtag.lexicon.entry import Match

DIALECTS = ("ekavian", "ijekavian")
_FOREIGN_DIALECT = {"ekavian": ("Ijk", "Ik"), "ijekavian": ("Ek", "Ik")}
_CASE, _DIACRITICS, _USER, _PRIORITY = (int(flag) for flag in Match)
CASINGS: dict[str, Callable[[str], str]] = {"lower": str.lower, "kept": str, "title": str.capitalize}


def casing_key(msd: str, word: str) -> str:
    """What decides the capitals of a guessed lemma. Short words in capitals are mostly acronyms."""
    shape = (
        "a"
        if word.islower()
        else "Aa"
        if word.istitle()
        else "aA"
        if not word.isupper()
        else "AAA"[: len(word) // 5 + 1]
    )
    return f"{msd[:2]} {shape}"


@dataclass
class Lemmatiser:
    rules: SuffixRules
    known: KnownLemmas
    casings: dict[str, str] = field(default_factory=dict)  # by `casing_key`; the default is lower case
    common: dict[str, int] = field(default_factory=dict)  # how usual each lemma is that has a rival
    # By dialect and `word + space + tag`: where the training text's lemma is not the one that we would choose.
    exceptions: dict[str, dict[str, str]] = field(default_factory=lambda: {dialect: {} for dialect in DIALECTS})
    verbatim: tuple[str, ...] = ()  # the starts of the tags whose lemma is the form itself

    def lemma(self, word: str, msd: str, readings: Sequence[Reading], dialect: str) -> tuple[str, bool]:
        """The lemma in Latin script, and whether it is known rather than guessed."""
        fitting = [reading for reading in readings if msd in reading[1].msds] if readings else []
        if not fitting and msd.startswith(self.verbatim):
            return word, False
        exception = self.exceptions[dialect].get(f"{word.lower()} {msd}")
        if exception is not None and not (fitting and fitting[0][2] & _PRIORITY):
            return exception, True
        # A reading of the same word class still has the right lemma when the tagger mistakes the case.
        fitting = fitting or [each for each in readings if _is_akin(msd, each)]
        if len(fitting) == 1:
            return fitting[0][0], True
        if fitting:
            return max(fitting, key=lambda reading: self._merit(word, reading, dialect))[0], True
        return self.guess(word, msd), False

    def guess(self, word: str, msd: str) -> str:
        recased = CASINGS[self.casings.get(casing_key(msd, word), "lower")](word)
        return self.known.respell(msd, self.rules.apply(msd, recased))

    def _merit(self, word: str, reading: Reading, dialect: str) -> tuple[int, ...]:
        lemma, description, match = reading
        foreign = any(marker in description.markers for marker in _FOREIGN_DIALECT[dialect])
        usual = self.common.get(lemma, 0) - 3 * bool(match & _DIACRITICS)
        same_capital = lemma[0].isupper() == word[0].isupper()
        return not match & _CASE, not match & _USER, not foreign, usual, same_capital


def _is_akin(msd: str, reading: Reading) -> bool:
    _, description, match = reading
    start = msd[:2] if msd[0] == "N" else msd[0]
    return not match & _CASE and any(each.startswith(start) for each in description.msds or (description.pos,))
