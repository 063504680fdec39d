"""What training learned about single words: their tags, entity labels and Brown clusters. Words are kept as keys."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.hashing import KeyIndex, word_keys
from hybridtag.templates.columns import Attribute
from hybridtag.text import fold

_COLUMNS = slice(int(Attribute.cluster), Attribute.usage + 1)
_ENTITY_COLUMNS = slice(int(Attribute.entity), Attribute.stem_entity + 1)
_WORD_AND_STEM = slice(int(Attribute.word), Attribute.stem + 1)
_WORD_AND_STEM_FACTORS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)


@dataclass(frozen=True)
class _Keyed:
    """The base of a stored table whose rows have `keys`."""

    keys: Array  # uint64
    pilots: Array | None = field(default=None, kw_only=True, repr=False)  # those of `table`, as a file kept them

    @cached_property
    def table(self) -> KeyIndex:
        return KeyIndex(self.keys, self.pilots)


@dataclass(frozen=True)
class TagCounts(_Keyed):
    """Word `w` in lower case has rows `bounds[2w]` to `bounds[2w + 1]`; with a capital, those to `bounds[2w + 2]`.

    Skeletons are listed as words in lower case.
    """

    bounds: Array  # int32 [2 * words + 1]
    tags: Array  # int16 [rows]
    counts: Array  # uint16 [rows]
    familiar: int = 1  # a user's dictionary decides a word that ours lacks, unless it was seen this often

    def __post_init__(self) -> None:
        for array in (self.bounds, self.tags, self.counts):
            array.flags.writeable = False  # as when mapped from a file, so that one compiled kernel serves both


@dataclass(frozen=True)
class Clusters(_Keyed):
    members: Array  # int16 [words + 1] each word's row in `paths`; the last is that of unknown words
    paths: Array  # uint32 [rows, 6] the attributes `cluster` to `usage`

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


@dataclass(frozen=True)
class Gazetteer(_Keyed):
    """The entity labels that the training text gives a capitalised word, and its stem, each summed up in one code.

    Its keys come from `keys_of`.
    """

    codes: Array  # uint16 [entries + 1]; the last, 0, is that of unknown words

    @classmethod
    def empty(cls) -> "Gazetteer":
        return cls(np.zeros(0, np.uint64), np.zeros(1, np.uint16))

    @staticmethod
    def keys_of(attributes: Array) -> Array:
        """uint64 [words, 2]: the keys of the word and of its stem, whose spelling attributes are filled."""
        keys: Array = attributes[:, _WORD_AND_STEM] * _WORD_AND_STEM_FACTORS
        return keys

    def describe(self, attributes: Array) -> None:
        if len(self.keys):
            attributes[:, _ENTITY_COLUMNS] = self.codes.take(self.table.find(self.keys_of(attributes)))


class Vocabulary(NamedTuple):
    counts: TagCounts
    clusters: Clusters
    gazetteer: Gazetteer
