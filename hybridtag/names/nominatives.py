"""The likely base forms of one name, decided as a whole.

A base form's score is a log probability: of its words as names, of their declining as they do, and of the case in
which they agree. `Edina Džeku` is the accusative of `Edin Džeko`, since `Edin Džek` would need two cases.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from math import log
from operator import itemgetter
from typing import NamedTuple

from hybridtag.core.batch import Tag
from hybridtag.names.declension import ACCUSATIVE, ANY_CASE, CASES, GENITIVE, NOMINATIVE, POSSESSIVE, UNCHANGED
from hybridtag.names.frequencies import FEMALE, MALE, ORGANISATION, PLACE, SURNAME, Roles
from hybridtag.names.words import Choice, Clue, NameWord, NameWords

MARGIN = 12.0  # No other evidence saves a guess that is this far behind the best.
_BEAM = 8
_SEPARATORS = re.compile(r"( ?- ?| )")
_CLOSE = 3  # A person's gender is open if the other one is less far behind.
_NOT_DECLINED = re.compile(r"\W*|.|.*[\d.]|[IVX]+")  # marks, initials and numbers
_EPITHET = re.compile("mla[đj]š?i|stari?e?jš?i")
_ADJECTIVE_ENDINGS = {"m": "i", "f": "a", "n": "o", "mp": "i", "fp": "e", "np": "a"}
_QUOTES = frozenset('"„“”«»')
_FIRST, _COST = itemgetter(0), itemgetter(2)
_PHRASE_LOG_PROBABILITY = -12.0
_DATIVE_OR_LOCATIVE = CASES["d"] | CASES["l"]


class Setting(NamedTuple):
    """What the tagger made of a name and the word before it."""

    cases: int  # those of its words
    governed: int  # the case that a preposition before it demands, if any
    gender: str  # of its first word
    is_possessive: bool


Guess = tuple[float, tuple[str, ...], tuple[Clue, ...], str]  # a score, pieces in Latin script, clues and a gender


def person_pieces(name: str) -> list[str]:
    """The words of a person's name, with a space or a hyphen between each two."""
    return [name] if name.isalpha() else _SEPARATORS.split(name)


@cache
def case_of(msd: str) -> int:
    """Of a noun, an adjective or a preposition."""
    place = {"N": 4, "A": 5, "S": 1}.get(msd[0])
    return CASES.get(msd[place : place + 1], 0) if place else 0


def setting_of(tags: Sequence[Tag], before: str) -> Setting:
    """`before` is the MSD of the word before the name, if that is a preposition or a common noun."""
    cases = case_of(before) if before[:1] == "N" else 0
    for tag in tags:
        cases |= case_of(tag.msd)
    first, governed = tags[0].msd, case_of(before) if before[:1] == "S" else 0
    return Setting(cases, governed, first[2:3] if first[0] == "N" else "", tags[-1].msd[:2] == "As")


@cache
def _case_score(cases: int, tagged: int, governed: int) -> float:
    """Of the likeliest of these cases."""
    tagged |= _DATIVE_OR_LOCATIVE * bool(tagged & _DATIVE_OR_LOCATIVE)
    scores = []
    for letter, case in CASES.items():
        if case & cases:
            score = (
                0.0
                if case & (tagged | governed)
                else {"n": -1.5, "v": -7.0}.get(letter, -3.5 if tagged == NOMINATIVE else -2.5)
            )
            scores.append(score - (0 if not governed or case == governed else 4.0 if letter in "nv" else 1.5))
    return max(scores)


