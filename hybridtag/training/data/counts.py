"""What the training text says of each word: its tags and its entity labels.

Each fold is counted once. Its own view of the words is then the sum over all folds, less its own counts.
"""

import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Generic, TypeVar

import numpy as np

from hybridtag.core.arrays import Array, bounds, pick
from hybridtag.core.batch import Tag
from hybridtag.core.hashing import word_keys
from hybridtag.templates.columns import ATTRIBUTES, NAME_TYPES
from hybridtag.text import fold
from hybridtag.text.skeleton import skeleton
from hybridtag.training.data.corpora import CorpusPassage
from hybridtag.words.spelling import describe_spelling
from hybridtag.words.vocabulary import Gazetteer, TagCounts

Entry = TypeVar("Entry", bound=Hashable)
Hidden = Callable[[Array], Array] | None  # from the keys of some words' beginnings to which of them to leave out
TagCounter = Counter[tuple[str, bool, int]]

_RAREST_SHARE = 0.002  # of a word's occurrences, for a tag to be kept
_ENTITY_LABELS = 1 + 2 * len(NAME_TYPES)  # outside, then the first and the later words of each type
_MARK_CATEGORIES, _STOPS = ("Pd", "Ps", "Pe", "Pi", "Pf"), "…¡¿·•‽‼⁇⁈⁉、。"


def count_tags(passages: Sequence[CorpusPassage], tags: Sequence[Tag]) -> TagCounter:
    """How often each word, with or without a capital of its own, has each gold tag."""
    numbers = {tag.msd: number for number, tag in enumerate(tags)}
    counts: TagCounter = Counter()
    for passage in passages:
        for sentence in passage.sentences if not passage.is_copy and "tags" in passage.corpus.layers else ():
            for index, (word, msd) in enumerate(zip(fold.each(fold.latin, sentence.forms), sentence.msds, strict=True)):
                if msd in numbers and "tags" not in sentence.automatic:
                    capital = word[:1].isupper() and (index > 0 or sentence.lemmas[0][0].isupper())
                    counts[word.lower(), capital, numbers[msd]] += 1
    return counts


def count_marks(tags: Sequence[Tag]) -> TagCounter:
    """Every dash, bracket, quotation mark and stop of Unicode counts as often seen, whichever the corpora use."""
    characters = map(chr, range(0x21, 0x3020))
    marks = [each for each in characters if unicodedata.category(each) in _MARK_CATEGORIES or each in _STOPS]
    return Counter({(mark, False, number): 30 for number, tag in enumerate(tags) if tag.msd == "Z" for mark in marks})


def count_names(passages: Sequence[CorpusPassage]) -> Counter[tuple[str, int]]:
    """How often each capitalised word has each entity label."""
    counts: Counter[tuple[str, int]] = Counter()
    for passage in passages:
        for sentence in passage.sentences if not passage.is_copy and "units" in passage.corpus.layers else ():
            if sentence.entities is not None:
                labels = {
                    token: 1 + 2 * NAME_TYPES.index(kind) + (token > start)
                    for start, end, kind in sentence.entities
                    for token in range(start, end if kind in NAME_TYPES else start)
                }
                capitalised = [(token, form) for token, form in enumerate(sentence.forms) if form[0].isupper()]
                counts.update([(fold.latin(form).lower(), labels.get(token, 0)) for token, form in capitalised])
    return counts


def beginnings(words: Sequence[str]) -> Array:
    """A key that the forms of one name share."""
    return word_keys([word[:4].lower() for word in words])


class FoldCounts(Generic[Entry]):
    """The counts of all folds, as arrays over their entries."""

    def __init__(self) -> None:
        self.entries: dict[Entry, int] = {}
        self._folds: list[tuple[Array, Array]] = []

    def add(self, counts: Counter[Entry], weight: int = 1) -> None:
        numbers = [self.entries.setdefault(entry, len(self.entries)) for entry in counts]
        self._folds.append((np.array(numbers, np.int32), weight * np.array(list(counts.values()), np.int32)))

    def of_fold(self, number: int, entries: Sequence[Entry]) -> dict[Entry, int]:
        """`entries` is `list(self.entries)`."""
        own, counts = self._folds[number]
        return dict(zip(pick(entries, own), counts.tolist(), strict=True))

    def total(self, without: int | None = None) -> Array:
        total = np.zeros(len(self.entries), np.int64)
        for number, (entries, counts) in enumerate(self._folds):
            total[entries] += counts * (number != without)
        return total


