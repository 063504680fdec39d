"""Morphological filters: POSIX extended regular expressions, translated to search many words in one call."""

import re
import warnings
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import accumulate, compress, repeat

MAX_WORD = 200  # a longer token passes no filter

# Each word stands between these two, so the anchors are plain characters.
_OPENER, _CLOSER = "\x02", "\x03"
_ITEM = re.compile(r"\[(\^?)(\]?(?:\[:\w+:\]|\\.|[^\]])*)\]|\\.|\{\d*,?\d*\}|.", re.DOTALL)
_OPTIONAL = re.compile(r"[?*]|\{0*,\d*\}|\{0+\}")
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
    """The Python pattern for a filter. Raises ValueError for a malformed one."""
    parts = []
    for match in _ITEM.finditer(posix):
        item = match[0]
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
            return re.compile("".join(parts)).pattern
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(getattr(error, "msg", "too large")) from error


class Haystack:
    """Words laid out for searching."""

    def __init__(self, words: Sequence[str]) -> None:
        self._words = [word if len(word) <= MAX_WORD else "" for word in words]
        self.text = _OPENER + (_CLOSER + _OPENER).join(self._words) + _CLOSER
        self._ends: list[int] = []

    def search(self, pattern: re.Pattern[str]) -> set[int]:
        """The indices of the words that hold a match."""
        ends = self._ends = self._ends or list(accumulate([len(word) + 2 for word in self._words]))
        found = set(map(partial(bisect_right, ends), map(re.Match.start, pattern.finditer(self.text))))
        return {index for index in found if index < len(ends) and self._words[index]}


class Filters:
    """Most filters need a capital or a digit, so they are tried only on the few words that have one."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._groups: tuple[list[re.Pattern[str]], ...] = [], [], []
        for pattern in dict.fromkeys(patterns):
            needs_capital = not _can_match(pattern, lambda char: char.isalpha() and not char.isupper())
            self._groups[needs_capital + (not _can_match(pattern, str.isalpha))].append(re.compile(pattern))

    def search(self, words: Sequence[str]) -> dict[str, set[int]]:
        """For each pattern that is found, the indices of the words that hold a match."""
        if not any(self._groups):
            return {}
        not_small = [index for index, word in enumerate(words) if not (word.islower() and word.isalpha())]
        not_letters = [index for index in not_small if not words[index].isalpha()]
        found = {}
        for patterns, indices in zip(self._groups, (range(len(words)), not_small, not_letters), strict=True):
            if patterns and indices:
                haystack = Haystack([words[index] for index in indices])
                for pattern in compress(patterns, map(re.Pattern.search, patterns, repeat(haystack.text))):
                    found[pattern.pattern] = set(map(indices.__getitem__, haystack.search(pattern)))
        return found


def _can_match(pattern: str, is_allowed: Callable[[str], bool]) -> bool:
    """False only if every way through a translated pattern reads a character that is not allowed."""
    groups: list[list[list[bool]]] = [[[]]]  # for each open group, its alternatives, and whether their items can match
    for match in _ITEM.finditer(pattern.replace("(?:", "(")):
        item, items = match[0], groups[-1][-1]
        if item == "(":
            groups.append([[]])
        elif item == ")":
            inner = groups.pop()
            groups[-1][-1].append(any(map(all, inner)))
        elif item == "|":
            groups[-1].append([])
        elif _OPTIONAL.fullmatch(item):
            items[-1:] = [True]
        elif item != "+" and not item.startswith("{"):
            items.append(item in (_OPENER, _CLOSER) or bool(match[1]) or any(map(is_allowed, item)))
    return any(map(all, groups[0]))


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
