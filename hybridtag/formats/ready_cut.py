"""A document that a program has already cut into tokens, and perhaps into sentences."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from hybridtag.core.arrays import bounds
from hybridtag.core.batch import Block, Tokens
from hybridtag.errors import InputError
from hybridtag.formats.passages import BLOCK_SIZE, MAX_BLOCK_SIZE, given_block, likely_sentence_starts


def ready_blocks(items: Sequence[Any], cut: Callable[[str], Tokens]) -> list[Block]:
    """The text has a space between each two tokens. In a flat list, the sentences are those that `cut` finds."""
    has_sentences = all(isinstance(item, list | tuple) for item in items)
    forms = [form for sentence in items for form in sentence] if has_sentences else list(items)
    for form in forms:
        if not isinstance(form, str) or not form.strip():
            raise InputError(f"expected a list of words, or of lists of words, but found {form!r:.40}: leave it out")
    if not forms:
        return [Block("")]
    places = bounds([len(form) + 1 for form in forms])
    if has_sentences:
        starts = bounds([len(sentence) for sentence in items])
    else:
        starts = np.flatnonzero(likely_sentence_starts(places[:-1], cut(" ".join(forms))))

    def blocks() -> Iterator[Block]:
        first, edges = 0, np.union1d(starts, [len(forms)])
        while first < len(forms):
            least, most = places.searchsorted([places[first] + BLOCK_SIZE, places[first] + MAX_BLOCK_SIZE]).tolist()
            last = min(most, int(edges.take(edges.searchsorted(least), mode="clip")))
            own = edges[slice(*edges.searchsorted([first, last]))] - first
            yield given_block(forms[first:last], {} if last < len(forms) else {last - first - 1: ""}, own.tolist())
            first = last

    return list(blocks())
