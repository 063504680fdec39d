"""From feature keys to row numbers."""

from collections.abc import Iterable, Sequence

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.hashing import KeyIndex, KeyTable
from hybridtag.crf.descent import Parameters
from hybridtag.templates.feature_keys import Context, Templates

_CHUNK = 1 << 20
_COUNTED_TOKENS = 4_000_000  # features are chosen on a sample of at most so many
_SURPLUS = 4  # training starts with so many times the rows that the model may keep


class FeatureRows:
    """Numbers the features that are common enough in some tokens."""

    def __init__(
        self, templates: Sequence[str], tokens: Iterable[tuple[Context, Array]], min_count: int, max_rows: int
    ) -> None:
        self.templates, self._max_rows = Templates(templates), max_rows
        table, counts, parts = KeyTable(np.zeros(1, np.uint64)), np.zeros(1, np.int32), list(tokens)
        share, step = _COUNTED_TOKENS / max(sum(len(each) for _, each in parts), 1), _CHUNK // len(templates)
        for context, own in parts:
            sample = own[: int(len(own) * share) + 1]
            for start in range(0, len(sample), step):
                numbers, new = table.add(self.templates.keys(context, sample[start : start + step]).ravel())
                counts = counts if len(counts) >= len(table) else np.pad(counts, (0, len(counts) + len(new)))
                np.add.at(counts, numbers, np.int32(1))
        counts[0] = 0  # the key of no feature
        kept = np.argsort(-counts, kind="stable")[: min(int((counts >= max(min_count, 1)).sum()), _SURPLUS * max_rows)]
        self.keys, self._counts = table.keys[kept], counts[kept]
        self._index = KeyIndex(self.keys)

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def counts(self) -> Array:
        """How often each feature occurs."""
        return np.asarray(self._counts)

    def of(self, context: Context, tokens: Array) -> Array:
        """int32 [tokens, templates]: row numbers, or -1."""
        return self._index.find(self.templates.keys(context, tokens))

    def prune(self, rows: Parameters) -> None:
        """Keep the features that weigh most, here and in their rows. The others' work passes to them in training."""
        merit = np.square(rows.values).sum(axis=1) * np.sqrt(self._counts)
        kept = np.sort(np.argsort(-merit, kind="stable")[: self._max_rows])
        self.keys, self._counts, self._index = self.keys[kept], self._counts[kept], KeyIndex(self.keys[kept])
        rows.keep(kept)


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
