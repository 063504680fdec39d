"""The CRF states of tokens: the sums of their features' rows, in units of the weights' scale.

Most templates fall into groups whose sums recur, and are cached. A *word group* has the templates that the word at one
position decides. A *narrow group* has templates over facts with few values, such as capitals and places in a match.

Waiting for memory is most of the work, so a group's sum is rounded to a row like the weights' own, times a whole
factor. It is rounded whether it is new or cached, so no result depends on the cache.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, Fields, Growing, aligned, bounds
from hybridtag.core.hashing import find_keys, insert_keys
from hybridtag.core.kernels import inlined, kernel
from hybridtag.core.lanes import LANES, add_times, filled, larger, largest, load, prefetch_rows, store
from hybridtag.crf.rows import add_rows
from hybridtag.crf.weights import Weights
from hybridtag.templates.columns import ATTRIBUTES, POSITIONS
from hybridtag.templates.feature_keys import CHUNK, COLUMNS, Context, Templates, make_keys, parse

_CACHE_BYTES = 20 << 20  # for word groups
_KEPT = 0.8  # the share of a full cache that stays: the words that came first are the commonest
_NARROW_ROWS = 1 << 14  # at least two chunks
_MIN_TEMPLATES = 3  # fewer are cheaper to look up each time
_NARROW = {
    COLUMNS[name]
    for name in (
        *("capital", "sigil", "shape", "status", "names", "entity", "kind", "corpus", "variety", "opening", "glued"),
        *("register", "tone", "match", "trigger", "compound", "mention", "unit"),
    )
}
_NARROW_COUNT, _ROW_COUNT = range(2)


class _Features(NamedTuple):
    """What turns tokens into sums of rows. Group `g` has the templates `groups[g]` to `groups[g + 1]`.

    The word groups come first, then the narrow ones, and last the other templates. After these, each narrow group has
    one that makes its key in the cache.
    """

    templates: Fields  # of `TemplateTables`
    groups: Array  # int32 [groups + 1]
    pilots: Array  # this and `slots` are the `KeyIndex` of the features
    slots: Array
    rows: Array  # int8 or float32 [features, width]
    keys: Array  # uint64 [templates of a group, CHUNK] scratch space, as is the next
    picks: Array  # int32 [templates of a group, CHUNK]


class _KeptSums(NamedTuple):
    """The rounded sums. The narrow groups' come first, and then each word has one for each word group."""

    rows: Array  # [room, width], of the weights' type
    factors: Array  # uint8 [room]
    known: Array  # int32 [types] the first row of each word type, or 0
    narrow: Array  # uint64 [2 * _NARROW_ROWS, 2] the narrow groups' keys, for `insert_keys`
    counts: Array  # int64 [2] how many rows the narrow groups use, and where the words' end
    positions: Array  # int32 [word groups]
    most: float  # that a row can hold
    counting: Array  # int32 [1, CHUNK] the numbers from 0
    picks: Array  # int32 [cached groups, CHUNK] scratch space, as are the next two
    missing: Array  # int32 [CHUNK]
    sums: Array  # [CHUNK, 1, width]


