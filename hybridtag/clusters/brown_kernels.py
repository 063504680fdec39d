"""The inner loops of Brown clustering.

With f(x) = x log x, the log likelihood of a class bigram model is, up to a constant, the sum of f over `pairs` less
twice its sum over `sizes`. `pairs` is int32 [classes + 2, classes + 2] and counts one class before another,
`transposed` is its transpose, and `sizes` is int64 [classes + 2]. The last two classes are fixed.
"""

import math

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.kernels import allocating_kernel, kernel

Neighbours = tuple[Array, Array, Array]  # bounds [words + 1], then the neighbour and its count [pairs of words]

_FIXED = 2
_TABLE_SIZE = 1 << 18
_TOLERANCE = 1e-6


def x_log_x_table() -> Array:
    values = np.arange(_TABLE_SIZE, dtype=np.float64)
    table: Array = values * np.log(np.maximum(values, 1))
    return table


@kernel
def _f(table: Array, count: int) -> float:
    """Return x log x for a count, from `table` [_TABLE_SIZE] if it is there."""
    return table[np.uint64(count)] if count < _TABLE_SIZE else count * math.log(count)


@kernel
def _pooled(table: Array, first: int, second: int) -> float:
    """What pooling two counts adds to the sum of f."""
    return _f(table, first + second) - _f(table, first) - _f(table, second)


@kernel
def _count_classes(neighbours: Neighbours, word: int, class_of: Array, result: Array) -> int:
    """Count the word's neighbours by class into `result`. Return how often it is its own neighbour."""
    starts, others, counts = neighbours
    result[:] = 0
    itself = 0
    for index in range(starts[word], starts[word + 1]):
        if others[index] == word:
            itself = counts[index]
        else:
            result[class_of[others[index]]] += counts[index]
    return itself


@kernel
def _add(pairs: Array, transposed: Array, target: int, after: Array, before: Array, itself: int, sign: int) -> None:
    """Add a word to the class `target`, or take it out if `sign` is -1.

    `after` and `before` [classes + 2] count its neighbours by class, and `itself` how often it follows itself.
    """
    for other in range(len(pairs)):
        if after[other]:
            pairs[target, other] += sign * after[other]
            transposed[other, target] += sign * after[other]
        if before[other]:
            pairs[other, target] += sign * before[other]
            transposed[target, other] += sign * before[other]
    pairs[target, target] += sign * itself
    transposed[target, target] += sign * itself


@kernel
def _add_gains(gains: Array, matrix: Array, counts: Array, sizes: Array, table: Array) -> None:
    """Add to `gains` [classes] what each class would gain from a word whose neighbours have `counts` [classes + 2].

    `matrix` is `transposed` for the neighbours that follow, and `pairs` for those that precede.
    """
    for other in range(len(counts)):
        count, row = counts[other], matrix[other]
        if count and sizes[other] + count < _TABLE_SIZE:  # no cell of a class exceeds its size
            shifted = table[count:]
            for target in range(len(gains)):
                gains[target] += shifted[np.uint32(row[target])] - table[np.uint32(row[target])]
        elif count:
            for target in range(len(gains)):
                gains[target] += _f(table, row[target] + count) - _f(table, row[target])


@allocating_kernel
def exchange(
    following: Neighbours,
    preceding: Neighbours,
    class_of: Array,
    pairs: Array,
    transposed: Array,
    sizes: Array,
    table: Array,
) -> int:
    """Move each word to the class that gives the highest likelihood, in place. Return how many moved."""
    after, before = np.zeros(len(pairs), np.int64), np.zeros(len(pairs), np.int64)
    gains = np.zeros(len(pairs) - _FIXED)
    moved = 0
    for word in range(len(class_of) - _FIXED):
        itself = _count_classes(following, word, class_of, after)
        _count_classes(preceding, word, class_of, before)
        count, old = after.sum() + itself, class_of[word]
        if sizes[old] == count:
            continue  # no class is left empty
        _add(pairs, transposed, old, after, before, itself, -1)
        sizes[old] -= count
        for target in range(len(gains)):
            gains[target] = -2 * (_f(table, sizes[target] + count) - _f(table, sizes[target]))
            if itself or (after[target] and before[target]):
                # Both directions fall on the class's own cell, which `_add_gains` takes for two cells.
                own = pairs[target, target]
                gains[target] += _f(table, own + after[target] + before[target] + itself) + _f(table, own)
                gains[target] -= _f(table, own + after[target]) + _f(table, own + before[target])
        _add_gains(gains, transposed, after, sizes, table)
        _add_gains(gains, pairs, before, sizes, table)
        best = old
        for target in range(len(gains)):
            if gains[target] > gains[best] + _TOLERANCE:
                best = target
        _add(pairs, transposed, best, after, before, itself, 1)
        sizes[best] += count
        class_of[word] = best
        moved += best != old
    return moved


