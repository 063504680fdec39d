"""Unitex's angle brackets: lexical masks, meta symbols and filters. Both notations write them alike."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hybridtag.grammar import filters
from hybridtag.grammar.letters import Letters
from hybridtag.grammar.symbols import (
    COMPOUND_MARKER,
    ENTRY,
    EXIT,
    SIMPLE_MARKER,
    TAG_MARKER,
    Action,
    Atom,
    Do,
    Is,
    Nested,
    Place,
    TransitionNetwork,
    Use,
)
from hybridtag.lexicon.formats.dela import unescape
from hybridtag.tagsets.msd import FAMILIES, inventory
from hybridtag.text import fold

# A mask, a filter, or both.
_FILTER = r"<<(?:\\.|[^\\])*?>>(?:_[a-z]+_)?"
ANGLES = rf"{_FILTER}|<(?:\\.|[^\\>])*>(?:{_FILTER})?"
SENTENCE = Atom(Is.SHAPE, "S")

_PARTS = re.compile(r"(?:<(?!<)(!?)((?:\\.|[^\\>])*)>)?(?:<<(.*)>>(?:_([a-z]+)_)?)?", re.DOTALL)
_FIELDS = re.compile(r"(?:((?:\\.|[^\\,.])*),)?(?:((?:\\.|[^\\.])*)(?:\.|(?(1)$|(?!))))?(.*)", re.DOTALL)
_SHAPES = {"WORD": "MOT", "LETTER": "MOT", "LOWER": "MIN", "UPPER": "MAJ", "FIRST": "PRE"}
_SHAPES |= {name: name for name in ("MOT", "MIN", "MAJ", "PRE", "NB", "PNC", "TOKEN")}
_SCOPES = {"DIC": [], "TDIC": [TAG_MARKER], "SDIC": [SIMPLE_MARKER], "CDIC": [COMPOUND_MARKER]}
# These are never read as lemmas: `<A>` is not the letter.
_PARTS_OF_SPEECH = {"N", "V", "A", "ADJ", "ADV", "DET", "PRO", "PRON", "NUM", "PREP", "CONJ", "PAR", "INT", "ABB", "X"}


class Syntax(NamedTuple):
    """How sources are read."""

    encoding: str = "utf-8"
    negation: str = "~"  # `-` in old graphs
    letters: Letters = Letters()
    on_missing: Callable[[str], None] | None = None  # takes the warning for a missing subgraph, which is no error then


def read_angles(text: str, place: Place, syntax: Syntax, single_digits: bool) -> list[Atom | Action | Nested]:
    """The symbols for something that matches `ANGLES`. With `single_digits`, each digit is a token."""
    parts = _PARTS.fullmatch(text)
    if not parts or parts[2] == "" or parts[3] == "":
        raise place.error(f"{text} is empty: write a mask such as <N>, or \\< for the character")
    negated, body, posix, options = parts.groups()
    patterns = () if posix is None else (_filter(syntax.letters.fold(posix), options or "", place),)
    name = "TOKEN" if body is None else _SHAPES.get(body, body)
    if name in ("E", "^", "NB", "PNC", "TOKEN") and negated:
        raise place.error(f"{text} cannot be negated: use a negative context")
    if patterns and (name in ("E", "^") or (name == "NB" and single_digits)):
        raise place.error(f"<{name}> cannot take a filter")
    if name in ("E", "^"):
        return [Action(Do.NEWLINE)] if name == "^" else []
    if name == "NB" and single_digits:
        return [Nested(Use.CALL, _adjacent_digits())]
    if name in _SHAPES or (name == "DIC" and negated):
        return [Atom(Is.SHAPE, (negated or "") + name, patterns)]
    mask = read_mask(body, place, syntax)
    if negated and mask.filters:
        raise place.error(f"{text} cannot be negated: use a negative context")
    return [mask._replace(kind=Is.NOT_MASK if negated else Is.MASK, filters=mask.filters + patterns)]


def read_mask(body: str, place: Place, syntax: Syntax) -> Atom:
    """`form,lemma.POS+Marker~Marker:code:code`, where most parts may be left out."""
    fields = _FIELDS.fullmatch(body)
    assert fields
    form, lemma, grammar = fields.groups()
    sign = syntax.negation
    items = re.findall(rf"(^|[+:{sign}])((?:\\.|[^\\+:{sign}])*)", grammar)
    if grammar[:1] in ("+", ":", sign):
        items = items[1:]
    if not (lemma or grammar or form) or (grammar and not all(name for _, name in items)):
        raise place.error(f"<{body}> has an empty part: write <lemma.POS+Marker:code>")
    features = [(mark, name) for mark, name in items if mark != ":" and name]
    codes = tuple(unescape(name) for mark, name in items if mark == ":")
    if any(mark != ":" for mark, _ in items[len(features) :] if grammar):
        raise place.error(f"<{body}> has a marker after a code: write <POS+Marker:code>")
    for mark, name in features:
        _check_feature(name, bool(mark) or lemma is not None, body, place)
    required = [unescape(name) for mark, name in features if mark != sign]
    forbidden = tuple(unescape(name) for mark, name in features if mark == sign)
    if both := set(required).intersection(forbidden):
        raise place.error(f"<{body}> both demands and forbids {min(both)}, so it can never match")
    patterns = [_filter("^" + re.escape(syntax.letters.fold(unescape(form))) + "$", "", place)] if form else []
    either = ""
    if required and required[0] in _SCOPES:
        required[:1] = _SCOPES[required[0]]
    elif required and required[0] in _SHAPES and lemma is None:
        raise place.error(f"<{required[0]}> takes no marker or code: put the second test in a right context")
    elif lemma is None and not items[0][0] and required[0] not in _PARTS_OF_SPEECH:
        either = required.pop(0)
    lemma = fold.latin(unescape(lemma or form or ""))
    return Atom(Is.MASK, either, tuple(patterns), lemma, tuple(required), forbidden, codes)


def _check_feature(name: str, is_code: bool, body: str, place: Place) -> None:
    """Refuse what would be read as a code that no dictionary has."""
    key = re.sub(r"\\.", "_", name).partition("=")[0]
    if "-" in key and any(msd.startswith(key) for family in FAMILIES for msd in inventory(family)):
        return
    if "-" in key and (is_code or key.partition("-")[0] in _PARTS_OF_SPEECH):
        raise place.error(f"<{body}> negates with '-': write '~', or give locate --negation minus for an old graph")
    if "~" in key:
        raise place.error(f"<{body}> negates with '~': leave out --negation minus")
    if key != key.strip() or (is_code and re.search(r"[\s.,<|]", key)):
        raise place.error(f"<{body}> has the impossible code '{name}': write <lemma.POS+Marker:code>, without spaces")


@cache
def _translated(posix: str, exact_case: bool) -> str:
    return filters.translate(posix, exact_case)


def _filter(posix: str, options: str, place: Place) -> str:
    if options not in ("", "f"):
        raise place.error(f"the filter option _{options}_ is not supported: only _f_ is")
    try:
        return _translated(posix, options == "f")
    except ValueError as error:
        raise place.error(f"the filter <<{posix}>> is not a regular expression: {error}") from error


@cache
def _adjacent_digits() -> TransitionNetwork:
    place = Place(Path("<NB>"))
    digit, glue = Atom(Is.SHAPE, "NB"), Action(Do.GLUE)
    more, number = TransitionNetwork(place), TransitionNetwork(place)
    more.add(ENTRY, [glue, digit], EXIT, place)
    inside = number.state()
    number.add(ENTRY, [digit], inside, place)
    number.add(inside, [glue, digit], inside, place)
    number.add(inside, [Nested(Use.NOT_AHEAD, more)], EXIT, place)
    return number
