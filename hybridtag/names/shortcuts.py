"""Weighing a name's base forms is slow, and two names in three do not need it. These tests tell which."""

import re
from dataclasses import dataclass

from hybridtag.core.batch import Tag
from hybridtag.names.declension import NOMINATIVE, NameEndings
from hybridtag.names.frequencies import ORGANISATION, SURNAME, NameFrequencies
from hybridtag.names.nominatives import case_of
from hybridtag.text import fold

_SHORTEST_WORD = 5  # letters; a shorter name in capitals is an acronym
_FAMOUS = -9.5  # a log probability
_ONE_NAME = re.compile("Np.s")
_MEMBER = ("an", "ec", "ac", "ist")  # how the nouns for members of peoples and parties end


@dataclass(slots=True)
class TaggedName:
    """An entity whose mention is still to be made."""

    type: str
    text: str
    latin: str  # the text on one line, in Latin script
    before: str  # the MSD of a preposition or a common noun before it; `!` follows that of a preposition of place
    first: int  # token
    # For each word:
    forms: list[str]
    lemmas: list[str]
    known: list[bool]  # whether a dictionary gave its lemma
    tags: list[Tag]


class Shortcuts:
    def __init__(self, family: str) -> None:
        self._family = family
        self._endings, self._frequencies = NameEndings.of(family), NameFrequencies.of(family)

    def is_nominative(self, name: TaggedName) -> bool:
        """Whether a name is plainly its own base form, as most are."""
        words, is_person = name.latin.split(), name.type == "PER"
        if len(words) != len(name.tags) or not "".join(words).isalpha() or words[0].islower():
            return False
        if name.latin.isupper():
            return len(name.latin) < _SHORTEST_WORD and name.type == "ORG"
        if is_person and len(words) == 1 and words[0][-1] == "a":
            return False  # `Ivana` is a woman's nominative and a man's genitive.
        for place, word in enumerate(words):
            msd, is_known = name.tags[place].msd, name.known[place]
            if is_person and word.isupper():
                return False
            if is_known and msd[0] == "N" and name.lemmas[place].lower() != name.forms[place].lower():
                return False
            is_tagged_so = case_of(msd) == NOMINATIVE and name.before[:1] != "S"
            if not (is_tagged_so and is_known and msd[:2] != "As" and (place or msd[0] in "NA")):
                is_bare_plural = self._family == "sl" and not is_tagged_so and not is_person  # `iz Jesenic`
                if is_bare_plural or self._endings.may_be_declined(word):
                    return False
        return True

    def famous(self, name: TaggedName) -> str:
        """A declined name's lemmas, if they make a name that is common in the news."""
        kind, tags = name.type, name.tags
        if kind not in ("PER", "ORG") or len(tags) > 1 + (kind == "PER") or not name.text.istitle():
            return ""
        if not (all(name.known) and _ONE_NAME.match(tags[0].msd) and _ONE_NAME.match(tags[-1].msd)):
            return ""
        lemma = " ".join(name.lemmas)
        small = fold.latin(lemma).lower()
        if len(tags) > 1:
            return lemma if self._frequencies.count(small) > 1 else ""
        # One word must hold all of its lemma, since `Marka` may be from `Marko` or `Mark`.
        is_regular = name.text.startswith(lemma) and name.text != lemma
        roles = [(SURNAME if kind == "PER" else ORGANISATION, 0)]
        return lemma if is_regular and self._frequencies.log_probability(small, roles) > _FAMOUS else ""

    def gender(self, name: TaggedName) -> str:
        """That of its first word."""
        msd = name.tags[0].msd
        return msd[2] if msd[:3] in ("Npm", "Npf") and name.known[0] else ""

    def is_settled_by_lemma(self, name: TaggedName) -> bool:
        """Whether the dictionary and the tags leave nothing to weigh."""
        kind, text, msd = name.type, name.text, name.tags[-1].msd
        is_plural, is_one_word = msd[0] == "N" and msd[3:4] == "p", len(name.tags) == 1
        if is_plural and kind != "LOC" and is_one_word and fold.latin(name.lemmas[0]).endswith(_MEMBER):
            return True
        if not name.known[-1] or msd[0] != "N":
            return False
        if (msd[:2] == "Nc" or is_one_word) and text.islower():
            return True
        if not is_one_word:
            return False
        if kind == "LOC":  # But `na Hrvaškem` is in `Hrvaška`.
            return msd[:2] == "Np" and text.istitle() and text.isalpha() and not text.endswith("kem")
        # These are mostly peoples and parties, which stay plurals.
        return kind == "MISC" or (is_plural and (kind == "PER" or msd[1:2] == "c"))