class Nominatives:
    def __init__(self, words: NameWords) -> None:
        self.words = words

    def of_person(self, name: str, setting: Setting) -> list[Guess]:
        """The pieces of each guess are those of `person_pieces`."""
        pieces = person_pieces(name)
        has_capitals = not name.islower()
        # Particles such as `von` and `al` are the words in small letters.
        places = [
            place
            for place in range(0, len(pieces), 2)
            if not (_NOT_DECLINED.fullmatch(pieces[place]) or (has_capitals and pieces[place].islower()))
        ]
        if not places:
            return [(0, tuple(pieces), (), "")]
        if places[-1] < len(pieces) - 1:  # An epithet declines too: `Busha mlađeg`.
            epithets = map(_FIRST, self.words.declension.origins(pieces[-1]))
            pieces[-1] = next((each for each in epithets if _EPITHET.fullmatch(each)), pieces[-1])
        words = [self.words[pieces[place]] for place in places]
        ranked = self._ranked(words, [_position(place, places, pieces) for place in places], setting)
        found: dict[tuple[str, ...], tuple[float, str, tuple[Clue, ...]]] = {}
        least = ranked[0][0] - MARGIN
        for score, gender, clues in ranked:
            if score < least - _CLOSE:
                break
            if better := found.get(lemmas := tuple(map(_FIRST, clues))):
                if better[1] != gender and better[0] - score < _CLOSE:
                    found[lemmas] = better[0], "", better[2]
            elif score >= least and len(found) < _BEAM:
                found[lemmas] = score, gender, clues
        guesses, affinity = [], self.words.frequencies.affinity
        for lemmas, (score, gender, clues) in found.items():
            if len(lemmas) > 1:
                score += affinity(lemmas[0], lemmas[-1]) + self._fame(f"{lemmas[0]} {lemmas[-1]}")
            for at, place in enumerate(places):
                pieces[place] = words[at].spelled(lemmas[at], True)
            guesses.append((score, tuple(pieces), clues, gender))
        return guesses

    def _ranked(
        self, words: list[NameWord], positions: list[str], setting: Setting
    ) -> list[tuple[float, str, tuple[Clue, ...]]]:
        """The ways in which a person's words agree, each with its score and its gender, the likeliest first."""
        tagged, governed, tagged_gender, is_possessive = setting
        ranked = []
        for gender in "mf":
            beam: list[tuple[float, int, tuple[Clue, ...]]]
            beam = [(0.7 * (gender == tagged_gender) - (gender == "f"), ANY_CASE, ())]
            for at, word in enumerate(words):
                choices = self._of_person_word(word, gender, positions[at], is_possessive)
                beam = [
                    (score + own_score, cases & own_cases, (*clues, clue))
                    for score, cases, clues in beam
                    for own_score, clue, own_cases in choices
                    if cases & own_cases
                ]
                if len(beam) > 4 * _BEAM:
                    beam = sorted(beam, key=_FIRST, reverse=True)[: 4 * _BEAM]
            ranked += [(score + _case_score(cases, tagged, governed), gender, clues) for score, cases, clues in beam]
        ranked.sort(key=_FIRST, reverse=True)
        return ranked

    def of_word(self, form: str, kind: str, setting: Setting) -> list[Guess]:
        """A place, an organisation or a thing with a name of one word."""
        word = self.words[form]
        choices = self._in_setting(word, kind, setting)
        least = choices[0][0] - MARGIN
        return [(score, (word.spelled(clue[0], False),), (clue,), "") for score, clue, _ in choices if score > least]

    def of_phrase(
        self,
        forms: Sequence[str],
        tags: Sequence[Tag],
        known: Sequence[bool],
        kind: str,
        setting: Setting,
        declined: Callable[[int], list[str]],
    ) -> list[Guess]:
        """Such a name of several words. `known` tells whose lemmas a dictionary gave.

        Mostly its first noun and the adjectives before it decline, as `declined(0)` has them. But a foreign name
        declines at its end (`Manchester Uniteda`), and some names in both places (`Republike Srbije`).
        """
        last, head = len(forms) - 1, 0
        while last and _NOT_DECLINED.fullmatch(forms[last]):
            last -= 1
        while head < last and tags[head].pos != "N":
            head += 1
        usual, head_case = declined(0), case_of(tags[head].msd)
        scores = {tuple(forms): -3.0}

        def offer(pieces: Sequence[str], score: float) -> None:
            if score >= scores.get(name := tuple(pieces), score):
                scores[name] = score

        if forms[head].isupper() and not "".join(forms).isupper():
            usual[head] = forms[head]  # an acronym
        is_common = known[head] and tags[head].msd[:2] == "Nc"
        is_changed = usual[: head + 1] != forms[: head + 1]
        offer(usual, 0 if known[head] or not is_changed else -1.5)
        if head < last and is_changed and case_of(tags[head + 1].msd) == head_case and forms[head + 1][0].isupper():
            agrees = usual[head].lower() in self.words.declension.classifiers or head_case != GENITIVE
            offer(usual[: head + 1] + declined(head + 1), 1 if agrees else -2)
        is_head_last = head == last and not is_common
        if (is_head_last or (head < last and _may_be_head(tags[: last + 1], known[last]))) and not any(
            form in _QUOTES or (tag.pos in ("PREP", "CONJ") and form.islower())
            for form, tag in zip(forms[:last], tags, strict=False)
        ):
            word = self.words[forms[last]]
            choices = self._in_setting(word, kind, setting)
            for score, (lemma, _), cases in choices:
                ending, score = [word.spelled_in_phrase(lemma), *forms[last + 1 :]], score - choices[0][0]
                if is_head_last:
                    gender = _gender(word, lemma)
                    adjectives = [
                        _agreeing(usual[at], tags[at], gender) if tags[at].pos == "A" else forms[at]
                        for at in range(last)
                    ]
                    offer(adjectives + ending, score + 0.5)
                    score += -1 if known[0] else 1
                else:
                    score += 0.5
                    if is_changed and (known[head] or tags[head].msd[:2] == "Nc" or lemma == forms[last].lower()):
                        score -= 2.5
                    elif cases & GENITIVE and setting.governed in (0, ACCUSATIVE):
                        # The genitive may be part of the name: `Vlada Srbije`, `Telekom Slovenije`.
                        score -= 3.0 * (is_common or word.is_listed(lemma, PLACE))
                    if is_common and (last - head > 1 or not forms[last][0].isupper()) and cases & GENITIVE:
                        score -= 3
                offer([*forms[:last], *ending], score)
        guesses: list[Guess] = []
        for pieces, score in scores.items():
            name = " ".join(pieces).lower()
            guesses.append((score + self._fame(name), pieces, ((name, _PHRASE_LOG_PROBABILITY),), ""))
        return guesses

    def _fame(self, name: str) -> float:
        """What a name of several words gains for having been met."""
        count = self.words.frequencies.count(name)
        return 3 + log(count) if count else 0

    def _of_person_word(self, word: NameWord, gender: str, position: str, is_possessive: bool) -> list[Choice]:
        if not (choices := word.choices.get(key := (gender, position, is_possessive))):
            is_last = position in ("alone", "last")
            options = []
            for lemma, own_gender, cases, cost in word.origins:
                if own_gender == POSSESSIVE:
                    if is_last:
                        options.append((lemma, cases, cost + (1 if is_possessive else 3.5) + 6 * (position == "last")))
                    continue
                cost += 2.0 * (is_possessive and position == "alone")
                if own_gender == UNCHANGED:
                    options += [(lemma, cases, cost), (lemma, ANY_CASE, cost + _fixed_cost(lemma, gender, position))]
                elif own_gender == gender:
                    options.append((lemma, cases, cost + 2.0 * (gender == "f" and position == "last")))
            choices = word.choices[key] = self._weighed(word, options, _ROLES[gender][position])
        return choices

    def _in_setting(self, word: NameWord, kind: str, setting: Setting) -> list[Choice]:
        """The likeliest first, and each lemma once."""
        if not (choices := word.choices.get(key := ("", kind, setting.is_possessive))):
            options, listed = [], word.listed
            is_listed = any(word.is_listed(lemma, PLACE) or word.is_listed(lemma, ORGANISATION) for lemma in listed)
            for lemma, gender, cases, cost in word.origins:
                if is_listed and lemma not in listed:
                    cost += 3.0
                if gender == POSSESSIVE:
                    if setting.is_possessive or kind != "LOC":
                        options.append((lemma, cases, cost + (0.5 if setting.is_possessive else 5)))
                elif gender == UNCHANGED:
                    fixed = 0.0 if word.form.isupper() or word.had_ending else 3.0
                    options += [(lemma, cases | ACCUSATIVE * (lemma[-1:] != "a"), 0), (lemma, ANY_CASE, fixed)]
                else:
                    options.append((lemma, cases, cost))
            choices = word.choices[key] = self._weighed(word, options, _PLACE_ROLES if kind == "LOC" else _OTHER_ROLES)
        tagged, governed, _, _ = setting
        best: dict[str, Choice] = {}
        for score, clue, cases in choices:
            score += _case_score(cases, tagged, governed)
            if clue[0] not in best or score > best[clue[0]][0]:
                best[clue[0]] = score, clue, cases
        return sorted(best.values(), reverse=True)

    def _weighed(self, word: NameWord, options: list[tuple[str, int, float]], roles: Roles) -> list[Choice]:
        """`options` has lemmas with their cases and costs. One adds nothing if cheaper ones have all its cases."""
        clues: dict[str, Clue] = {}
        choices, covered = [], {}
        for lemma, cases, cost in sorted(options, key=_COST):
            if lemma not in clues:
                clues[lemma], covered[lemma] = (lemma, self.words.log_probability(word, lemma, roles)), 0
            if cases & ~covered[lemma]:
                covered[lemma] |= cases
                choices.append((clues[lemma][1] - cost, clues[lemma], cases))
        return choices


