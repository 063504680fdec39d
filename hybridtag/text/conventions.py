"""A language's word lists and switches for cutting tokens, read from `grammars/*/tokens.txt`."""

from functools import cache
from typing import NamedTuple

import numpy as np

from hybridtag.arrays import Array
from hybridtag.errors import GrammarError
from hybridtag.files import read_lines
from hybridtag.resources import GRAMMARS
from hybridtag.text import characters, fold

# The lists, as bits: a word may be in several.
LEADING, TRAILING, DOUBTFUL, OPENER, ENDING, DOMAIN, EMOTICON, NUMBERING = (1 << bit for bit in range(8))
# The switches.
JOIN_HYPHENS, JOIN_RANGES, JOIN_FRACTIONS, JOIN_FINAL_DOT, ORDINALS_IN_NAMES = (1 << bit for bit in range(5))

LONGEST_LISTED = 12
KEY_BASE, KEY_MASK = 131, (1 << 55) - 1

_LISTS = {
    "leading abbreviations": LEADING,
    "trailing abbreviations": TRAILING,
    "doubtful abbreviations": DOUBTFUL,
    "sentence openers": OPENER,
    "numbering words": NUMBERING,
    "endings": ENDING,
    "domains": DOMAIN,
    "emoticons": EMOTICON,
}
_SWITCHES = {
    "join-hyphens": JOIN_HYPHENS,
    "join-ranges": JOIN_RANGES,
    "join-fractions": JOIN_FRACTIONS,
    "join-final-dot": JOIN_FINAL_DOT,
    "ordinals-in-names": ORDINALS_IN_NAMES,
}


class Conventions(NamedTuple):
    listed: Array  # int64 [words], sorted: a word's key, then 8 bits for its lists
    switches: int


@cache
def load(family: str | None, lang: str | None) -> Conventions:
    words: dict[int, list[str]] = {bit: [] for bit in _LISTS.values()}
    switches = 0
    for folder in ("common", family) if family else ("common",):
        path, section = GRAMMARS / folder / "tokens.txt", ""
        for number, line in enumerate(read_lines(path), 1):
            items = [] if line.startswith("#") else line.split()
            if line.startswith("["):
                section = line.strip().strip("[]")
            elif section in _LISTS and all(len(item) <= LONGEST_LISTED for item in items):
                words[_LISTS[section]] += items
            elif section.startswith("switches") and set(items) <= _SWITCHES.keys():
                for item in items if section in ("switches", f"switches {lang}") else ():
                    switches |= _SWITCHES[item]
            elif items:
                expected = f"words of up to {LONGEST_LISTED} characters under [{'], ['.join(_LISTS)}]"
                raise GrammarError(f"expected {expected}, or {', '.join(_SWITCHES)} under [switches]", path, number)
    return Conventions(_index(words), switches)


def _index(words: dict[int, list[str]]) -> Array:
    """Key each word as the scanner does, in each spelling: `Đ` is also typed `Dj`, and `Lj` is one Cyrillic letter."""
    lists: dict[int, int] = {}
    for bit, items in words.items():
        text = " ".join(item.removesuffix(".") for item in items)
        spellings = characters.plain_bytes(f"{text} {fold.bare(text)} {fold.cyrillic(text)}")
        for word in set(spellings.split()):
            key = 0
            for byte in word:
                key = (key * KEY_BASE + byte) & KEY_MASK
            lists[key] = lists.get(key, 0) | bit
    return np.array(sorted(key << 8 | bits for key, bits in lists.items()), np.int64)
