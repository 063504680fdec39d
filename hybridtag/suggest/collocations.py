"""Likely compounds in tagged text, as DELAC lines to review.

A candidate is a noun phrase of a shape that compounds have, which the tagger does not yet know as a compound or name.
Candidates are ranked by the log-likelihood ratio (Dunning 1993) of their first word and the rest.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from itertools import islice, pairwise
from math import log
from typing import NamedTuple

import numpy as np

from hybridtag.core.batch import Batch, Spans
from hybridtag.core.strings import Strings
from hybridtag.suggest.lemma_lists import try_build
from hybridtag.tagsets.msd import attributes
from hybridtag.text import fold

# One letter a token: A adjective, N common noun, G one in the genitive, P preposition, and a space for anything else.
# An adjective counts only if it agrees with the next word.
_SHAPES = {
    "NC_AN": re.compile("(?=(A[NG]))"),  # tramvajska linija
    "NC_AAN": re.compile("(?=(AA[NG]))"),  # centralni nervni sistem
    "NC_NX": re.compile("(?=([NG](?:A?G|PA?[NG])))"),  # red vožnje, porez na dodatu vrednost
}
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_EXAMPLES = 3
MIN_COUNT = 2
MAX_CANDIDATES = 500_000  # past this, the rarest are forgotten


@dataclass(frozen=True)
class Collocation:
    line: str  # in Latin script: `tramvajska linija,NC_AN`
    count: int
    score: float
    examples: tuple[str, ...]  # attested forms, the commonest first


class _Inflection(NamedTuple):
    """What a tag says of a word."""

    letter: str
    agreement: tuple[str | None, ...]  # gender, number, case


@dataclass(slots=True)
class _Candidate:
    forms: dict[str, int] = field(default_factory=dict)
    count: int = 0
    base_form: str = ""
    quality: int = -1  # of the base form: a singular beats a plural, and an attested nominative a derived one


_Key = tuple[str, str, str]  # class, the first word's lemma, the rest


class Collocations:
    """Counts candidates batch by batch, in bounded memory."""

    def __init__(self, family: str) -> None:
        self._family = family
        self._candidates: dict[_Key, _Candidate] = {}

    def add(self, batch: Batch) -> None:
        by_tag = [_grammar(tag.msd, self._family) for tag in batch.words.tags]
        grammar = [by_tag[batch.words.tag[word]] for word in batch.word.tolist()]
        found = list(_phrases(batch, grammar))
        rows = [batch.word[start:end].tolist() for _, start, end in found]
        spellings = _spelt(batch.words.form, rows), _spelt(batch.words.lemma, rows)
        unnamed: list[tuple[int, int, _Candidate]] = []
        for (class_name, start, end), forms, lemmas in zip(found, *spellings, strict=True):
            if not all(map(_WORD.fullmatch, forms)):
                continue
            key = (class_name, lemmas[0], " ".join((forms if class_name == "NC_NX" else lemmas)[1:]))
            candidate = self._candidates.get(key) or self._candidates.setdefault(key, _Candidate())
            form = " ".join(forms)
            candidate.forms[form] = candidate.forms.get(form, 0) + 1
            candidate.count += 1
            _, number, case = grammar[start].agreement
            quality = 2 * (number == "singular") + (case == "nominative")
            if quality > candidate.quality:
                candidate.base_form, candidate.quality = form, quality
                unnamed.append((start, end, candidate))
        self._name(batch, unnamed)
        self._forget_rare()

    def ranked(self, min_count: int = MIN_COUNT) -> list[Collocation]:
        """The candidates whose parts occur together more often than by chance, the likeliest first."""
        firsts: Counter[str] = Counter()
        rests: Counter[str] = Counter()
        for (_, first, rest), candidate in self._candidates.items():
            firsts[first] += candidate.count
            rests[rest] += candidate.count
        total, found = firsts.total(), []
        for (class_name, first, rest), candidate in self._candidates.items():
            count = candidate.count
            if count >= min_count and count * total >= firsts[first] * rests[rest]:
                line = f"{candidate.base_form},{class_name}{'-pl' if candidate.quality < 2 else ''}"
                examples = tuple(form for form, _ in Counter(candidate.forms).most_common(_EXAMPLES))
                found.append(Collocation(line, count, _likelihood(count, firsts[first], rests[rest], total), examples))
        if find_spec("pynini"):  # without it nothing can be inflected, here or by `build-lex`
            found = [each for each in found if try_build(each.line, self._family)]
        return sorted(found, key=lambda each: (-each.score, -each.count, each.line))

    def _name(self, batch: Batch, phrases: list[tuple[int, int, _Candidate]]) -> None:
        """Put the best occurrence of each candidate into the nominative."""
        latest = {id(candidate): (start, end, candidate) for start, end, candidate in phrases}
        oblique = sorted((each for each in latest.values() if each[2].quality % 2 == 0), key=lambda each: each[0])
        starts, ends = (np.array([each[column] for each in oblique], np.int32) for column in (0, 1))
        base_forms = batch.base_forms(Spans(starts, ends, np.zeros_like(starts), ["N"]))
        for (_, _, candidate), base_form in zip(oblique, fold.each(_plain, base_forms), strict=True):
            candidate.base_form = base_form

    def _forget_rare(self) -> None:
        if len(self._candidates) > MAX_CANDIDATES:
            by_count = sorted(self._candidates.items(), key=lambda item: -item[1].count)
            self._candidates = dict(by_count[: MAX_CANDIDATES // 2])


def _plain(text: str) -> str:
    return fold.latin(text).lower()


def _spelt(column: Strings, phrases: list[list[int]]) -> list[list[str]]:
    """The forms or lemmas of each phrase's words, folded in one call."""
    folded = iter(fold.each(_plain, column.pick([row for rows in phrases for row in rows])))
    return [list(islice(folded, len(rows))) for rows in phrases]


@cache
def _grammar(msd: str, family: str) -> _Inflection:
    values = attributes(msd, family) if msd.startswith(("Nc", "A", "S")) else {}
    letter = {"N": "N", "A": "A", "S": "P"}[msd[0]] if values else " "
    if values.get("Degree", "positive") != "positive":
        letter = " "
    elif letter == "N" and values.get("Case") == "genitive":
        letter = "G"
    return _Inflection(letter, tuple(values.get(name) for name in ("Gender", "Number", "Case")))


def _phrases(batch: Batch, words: list[_Inflection]) -> Iterator[tuple[str, int, int]]:
    """The class, start and end of each candidate, within a sentence and outside known compounds and entities."""
    letters = [word.letter for word in words]
    for spans in (batch.entities, batch.compounds):
        for start, end in zip(spans.starts.tolist(), spans.ends.tolist(), strict=True):
            letters[start:end] = " " * (end - start)
    for at in range(len(words) - 1):
        if letters[at] == "A" and words[at].agreement != words[at + 1].agreement:
            letters[at] = " "
    text, bounds = "".join(letters), batch.tokens.sentences.tolist()
    for first, last in pairwise(bounds):
        for class_name, shape in _SHAPES.items():
            for match in shape.finditer(text, first, last):
                yield class_name, *match.span(1)


def _likelihood(both: int, first: int, rest: int, total: int) -> float:
    cells = (
        (both, first, rest),
        (first - both, first, total - rest),
        (rest - both, total - first, rest),
        (total - first - rest + both, total - first, total - rest),
    )
    return 2 * sum(seen * log(seen * total / (row * column)) for seen, row, column in cells if seen)
