"""Running a compiled grammar over a batch of tokens."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from hybridtag.core.archive import Archive
from hybridtag.core.arrays import Array, Fields, Growing
from hybridtag.core.batch import Spans
from hybridtag.core.locks import new_lock
from hybridtag.errors import GrammarError
from hybridtag.grammar.letters import Letters
from hybridtag.grammar.match import matcher
from hybridtag.grammar.match.describer import Describer
from hybridtag.grammar.match.text_automaton import MAX_PIECES, BitRows, Extras, TextAutomaton, lay_out, pack_pieces
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import CompoundHits, Hits, Match

MAX_ROOM = 1 << 22  # pairs of state and position that the matcher may hold at once

_FIRST_STEPS = 1023  # room for so many serves most texts, and stays in the processor's cache
_CASE, _DIACRITICS = int(Match.CASE), int(Match.DIACRITICS)
_GROWING = new_lock()


class Recognizer:
    """Can be pickled, and shared between threads."""

    def __init__(
        self,
        archive: Archive,
        dictionaries: Dictionaries,
        letters: Letters | None = None,
        morphemes: Dictionaries | None = None,
    ) -> None:
        self.letters = letters or Letters()
        self.describer = describer = Describer(archive.meta, self.letters, morphemes or dictionaries)
        self.names = tuple(shown for _, shown in archive.meta["labels"])
        # Copies, since the kernels would be compiled again for read-only arrays.
        self.arcs, self.stages = np.array(archive.arrays["arcs"]), np.array(archive.arrays["stages"])
        self.automaton = tuple(matcher.MatcherTables(self.arcs, self.stages))
        self._dictionaries = dictionaries
        self._label_bits = describer.rows([describer.label(written) for written, _ in archive.meta["labels"]])
        self._guards, self._boundary = describer.rows([describer.guards, describer.sentence])
        # The distinct rows of words and compounds, and the distinct runs of rows of a token's pieces.
        self._table = Growing(np.int64, describer.width)
        self._table_starts: dict[tuple[int, ...], int] = {}
        self._has_pieces = False
        self._compound_rows: dict[tuple[int, int, str], int] = {}  # by description, match and lemma
        self._compound_readings: dict[tuple[int, str], int] = {}

    @cached_property
    def _memo(self) -> Fields:
        return tuple(matcher.new_memo(matcher.MatcherTables(*self.automaton), self.describer.width))

    def describe(self, words: Sequence[str], hits: Hits) -> Array:
        """What `find` needs to know of each word type: int32 [words, 2]. It holds for this recognizer only."""
        return self.rows(words, self.describer.tokens(words, self.readings(hits)))

    def readings(self, hits: Hits) -> list[int]:
        return self.describer.patterns.of_words(hits, self.letters.own_tokens)

    def rows(self, words: Sequence[str], results: Sequence[int]) -> Array:
        """The `BitRows.types` of words with these results."""
        describer = self.describer
        rows, starts = np.zeros((len(results), 2), np.int32), list(map(self._table_starts.get, zip(results)))
        rows[:, 0] = [self.store((each,)) if at is None else at for at, each in zip(starts, results, strict=True)]
        if describer.graph_tests and self.letters.own_tokens:
            cut = {index: self.letters.pieces(word) for index, word in enumerate(words) if not word.isalpha()}
            cut = {index: pieces for index, pieces in cut.items() if 1 < len(pieces) <= MAX_PIECES}
            distinct = list({piece for pieces in cut.values() for piece in pieces})
            passed = describer.tokens(distinct, self.readings(self._dictionaries.lookup(distinct)))
            bits = {piece: result & describer.graph_tests for piece, result in zip(distinct, passed, strict=True)}
            for index, pieces in cut.items():
                rows[index, -1] = pack_pieces(self.store(tuple(bits[piece] for piece in pieces)), len(pieces))
                self._has_pieces = True
        return rows

    def store(self, results: tuple[int, ...]) -> int:
        """Where these rows start in the table."""
        if results not in self._table_starts:
            with _GROWING:
                self._table.extend(self.describer.rows(results))
                self._table_starts[results] = len(self._table) - len(results)
        return self._table_starts[results]

    def find(
        self,
        rows: Array,
        type_ids: Array,
        glued: Array,
        sentences: Array,
        compounds: CompoundHits,
        words: Sequence[str] = (),
    ) -> Spans:
        """The labelled spans, outer first. Filters read a compound from the types' `words`, or else read its lemma."""

        def form(row: int) -> str:
            if not words:
                return compounds.lemmas[row]
            tokens = range(compounds.starts[row], compounds.ends[row])
            return "".join([" " * (not glued[token]) + words[type_ids[token]] for token in tokens]).lstrip()

        extras = Extras(compounds.starts, compounds.ends, self.compound_rows(compounds, form))
        room, steps = 256 + len(type_ids) // 4, _FIRST_STEPS
        while True:
            lattice = self.lay_out(rows, type_ids, glued.view(np.uint8), sentences, extras)
            spans, found = np.empty((room, matcher.SPAN_COLUMNS), np.int64), np.empty((3, room), np.int32)
            with _GROWING:  # the memo grows
                tables = self._memo, tuple(lattice), tuple(matcher.new_chart(steps))
                count = matcher.label_spans(self.automaton, self._label_bits, *tables, spans, found)
            if count != matcher.FULL:
                return Spans(found[0, :count], found[1, :count], found[2, :count], self.names)
            room = steps = more_room(room, len(type_ids))

    def compound_rows(self, compounds: CompoundHits, form: Callable[[int], str]) -> Array:
        """Each compound's row in the table. `form` gives the text of one."""
        if not compounds.lemmas:
            return compounds.starts
        describer, known = self.describer, self._compound_rows
        lemmas = describer.patterns.telling(compounds.lemmas)
        keys = list(zip(compounds.description.tolist(), compounds.match.tolist(), lemmas, strict=True))
        rows = list(map(known.get, keys))
        if None in rows:
            misfit = _CASE if self.letters.own_tokens else _CASE | _DIACRITICS
            waiting: dict[int, int] = {}  # for a filter, which needs the form
            for row in [row for row, number in enumerate(rows) if number is None]:
                description, match, lemma = keys[row]
                result = 0 if match & misfit else self._compound_reading(description, lemma)
                if result & describer.filtered:
                    waiting[row] = result
                else:
                    rows[row] = known[keys[row]] = self.store((result & describer.public,))
            settled = describer.apply_filters(list(map(form, waiting)), list(waiting.values())) if waiting else ()
            for row, result in zip(waiting, settled, strict=True):
                rows[row] = self.store((result,))
        return np.array(rows, np.int32)

    def _compound_reading(self, description: int, lemma: str) -> int:
        if (description, lemma) not in self._compound_readings:
            result = self.describer.patterns.of_reading(self._dictionaries.descriptions[description], lemma, True)
            self._compound_readings[description, lemma] = result
        return self._compound_readings[description, lemma]

    def lay_out(self, rows: Array, type_ids: Array, gaps: Array, sentences: Array, extras: Extras) -> TextAutomaton:
        results = BitRows(rows, self._table.view, self._guards, self._boundary)
        return lay_out(results, type_ids, gaps, sentences, extras, self._has_pieces)


def more_room(room: int, tokens: int) -> int:
    if room >= MAX_ROOM + 4 * tokens:
        raise GrammarError(
            f"matching needs more than {MAX_ROOM:,} steps at once: bound the grammar's loops or its ambiguous outputs"
        )
    return min(4 * room, MAX_ROOM + 4 * tokens)
