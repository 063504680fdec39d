"""What the dictionary, the endings and the frequencies of names together say of one word of a name."""

import re
from collections.abc import Iterable
from functools import cache
from os.path import commonprefix
from typing import NamedTuple

from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import Description, Match
from hybridtag.names.declension import CASES, NOMINATIVE, UNCHANGED, NameEndings, Origin
from hybridtag.names.frequencies import FEMALE, MALE, ORGANISATION, PLACE, SURNAME, NameFrequencies

_COMMON, _USERS = "c", "u"  # in place of a role
_MARKED_ROLES = {"Last": SURNAME, "Top": PLACE, "Org": ORGANISATION}
# The least log probability of a lemma that a dictionary lists: in the role asked for, as another name, as a noun.
_USERS_FLOOR, _ROLE_FLOOR, _NAME_FLOOR, _COMMON_FLOOR = -5.0, -11.5, -14.5, -15.0
_DIACRITICS_COST = 1.0
_LONGEST_ACRONYM = 5
_SMALL_DIGRAPH = re.compile("(?<=[LN])j|(?<=D)ž")  # as in `LjUBLjANA`
_OUR_LETTERS = re.compile("[a-zčćđšž]+")
_CASE, _DIACRITICS, _USER = int(Match.CASE), int(Match.DIACRITICS), int(Match.USER)


class NameWord(NamedTuple):
    """A word with all that it may come from. Lemmas are in small letters."""

    form: str  # in Latin script, without a hyphenated ending
    origins: list[Origin]
    roles: dict[str, str]  # those that dictionaries give each lemma
    spellings: dict[str, str]  # the dictionaries' own, for names

    def spelled(self, lemma: str, is_person: bool) -> str:
        """The lemma with the word's own capitals, unless the word has only one size of letters."""
        form, lower = self.form, self.form.lower()
        if form == lower:
            return self.spellings.get(lemma) or (lemma.title() if is_person else lemma)
        if _SMALL_DIGRAPH.sub("", form).isupper():
            if not is_person and lemma == lower and len(form) < _LONGEST_ACRONYM and not self.is_listed(lemma, PLACE):
                return form
            return self.spellings.get(lemma) or (lemma.title() if is_person else lemma.upper())
        if lemma == lower:
            return form
        if lower.startswith(lemma) and lemma and len(lower) == len(form):
            return form[: len(lemma)]
        kept = len(commonprefix((lower, lemma))) if len(lower) == len(form) else 0  # noqa: RUF071
        return form[:kept] + lemma[kept:] if kept else lemma.capitalize()

    def spelled_in_phrase(self, lemma: str) -> str:
        """After the first word of a name, small letters are as meant: `Erste banka`."""
        return lemma if self.form.islower() else self.spelled(lemma, is_person=False)

    def is_listed(self, lemma: str, role: str) -> bool:
        return role in self.roles.get(lemma, "")


class NameWords:
    """A cache of analysed words."""

    def __init__(self, dictionaries: Dictionaries, family: str) -> None:
        self._dictionaries = dictionaries
        self.declension, self.frequencies = NameEndings.of(family), NameFrequencies.of(family)
        self._words: dict[str, NameWord] = {}

    def __getitem__(self, word: str) -> NameWord:
        if word not in self._words:
            self.learn([word])
        return self._words[word]

    def learn(self, words: Iterable[str]) -> None:
        """Analyse words in Latin script. Many at once are faster."""
        new = [word for word in dict.fromkeys(words) if word not in self._words]
        forms = list(map(self.declension.without_hyphenated_ending, new))
        hits = self._dictionaries.lookup(forms)
        for index, (word, form) in enumerate(zip(new, forms, strict=True)):
            self._words[word] = self._analyse(form, form != word, hits.readings(index))

    def log_probability(self, word: NameWord, lemma: str, costs: dict[str, float]) -> float:
        """That of the lemma in the likeliest of some roles, each of which has a cost."""
        counted, listed = self.frequencies.log_probability, word.roles.get(lemma)
        if listed is None:
            return max([counted(role, lemma) - cost for role, cost in costs.items()])
        if _USERS in listed:
            return _USERS_FLOOR - min(costs.values())
        floor = _NAME_FLOOR if listed.strip(_COMMON) else _COMMON_FLOOR
        return max(
            [max(counted(role, lemma), _ROLE_FLOOR if role in listed else floor) - cost for role, cost in costs.items()]
        )

    def _analyse(self, form: str, had_ending: bool, readings: list[tuple[str, Description, int]]) -> NameWord:
        lower = form.lower()
        word = NameWord(form, [Origin(lower, UNCHANGED, NOMINATIVE, 0)], {}, {})
        is_acronym = form.isupper() and len(form) <= _LONGEST_ACRONYM
        for spelling, description, match in readings:
            roles, cells = _nominal(description)
            if not cells or (
                match & _DIACRITICS and (is_acronym or roles == _COMMON or not _OUR_LETTERS.fullmatch(spelling.lower()))
            ):
                continue
            lemma, cost = spelling.lower(), _DIACRITICS_COST * bool(match & _DIACRITICS)
            word.roles[lemma] = word.roles.get(lemma, "") + roles + _USERS * bool(match & _USER and roles != _COMMON)
            if roles != _COMMON and word.spellings.get(lemma) != form:
                word.spellings[lemma] = spelling
            for gender, cases in () if had_ending else cells:
                # A plural's lemma is a singular, which is not the name: `Spursima` is not from `Spurs`.
                if len(gender) == 1 or (roles != _COMMON and lemma[-1] in "iea"):
                    word.origins.append(Origin(lemma, gender, cases, cost))
        if not had_ending:
            origins = [*self.declension.origins(lower), *self.declension.owners(lower)]
            word.origins.extend([each._replace(cost=each.cost + 4) for each in origins] if is_acronym else origins)
        return word


@cache
def _nominal(description: Description) -> tuple[str, tuple[tuple[str, int], ...]]:
    """A noun's roles, and its cases in each gender and number."""
    cells: dict[str, int] = {}
    for msd in description.msds:
        if msd[0] == "N" and msd[4:5] in CASES:
            gender = msd[2] + "p" * (msd[3] != "s")
            cells[gender] = cells.get(gender, 0) | CASES[msd[4]]
    if not any(msd.startswith("Np") for msd in description.msds):
        return _COMMON, tuple(cells.items())
    roles = [_MARKED_ROLES[marker] for marker in description.markers if marker in _MARKED_ROLES]
    if "First" in description.markers:
        roles.append(FEMALE if "f" in cells else MALE)
    return "".join(roles) or "n", tuple(cells.items())
