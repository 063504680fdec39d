"""Weighing a name's base forms is slow, and two names in three do not need it. These tests tell which."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from hybridtag.core.batch import Tag, Words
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
    rows: Sequence[int]  # of `Words`
    tags: list[Tag]


class Shortcuts:
    """Serves the rows of one `Words`."""

    def __init__(self, table: Words, family: str) -> None:
        self._table, self._family = table, family
        self._endings, self._frequencies = NameEndings.of(family), NameFrequencies.of(family)

    def is_nominative(self, name: TaggedName) -> bool:
        """Whether a name is plainly its own base form, as most are."""
        table, words, is_person = self._table, name.latin.split(), name.type == "PER"
        if len(words) != len(name.rows) or not "".join(words).isalpha() or words[0].islower():
            return False
        if name.latin.isupper():
            return len(name.latin) < _SHORTEST_WORD and name.type == "ORG"
        if is_person and len(words) == 1 and words[0][-1] == "a":
            return False  # `Ivana` is a woman's nominative and a man's genitive.
        for place, row in enumerate(name.rows):
            word, msd, is_known = words[place], name.tags[place].msd, table.lemma_known[row]
            if is_person and word.isupper():
                return False
            if is_known and msd[0] == "N" and table.lemma[row].lower() != table.form[row].lower():
                return False
            is_tagged_so = case_of(msd) == NOMINATIVE and name.before[:1] != "S"
            if not (is_tagged_so and is_known and msd[:2] != "As" and (place or msd[0] in "NA")):
                is_bare_plural = self._family == "sl" and not is_tagged_so and not is_person  # `iz Jesenic`
                if is_bare_plural or self._endings.may_be_declined(word):
                    return False
        return True

    def famous(self, name: TaggedName) -> str:
        """A declined name's lemmas, if they make a name that is common in the news."""
        table, kind, rows = self._table, name.type, name.rows
        if kind not in ("PER", "ORG") or len(rows) > 1 + (kind == "PER") or not name.text.istitle():
            return ""
        for place, row in enumerate(rows):
            if not (table.lemma_known[row] and _ONE_NAME.match(name.tags[place].msd)):
                return ""
        lemma = " ".join([table.lemma[row] for row in rows])
        small = fold.latin(lemma).lower()
        if len(rows) > 1:
            return lemma if self._frequencies.count(small) > 1 else ""
        # One word must hold all of its lemma, since `Marka` may be from `Marko` or `Mark`.
        is_regular = name.text.startswith(lemma) and name.text != lemma
        roles = [(SURNAME if kind == "PER" else ORGANISATION, 0)]
        return lemma if is_regular and self._frequencies.log_probability(small, roles) > _FAMOUS else ""

    def gender(self, name: TaggedName) -> str:
        """That of its first word."""
        msd = name.tags[0].msd
        return msd[2] if msd[:3] in ("Npm", "Npf") and self._table.lemma_known[name.rows[0]] else ""

    def is_settled_by_lemma(self, name: TaggedName) -> bool:
        """Whether the dictionary and the tags leave nothing to weigh."""
        table, kind, text, row, msd = self._table, name.type, name.text, name.rows[-1], name.tags[-1].msd
        is_plural, is_one_word = msd[0] == "N" and msd[3:4] == "p", len(name.rows) == 1
        if is_plural and kind != "LOC" and is_one_word and fold.latin(table.lemma[row]).endswith(_MEMBER):
            return True
        if not table.lemma_known[row] or msd[0] != "N":
            return False
        if (msd[:2] == "Nc" or is_one_word) and text.islower():
            return True
        if not is_one_word:
            return False
        if kind == "LOC":  # But `na Hrvaškem` is in `Hrvaška`.
            return msd[:2] == "Np" and text.istitle() and text.isalpha() and not text.endswith("kem")
        # These are mostly peoples and parties, which stay plurals.
        return kind == "MISC" or (is_plural and (kind == "PER" or msd[1:2] == "c"))
