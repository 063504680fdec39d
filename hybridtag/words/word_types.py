"""Each distinct form is analysed once: spelling, readings, candidate tags, and what the grammars test."""

from collections.abc import Sequence
from copy import copy
from itertools import compress, count
from operator import ne

import numpy as np

from hybridtag.core.arrays import Array, Growing, Runs, code_points
from hybridtag.core.hashing import KeyTable, span_keys
from hybridtag.core.kernels import kernel
from hybridtag.core.lanes import prefetch
from hybridtag.core.strings import Strings
from hybridtag.crf.lattice import Lattice
from hybridtag.lexicon.entry import Hits
from hybridtag.templates.columns import ATTRIBUTES, Attribute
from hybridtag.words.analyser import Analyser
from hybridtag.words.evidence import SOURCES
from hybridtag.words.guesser import MAX_CANDIDATES, Candidates, Guesser

_AT_ONCE = 4096  # new forms, whose analysis needs room


class WordTypes:
    """Parallel tables over the forms met so far. Type 0 is what lies outside a sentence."""

    def __init__(self, analyser: Analyser, guesser: Guesser) -> None:
        self.analyser, self._guesser = analyser, guesser
        self._table = KeyTable()
        self._start_strings()
        self.attributes = Growing(np.uint32, ATTRIBUTES)
        self.decided = Growing(np.bool_)  # by a user's dictionary
        self._readings = Runs(Growing(np.int32), Growing(np.uint8))
        self._candidates = Runs(Growing(np.int32), Growing(np.float32), Growing(np.int16, SOURCES + 1))
        self._rows: list[Growing] = []  # for compound look-up, then for each recognizer
        self._recurs = Growing(np.bool_)  # whether a later batch than its first has had the type

        self._table.add(np.zeros(1, np.uint64))
        self._add(["\u200b"])
        self.attributes.view[0] = 1
        self.attributes.view[0, Attribute.roles] = 0

    def __len__(self) -> int:
        return len(self.attributes.view)

    @property
    def nbytes(self) -> int:
        """About how much memory the tables hold."""
        strings = self.forms.pool, self.forms.extents, self.words.extents, self.lemmas.extents
        tables = sum(table.nbytes for table in (self.attributes, *self._rows, *strings))
        return tables + self._table.nbytes + self._readings.nbytes + self._candidates.nbytes

    @property
    def hits(self) -> Hits:
        """The dictionary readings of every type."""
        bounds, description, match = self._readings.views
        return Hits(bounds, description, match, self.lemmas, self.analyser.dictionaries.descriptions)

    @property
    def compound_keys(self) -> Array:
        return self._rows[0].view

    def grammar_rows(self, recognizer: int) -> Array:
        return self._rows[1 + recognizer].view

    def number(self, text: str, characters: Array, starts: Array, ends: Array) -> Array:
        """The type of each token of `text`, followed by a 0."""
        known = len(self)
        numbers, new = self._table.add(span_keys(characters, starts, ends))
        for first in range(0, len(new), _AT_ONCE):
            some = new[first : first + _AT_ONCE]
            extents = zip(starts.take(some).tolist(), ends.take(some).tolist(), strict=True)
            self._add([text[start:end] for start, end in extents])
        types = np.zeros(len(numbers) + 1, np.int32)
        types[:-1] = numbers
        self._recurs.view.put(types, True)
        self._recurs.view[known:] = False
        return types

    def recurring(self) -> "WordTypes":
        """New tables of the types that have recurred, the oldest first, up to half of all types."""
        kept = np.flatnonzero(np.append(True, self._recurs.view[1:]))[: (len(self) + 1) // 2]
        new = copy(self)
        new._table, new._recurs = KeyTable(self._table.keys.take(kept)), Growing(np.bool_)
        new._recurs.grow(len(kept))
        new._start_strings()
        new.forms.extents.extend(extents := new.forms.store_from(self.forms, kept))
        changed = (self.words.extents.view[kept] != self.forms.extents.view[kept]).any(axis=1)
        extents[changed] = new.words.store_from(self.words, kept[changed])
        new.words.extents.extend(extents)
        new.lemmas.extents.extend(new.lemmas.store_from(self.lemmas, self._readings.rows(kept)))
        new._readings, new._candidates = self._readings.taken(kept), self._candidates.taken(kept)
        new.attributes, new.decided, *new._rows = (t.taken(kept) for t in (self.attributes, self.decided, *self._rows))
        return new

    def variant(self, word_type: int, readings: Hits) -> int:
        """A further type of the same form, whose lemmas come from these `readings` of one word."""
        name = code_points(f"\n{word_type} {readings.description.tolist()} {readings.lemmas}")
        numbers, new = self._table.add(span_keys(name, *np.array([[0], [len(name)]], np.int32)))
        if len(new):
            self._add([self.forms[word_type]], readings)
        return int(numbers[0])

    def guesses(self, word_type: int) -> list[tuple[int, float]]:
        """The candidate tags with their probabilities out of context."""
        bounds, tags, probabilities, _ = self._candidates.views
        rows = slice(*bounds[word_type : word_type + 2])
        return list(zip(tags[rows].tolist(), probabilities[rows].tolist(), strict=True))

    def lattice(self, types: Array, sentences: Array, weights: Array) -> tuple[Lattice, Array]:
        """The tokens' candidates, scored by the `weights` of their evidence; and their rows in `evidence`."""
        bounds = np.zeros(len(types), np.int32)
        tags, rows = np.empty(room := len(types) * MAX_CANDIDATES, np.int32), np.empty(room, np.int32)
        scores = np.empty(room, np.float32)
        type_bounds, type_tags, _, evidence = self._candidates.views
        _spread(types, type_bounds, type_tags, evidence, weights, bounds, tags, rows, scores)
        size = bounds.item(-1)
        return Lattice(sentences, bounds, tags[:size], scores[:size]), rows[:size]

    @property
    def candidates(self) -> Candidates:
        """Those of every type."""
        return Candidates(*self._candidates.views)

    @property
    def evidence(self) -> Array:
        return self._candidates.views[3].astype(np.int32)

    @property
    def probabilities(self) -> Array:
        return self._candidates.views[2]

    def _add(self, forms: list[str], readings: Hits | None = None) -> None:
        analyser = self.analyser
        words, attributes, hits, evidence = analyser.describe(forms)
        hits = readings or hits
        candidates = self._guesser.guess(attributes, evidence)
        analyser.summariser.describe(candidates, attributes)
        rows = [analyser.dictionaries.compound_keys(words)]
        rows += [recognizer.describe(words, hits) for recognizer in analyser.recognizers]

        self._add_strings(forms, words, hits.lemmas)
        self._recurs.grow(len(forms))
        self.attributes.extend(attributes)
        self.decided.extend(evidence.decided)
        self._readings.extend(*hits[:3])
        self._candidates.extend(*candidates)
        self._rows = self._rows or [Growing(each.dtype, *each.shape[1:]) for each in rows]
        for table, each in zip(self._rows, rows, strict=True):
            table.extend(each)

    def _start_strings(self) -> None:
        self.forms = Strings()
        self.words = Strings(self.forms.pool)  # the forms as they are analysed: clean, and in Latin script
        self.lemmas = Strings(self.forms.pool)  # of the readings

    def _add_strings(self, forms: list[str], words: list[str], lemmas: Sequence[str]) -> None:
        """A word that equals its form shares that one's extent."""
        changed = [] if forms == words else list(compress(count(), map(ne, forms, words)))
        extents = self.forms.store([*forms, *lemmas, *map(words.__getitem__, changed)])
        own, end = extents[: len(forms)], len(forms) + len(lemmas)
        self.forms.extents.extend(own)
        self.lemmas.extents.extend(extents[len(forms) : end])
        if changed:
            own[changed] = extents[end:]
        self.words.extents.extend(own)


@kernel
def _spread(
    types: Array, type_bounds: Array, type_tags: Array, evidence: Array, weights: Array,
    bounds: Array, tags: Array, rows: Array, scores: Array,
) -> None:  # fmt: skip
    """Copy each token's candidates from those of its type, and score them by the `weights` of their evidence.

    `types` is [tokens + 1]. `type_bounds`, `type_tags` and `evidence` are the types' `Candidates`. `bounds`, `tags` and
    `scores` become a `Lattice`, and `rows` [candidates] gets each candidate's row among the types'. No loop has a
    branch that the processor could miss, so the second writes past each token's rows.
    """
    for token in range(len(types) - 1):
        prefetch(type_bounds, types[token])
    for token in range(len(types) - 1):
        start, first = np.uint32(bounds[token]), type_bounds[np.uint32(types[token])]
        for rank in range(np.uint32(MAX_CANDIDATES)):
            rows[start + rank] = first + rank
        bounds[token + 1] = start + type_bounds[np.uint32(types[token] + 1)] - first
        prefetch(type_tags, first)
        prefetch(evidence, first * (SOURCES + 1))
    for candidate in range(bounds[-1]):
        row, score = np.uint32(rows[candidate]), np.float32(0)
        for source in range(SOURCES + 1):
            score += weights[np.uint16(evidence[row, source])]
        tags[candidate], scores[candidate] = type_tags[row], score
