"""Finding how each word of a compound declines: from its note, from the DELAS files, or from its ending."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from hybridtag.core.resources import LEXICONS
from hybridtag.errors import LexiconError
from hybridtag.inflection.delas_syntax import Note, content_lines
from hybridtag.inflection.listed_nouns import NounList
from hybridtag.inflection.paradigms import Paradigms
from hybridtag.tagsets.msd import attributes
from hybridtag.text import fold

_REPLACEMENTS = {"=": r"\g<0>", "0": ""}
_LONGEST_ENDING = 4  # by which a plural differs from its lemma: `vrapci`, `gradovi`


class Constituent(NamedTuple):
    text: str
    role: str
    note: Note | None


class Cell(NamedTuple):
    gender: str
    number: str
    case: str
    animate: bool
    indefinite: bool


@dataclass
class Declension:
    """The forms of a word, and the number in which its compound's lemma has it."""

    written: str
    number: str
    forms: list[tuple[str, Cell, str]]  # with MSDs
    is_noun: bool
    plural_gender: str = ""  # that adjectives take with a masculine plural, if another

    def select(self, gender: str | None, number: str, case: str) -> list[str]:
        return list({form: None for form, own in self._by_slot.get((number, case), ()) if gender in (None, own)})

    def agreement(self, cell: Cell) -> str:
        return self.plural_gender if self.plural_gender and cell[:2] == ("masculine", "plural") else cell.gender

    def has_animacy(self, animate: bool) -> bool:
        """Whether this is a masculine noun that is only animate, or only inanimate."""
        accusative = "masculine", "singular", "accusative"
        return {cell.animate for _, cell, _ in self.forms if cell[:3] == accusative} == {animate}

    def nominatives(self) -> list[Cell]:
        """The cells that the written form fills."""
        wanted = self.written, self.number, "nominative"
        return [cell for form, cell, _ in self.forms if (form, cell.number, cell.case) == wanted]

    @cached_property
    def _by_slot(self) -> dict[tuple[str, str], list[tuple[str, str]]]:
        """For each number and case, the forms with their genders."""
        slots = defaultdict(list)
        for form, cell, _ in self.forms:
            slots[cell.number, cell.case].append((form, cell.gender))
        return slots


def table_rows(path: Path) -> list[list[str]]:
    return [line.split("#")[0].split() for _, line in content_lines(path)]


class CompoundWords:
    def __init__(self, family: str, listed_nouns: Sequence[NounList]):
        self._family, self._listed_nouns = family, listed_nouns
        self._rules: dict[str, list[list[str]]] = defaultdict(list)
        for kind, *fields in table_rows(LEXICONS / family / "compound-words.classes"):
            self._rules[kind].append(fields)

    def nouns(self, word: Constituent, numbers: list[str], animate: bool) -> Iterator[Declension]:
        """The declensions in which the word is a nominative, likeliest first."""
        for guessing in (False, True):
            for number in numbers:
                candidates = self._by_ending(word, number) if guessing else self._listed(word, number)
                found = [self._declension(word, number, *candidate) for candidate in candidates]
                found = [noun for noun in found if noun.nominatives()]
                yield from sorted(found, key=lambda noun: noun.has_animacy(not animate))

    def follower(self, word: Constituent, head: Declension, animate: bool) -> Declension | None:
        """The declension of an adjective or second noun that goes with the head, if there is one."""
        if word.role == "N":
            return next(self.nouns(word, list(dict.fromkeys([head.number, "singular", "plural"])), animate), None)
        gender = head.agreement(head.nominatives()[0])
        for candidate in self._noted(word) or self._by_ending(word, "adjective"):
            adjective = self._declension(word, head.number, *candidate)
            if cells := [cell for cell in adjective.nominatives() if cell.gender == gender]:
                definite = not all(cell.indefinite for cell in cells)
                unused = tuple(ending for (ending,) in self._rules["unused"])
                forms = [row for row in adjective.forms if not (definite and row[1].indefinite)]
                return replace(adjective, forms=[row for row in forms if not row[0].endswith(unused)])
        return None

    def _noted(self, word: Constituent) -> list[tuple[str, str]]:
        if not word.note:
            return []
        if word.note.class_name not in Paradigms.load(self._family):
            raise LexiconError(f"unknown class {word.note.class_name}: see docs/inflection.md, or use --inflection")
        return [(fold.latin(word.note.lemma) or word.text, word.note.class_name)]

    def _listed(self, word: Constituent, number: str) -> list[tuple[str, str]]:
        if word.note:
            return self._noted(word)
        key = word.text.lower()
        keys = [key]
        if number == "plural":
            prefix = key[: max(2, len(key) - _LONGEST_ENDING)]
            near = {other for nouns in self._listed_nouns for other in nouns.keys_starting(prefix)}
            keys += sorted(other for other in near if other != key and len(other) <= len(key) + 1)
        listed = [pair for key in keys for nouns in self._listed_nouns for pair in nouns.entries(key)]
        return sorted((pair for pair in listed if pair[0].islower() or word.text[:2] == pair[0][:2]), key=_is_name)

    def _by_ending(self, word: Constituent, kind: str) -> list[tuple[str, str]]:
        if word.note:
            return []
        return [
            (re.sub(f"(?:{ending})$", _REPLACEMENTS.get(new, new), word.text.lower(), count=1), class_name)
            for ending, new, *classes in self._rules[kind]
            if re.search(f"(?:{ending})$", word.text.lower())
            for class_name in classes
        ]

    def _declension(self, word: Constituent, number: str, lemma: str, class_name: str) -> Declension:
        forms = _decline(self._family, lemma.lower(), class_name)
        if not word.text.islower():
            forms = [(_cased_like(form, word.text), cell, msd) for form, cell, msd in forms]
        genders = [gender for ending, gender in self._rules["agreement"] if lemma.endswith(ending)]
        return Declension(word.text, number, forms, word.role != "A", genders[0] if genders else "")


def _is_name(pair: tuple[str, str]) -> bool:
    return not pair[0].islower()


def _cased_like(form: str, model: str) -> str:
    """The form with the capitals of the letters that it shares with the model."""
    return "".join(old if old.lower() == new else new for new, old in zip(form, model.ljust(len(form)), strict=False))


@lru_cache(maxsize=4096)
def _decline(family: str, lemma: str, class_name: str) -> list[tuple[str, Cell, str]]:
    paradigms = Paradigms.load(family)
    forms = paradigms.try_inflect(lemma, class_name) if class_name in paradigms else []
    return [(form, cell, msd) for form, msd in forms if (cell := _cell(msd, family))]


@cache
def _cell(msd: str, family: str) -> Cell | None:
    values = attributes(msd, family)
    if "Case" not in values or values.get("Degree", "positive") != "positive":
        return None
    gender, number = values.get("Gender", ""), values.get("Number", "")
    return Cell(gender, number, values["Case"], values.get("Animate") == "yes", values.get("Definiteness") == "no")
