"""Which of a compiled grammar's tests a word type, compound or span passes, as the bits of an integer.

Bits beyond the tests are private. An atom with a filter, or a negated mask, first gets one of these.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from itertools import compress, count, repeat
from operator import is_, or_
from typing import Any, cast

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.grammar.compile.morphemes import Region
from hybridtag.grammar.filters import Filters
from hybridtag.grammar.layout import FLAGS
from hybridtag.grammar.letters import LOWER, MIXED, SHAPES, Letters
from hybridtag.grammar.patterns import KNOWN, Patterns
from hybridtag.grammar.symbols import TAG_MARKER, Atom, Is
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import Description
from hybridtag.text import fold


class Describer:
    def __init__(self, meta: dict[str, Any], letters: Letters, morphemes: Dictionaries) -> None:
        """`morphemes` serves the masks of morphological mode."""
        self.width = -(-meta["tests"] // 64)
        self.guards, self.graph_tests = int(meta["guards"], 16), int(meta["graphs"], 16)
        self.patterns = Patterns()
        self.regions = [Region(region, letters, morphemes) for region in meta["regions"]]
        self.sentence = 0  # the bits of `{S}`
        self.unknown = 0  # those of `<!DIC>`
        self.filtered = 0  # the private bits that wait for a filter
        self._letters = letters
        self.public: int = (1 << meta["tests"]) - (1 << FLAGS)
        self._private: int = 1 << meta["tests"]
        self._shapes = [0] * (MIXED + 1)
        self._any_token = 0
        self._labels: dict[str, int] = {}
        self._waiting: dict[str, list[tuple[Sequence[str], int, int]]] = defaultdict(list)  # by an atom's first filter
        self._negations: list[tuple[int, int]] = []
        self._by_profile: dict[tuple[int, int, tuple[int, ...]], int] = {}  # few words differ in `_of_profile`
        self._morphemes: list[tuple[Region, int, int, int]] = []
        self._literals: dict[str, list[tuple[str, bool, int]]] = {}
        atoms = [Atom.from_json(fields) for _, *fields in meta["atoms"]]
        for atom, (bits, *_) in zip(atoms, meta["atoms"], strict=True):
            self._add(atom, int(bits, 16))
        self._add_literals(meta["literals"])
        self._filters = Filters(pattern for atom in atoms for pattern in atom.filters)

    @property
    def sentence_token(self) -> int:
        """The bits of a `{S}` that is written in the text."""
        return self.sentence | self._any_token

    def readings(self, readings: Sequence[tuple[str, Description, bool]]) -> list[int]:
        """The results of `patterns` for words with one reading each. One that no dictionary has is no `<DIC>`."""
        of_reading = self.patterns.of_reading
        unlisted = ~of_reading(Description("", (), (), ()), "")
        return [
            of_reading(each, lemma, "-" in lemma) & (-1 if listed else unlisted) for lemma, each, listed in readings
        ]

    def tokens(self, words: Sequence[str], readings: Sequence[int]) -> list[int]:
        """`readings` holds each word's result from `patterns`."""
        results = list(readings)
        keys = fold.each(self._letters.key, words) if self._literals else []
        for index in compress(count(), map(self._literals.__contains__, keys)):
            for literal, exact, bits in self._literals[keys[index]]:
                if literal == words[index] or (not exact and self._letters.fits(literal, words[index])):
                    results[index] |= bits
        for region, source, target, bits in self._morphemes:
            for index in region.passing(words, source, target):
                results[index] |= bits
        found = map(self._filters.search(words).get, range(len(words)), repeat(()))
        profiles = list(zip(results, map(self._letters.shape, words), found, strict=True))
        settled = list(map(self._by_profile.get, profiles))
        for index in compress(count(), map(is_, settled, repeat(None))):
            settled[index] = self._by_profile[profiles[index]] = self._of_profile(*profiles[index])
        return cast(list[int], settled)

    def apply_filters(self, forms: Sequence[str], results: list[int]) -> list[int]:
        """Settle the private bits."""
        found = self._filters.search(forms)
        return [self._filtered(result, found.get(index, ())) for index, result in enumerate(results)]

    def label(self, name: str) -> int:
        """A span is a token without a form, and to a mask the reading `LOC+city`."""
        pos, *markers = name.split(".")
        result = self._any_token | self.patterns.of_reading(Description(pos, (*markers, TAG_MARKER), (), ()), "")
        return result & self.public | self.entity(name)

    def entity(self, name: str) -> int:
        """An entity that lies over its words passes only `@PER` and its like."""
        wanted = (bits for label, bits in self._labels.items() if f"{name}.".startswith(f"{label}."))
        return reduce(or_, wanted, 0) & self.public

    def rows(self, results: Sequence[int]) -> Array:
        """int64 [results, width]."""
        data = bytearray().join([result.to_bytes(8 * self.width, "little") for result in results])
        return np.frombuffer(data, "<i8").reshape(len(results), self.width)

    def _of_profile(self, result: int, shape: int, found: tuple[int, ...]) -> int:
        negated = self._negate(result) if shape >= LOWER else 0
        return self._filtered(result | self._shapes[shape] | negated, found)

    def _filtered(self, result: int, found: tuple[int, ...]) -> int:
        """The public bits, with those of the atoms whose filters were all `found`."""
        patterns = {self._filters.patterns[number] for number in found}
        for first in patterns:
            for others, private, bits in self._waiting.get(first, ()):
                if result & private and patterns.issuperset(others):
                    result |= bits
        return result & self.public

    def _negate(self, passed: int) -> int:
        result = 0 if passed & KNOWN else self.unknown
        for private, bits in self._negations:
            if not passed & private:
                result |= bits
        return result

    def _private_bit(self) -> int:
        self._private <<= 1
        return self._private

    def _add(self, atom: Atom, bits: int) -> None:
        if atom.filters:
            private = self._private_bit()
            self._waiting[atom.filters[0]].append((atom.filters[1:], private, bits))
            self.filtered |= private
            bits = private
        if atom.kind == Is.MASK:
            self.patterns.add(atom, bits)
        elif atom.kind == Is.NOT_MASK:
            private = self._private_bit()
            self.patterns.add(atom, private)
            self._negations.append((private, bits))
        elif atom.kind == Is.LABEL:
            self._labels[atom.text] = bits
        elif atom.kind == Is.MORPHEMES:
            region, source, target = map(int, atom.text.split())
            self._morphemes.append((self.regions[region], source, target, bits))
        elif atom.text == "S":
            self.sentence = bits
        elif atom.text == "!DIC":
            self.unknown |= bits
        else:
            for shape in SHAPES[atom.text]:
                self._shapes[shape] |= bits
            if atom.text == "TOKEN" and not atom.filters:
                self._any_token = bits

    def _add_literals(self, groups: dict[str, list[str]]) -> None:
        texts = [text for group in groups.values() for text in group]
        tests = [(name.startswith(Is.EXACT), int(name.split()[1], 16)) for name in groups]
        tests = [test for test, group in zip(tests, groups.values(), strict=True) for _ in group]
        for spellings in (texts, fold.each(fold.bare, texts)) if self._letters.own_tokens else (texts,):
            keys = fold.each(self._letters.key, spellings)
            for text, spelling, key, test in zip(texts, spellings, keys, tests, strict=True):
                if spellings is texts or spelling != text:
                    self._literals.setdefault(key, []).append((spelling, *test))
