"""A language's word lists, switches and weights for cutting tokens, as the arrays that the kernels read."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.errors import GrammarError
from hybridtag.languages import GENERAL
from hybridtag.languages.language import TOKEN_RULES, Language
from hybridtag.text import characters, fold

# The lists, as bits: a word may be in several.
LEADING, TRAILING, DOUBTFUL, OPENER, ENDING, DOMAIN, EMOTICON, NUMBERING, CONJUNCTION = (1 << bit for bit in range(9))
ELISION = 1 << 9
# The switches.
JOIN_HYPHENS, JOIN_RANGES, JOIN_FRACTIONS, JOIN_FINAL_DOT, ORDINALS_IN_NAMES, NO_ORDINALS = (
    1 << bit for bit in range(6)
)

LONGEST_LISTED = 12
KEY_BASE, KEY_MASK, LIST_BITS = 131, (1 << 53) - 1, 10

_LISTS = {
    "leading abbreviations": LEADING,
    "trailing abbreviations": TRAILING,
    "doubtful abbreviations": DOUBTFUL,
    "sentence openers": OPENER,
    "numbering words": NUMBERING,
    "conjunctions": CONJUNCTION,
    "endings": ENDING,
    "elisions": ELISION,
    "domains": DOMAIN,
    "emoticons": EMOTICON,
}
_SWITCHES = {
    "join-hyphens": JOIN_HYPHENS,
    "join-ranges": JOIN_RANGES,
    "join-fractions": JOIN_FRACTIONS,
    "join-final-dot": JOIN_FINAL_DOT,
    "ordinals-in-names": ORDINALS_IN_NAMES,
    "no-ordinals": NO_ORDINALS,
}
_SPELLING = ("stress marks", "stand-ins")


class Conventions(NamedTuple):
    listed: Array  # int64 [words], sorted: a word's key, then `LIST_BITS` for its lists
    learned: Array  # uint32 [entries], sorted: the tables of `word_lists.py`
    syllabic: Array  # bool [256]: the plain bytes that make a syllable
    switches: int


def load(language: Language, lang: str | None) -> Conventions:
    """`lang` is the variety whose own switches count too."""
    switches = 0
    for heading, items in sections(language).items():
        name, _, varieties = heading.partition(" ")
        if name == "switches" and (not varieties or lang in varieties.split()):
            switches |= sum({_SWITCHES[item] for item in items})
    return Conventions(*_tables(language), switches)


@lru_cache(16)
def sections(language: Language) -> dict[str, list[str]]:
    """The words under each heading, in the general file and the language's."""
    found = read_sections(GENERAL.token_rules)
    for heading, items in read_sections(language.token_rules if language is not GENERAL else "").items():
        found.setdefault(heading, []).extend(items)
    return found


def read_sections(text: str, path: Path = Path(TOKEN_RULES)) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {heading: [] for heading in (*_LISTS, *_SPELLING)}
    section = ""
    for number, line in enumerate(text.splitlines(), 1):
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


@lru_cache(16)
def _tables(language: Language) -> tuple[Array, Array, Array]:
    lists = {bit: sections(language)[heading] for heading, bit in _LISTS.items()}
    lists[ELISION] = [word.rstrip("'’") for word in lists[ELISION]]
    learned = np.frombuffer(language.token_weights, "<u4").copy()
    # A letter that has no plain look-alike may be a vowel.
    syllabic = characters.set_of(characters.plain_bytes(language.vowels + language.syllabic) + b"\xff")
    return _index(lists, "cyrillic" in language.scripts), learned, syllabic


def _index(words: dict[int, list[str]], cyrillic: bool) -> Array:
    """Key each word as the scanner does, in each spelling: `Đ` is also typed `Dj`, and `Lj` is one Cyrillic letter."""
    lists: dict[int, int] = {}
    for bit, items in words.items():
        text = " ".join(item.removesuffix(".") for item in items)
        spellings = characters.plain_bytes(f"{text} {fold.bare(text)} {fold.cyrillic(text) if cyrillic else ''}")
        for word in set(spellings.split()):
            key = 0
            for byte in word:
                key = (key * KEY_BASE + byte) & KEY_MASK
            lists[key] = lists.get(key, 0) | bit
    return np.array(sorted(key << LIST_BITS | bits for key, bits in lists.items()), np.int64)
