"""Look-up in the bundled lexicon, users' lexicons and the dictionary FSTs, under Unitex's priorities."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hybridtag.core.archive import Archive
from hybridtag.core.arrays import Array, Growing, Runs, bounds, pick, ranges
from hybridtag.core.hashing import KeyTable
from hybridtag.core.locks import new_lock
from hybridtag.lexicon import compound_filter
from hybridtag.lexicon.entry import CompoundHits, Description, Entry, Hits, Match, Priority
from hybridtag.lexicon.store import Lexicon, Query

# The names of a lexicon's extras.
OPEN_CLASSES, GRAMMARS, RULES, VALUES = "open_classes", "grammars", "rules", "values"

_INEXACT = np.uint8(Match.CASE | Match.DIACRITICS)
_MAX_RUNS = 60_000  # whose readings are kept
_NONE = np.zeros(0, np.int32)
_NO_COMPOUNDS = CompoundHits(_NONE, _NONE, _NONE, _NONE.astype(np.uint8), [])


class FoundEntry(NamedTuple):
    """An entry as its source wrote it, and how it was found."""

    entry: Entry
    match: Match
    priority: Priority
    lexicon: Lexicon
    generated: bool  # by a dictionary FST


class _RankedRows(NamedTuple):
    """Readings from several sources, before the priorities are applied."""

    word: Array
    match: Array
    priority: Array


class _MetRuns(NamedTuple):
    """The readings of the runs of tokens that have been looked up, by the keys of their texts."""

    table: KeyTable
    readings: Runs  # of descriptions and matches
    lemmas: list[str]

    @classmethod
    def empty(cls) -> "_MetRuns":
        return cls(KeyTable(), Runs(Growing(np.int32), Growing(np.uint8)), [])


class Dictionaries:
    """Can be pickled, and shared between threads."""

    def __init__(self, bundled: Lexicon | None, users: Sequence[Lexicon] = (), family: str | None = None):
        self.bundled = None if bundled is None else bundled.for_family(family)
        self.users = [lexicon.for_family(family) for lexicon in users]
        self.family = family
        self.lexicons = [*self.users, *([] if self.bundled is None else [self.bundled])]
        self.descriptions: list[Description] = []
        self._numbers: dict[Description, int] = {}
        self._generated_numbers: dict[tuple[Any, ...], int] = {}
        self._described = [np.full(len(lexicon.priorities), -1, np.int32) for lexicon in self.lexicons]
        self._ranked = any(level != Priority.NORMAL for lexicon in self.lexicons for level in lexicon.levels)
        self.compound_filter = compound_filter.merge_filters([lexicon.compound_filter for lexicon in self.lexicons])
        self._met: _MetRuns | None = None
        self._lock = new_lock()
        self.open_classes = [
            (lexicon, _open_classes(archive, family))
            for lexicon in self.lexicons
            for archive in lexicon.archives(OPEN_CLASSES)
        ]

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_lock": None, "_met": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _lock=new_lock())

    def lookup(self, words: Sequence[str]) -> Hits:
        """The readings of words or compounds that have been through `fold.latin`."""
        return self._lookup(words, generate=True)

    def compound_keys(self, words: Sequence[str]) -> Array:
        """What `compounds` needs to know of each word type: int32 [words, 16]."""
        return compound_filter.token_rows(words)

    def compounds(self, keys: Array, type_ids: Array, glued: Array, sentences: Array) -> CompoundHits:
        """Every entry of several tokens inside a sentence, overlapping ones too.

        `type_ids` [tokens] index the rows of `keys`, and `glued` [tokens] is true where no space precedes a token.
        """
        spans, text_keys = compound_filter.candidates(self.compound_filter, keys, type_ids, glued, sentences)
        if not len(text_keys):
            return _NO_COMPOUNDS
        with self._lock:
            # It is put back only when it is whole, so an interrupt leaves none that is half filled.
            (table, readings, lemmas), self._met = self._met or _MetRuns.empty(), None
            numbers, new = table.add(text_keys)
            if len(new):
                hits = self._lookup(compound_filter.texts(keys, type_ids, glued, *spans.take(new, 1)), generate=False)
                readings.extend(*hits[:3])
                lemmas += hits.lemmas
            self._met = _MetRuns(table, readings, lemmas) if len(table) < _MAX_RUNS else None
            edges, description, match = readings.views
        firsts, lasts = edges.take(numbers), edges[1:].take(numbers)
        (starts, ends), rows = spans.repeat(lasts - firsts, axis=1), ranges(firsts, lasts)
        return CompoundHits(starts, ends, description.take(rows), match.take(rows), pick(lemmas, rows))

    def readings(self, words: Sequence[str], generate: bool = True) -> list[list[FoundEntry]]:
        """What `lookup` finds for each word, with the sources."""
        query = Query.of(words)
        found = [
            (word, FoundEntry(entry, Match(match) | self._origin(lexicon), priority, lexicon, False))
            for lexicon in self.lexicons
            for word, match, priority, entry in lexicon.find_entries(query)
        ]
        rows = _RankedRows(*np.array([(word, r.match, r.priority) for word, r in found], np.int32).reshape(-1, 3).T)
        result: list[list[FoundEntry]] = [[] for _ in words]
        for row in _apply_priorities(rows, len(words)).tolist():
            result[found[row][0]].append(found[row][1]._replace(match=Match(int(rows.match[row]))))
        for word, lexicon, entry in self._generate(words, rows) if generate else ():
            result[word].append(FoundEntry(entry, self._origin(lexicon), Priority.LOW, lexicon, True))
        return result

    def _origin(self, lexicon: Lexicon) -> Match:
        return Match(0) if lexicon is self.bundled else Match.USER

    def _lookup(self, words: Sequence[str], generate: bool) -> Hits:
        if not words or not self.lexicons:
            return Hits(np.zeros(len(words) + 1, np.int32), *_NO_COMPOUNDS[2:4], [], self.descriptions)
        query = Query.of(words)
        parts: list[tuple[Array, ...]] = []
        lemmas: list[str] = []
        for lexicon, described in zip(self.lexicons, self._described, strict=True):
            found = lexicon.find(query)
            match = found.match if lexicon is self.bundled else found.match | np.uint8(Match.USER)
            description = self._describe(lexicon, described, found.record)
            parts.append((found.word, match, lexicon.priorities.take(found.record), description))
            lemmas += found.lemmas
        *columns, description = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
        rows = _RankedRows(*columns)
        generated = self._generate(words, rows) if generate else []
        if len(parts) == 1 and not self._ranked and not generated:
            return Hits(found.bounds, description, rows.match, lemmas, self.descriptions)

        kept = _apply_priorities(rows, len(words)) if self._ranked else np.arange(len(lemmas))
        table = np.stack([rows.word, rows.match, description, np.arange(len(lemmas))], dtype=np.int32)[:, kept]
        if generated:
            table = np.concatenate([table, self._generated_rows(generated, lemmas)], axis=1)
        word, match, description, lemma = table.take(np.argsort(table[0], kind="stable"), axis=1)
        edges, lemmas = bounds(np.bincount(word, minlength=len(words))), pick(lemmas, lemma)
        return Hits(edges, description, match.astype(np.uint8), lemmas, self.descriptions)

    def _generated_rows(self, generated: list[tuple[int, Lexicon, Entry]], lemmas: list[str]) -> Array:
        """[4, rows]: word, match, description, and the index of the lemma, which is appended to `lemmas`."""
        from hybridtag.lexicon.descriptions import depends_on_word, describe

        rows = []
        for word, lexicon, entry in generated:
            number = self._generated_numbers.get(entry[2:])
            if number is None:
                number = self._number(describe(entry, self.family)[1])
                if not depends_on_word(entry, self.family):
                    self._generated_numbers[entry[2:]] = number
            rows.append((word, self._origin(lexicon), number, len(lemmas)))
            lemmas.append(entry.lemma)
        return np.array(rows, np.int32).T

    def _generate(self, words: Sequence[str], rows: _RankedRows) -> list[tuple[int, Lexicon, Entry]]:
        """What the dictionary FSTs say of the words that no entry matches exactly."""
        found = [(at, lexicon, entry) for lexicon, classes in self.open_classes for at, entry in classes.analyse(words)]
        known = set(rows.word[rows.match & _INEXACT == 0].tolist()) if found else ()
        return [each for each in found if each[0] not in known]

    def _describe(self, lexicon: Lexicon, described: Array, records: Array) -> Array:
        """Descriptions are decoded when first met, so that opening a lexicon is quick."""
        numbers: Array = described.take(records)
        if -1 in numbers.tolist():
            for record in dict.fromkeys(records[numbers < 0].tolist()):
                described[record] = self._number(lexicon.description(record))
            numbers = described[records]
        return numbers

    def numbers(self, descriptions: Sequence[Description]) -> Array:
        """Their indices in `descriptions`."""
        return np.array(list(map(self._number, descriptions)), np.int32)

    def _number(self, description: Description) -> int:
        with self._lock:
            number = self._numbers.setdefault(description, len(self.descriptions))
            if number == len(self.descriptions):
                self.descriptions.append(description)
            return number


def _open_classes(archive: Archive, family: str | None) -> Any:
    from hybridtag.lexicon.open_classes import OpenClasses

    return OpenClasses(archive, family)


# The ranks of readings, lowest first. A user's normal readings stand beside the best bundled ones.
_USER_LOW, _BUNDLED_LOW, _BUNDLED, _BUNDLED_HIGH, _USER, _USER_HIGH = range(6)
_RANKS = np.array([[_BUNDLED_LOW, _BUNDLED, _BUNDLED_HIGH], [_USER_LOW, _USER, _USER_HIGH]], np.int8)


def _apply_priorities(rows: _RankedRows, words: int) -> Array:
    """The rows that no higher one replaces. A reading replaces only those that fit the word no better.

    Sets `Match.PRIORITY` in the rows of a user's high-priority dictionary where they replace all others.
    """
    user, misfit = rows.match & np.uint8(Match.USER) > 0, rows.match & _INEXACT
    rank = _RANKS[user.astype(np.int8), rows.priority + 1]
    best = np.zeros((words, 4), np.int8)
    np.maximum.at(best, (rows.word, misfit), np.where(rank == _USER, _BUNDLED_LOW, rank))
    best[:, 1:] = np.maximum(best[:, 1:], best[:, :1])
    best[:, 3] = best.max(axis=1)
    kept = np.flatnonzero(rank >= best[rows.word, misfit])
    shared = np.zeros(words, bool)
    shared[rows.word[kept[rank[kept] < _USER_HIGH]]] = True
    rows.match[(rank == _USER_HIGH) & ((misfit == 0) | ~shared[rows.word])] |= np.uint8(Match.PRIORITY)
    return kept
