"""From feature keys to row numbers."""

import numpy as np

from hybridtag.arrays import Array
from hybridtag.hashing import KeyTable

_CHUNK = 1 << 20


def number_features(parts: list[Array], min_count: int) -> tuple[Array, Array]:
    """The row of each key in the stacked `parts`, or -1 for rare and absent features; and each row's key."""
    table, flat = KeyTable(np.zeros(1, np.uint64)), []
    for keys in (part.reshape(-1) for part in parts):
        flat += [table.add(keys[start : start + _CHUNK])[0] for start in range(0, len(keys), _CHUNK)]
    numbers = np.concatenate(flat)
    kept = np.bincount(numbers, minlength=len(table)) >= min_count
    kept[0] = False
    rows = np.where(kept, kept.cumsum() - 1, -1).astype(np.int32)
    return rows[numbers].reshape(-1, parts[0].shape[1]), table.keys[kept]


def draw_sentences(weights: Array, random: np.random.Generator) -> Array:
    """Sentence numbers, each as often as its weight says; a fraction is a chance."""
    return np.repeat(np.arange(len(weights)), (weights + random.random(len(weights))).astype(int))
