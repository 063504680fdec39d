"""64-bit keys for runs of characters, and tables that number keys."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from hybridtag.core.arrays import Array, code_points
from hybridtag.core.kernels import kernel
from hybridtag.core.lanes import prefetch

_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_NEWLINE = ord("\n")


def span_keys(text: Array, starts: Array, ends: Array) -> Array:
    """A key for each `text[start:end]`. Stored models depend on these values."""
    keys = np.empty(len(starts), np.uint64)
    _hash_spans(text, starts, ends, keys)
    return keys


def word_keys(words: Sequence[str]) -> Array:
    edges = np.fromiter(accumulate(map(len, words), initial=0), np.int32, len(words) + 1)
    return span_keys(code_points("".join(words)), edges[:-1], edges[1:])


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
    def nbytes(self) -> int:
        return self._slots.nbytes

    @property
    def keys(self) -> Array:
        used = self._slots[self._slots[:, 1] > 0]
        keys = np.empty(self._size, np.uint64)
        keys[used[:, 1] - 1] = used[:, 0]
        return keys

    def add(self, keys: Array) -> tuple[Array, Array]:
        """The number of each key, and where in `keys` each new one first stands."""
        if (room := (self._size + len(keys)) * 3 // 2) >= len(self._slots):  # at most two thirds full
            known = self.keys
            self._slots, self._size = np.zeros((1 << room.bit_length(), 2), np.uint64), 0
            self.add(known)
        numbers, firsts = np.empty(len(keys), np.int32), np.empty(len(keys), np.int32)
        added = insert_keys(self._slots, self._size, keys, numbers, firsts)
        self._size += added
        return numbers, firsts[:added]


class KeyIndex:
    """Finds a fixed set of keys without a branch: faster than probing, and in a fraction of the memory.

    A key's low bits pick a bucket, whose pilot was chosen to send each of its keys to a slot of its own.
    The slot holds the key's index + 1 and, shifted up past that, the key. Its place tells the bits that fall out.
    """

    def __init__(self, keys: Array, pilots: Array | None = None) -> None:
        """The `pilots` of an earlier index of the same keys save the search for them. Any others are ignored."""
        size = 4 << (len(keys) * 3 // 11).bit_length()  # at most 11/12 full
        numbered, slots = np.concatenate([np.zeros(1, np.uint64), keys]), np.zeros(size, np.uint64)
        self.pilots = np.zeros(0, np.uint16) if pilots is None else pilots.copy()
        if len(self.pilots) != size // 2 or not _place(numbered, self.pilots, slots):
            self.pilots, (heads, sizes) = np.zeros(size // 2, np.uint16), np.zeros((2, size // 2), np.uint32)
            _choose_pilots(
                numbered, self.pilots, np.zeros_like(slots), heads, sizes, np.zeros(len(numbered), np.uint32)
            )
            slots.fill(0)
            _place(numbered, self.pilots, slots)
        self.tables = self.pilots, slots  # for `find_keys`

    def find(self, keys: Array) -> Array:
        """The index of each key, or -1."""
        numbers = np.empty(keys.shape, np.int32)
        find_keys(*self.tables, keys.reshape(1, -1), keys.size, numbers.reshape(1, -1))
        return numbers


@kernel
def hash_span(text: Array, start: int, end: int) -> np.uint64:
    """Return the key of the code points `text[start:end]`."""
    key = np.uint64(0x243F6A8885A308D3)
    for at in range(np.uint32(start), np.uint32(end)):
        key = (key ^ np.uint64(text[at])) * _SPREAD
        key ^= key >> np.uint64(32)
    return key


@kernel
def tag_hash(tag: int) -> int:
    """Return a number for a tag, such that the sum over a set of tags is a key for the set."""
    return ((tag + 1) * 0x9E3779B1 >> 7) * (tag + 3)


@kernel
def _hash_spans(text: Array, starts: Array, ends: Array, keys: Array) -> None:
    """Fill `keys` [spans] for the spans of `text` that `starts` and `ends` [spans] give."""
    for span in range(len(starts)):
        keys[span] = hash_span(text, starts[span] + 0, ends[span] + 0)


@kernel
def line_end(text: Array, at: int) -> int:
    """Return the place of the first line feed from `at` on. The text must have one."""
    while text[at] != _NEWLINE:
        at += 1
    return at


@kernel
def hash_lines(text: Array, keys: Array) -> None:
    """Fill `keys` [lines] for the lines of `text`, each of which ends in a line feed."""
    end = -1
    for line in range(len(keys)):
        start = end + 1
        end = line_end(text, start)
        keys[line] = hash_span(text, start, end)


@kernel
def insert_keys(slots: Array, size: int, keys: Array, numbers: Array, firsts: Array) -> int:
    """Fill `numbers` [keys] from the table `slots` [2 ** n, 2], which holds `size` keys, by linear probing.

    A missing key gets the next number, and its place in `keys` is listed in `firsts`. Return how many were added.
    """
    mask, added = np.uint64(len(slots) - 1), 0
    for key in keys:
        prefetch(slots, 2 * np.int64((key * _SPREAD >> np.uint64(32)) & mask))
    for index in range(len(keys)):
        key = keys[index]
        slot = (key * _SPREAD >> np.uint64(32)) & mask
        while min(slots[slot, 1], slots[slot, 0] ^ key):  # one branch, for a hit or a miss alike
            slot = (slot + np.uint64(1)) & mask
        if slots[slot, 1] == 0:
            firsts[added] = index
            added += 1
            slots[slot, 0], slots[slot, 1] = key, size + added
        numbers[index] = np.int64(slots[slot, 1]) - 1
    return added


@kernel
def _slot(key: np.uint64, pilot: np.uint16, slots: int) -> np.uint64:
    """Return the slot, out of so many, to which a pilot sends a key."""
    mixed = (key ^ np.uint64(pilot)) * (np.uint64(2 * pilot + 1) * _SPREAD)
    return (mixed >> np.uint64(32)) * np.uint64(slots) >> np.uint64(32)


@kernel
def _choose_pilots(keys: Array, pilots: Array, slots: Array, heads: Array, sizes: Array, links: Array) -> None:
    """Chain each bucket's keys from `heads` through `links`, then try pilots for it, the fullest buckets first."""
    fullest = 0
    for number in range(1, len(keys)):
        bucket = keys[number] & np.uint64(len(pilots) - 1)
        links[number], heads[bucket] = heads[bucket], number
        sizes[bucket] += 1
        fullest = max(fullest, sizes[bucket])
    for size in range(fullest, 0, -1):
        for bucket in range(len(pilots)):
            number = heads[bucket] if sizes[bucket] == size else np.uint32(0)  # type: ignore[assignment]
            while number:
                at = _slot(keys[number], pilots[bucket], len(slots))
                if slots[at] == 0 or keys[slots[at]] == keys[number]:
                    slots[at], number = number, links[number]
                    continue
                placed = heads[bucket]
                while placed != number:
                    slots[_slot(keys[placed], pilots[bucket], len(slots))], placed = 0, links[placed]
                pilots[bucket] += 1
                number = heads[bucket]


