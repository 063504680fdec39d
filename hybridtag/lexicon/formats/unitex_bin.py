"""Unitex's compiled dictionaries: an acyclic automaton over forms (`.bin`) and its records (`.inf`).

The classic, the newer and the `bin2` header are read. The whole automaton is checked and measured before the first
entry is produced.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from hybridtag.core.files import StrPath, plain_name, read_bytes, read_lines
from hybridtag.errors import LexiconError
from hybridtag.lexicon.entry import Entry
from hybridtag.lexicon.formats.dela import MAX_FORM, GrammaticalCodes, checked_words, split_grammar, unescape

MAX_BYTES = 1 << 28
MAX_ENTRIES = 25_000_000
MAX_CHARACTERS = 1_500_000_000  # in all the entries

_VARIABLE = 0
_WIDTHS = {0: 2, 1: 3, 2: 4, 3: _VARIABLE}
_ITEM = re.compile(r"((?:[^.,\\]|\\.)*+)\.((?:[^,\\]|\\.)++)(?:,|\Z)")
_RECIPE = re.compile(r"([0-9]{0,9})((?:[^ \\-]|\\.)*+)([ -]?)")
_WHOLE_RECIPE = re.compile(r"_([0-9]{0,9})(.*)")
_PIECES = re.compile("[ -]")


class _BinState(NamedTuple):
    record: str | None  # None unless final; empty in `bin2`
    arcs: list[tuple[str, str, int]]  # character, part of a record, target


def read_bin(path: StrPath, encoding: str = "utf-8") -> Iterator[Entry]:
    data = bytearray()
    for chunk in read_bytes(path):
        data += chunk
        if len(data) > MAX_BYTES:
            raise LexiconError(f"the file is larger than {MAX_BYTES >> 20} MB: build from its DELAF", path)
    records = _read_records(path, encoding) if bytes(data[:1]) in (b"\0", b"\1") else []
    try:
        automaton = _BinAutomaton(bytes(data), records)
        yield from _expand(automaton.checked_states(), automaton.root)
    except LexiconError as error:
        raise LexiconError(f"{error}; copy the dictionary again, or build from its DELAF", path) from error


def _read_records(path: StrPath, encoding: str) -> list[str]:
    name = plain_name(path)
    names = [name.with_suffix(suffix + Path(path).name[len(name.name) :]) for suffix in (".inf", ".INF")]
    inf = next((file for file in [*names, name.with_suffix(".inf")] if file.is_file()), None)
    if inf is None:
        raise LexiconError(f"{name.stem}.inf is missing: a .bin needs its .inf in the same folder", path)
    count, *records = list(read_lines(inf, encoding)) or [""]
    while records and not records[-1]:
        records.pop()
    if count.strip().zfill(10) != f"{len(records):010}":
        raise LexiconError(f"the first line does not count the {len(records)} records: copy the file again", inf, 1)
    return records


class _BinAutomaton:
    def __init__(self, data: bytes, records: list[str]):
        self._data, self._records = data, records
        self._at, self._unread = 0, len(data)
        if len(data) >= 6 and data[0] == 0:
            if int.from_bytes(data[:4]) != len(data):
                raise LexiconError("damaged: the size differs from the header's")
            self._format, self._widths, self.root = 0, [3, 2, 3], 4
        elif len(data) > 9 and (data[0], data[1]) in ((1, 0), (1, 1), (2, 2)) and max(data[2:5]) in _WIDTHS:
            self._format, self._widths = data[1], [_WIDTHS[code] for code in data[2:5]]
            self.root = int.from_bytes(data[5:9])
        else:
            raise LexiconError("not a dictionary compiled by Unitex")

    def checked_states(self) -> dict[int, _BinState]:
        """The states that the root reaches, by offset, if they make a dictionary within the limits."""
        states: dict[int, _BinState] = {}
        sizes: dict[int, tuple[int, int, int, int]] = {}  # below a state: forms, entries, characters, depth
        stack = [(self.root, False)]
        while stack:
            offset, leaving = stack.pop()
            if leaving:
                sizes[offset] = _measure(states[offset], sizes)
            elif offset not in states:
                state = states[offset] = self._state(offset)
                if state.record is None and not state.arcs and offset != self.root:
                    raise LexiconError("damaged: a path ends in no word")
                stack.append((offset, True))
                stack += [(target, False) for _, _, target in state.arcs]
            elif offset not in sizes:
                raise LexiconError("damaged: the automaton is cyclic")
        return states

    def _state(self, offset: int) -> _BinState:
        self._at = offset
        record_width, character_width, offset_width = self._widths
        if self._format == 0:
            head = self._number(2)
            final, count = head < 0x8000, head & 0x7FFF
        else:
            head = self._number(_VARIABLE)
            final, count = head % 2 == 1, head // 2
        record = "" if final else None
        if final and self._format != 2:
            number = self._number(record_width)
            if number >= len(self._records):
                raise LexiconError(f"record {number} is not in the .inf, which may belong to another .bin")
            record = self._records[number]
        arcs = []
        for _ in range(count):
            character, target, output = _text([self._number(character_width)]), self._number(offset_width), ""
            if self._format == 2:
                target, has_output = divmod(target, 2)
                output = _text(list(iter(lambda: self._number(character_width), 0))) if has_output else ""
            arcs.append((character, output, target))
        return _BinState(record, arcs)

    def _number(self, width: int) -> int:
        data, at = self._data, self._at
        if width != _VARIABLE:
            value = int.from_bytes(data[at : at + width])
        elif at >= len(data) or data[at] < 128:
            width, value = 1, data[at] if at < len(data) else 0
        else:
            width = (data[at] >> 5) - 2
            value = (data[at] & 31) + 32 * int.from_bytes(data[at + 1 : at + width], "little")
        self._at += width
        self._unread -= width
        if self._at > len(data) or self._unread < 0:
            raise LexiconError("damaged: its states overlap or lie beyond its end")
        return value


def _text(units: list[int]) -> str:
    if units and max(units) > 0xFFFF:
        raise LexiconError("damaged: a character is not UTF-16")
    return "".join(map(chr, units))


def _measure(state: _BinState, sizes: dict[int, tuple[int, int, int, int]]) -> tuple[int, int, int, int]:
    forms = entries = characters = depth = 0
    if state.record is not None:
        forms, entries, characters = 1, 1 + state.record.count(","), len(state.record)
    for _, output, target in state.arcs:
        below = sizes[target]
        added = below[1] + below[0] * output.count(",")
        forms, entries = forms + below[0], entries + added
        characters += below[2] + added + below[0] * len(output)
        depth = max(depth, below[3] + 1)
    if depth > MAX_FORM:
        raise LexiconError(f"a form is longer than {MAX_FORM:,} characters")
    if entries > MAX_ENTRIES or characters > MAX_CHARACTERS:
        raise LexiconError(f"it expands past the limit of {MAX_ENTRIES:,} entries or {MAX_CHARACTERS:,} characters")
    return forms, entries, characters, depth


def _expand(states: dict[int, _BinState], root: int) -> Iterator[Entry]:
    stack = [(root, "", "")]
    while stack:
        offset, form, output = stack.pop()
        record, arcs = states[offset]
        stack += [(target, form + character, output + more) for character, more, target in arcs]
        if record is not None:
            for recipe, grammar in _items(output + record):
                whole, lemma = checked_words(_pair_surrogates(form), _pair_surrogates(_lemma(form, recipe)))
                yield Entry(whole, lemma, *grammar)


def _pair_surrogates(text: str) -> str:
    if text.isprintable():
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


@lru_cache(maxsize=1 << 16)
def _items(record: str) -> list[tuple[str, GrammaticalCodes]]:
    items: list[tuple[str, GrammaticalCodes]] = []
    at = 0
    while at < len(record) or not items:
        item = _ITEM.match(record, at)
        if item is None or not (grammar := split_grammar(item[2]))[0] or not _pair_surrogates(item[2]).isprintable():
            raise LexiconError(f"damaged: {record[:40]!r} is not a record")
        items.append((item[1], grammar))
        at = item.end()
    return items


def _lemma(form: str, recipe: str) -> str:
    if not recipe:
        return form
    if recipe.startswith("__"):
        raise LexiconError("Semitic compression is not supported")
    steps = _steps(recipe)
    pieces = [form] if len(steps) == 1 else _PIECES.split(form)
    if len(pieces) != len(steps) or any(cut > len(piece) for piece, (cut, _) in zip(pieces, steps, strict=True)):
        raise LexiconError(
            f"the record {recipe[:40]!r} does not fit {form[:40]!r}: the .inf may belong to another .bin"
        )
    return "".join([piece[: len(piece) - cut] + ending for piece, (cut, ending) in zip(pieces, steps, strict=True)])


@lru_cache(maxsize=1 << 16)
def _steps(recipe: str) -> list[tuple[int, str]]:
    """For each piece of the form: how many characters to cut, and what to append."""
    if whole := _WHOLE_RECIPE.fullmatch(recipe):
        return [(int(whole[1] or 0), unescape(whole[2]))]
    steps = []
    for count, ending, separator in _RECIPE.findall(recipe):
        steps.append((int(count or 0), unescape(ending) + separator))
        if not separator:
            break
    return steps
