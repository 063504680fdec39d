"""Putting back the diacritics that a word was typed without.

A *pattern* is a word's letters with diacritics, and a dot for each other letter before the last of them: `ć.š`.
"""

import re
from collections.abc import Iterator

import marisa_trie

from hybridtag.core.arrays import Array
from hybridtag.lemmas.lemmatiser import word_class

# How far the training text bears a spelling out: it beats the word as typed, or far outnumbers it.
AS_TYPED, LIKELY, CERTAIN = range(3)
# The letters to the left and right that decide one letter of an unknown word, from the least context to the most.
WINDOWS = ((1, 1), (1, 2), (2, 2), (3, 2), (3, 3), (4, 4))
_PLAIN_LETTER = re.compile("[\0-\x7f]")
_MARGIN = 4


def pattern_of(spelling: str) -> str:
    return _PLAIN_LETTER.sub(".", spelling.lower()).rstrip(".")


def with_pattern(word: str, pattern: str) -> str:
    """The word keeps its capitals. A `dj` becomes one `đ`."""
    letters = list(word)
    for at, letter in enumerate(pattern):
        if letter != "." and at < len(letters):
            if letter == "đ" and letters[at + 1 : at + 2] in (["j"], ["J"]):
                del letters[at + 1]
            letters[at] = letter.upper() if letters[at].isupper() else letter
    return "".join(letters)


def contexts(word: str, is_name: bool, slots: re.Pattern[str]) -> Iterator[tuple[int, list[str]]]:
    """The place of each letter that could have a diacritic, and its windows from the narrowest to the widest."""
    padded, kind = f"{'^' * _MARGIN}{word}{'$' * _MARGIN}", "N" if is_name else "w"
    for slot in slots.finditer(padded):
        at = slot.start()
        yield at - _MARGIN, [f"{kind}{left}{padded[at - left : at + right + 1]}" for left, right in WINDOWS]


class Diacritics:
    """The spellings of the training text's words, and the letter contexts that guess at those of other words."""

    def __init__(self, words: Array, letters: dict[str, str], bases: str) -> None:
        """`words` is a trie of `typed word + tab + tag + tab + certainty + pattern`. The tag may be a word class, or
        nothing. `letters` has the letter of each window, or a dot, and `bases` the letters that may lack a diacritic.
        """
        self._words, self._letters = marisa_trie.Trie().frombytes(words.tobytes()), letters
        self.slots = re.compile(f"[{re.escape(bases)}]" if bases else "(?!)", re.IGNORECASE)

    def attested(self, word: str, msd: str) -> tuple[int, str] | None:
        """The certainty and the pattern for a word in lower case, if the training text has it."""
        if not (keys := self._words.keys(word + "\t")):
            return None
        entry = keys[0].rpartition("\t")[2]
        if len(keys) > 1:
            entries = dict(key.split("\t")[1:] for key in keys)
            entry = entries.get(msd) or entries.get(word_class(msd)) or entries[""]
        return int(entry[0]), entry[1:]

    def guess(self, word: str, is_name: bool) -> str:
        """The pattern for a word in lower case. Each letter follows the widest of its windows that is known."""
        letters = ["."] * len(word)
        for at, windows in contexts(word, is_name, self.slots):
            letters[at] = next(filter(None, map(self._letters.get, reversed(windows))), ".")
            if letters[at] == "đ" and word[at + 1 : at + 2] == "j":
                letters[at + 1] = ""
        return "".join(letters).rstrip(".")
