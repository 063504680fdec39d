"""Which lexical masks a reading passes. All masks are tried at once, as the bits of an integer."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from hybridtag.grammar.symbols import COMPOUND_MARKER, SIMPLE_MARKER, Atom
from hybridtag.lexicon.entry import Description, Hits, Match

KNOWN = 1  # every reading gives this bit, which no test has

_CASE, _INEXACT = int(Match.CASE), int(Match.CASE | Match.DIACRITICS)


class Patterns:
    def __init__(self) -> None:
        self._results: list[int] = []  # by pattern: the bits that passing it gives
        self._lemmas: dict[str, int] = defaultdict(int)  # the patterns that want a lemma; "" for any
        self._requiring: dict[str, int] = defaultdict(int)
        self._forbidding: dict[str, int] = defaultdict(int)
        self._codes: dict[frozenset[str], int] = defaultdict(int)
        self._by_features: dict[tuple[str, tuple[str, ...], str], int] = {}
        self._by_code: dict[str, int] = {}
        self._by_passed: dict[int, int] = {}
        self._by_number: dict[int, int] = {}  # by a description's index in the dictionaries

    def add(self, mask: Atom, result: int) -> None:
        named = [(mask.text, mask.required), ("", (mask.text, *mask.required))]
        for lemma, required in named if mask.text else [(mask.lemma, mask.required)]:
            pattern = 1 << len(self._results)
            self._results.append(result)
            self._lemmas[lemma] |= pattern
            for feature in required:
                self._requiring[feature] |= pattern
            for feature in mask.forbidden:
                self._forbidding[feature] |= pattern
            for code in mask.codes or [""]:
                self._codes[frozenset(code)] |= pattern

    def of_reading(self, description: Description, lemma: str, is_compound: bool = False) -> int:
        scope = COMPOUND_MARKER if is_compound else SIMPLE_MARKER
        passed = self._passed(description, scope) & (self._lemmas.get("", 0) | self._lemmas.get(lemma, 0))
        if passed not in self._by_passed:
            result = KNOWN
            for pattern in _set_bits(passed):
                result |= self._results[pattern]
            self._by_passed[passed] = result
        return self._by_passed[passed]

    def of_words(self, hits: Hits, restore_diacritics: bool) -> list[int]:
        """The result of each word. Readings with restored diacritics count only where there is no other."""
        numbers, known, wanted = hits.description.tolist(), self._by_number, self._lemmas
        for number in set(numbers).difference(known):
            known[number] = self.of_reading(hits.descriptions[number], "")
        owners = np.arange(len(hits.bounds) - 1).repeat(hits.bounds[1:] - hits.bounds[:-1]).tolist()
        words, restored = [0] * (len(hits.bounds) - 1), defaultdict[int, int](int)
        for word, number, lemma, match in zip(owners, numbers, hits.lemmas, hits.match.tolist(), strict=True):
            result = known[number]
            if lemma in wanted or "-" in lemma:  # a hyphen makes a compound
                result = self.of_reading(hits.descriptions[number], lemma, "-" in lemma)
            if not match & _INEXACT:
                words[word] |= result
            elif restore_diacritics and not match & _CASE:
                restored[word] |= result
        for word, result in restored.items():
            words[word] = words[word] or result
        return words

    def _passed(self, description: Description, scope: str) -> int:
        """The patterns that pass, lemmas aside."""
        key = description.pos, description.markers, scope
        if key not in self._by_features:
            features, failed = {description.pos, *description.markers, scope}, 0
            for feature in self._requiring.keys() - features:
                failed |= self._requiring[feature]
            for feature in self._forbidding.keys() & features:
                failed |= self._forbidding[feature]
            self._by_features[key] = ~failed
        by_code = 0
        for code in description.codes or [""]:
            if code not in self._by_code:
                characters, passed = set(code), 0
                for wanted, patterns in self._codes.items():
                    if wanted <= characters:
                        passed |= patterns
                self._by_code[code] = passed
            by_code |= self._by_code[code]
        return self._by_features[key] & by_code


def _set_bits(number: int) -> Iterator[int]:
    while number:
        yield (highest := number.bit_length() - 1)
        number ^= 1 << highest
