"""Which of a word's dictionary readings fit its tag, and how well."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, Fields, Growing, Runs, bounds
from hybridtag.core.kernels import kernel
from hybridtag.lemmas.lemmatiser import word_class
from hybridtag.lexicon.entry import Description, Hits, Match

_CASE, _DIACRITICS, _USER, _PRIORITY = (int(flag) for flag in Match)
# Where a lemma comes from. The training text's exceptions override all before `OVERRIDING`.
READING, RIVALS, GUESS, OVERRIDING, OVERRIDING_RIVALS, VERBATIM = range(6)
# The grades of a reading. One from a user's dictionary has the highest, whatever its tag.
UNLISTED, OTHER_CLASS, SAME_CLASS, SAME_TAG, USERS_OWN = range(5)


class _Offers(NamedTuple):
    """What each dictionary reading of some words can stand for."""

    readings: Array  # int32 [words + 1] the bounds of each word's readings
    description: Array  # [readings]
    match: Array  # [readings] `Match` flags
    bounds: Array  # int32 [descriptions + 1] into `tags`
    tags: Array  # int32 the tags and word classes of each description


class Fitting:
    """Serves one tagset, and the descriptions of one `Dictionaries`.

    `tags` and `places` are int32 [words]; a place is the word's index in `hits`.
    """

    def __init__(self, msds: Sequence[str], verbatim: tuple[str, ...] = ()) -> None:
        # Tags are numbered from 0, and their word classes after them.
        self._tags = {msd: number for number, msd in enumerate(msds)}
        self._classes = {name: len(msds) + at for at, name in enumerate(dict.fromkeys(map(word_class, msds)))}
        rows = [(self._classes[word_class(msd)], msd.startswith(verbatim)) for msd in msds]
        self._tag_rows = np.array(rows, np.int32).reshape(-1, 2)
        self._offers = Runs(Growing(np.int32))  # the tags and classes of each description

    def find(self, tags: Array, hits: Hits, places: Array) -> tuple[Array, Array]:
        """The `found` and `rows` of `_fit`."""
        self._learn(hits.descriptions)
        found, rows = np.empty((5, len(tags)), np.int32), np.empty(count_readings(hits.bounds, places), np.int32)
        _fit(tags, places, (*hits[:3], *self._offers.views), self._tag_rows, found, rows)
        return found, rows

    def grade(self, tags: Array, hits: Hits, places: Array) -> Array:
        """int8 [2, words]: the grade of the best reading as each word is spelled, and of the best with diacritics."""
        self._learn(hits.descriptions)
        grades = np.zeros((2, len(tags)), np.int8)
        _grade(tags, places, (*hits[:3], *self._offers.views), self._tag_rows, grades)
        return grades

    def _learn(self, descriptions: Sequence[Description]) -> None:
        if new := list(map(self._offered, descriptions[len(self._offers) :])):
            self._offers.extend(bounds(list(map(len, new))), list(chain(*new)))

    def _offered(self, description: Description) -> list[int]:
        starts = {each[:length] for each in description.msds or (description.pos,) for length in (1, 2)}
        tags = [self._tags[msd] for msd in description.msds if msd in self._tags]
        return tags + [self._classes[start] for start in starts if start in self._classes]


@kernel
def count_readings(hit_bounds: Array, places: Array) -> int:
    """Return how many readings the words at these places have in all."""
    total = 0
    for place in places:
        total += hit_bounds[place + 1] - hit_bounds[place]
    return total


@kernel
def _fit(tags: Array, places: Array, tables: Fields, tag_rows: Array, found: Array, rows: Array) -> None:
    """List in `rows` the readings with each word's tag or, failing that, with its word class: such a reading still has
    the right lemma when the tagger mistakes the case.

    `tag_rows` [tags, 2] has a tag's class and whether it is verbatim. `found` [5, words] gets the lemma's source, the
    first of these readings or -1, their start and end in `rows`, and whether they have the very tag.
    """
    offers, size = _Offers(*tables), 0
    for word, tag in enumerate(tags):
        start, wanted, is_verbatim = size, tag, tag_rows[tag, 1]
        for _ in range(2):
            for row in range(offers.readings[places[word]], offers.readings[places[word] + 1]):
                fits, description = False, offers.description[row]
                for offer in offers.tags[offers.bounds[description] : offers.bounds[description + 1]]:
                    fits |= offer == wanted
                rows[size] = row
                size += fits and (wanted == tag or not offers.match[row] & _CASE)
            if size > start or is_verbatim:
                break
            wanted = tag_rows[tag, 0]
        source, first = VERBATIM if is_verbatim else GUESS, -1
        if size > start:
            first = rows[start]
            overrides = wanted == tag and offers.match[first] & _PRIORITY != 0
            source = (OVERRIDING if overrides else READING) + (size - start > 1)
        found[0, word], found[1, word], found[2, word], found[3, word] = source, first, start, size
        found[4, word] = wanted == tag


@kernel
def _grade(tags: Array, places: Array, tables: Fields, tag_rows: Array, grades: Array) -> None:
    """Fill `grades` [2, words]. A reading with a capital that the word lacks counts only with the word's class."""
    offers = _Offers(*tables)
    for word, tag in enumerate(tags):
        for row in range(offers.readings[places[word]], offers.readings[places[word] + 1]):
            match, description = offers.match[row], offers.description[row]
            grade = UNLISTED if match & _CASE else OTHER_CLASS
            for offer in offers.tags[offers.bounds[description] : offers.bounds[description + 1]]:
                grade = max(grade, SAME_TAG * (offer == tag), SAME_CLASS * (offer == tag_rows[tag, 0]))
            if match & _USER and not match & (_CASE | _DIACRITICS):
                grade = USERS_OWN
            column = 1 if match & _DIACRITICS else 0
            grades[column, word] = max(grades[column, word], grade)