class Scorer:
    """With `cached`, it serves one `WordTypes`. With `by_word`, every template reads the word of a `word_context`."""

    def __init__(self, weights: Weights, cached: bool = True, by_word: bool = False) -> None:
        words, narrow = _groups(weights.templates) if cached else ({}, [])
        by_words = len(weights.templates) if by_word else sum(map(len, words.values()))
        groups = [*words.values(), *narrow]
        grouped = set(chain(*groups))
        groups.append([name for name in weights.templates if name not in grouped])
        keys = [sorted({atom for name in names for atom in parse(name)}) for names in narrow]
        templates, edges = Templates(list(chain(*groups)), by_words, keys), bounds(list(map(len, groups)))
        rows, most = weights.padded_rows, max(1, *map(len, groups))
        scratch = aligned((most, CHUNK), np.uint64), aligned((most, CHUNK), np.int32)
        self._features = tuple(_Features(tuple(templates.tables), edges, *weights.table.tables, rows, *scratch))

        self._rows, self._factors, self._known = (
            Growing(rows.dtype, rows.shape[1]),
            Growing(np.uint8),
            Growing(np.int32),
        )
        self._word_groups, self._narrow_rows = len(words), _NARROW_ROWS * bool(narrow)
        self._full = self._narrow_rows + _CACHE_BYTES * bool(words) // (rows.shape[1] * rows.itemsize)
        self._cache = _KeptSums(
            rows=self._rows.view,
            factors=self._factors.view,
            known=self._known.view,
            narrow=np.zeros((2 * self._narrow_rows, 2), np.uint64),
            counts=np.array([0, self._narrow_rows + 1], np.int64),
            positions=np.array(list(words), np.int32),
            most=127.0 if rows.dtype == np.int8 else np.inf,
            counting=np.arange(CHUNK, dtype=np.int32)[None],
            picks=np.empty((len(groups) - 1, CHUNK), np.int32),
            missing=np.empty(CHUNK, np.int32),
            sums=aligned((CHUNK, 1, rows.shape[1]), weights.state_type),
        )
        self._tables: Fields = ()

    @property
    def nbytes(self) -> int:
        rows, counts = self._cache.rows, self._cache.counts
        return rows[: counts[_NARROW_COUNT]].nbytes + rows[self._narrow_rows : counts[_ROW_COUNT]].nbytes

    def states(self, context: Context, tokens: Array) -> Array:
        """[len(tokens), padded width]"""
        self._make_room(len(context.attributes) if self._word_groups else 0, len(context.types))
        sums = self._cache.sums
        states = np.empty((len(tokens), *sums.shape[1:]), sums.dtype)
        _sum_states(self._features, self._tables, tuple(context), tokens, np.empty_like(context.types), states)
        return states[:, 0]

    def _make_room(self, types: int, tokens: int) -> None:
        """See that the cache can take the words of so many tokens, with numbers below `types`."""
        rows, _, known, _, counts = self._cache[:5]
        if counts.item(_ROW_COUNT) > self._full and self._word_groups:
            first = self._narrow_rows + 1
            counts[_ROW_COUNT] = first + int(_KEPT * (self._full - first) / self._word_groups) * self._word_groups
            known *= known < counts[_ROW_COUNT]
        needed = counts.item(_ROW_COUNT) + min(types, tokens) * self._word_groups
        if needed > len(rows) or types > len(known):
            for table in (self._rows, self._factors) if needed > len(rows) else ():
                table.truncate(counts.item(_ROW_COUNT))
                table.make_room(2 * max(needed, self._full) - len(table))  # untouched room costs no memory
            self._known.grow(max(2 * types - len(known), 0))
            self._cache = self._cache._replace(rows=self._rows.view, factors=self._factors.view, known=self._known.view)
            self._tables = tuple(self._cache)


def _groups(templates: Sequence[str]) -> tuple[dict[int, list[str]], list[list[str]]]:
    """The word groups by their positions, and the narrow groups: of a token's own facts, and of its neighbours'."""
    words: dict[int, list[str]] = {}
    for name in templates:
        if all(at == parse(name)[0][0] and column < ATTRIBUTES for at, column in parse(name)):
            words.setdefault(parse(name)[0][0], []).append(name)
    words = {position: names for position, names in words.items() if len(names) >= _MIN_TEMPLATES}
    narrow: tuple[list[str], list[str]] = [], []
    for name in templates:
        if name not in words.get(parse(name)[0][0], ()) and all(column in _NARROW for _, column in parse(name)):
            narrow[any(at != POSITIONS["0"] for at, _ in parse(name))].append(name)
    return words, [names for names in narrow if len(names) >= _MIN_TEMPLATES]


@kernel
def _sum_states(features: Fields, tables: Fields, context: Fields, tokens: Array, places: Array, states: Array) -> None:
    """Fill `states` [len(tokens), 1, width]. `places` [tokens + 1] is scratch space for the words' first rows."""
    cache, (attributes, types, values, positions) = _KeptSums(*tables), context
    picks, word_groups = cache.picks, len(cache.positions)
    if word_groups:
        first_row = cache.counts[_ROW_COUNT]
        count = _list_new_words(cache, types, places)
        for first in range(0, count, CHUNK):
            new = places[first : min(first + CHUNK, count)]
            words, numbers = (attributes, new, values, cache.counting), cache.counting[0, : len(new)]
            prefetch_rows(attributes, new)
            for group in range(word_groups):
                _sum_rows(features, words, group, numbers, cache.sums[: len(new)])
                _keep(tables, len(new), first_row + first * word_groups + group, word_groups)
        for token in range(len(types)):
            places[token] = cache.known[np.uint32(types[token])]
    for first in range(0, len(tokens), CHUNK):
        chunk, own = tokens[first : first + CHUNK], states[first : first + CHUNK]
        for group in range(word_groups):
            neighbours = positions[cache.positions[group]]
            for index in range(len(chunk)):
                picks[group, index] = places[neighbours[np.uint32(chunk[index])]] + group
            prefetch_rows(cache.rows, picks[group, : len(chunk)])
        _pick_narrow(features, tables, context, chunk)
        _sum_rows(features, context, len(picks), chunk, own)
        _add_cached(cache, own)


