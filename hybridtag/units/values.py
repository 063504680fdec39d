"""The values of entities: a value grammar reads an entity's text from end to end, and its outputs give the value."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from hybridtag.core.archive import Archive
from hybridtag.core.arrays import pick
from hybridtag.core.batch import Spans, Tokens
from hybridtag.core.span_columns import flat_places, some, span_texts, type_numbers
from hybridtag.grammar import layout as at
from hybridtag.grammar.match.recognizer import Recognizer
from hybridtag.grammar.symbols import Do
from hybridtag.grammar.value_outputs import output_words, value_of
from hybridtag.lexicon.dictionaries import VALUES, Dictionaries
from hybridtag.text import fold

_MAX_LENGTH = 300  # characters of an entity that has a value
_MAX_STEPS = 20_000  # of one reading; a grammar that needs more gives no value
_MAX_CACHED = 30_000

_PIECE = re.compile(r"[^\W\d_]+|\d+|\S")
_ALWAYS, _GLUED, _SPACED, _EDGE = (1 << flag for flag in (at.ALWAYS, at.GLUED, at.SPACED, at.EDGE))


class ValueFinder:
    """All value grammars of a tagger. They are opened when a value is first asked for."""

    def __init__(self, dictionaries: Dictionaries) -> None:
        self._dictionaries = dictionaries
        self._known: dict[tuple[str, str], str | None] = {}

    @cached_property
    def _grammars(self) -> list["_ValueGrammar"]:
        """The users' come first."""
        archives = [archive for lexicon in self._dictionaries.lexicons for archive in lexicon.archives(VALUES)]
        return [_ValueGrammar(archive, self._dictionaries) for archive in archives]

    @cached_property
    def _types(self) -> tuple[str, ...]:
        return tuple(name for grammar in self._grammars for name in grammar.types)

    def of_spans(self, text: str, tokens: Tokens, matches: Sequence[Spans], spans: Spans) -> list[str | None]:
        """The grammars' `matches` give the subtypes, which tell `8 sati` on the clock from a duration."""
        values: list[str | None] = [None] * len(spans.starts)
        wanted = (type_numbers(tuple(spans.names), self._types)[spans.labels] >= 0).nonzero()[0]
        if not len(wanted):
            return values
        spans = some(spans, wanted)
        labels, texts = pick(spans.names, spans.labels), span_texts(text, tokens, spans)
        for layer in matches:
            layer = layer.within(spans.starts.item(0), spans.ends.item(-1))
            places = flat_places(spans, layer)
            for place, label in zip(places[places >= 0].tolist(), layer.labels[places >= 0].tolist(), strict=True):
                labels[place] = layer.names[label]
        new = " ".join([key[0][:_MAX_LENGTH] for key in zip(texts, labels, strict=True) if key not in self._known])
        for grammar in self._grammars if new else ():
            grammar.learn(_PIECE.findall(fold.latin(new)))
        for row, value in zip(wanted.tolist(), map(self.of_text, texts, labels), strict=True):
            values[row] = value
        return values

    def of_text(self, text: str, label: str) -> str | None:
        if len(text) > _MAX_LENGTH:
            return None
        value = self._known.get((text, label), "")
        if value == "":
            if len(self._known) > _MAX_CACHED:
                self._known.clear()
            latin = fold.latin(text)
            value = next(filter(None, (grammar.read(latin, label) for grammar in self._grammars)), None)
            self._known[text, label] = value
        return value


class _Piece(NamedTuple):
    """A run of letters or of digits, a part of a word, or another character, with the tests that it passes."""

    text: str
    bits: int


class _Move(NamedTuple):
    """An arc of the compiled grammar. The columns are described in grammar/layout.py."""

    test: int  # as a bit
    kind: int
    argument: int
    target: int
    label: str  # that it opens
    outputs: list[str]


_Path = tuple[tuple[str, int], ...]  # its outputs, each with the number of the last run that was read before it


