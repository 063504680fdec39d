"""The output of one path through a grammar: the text with outputs merged in, or the outputs alone."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, product

from hybridtag.grammar import box_outputs as outputs
from hybridtag.grammar import unitex_tags as tags
from hybridtag.grammar.compile.morphemes import MAX_ANALYSES, Morpheme, Region
from hybridtag.grammar.letters import Letters
from hybridtag.grammar.symbols import Action, Do

# An action, where the previous token ends, where the next one starts, and the entry to store if any.
Event = tuple[Action, int, int, Morpheme | None]

_BRACE = re.compile(r"(\\.|[{}])")
# The actions that move the output on, and whether they pass the space before the next token.
_MOVES: dict[str, bool] = dict.fromkeys([Do.WRITE_AHEAD, Do.OPEN, Do.SPACE, Do.NEWLINE], True)
_MOVES |= dict.fromkeys([Do.WRITE, Do.CLOSE], False)
_SPAN_ENDS = {Do.OPEN, Do.CLOSE}


def unfold_offset(raw: str, offset: int, letters: Letters) -> int:
    """Where an offset in the folded token lies in the token as written."""
    if len(letters.fold(raw)) == len(raw):
        return offset
    return max(size for size in range(len(raw) + 1) if len(letters.fold(raw[:size])) <= offset)


def expand_morphemes(
    events: Sequence[Event], text: str, regions: Sequence[Region], letters: Letters
) -> Iterator[list[Event]]:
    """The path once for each analysis of the tokens that it read by character. Raises OverflowError for too many."""
    choices: list[list[list[Event]]] = []
    start, combinations = 0, 1
    for event in events:
        action, end, ahead, _ = event
        if action.kind == Do.BEFORE_MORPHEMES:
            start = ahead
        elif action.kind == Do.AFTER_MORPHEMES:
            raw, (region, source, target) = text[start:end], map(int, action.text.split())
            choices.append([])
            for steps in regions[region].analyses(letters.fold(raw), source, target):
                offsets = [start + unfold_offset(raw, step.offset, letters) for step in steps]
                choices[-1].append([(step.action, at, at, step.entry) for step, at in zip(steps, offsets, strict=True)])
            combinations *= len(choices[-1])
        else:
            choices.append([[event]])
    if combinations > MAX_ANALYSES:
        raise OverflowError
    return ([event for events in choice for event in events] for choice in product(*choices))


@lru_cache(maxsize=4096)
def _cut_at_braces(markup: str) -> list[str]:
    return [part for part in _BRACE.split(markup) if part]


class Renderer:
    """With `nests_tags`, text that lands inside a tag's braces is escaped, so that the next stage can read the tag."""

    def __init__(self, text: str, merge: bool, nests_tags: bool) -> None:
        self._text, self._merge, self._nests_tags = text, merge, nests_tags
        self._buffers: list[list[str]] = []  # the output, and each tag that is open in it
        self._values: dict[str, str] = {}
        self._entries: dict[str, Morpheme] = {}
        self._diverted: dict[str, list[str]] = {}
        self._opened: dict[str, int] = {}
        self._has_variables = False

    def render(self, start: int, end: int, events: Iterable[Event]) -> tuple[int, int, int, str] | None:
        """The match's start, end, weight and output; or None if a test of a variable fails."""
        text, cursor, weight, merge = self._text, start, -1, self._merge
        buffers = self._buffers = [[]]
        if self._has_variables:
            self._values, self._entries, self._diverted, self._opened = {}, {}, {}, {}
            self._has_variables = False
        for (kind, argument), behind, ahead, entry in events:
            if kind in _MOVES:
                offset = ahead if _MOVES[kind] else behind
                if offset > cursor:
                    if merge:
                        self._add_text(text[cursor:offset])
                    cursor = offset
                if kind in _SPAN_ENDS:
                    self._add_markup("{" if kind == Do.OPEN else tags.closing(argument))
                elif argument and not self._write(argument):
                    return None
            elif kind == Do.LEFT:
                start = cursor = ahead
                buffers = self._buffers = [[]]
            elif kind == Do.WEIGHT:
                weight = int(argument)
            else:
                self._assign(kind, argument, behind, ahead, entry)
        if merge and end > cursor:
            self._add_text(text[cursor:end])
        return start, max(end, cursor), weight, "".join(chain(*buffers))

    def _assign(self, kind: str, variable: str, behind: int, ahead: int, entry: Morpheme | None) -> None:
        self._has_variables = True
        if kind == Do.CAPTURE:
            self._opened[variable] = ahead
        elif kind == Do.END_CAPTURE and variable in self._opened:
            self._values[variable] = self._text[self._opened[variable] : behind]
        elif kind == Do.DIVERT:
            self._diverted[variable] = []
        elif kind == Do.END_DIVERT and variable in self._diverted:
            self._values[variable] = "".join(self._diverted.pop(variable))
        elif kind == Do.STORE and entry:
            self._entries[variable] = entry

    def _write(self, argument: str) -> bool:
        """False if the output holds a test that fails."""
        for text, variable, command in outputs.parse(argument):
            if command in outputs.CONDITIONS:
                if not self._holds(variable, command, text):
                    return False
                continue
            if variable:
                text = self._value(variable, command) or ""
            if self._diverted:
                for collected in self._diverted.values():
                    collected.append(text)
            elif variable and not command.startswith("CODE"):
                self._add_text(text)
            else:
                self._add_markup(text)
        return True

    def _holds(self, variable: str, command: str, operand: str) -> bool:
        value = self._value(variable, "")
        if not operand:
            return (value is not None) == (command == "SET")
        other = operand[1:] if operand[0] == "#" else self._value(operand, "")
        return ((value or "") == (other or "")) == (command == "EQUAL")

    def _value(self, variable: str, field: str) -> str | None:
        if not field and variable in self._values:
            return self._values[variable]
        if variable not in self._entries:
            return None
        form, lemma, (pos, markers, codes, _) = self._entries[variable]
        fields = {"LEMMA": lemma, "CODE.GRAM": pos, "CODE.SEM": "+".join(markers), "CODE.FLEX": ":".join(codes)}
        return (fields | {"CODE": ":".join(["+".join([pos, *markers]), *codes])}).get(field, form)

    def _add_text(self, text: str) -> None:
        self._buffers[-1].append(tags.protect(text) if len(self._buffers) > 1 else text)

    def _add_markup(self, markup: str) -> None:
        if not self._nests_tags:
            self._buffers[0].append(markup)
            return
        for part in _cut_at_braces(markup):
            if part == "{":
                self._buffers.append([])
            self._buffers[-1].append(part)
            if part == "}" and len(self._buffers) > 1:
                self._add_text("".join(self._buffers.pop()))
