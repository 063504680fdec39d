"""The right-hand sides of rules in our notation."""

import re
from collections.abc import Callable, Iterator
from copy import copy
from typing import NamedTuple

from hybridtag.grammar.masks import ANGLES, SENTENCE, Syntax, read_angles
from hybridtag.grammar.symbols import (
    ENTRY,
    EXIT,
    MAX_DEPTH,
    Action,
    Atom,
    Do,
    Is,
    Nested,
    Place,
    TransitionNetwork,
    Use,
    check_repeat,
)
from hybridtag.grammar.value_outputs import check_output
from hybridtag.lexicon.formats.dela import unescape

MAX_LITERAL = 200

_LABEL = r"[\w%]+(?:[.-][\w%]+)*"
_WORD = re.compile(
    rf"""\s+|\#.*|(?P<word>\(\?<?[=!]|{ANGLES}|"(?:\\.|[^\\"])+"|'(?:\\.|[^\\'])+'|[@\[]{_LABEL}"""
    rf"""|:[\w%][\w%-]*(?:\([\w%+~=:,\s]*\))?|\{{S\}}|\{{=[^{{}}]+\}}|\{{\d{{1,9}}(?:,\d{{0,9}})?\}}"""
    rf"""|\[|!?=|[^\W_](?:[^\W_]|[-.'’\u0300-\u036f])*|[]()|?*+~_])|(?P<stray>.)"""
)
_REPEATS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_MARKS: dict[str, Atom | Action] = {"~": Action(Do.GLUE), "_": Action(Do.SPACE), "{S}": SENTENCE}
_CONTEXTS = {"(?=": Use.AHEAD, "(?!": Use.NOT_AHEAD, "(?<!": Use.NOT_BEHIND}
_DEMANDS = {"=": Use.HAS, "!=": Use.HAS_NOT}
_RUN = re.compile(r"[^\W\d_]+|\d+|.")


Rules = Callable[[str, str, Place], TransitionNetwork]  # from a name, a value for its parameter and the caller


class Word(NamedTuple):
    text: str
    place: Place


def cut_words(line: str, place: Place) -> Iterator[Word]:
    for match in _WORD.finditer(line):
        if stray := match["stray"]:
            raise place.error(f"unexpected {stray}: close what it opens, or quote it as '\\{stray}'")
        if match["word"]:
            yield Word(match["word"], place)


