"""The CRF states of tokens. What one word adds to its own and its neighbours' states is summed once per word."""

import numpy as np

from hybridtag.arrays import Array, Growing, kernel
from hybridtag.crf.weights import Weights
from hybridtag.features.templates import Scene, Templates, sole_position

_CACHE_BYTES = 40 << 20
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
        self._by_word = [Templates(names) for names in cached.values()]
        self._by_token = Templates([name for at, names in groups.items() if at not in cached for name in names])
        self._width = weights.rows.shape[1]
        self._forget()

    def states(self, scene: Scene, tokens: Array) -> Array:
        """[len(tokens), width], in units of the weights' scale."""
        self._remember(scene)
        states: Array = np.zeros((len(tokens), self._width), self.weights.state_type)
        _add_neighbours(
            self._sums.view, self._slots.view, self._positions, scene.types, scene.positions, tokens, states
        )
        self.weights.add_features(self._by_token.keys(scene, tokens), states)
        return states

    def _forget(self) -> None:
        self._slots = Growing(np.int32)  # per type, its row in `_sums`; 0 for none
        self._sums = Growing(self.weights.state_type, len(self._by_word), self._width)
        self._sums.reserve(_CACHE_BYTES // max(self._sums.grow(1).nbytes, 64))

    def _remember(self, scene: Scene) -> None:
        if self._sums.view.nbytes > _CACHE_BYTES * 0.7:
            self._forget()
        self._slots.grow(len(scene.attributes) - len(self._slots))
        new = np.empty_like(scene.types)
        new = new[: _assign_slots(scene.types, self._slots.view, len(self._sums), new)]
        if len(new):
            attributes = scene.attributes[new]
            sums: Array = np.zeros((len(self._by_word), len(new), self._width), self.weights.state_type)
            for templates, states in zip(self._by_word, sums, strict=True):
                self.weights.add_features(templates.word_keys(attributes), states)
            self._sums.extend(sums.transpose(1, 0, 2))


@kernel
def _assign_slots(types: Array, slots: Array, free: int, new: Array) -> int:
    count = 0
    for each in types:
        if slots[each] == 0:
            slots[each], new[count] = free + count, each
            count += 1
    return count


@kernel
def _add_neighbours(
    sums: Array, slots: Array, cached: Array, types: Array, positions: Array, tokens: Array, states: Array
) -> None:
    """`sums` is [slots, len(cached), width], where `cached` lists positions."""
    for index, token in enumerate(tokens):
        state = states[index]
        for group, position in enumerate(cached):
            row = sums[slots[types[positions[token, position]]], group]
            for column in range(len(state)):
                state[column] += row[column]
