"""What both notations are read into: networks whose arcs test a token, act, or stand for another network."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from hybridtag.errors import GrammarError

ENTRY, EXIT = 0, 1
MAX_REPEAT = 100
MAX_DEPTH = 60  # of subgraphs or rules that call each other
# Markers that no dictionary writes: a reading is that of a tag, of a simple word, of a compound.
TAG_MARKER, SIMPLE_MARKER, COMPOUND_MARKER = "<TDIC>", "<SDIC>", "<CDIC>"
LEMMA_SIGN = "<LEMMA>"  # starts a forbidden item that is a lemma


class Place(NamedTuple):
    path: Path
    line: int | None = None
    box: int | None = None

    def error(self, message: str) -> GrammarError:
        return GrammarError(message if self.box is None else f"box {self.box}: {message}", self.path, self.line)


def check_repeat(least: int, most: int | None, place: Place) -> None:
    if not max(least, 1) <= (MAX_REPEAT if most is None else most) <= MAX_REPEAT:
        raise place.error(f"a repetition needs a range from low to high, between 0 and {MAX_REPEAT}")


class Is(StrEnum):
    """The kinds of test."""

    LITERAL = "literal"
    EXACT = "exact"  # a literal in exactly this case
    SHAPE = "shape"  # `text` names a meta symbol
    MASK = "mask"  # `text` is a name that may be a lemma or a code
    NOT_MASK = "not-mask"
    LABEL = "label"  # a span of an earlier stage
    MORPHEMES = "morphemes"  # `text` is "region source target": the token leads a region from state to state


class Atom(NamedTuple):
    """One test of a token, compound or span."""

    kind: str
    text: str = ""
    filters: tuple[str, ...] = ()  # Python patterns, made by `filters.translate`
    lemma: str = ""
    required: tuple[str, ...] = ()
    forbidden: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, fields: Sequence[Any]) -> "Atom":
        kind, text, filters, lemma, *lists = fields
        return cls(kind, text, tuple(filters), lemma, *map(tuple, lists))


class Do(StrEnum):
    """The kinds of step that read no token."""

    GLUE = "glue"
    SPACE = "space"
    NEWLINE = "newline"
    LEFT = "left"  # ends the left context
    WEIGHT = "weight"
    OPEN = "open"  # a labelled span
    CLOSE = "close"
    WRITE = "write"  # an output that sticks to the previous token
    WRITE_AHEAD = "write-ahead"  # one that sticks to the next
    VALUE = "value"  # an output of a value grammar
    CAPTURE = "capture"
    END_CAPTURE = "end-capture"
    DIVERT = "divert"  # outputs go to a variable
    END_DIVERT = "end-divert"
    STORE = "store"  # the next mask's entry goes to a variable
    BEFORE_MORPHEMES = "before-morphemes"
    AFTER_MORPHEMES = "after-morphemes"
    IF = "if"  # the delimiters of an ELAG graph
    THEN = "then"


class Action(NamedTuple):
    kind: str
    text: str = ""


class Use(StrEnum):
    """The ways in which a network uses another."""

    CALL = "call"
    AHEAD = "ahead"
    NOT_AHEAD = "not-ahead"
    NOT_BEHIND = "not-behind"
    MORPHEMES = "morphemes"
    # In `[word = reading]` of a disambiguation rule: the reading, after `=` or `!=`, and then the word.
    HAS = "has"
    HAS_NOT = "has-not"
    WORD = "word"


class Nested(NamedTuple):
    kind: Use
    network: "TransitionNetwork"


Test = frozenset[Atom]  # passes if any atom does
Symbol = Test | Action | Nested


class Arc(NamedTuple):
    source: int
    symbol: Symbol | None
    target: int
    place: Place


class TransitionNetwork:
    """An automaton from `ENTRY` to `EXIT`."""

    def __init__(self, place: Place) -> None:
        self.place = place
        self.arcs: list[Arc] = []
        self.size = 2

    def state(self) -> int:
        self.size += 1
        return self.size - 1

    def add(self, source: int, symbols: Sequence[Symbol | Atom], target: int, place: Place) -> None:
        """Add a path through these symbols, which may be none."""
        if not symbols:
            self.arcs.append(Arc(source, None, target, place))
        for count, symbol in enumerate(symbols, 1):
            after = target if count == len(symbols) else self.state()
            self.arcs.append(Arc(source, frozenset([symbol]) if isinstance(symbol, Atom) else symbol, after, place))
            source = after


class CascadePass(NamedTuple):
    """One pass over the text, one disambiguation rule, or one value grammar."""

    name: str
    network: TransitionNetwork
    is_graph: bool  # a graph reads our tokens piece by piece too, as Unitex would cut them
    mode: str | None = None  # `merge` or `replace`, where a cascade file says so
    repeated: bool = False  # until nothing changes
    is_rule: bool = False
    is_value: bool = False  # it reads entities for their values