class Expression:
    """A recursive descent parser that adds one rule body to a network. Each step returns its last state."""

    def __init__(self, words: list[Word], network: TransitionNetwork, rule: Rules, syntax: Syntax) -> None:
        self._network, self._rule, self._syntax = network, rule, syntax
        self._words = [*_parted(words), Word("", words[-1].place)]
        self._at = self._depth = 0

    def parse(self) -> list[int]:
        """Add each alternative from `ENTRY`, and return their last states."""
        ends = self._alternatives(ENTRY)
        if self._next.text in _DEMANDS:
            raise self._next.place.error(f"unexpected {self._next.text}: quote it, or write [word = <mask>]")
        if self._next.text:
            raise self._next.place.error(f"{self._next.text} closes nothing")
        return ends

    @property
    def _next(self) -> Word:
        return self._words[self._at]

    def _take(self, text: str) -> bool:
        found = self._next.text == text
        self._at += found
        return found

    def _step(self, source: int, symbols: list[Atom | Action | Nested], place: Place) -> int:
        target = self._network.state()
        self._network.add(source, symbols, target, place)
        return target

    def _alternatives(self, source: int) -> list[int]:
        self._take("|")
        ends = [self._sequence(source)]
        while self._take("|"):
            ends.append(self._sequence(source))
        return ends

    def _sequence(self, source: int) -> int:
        first = self._at
        while self._next.text not in ("", "|", ")", "]", *_DEMANDS):
            source = self._repeated(source)
        if self._at == first:
            raise self._next.place.error("an alternative is empty: write <E> for the empty sequence")
        return source

    def _repeated(self, source: int) -> int:
        word = self._next
        if not self._is_repeated():
            return self._item(source)
        body = self._apart()
        end = body._item(ENTRY)
        body._network.add(end, [], EXIT, word.place)
        least, most = _repeat(self._words[body._at])
        self._at = body._at + 1
        call = Nested(Use.CALL, body._network)
        source = self._step(source, [call] * least, word.place)
        target = self._step(source, [], word.place)
        if most is None:
            self._network.add(source, [call], source, word.place)
        for _ in range((most or least) - least):
            source = self._step(source, [call], word.place)
            self._network.add(source, [], target, word.place)
        return target

    def _is_repeated(self) -> bool:
        """Whether a repetition sign follows the item that comes next."""
        at, depth = self._at, 0
        while self._words[at].text:
            depth += (self._words[at].text[0] in "([") - (self._words[at].text in ")]")
            at += 1
            if depth == 0:
                break
        return _is_repeat(self._words[at].text)

    def _apart(self) -> "Expression":
        """A parser that goes on from here, into a network of its own."""
        other = copy(self)
        other._network = TransitionNetwork(self._next.place)
        return other

    def _group(self, source: int, opener: Word) -> int:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise opener.place.error(f"brackets may nest {MAX_DEPTH} deep at most")
        target = self._network.state()
        for end in self._alternatives(source):
            self._network.add(end, [], target, opener.place)
        if not self._take("]" if opener.text[0] == "[" else ")"):
            raise opener.place.error(f"{opener.text} is never closed")
        self._depth -= 1
        return target

    def _item(self, source: int) -> int:
        text, place = word = self._next
        self._at += 1
        if _is_repeat(text):
            raise place.error(f"{text} has nothing to repeat: use brackets, or quote it")
        if text[0] in "<:@[" and "%" in text.partition("<<")[0]:
            raise place.error(f"{text} uses a parameter that its rule does not have")
        if text == "(":
            return self._group(source, word)
        if text[0] == "(":
            return self._context(source, word)
        if text == "[":
            return self._demand(source, word)
        if text[0] == "[":
            inside = self._group(self._step(source, [Action(Do.OPEN, text[1:])], place), word)
            return self._step(inside, [Action(Do.CLOSE, text[1:])], place)
        if text[0] == ":":
            name, _, values = text[1:].rstrip(")").partition("(")
            target = self._network.state()
            for value in values.split(","):
                called = self._rule(name, value.strip(), place)
                self._network.add(source, [Nested(Use.CALL, called)], target, place)
            return target
        if text[0] == "<":
            syntax = self._syntax
            return self._step(
                source, read_angles(text, place, syntax, single_digits=not syntax.letters.own_tokens), place
            )
        if text[0] == "@":
            return self._step(source, [Atom(Is.LABEL, text[1:])], place)
        if text.startswith("{="):
            check_output(text[2:-1], place)
            return self._step(source, [Action(Do.VALUE, text[2:-1])], place)
        if text in _MARKS:
            return self._step(source, [_MARKS[text]], place)
        literal = unescape(text[1:-1]) if text[0] in "\"'" else text
        return self._literal(source, literal, Is.EXACT if text[0] == '"' else Is.LITERAL, place)

    def _demand(self, source: int, opener: Word) -> int:
        """`[word = reading]` or `[word != reading]`, in a disambiguation rule."""
        if self._depth >= MAX_DEPTH:
            raise opener.place.error(f"brackets may nest {MAX_DEPTH} deep at most")
        word, sign = self._side()
        if sign not in _DEMANDS:
            raise opener.place.error("write [LABEL words] with no space after [, or in a rule [word = <mask>]")
        reading, closer = self._side()
        if closer != "]":
            raise opener.place.error("[ is never closed")
        return self._step(source, [Nested(_DEMANDS[sign], reading), Nested(Use.WORD, word)], opener.place)

    def _side(self) -> tuple[TransitionNetwork, str]:
        """One side of a demand, and the sign after it."""
        side = self._apart()
        side._depth += 1
        for end in side._alternatives(ENTRY):
            side._network.add(end, [], EXIT, self._next.place)
        self._at = side._at + bool(side._next.text)
        return side._network, side._next.text

    def _context(self, source: int, opener: Word) -> int:
        place = opener.place
        if opener.text == "(?<=":
            return self._step(self._group(source, opener), [Action(Do.LEFT)], place)
        body = self._apart()
        body._network.add(body._group(ENTRY, opener), [], EXIT, place)
        self._at = body._at
        return self._step(source, [Nested(_CONTEXTS[opener.text], body._network)], place)

    def _literal(self, source: int, text: str, kind: Is, place: Place) -> int:
        """Any run of a word's pieces may be one of our tokens: `d.o.o.` may come as one, three or six."""
        letters = self._syntax.letters
        if not text.strip() or len(text) > MAX_LITERAL:
            raise place.error(f"a literal holds 1 to {MAX_LITERAL} characters besides spaces; _ stands for a space")
        for word in letters.fold(text).split():
            pieces = _RUN.findall(word) if letters.own_tokens else letters.pieces(word)
            states = [source, *(self._network.state() for _ in pieces)]
            for start in range(len(pieces)):
                for end in range(start + 1, len(pieces) + 1 if letters.own_tokens else start + 2):
                    self._network.add(states[start], [Atom(kind, "".join(pieces[start:end]))], states[end], place)
            source = states[-1]
        return source


def _parted(words: list[Word]) -> list[Word]:
    """In `[gore = <gora.N>]`, what was cut as a label is a literal."""
    parted, opener = list[Word](), None
    for word in words:
        if word.text in _DEMANDS and opener is not None:
            text, place = parted[opener]
            parted[opener : opener + 1] = [Word("[", place), Word(text[1:], place)]
        if word.text[0] in "[]" or word.text in _DEMANDS:
            opener = len(parted) if word.text[0] == "[" != word.text else None
        parted.append(word)
    return parted


def _is_repeat(text: str) -> bool:
    return text in _REPEATS or (text[:1] == "{" and text[1].isdigit())


def _repeat(word: Word) -> tuple[int, int | None]:
    if word.text in _REPEATS:
        return _REPEATS[word.text]
    low, comma, high = word.text[1:-1].partition(",")
    least, most = int(low), int(high) if high else None if comma else int(low)
    check_repeat(least, most, word.place)
    return least, most
