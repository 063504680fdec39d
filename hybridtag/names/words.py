"""What the dictionary, the endings and the frequencies of names together say of one word of a name."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from math import inf
from os.path import commonprefix

from hybridtag.core.trimming import trimmed
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import Description, Match
from hybridtag.names.declension import CASES, NOMINATIVE, UNCHANGED, NameEndings, Origin
from hybridtag.names.frequencies import FEMALE, MALE, ORGANISATION, PLACE, ROLES, SURNAME, NameFrequencies, Roles

# What dictionaries say of a lemma has a bit for each role, and these for a name without a role, a noun and a user's.
_NAME, _COMMON, _USERS = (1 << len(ROLES) + bit for bit in range(3))
_MARKED_ROLES = {"Last": SURNAME, "Top": PLACE, "Org": ORGANISATION}
# The least log probability of a lemma that a dictionary lists: in the role asked for, as another name, as a noun.
_USERS_FLOOR, _ROLE_FLOOR, _NAME_FLOOR, _COMMON_FLOOR = -5.0, -11.5, -14.5, -15.0
_DIACRITICS_COST = 1.0
_LONGEST_ACRONYM = 5
_MAX_REMEMBERED = 4_000
_SMALL_DIGRAPH = re.compile("(?<=[LN])j|(?<=D)ž")  # as in `LjUBLjANA`
_OUR_LETTERS = re.compile("[a-zčćđšž]+")
_CASE, _DIACRITICS, _USER = int(Match.CASE), int(Match.DIACRITICS), int(Match.USER)

# These are many, so they are plain tuples.
Clue = tuple[str, float]  # a lemma in small letters, and its log probability
Choice = tuple[float, Clue, int]  # a lemma for one word, between its score and its cases


@dataclass(slots=True)
class NameWord:
    """A word with all that it may come from. Lemmas are in small letters."""

    form: str  # in Latin script, without a hyphenated ending
    lower: str
    had_ending: bool
    origins: list[Origin]
    listed: dict[str, int]  # what dictionaries say of each lemma
    spellings: dict[str, str]  # the dictionaries' own, for names
    choices: dict[tuple[str, str, bool], list[Choice]]  # `Nominatives` keeps them here, by the word's place in a name

    def spelled(self, lemma: str, is_person: bool) -> str:
        """The lemma with the word's own capitals, unless the word has only one size of letters."""
        form, lower = self.form, self.lower
        if lemma[:1] == lower[:1] != form[:1] and len(form) > 2 and form[1:] == lower[1:] and form.isalpha():
            return form[0] + lemma[1:]
        if form == lower:
            return self.spellings.get(lemma) or (lemma.title() if is_person else lemma)
        if _SMALL_DIGRAPH.sub("", form).isupper():
            if not is_person and lemma == lower and len(form) < _LONGEST_ACRONYM and not self.is_listed(lemma, PLACE):
                return form
            return self.spellings.get(lemma) or (lemma.title() if is_person else lemma.upper())
        if lemma == lower:
            return form
        kept = len(commonprefix((lower, lemma))) if len(lower) == len(form) else 0  # noqa: RUF071
        return form[:kept] + lemma[kept:] if kept else lemma.capitalize()

    def spelled_in_phrase(self, lemma: str) -> str:
        """After the first word of a name, small letters are as meant: `Erste banka`."""
        return lemma if self.form.islower() else self.spelled(lemma, is_person=False)

    def is_listed(self, lemma: str, role: int) -> bool:
        return bool(self.listed.get(lemma, 0) >> role & 1)


class NameWords:
    """A cache of analysed words."""

    def __init__(self, dictionaries: Dictionaries, family: str) -> None:
        self._dictionaries = dictionaries
        self.declension, self.frequencies = NameEndings.of(family), NameFrequencies.of(family)
        self._words: dict[str, NameWord] = {}

    def __getitem__(self, word: str) -> NameWord:
        return self._words.get(word) or self._learn([word], self._words)[word]

    def learn(self, words: Iterable[str]) -> None:
        """Analyse words in Latin script. Many at once are faster."""
        self._words = self._learn(words, trimmed(self._words, _MAX_REMEMBERED))

    def _learn(self, words: Iterable[str], known: dict[str, NameWord]) -> dict[str, NameWord]:
        new = [word for word in dict.fromkeys(words) if word not in known]
        forms = list(map(self.declension.without_hyphenated_ending, new))
        hits = self._dictionaries.lookup(forms)
        for index, (word, form) in enumerate(zip(new, forms, strict=True)):
            known[word] = self._analyse(form, form != word, hits.readings(index))
        return known

    def log_probability(self, word: NameWord, lemma: str, roles: Roles) -> float:
        """That of the lemma in the likeliest of these roles."""
        listed = word.listed.get(lemma, 0)
        if listed & _USERS:
            return _USERS_FLOOR - min(cost for _, cost in roles)
        return self.frequencies.log_probability(lemma, roles, _floors(listed))

    def _analyse(self, form: str, had_ending: bool, readings: list[tuple[str, Description, int]]) -> NameWord:
        lower = form.lower()
        listed: dict[str, int] = {}
        spellings: dict[str, str] = {}
        origins: list[Origin] = [(lower, UNCHANGED, NOMINATIVE, 0)]
        is_acronym = len(form) <= _LONGEST_ACRONYM and form.isupper()
        for spelling, description, match in readings:
            roles, cells = _nominal(description)
            if not cells:
                continue
            lemma, is_name = spelling.lower(), roles != _COMMON
            if match & _DIACRITICS and (is_acronym or not is_name or not _OUR_LETTERS.fullmatch(lemma)):
                continue
            listed[lemma] = listed.get(lemma, 0) | roles | (_USERS if match & _USER and is_name else 0)
            if is_name and spellings.get(lemma) != form:
                spellings[lemma] = spelling
            for gender, cases in () if had_ending else cells:
                # A plural's lemma is a singular, which is not the name: `Spursima` is not from `Spurs`.
                if len(gender) == 1 or (is_name and lemma[-1] in "iea"):
                    origins.append((lemma, gender, cases, _DIACRITICS_COST if match & _DIACRITICS else 0))
        if not had_ending:
            ruled = self.declension.origins(lower) + self.declension.owners(lower)
            origins += [(*each[:3], each[3] + 4) for each in ruled] if is_acronym else ruled
        return NameWord(form, lower, had_ending, origins, listed, spellings, {})


@cache
def _floors(listed: int) -> list[float]:
    otherwise = _NAME_FLOOR if listed & ~_COMMON else _COMMON_FLOOR if listed else -inf
    return [_ROLE_FLOOR if listed >> role & 1 else otherwise for role in ROLES]


@cache
def _nominal(description: Description) -> tuple[int, tuple[tuple[str, int], ...]]:
    """A noun's roles as bits, and its cases in each gender and number."""
    cells: dict[str, int] = {}
    for msd in description.msds:
        if msd[0] == "N" and msd[4:5] in CASES:
            gender = msd[2] + "p" * (msd[3] != "s")
            cells[gender] = cells.get(gender, 0) | CASES[msd[4]]
    if not any(msd.startswith("Np") for msd in description.msds):
        return _COMMON, tuple(cells.items())
    roles = {_MARKED_ROLES[marker] for marker in description.markers if marker in _MARKED_ROLES}
    if "First" in description.markers:
        roles.add(FEMALE if "f" in cells else MALE)
    return sum(1 << role for role in roles) or _NAME, tuple(cells.items())
