"""The classes of the lemma head: each is an edit that turns a word into its lemma."""

from os.path import commonprefix
from typing import NamedTuple

_CASINGS = (str.lower, str, str.capitalize)


class LemmaEdit(NamedTuple):
    casing: int  # index into `_CASINGS`
    removed: str  # from the end
    added: str

    @classmethod
    def between(cls, word: str, lemma: str) -> "LemmaEdit":
        """The shortest one."""
        shared = [len(commonprefix([recase(word), lemma])) for recase in _CASINGS]  # noqa: RUF071
        casing = shared.index(size := max(shared))
        return cls(casing, _CASINGS[casing](word)[size:], lemma[size:])

    def apply(self, word: str) -> str:
        """The lemma, or "" if the word has another ending."""
        cased = _CASINGS[self.casing](word)
        return cased.removesuffix(self.removed) + self.added if cased.endswith(self.removed) else ""
