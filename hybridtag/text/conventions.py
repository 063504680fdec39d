"""A language's word lists, switches and weights for cutting tokens, read from its folder in `grammars/`."""

from functools import cache
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.files import read_lines
from hybridtag.core.resources import GRAMMARS
from hybridtag.errors import GrammarError
from hybridtag.text import characters, fold

# The lists, as bits: a word may be in several.
LEADING, TRAILING, DOUBTFUL, OPENER, ENDING, DOMAIN, EMOTICON, NUMBERING, CONJUNCTION = (1 << bit for bit in range(9))
# The switches.
JOIN_HYPHENS, JOIN_RANGES, JOIN_FRACTIONS, JOIN_FINAL_DOT, ORDINALS_IN_NAMES = (1 << bit for bit in range(5))

LONGEST_LISTED = 12
KEY_BASE, KEY_MASK, LIST_BITS = 131, (1 << 54) - 1, 9
WEIGHTS = "tokens.weights"

_LISTS = {
    "leading abbreviations": LEADING,
    "trailing abbreviations": TRAILING,
    "doubtful abbreviations": DOUBTFUL,
    "sentence openers": OPENER,
    "numbering words": NUMBERING,
    "conjunctions": CONJUNCTION,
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
_SPELLING = ("stress marks", "stand-ins")


class Conventions(NamedTuple):
    listed: Array  # int64 [words], sorted: a word's key, then `LIST_BITS` for its lists
    learned: Array  # uint32 [entries], sorted: the tables of `words.py`
    switches: int


@cache
def load(family: str | None, lang: str | None) -> Conventions:
    switches = 0
    for heading, items in sections(family).items():
        name, _, languages = heading.partition(" ")
        if name == "switches" and (not languages or lang in languages.split()):
            switches |= sum({_SWITCHES[item] for item in items})
    return Conventions(*_words(family), switches)


@cache
def sections(family: str | None) -> dict[str, list[str]]:
    """The words under each heading, in the common file and the family's."""
    found: dict[str, list[str]] = {heading: [] for heading in (*_LISTS, *_SPELLING)}
    for folder in ("common", family) if family else ("common",):
        path, section = GRAMMARS / folder / "tokens.txt", ""
        for number, line in enumerate(read_lines(path), 1):
            items = [] if line.startswith("#") else line.split()
            if line.startswith("["):
                section = line.strip().strip("[]")
            elif section.startswith("switches") and set(items) <= _SWITCHES.keys():
                found.setdefault(section, []).extend(items)
            elif section in (*_LISTS, *_SPELLING) and all(len(item) <= LONGEST_LISTED for item in items):
                found[section] += items
            elif items:
                expected = f"words of up to {LONGEST_LISTED} characters under [{'], ['.join((*_LISTS, *_SPELLING))}]"
                raise GrammarError(f"expected {expected}, or {', '.join(_SWITCHES)} under [switches]", path, number)
    return found


@cache
def _words(family: str | None) -> tuple[Array, Array]:
    path = GRAMMARS / (family or "common") / WEIGHTS
    learned = np.fromfile(path, "<u4") if path.exists() else np.zeros(0, np.uint32)
    return _index({bit: sections(family)[heading] for heading, bit in _LISTS.items()}), learned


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
    return np.array(sorted(key << LIST_BITS | bits for key, bits in lists.items()), np.int64)