@kernel
def _nonzero(first: Array, second: Array, room: Array) -> int:
    """List in `room` the places where either has a count, as pooling adds nothing elsewhere. Return how many."""
    found = 0
    for place in range(len(first)):
        room[found] = place
        found += first[place] + second[place] > 0
    return found


@kernel
def _pooled_rows(matrix: Array, a: int, b: int, places: Array, table: Array) -> float:
    """Return what pooling the rows `a` and `b` adds to the sum of f, in the columns `places` other than their own."""
    gain = 0.0
    for other in places:
        if other != a and other != b:
            gain += _pooled(table, matrix[a, other], matrix[b, other])
    return gain


@kernel
def _set_gains(
    gains: Array, a: int, others: Array, pairs: Array, transposed: Array, sizes: Array, table: Array, room: Array
) -> None:
    """The change in log likelihood if class `a` and each of the others became one."""
    after = room[0, : _nonzero(pairs[a], pairs[a], room[0])]
    before = room[1, : _nonzero(transposed[a], transposed[a], room[1])]
    for b in others:
        gain = _pooled(table, pairs[a, a], pairs[a, b]) + _pooled(table, pairs[b, a], pairs[b, b])
        gain += _pooled(table, pairs[a, a] + pairs[a, b], pairs[b, a] + pairs[b, b])
        gain += _pooled_rows(pairs, a, b, after, table) + _pooled_rows(transposed, a, b, before, table)
        gains[min(a, b), max(a, b)] = gain - 2 * _pooled(table, sizes[a], sizes[b])


@kernel
def _pool_contexts(gains: Array, first: Array, second: Array, table: Array, room: Array) -> None:
    """Correct the gain of every pair of classes for two of their contexts becoming one."""
    places = room[: _nonzero(first[:-_FIXED], second, room)]
    for index, a in enumerate(places):
        for b in places[index + 1 :]:
            gains[a, b] += _pooled(table, first[a] + second[a], first[b] + second[b])
            gains[a, b] -= _pooled(table, first[a], first[b]) + _pooled(table, second[a], second[b])


@kernel
def _best_pair(gains: Array, left: Array) -> tuple[int, int]:
    """Return the two classes among those `left` whose merger has the highest of `gains` [classes, classes]."""
    best, pair = -np.inf, (left[0], left[1])
    for index, a in enumerate(left):
        for b in left[index + 1 :]:
            if gains[a, b] > best + _TOLERANCE:
                best, pair = gains[a, b], (a, b)
    return pair


@kernel
def _absorb(matrix: Array, kept: int, absorbed: int) -> None:
    """Move the row and the column of the class `absorbed` into those of the class `kept`."""
    for other in range(len(matrix)):
        matrix[kept, other] += matrix[absorbed, other]
        matrix[absorbed, other] = 0
    for other in range(len(matrix)):
        matrix[other, kept] += matrix[other, absorbed]
        matrix[other, absorbed] = 0


@allocating_kernel
def merge(pairs: Array, transposed: Array, sizes: Array, table: Array) -> Array:
    """Merge the classes into one, in place. Return int32 [classes - 1, 2]: each class kept, and the one it absorbed."""
    classes = len(pairs) - _FIXED
    gains, merges = np.zeros((classes, classes)), np.zeros((classes - 1, 2), np.int32)
    left, room = np.arange(classes).astype(np.uint32), np.zeros((2, len(pairs)), np.uint32)
    for a in range(classes):
        _set_gains(gains, a, left[a + 1 :], pairs, transposed, sizes, table, room)
    for step in range(classes - 1):
        kept, absorbed = _best_pair(gains, left)
        merges[step, 0], merges[step, 1] = kept, absorbed
        _pool_contexts(gains, pairs[kept], pairs[absorbed], table, room[0])
        _pool_contexts(gains, transposed[kept], transposed[absorbed], table, room[0])
        _absorb(pairs, kept, absorbed)
        _absorb(transposed, kept, absorbed)
        sizes[kept] += sizes[absorbed]
        sizes[absorbed] = 0
        left = left[left != absorbed]
        _set_gains(gains, kept, left[left != kept], pairs, transposed, sizes, table, room)
    return merges