# The roles of a person's word, by the person's gender and the word's position.
_ROLES: dict[str, dict[str, Roles]] = {
    "m": {
        "alone": [(SURNAME, 0), (MALE, 1.5)],
        "first": [(MALE, 0), (SURNAME, 3.5)],
        "inner": [(MALE, 1), (SURNAME, 1)],
        "joined": [(MALE, 0.5), (SURNAME, 0.5)],
        "last": [(SURNAME, 0), (MALE, 2.5)],
    },
    "f": {
        "alone": [(FEMALE, 1), (SURNAME, 1.5)],
        "first": [(FEMALE, 0), (SURNAME, 5)],
        "inner": [(FEMALE, 1.5), (SURNAME, 0.5)],
        "joined": [(FEMALE, 0.5), (SURNAME, 1.5)],
        "last": [(SURNAME, 0), (FEMALE, 3)],
    },
}
_PLACE_ROLES = [(PLACE, 0), (ORGANISATION, 3.0), (SURNAME, 5.0)]
_OTHER_ROLES = [(ORGANISATION, 0), (PLACE, 1.5), (SURNAME, 3.0)]


def _position(place: int, places: list[int], pieces: list[str]) -> str:
    """A word is `joined` if a hyphen follows it."""
    if place == places[-1]:
        return "alone" if len(places) == 1 else "last"
    return "joined" if "-" in pieces[place + 1] else "first" if place == places[0] else "inner"


