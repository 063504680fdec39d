"""What the words of a compound noun are. An entry does not say, so its other forms and the simple words tell."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import Match
from hybridtag.tagsets.msd import letters

_INEXACT = Match.CASE | Match.DIACRITICS
# No noun declines with these endings.
_ADJECTIVE_ENDINGS = {"hbs": ("og", "eg", "oj", "ih"), "sl": ("ega", "emu", "imi")}
_POSSESSIVE = re.compile(r"(.{2,}(?:ov|ev|in))[aeio]?")
_RELATIONAL = re.compile(r".{2,}(?:[sščć]k|[^aeiou][nj])[aeio]|.{2,}i")


class CompoundWord(NamedTuple):
    """A word that inflects with its compound."""

    place: int
    lemmas: tuple[str, ...]  # empty if nothing shows the lemma
    kinds: tuple[str, ...]  # the starts of its MSDs: `Asp` for a possessive adjective, `Ncm` for a masculine noun
    is_head: bool = False


def inflecting_words(
    form: Sequence[str], lemma: Sequence[str], msd: str, paradigm: Collection[Sequence[str]], dictionaries: Dictionaries
) -> list[CompoundWord]:
    """Of a compound with this form and lemma, both cut into words.

    `msd` is the lemma's own tag, and `paradigm` has all the forms that are known.
    """
    family, gender = dictionaries.family or "", msd[2]
    hits = dictionaries.lookup(lemma)
    readings = [[each[:2] for each in hits.readings(place) if not each[2] & _INEXACT] for place in range(len(lemma))]
    nominatives = [
        [
            (base, tag)
            for base, description in own
            for tag in description.msds
            if letters(tag, family).get("Case") == "n"
        ]
        for own in readings
    ]
    nouns = [[(base, tag) for base, tag in own if tag[0] == "N"] for own in nominatives]
    adjectives = [
        [(base, tag) for base, tag in own if tag[0] != "N" and letters(tag, family).get("Gender") == gender]
        for own in nominatives
    ]
    columns = [{words[place].lower() for words in (form, lemma, *paradigm)} for place in range(len(lemma))]
    varying = [place for place, column in enumerate(columns) if len(column) > 1]
    is_whole = len(set(map(tuple, paradigm))) > 2  # then a word that never varies is frozen
    places = varying if is_whole else range(len(lemma))

    def may_be_head(place: int) -> bool:
        return not readings[place] or any(tag[2] == gender for _, tag in nouns[place])

    def is_adjective(place: int) -> bool:
        word = lemma[place].lower()
        endings = tuple(ending for ending in _ADJECTIVE_ENDINGS[family] if ending[:2] not in word[-3:])
        if any(each.endswith(endings) for each in columns[place]):
            return True
        looks = adjectives[place] or (
            not readings[place] and (_POSSESSIVE.fullmatch(word) or _RELATIONAL.fullmatch(word))
        )
        return bool(looks) and any(may_be_head(later) for later in places if later > place)

    is_noun = {place: not is_adjective(place) for place in places}
    heads = [place for place in places if is_noun[place]]
    if not is_whole:
        heads = [
            place for place in heads if may_be_head(place) and (place in varying or place > max(varying, default=-1))
        ]
    if not heads:
        return []
    return [
        _noun(place, lemma[place], nouns[place], msd, place == heads[0])
        if is_noun[place]
        else _adjective(place, lemma[place], adjectives[place])
        for place in places
        if place in varying or place == heads[0] or (place < heads[0] and not is_noun[place])
    ]


def _noun(place: int, word: str, known: list[tuple[str, str]], msd: str, is_head: bool) -> CompoundWord:
    """`known` has the lemmas and tags of the dictionaries' nouns whose nominative is this word."""
    known = [(lemma, tag) for lemma, tag in known if not is_head or tag[2] == msd[2]]
    known = [(lemma, tag) for lemma, tag in known if tag[3] == (msd[3] if is_head else "s")] or known
    if known:
        if word[0].isupper() and msd[1] == "p" and known[0][1][3] == "s":  # it may be a name too, as in Banja Luka
            known.append((word, "Np" + known[0][1][2]))
        return _known_word(place, known)._replace(is_head=is_head)
    kind = ("Np" if word[0].isupper() and (place > 0 or msd[1] == "p") else "Nc") + msd[2] * is_head
    return CompoundWord(place, (word,) if msd[3] == "s" or kind[1] == "p" else (), (kind,), is_head)


def _adjective(place: int, word: str, known: list[tuple[str, str]]) -> CompoundWord:
    if known:
        return _known_word(place, known)
    possessive = _POSSESSIVE.fullmatch(word)
    if possessive and (word[0].isupper() or possessive[1] == word):
        return CompoundWord(place, (possessive[1],), ("Asp",))
    return CompoundWord(place, (), ("Agp", "App"))


def _known_word(place: int, known: list[tuple[str, str]]) -> CompoundWord:
    lemmas, tags = zip(*known, strict=True)
    return CompoundWord(place, tuple(dict.fromkeys(lemmas)), tuple(dict.fromkeys(tag[:3] for tag in tags)))
