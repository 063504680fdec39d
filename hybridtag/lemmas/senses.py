"""Which dictionary reading gave a word or a span its lemma and tag. It has the markers that the output shows."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache

import numpy as np

from hybridtag.core.arrays import Array, Growing
from hybridtag.core.batch import NO_SENSE, Sense, Senses, Spans, Words
from hybridtag.core.locks import new_lock
from hybridtag.features.segmentation import name_type
from hybridtag.lemmas.base_forms import entry_rows
from hybridtag.lexicon.entry import CompoundHits, Description, Match
from hybridtag.tagsets.dela import to_codes
from hybridtag.text import fold
from hybridtag.words.word_types import WordTypes

# A word's entity chooses between its readings: Sava is a person or a river.
_KINDS = ("", "PER", "LOC", "ORG")
_USER, _CASE = int(Match.USER), int(Match.CASE)
_Candidate = tuple[int, int]  # a description's number, and the reading's `Match` flags


class SenseFinder:
    """Serves the rows of one `Words`."""

    def __init__(self, words: Words, types: WordTypes, family: str | None) -> None:
        self._words, self._types, self._family = words, types, family
        self._descriptions = types.analyser.dictionaries.descriptions
        self._senses, self._numbers = [NO_SENSE], dict[tuple[tuple[int, ...], bool, bool], int]()
        self._chosen = Growing(np.int32)  # for each row and kind: its sense's number, or -1 until that is needed
        words.rendered[__name__] = (self._chosen,)  # where the memory budget counts it
        # Most words and spans have the same readings as some earlier one.
        self._choices: dict[tuple[int, int, tuple[int, ...]], int] = {}
        self._span_choices: dict[tuple[str, tuple[int, ...]], int] = {}
        self._lock = new_lock()

    def of_words(self, word: Array, types: Array, entities: Spans) -> Senses:
        """`word` and `types` have each token's row in `Words` and in `WordTypes`."""
        keys = word * len(_KINDS)
        cells, names = keys.data, entities.names
        for start, end, label in (
            zip(*(each.data for each in entities[:3]), strict=True) if len(entities.starts) else ()
        ):
            for token in range(start, end) if names[label] in _KINDS else ():
                cells[token] += _KINDS.index(names[label])
        with self._lock:
            if (missing := len(self._words.form) * len(_KINDS) - len(self._chosen)) > 0:
                self._chosen.make_room(missing).fill(-1)
            numbers = self._chosen.view.take(keys)
            if len(new := (numbers < 0).nonzero()[0]):
                self._find(dict(zip(keys.take(new).tolist(), types.take(new).tolist(), strict=True)))
                numbers = self._chosen.view.take(keys)
        return Senses(numbers, self._senses)

    def of_spans(self, of_words: Callable[[], Senses], compounds: CompoundHits, spans: Spans) -> list[Sense]:
        """That of an entry which covers exactly the span."""
        if not len(spans.starts):
            return []
        numbers = np.where(spans.ends - spans.starts == 1, of_words().numbers[spans.starts], 0).tolist()
        descriptions, matches, labels = compounds.description.data, compounds.match.data, spans.labels.data
        with self._lock:
            for index, rows in enumerate(entry_rows(compounds, spans)):
                if rows:
                    choice = spans.names[labels[index]], tuple([descriptions[row] << 8 | matches[row] for row in rows])
                    if choice not in self._span_choices:
                        self._span_choices[choice] = self._choose_for_span(*choice)
                    numbers[index] = self._span_choices[choice]
        return [*map(self._senses.__getitem__, numbers)]

    def _find(self, type_of: dict[int, int]) -> None:
        """Choose the sense for each key, given its word's type."""
        words, hits, chosen, known = self._words, self._types.hits, self._chosen.view.data, self._choices
        edges, descriptions, matches, listed = hits.bounds.data, hits.description.data, hits.match.data, hits.lemmas
        kinds, tags = len(_KINDS), words.tag
        lemmas = fold.each(fold.latin, [words.lemma[key // kinds] for key in type_of])
        for lemma, (key, place) in zip(lemmas, type_of.items(), strict=True):
            readings: tuple[int, ...] = ()
            for row in range(edges[place], edges[place + 1]):
                if listed[row] == lemma:
                    readings += (descriptions[row] << 8 | matches[row],)
            choice = (tags[key // kinds], key % kinds, readings)
            if (number := known.get(choice) if readings else 0) is None:
                number = known[choice] = self._choose(*choice)
            chosen[key] = number

    def _choose(self, tag: int, kind: int, readings: Sequence[int]) -> int:
        """`readings` are those that have the word's lemma."""
        msd, found, fits = self._words.tags[tag].msd, [], []
        for number, match in _unpacked(readings):
            if fit := _fit(self._descriptions[number], msd):
                found.append((number, match))
                fits.append(fit)
        return self._best(found, fits, _KINDS[kind]) if found else 0

    def _choose_for_span(self, label: str, readings: Sequence[int]) -> int:
        found = _unpacked(readings)
        fits = [1 + (self._descriptions[number].pos == label) for number, _ in found]
        return self._best(found, fits, label.partition(".")[0], is_compound=True)

    def _best(self, found: Sequence[_Candidate], fits: list[int], kind: str, is_compound: bool = False) -> int:
        """A user's reading goes before ours. Where a user has several equal ones, all their markers count."""
        if len(found) > 1:
            merits = [self._merit(*each, fit, kind) for each, fit in zip(found, fits, strict=True)]
            found = [each for each, merit in zip(found, merits, strict=True) if merit == max(merits)]
        is_users = bool(found[0][1] & _USER)
        key = tuple([number for number, _ in found]) if is_users else (found[0][0],), is_users, is_compound
        if key not in self._numbers:
            first, *others = chosen = [self._descriptions[number] for number in key[0]]
            alike = [each for each in chosen if name_type(each) == name_type(first)] if others else chosen
            markers = dict.fromkeys([marker for each in alike for marker in _own_markers(each, is_users, self._family)])
            if is_compound:
                markers.pop("Comp", None)
            self._numbers[key] = len(self._senses)
            self._senses.append(Sense(tuple(markers), first.pos, first.codes, first.msds))
        return self._numbers[key]

    def _merit(self, number: int, match: int, fit: int, kind: str) -> tuple[int, ...]:
        description = self._descriptions[number]
        is_marked = bool(_own_markers(description, False, self._family))
        is_named_so = kind in _KINDS[1:] and name_type(description) == kind
        return not match & _CASE, is_marked and match & _USER, fit, is_named_so, is_marked, match & _USER


def _unpacked(readings: Sequence[int]) -> list[_Candidate]:
    """In a key, a reading is one number, with the match in its last byte."""
    return [divmod(each, 1 << 8) for each in readings]


@lru_cache(1 << 13)
def _own_markers(description: Description, is_users: bool, family: str | None) -> list[str]:
    """Without those that only restate a tag, such as `Aux` or `p7`, unless a user may have written them."""
    if not description.markers:
        return []
    implied = [_implied(msd, family) for msd in description.msds] or [frozenset()]
    kept = frozenset.intersection(*implied) if is_users else {"NProp"}
    restated = frozenset.union(*implied) - kept
    return [marker for marker in description.markers if marker not in restated and not marker.startswith("MSD=")]


def _fit(description: Description, msd: str) -> int:
    """A reading has the tag, or its word class, or its part of speech, or is of no use."""
    if msd in description.msds:
        return 3
    if not description.msds:
        return 1
    return max([(each[0] == msd[0]) + (each[:2] == msd[:2]) for each in description.msds])


@cache
def _implied(msd: str, family: str | None) -> frozenset[str]:
    return frozenset(to_codes("", "", (msd,), family)[0].markers)
