"""The CRF states of tokens: the sums of their features' rows, in units of the weights' scale."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, Fields, Growing, aligned, bounds
from hybridtag.core.hashing import find_keys
from hybridtag.core.kernels import kernel
from hybridtag.core.lanes import prefetch_rows
from hybridtag.crf.lattice import MARGIN, Lattice, Pruning, prune
from hybridtag.crf.rows import add_rows
from hybridtag.crf.weights import Weights
from hybridtag.templates.feature_keys import CHUNK, Context, Templates, gather_atoms, mix, sole_position, word_context

_CACHE_BYTES = 20 << 20
_MIN_TEMPLATES = 3  # a position with fewer templates is cheaper to look up each time


class _SumTables(NamedTuple):
    """What turns a scene into sums of rows. Group `g` has the templates `groups[g]` to `groups[g + 1]`."""

    templates: Fields  # of `TemplateTables`
    groups: Array  # int32 [groups + 1]
    pilots: Array  # this and `slots` are the `KeyIndex` of the features
    slots: Array
    rows: Array  # int8 or float32 [features, width]
    found: Array  # uint32 [atoms + 2, CHUNK] scratch space, as are the next two
    keys: Array  # uint64 [templates of a group, CHUNK]
    picks: Array  # int32 [templates of a group, CHUNK]


class FeatureSums:
    """Sums the rows of each group of templates. A state is as wide as the padded rows."""

    def __init__(self, weights: Weights, groups: Sequence[Sequence[str]], by_word: bool = False) -> None:
        templates = Templates(list(chain(*groups)), by_word)
        rows, edges = weights.padded_rows, bounds([len(group) for group in groups])
        self.shape, self.dtype = (len(groups), rows.shape[1]), weights.state_type
        room = max(map(len, groups), default=0)
        scratch = (templates.scratch(), aligned((room, CHUNK), np.uint64), aligned((room, CHUNK), np.int32))
        self.tables = tuple(_SumTables(tuple(templates.tables), edges, *weights.table.tables, rows, *scratch))

    def of(self, context: Context, tokens: Array, sums: Array | None = None) -> Array:
        """[tokens, groups, width], in `sums` if that is given."""
        sums = np.empty((len(tokens), *self.shape), self.dtype) if sums is None else sums
        _sum_rows(self.tables, tuple(context), tokens, sums)
        return sums


class Scorer:
    """Serves one `WordTypes`. What a word adds to its own and its neighbours' states is summed once."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        groups: dict[int | None, list[str]] = {}
        for name in weights.templates:
            groups.setdefault(sole_position(name), []).append(name)
        cached = {at: names for at, names in groups.items() if at is not None and len(names) >= _MIN_TEMPLATES}
        self._positions = np.array(list(cached), np.int32)
        self._by_word = FeatureSums(weights, list(cached.values()), by_word=True)
        self._by_token = FeatureSums(weights, [[name for at in groups if at not in cached for name in groups[at]]])
        self.nbytes = 0  # the most that the cache has held
        self._slots = Growing(np.int32)  # per type, its row in `_sums`; 0 for none
        self._sums = Growing(weights.state_type, *self._by_word.shape)
        self._sums.reserve(2 * _CACHE_BYTES // max(self._sums.grow(1).nbytes, 64))
        self._picks = np.empty((len(cached), CHUNK), np.int32)

    def states(self, context: Context, tokens: Array) -> Array:
        """[len(tokens), padded width]"""
        slots, width = self._remember(context), self._by_token.shape[1]
        states: Array = np.empty((len(tokens), 1, width), self._by_token.dtype)
        cached = (self._sums.view.reshape(-1, width), slots, self._positions, self._picks)
        _sum_states(self._by_token.tables, tuple(context), *cached, tokens, states)
        return states[:, 0]

    def lattice(self, context: Context, sentences: Array, openers: int = 0, opener_margin: float = MARGIN) -> Lattice:
        """The likely labels, for weights with a column per label. The first `openers` labels may follow any other."""
        labels = len(self._weights.labels)
        pruning = Pruning(labels, openers or labels, opener_margin, MARGIN)
        return prune(sentences, self.states(context, context.tokens), pruning, self._weights.scale)

    def _remember(self, context: Context) -> Array:
        """Each token's row in `_sums`."""
        known, sums = self._slots, self._sums
        if sums.view.nbytes > _CACHE_BYTES:
            sums.truncate(1)
            known.truncate(0)
        if len(context.attributes) > len(known.view):
            known.grow(len(context.attributes) // 4 * 5 + 4 - len(known.view))
        slots, new = np.empty_like(context.types), np.empty_like(context.types)
        if count := _assign_slots(context.types, known.view, len(sums.view), slots, new):
            self._by_word.of(*word_context(context.attributes, new[:count]), sums.make_room(count))
            self.nbytes = max(self.nbytes, sums.view.nbytes)
        return slots


@kernel
def _sum_rows(tables: Fields, context: Fields, tokens: Array, sums: Array) -> None:
    """Fill `sums` [len(tokens), groups, width] with the sum of the rows that each group's features pick."""
    (seeds, edges, members, atoms), groups, pilots, slots, rows, found, keys, picks = _SumTables(*tables)
    attributes, types, values, positions = Context(*context)
    for first in range(0, len(tokens), CHUNK):
        chunk, own = tokens[first : first + CHUNK], sums[first : first + CHUNK]
        gather_atoms(atoms, attributes, types, values, positions, chunk, found)
        for at in range(own.size):
            own.flat[at] = 0
        for group in range(len(groups) - 1):
            live = 0
            for template in range(groups[group], groups[group + 1]):
                live += mix(seeds, edges, members, template, found, keys[live, : len(chunk)])
            find_keys(pilots, slots, keys[:live], len(chunk), picks)
            for template in range(live):
                prefetch_rows(rows, picks[template, : len(chunk)])
            add_rows(rows, picks[:live], own, group)


@kernel
def _assign_slots(types: Array, known: Array, free: int, slots: Array, new: Array) -> int:
    """Fill `slots` [tokens + 1] with the places in the cache that are `known` [types] for the tokens' `types`.

    A type without a place gets the next from `free` on, and is listed in `new`. Return the number of these.
    """
    count = 0
    for token, each in enumerate(types):
        if known[each] == 0:
            known[each], new[count] = free + count, each
            count += 1
        slots[token] = known[each]
    return count


@kernel
def _sum_states(
    tables: Fields, context: Fields, rows: Array, slots: Array, cached: Array, picks: Array, tokens: Array, sums: Array
) -> None:
    """Fill `sums` [len(tokens), 1, width] with each token's own features, plus what its neighbours' words add.

    `slots` [tokens + 1] has each token's place in the cache, whose `rows` [places * len(cached), width] hold what a
    word adds from each of the `cached` positions. `picks` [len(cached), CHUNK] is scratch space.
    """
    positions = Context(*context).positions
    for first in range(0, len(tokens), CHUNK):
        chunk, own = tokens[first : first + CHUNK], sums[first : first + CHUNK]
        for group, position in enumerate(cached):
            for index, token in enumerate(chunk):
                picks[group, index] = slots[positions[np.uint32(position), np.uint32(token)]] * len(cached) + group
            prefetch_rows(rows, picks[group, : len(chunk)])
        _sum_rows(tables, context, chunk, own)
        add_rows(rows, picks, own, 0)
