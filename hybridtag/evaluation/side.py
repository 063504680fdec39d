"""One file's annotation, as arrays over all its words."""

from array import array
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.spans import LabelledRun
from hybridtag.evaluation.categorical import Categorical, ColumnBuilder
from hybridtag.evaluation.entity_types import MEASURES, our_type
from hybridtag.formats.corpus import UNIT_POS, Sentence
from hybridtag.tagsets.msd import FAMILIES, is_valid, unit_pos

MISSING = "_"
SPAN_LAYERS = ("entities", "compounds")
ROOT, NO_HEAD = -1, -2  # in `Side.heads`, whose other values count the words of the whole file
_CONTEXT = 6


class ErrorContext(NamedTuple):
    """Some words of a sentence, and those around them."""

    sentence: int  # from 1
    left: str
    text: str
    right: str


class TokenRuns(NamedTuple):
    """Labelled runs of words, in order and without overlaps."""

    first: Array
    last: Array  # the word after each run
    labels: Categorical


class _SpanLayer:
    def __init__(self) -> None:
        self.annotated = bytearray()  # whether each sentence has the layer
        self._edges, self._labels = array("i"), ColumnBuilder()

    def add(self, spans: list[LabelledRun] | None, offset: int) -> None:
        self.annotated.append(spans is not None)
        for first, last, label in sorted(spans or ()):
            self._edges.extend((offset + first, offset + last))
            self._labels.extend((label,))

    def runs(self) -> TokenRuns:
        edges = np.asarray(self._edges)
        return TokenRuns(edges[::2], edges[1::2], self._labels.build())


class Side:
    """Reads the sentences once and keeps none of them. Labels that a model or a rule filled in count as missing."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        columns = forms, confidences, *tag_columns = [ColumnBuilder() for _ in range(6)]
        layers = {name: _SpanLayer() for name in SPAN_LAYERS}
        edges, glued = array("i", [0]), bytearray()
        heads, deprels = array("i"), ColumnBuilder()
        for each in sentences:
            heads.extend(each.heads or [-1] * len(each))
            deprels.extend(each.deprels or [MISSING] * len(each))
            forms.extend(each.forms)
            confidences.extend([misc.get("Confidence", MISSING) for misc in each.misc])
            for column, values in zip(tag_columns, (each.msds, each.upos, each.feats, each.lemmas), strict=True):
                column.extend([MISSING] * len(values) if "tags" in each.automatic else values)
            for name, layer in layers.items():
                layer.add(_given_spans(each, name), edges[-1])
            glued.extend(each.glued[: len(each)])
            edges.append(edges[-1] + len(each))
        self.forms, self.confidences, self.msds, self.upos, self.feats, self.lemmas = (c.build() for c in columns)
        self.bounds, self.glued = np.asarray(edges), np.frombuffer(glued, bool)
        own, starts = np.asarray(heads), self.bounds[:-1].repeat(np.diff(self.bounds))
        self.heads = np.where(own > 0, starts + own - 1, np.where(own == 0, ROOT, NO_HEAD))
        self.deprels = deprels.build().map(lambda name: name.partition(":")[0])  # without subtypes
        self.annotated = {name: np.frombuffer(layer.annotated, bool) for name, layer in layers.items()}
        self.runs = {name: layer.runs() for name, layer in layers.items()}

    @staticmethod
    def of(annotated: "Annotated") -> "Side":
        return annotated if isinstance(annotated, Side) else Side(annotated)

    def __len__(self) -> int:
        return len(self.forms)

    @cached_property
    def family(self) -> str | None:
        """The tagset that most of the tags belong to, if they are MSDs."""
        tags = self.msds.counts()
        del tags[MISSING]
        valid = {family: sum(count for msd, count in tags.items() if is_valid(msd, family)) for family in FAMILIES}
        best = max(FAMILIES, key=valid.__getitem__)
        return best if 2 * valid[best] > tags.total() else None

    @cached_property
    def entities(self) -> TokenRuns:
        """With their types in our conventions."""
        first, last, labels = self.runs["entities"]
        named = zip(labels.tolist(), self.forms[first].tolist(), strict=True)
        types = Categorical.of(our_type(label, word, labels.values) or "" for label, word in named)
        kept = types.test(bool)
        return TokenRuns(first[kept], last[kept], types[kept])

    def parts_of_speech(self, from_upos: bool) -> Categorical:
        """Under Belgrade's names. A tag of another tagset is its own part of speech."""
        if from_upos and is_given(self.upos):
            return self.upos.map(lambda tag: UNIT_POS.get(tag, tag))
        if self.family:
            return self.msds.map(lambda msd: msd if msd == MISSING else unit_pos(msd))
        return self.msds.map(lambda tag: UNIT_POS.get(tag, tag))

    def sentence_of(self, words: Array | int) -> Array:
        return np.asarray(self.bounds.searchsorted(np.asarray(words, self.bounds.dtype), "right") - 1)

    def text(self, first: int, last: int, gap: str = " ") -> str:
        return gap.join(self.forms[first:last].tolist())

    def context(self, first: int, last: int) -> ErrorContext:
        number = int(self.sentence_of(first))
        left, right = max(self.bounds[number], first - _CONTEXT), min(self.bounds[number + 1], last + _CONTEXT)
        return ErrorContext(number + 1, self.text(left, first), self.text(first, last), self.text(last, right))


Annotated = Side | Iterable[Sentence]


def is_given(column: Categorical) -> bool:
    """Whether any word has a value."""
    return not column.among(MISSING).all()


def _given_spans(sentence: Sentence, layer: str) -> list[LabelledRun] | None:
    spans: list[LabelledRun] | None = None if layer in sentence.automatic else getattr(sentence, layer)
    if spans and "measures" in sentence.automatic:
        return [span for span in spans if span[2] not in MEASURES]
    return spans
