"""From raw or tagged text to the matcher's input, for `locate`. Each distinct token is described once."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from hybridtag.core.archive import Archive
from hybridtag.core.arrays import Array, Growing, code_points
from hybridtag.core.batch import Tokens
from hybridtag.core.hashing import KeyTable, span_keys
from hybridtag.grammar.letters import AlphabetLetters, Letters
from hybridtag.grammar.match.recognizer import Recognizer
from hybridtag.grammar.match.text_automaton import LINE_BREAK, Extras, TextAutomaton
from hybridtag.grammar.patterns import KNOWN
from hybridtag.grammar.symbols import TAG_MARKER
from hybridtag.grammar.unitex_tags import read_tag
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import CompoundHits, Description, Entry, Match, Priority
from hybridtag.text import fold
from hybridtag.text.alphabets import TAG
from hybridtag.text.tokenizer import Tokenizer

MAX_TYPES = 300_000  # remembered from one window of text to the next


class Resources(NamedTuple):
    """How a text is cut and looked up."""

    letters: Letters
    tokenizer: Tokenizer | None  # None with an alphabet
    dictionaries: Dictionaries
    morphemes: Dictionaries  # for morphological mode


class TokenReadings(NamedTuple):
    """An entry that a dictionary graph made for a stretch of the text."""

    start: int
    end: int
    entry: Entry
    priority: Priority


class Scan(NamedTuple):
    starts: Array  # [tokens] offsets
    ends: Array
    lattice: TextAutomaton


class _Cut(NamedTuple):
    starts: Array
    ends: Array
    types: Array
    glued: Array
    sentences: Array
    compounds: CompoundHits


class Scanner:
    def __init__(self, archive: Archive, resources: Resources) -> None:
        self.recognizer = Recognizer(archive, resources.dictionaries, resources.letters, resources.morphemes)
        self._resources = resources
        self._labels = {written for written, _ in archive.meta["labels"]}
        self._in_compounds: set[str] = set()
        self._forget()

    def learn_compounds(self, text: str) -> None:
        """To Unitex, a word that some compound of the text holds is nowhere unknown."""
        cut = self._cut(text)
        exact = cut.compounds.match & (Match.CASE | Match.DIACRITICS) == 0
        for start, end in zip(cut.compounds.starts[exact].tolist(), cut.compounds.ends[exact].tolist(), strict=True):
            self._in_compounds.update(self._forms[number] for number in cut.types[start:end].tolist())

    def scan(self, text: str, found: Sequence[TokenReadings] = ()) -> Scan:
        cut = self._cut(text)
        self._describe(self._forms[len(self._readings) :])
        types, rows, extras = cut.types, self._rows.view, self._compounds(text, cut)
        if found:
            types, rows, extras = self._add_entries(cut, found, extras, partial(self._form, text, cut))
        sentences = cut.sentences if self._resources.tokenizer else cut.sentences[:0]
        return self._lay_out(text, Tokens(cut.starts, cut.ends, sentences), cut.glued, rows, types, extras)

    def _form(self, text: str, cut: _Cut, first: int, last: int) -> str:
        return " ".join(self._resources.letters.fold(text[cut.starts[first] : cut.ends[last - 1]]).split())

    def _compounds(self, text: str, cut: _Cut) -> Extras:
        starts, ends, *_ = cut.compounds
        rows = self.recognizer.compound_rows(cut.compounds, lambda row: self._form(text, cut, starts[row], ends[row]))
        return Extras(starts, ends, rows)

    def _lay_out(self, text: str, tokens: Tokens, glued: Array, rows: Array, types: Array, extras: Extras) -> Scan:
        gaps = glued.astype(np.uint8)
        after_breaks = np.searchsorted(tokens.starts, np.flatnonzero(code_points(text) == ord("\n")))
        gaps[after_breaks[after_breaks < len(gaps)]] = LINE_BREAK
        return Scan(tokens.starts, tokens.ends, self.recognizer.lay_out(rows, types, gaps, tokens.sentences, extras))

    def _rows_of(self, types: Array) -> Array:
        self._describe(self._forms[len(self._readings) :])
        rows: Array = self._rows.view[types]
        return rows

    def _forget(self) -> None:
        self._numbers = KeyTable()
        self._forms: list[str] = []
        self._readings: list[int] = []
        self._keys = Growing(np.int32, self._resources.dictionaries.compound_keys([]).shape[1])
        self._rows = Growing(np.int32, 2)

    def _cut(self, text: str) -> _Cut:
        letters, tokenizer, *_ = self._resources
        if tokenizer:
            return self._read(text, *cut_around_tags(text, tokenizer))
        assert isinstance(letters, AlphabetLetters)
        starts, ends = letters.alphabet.cut(text)
        return self._read(text, starts, ends, np.array([0, len(starts)], np.int32))

    def _read(self, text: str, starts: Array, ends: Array, sentences: Array) -> _Cut:
        if len(self._forms) > MAX_TYPES:
            self._forget()
        types, glued = self._number(text, starts, ends), glued_tokens(starts, ends)
        compounds = self._resources.dictionaries.compounds(self._keys.view, types, glued, sentences)
        return _Cut(starts, ends, types, glued, sentences, compounds)

    def _number(self, text: str, starts: Array, ends: Array) -> Array:
        types, new = self._numbers.add(span_keys(code_points(text), starts, ends))
        forms = [text[start:end] for start, end in zip(starts[new].tolist(), ends[new].tolist(), strict=True)]
        self._forms += forms
        self._keys.extend(self._resources.dictionaries.compound_keys(fold.each(fold.latin, forms)))
        return types

    def _describe(self, forms: list[str]) -> None:
        letters, describer = self._resources.letters, self.recognizer.describer
        words = fold.each(letters.fold, forms)
        readings = self._look_up(words)
        tags = {index: read_tag(word) for index, word in enumerate(words) if word[:1] == "{" != word}
        for index, entry in tags.items():
            words[index], readings[index] = (entry.form, self._reading(entry, TAG_MARKER)) if entry else ("", 0)
        self._readings += readings
        if self._in_compounds:
            readings = [each | KNOWN * (form in self._in_compounds) for each, form in zip(readings, forms, strict=True)]
        results = describer.tokens(words, readings)
        for index, entry in tags.items():
            words[index] = ""  # a tag has no pieces
            if entry is None:
                results[index] = describer.sentence_token if forms[index] == "{S}" else 0
            elif not entry.codes and (label := ".".join((entry.pos, *entry.markers))) in self._labels:
                results[index] = describer.label(label) | results[index] & describer.graph_tests
            elif "NE" in entry.markers[:-1]:  # as `--to unitex` writes an entity
                results[index] |= describer.entity(entry.markers[entry.markers.index("NE") + 1])
        self._rows.extend(self.recognizer.rows(words, results))

    def _look_up(self, words: list[str]) -> list[int]:
        letters, _, dictionaries, _ = self._resources
        latin = fold.each(fold.latin, words)
        readings = self.recognizer.readings(dictionaries.lookup(latin))
        if isinstance(letters, AlphabetLetters):
            indices = [index for index, word in enumerate(words) if not letters.odd_capitals.isdisjoint(word)]
            for index, found in zip(indices, dictionaries.readings([latin[each] for each in indices]), strict=True):
                for reading in found:
                    if letters.fits(reading.entry.form, words[index]):
                        readings[index] |= self._reading(reading.entry)
        return readings

    def _reading(self, entry: Entry, *markers: str) -> int:
        description = Description(entry.pos, (*entry.markers, *markers), entry.codes, ())
        is_compound = len(entry.form) > 1 and not entry.form.isalpha()
        return self.recognizer.describer.patterns.of_reading(description, fold.latin(entry.lemma), is_compound)

    def _add_entries(
        self, cut: _Cut, found: Sequence[TokenReadings], extras: Extras, form: Callable[[int, int], str]
    ) -> tuple[Array, Array, Extras]:
        """Give a token with a graph's entry a type of its own, and make a compound of a longer entry."""
        describer = self.recognizer.describer
        readings: dict[tuple[int, int], int] = {}
        levels = dict.fromkeys(zip(extras.starts.tolist(), extras.ends.tolist(), strict=True), Priority.NORMAL)
        found = sorted(found, key=lambda each: -each.priority)
        spans = cut.starts.searchsorted([(each.start, each.end) for each in found]).tolist()
        for (_, _, entry, priority), span in zip(found, map(tuple, spans), strict=True):
            known = self._readings[cut.types[span[0]]] if span[1] - span[0] == 1 else 0
            if known:
                levels.setdefault(span, Priority.NORMAL)
            if priority >= levels.get(span, priority):
                levels[span] = priority
                readings[span] = readings.get(span, known * (priority != Priority.HIGH)) | self._reading(entry)
        simple = [span for span in readings if span[1] - span[0] == 1]
        words = [form(*span) for span in simple]
        rows = self.recognizer.rows(words, describer.tokens(words, [readings.pop(span) for span in simple]))
        types = cut.types.copy()
        types[[start for start, _ in simple]] = np.arange(len(simple)) + len(self._rows)
        results = describer.apply_filters([form(*span) for span in readings], list(readings.values()))
        units = [unit for unit in zip(*extras, strict=True) if levels[unit[:2]] != Priority.HIGH]
        units += [(*span, self.recognizer.store((result,))) for span, result in zip(readings, results, strict=True)]
        extras = Extras(*np.array(units, np.int32).reshape(-1, 3).T.copy())
        return types, np.concatenate([self._rows.view, rows]), extras


def glued_tokens(starts: Array, ends: Array) -> Array:
    """Whether no space stands before each token."""
    glued = np.zeros(len(starts), np.bool_)
    glued[1:] = starts[1:] == ends[:-1]
    return glued


def cut_around_tags(text: str, tokenizer: Tokenizer) -> tuple[Array, Array, Array]:
    """Our tokens, where a tag is one token and `{S}` ends a sentence. The tokeniser sees a word for each tag."""
    tags = []

    def stand_in(found: re.Match[str]) -> str:
        if found[0] == "{S}":
            return "\n\n "
        tags.append(found.span())
        first = next((char for char in found[0] if char.isalnum()), "x")
        return (" Xxxx" if first.isupper() else " xxxx")[: len(found[0]) - 1].ljust(len(found[0]))

    starts, ends, sentences = tokenizer.cut(TAG.sub(stand_in, text) if "{" in text else text)
    if tags:
        extents = np.array(tags, np.int32).T
        tokens = starts.searchsorted(extents[0])
        starts[tokens], ends[tokens] = extents
    return starts, ends, sentences