@kernel
def _place(keys: Array, pilots: Array, slots: Array) -> bool:
    """Fill the empty `slots` with `keys`, which count from 1. Return whether no two distinct keys met in a slot."""
    size, fits = np.uint64(len(slots)), True
    for number in range(len(keys) - 1, 0, -1):
        at = _slot(keys[number], pilots[keys[number] & np.uint64(len(pilots) - 1)], len(slots))
        fits &= slots[at] == 0 or keys[slots[at] & size - np.uint64(1)] == keys[number]
        slots[at] = keys[number] * size | np.uint64(number)
    return fits


@kernel
def find_keys(pilots: Array, slots: Array, keys: Array, count: int, numbers: Array) -> None:
    """Fill the first `count` columns of `numbers`.

    Short loops let the processor compute in SIMD, and fetch all the slots before it needs any.
    """
    size = np.uint64(len(slots))
    for row in range(len(keys)):
        for at in range(count):
            numbers[row, at] = pilots[keys[row, at] & np.uint64(len(pilots) - 1)]
        for at in range(count):
            numbers[row, at] = _slot(keys[row, at], np.uint16(numbers[row, at]), len(slots))
        for at in range(count):
            prefetch(slots, numbers[row, at])
    for row in range(len(keys)):
        for at in range(count):
            rest = slots[np.uint32(numbers[row, at])] ^ keys[row, at] * size
            numbers[row, at] = np.int64(rest) * (rest < size) - 1
