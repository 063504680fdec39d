"""`Spans` as lists of (start, end, label), and back."""

from collections.abc import Iterable

import numpy as np

from hybridtag.core.arrays import Array, pick
from hybridtag.core.batch import Spans
from hybridtag.core.span_columns import some

LabelledRun = tuple[int, int, str]  # first token, token after the last, label


def listed(spans: Spans) -> list[LabelledRun]:
    labels = pick(spans.names, spans.labels)
    return list(zip(spans.starts.tolist(), spans.ends.tolist(), labels, strict=True))


def packed(spans: Iterable[LabelledRun]) -> Spans:
    """Of spans with the same extent, the earlier one is the outer."""
    ordered = sorted(spans, key=lambda span: (span[0], -span[1]))
    names: dict[str, int] = {}
    rows = [(start, end, names.setdefault(label, len(names))) for start, end, label in ordered]
    starts, ends, labels = np.array(rows, np.int32).reshape(-1, 3).T.copy()
    return Spans(starts, ends, labels, tuple(names))


def flat_entities(matches: Spans) -> list[LabelledRun]:
    """A grammar's outermost entities, without their subtypes."""
    return without_overlaps(
        (start, end, name.split(".")[0]) for start, end, name in listed(matches) if not name[0].islower()
    )


def outside(spans: Spans, tokens: Array) -> Spans:
    """The spans that hold none of these tokens, which are in order."""
    kept = tokens.searchsorted(spans.starts) == tokens.searchsorted(spans.ends)
    return some(spans, kept)


def without_overlaps(spans: Iterable[LabelledRun], taken: Iterable[LabelledRun] = ()) -> list[LabelledRun]:
    """The leftmost, longest spans that touch neither each other nor `taken`."""
    used = {index for start, end, _ in taken for index in range(start, end)}
    kept = []
    for span in sorted(spans, key=lambda span: (span[0], -span[1])):
        if used.isdisjoint(range(span[0], span[1])):
            used.update(range(span[0], span[1]))
            kept.append(span)
    return kept
