"""Weighing a name's base forms is slow, and two names in three do not need it. These tests tell which."""

import re
from typing import NamedTuple

from hybridtag.core.batch import Words
from hybridtag.names.declension import NOMINATIVE, NameEndings
from hybridtag.names.frequencies import ORGANISATION, SURNAME, NameFrequencies
from hybridtag.names.nominatives import case_of
from hybridtag.text import fold

_SHORTEST_WORD = 5  # letters; a shorter name in capitals is an acronym
_FAMOUS = -9.5  # a log probability
_ONE_NAME = re.compile("Np.s")
_MEMBER = ("an", "ec", "ac", "ist")  # how the nouns for members of peoples and parties end


class MentionKey(NamedTuple):
    """All that a mention's base forms depend on."""

    type: str
    text: str
    rows: bytes  # of `Words`
    before: str  # the MSD of a preposition or a common noun before it; `!` follows that of a preposition of place


class Shortcuts:
    """Serves the rows of one `Words`."""

    def __init__(self, table: Words, family: str) -> None:
        self._table, self._family = table, family
        self._endings, self._frequencies = NameEndings.of(family), NameFrequencies.of(family)

    def is_nominative(self, key: MentionKey, rows: list[int], latin: str) -> bool:
        """Whether a name is plainly its own base form, as most are."""
        table, words = self._table, latin.split()
        if len(words) != len(rows) or not all(map(str.isalpha, words)) or words[0].islower():
            return False
        if latin.isupper():
            return len(latin) < _SHORTEST_WORD and key.type == "ORG"
        for place, (row, word) in enumerate(zip(rows, words, strict=True)):
            msd, is_known = table.tags[table.tag[row]].msd, table.lemma_known[row]
            if word.isupper() and key.type == "PER":
                return False
            if is_known and msd[0] == "N" and table.lemma[row].lower() != table.form[row].lower():
                return False
            is_tagged_so = case_of(msd) == NOMINATIVE and key.before[:1] != "S"
            if key.type == "PER" and len(rows) == 1 and word[-1] == "a":
                return False  # `Ivana` is a woman's nominative and a man's genitive.
            if not (is_tagged_so and is_known and msd[:2] != "As" and (place or msd[0] in "NA")):
                is_bare_plural = self._family == "sl" and not is_tagged_so and key.type != "PER"  # `iz Jesenic`
                if is_bare_plural or self._endings.may_be_declined(word):
                    return False
        return True

    def famous(self, key: MentionKey, rows: list[int]) -> str:
        """A declined name's lemmas, if they make a name that is common in the news."""
        table, kind = self._table, key.type
        if kind not in ("PER", "ORG") or len(rows) > 1 + (kind == "PER") or not key.text.istitle():
            return ""
        if not all(table.lemma_known[row] and _ONE_NAME.match(table.tags[table.tag[row]].msd) for row in rows):
            return ""
        lemma = " ".join([table.lemma[row] for row in rows])
        name = fold.latin(lemma).lower()
        if len(rows) > 1:
            return lemma if self._frequencies.count(name) > 1 else ""
        # One word must hold all of its lemma, since `Marka` may be from `Marko` or `Mark`.
        is_regular = key.text.startswith(lemma) and key.text != lemma
        role = SURNAME if kind == "PER" else ORGANISATION
        return lemma if is_regular and self._frequencies.log_probability(role, name) > _FAMOUS else ""

    def gender(self, row: int) -> str:
        msd = self._table.tags[self._table.tag[row]].msd
        return msd[2] if self._table.lemma_known[row] and msd[:3] in ("Npm", "Npf") else ""

    def is_settled_by_lemma(self, key: MentionKey, rows: list[int]) -> bool:
        """Whether the dictionary and the tags leave nothing to weigh."""
        table, kind, row = self._table, key.type, rows[-1]
        msd = table.tags[table.tag[row]].msd
        is_plural = msd[0] == "N" and msd[3:4] == "p"
        if is_plural and kind != "LOC" and len(rows) == 1 and fold.latin(table.lemma[row]).endswith(_MEMBER):
            return True
        if not table.lemma_known[row] or msd[0] != "N":
            return False
        if (msd[:2] == "Nc" or len(rows) == 1) and key.text.islower():
            return True
        if len(rows) > 1:
            return False
        if kind == "LOC":  # But `na Hrvaškem` is in `Hrvaška`.
            return msd[:2] == "Np" and key.text.istitle() and key.text.isalpha() and not key.text.endswith("kem")
        # These are mostly peoples and parties, which stay plurals.
        return kind == "MISC" or (is_plural and (kind == "PER" or msd[1:2] == "c"))
