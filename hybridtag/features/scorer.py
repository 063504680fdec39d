"""The CRF states of tokens. What one word adds to its own and its neighbours' states is summed once per word."""

import numpy as np

from hybridtag.arrays import Array, Growing, kernel
from hybridtag.crf.rows import add_rows
from hybridtag.crf.weights import Weights
from hybridtag.features.templates import Scene, Templates, sole_position

_CACHE_BYTES = 20 << 20
_CHUNK = 1024  # tokens whose keys and states stay in the processor's cache together
_MIN_TEMPLATES = 3  # a position with fewer templates is cheaper to look up each time


class Scorer:
    """Serves the word types of one `WordTypes`."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        groups: dict[int | None, list[str]] = {}
        for name in weights.templates:
            groups.setdefault(sole_position(name), []).append(name)
        cached = {at: names for at, names in groups.items() if at is not None and len(names) >= _MIN_TEMPLATES}
        self._positions = np.array(list(cached), np.int32)
        self._by_word = Templates([name for names in cached.values() for name in names])
        self._groups = np.array([group for group, names in enumerate(cached.values()) for _ in names], np.int32)
        self._by_token = Templates([name for at, names in groups.items() if at not in cached for name in names])
        self._peak = 0
        self._slots = Growing(np.int32)  # per type, its row in `_sums`; 0 for none
        self._sums = Growing(weights.state_type, len(cached), weights.rows.shape[1])
        self._sums.reserve(2 * _CACHE_BYTES // max(self._sums.grow(1).nbytes, 64))

    @property
    def nbytes(self) -> int:
        """The most that the cache has held."""
        return self._peak

    def states(self, scene: Scene, tokens: Array) -> Array:
        """[len(tokens), width], in units of the weights' scale."""
        self._remember(scene)
        states: Array = np.zeros((len(tokens), self.weights.rows.shape[1]), self.weights.state_type)
        picks = np.empty((len(tokens), len(self._positions)), np.int32)
        _pick_neighbours(self._slots.view.take(scene.types), self._positions, scene.positions, tokens, picks)
        add_rows(self._sums.view.reshape(-1, states.shape[1]), picks, states)
        for first in range(0, len(tokens), _CHUNK):
            chunk, part = tokens[first : first + _CHUNK], states[first : first + _CHUNK]
            self.weights.add_features(self._by_token.keys(scene, chunk), part)
        return states

    def _remember(self, scene: Scene) -> None:
        if self._sums.nbytes > _CACHE_BYTES:
            self._sums.truncate(1)
            self._slots.truncate(0)
        self._slots.grow(len(scene.attributes) - len(self._slots))
        new = np.empty_like(scene.types)
        new = new[: _assign_slots(scene.types, self._slots.view, len(self._sums), new)]
        for first in range(0, len(new), _CHUNK):
            keys = self._by_word.word_keys(scene.attributes, new[first : first + _CHUNK])
            self.weights.add_features(keys, self._sums.grow(len(keys)), self._groups)
            self._peak = max(self._peak, self._sums.nbytes)


@kernel
def _assign_slots(types: Array, slots: Array, free: int, new: Array) -> int:
    count = 0
    for each in types:
        if slots[each] == 0:
            slots[each], new[count] = free + count, each
            count += 1
    return count


@kernel
def _pick_neighbours(slots: Array, cached: Array, positions: Array, tokens: Array, picks: Array) -> None:
    """For each token and each of the `cached` positions, the row of sums of the word that stands there."""
    for index, token in enumerate(tokens):
        for group, position in enumerate(cached):
            picks[index, group] = slots[positions[np.uint32(token), np.uint32(position)]] * len(cached) + group
