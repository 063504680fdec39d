"""Dictionary entries, and what a look-up returns."""

from collections.abc import Sequence
from enum import IntEnum, IntFlag
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Entry(NamedTuple):
    """One inflected form, simple or compound.

    A DELA source gives `pos` and `codes`, and no `msds`. Tables and our paradigms give `msds`, and no `codes`.
    """

    form: str
    lemma: str
    pos: str = ""
    markers: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()
    msds: tuple[str, ...] = ()


class Description(NamedTuple):
    """The grammar of a reading, in both notations whichever one its source used."""

    pos: str
    markers: tuple[str, ...]
    codes: tuple[str, ...]
    msds: tuple[str, ...]


class Priority(IntEnum):
    """A dictionary's rank, which Unitex reads from the end of its name."""

    LOW = -1  # `name+.dic` only fills gaps
    NORMAL = 0
    HIGH = 1  # `name-.dic` replaces the others for its words


class Match(IntFlag):
    """How a reading was found. No flag: a bundled entry, matched by Unitex's case rule."""

    CASE = 1  # the entry has a capital that the word lacks
    DIACRITICS = 2  # the entry has diacritics that the word lacks
    USER = 4  # from a user's dictionary
    PRIORITY = 8  # from a user's high-priority dictionary


class Hits(NamedTuple):
    """The readings of several words: those of word `i` are rows `bounds[i]` to `bounds[i + 1]`."""

    bounds: NDArray[np.int32]  # [words + 1]
    description: NDArray[np.int32]  # [rows] indices into `descriptions`
    match: NDArray[np.uint8]  # [rows] `Match` flags
    lemmas: Sequence[str]  # [rows] in Latin script, with the entry's capitals
    descriptions: list[Description]  # shared by all look-ups in the same dictionaries; only grows

    def readings(self, word: int) -> list[tuple[str, Description, int]]:
        """One word's lemmas, descriptions and `Match` flags."""
        rows = range(self.bounds[word], self.bounds[word + 1])
        return [(self.lemmas[row], self.descriptions[self.description[row]], self.match.item(row)) for row in rows]

    def entry_of(self, word: int, lemma: str, tag: str) -> Description | None:
        """The word's reading with this lemma and tag, or else with this lemma and the tag's word class."""
        rows = range(self.bounds.item(word), self.bounds.item(word + 1))
        own = [self.descriptions[self.description.item(row)] for row in rows if self.lemmas[row] == lemma]
        fitting = [each for each in own if tag in (each.msds or (each.pos,))]
        fitting = fitting or [each for each in own if each.msds and each.msds[0][0] == tag[0]]
        if len(fitting) > 1:  # a user's entry may add markers to ours
            return fitting[0]._replace(markers=tuple(dict.fromkeys(m for each in fitting for m in each.markers)))
        return fitting[0] if fitting else None


def best_fitting(readings: list[tuple[str, Description, int]]) -> list[tuple[str, Description]]:
    """The readings that need no capital which the word lacks, and diacritics only if all of them do."""
    cased = [each for each in readings if not each[2] & Match.CASE]
    return [each[:2] for each in [each for each in cased if not each[2] & Match.DIACRITICS] or cased]


class CompoundHits(NamedTuple):
    """The readings of entries that span several tokens, ordered by start, then by end."""

    starts: NDArray[np.int32]  # [rows] token indices
    ends: NDArray[np.int32]  # [rows], exclusive
    description: NDArray[np.int32]  # [rows] indices into the dictionaries' `descriptions`
    match: NDArray[np.uint8]  # [rows] `Match` flags
    lemmas: list[str]  # [rows]
