"""64-bit keys for runs of characters, and a table that numbers keys."""

from collections.abc import Sequence

import numpy as np

from hybridtag.arrays import Array, code_points, kernel


def word_bounds(words: Sequence[str]) -> tuple[Array, Array, Array]:
    """The words' code points in one array, with each word's start and end in it."""
    lengths = np.fromiter(map(len, words), np.int32, len(words))
    ends = lengths.cumsum(dtype=np.int32)
    return code_points("".join(words)), ends - lengths, ends


def span_keys(text: Array, starts: Array, ends: Array) -> Array:
    """A key for each `text[start:end]`. Stored models depend on these values."""
    keys = np.empty(len(starts), np.uint64)
    _hash_spans(text, starts, ends, keys)
    return keys


def word_keys(words: Sequence[str]) -> Array:
    return span_keys(*word_bounds(words))


class KeyTable:
    """Numbers distinct keys from 0, in order of arrival."""

    def __init__(self, keys: Array | None = None) -> None:
        self._slots = np.zeros((16, 2), np.uint64)  # key and number + 1
        self._size = 0
        if keys is not None:
            self.add(keys)

    def __len__(self) -> int:
        return self._size

    @property
    def keys(self) -> Array:
        used = self._slots[self._slots[:, 1] > 0]
        keys = np.empty(self._size, np.uint64)
        keys[used[:, 1] - 1] = used[:, 0]
        return keys

    def find(self, keys: Array) -> Array:
        """The number of each key, or -1."""
        numbers = np.empty(keys.shape, np.int32)
        _probe(self._slots, -1, keys.reshape(-1), numbers.reshape(-1), numbers.reshape(-1))
        return numbers

    def add(self, keys: Array) -> tuple[Array, Array]:
        """The number of each key, and where in `keys` each new one first stands."""
        if 2 * (self._size + len(keys)) > len(self._slots):
            known = self.keys
            self._slots, self._size = np.zeros((2 << (self._size + len(keys)).bit_length(), 2), np.uint64), 0
            self.add(known)
        numbers, firsts = np.empty((2, len(keys)), np.int32)
        added = _probe(self._slots, self._size, np.array(keys), numbers, firsts)
        self._size += added
        return numbers, firsts[:added]


@kernel
def _hash_spans(text: Array, starts: Array, ends: Array, keys: Array) -> None:
    for span in range(len(starts)):
        key = np.uint64(0x243F6A8885A308D3)
        for at in range(starts[span], ends[span]):
            key = (key ^ np.uint64(text[at])) * np.uint64(0x9E3779B97F4A7C15)
            key ^= key >> np.uint64(32)
        keys[span] = key


@kernel
def _probe(slots: Array, size: int, keys: Array, numbers: Array, firsts: Array) -> int:
    """Linear probing. A missing key gets the next number, or -1 if `size` is -1. Returns how many were added."""
    mask, added = np.uint64(len(slots) - 1), 0
    for index in range(len(keys)):
        key = keys[index]
        slot = (key * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)) & mask
        while min(slots[slot, 1], slots[slot, 0] ^ key):  # one branch, for a hit or a miss alike
            slot = (slot + np.uint64(1)) & mask
        if size >= 0 and slots[slot, 1] == 0:
            firsts[added] = index
            added += 1
            slots[slot, 0], slots[slot, 1] = key, size + added
        numbers[index] = np.int64(slots[slot, 1]) - 1
    return added
