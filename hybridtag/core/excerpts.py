"""Some blocks of a batch, as a batch of their own."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from hybridtag.core.arrays import pick
from hybridtag.core.batch import Batch, Confidence, Senses, Spans, Tokens, Trees, Words
from hybridtag.core.spans import listed
from hybridtag.core.strings import Strings

_Found = TypeVar("_Found")


def select(batch: Batch, blocks: range) -> Batch:
    """A run of blocks as a batch of its own."""
    if len(blocks) == len(batch.block_offsets) - 1:
        return batch
    offsets = batch.block_offsets[blocks.start : blocks.stop + 1]
    block_sentences = batch.block_sentences[blocks.start : blocks.stop + 1]
    sentences = batch.tokens.sentences[block_sentences[0] : block_sentences[-1] + 1]
    first, tokens = sentences[0], slice(sentences[0], sentences[-1])

    def inside(spans: Spans) -> Spans:
        return spans.within(first, tokens.stop).shifted(-first)

    def word_senses() -> Senses:
        numbers, table = batch.word_senses()
        return Senses(numbers[tokens], table)

    starts, ends = batch.tokens.starts[tokens] - offsets[0], batch.tokens.ends[tokens] - offsets[0]
    return Batch(
        text=batch.text[offsets[0] : offsets[-1]],
        block_offsets=offsets - offsets[0],
        block_sentences=block_sentences - block_sentences[0],
        tokens=Tokens(starts, ends, sentences - first),
        word=batch.word[tokens],
        words=batch.words,
        entities=inside(batch.entities),
        compounds=inside(batch.compounds),
        nested=lambda: inside(batch.nested()),
        base_forms=lambda spans: batch.base_forms(spans.shifted(first)),
        mentions=lambda spans: batch.mentions(spans.shifted(first)),
        values=lambda spans: batch.values(spans.shifted(first)),
        word_senses=word_senses,
        span_senses=lambda spans: batch.span_senses(spans.shifted(first)),
        family=batch.family,
        trees=batch.trees and Trees(batch.trees.heads[tokens], batch.trees.deprels[tokens], batch.trees.names),
        normalised=batch.normalised,
        confidence=batch.confidence and Confidence(*(column[tokens] for column in batch.confidence)),
    )


def detach(batch: Batch) -> Batch:
    """The same without the tagger's tables and caches, so that it can be pickled."""
    readings = batch.confidence.word if batch.confidence else batch.word
    rows, words = np.unique(readings[readings >= 0]), batch.words
    tags, numbers = np.unique(words.tag_numbers.view[rows], return_inverse=True)
    own = Words(
        form=Strings.of(pick(words.form, rows)),
        lemma=Strings.of(pick(words.lemma, rows)),
        lemma_known=pick(words.lemma_known, rows),
        norm=pick(words.norm, rows) if batch.normalised else [],
        tags=pick(words.tags, tags),
    )
    own.tag_numbers.extend(numbers)
    renumbered = np.where(readings < 0, -1, rows.searchsorted(readings)).astype(np.int32)
    nested = batch.nested()
    layers, senses = (batch.entities, batch.compounds, nested), batch.word_senses()
    used, sense_numbers = np.unique(senses.numbers, return_inverse=True)
    return replace(
        batch,
        word=renumbered[:, 0].copy() if batch.confidence else renumbered,
        words=own,
        nested=partial(Spans, *nested),
        base_forms=_answered(batch.base_forms, *layers),
        mentions=_answered(batch.mentions, batch.entities),
        values=_answered(batch.values, batch.entities),
        word_senses=partial(Senses, sense_numbers.astype(np.int32), pick(senses.table, used)),
        span_senses=_answered(batch.span_senses, *layers),
        confidence=batch.confidence and batch.confidence._replace(word=renumbered),
    )


def _answered(find: Callable[[Spans], list[_Found]], *layers: Spans) -> Callable[[Spans], list[_Found]]:
    """`find`, with its answers for these spans worked out now."""
    return partial(
        _stored, {key: each for spans in layers for key, each in zip(listed(spans), find(spans), strict=True)}
    )


def _stored(found: dict[tuple[int, int, str], _Found], spans: Spans) -> list[_Found]:
    return [found[span] for span in listed(spans)]
