"""The clean word behind a form that is broken at a line's end, or has stress marks, stand-ins or an elided vowel."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

from hybridtag.languages.language import Language
from hybridtag.lexicon.dictionaries import Dictionaries, FoundEntry
from hybridtag.lexicon.entry import Match
from hybridtag.text import conventions, fold
from hybridtag.text.word_lists import is_hyphenated

_ACUTE = "\u0301"
_FOREIGN_MARKS = {"\u0300", _ACUTE, "\u0302", "\u0304"}  # other languages spell with these: `José`, `Kōbe`
_LATIN_BLOCKS = (range(0xC0, 0x218), range(0x1EA0, 0x1EE6))
_LONGEST = 60


class Cleaner:
    """The dictionaries choose among a form's readings. The marks and stand-ins are those of the language's lists."""

    def __init__(self, dictionaries: Dictionaries, language: Language) -> None:
        self._dictionaries, self._elided = dictionaries, language.elided_vowels
        self._vowels, self._linking = language.vowels + language.vowels.upper(), language.linking_vowels
        bearers = self._vowels + language.stressed + language.stressed.upper()
        self._learned, lists = conventions.load(language, None).learned, conventions.sections(language)
        self._marks = {unicodedata.normalize("NFD", letter)[-1] for letter in lists["stress marks"]}
        self._stand_ins = {each[0]: each[-1] for pair in lists["stand-ins"] for each in (pair, pair.upper())}
        letters = ((chr(point), unicodedata.normalize("NFD", chr(point))) for block in _LATIN_BLOCKS for point in block)
        stressed = [letter for letter, parts in letters if parts[0] in bearers and parts[-1] in self._marks]
        suspects = "".join([*stressed, *self._marks, *self._stand_ins])
        self._suspect = re.compile(f"[{re.escape(suspects)}]" if suspects else "(?!)")
        self._stress = re.compile(f"(?<=[{re.escape(bearers)}])[{''.join(self._marks)}]+" if self._marks else "(?!)")

    def words(self, forms: Sequence[str]) -> list[str]:
        """Each form as it is analysed, in Latin script."""
        words, text = fold.each(fold.latin, forms), "".join(forms)
        if "\n" in text or "\r" in text:
            self._mend_breaks(forms, words)
        if self._suspect.search("".join(words)):
            self._mend_letters(words)
        return words

    def restore_vowels(self, words: list[str]) -> list[str]:
        """`il'` gives `ili`, and `rek'o` `rekao`, where the dictionaries have the full word and lack the elided one."""
        elided = [word for word in words if "'" in word and word.replace("'", "", 1).isalpha()]
        if not elided:
            return words
        choices = [(word, word.replace("'", each)) for word in elided for each in "'" + self._elided]
        edges = pairwise(self._dictionaries.lookup([full for _, full in choices]).bounds.tolist())
        restored = dict(reversed([choice for choice, (start, end) in zip(choices, edges, strict=True) if end > start]))
        return [restored.get(word, word) for word in words]

    def _mend_breaks(self, forms: Sequence[str], words: list[str]) -> None:
        """`Za-grebu` loses its hyphen and `crno-beli` keeps it. `words` has the spelling that the letters suggest."""
        choices = {}
        for at, form in enumerate(forms):
            if len(form) <= _LONGEST and len(parts := fold.HYPHEN_BREAK.split(form)) == 2:
                left, right = fold.each(fold.latin, parts)
                choices[at] = (f"{left}-{right}", left + right, left, right)
        known = self._known([choice for each in choices.values() for choice in each])
        for at, (hyphenated, joined, left, right) in choices.items():
            # Compounds are too many to list. They join two words, and the first ends in a linking vowel.
            is_linked = len(left) > 3 and len(right) > 2 and left[-1] in self._linking
            is_compound = is_linked and known[left] and known[right]
            if known[hyphenated] or (is_compound and (not known[joined] or is_hyphenated(self._learned, left, right))):
                words[at] = hyphenated
            elif known[joined] and words[at][:1].islower():
                words[at] = joined

    def _mend_letters(self, words: list[str]) -> None:
        choices = {
            at: (word, self._replaced(word), self._unstressed(word))
            for at, word in enumerate(words)
            if 1 < len(word) <= _LONGEST and self._suspect.search(word)
        }
        known = self._known([choice for each in choices.values() for choice in each])
        for at, (word, replaced, unstressed) in choices.items():
            if known[word]:
                continue
            if known[replaced]:
                words[at] = replaced
            elif known[unstressed]:
                words[at] = word if self._is_foreign_name(word, known[unstressed]) else unstressed
            elif self._has_stand_in(word):
                words[at] = replaced
            elif not self._may_be_foreign(word):
                words[at] = unstressed

    def _known(self, words: list[str]) -> dict[str, list[FoundEntry]]:
        """The entries that are spelled just so."""
        found = zip(words, self._dictionaries.readings(words, generate=False) if words else [], strict=True)
        inexact = Match.CASE | Match.DIACRITICS
        return {word: [each for each in readings if not each.match & inexact] for word, readings in found}

    def _replaced(self, word: str) -> str:
        return "".join([self._stand_ins.get(letter, letter) for letter in word])

    def _unstressed(self, word: str) -> str:
        """A stand-in for a vowel is a mark of pronunciation too: `pə̀s`."""
        bare = unicodedata.normalize("NFC", self._stress.sub("", unicodedata.normalize("NFD", word)))
        return "".join([clean if (clean := self._replaced(letter)) in self._vowels else letter for letter in bare])

    def _marks_of(self, word: str) -> set[str]:
        return set("".join(self._stress.findall(unicodedata.normalize("NFD", word))))

    def _may_be_foreign(self, word: str) -> bool:
        """Of an unknown word: `Márquez` and `attaché` keep their accents."""
        return self._marks_of(word) <= _FOREIGN_MARKS and (word[0].isupper() or bool(self._marks_of(word[-1])))

    def _is_foreign_name(self, word: str, readings: list[FoundEntry]) -> bool:
        """Of a word that is ours without its marks: `José` is no form of `Joso`, but `Vóda` is `voda`."""
        if not word[0].isupper() or self._marks_of(word) != {_ACUTE}:
            return False
        is_name = all(each.entry.lemma[:1].isupper() and "Top" not in each.entry.markers for each in readings)
        return is_name or bool(self._marks_of(word[-1]))

    def _has_stand_in(self, word: str) -> bool:
        """Of an unknown word: a consonant's stand-in touches a vowel in `Kovaèeviæ`, but not in `Genève`.

        A capitalised word may be French, where `è` follows `i` and `u`: `Molière`.
        """
        for before, letter, after in zip(" " + word, word, word[1:] + " ", strict=False):
            if letter in self._stand_ins and self._stand_ins[letter] not in self._vowels:
                is_french = word[0].isupper() and before in "iuIU" and bool(self._marks_of(letter))
                if after in self._vowels or (before in self._vowels and not is_french):
                    return True
        return False
