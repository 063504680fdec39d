"""Copies of the training text as people also type it: without diacritics, in capitals, or slurred as in the tweets."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from hybridtag.formats.corpus import Sentence
from hybridtag.text import fold
from hybridtag.training.data.corpora import CorpusPassage

_KEENNESS = 2.0  # a slurred copy is so much less standard than the sentences that it imitates
_LONGEST_EDIT = 3


def bare_copies(passages: Sequence[CorpusPassage], share: float, seed: int) -> list[CorpusPassage]:
    return _copies(passages, share, random.Random(seed), lambda forms: [fold.bare(form) or form for form in forms])


def headline_copies(passages: Sequence[CorpusPassage], share: float, seed: int) -> list[CorpusPassage]:
    """Half of their sentences are in capitals, so that capitals alone do not make an acronym."""
    chance = random.Random(seed + 1)
    return _copies(
        passages, share, chance, lambda forms: list(map(str.upper, forms)) if chance.random() < 0.5 else forms
    )


def _copies(
    passages: Sequence[CorpusPassage], share: float, chance: random.Random, respell: Callable[[list[str]], list[str]]
) -> list[CorpusPassage]:
    """A copy takes half of its original's weight."""
    copies = []
    for passage in chance.sample(passages, round(len(passages) * min(share, 1))):
        passage.weight /= 2
        copies.append(replace(passage, respelled=[respell(sentence.forms) for sentence in passage.sentences]))
    return copies


def slurred_copies(passages: Sequence[CorpusPassage], slurrer: "Slurrer") -> list[CorpusPassage]:
    return [
        replace(each, weight=each.corpus.slurred, respelled=[slurrer.slur(s) for s in each.sentences])
        for each in passages
        if each.corpus.slurred
    ]


class Slurrer:
    """Imitates the words that corpora mark with `CorrectForm`: whole if they are common, else edit by edit."""

    def __init__(self, sentences: Sequence[Sentence], seed: int) -> None:
        self._random = random.Random(seed)
        self._spellings: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for sentence in sentences:
            if any("CorrectForm" in misc for misc in sentence.misc):
                for form, msd, misc in zip(sentence.forms, sentence.msds, sentence.misc, strict=True):
                    if (correct := misc.get("CorrectForm", form)).isalpha():
                        self._spellings[correct.lower(), msd].append(form.lower())
        # By category and a run of letters with one of context on each side: how often it occurs, and its rewrites.
        self._occurrences: Counter[tuple[str, str]] = Counter()
        self._rewrites: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for (correct, msd), forms in self._spellings.items():
            for form in dict.fromkeys(forms):
                before, after = f"^{correct}$", f"^{form}$"
                self._occurrences.update((msd[0], before[start:end]) for start, end in _runs(before))
                for kind, start, end, first, last in SequenceMatcher(None, before, after).get_opcodes():
                    if kind != "equal" and start and max(end - start, last - first) <= _LONGEST_EDIT:
                        self._rewrites[msd[0], before[start - 1 : end + 1]].append(after[first:last])

    def seed(self, seed: int) -> None:
        self._random.seed(seed)

    def slur(self, sentence: Sentence) -> list[str]:
        result = []
        for form, msd in zip(sentence.forms, sentence.msds, strict=True):
            new = self._slur_word(form.lower(), msd) if form.isalpha() else ""
            result.append(form if new in ("", form.lower()) else new.capitalize() if form[0].isupper() else new)
        return result

    def _slur_word(self, word: str, msd: str) -> str:
        known = self._spellings.get((word, msd), ())
        if len(known) > 3:
            return self._random.choice(known)
        padded = f"^{word}$"
        edge = len(padded)
        for start, end in reversed(list(_runs(padded))):
            key = (msd[0], padded[start:end])
            rewrites = self._rewrites.get(key, ()) if end <= edge else ()
            if len(rewrites) > 1 and self._random.random() * (self._occurrences[key] + 3) < _KEENNESS * len(rewrites):
                padded, edge = padded[: start + 1] + self._random.choice(rewrites) + padded[end - 1 :], start + 1
        return padded[1:-1]


def _runs(padded: str) -> Iterator[tuple[int, int]]:
    for start in range(len(padded) - 1):
        yield from ((start, end) for end in range(start + 2, min(start + 2 + _LONGEST_EDIT, len(padded)) + 1))
