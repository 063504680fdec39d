"""A word's readings one by one, each a tag with a lemma, as disambiguation rules see them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, bounds, pick
from hybridtag.grammar.match.rule_automaton import RuleAutomaton
from hybridtag.lemmas.word_table import WordTable
from hybridtag.lexicon.descriptions import one_reading
from hybridtag.lexicon.entry import Description, Hits, Match, best_fitting
from hybridtag.stages import Annotation
from hybridtag.text import fold
from hybridtag.words.word_types import WordTypes

_READING_BYTES = 300


class WordReading(NamedTuple):
    word_type: int
    tag: int
    lemma: str  # in Latin script


class WordReadings:
    """Serves one `WordTypes` and its `WordTable`."""

    def __init__(
        self, types: WordTypes, table: WordTable, msds: Sequence[str], dialects: Mapping[str, str], rules: RuleAutomaton
    ) -> None:
        self._types, self._table, self._msds, self._dialects, self._rules = types, table, msds, dialects, rules
        self._tags = {msd: tag for tag, msd in enumerate(msds)}
        self._tests: dict[WordReading, int] = {}
        self._tests_by_row: dict[int, frozenset[int]] = {}
        self._alone: dict[int, frozenset[int]] = {}

    @property
    def nbytes(self) -> int:
        return _READING_BYTES * (len(self._tests) + len(self._tests_by_row) // 4)

    def usual(self, annotation: Annotation, tokens: Array, tags: Array) -> list[WordReading]:
        """These tokens with these tags, and the lemmas that they get when nothing intervenes."""
        types = annotation.observation.context.types.take(tokens)
        return self._of_rows(types, tags, self._rows(annotation, tokens, tags))

    def usual_tests(self, annotation: Annotation, tokens: Array, tags: Array) -> list[frozenset[int]]:
        """The `tests` of the `usual` readings, each alone in a set."""
        rows, known = self._rows(annotation, tokens, tags), self._tests_by_row
        listed = rows.tolist()
        if not known.keys() >= set(listed):
            places = dict(zip(listed, range(len(listed)), strict=True))
            new = np.array([place for row, place in places.items() if row not in known])
            readings = self._of_rows(annotation.observation.context.types.take(tokens[new]), tags[new], rows[new])
            for row, tests in zip(rows[new].tolist(), self._test(readings), strict=True):
                known[row] = self._alone.setdefault(tests, frozenset([tests]))
        return list(map(known.__getitem__, listed))

    def listed(self, hits: Hits, word_type: int) -> list[WordReading]:
        """The dictionaries' readings that have a tag of the model."""
        return [
            WordReading(word_type, self._tags[msd], lemma)
            for lemma, description in best_fitting(hits.readings(word_type))
            for msd in description.msds or (description.pos,)
            if msd in self._tags
        ]

    def tests(self, readings: Sequence[WordReading]) -> list[int]:
        """Which of the rules' tests each reading passes."""
        if new := list(set(readings).difference(self._tests)):
            self._tests.update(zip(new, self._test(new), strict=True))
        return list(map(self._tests.__getitem__, readings))

    def settled_type(self, reading: WordReading, others: Sequence[int]) -> int:
        """A type of the word that has this reading's lemma, for its tag and for the `others`."""
        hits, dictionaries = self._types.hits, self._types.analyser.dictionaries
        msds = tuple(self._msds[tag] for tag in sorted({reading.tag, *others}))
        source = self._source(hits, reading) or Description(self._table.words.tags[reading.tag].pos, (), (), ())
        listed = hits.readings(reading.word_type)
        origin = max([match & Match.USER for lemma, _, match in listed if lemma == reading.lemma], default=0)
        rows = [(reading.lemma, source._replace(msds=msds), int(origin | Match.PRIORITY))]
        for lemma, description, match in listed:
            if rest := tuple(msd for msd in description.msds if msd not in msds):
                rows.append((lemma, description._replace(msds=rest), match))
        lemmas, descriptions, matches = zip(*rows, strict=True)
        numbers = dictionaries.numbers(descriptions)
        own = Hits(bounds([len(rows)]), numbers, np.array(matches, np.uint8), list(lemmas), hits.descriptions)
        return self._types.variant(reading.word_type, own)

    def _test(self, readings: Sequence[WordReading]) -> list[int]:
        if not self._rules:
            return [0] * len(readings)
        hits, family = self._types.hits, self._types.analyser.dictionaries.family
        words, described = [self._types.words[each.word_type] for each in readings], []
        for word, each in zip(words, readings, strict=True):
            source = self._source(hits, each)
            description = one_reading(word, each.lemma, self._msds[each.tag], source, family)
            described.append((each.lemma, description, source is not None))
        return self._rules.tests(words, described)

    def _source(self, hits: Hits, reading: WordReading) -> Description | None:
        return hits.entry_of(reading.word_type, reading.lemma, self._msds[reading.tag])

    def _of_rows(self, types: Array, tags: Array, rows: Array) -> list[WordReading]:
        lemmas = fold.each(fold.latin, pick(self._table.words.lemma, rows))
        return list(map(WordReading, types.tolist(), tags.tolist(), lemmas))

    def _rows(self, annotation: Annotation, tokens: Array, tags: Array) -> Array:
        types, rows = annotation.observation.context.types.take(tokens), np.empty(len(tags), np.int32)
        for lang, own in annotation.given.languages.items():
            chosen = own if isinstance(own, slice) else own[tokens]
            rows[chosen] = self._table.number(types[chosen], tags[chosen], self._dialects[lang], lang)
        return rows
