"""What a letter and its case are: by Unicode for our tokens, or by a Unitex alphabet."""

import re

from hybridtag.text import fold
from hybridtag.text.alphabets import Alphabet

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
_PIECE = re.compile(r"[^\W\d_]+|\S")


class Letters:
    """Unicode's letters, in text that has been through `fold.latin`."""

    own_tokens = True  # the text is cut by our tokeniser, and may be typed without diacritics

    def fold(self, text: str) -> str:
        return fold.latin(text)

    def pieces(self, text: str) -> list[str]:
        """The tokens of a graph: a run of letters, or any one other character."""
        return _PIECE.findall(text)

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


class AlphabetLetters(Letters):
    """Text exactly as it is written, cut as Unitex cuts it."""

    own_tokens = False

    def __init__(self, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        kin = {letter: {letter} for letter in alphabet.letters}
        for pair in alphabet.pairs:
            joined = kin[pair[0]] | kin[pair[1]]
            kin.update(dict.fromkeys(joined, joined))
        # Capitals that Unicode does not give their small letter: French takes `E` for `é` too.
        self.odd_capitals = {pair[0] for pair in alphabet.pairs if pair[1] not in (pair[0], pair[0].lower())}
        self._keys = {ord(letter): min(others) for letter, others in kin.items()}

    def fold(self, text: str) -> str:
        return text

    def pieces(self, text: str) -> list[str]:
        return [text[start:end] for start, end in zip(*self.alphabet.cut(text), strict=True)]

    def key(self, text: str) -> str:
        return text.translate(self._keys)

    def fits(self, literal: str, word: str) -> bool:
        return self.alphabet.matches(literal, word)

    def shape(self, word: str) -> int:
        if not self.alphabet.is_word(word):
            shape = super().shape(word)
            return OTHER if shape in _WORDS else shape
        letters = self.alphabet.letters.intersection(word)
        if letters <= self.alphabet.small:
            return LOWER
        if word[0] in self.alphabet.capitals:
            return UPPER if letters <= self.alphabet.capitals else CAPITALISED
        return MIXED
