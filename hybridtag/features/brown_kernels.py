"""The inner loops of Brown clustering.

With f(x) = x log x, the log likelihood of a class bigram model is, up to a constant, the sum of f over `pairs` less
twice its sum over `sizes`. `pairs` is int32 [classes + 2, classes + 2] and counts one class before another,
`transposed` is its transpose, and `sizes` is int64 [classes + 2]. The last two classes are fixed.
"""

import math

import numpy as np

from hybridtag.arrays import Array, allocating_kernel, kernel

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
def _add_gains(gains: Array, matrix: Array, counts: Array, table: Array) -> None:
    for other in range(len(counts)):
        count = counts[other]
        if count:
            for target in range(len(gains)):
                gains[target] += _f(table, matrix[other, target] + count) - _f(table, matrix[other, target])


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
        _add_gains(gains, transposed, after, table)
        _add_gains(gains, pairs, before, table)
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
def _merge_gain(pairs: Array, transposed: Array, sizes: Array, a: int, b: int, table: Array) -> float:
    """The change in log likelihood if two classes become one."""
    gain = _pooled(table, pairs[a, a], pairs[a, b]) + _pooled(table, pairs[b, a], pairs[b, b])
    gain += _pooled(table, pairs[a, a] + pairs[a, b], pairs[b, a] + pairs[b, b])
    for other in range(len(pairs)):
        if other != a and other != b:
            gain += _pooled(table, pairs[a, other], pairs[b, other])
            gain += _pooled(table, transposed[a, other], transposed[b, other])
    return gain - 2 * _pooled(table, sizes[a], sizes[b])


@kernel
def _pool_contexts(gains: Array, first: Array, second: Array, table: Array) -> None:
    """Correct the gain of every pair of classes for two of their contexts becoming one."""
    for a in range(len(gains)):
        if first[a] or second[a]:
            for b in range(a + 1, len(gains)):
                gains[a, b] += _pooled(table, first[a] + second[a], first[b] + second[b])
                gains[a, b] -= _pooled(table, first[a], first[b]) + _pooled(table, second[a], second[b])


@kernel
def _absorb(matrix: Array, kept: int, absorbed: int) -> None:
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
    for a in range(classes):
        for b in range(a + 1, classes):
            gains[a, b] = _merge_gain(pairs, transposed, sizes, a, b, table)
    for step in range(classes - 1):
        kept = absorbed = -1
        for a in range(classes):
            for b in range(a + 1, classes if sizes[a] else 0):
                if sizes[b] and (kept < 0 or gains[a, b] > gains[kept, absorbed] + _TOLERANCE):
                    kept, absorbed = a, b
        merges[step, 0], merges[step, 1] = kept, absorbed
        _pool_contexts(gains, pairs[kept], pairs[absorbed], table)
        _pool_contexts(gains, transposed[kept], transposed[absorbed], table)
        _absorb(pairs, kept, absorbed)
        _absorb(transposed, kept, absorbed)
        sizes[kept] += sizes[absorbed]
        sizes[absorbed] = 0
        for other in range(classes):
            if other != kept and sizes[other]:
                gains[min(kept, other), max(kept, other)] = _merge_gain(pairs, transposed, sizes, kept, other, table)
    return merges
