"""The nouns of DELAS files with their classes, from which the words of compounds learn how they decline."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from hybridtag.core.resources import LEXICONS
from hybridtag.errors import HybridtagError
from hybridtag.inflection.delas_syntax import content_lines
from hybridtag.text import fold

_NOUN_LINE = re.compile(r"(\w+)\s*,\s*(N(?![A-Z])[\w-]*)")


class NounList:
    """The simple nouns of some files, which are read when first needed."""

    def __init__(self, files: Iterable[Path], encoding: str = "utf-8"):
        self.files, self._encoding = list(files), encoding

    def entries(self, key: str) -> list[tuple[str, str]]:
        """The (lemma, class) of each noun whose lemma is `key` in small letters."""
        return self._by_key.get(key, [])

    def keys_starting(self, prefix: str) -> list[str]:
        return self._keys[bisect_left(self._keys, prefix) : bisect_left(self._keys, prefix + "\uffff")]

    @cached_property
    def _by_key(self) -> dict[str, list[tuple[str, str]]]:
        by_key: dict[str, list[tuple[str, str]]] = {}
        for file in self.files:
            with suppress(HybridtagError):  # a faulty file is reported where it is itself compiled
                for _, line in content_lines(file, self._encoding):
                    if noun := _NOUN_LINE.match(line):
                        lemma = fold.latin(noun[1])
                        by_key.setdefault(lemma.lower(), []).append((lemma, noun[2]))
        return by_key

    @cached_property
    def _keys(self) -> list[str]:
        return sorted(self._by_key)


class ListedNouns:
    """Reads each folder once, however many of its files hold compounds."""

    def __init__(self, family: str, encoding: str):
        self.family, self._encoding, self._bundled = family, encoding, _bundled(family)
        self._folders: dict[Path, NounList] = {}

    def for_file(self, path: Path) -> list[NounList]:
        """In order of trust: the file's own nouns, those of the DELAS files beside it, and the bundled ones."""
        if path.parent not in self._folders:
            self._folders[path.parent] = self._of_user(sorted(path.parent.glob("*.delas")))
        return [self._of_user([path]), self._folders[path.parent], self._bundled]

    def _of_user(self, files: list[Path]) -> NounList:
        return NounList((file for file in files if file.is_file() and file not in self._bundled.files), self._encoding)


@cache
def _bundled(family: str) -> NounList:
    return NounList(sorted((LEXICONS / family).glob("*.delas")))
