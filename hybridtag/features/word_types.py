"""Each distinct form is analysed once: spelling, readings, candidate tags, and what the grammars test."""

import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hybridtag.arrays import Array, Growing, kernel
from hybridtag.batch import Tag
from hybridtag.crf.lattice import Lattice
from hybridtag.features.columns import Attribute
from hybridtag.features.elision import restore_vowels
from hybridtag.features.evidence import SOURCES, Evidence, Witnesses
from hybridtag.features.guesser import MAX_CANDIDATES, Guesser
from hybridtag.features.spelling import describe_spelling
from hybridtag.features.summary import Summariser
from hybridtag.features.vocabulary import Clusters, TagCounts
from hybridtag.grammar.recognizer import Recognizer
from hybridtag.hashing import KeyTable, span_keys
from hybridtag.lanes import prefetch
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import Hits
from hybridtag.text import fold

_LONGEST_ANALYSED = 200  # of a longer token, only both ends are looked at
_ATTRIBUTES = len(Attribute)
_AT_ONCE = 4096  # new forms, whose analysis needs room


def string_bytes(strings: Sequence[str]) -> int:
    """About how much memory so many separate strings hold."""
    return sys.getsizeof("".join(strings)) + 80 * len(strings)


class Described(NamedTuple):
    words: list[str]  # in Latin script
    attributes: Array
    hits: Hits
    evidence: Evidence


class Analyser:
    """The knowledge that goes into a word's analysis, short of the guesser's."""

    def __init__(
        self,
        tags: Sequence[Tag],
        counts: TagCounts,
        clusters: Clusters,
        dictionaries: Dictionaries,
        recognizers: Sequence[Recognizer],
        elisions: bool = False,
    ) -> None:
        """Training restores no `elisions`, so that it learns from words as they are written."""
        self._elisions = elisions
        self.dictionaries, self.recognizers = dictionaries, recognizers
        self.summariser = Summariser(tags)
        self._clusters = clusters
        self._witnesses = Witnesses([tag.msd for tag in tags], counts)

    def describe(self, forms: Sequence[str]) -> Described:
        words = fold.each(fold.latin, forms)
        short, half = words, _LONGEST_ANALYSED // 2
        if max(map(len, words), default=0) > _LONGEST_ANALYSED:
            short = [word if len(word) <= _LONGEST_ANALYSED else word[:half] + word[-half:] for word in words]
        if self._elisions:
            short = restore_vowels(short, self.dictionaries)
        attributes = np.zeros((len(words), _ATTRIBUTES), np.uint32)
        keys = describe_spelling(short, attributes)
        self._clusters.describe(keys[0], attributes)
        hits = self.dictionaries.lookup(short)
        return Described(words, attributes, hits, self._witnesses.weigh(keys, hits, attributes))