@inlined
def _list_new_words(cache: _KeptSums, types: Array, new: Array) -> int:
    """Give rows to those of the `types` that have none. List them in `new`, and return their number."""
    known, count, free = cache.known, 0, cache.counts[_ROW_COUNT]
    for token in range(len(types)):
        each = np.uint32(types[token])
        is_new = known[each] == 0
        known[each] += free * is_new
        new[np.uint32(count)] = each
        count, free = count + is_new, free + len(cache.positions) * is_new
    cache.counts[_ROW_COUNT] = free
    return count


@inlined
def _pick_narrow(features: Fields, tables: Fields, context: Fields, chunk: Array) -> None:
    """Fill the narrow groups' `picks` for a chunk of tokens, and make the sums that the cache lacks."""
    cache, (templates, groups, _, _, _, keys, _) = _KeptSums(*tables), features
    counts, missing, word_groups = cache.counts, cache.missing, len(cache.positions)
    if counts[_NARROW_COUNT] + (len(cache.picks) - word_groups) * CHUNK > len(cache.narrow) // 2 and len(cache.narrow):
        counts[_NARROW_COUNT] = 0
        for slot in range(len(cache.narrow)):
            cache.narrow[slot, 1] = 0
    for group in range(word_groups, len(cache.picks)):
        key = groups[-1] + group - word_groups
        make_keys(templates, key, key + 1, context, chunk, False, keys)
        count = insert_keys(cache.narrow, counts[_NARROW_COUNT], keys[0, : len(chunk)], cache.picks[group], missing)
        for index in range(count):
            missing[index] = chunk[missing[index]]
        if count:
            _sum_rows(features, context, group, missing[:count], cache.sums[:count])
            _keep(tables, count, counts[_NARROW_COUNT], 1)
            counts[_NARROW_COUNT] += count
        prefetch_rows(cache.rows, cache.picks[group, : len(chunk)])


@kernel
def _sum_rows(features: Fields, context: Fields, group: int, tokens: Array, sums: Array) -> None:
    """Fill `sums` [len(tokens), 1, width] with the sum of the rows that a group's features pick, for one chunk."""
    templates, groups, pilots, slots, rows, keys, picks = features
    live = make_keys(templates, groups[group], groups[group + 1], context, tokens, True, keys)
    find_keys(pilots, slots, keys[:live], len(tokens), picks)
    for template in range(live):
        prefetch_rows(rows, picks[template, : len(tokens)])
    for token in range(len(sums)):
        for column in range(sums.shape[2]):
            sums[token, 0, column] = 0
    add_rows(rows, picks[:live], sums, 0)


@kernel
def _keep(tables: Fields, count: int, row: int, step: int) -> None:
    """Round the first `count` of the cache's `sums` into every `step`-th of its rows, from `row` on."""
    cache = _KeptSums(*tables)
    for index in range(count):
        total, kept = cache.sums[index, 0], cache.rows[row + index * step]
        top = np.float32(0)
        for column in range(0, len(total), LANES):
            lanes = add_times(filled(0), load(total, column), 1)
            top = max(top, largest(larger(lanes, add_times(filled(0), lanes, -1))))
        factor = cache.factors[row + index * step] = max(int(np.ceil(top / cache.most)), 1)
        share = np.float32(1 / factor)
        for column in range(len(total)):
            kept[column] = np.rint(np.float32(total[column]) * share) if factor > 1 else np.float32(total[column])


@inlined
def _add_cached(cache: _KeptSums, states: Array) -> None:
    """Add to `states` [tokens of a chunk, 1, width] the rows that the cache's `picks` name."""
    rows, factors, picks, width = cache.rows, cache.factors, cache.picks, states.shape[2]
    for column in range(0, width, LANES):
        for token in range(len(states)):
            total = load(states, token * width + column)
            for group in range(len(picks)):
                row = np.uint32(picks[group, token])
                total = add_times(total, load(rows, row * width + column), factors[row])
            store(states, token * width + column, total)
