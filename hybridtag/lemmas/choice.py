"""A word's lemma, given its tag: from a dictionary where one has it, else guessed from its ending."""

from collections.abc import Sequence
from functools import partial
from itertools import compress, count
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, Fields, Growing, Runs, bounds
from hybridtag.core.kernels import kernel
from hybridtag.languages.language import Language
from hybridtag.lemmas.lemmatiser import Lemmatiser
from hybridtag.lexicon.entry import Description, Hits, Match

_CASE, _DIACRITICS, _USER, _PRIORITY = (int(flag) for flag in Match)
# Where a lemma comes from. The training text's exceptions override all before `_OVERRIDING`.
_READING, _RIVALS, _GUESS, _OVERRIDING, _OVERRIDING_RIVALS, _VERBATIM = range(6)


class _Offers(NamedTuple):
    """What each dictionary reading of some words can stand for."""

    readings: Array  # int32 [words + 1] the bounds of each word's readings
    description: Array  # [readings]
    match: Array  # [readings] `Match` flags
    bounds: Array  # int32 [descriptions + 1] into `tags`
    tags: Array  # int32 the tags and word classes of each description


class LemmaChooser:
    """Serves one tagset, and the descriptions of one `Dictionaries`."""

    def __init__(self, lemmatiser: Lemmatiser, msds: Sequence[str], language: Language, dialect: str) -> None:
        self._lemmatiser, self._msds = lemmatiser, msds
        self._exceptions, self._foreign = (
            lemmatiser.exceptions.get(dialect, {}),
            set(language.dialects.get(dialect, ())),
        )
        self._variety_markers = set(language.variety_markers)
        self._exceptional = {key.rpartition(" ")[0] for key in self._exceptions}
        # Tags are numbered from 0, and their word classes after them.
        self._tags = {msd: number for number, msd in enumerate(msds)}
        self._classes = {name: len(msds) + at for at, name in enumerate(dict.fromkeys(map(_word_class, msds)))}
        rows = [(self._classes[_word_class(msd)], msd.startswith(lemmatiser.verbatim)) for msd in msds]
        self._tag_rows = np.array(rows, np.int32).reshape(-1, 2)
        self._offers = Runs(Growing(np.int32))  # the tags and classes of each description

    def choose(self, words: Sequence[str], tags: Array, hits: Hits, places: Array) -> tuple[list[str], list[bool]]:
        """Each word's lemma in Latin script, and whether it is known rather than guessed.

        `tags` and `places` are int32 [words]; a place is the word's index in `hits`.
        """
        self._learn(hits.descriptions)
        found, rows = np.empty((4, len(words)), np.int32), np.empty(_count_readings(hits.bounds, places), np.int32)
        _fit(tags, places, (*hits[:3], *self._offers.views), self._tag_rows, found, rows)
        (sources, firsts), listed = found[:2].tolist(), hits.lemmas
        lemmas = [listed[row] if row >= 0 else word for row, word in zip(firsts, words, strict=True)]
        known = (found[1] >= 0).tolist()
        for at in compress(count(), map(self._exceptional.__contains__, map(str.lower, words))):
            lemma = self._exceptions.get(f"{words[at].lower()} {self._msds[tags[at]]}")
            if lemma is None or sources[at] >= _OVERRIDING:
                continue
            if not _changes_variety(lemma, hits, places.item(at), firsts[at], self._variety_markers):
                lemmas[at], known[at], sources[at] = lemma, True, _READING
        guessed = []
        for at in compress(count(), sources):
            if sources[at] == _GUESS:
                guessed.append(at)
            elif sources[at] in (_RIVALS, _OVERRIDING_RIVALS):
                rivals = rows[found[2, at] : found[3, at]].tolist()
                lemmas[at] = listed[max(rivals, key=partial(self._merit, words[at], hits))]
        for at in compress(count(), map(str.isupper, lemmas)):
            if len(lemmas[at]) > 1 and words[at].istitle() and sources[at] <= _RIVALS:
                lemmas[at] = words[at][: len(lemmas[at])]  # the Sad of Novi Sad is not the acronym SAD
        if guessed:
            guesses = self._lemmatiser.guess([words[at] for at in guessed], [self._msds[tags[at]] for at in guessed])
            for at, guess in zip(guessed, guesses, strict=True):
                lemmas[at] = guess
        return lemmas, known

    def _merit(self, word: str, hits: Hits, row: int) -> tuple[int, ...]:
        lemma, description, match = hits.lemmas[row], hits.descriptions[hits.description[row]], hits.match.item(row)
        usual = self._lemmatiser.common.get(lemma, 0) - 3 * bool(match & _DIACRITICS)
        same_capital = lemma[0].isupper() == word[0].isupper()
        return not match & _CASE, not match & _USER, self._foreign.isdisjoint(description.markers), usual, same_capital

    def _learn(self, descriptions: Sequence[Description]) -> None:
        for description in descriptions[len(self._offers) :]:
            starts = {each[:length] for each in description.msds or (description.pos,) for length in (1, 2)}
            offers = [self._tags[msd] for msd in description.msds if msd in self._tags]
            offers += [self._classes[start] for start in starts if start in self._classes]
            self._offers.extend(bounds([len(offers)]), offers)


def _changes_variety(lemma: str, hits: Hits, place: int, row: int, markers: set[str]) -> bool:
    """Whether a corpus has put the word of another variety for this one, as a Croatian one puts tko for ko."""
    if row < 0 or markers.isdisjoint(hits.descriptions[hits.description[row]].markers):
        return False
    return lemma not in hits.lemmas[hits.bounds[place] : hits.bounds[place + 1]]


def _word_class(msd: str) -> str:
    return msd[:2] if msd[0] == "N" else msd[0]


@kernel
def _count_readings(hit_bounds: Array, places: Array) -> int:
    total = 0
    for place in places:
        total += hit_bounds[place + 1] - hit_bounds[place]
    return total


@kernel
def _fit(tags: Array, places: Array, tables: Fields, tag_rows: Array, found: Array, rows: Array) -> None:
    """List in `rows` the readings with each word's tag or, failing that, with its word class: such a reading still has
    the right lemma when the tagger mistakes the case.

    `tag_rows` [tags, 2] has a tag's class and whether it is verbatim. `found` [4, words] gets the lemma's source, the
    first of these readings or -1, and their start and end in `rows`.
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
        source, first = _VERBATIM if is_verbatim else _GUESS, -1
        if size > start:
            first = rows[start]
            overrides = wanted == tag and offers.match[first] & _PRIORITY != 0
            source = (_OVERRIDING if overrides else _READING) + (size - start > 1)
        found[0, word], found[1, word], found[2, word], found[3, word] = source, first, start, size