class WordTypes:
    """Parallel tables over the forms met so far. Type 0 is what lies outside a sentence."""

    def __init__(self, analyser: Analyser, guesser: Guesser) -> None:
        self.analyser, self._guesser = analyser, guesser
        self._table = KeyTable()
        self.forms: list[str] = []
        self.words: list[str] = []  # the forms in Latin script
        self._object_bytes = 0
        self.attributes = Growing(np.uint32, _ATTRIBUTES)
        self.decided = Growing(np.bool_)  # by a user's dictionary
        self._hit_columns = Growing(np.int32), Growing(np.int32), Growing(np.uint8)
        self._lemmas: list[str] = []
        self._bounds, self._tags = Growing(np.int32), Growing(np.int32)
        self._probabilities, self._evidence = Growing(np.float32), Growing(np.int16, SOURCES + 1)
        self._rows: list[Growing] = []  # for compound look-up, then for each recognizer

        self._table.add(np.zeros(1, np.uint64))
        self._bounds.grow(1)
        self._hit_columns[0].grow(1)
        self._add(["\u200b"])
        self.attributes.view[0] = 1
        self.attributes.view[0, Attribute.roles] = 0

    def __len__(self) -> int:
        return len(self.forms)

    @property
    def nbytes(self) -> int:
        """About how much memory the tables hold."""
        tables = (self.attributes, self._tags, self._probabilities, self._evidence, *self._hit_columns, *self._rows)
        return self._object_bytes + self._table.nbytes + sum([table.nbytes for table in tables])

    @property
    def hits(self) -> Hits:
        """The dictionary readings of every type."""
        bounds, description, match = self._hit_columns
        return Hits(bounds.view, description.view, match.view, self._lemmas, self.analyser.dictionaries.descriptions)

    @property
    def compound_keys(self) -> Array:
        return self._rows[0].view

    def grammar_rows(self, recognizer: int) -> Array:
        return self._rows[1 + recognizer].view

    def number(self, text: str, characters: Array, starts: Array, ends: Array) -> Array:
        """The type of each token of `text`, followed by a 0."""
        numbers, new = self._table.add(span_keys(characters, starts, ends))
        for first in range(0, len(new), _AT_ONCE):
            some = new[first : first + _AT_ONCE]
            self._add(
                [
                    text[start:end]
                    for start, end in zip(starts.take(some).tolist(), ends.take(some).tolist(), strict=True)
                ]
            )
        types = np.zeros(len(numbers) + 1, np.int32)
        types[:-1] = numbers
        return types

    def guesses(self, word_type: int) -> list[tuple[int, float]]:
        """The candidate tags with their probabilities out of context."""
        rows = slice(*self._bounds.view[word_type : word_type + 2])
        return list(zip(self._tags.view[rows].tolist(), self._probabilities.view[rows].tolist(), strict=True))

    def lattice(self, types: Array, sentences: Array, weights: Array) -> tuple[Lattice, Array]:
        """The tokens' candidates, scored by the `weights` of their evidence; and their rows in `evidence`."""
        bounds = np.zeros(len(types), np.int32)
        tags, rows = np.empty(room := len(types) * MAX_CANDIDATES, np.int32), np.empty(room, np.int32)
        scores = np.empty(room, np.float32)
        _spread(types, self._bounds.view, self._tags.view, self._evidence.view, weights, bounds, tags, rows, scores)
        size = bounds.item(-1)
        return Lattice(sentences, bounds, tags[:size], scores[:size]), rows[:size]

    @property
    def evidence(self) -> Array:
        return self._evidence.view.astype(np.int32)

    @property
    def probabilities(self) -> Array:
        return self._probabilities.view

    def _add(self, forms: list[str]) -> None:
        analyser = self.analyser
        words, attributes, hits, evidence = analyser.describe(forms)
        candidates = self._guesser.guess(attributes, evidence)
        analyser.summariser.describe(candidates, attributes)
        rows = [analyser.dictionaries.compound_keys(words)]
        rows += [recognizer.describe(words, hits) for recognizer in analyser.recognizers]

        self.forms += forms
        self.words += [form if form == word else word for form, word in zip(forms, words, strict=True)]
        self._object_bytes += (1 + (forms != words)) * string_bytes(forms) + string_bytes(hits.lemmas)
        self.attributes.extend(attributes)
        self.decided.extend(evidence.decided)
        for table, each in zip(self._hit_columns, (hits.bounds[1:] + len(self._lemmas), *hits[1:3]), strict=True):
            table.extend(each)
        self._lemmas += hits.lemmas
        self._bounds.extend(candidates.bounds[1:] + len(self._tags))
        self._tags.extend(candidates.tags)
        self._probabilities.extend(candidates.probabilities)
        self._evidence.extend(candidates.evidence)
        self._rows = self._rows or [Growing(each.dtype, *each.shape[1:]) for each in rows]
        for table, each in zip(self._rows, rows, strict=True):
            table.extend(each)


@kernel
def _spread(
    types: Array, type_bounds: Array, type_tags: Array, evidence: Array, weights: Array,
    bounds: Array, tags: Array, rows: Array, scores: Array,
) -> None:  # fmt: skip
    """Two loops without a branch that the processor could miss. The first writes past each token's rows."""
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
