"""Morphological filters: POSIX extended regular expressions, which RE2 searches for in linear time.

A compiled grammar stores each in the syntax of Python's `re`, with its cases and classes spelled out.
"""

import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import compress, count, repeat
from typing import Any

import re2

_SET_SIZE = 64  # patterns in one automaton

# The anchors, as they are stored.
_OPENER, _CLOSER = "\x02", "\x03"
_ITEM = re.compile(r"\[(\^?)(\]?(?:\[:\w+:\]|\\.|[^\]])*)\]|\\.|\{\d*,?\d*\}|.", re.DOTALL)
_REPEAT = re.compile(r"[?*+]|\{(?:\d+,?\d*|,\d*)\}")
_STORED_ITEM = re.compile(r"\[(?:\\.|[^\\\]])*+\]|\{,\d*\}|[\x02\x03]", re.DOTALL)
_IN_RE2 = {_OPENER: "(?:^)", _CLOSER: "(?:$)"}
_MEMBER = re.compile(r"\[:(\w+):\]|(\\.|.)(?:-(\\.|.))?", re.DOTALL)
_SHORTHANDS = {r"\d": "digit", r"\w": "alnum", r"\s": "space"}
_CLASSES = {
    "alpha": str.isalpha,
    "alnum": str.isalnum,
    "digit": str.isdecimal,
    "upper": str.isupper,
    "lower": str.islower,
    "space": str.isspace,
    "punct": lambda char: char.isprintable() and not char.isalnum() and not char.isspace(),
}
_CLASS_RANGES = (range(0x20, 0x530), range(0x2010, 0x2028))  # Latin, Greek, Cyrillic; dashes and quotes


def translate(posix: str, exact_case: bool) -> str:
    """The stored pattern for a filter. Raises ValueError for a malformed one."""
    parts: list[str] = []
    opened: list[int] = []
    last = 0  # where the last thing that can be repeated starts
    for match in _ITEM.finditer(posix):
        item = match[0]
        if item == "(":
            opened.append(len(parts))
        elif not _REPEAT.fullmatch(item):
            last = opened.pop() if item == ")" and opened else len(parts)
        elif parts and _REPEAT.fullmatch(parts[-1]):  # in POSIX, `a+?` is `(a+)?`, not a lazy repetition
            parts[last:] = ["(?:", *parts[last:], ")"]
        if match[2]:
            parts.append(_set(_members(match[2]), bool(match[1]), exact_case))
        elif item.lower() in _SHORTHANDS:
            parts.append(_set(_members(item.lower()), item[1].isupper(), True))
        elif item[0] == "\\" and item[1:].isalnum():
            raise ValueError(f"{item} is not supported")
        elif item[0] == "\\" or item.isalnum():
            parts.append(_set({item[-1]}, False, exact_case))
        else:
            parts.append({"^": _OPENER, "$": _CLOSER, ".": _set(set(), True, True), "(": "(?:"}.get(item, item))
    try:
        with warnings.catch_warnings(action="ignore"):
            pattern = re.compile("".join(parts)).pattern
        _compile([pattern])
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(getattr(error, "msg", "too large")) from error
    except re2.error as error:
        raise ValueError("it is too large, or repeats something over 1,000 times") from error
    return pattern


class Filters:
    """Translated patterns, all tried in one pass over each word."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self.patterns = list(dict.fromkeys(patterns))

    def search(self, words: Sequence[str]) -> dict[int, tuple[int, ...]]:
        """By the index of each word that holds a match, the places in `patterns` of those that do."""
        found: dict[int, tuple[int, ...]] = {}
        encoded = list(map(str.encode, words, repeat("utf-8"), repeat("surrogatepass"))) if self.patterns else []
        for start in range(0, len(self.patterns), _SET_SIZE):
            numbers: list[Any] = list(map(_matcher(tuple(self.patterns[start : start + _SET_SIZE])), encoded))
            for index in filter(words.__getitem__, compress(count(), numbers)):
                own = tuple(numbers[index])
                found[index] = (*found.get(index, ()), *[start + each for each in own]) if start else own
        return found


_Matcher = Callable[[bytes], list[int] | None]  # gives the numbers of the patterns that a word holds


@lru_cache(maxsize=4096)
def _matcher(patterns: tuple[str, ...]) -> _Matcher:
    with suppress(re2.error):
        return _compile(patterns)
    if len(patterns) > 1:
        each = [_matcher((pattern,)) for pattern in patterns]
        return lambda word: [number for number, match in enumerate(each) if match(word)]
    # Only a lexicon that was compiled without RE2's limits can hold such a pattern.
    search = re.compile(patterns[0]).search
    return lambda word: [0] if search(_OPENER + word.decode("utf-8", "surrogatepass") + _CLOSER) else None


def _compile(patterns: Iterable[str]) -> _Matcher:
    options = re2.Options()
    options.log_errors, options.never_capture = False, True
    together = re2.Set.SearchSet(options)
    for pattern in patterns:
        together.Add(_STORED_ITEM.sub(_for_re2, pattern))
    together.Compile()
    matcher: _Matcher = together.Match
    return matcher


def _for_re2(item: re.Match[str]) -> str:
    return _IN_RE2.get(item[0], "{0" + item[0][1:] if item[0].startswith("{,") else item[0])


def _members(body: str) -> set[str]:
    members: set[str] = set()
    for name, low, high in _MEMBER.findall(body):
        if name := name or _SHORTHANDS.get(low):
            if name not in _CLASSES:
                raise ValueError(f"unknown class [:{name}:]")
            members.update(filter(_CLASSES[name], (chr(code) for codes in _CLASS_RANGES for code in codes)))
        elif high and high[-1] < low[-1]:
            raise ValueError(f"the range {low}-{high} runs backwards")
        else:
            members.update(map(chr, range(ord(low[-1]), ord((high or low)[-1]) + 1)))
    return members


def _set(members: set[str], negated: bool, exact_case: bool) -> str:
    if not exact_case:
        members |= {char.upper() for char in members if len(char.upper()) == 1}
    edges = {_OPENER, _CLOSER}
    body = re.escape("".join(sorted(members | edges if negated else members - edges)))
    return f"[^{body}]" if negated else f"[{body}]"
