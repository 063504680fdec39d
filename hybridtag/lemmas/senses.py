"""Which dictionary reading gave a word or a span its lemma and tag. It has the markers that the output shows."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from operator import eq

import numpy as np

from hybridtag.core.arrays import Array, Growing, bounds, pick, ranges
from hybridtag.core.batch import NO_SENSE, Sense, Senses, Spans, Words
from hybridtag.core.locks import new_lock
from hybridtag.core.span_columns import type_numbers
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
_PACKED = 4  # bytes for each of these


class SenseFinder:
    """Serves the rows of one `Words`."""

    def __init__(self, words: Words, types: WordTypes, family: str | None) -> None:
        self._words, self._types, self._family = words, types, family
        self._descriptions = types.analyser.dictionaries.descriptions
        self._senses, self._numbers = [NO_SENSE], dict[tuple[tuple[int, ...], bool, bool], int]()
        self._chosen = Growing(np.int32)  # for each row and kind: its sense's number, or -1 until that is needed
        words.rendered[__name__] = (self._chosen,)  # where the memory budget counts it
        # Most words and spans have the same readings as some earlier one.
        self._choices: dict[tuple[int, bytes], int] = {}
        self._span_choices: dict[tuple[str, bytes], int] = {}
        self._lock = new_lock()

    def of_words(self, word: Array, types: Array, entities: Spans) -> Senses:
        """`word` and `types` have each token's row in `Words` and in `WordTypes`."""
        keys = word * len(_KINDS)
        if len(entities.starts):
            kinds = type_numbers(tuple(entities.names), _KINDS).clip(0)[entities.labels]
            keys[ranges(entities.starts, entities.ends)] += kinds.repeat(entities.ends - entities.starts)
        with self._lock:
            if (missing := len(self._words.form) * len(_KINDS) - len(self._chosen)) > 0:
                self._chosen.make_room(missing).fill(-1)
            chosen = self._chosen.view
            numbers = chosen.take(keys)
            if len(new := (numbers < 0).nonzero()[0]):
                chosen[keys[new]] = -2 - new  # One token of each key wins.
                new = new[chosen[keys[new]] == -2 - new]
                chosen[keys[new]] = self._find(keys[new], types[new])
                numbers = chosen.take(keys)
        return Senses(numbers, self._senses)

    def of_spans(self, of_words: Callable[[], Senses], compounds: CompoundHits, spans: Spans) -> list[Sense]:
        """That of an entry which covers exactly the span."""
        numbers = np.where(spans.ends - spans.starts == 1, of_words().numbers[spans.starts], 0).tolist()
        readings, labels = _packed(compounds.description, compounds.match), spans.labels.data
        with self._lock:
            for index, rows in enumerate(entry_rows(compounds, spans)):
                if rows:
                    choice = spans.names[labels[index]], readings[_PACKED * rows.start : _PACKED * rows.stop]
                    if choice not in self._span_choices:
                        self._span_choices[choice] = self._choose_for_span(*choice)
                    numbers[index] = self._span_choices[choice]
        return [*map(self._senses.__getitem__, numbers)]

    def _find(self, keys: Array, types: Array) -> list[int]:
        """The sense for each key, given its word's type."""
        words, hits, (rows, kinds) = self._words, self._types.hits, np.divmod(keys, len(_KINDS))
        starts, ends = hits.bounds[types], hits.bounds[types + 1]
        readings, owners = ranges(starts, ends), np.arange(len(keys)).repeat(ends - starts)
        lemmas = pick(fold.each(fold.latin, pick(words.lemma, rows)), owners)
        has_lemma = np.fromiter(map(eq, lemmas, pick(hits.lemmas, readings)), bool, len(readings))
        readings, edges = readings[has_lemma], (_PACKED * bounds(has_lemma)[bounds(ends - starts)]).tolist()
        packed = _packed(hits.description[readings], hits.match[readings])
        settings = (np.array(pick(words.tag, rows)) * len(_KINDS) + kinds).tolist()
        choices, known = (
            list(zip(settings, map(packed.__getitem__, map(slice, edges, edges[1:])), strict=True)),
            self._choices,
        )
        known.update({choice: self._choose(*choice) for choice in dict.fromkeys(choices) if choice not in known})
        return [*map(known.__getitem__, choices)]

    def _choose(self, setting: int, readings: bytes) -> int:
        """`setting` has the word's tag and its entity's kind, and `readings` those that have the word's lemma."""
        tag, kind = divmod(setting, len(_KINDS))
        msd, found, fits = self._words.tags[tag].msd, [], []
        for number, match in _unpacked(readings):
            if fit := _fit(self._descriptions[number], msd):
                found.append((number, match))
                fits.append(fit)
        return self._best(found, fits, _KINDS[kind]) if found else 0

    def _choose_for_span(self, label: str, readings: bytes) -> int:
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


def _packed(descriptions: Array, matches: Array) -> bytes:
    """Readings in a form whose slices are quick keys."""
    return (descriptions << 8 | matches).astype(np.int32, copy=False).tobytes()


def _unpacked(readings: bytes) -> list[_Candidate]:
    return [divmod(each, 1 << 8) for each in memoryview(readings).cast("i")]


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
