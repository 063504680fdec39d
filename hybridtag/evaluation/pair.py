"""A gold text and a prediction of it, lined up word by word. Every score starts from a `Pair`."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from hybridtag.corpus import UNIT_POS, Sentence, Span
from hybridtag.errors import InputError
from hybridtag.evaluation.alignment import align
from hybridtag.evaluation.labels import MEASURES, our_type
from hybridtag.tagsets.msd import FAMILIES, is_valid, unit_pos

MISSING = "_"
_CONTEXT = 6


class Context(NamedTuple):
    """Some words of a sentence, and those around them."""

    sentence: int  # from 1
    left: str
    text: str
    right: str


class Side:
    """One file's annotation, as lists over all its words. Labels that a model or a rule filled in count as missing."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        self.bounds = [0, *accumulate(map(len, sentences))]
        self.forms, self.misc = [f for s in sentences for f in s.forms], [m for s in sentences for m in s.misc]
        self.msds, self.upos = self._column("msds"), self._column("upos")
        self.lemmas, self.feats = self._column("lemmas"), self._column("feats")
        self.positions = list(range(len(self.forms) + 1))  # of the word boundaries, comparable between sides

    def _column(self, name: str) -> list[str]:
        return [MISSING if "tags" in s.automatic else value for s in self.sentences for value in getattr(s, name)]

    @cached_property
    def family(self) -> str | None:
        """The tagset that most of the tags belong to, if they are MSDs."""
        tags = Counter(msd for msd in self.msds if msd != MISSING)
        valid = {family: sum(count for msd, count in tags.items() if is_valid(msd, family)) for family in FAMILIES}
        best = max(FAMILIES, key=valid.__getitem__)
        return best if 2 * valid[best] > tags.total() else None

    def parts_of_speech(self, from_upos: bool) -> list[str]:
        """Under Belgrade's names. A tag of another tagset is its own part of speech."""
        if from_upos and any(tag != MISSING for tag in self.upos):
            return [UNIT_POS.get(tag, tag) for tag in self.upos]
        if self.family:
            return [msd if msd == MISSING else unit_pos(msd) for msd in self.msds]
        return [UNIT_POS.get(tag, tag) for tag in self.msds]

    def has(self, layer: str, sentence: Sentence) -> bool:
        return getattr(sentence, layer) is not None and layer not in sentence.automatic

    def spans(self, layer: str) -> list[Span]:
        """The `entities` or `compounds`, over the words of the whole file, with entity types in our conventions."""
        spans = [
            (at + start, at + end, label)
            for at, sentence in zip(self.bounds, self.sentences, strict=False)
            if self.has(layer, sentence)
            for start, end, label in getattr(sentence, layer)
            if not (label in MEASURES and "measures" in sentence.automatic)
        ]
        if layer != "entities":
            return spans
        labels = {label for _, _, label in spans}
        return [
            (start, end, kind) for start, end, label in spans if (kind := our_type(label, self.forms[start], labels))
        ]

    def word_at(self, position: int) -> int:
        return bisect_right(self.positions, position) - 1

    def sentence_of(self, word: int) -> int:
        return bisect_right(self.bounds, word) - 1

    def context(self, start: int, end: int) -> Context:
        number = self.sentence_of(start)
        left = self.forms[max(self.bounds[number], start - _CONTEXT) : start]
        right = self.forms[end : min(self.bounds[number + 1], end + _CONTEXT)]
        return Context(number + 1, " ".join(left), " ".join(self.forms[start:end]), " ".join(right))


class Pair:
    def __init__(self, gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> None:
        self.gold, self.predicted = Side(gold), Side(predicted)
        if not self.gold.forms:
            raise InputError("the gold file has no sentences")
        self.gold.positions, self.predicted.positions = align(self.gold.forms, self.predicted.forms)

    @cached_property
    def partners(self) -> list[int | None]:
        """For each gold word, the predicted word that covers the same text."""
        ours, theirs = self.gold.positions, self.predicted.positions
        words = {(theirs[word], theirs[word + 1]): word for word in range(len(theirs) - 1)}
        return [words.get((ours[word], ours[word + 1])) for word in range(len(ours) - 1)]

    @cached_property
    def parts_of_speech(self) -> tuple[list[str], list[str]]:
        """Those of the gold and the predicted words: from the MSDs if both have them, else from UPOS."""
        from_upos = not (self.gold.family and self.predicted.family) and any(tag != MISSING for tag in self.gold.upos)
        return self.gold.parts_of_speech(from_upos), self.predicted.parts_of_speech(from_upos)

    def shares(self, layer: str) -> bool:
        """Whether both files have `entities` or `compounds`."""
        return all(any(side.has(layer, each) for each in side.sentences) for side in (self.gold, self.predicted))