def _fixed_cost(lemma: str, gender: str, position: str) -> float:
    """Of a word that keeps its nominative in another case. A woman's name does, unless it is a first name in -a."""
    if gender == "f":
        return {"first": 4.0, "alone": 2.5, "joined": 1.0}.get(position, 0) if lemma[-1] == "a" else 0
    return {"joined": 0.5, "inner": 2.0, "first": 3.5}.get(position, 5.0)


def _may_be_head(tags: Sequence[Tag], is_known: bool) -> bool:
    """Whether the last word may be the one that declines. It is not in `Savez Crne Gore` or `Delta auto`."""
    before, last = tags[-2:]
    if last.pos == "A" or (before.pos == "A" and case_of(before.msd) != NOMINATIVE):
        return False
    return not (is_known and last.msd[:2] == "Nc" and case_of(last.msd) == NOMINATIVE and last.msd[2:4] != "fp")


def _gender(word: NameWord, lemma: str) -> str:
    """Of a place or a thing. Unlike a person, one that ends in a vowel is seldom masculine."""
    genders = [gender for own, gender, _, _ in word.origins[1:] if own == lemma]
    if genders and lemma in word.listed:
        return genders[0]
    return next((each for each in ("f", "n", "fp", "mp", "m") if each in genders), "")


def _agreeing(nominative: str, tag: Tag, gender: str) -> str:
    """An adjective in the gender of its noun, where the tagger took it for another."""
    own = tag.msd[3:4] + "p" * (tag.msd[4:5] == "p")
    if gender not in _ADJECTIVE_ENDINGS or own == gender or len(nominative) < 2 or nominative[-1] not in "aeio":
        return nominative
    return nominative[:-1] + ("e" if gender == "n" and nominative[-2] in "jčćđšž" else _ADJECTIVE_ENDINGS[gender])
