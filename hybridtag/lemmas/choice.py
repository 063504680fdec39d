"""A word's lemma, given its tag: from a dictionary where one has it, else guessed from its ending."""

from collections.abc import Sequence
from functools import partial
from itertools import compress, count

import numpy as np

from hybridtag.core.arrays import Array, pick
from hybridtag.languages.language import Language
from hybridtag.lemmas.fitting import GUESS, OVERRIDING, OVERRIDING_RIVALS, READING, RIVALS, Fitting
from hybridtag.lemmas.lemmatiser import Lemmatiser, word_class
from hybridtag.lexicon.entry import Hits, Match

_CASE, _DIACRITICS, _USER = map(int, (Match.CASE, Match.DIACRITICS, Match.USER))


class LemmaChooser:
    """Serves one tagset, and the descriptions of one `Dictionaries`."""

    def __init__(self, lemmatiser: Lemmatiser, msds: Sequence[str], language: Language, dialect: str) -> None:
        self._lemmatiser, self._msds = lemmatiser, msds
        self._exceptions, self._favoured = lemmatiser.exceptions.get(dialect, {}), lemmatiser.favoured.get(dialect, {})
        self._foreign, self._variety_markers = set(language.dialects.get(dialect, ())), set(language.variety_markers)
        self.exceptional = {key.rpartition(" ")[0].lower() for key in self._exceptions}
        self.is_name = np.array([msd[:2] == "Np" for msd in msds], bool)
        self.fitting = Fitting(msds, lemmatiser.verbatim)

    def choose(self, words: Sequence[str], tags: Array, hits: Hits, places: Array) -> tuple[list[str], list[bool]]:
        """Each word's lemma in Latin script, and whether it is known rather than guessed.

        `tags` and `places` are int32 [words]; a place is the word's index in `hits`.
        """
        found, rows = self.fitting.find(tags, hits, places)
        (sources, firsts), listed = found[:2].tolist(), hits.lemmas
        lemmas, listed_ones = list(words), (found[1] >= 0).nonzero()[0]
        for at, first in zip(listed_ones.tolist(), pick(listed, found[1].take(listed_ones)), strict=True):
            lemmas[at] = first
        known = (found[1] >= 0).tolist()
        msds = pick(self._msds, tags)
        for at in compress(count(), sources):
            if sources[at] in (RIVALS, OVERRIDING_RIVALS):
                rivals = rows[found[2, at] : found[3, at]].tolist()
                firsts[at] = max(rivals, key=partial(self._merit, words[at], hits))
                lemmas[at] = listed[firsts[at]]
        for at in self.is_name.take(tags).nonzero()[0].tolist():
            if sources[at] <= RIVALS and lemmas[at] != words[at] and _is_another_name(msds[at], hits, firsts[at]):
                known[at], sources[at] = False, GUESS
        for at in compress(count(), map(str.isupper, lemmas)):
            if len(lemmas[at]) > 1 and words[at].istitle() and sources[at] <= RIVALS:
                lemmas[at] = words[at][: len(lemmas[at])]  # the Sad of Novi Sad is not the acronym SAD
        for at in compress(count(), map(self.exceptional.__contains__, map(str.lower, words))):
            lemma = self._exception(words[at], msds[at], sources[at]) if sources[at] < OVERRIDING else None
            if lemma and not _changes_variety(lemma, hits, places.item(at), firsts[at], self._variety_markers):
                lemmas[at], known[at], sources[at] = lemma, True, READING
        if guessed := [at for at in compress(count(), sources) if sources[at] == GUESS]:
            guesses = self._lemmatiser.guess([words[at] for at in guessed], [msds[at] for at in guessed])
            for at, guess in zip(guessed, guesses, strict=True):
                lemmas[at] = guess
        return lemmas, known

    def _exception(self, word: str, msd: str, source: int) -> str | None:
        """That of the word as it is written comes before those of the word in other capitals."""
        for tag in (msd, word_class(msd), "") if source == GUESS else (msd,):
            for spelling in (word, word.lower()) if msd[:2] != "Np" else (word, word.capitalize(), word.lower()):
                if (lemma := self._exceptions.get(f"{spelling} {tag}")) and (tag or msd[:2] != "Np"):
                    return lemma
        return None

    def _merit(self, word: str, hits: Hits, row: int) -> tuple[int, ...]:
        lemma, description, match = hits.lemmas[row], hits.descriptions[hits.description[row]], hits.match.item(row)
        usual = self._lemmatiser.common.get(lemma, 0) + self._favoured.get(lemma, 0) - 3 * bool(match & _DIACRITICS)
        same_capital = lemma[0].isupper() == word[0].isupper()
        return not match & _CASE, not match & _USER, self._foreign.isdisjoint(description.markers), usual, same_capital


def _is_another_name(msd: str, hits: Hits, row: int) -> bool:
    """Whether a name only looks like a form of a listed one: the nominative `Arsene` is no vocative of `Arsen`."""
    match = hits.match.item(row)
    if match & _USER or msd in hits.descriptions[hits.description[row]].msds:
        return False
    return msd[3:5] == "sn" or bool(match & _DIACRITICS)


def _changes_variety(lemma: str, hits: Hits, place: int, row: int, markers: set[str]) -> bool:
    """Whether a corpus has put the word of another variety for this one, as a Croatian one puts tko for ko."""
    if row < 0 or markers.isdisjoint(hits.descriptions[hits.description[row]].markers):
        return False
    return lemma not in hits.lemmas[hits.bounds[place] : hits.bounds[place + 1]]
