"""Which dictionary reading gave a word or a span its lemma and tag. It has the markers that the output shows."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache

import numpy as np

from hybridtag.core.arrays import Array, Fields, Growing
from hybridtag.core.batch import NO_SENSE, Sense, Senses, Spans
from hybridtag.core.hashing import KeyTable
from hybridtag.core.kernels import kernel
from hybridtag.core.locks import new_lock
from hybridtag.core.span_columns import type_numbers
from hybridtag.core.strings import is_same
from hybridtag.features.segmentation import name_type
from hybridtag.lemmas.base_forms import entry_rows
from hybridtag.lemmas.fitting import count_readings
from hybridtag.lemmas.word_table import WordTable
from hybridtag.lexicon.entry import CompoundHits, Description, Match
from hybridtag.tagsets.dela import to_codes
from hybridtag.words.word_types import WordTypes

# A word's entity chooses between its readings: Sava is a person or a river.
_KINDS = ("", "PER", "LOC", "ORG")
_KIND_COUNT, _MIX = len(_KINDS), 0x2545F4914F6CDD1D
_USER, _CASE = int(Match.USER), int(Match.CASE)
_Candidate = tuple[int, int]  # a description's number, and the reading's `Match` flags


class SenseFinder:
    """Serves the rows of one `WordTable`."""

    def __init__(self, table: WordTable, types: WordTypes, family: str | None) -> None:
        self._words, self._lemmas, self._types, self._family = table.words, table.latin_lemmas, types, family
        self._descriptions = types.analyser.dictionaries.descriptions
        self._senses, self._numbers = [NO_SENSE], dict[tuple[tuple[int, ...], bool, bool], int]()
        self._chosen = Growing(np.int32)  # for each row and kind: its sense's number, or -1 until that is needed
        table.words.rendered[__name__] = (self._chosen,)  # where the memory budget counts it
        # Most words and spans have the same readings as some earlier one.
        self._choices, self._outcomes = KeyTable(), Growing(np.int32)
        self._span_choices: dict[tuple[str, tuple[int, ...]], int] = {}
        self._lock = new_lock()

    def of_words(self, word: Array, types: Array, entities: Spans) -> Senses:
        """`word` and `types` have each token's row in `Words` and in `WordTypes`."""
        kinds, count = type_numbers(tuple(entities.names), _KINDS).take(entities.labels), len(word)
        (cells, numbers, new), spans = np.empty((3, count), np.int32), (*entities[:2], kinds)
        with self._lock:
            if (missing := len(self._words.lemma_known) * _KIND_COUNT - len(self._chosen.view)) > 0:
                self._chosen.make_room(missing).fill(-1)
            if unknown := _recall(word, spans, self._chosen.view, cells, numbers, new):
                new = new[:unknown]
                cells = cells.take(new)
                self._chosen.view[cells] = numbers[new] = self._find(cells, types.take(new))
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

    def _find(self, cells: Array, types: Array) -> Array:
        """The sense for each of these cells of `_chosen`, given its word's type."""
        hits, tags, room = self._types.hits, self._words.tag_numbers.view, len(cells)
        strings = self._lemmas.pool.view, self._lemmas.extents.view, self._types.lemmas.extents.view
        keys, edges = np.empty(room, np.uint64), np.zeros(room + 1, np.int32)
        readings = np.empty(count_readings(hits.bounds, types), np.int64)
        _list_readings(cells, types, tags, hits[:3], strings, keys, edges, readings)
        numbers, new = self._choices.add(keys)
        try:
            self._outcomes.extend(
                [self._choose(cells.item(at), readings[edges[at] : edges[at + 1]].tolist()) for at in new.tolist()]
            )
        except BaseException:  # after an interrupt, no key may lack its outcome
            self._choices, self._outcomes = KeyTable(), Growing(np.int32)
            raise
        return np.asarray(self._outcomes.view.take(numbers))

    def _choose(self, cell: int, readings: Sequence[int]) -> int:
        """`readings` are those that have the word's lemma."""
        row, kind = divmod(cell, _KIND_COUNT)
        msd, found, fits = self._words.tags[self._words.tag[row]].msd, [], []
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


@kernel
def _recall(word: Array, entities: Fields, chosen: Array, cells: Array, numbers: Array, new: Array) -> int:
    """Fill each token's cell in `chosen`, and its number there. List the tokens that have none, and return their count.

    `entities` has starts, ends, and places in `_KINDS` or -1.
    """
    (starts, ends, kinds), count = entities, 0
    for token in range(len(word)):
        cells[token] = word[token] * _KIND_COUNT
    for entity in range(len(starts)):
        for token in range(starts[entity], ends[entity]):
            cells[token] += max(kinds[entity], 0)
    for token in range(len(word)):
        numbers[token], new[count] = chosen[cells[token]], token
        count += numbers[token] < 0
    return count


@kernel
def _list_readings(
    cells: Array, types: Array, tags: Array, hits: Fields, strings: Fields, keys: Array, edges: Array, readings: Array
) -> None:
    """List in `readings`, between `edges`, those of each cell's type that have its row's lemma.

    `keys` gets a key for all that a sense depends on.
    """
    (bounds, descriptions, matches), (pool, lemmas, listed), size = hits, strings, 0
    for at in range(len(cells)):
        row = cells[at] // _KIND_COUNT
        key = 0
        for reading in range(bounds[types[at]], bounds[types[at] + 1]):
            if is_same(pool, lemmas[row], listed[reading]):
                readings[size] = descriptions[reading] << 8 | matches[reading]
                key = ((key ^ key >> 29) + readings[size] + 1) * _MIX
                size += 1
        edges[at + 1] = size
        keys[at] = key and (key ^ key >> 29) + tags[row] * _KIND_COUNT + cells[at] % _KIND_COUNT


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
