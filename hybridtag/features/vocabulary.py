"""What training learned about single words: their tags' counts and their Brown clusters. Words are kept as keys."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hybridtag.arrays import Array, bounds
from hybridtag.features.columns import Attribute
from hybridtag.hashing import KeyIndex, word_keys
from hybridtag.text import fold

_COLUMNS = slice(int(Attribute.cluster), Attribute.usage + 1)


@dataclass(frozen=True)
class TagCounts:
    """Word `w` in lower case has rows `bounds[2w]` to `bounds[2w + 1]`; with a capital, those to `bounds[2w + 2]`.

    Skeletons are listed as words in lower case.
    """

    keys: Array  # uint64 [words]
    bounds: Array  # int32 [2 * words + 1]
    tags: Array  # int16 [rows]
    counts: Array  # uint16 [rows]

    @cached_property
    def table(self) -> KeyIndex:
        return KeyIndex(self.keys)

    @classmethod
    def build(cls, counts: Counter[tuple[str, bool, int]]) -> "TagCounts":
        """From counts of (lower-case word, has a capital, tag)."""
        keys, words = np.unique(word_keys([word for word, _, _ in counts]), return_inverse=True)
        rows = np.array([(capital, tag, count) for (_, capital, tag), count in counts.items()]).reshape(-1, 3)
        slots = 2 * words + rows[:, 0].astype(int)
        rows = rows[np.lexsort((rows[:, 1], slots))]
        edges = bounds(np.bincount(slots, minlength=2 * len(keys)))
        return cls(keys, edges, rows[:, 1].astype(np.int16), rows[:, 2].clip(0, 65535).astype(np.uint16))

    def __post_init__(self) -> None:
        for array in (self.bounds, self.tags, self.counts):
            array.flags.writeable = False  # as when mapped from a file, so that one compiled kernel serves both


@dataclass(frozen=True)
class Clusters:
    keys: Array  # uint64 [words]
    members: Array  # int16 [words + 1] each word's row in `paths`; the last is that of unknown words
    paths: Array  # uint32 [rows, 6] the attributes `cluster` to `usage`

    @cached_property
    def table(self) -> KeyIndex:
        return KeyIndex(self.keys)

    @classmethod
    def build(cls, paths: Mapping[str, str], usage: Mapping[str, int]) -> "Clusters":
        """From each word's binary path and usage. A word typed without diacritics has its usual spelling's path."""
        words = list(paths)[::-1]
        paths = {**dict(zip(fold.each(fold.bare, words), map(paths.__getitem__, words), strict=True)), **paths}
        clusters = {path: number for number, path in enumerate(sorted(set(paths.values())), 1)}
        words, rows = [*{**paths, **usage}], {("", 0): 0}
        members = [rows.setdefault((paths.get(word, ""), usage.get(word, 0)), len(rows)) for word in words]
        table = [
            [clusters.get(path, 0), *(int("1" + path[:n], 2) * bool(path) for n in (2, 4, 6, 8)), used + 1]
            for path, used in rows
        ]
        return cls(word_keys(words), np.array([*members, 0], np.int16), np.array(table, np.uint32))

    def describe(self, keys: Array, attributes: Array) -> None:
        attributes[:, _COLUMNS] = self.paths.take(self.members.take(self.table.find(keys)), axis=0)
