"""A fact of each of many spans, worked out for all of them at once."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.batch import Spans, Tokens


def some(spans: Spans, chosen: Array | Sequence[int]) -> Spans:
    rows = np.asarray(chosen)
    return Spans(spans.starts[rows], spans.ends[rows], spans.labels[rows], spans.names)


def span_texts(text: str, tokens: Tokens, spans: Spans) -> list[str]:
    places = zip(tokens.starts[spans.starts].tolist(), tokens.ends[spans.ends - 1].tolist(), strict=True)
    return [text[start:end] for start, end in places]


def span_rows(word: Array, spans: Spans) -> list[bytes]:
    """Each span's rows of `Words`, as a key."""
    data, size = word.tobytes(), word.itemsize
    places = zip(spans.starts.tolist(), spans.ends.tolist(), strict=True)
    return [data[size * first : size * last] for first, last in places]


def flat_places(flat: Spans, spans: Spans) -> Array:
    """Which of the `flat` spans each of these is, or -1. It has the same tokens and type, and may add a subtype."""
    if not len(flat.starts):
        return np.full(len(spans.starts), -1)
    places = flat.starts[:-1].searchsorted(spans.starts)
    is_same = (flat.starts[places] == spans.starts) & (flat.ends[places] == spans.ends)
    is_same &= flat.labels[places] == type_numbers(tuple(spans.names), tuple(flat.names))[spans.labels]
    return np.where(is_same, places, -1)


@lru_cache(1 << 8)
def type_numbers(labels: tuple[str, ...], types: tuple[str, ...]) -> Array:
    """For each label such as `LOC.city`, the place of its type among `types`, or -1."""
    numbers = {name: number for number, name in enumerate(types)}
    return np.array([numbers.get(label.partition(".")[0], -1) for label in labels], np.int32)
