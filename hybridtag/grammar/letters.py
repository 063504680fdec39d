"""What a letter and its case are: by Unicode for our tokens, or by a Unitex alphabet."""

from hybridtag.text import fold

OTHER, DIGITS, PUNCTUATION, LOWER, UPPER, CAPITALISED, MIXED = range(7)

_WORDS = {LOWER, UPPER, CAPITALISED, MIXED}
# The shapes that each meta symbol accepts. A dictionary decides on `!DIC` too.
SHAPES = {
    "TOKEN": {OTHER, DIGITS, PUNCTUATION, *_WORDS},
    "NB": {DIGITS},
    "PNC": {PUNCTUATION},
    "MOT": _WORDS,
    "!MOT": {OTHER, DIGITS, PUNCTUATION},
    "MIN": {LOWER},
    "!MIN": _WORDS - {LOWER},
    "MAJ": {UPPER},
    "!MAJ": _WORDS - {UPPER},
    "PRE": {UPPER, CAPITALISED},
    "!PRE": {LOWER, MIXED},
}
_PUNCTUATION = frozenset(";,!?:¡¿；，！？：、。")


class Letters:
    """Unicode's letters, in text that has been through `fold.latin`."""

    lenient = True  # a literal matches text typed without diacritics

    def fold(self, text: str) -> str:
        return fold.latin(text)

    def key(self, text: str) -> str:
        """The same for a literal and all that it matches."""
        return text.lower()

    def fits(self, literal: str, word: str) -> bool:
        """Unitex's case rule: a lower-case letter also matches its capital."""
        return len(literal) == len(word) and all(a in (b, b.lower()) for a, b in zip(literal, word, strict=True))

    def shape(self, word: str) -> int:
        first = word[:1]
        if first.isupper():
            return UPPER if word.isupper() else CAPITALISED
        if first.isalpha():
            return LOWER if word.islower() else MIXED
        return DIGITS if word.isdecimal() else PUNCTUATION if word in _PUNCTUATION else OTHER
