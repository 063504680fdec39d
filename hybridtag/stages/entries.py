"""What a user's compounds and names demand of the tags and lemmas of their words."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from hybridtag.core.spans import without_overlaps
from hybridtag.features.segmentation import name_type
from hybridtag.lexicon.constituents import CompoundWord, inflecting_words
from hybridtag.lexicon.entry import Match, best_fitting
from hybridtag.stages import Annotation
from hybridtag.tagsets.msd import is_valid, letters
from hybridtag.words.word_types import WordTypes

_TOKEN = re.compile(r"\w+(?:-\w+)*|\S")
_CASES = 6  # an entry with one form for so many cases does not decline
_ENTRY_BYTES = 2000


class Demand(NamedTuple):
    """The words of one entry must all have a tag of the same cell of its paradigm."""

    cells: dict[int, int]  # for each tag that the word may have, the cells that it fills, as bits
    spares: Sequence[int]  # the tags to offer, should the model's candidates leave a cell empty
    lemmas: Sequence[str]  # empty if any will do
    is_first: bool = True  # of the entry's words that have a demand
    is_last: bool = True

    def lemma(self, usual: str) -> str:
        return usual if usual in self.lemmas or not self.lemmas else self.lemmas[0]


class EntryDemands:
    """Serves one `WordTypes`."""

    def __init__(self, types: WordTypes, msds: Sequence[str]) -> None:
        self._types, self._dictionaries, self._msds = types, types.analyser.dictionaries, msds
        self._tags = {msd: tag for tag, msd in enumerate(msds)}
        self._of_compound, self._of_name = cache(self._compound), cache(self._name)
        self._by_case = cache(self._tags_by_case)

    @property
    def nbytes(self) -> int:
        return _ENTRY_BYTES * self._of_compound.cache_info().currsize + 200 * self._of_name.cache_info().currsize

    def find(self, annotation: Annotation) -> dict[int, Demand]:
        """By token. The words of one entry follow each other."""
        if not (self._dictionaries.users and self._dictionaries.family):
            return {}
        hits, types, demands = annotation.observation.compounds, annotation.observation.context.types, {}
        entries = defaultdict(list)
        for row in np.flatnonzero(hits.match & (Match.USER | Match.CASE) == Match.USER).tolist():
            entries[hits.starts.item(row), hits.ends.item(row), ""].append(row)
        for span in without_overlaps(entries):
            readings = tuple((hits.lemmas[row], hits.description.item(row)) for row in entries[span])
            for place, demand in self._of_compound(tuple(types[span[0] : span[1]].tolist()), readings):
                demands[span[0] + place] = demand
        starts, ends, labels, kinds = annotation.entities
        alone = ends - starts == 1
        for token, label in zip(starts[alone].tolist(), labels[alone].tolist(), strict=True):
            if token not in demands and (own := self._of_name(types.item(token), kinds[label])):
                demands[token] = own
        return demands

    def _name(self, word_type: int, kind: str) -> Demand | None:
        """A word that is an entity of the type that a user's entry gives it has that entry's reading."""
        theirs = [each for each in self._types.hits.readings(word_type) if each[2] & Match.USER]
        names = [(lemma, description) for lemma, description in best_fitting(theirs) if name_type(description) == kind]
        tags = list(dict.fromkeys(self._tags[msd] for _, each in names for msd in each.msds if msd in self._tags))
        return Demand(dict.fromkeys(tags, 1), tags, [lemma for lemma, _ in names]) if tags else None

    def _compound(self, word_types: tuple[int, ...], readings: tuple[tuple[str, int], ...]) -> list[tuple[int, Demand]]:
        """The first lemma's demands. Other lemmas of the form, such as another dialect's, are allowed too."""
        numbers = defaultdict(list)
        for lemma, number in readings:
            numbers[lemma].append(number)
        first, *others = (dict(self._entry(word_types, *each)) for each in numbers.items())
        for place, demand in (item for other in others for item in other.items()):
            if place in first and first[place].lemmas:
                first[place] = first[place]._replace(lemmas=(*first[place].lemmas, *demand.lemmas))
        return list(first.items())

    def _entry(self, word_types: tuple[int, ...], lemma: str, numbers: list[int]) -> list[tuple[int, Demand]]:
        """`numbers` are those of the descriptions that the form has with this lemma."""
        dictionaries, form = self._dictionaries, [self._types.words[each] for each in word_types]
        msds = dict.fromkeys(msd for number in numbers for msd in dictionaries.descriptions[number].msds)
        cells = [msd for msd in msds if msd[0] == "N" and is_valid(msd, dictionaries.family or "")]
        base = _cut(lemma, len(form))
        if not (cells and base) or len({msd[3:5] for msd in cells if msd[3] == cells[0][3]}) >= _CASES:
            return []
        forms = (each for lexicon in dictionaries.users for each in lexicon.compound_forms(lemma))
        paradigm = [cut for each in forms if (cut := _cut(each, len(form)))]
        own = [msd for _, each, _ in dictionaries.lookup([lemma]).readings(0) for msd in each.msds]
        is_plural = bool(own) and not any(msd[3:] == "sn" for msd in own)
        words = inflecting_words(form, base, cells[0][:3] + ("pn" if is_plural else "sn"), paradigm, dictionaries)
        demands = [(word.place, self._word(word, word_types[word.place], cells)) for word in words]
        demands = [(place, demand) for place, demand in demands if demand.cells]
        return [
            (place, demand._replace(is_first=index == 0, is_last=index == len(demands) - 1))
            for index, (place, demand) in enumerate(demands)
        ]

    def _word(self, word: CompoundWord, word_type: int, cells: Sequence[str]) -> Demand:
        """An adjective has the compound's gender, unless the dictionaries know its form in another only."""
        family, is_noun = self._dictionaries.family or "", word.kinds[0][0] == "N"
        readings = best_fitting(self._types.hits.readings(word_type))
        listed = {msd for lemma, description in readings if lemma in word.lemmas for msd in description.msds}
        filled, spares = defaultdict[int, int](int), list[int]()
        for bit, cell in enumerate(cells):
            wanted = letters(cell, family)
            # A noun beside the head shares only its case: `u Trinidadu i Tobagu`, `Republike Filipina`.
            shared = ("Number", "Animate") if word.is_head or not is_noun else ()
            tags = [
                (tag, self._msds[tag] in listed, is_noun or has.get("Gender") == wanted["Gender"])
                for tag, has in self._by_case(word.kinds, wanted["Case"])
                if all(has.get(name, wanted[name]) == wanted[name] for name in shared if name in wanted)
            ]
            known = [tag for tag, is_listed, agrees in tags if is_listed and agrees]
            known = known or [tag for tag, is_listed, _ in tags if is_listed]
            agreeing = [tag for tag, _, agrees in tags if agrees]
            for tag in known + agreeing:
                filled[tag] |= 1 << bit
            spares += known or agreeing
        return Demand(dict(filled), list(dict.fromkeys(spares)), word.lemmas)

    def _tags_by_case(self, kinds: tuple[str, ...], case: str) -> list[tuple[int, dict[str, str]]]:
        family = self._dictionaries.family or ""
        tags = [(tag, letters(msd, family)) for msd, tag in self._tags.items() if msd.startswith(kinds)]
        return [(tag, has) for tag, has in tags if has.get("Case") == case]


def _cut(text: str, tokens: int) -> list[str]:
    """The words of a compound, if it has so many."""
    return next((words for words in (text.split(), _TOKEN.findall(text)) if len(words) == tokens), [])
