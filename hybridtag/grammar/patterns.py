"""Which lexical masks a reading passes. All masks are tried at once, as the bits of an integer."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, count, repeat
from operator import sub

from hybridtag.grammar.symbols import COMPOUND_MARKER, LEMMA_SIGN, SIMPLE_MARKER, Atom
from hybridtag.lexicon.entry import Description, Hits, Match
from hybridtag.tagsets.dela_export import OUR_LEMMAS, belgrade_names

KNOWN = 1  # every reading gives this bit, which no test has

_CASE, _INEXACT = int(Match.CASE), int(Match.CASE | Match.DIACRITICS)
_INFINITIVES = ("ti", "ći")


class Patterns:
    def __init__(self) -> None:
        self._results: list[int] = []  # by pattern: the bits that passing it gives
        self._lemmas: dict[str, int] = defaultdict(int)  # the patterns that want a lemma; "" for any
        self._requiring: dict[str, int] = defaultdict(int)
        self._forbidding: dict[str, int] = defaultdict(int)
        self._codes: dict[frozenset[str], int] = defaultdict(int)
        self._by_features: dict[tuple[str, tuple[str, ...], str, frozenset[str]], int] = {}
        self._by_msd: dict[str, list[str]] = {}  # the starts of an MSD that some pattern names
        # The patterns that ask for what Belgrade counts as another part of speech: ordinals, gerunds and participles.
        self._across = 0
        self._wants_passive = False
        self._by_code: dict[str, int] = {}
        self._by_passed: dict[int, int] = {}
        self._by_number: dict[int, int] = {}  # by a description's index in the dictionaries

    def add(self, mask: Atom, result: int) -> None:
        named = [(mask.text, mask.required), ("", (mask.text, *mask.required))]
        for lemma, required in named if mask.text else [(mask.lemma, mask.required)]:
            pattern = 1 << len(self._results)
            self._results.append(result)
            self._lemmas[lemma] |= pattern
            for ours in OUR_LEMMAS.get(lemma, ()):
                self._lemmas[ours] |= 0
            is_verb_form = bool(mask.codes) and any(form in code for code in mask.codes for form in "STX")
            self._across |= pattern * (is_verb_form or "Ord" in required or "RN" in required)
            self._wants_passive |= any("T" in code for code in mask.codes)
            for feature in required:
                self._requiring[feature] |= pattern
            for feature in mask.forbidden:
                self._forbidding[feature] |= pattern
                if feature.startswith(LEMMA_SIGN):
                    self._lemmas[feature.removeprefix(LEMMA_SIGN)] |= 0
            for code in mask.codes or [""]:
                self._codes[frozenset(code)] |= pattern

    def of_reading(self, description: Description, lemma: str, is_compound: bool = False) -> int:
        scope = COMPOUND_MARKER if is_compound else SIMPLE_MARKER
        passed = self._passed(description, scope) & (self._lemmas.get("", 0) | self._lemmas.get(lemma, 0))
        for msd in description.msds:
            if theirs := belgrade_names(lemma, description.pos, description.codes, msd):
                wanting = self._lemmas.get("", 0) & self._across | (self._lemmas.get(theirs.lemma, 0) if lemma else 0)
                passed |= wanting and wanting & self._passed(
                    description._replace(pos=theirs.pos, codes=theirs.codes), scope
                )
        passed &= ~self._forbidding.get(LEMMA_SIGN + lemma, 0)
        if passed not in self._by_passed:
            result = KNOWN
            for pattern in _set_bits(passed):
                result |= self._results[pattern]
            self._by_passed[passed] = result
        return self._by_passed[passed]

    def telling(self, lemmas: list[str]) -> list[str]:
        """The lemmas, with "" for those that no pattern can tell from any other."""
        wanted, endings = self._lemmas, _INFINITIVES if self._wants_passive else ()
        return [lemma if lemma in wanted or lemma.endswith(endings) else "" for lemma in lemmas]

    def of_words(self, hits: Hits, restore_diacritics: bool) -> list[int]:
        """The result of each word. Readings with restored diacritics count only where there is no other."""
        numbers, known, wanted = hits.description.tolist(), self._by_number, self._lemmas
        passive = self._wants_passive
        for number in set(numbers).difference(known):
            known[number] = self.of_reading(hits.descriptions[number], "")
        edges = hits.bounds.tolist()
        owners = chain.from_iterable(map(repeat, count(), map(sub, edges[1:], edges)))
        words = [0] * (len(edges) - 1)
        restored: dict[int, int] = defaultdict(int)
        for word, number, lemma, match in zip(owners, numbers, hits.lemmas, hits.match.tolist(), strict=True):
            result = known[number]
            if lemma in wanted or "-" in lemma or (passive and lemma.endswith(_INFINITIVES)):
                result = self.of_reading(hits.descriptions[number], lemma, "-" in lemma)  # a hyphen makes a compound
            if not match & _INEXACT:
                words[word] |= result
            elif restore_diacritics and not match & _CASE:
                restored[word] |= result
        for word, result in restored.items():
            words[word] = words[word] or result
        return words

    def _passed(self, description: Description, scope: str) -> int:
        """The patterns that pass, lemmas aside."""
        for msd in description.msds:
            if msd not in self._by_msd:
                starts = {msd, *(msd[:end] for end in range(2, len(msd)))}
                self._by_msd[msd] = [start for start in starts if start in self._requiring or start in self._forbidding]
        tags = frozenset([start for msd in description.msds for start in self._by_msd[msd]])
        key = description.pos, description.markers, scope, tags
        if key not in self._by_features:
            features, failed = {description.pos, *description.markers, scope, *tags}, 0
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