class TagTables:
    """Makes `TagCounts`. A word's skeleton, and its spelling without diacritics, inherit from its counts."""

    def __init__(
        self, counts: FoldCounts[tuple[str, bool, int]], vowels: str, with_bare: bool, min_count: int, familiar: int
    ):
        self._counts, self._min_count, self._familiar = counts, min_count, familiar
        words = [word for word, _, _ in counts.entries]
        self._capitals, tags = np.array([entry[1:] for entry in counts.entries], np.int64).reshape(-1, 2).T
        self._beginnings = beginnings(words)
        skeletons = fold.each(partial(skeleton, vowels=vowels), words)
        spellings = (words, skeletons, fold.each(fold.bare, words) if with_bare else words)
        self._keys, owners = np.unique(np.concatenate([word_keys(each) for each in spellings]), return_inverse=True)
        self._owners = owners.reshape(3, -1)  # of each entry: as it is, as a skeleton, and bare
        cells = (2 * self._owners + self._capitals) << 16 | tags
        self._cells, self._cell_of = np.unique(cells.ravel(), return_inverse=True)

    def table(self, without: int | None = None, hidden: Hidden = None) -> TagCounts:
        counts, (own, _, bare) = self._counts.total(without), self._owners
        totals = np.bincount(own, counts)[own]
        counts *= (totals >= self._min_count) & (counts >= _RAREST_SHARE * totals * (self._min_count > 1))
        if hidden:
            counts *= ~((self._capitals > 0) & hidden(self._beginnings))
        as_skeleton = counts * ((self._capitals == 0) & (totals >= self._min_count**2))
        sums = np.bincount(self._cell_of, np.concatenate([counts, as_skeleton, (counts + 3) // 4 * (bare != own)]))
        cells, sums = self._cells[sums > 0], sums[sums > 0]
        used, words = np.unique(cells >> 17, return_inverse=True)
        sizes = np.bincount(2 * words + (cells >> 16 & 1), minlength=2 * len(used))
        # The commonest words' counts are scaled down together, so that they fit and keep their shares.
        sums = np.ceil(sums * np.minimum(1, 60_000 / np.bincount(words, sums))[words])
        tags = (cells & 0xFFFF).astype(np.int16)
        return TagCounts(self._keys[used], bounds(sizes), tags, sums.astype(np.uint16), self._familiar)


class Gazetteers:
    """Makes a `Gazetteer` of the words and stems that were seen `min_count` times."""

    def __init__(self, counts: FoldCounts[tuple[str, int]], vowels: str, min_count: int) -> None:
        self._counts, self._min_count = counts, min_count
        words = [word for word, _ in counts.entries]
        attributes = np.zeros((len(words), ATTRIBUTES), np.uint32)
        describe_spelling(words, vowels, attributes)
        self._beginnings = beginnings(words)
        self._keys, owners = np.unique(Gazetteer.keys_of(attributes).T.ravel(), return_inverse=True)
        self._cells = owners * _ENTITY_LABELS + np.tile(np.array([label for _, label in counts.entries], int), 2)

    def table(self, without: int | None = None, hidden: Hidden = None) -> Gazetteer:
        counts = self._counts.total(without) * (~hidden(self._beginnings) if hidden else 1)
        labels = np.bincount(self._cells, np.tile(counts, 2), len(self._keys) * _ENTITY_LABELS)
        labels = labels.reshape(-1, _ENTITY_LABELS)
        kept = labels.sum(axis=1) >= self._min_count
        labels, totals = labels[kept], labels[kept].sum(axis=1)
        types = np.column_stack([labels[:, 0], labels[:, 1::2] + labels[:, 2::2]]) / totals[:, None]
        second, best = np.argsort(types, axis=1, kind="stable")[:, -2:].T
        rows = np.arange(len(labels))
        fields = (
            best,
            np.where(types[rows, second] > 0.1, second, best),
            np.digitize(types[rows, best], (0.7, 0.95)),
            np.digitize(labels[:, 2::2].sum(axis=1) / totals, (0.2, 0.8)),  # how often it continues a name
            totals >= 4 * self._min_count,
        )
        codes = 1 + np.ravel_multi_index(fields, (types.shape[1], types.shape[1], 3, 3, 2))
        return Gazetteer(self._keys[kept], np.append(codes, 0).astype(np.uint16))