class _ValueGrammar:
    """One compiled grammar. The tagger's matcher is no use here: it follows one path, and reads whole tokens."""

    def __init__(self, archive: Archive, dictionaries: Dictionaries) -> None:
        self._recognizer, self._dictionaries = Recognizer(archive, dictionaries), dictionaries
        self._actions, names = archive.meta["actions"], self._recognizer.names
        self.types = {name.partition(".")[0] for name in names}
        stages = self._recognizer.stages[:, [at.START, at.LABEL]].tolist()
        self._starts = [(start, names[label] if label >= 0 else "") for start, label in stages]
        self._literals = {fold.bare(text.lower()) for group in archive.meta["literals"].values() for text in group}
        self._pieces = {"": [_Piece("", 0)]}
        self._moves: dict[int, list[_Move]] = {}
        self._passing: dict[tuple[int, int], list[_Move]] = {}
        self._by_shape: dict[tuple[object, ...], set[_Path]] = {}

    def read(self, text: str, label: str) -> str | None:
        """The value on which all paths that make sense agree."""
        if len(self._pieces) + len(self._passing) + len(self._by_shape) > _MAX_CACHED:
            self._pieces, self._passing, self._by_shape = {"": self._pieces[""]}, {}, {}
        runs = []
        for word in text.split():
            runs += [(run, _GLUED if index else _SPACED) for index, run in enumerate(_PIECE.findall(word))]
        runs.append(("", _SPACED))
        # Texts whose runs pass the same tests have the same paths, unless a run may be read in parts.
        shape = (label, *[(run if len(cut := self._cut(run)) > 1 else cut[0].bits, gap) for run, gap in runs])
        if (paths := self._by_shape.get(shape)) is None:
            starts, steps = [start for start, own in self._starts if _is_akin(own, label)], iter(range(_MAX_STEPS))
            paths = {path for start in starts for path in self._paths(start, runs, 0, 0, label, steps)}
            paths = self._by_shape[shape] = paths if next(steps, None) is not None else set()
        values = {value_of([(word, runs[run][0]) for word, run in path]) for path in paths} - {None}
        return values.pop() if len(values) == 1 else None

    def _paths(
        self, start: int, runs: list[tuple[str, int]], run: int, offset: int, label: str, steps: Iterator[int]
    ) -> Iterator[_Path]:
        """The outputs of each path from an offset in one of the runs. Inside a word, only `~` leads on."""
        pending: list[tuple[int, int, int, bool, int, _Path]] = [(start, run, offset, True, 0, ())]
        while pending and next(steps, None) is not None:
            state, run, offset, may_read, last, outputs = pending.pop()  # `last` has the previous piece's tests
            word, gap = runs[run]
            pieces = self._cut(word[offset:])
            whole = pieces[0].bits | _ALWAYS | (_GLUED if offset else gap) | (0 if word else _EDGE)
            for piece in pieces if may_read else ():
                for move in self._passed(state, piece.bits):
                    if move.kind == at.READ:
                        there = (run + 1, 0, True) if piece is pieces[0] else (run, offset + len(piece.text), False)
                        pending.append((move.target, *there, piece.bits, outputs))
            for piece in pieces[1:]:
                whole |= piece.bits & self._recognizer.describer.guards
            for test, kind, argument, target, opened, words in self._passed(state, whole):
                if kind == at.ACCEPT:
                    yield outputs
                    continue
                if kind in (at.AHEAD, at.NOT_AHEAD):
                    paths = self._paths(argument, runs, run, offset, label, steps) if argument >= 0 else iter(())
                    is_open = (next(paths, None) is not None) == (kind == at.AHEAD)
                elif kind in (at.IF, at.UNLESS, at.NOT_BEHIND):
                    is_open = (last if kind == at.NOT_BEHIND else pieces[0].bits) >> argument & 1 == (kind == at.IF)
                else:
                    is_open = kind != at.READ and _is_akin(opened, label)
                if is_open:
                    written = (*outputs, *[(each, run - (not offset)) for each in words]) if words else outputs
                    pending.append((target, run, offset, may_read or test == _GLUED, last, written))

    def learn(self, words: Sequence[str]) -> None:
        """Cut these words, and test their pieces. Many at once are faster."""
        if not (new := [word for word in dict.fromkeys(words) if word not in self._pieces]):
            return
        cuts = [[word, *self._literal_starts(word)] for word in new]
        found = self._recognizer.readings(self._dictionaries.lookup(new))
        readings = [
            own * (not at and cut[0].isalpha()) for own, cut in zip(found, cuts, strict=True) for at in range(len(cut))
        ]
        bits = iter(self._recognizer.describer.tokens([text for cut in cuts for text in cut], readings))
        self._pieces.update({cut[0]: [_Piece(text, next(bits)) for text in cut] for cut in cuts})

    def _literal_starts(self, word: str) -> list[str]:
        ends = range(1, len(word)) if word.isalpha() or not word.isascii() else ()
        return [word[:end] for end in ends if fold.bare(word[:end].lower()) in self._literals]

    def _cut(self, word: str) -> list[_Piece]:
        """The word, and then the literals that it starts with."""
        if word not in self._pieces:
            self.learn([word])
        return self._pieces[word]

    def _passed(self, state: int, bits: int) -> list[_Move]:
        if (moves := self._passing.get((state, bits))) is None:
            if state not in self._moves:
                self._moves[state] = list(self._leaving(state))
            moves = self._passing[state, bits] = [move for move in self._moves[state] if move.test & bits]
        return moves

    def _leaving(self, arc: int) -> Iterator[_Move]:
        while arc >= 0:
            row = self._recognizer.arcs[arc].tolist()
            action, text = self._actions[row[at.ARGUMENT]] if row[at.KIND] == at.STEP else ("", "")
            yield _Move(
                abs(row[at.BIT]) << 64 * row[at.WORD],
                row[at.KIND],
                row[at.ARGUMENT],
                row[at.TARGET],
                text if action == Do.OPEN else "",
                output_words(text) if action == Do.VALUE else [],
            )
            arc = row[at.NEXT]


def _is_akin(own: str, label: str) -> bool:
    """Whether a rule for the label `own`, or for any if that is empty, reads an entity with `label`."""
    return not own or f"{own}.".startswith(f"{label}.") or label.startswith(f"{own}.")
