"""Writing one tagged document to a string, for the Python API."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from hybridtag import formats
from hybridtag.batch import Batch, Confidence, Spans, Tokens
from hybridtag.errors import InputError
from hybridtag.formats.joining import Joiner
from hybridtag.formats.passages import text_passages
from hybridtag.formats.tagged import Tagged, Writing


def render(parts: Sequence[tuple[Batch, range]], to: str, offsets: bool, model: str) -> str:
    if to not in formats.OUTPUTS:
        raise InputError(f"unknown format '{to}': use one of {', '.join(formats.OUTPUTS)}")
    writing = Writing(offsets=offsets, model=model, fragment=True)
    batches = [_select(batch, blocks) for batch, blocks in parts if blocks]
    edges = [(batch, batch.block_offsets.tolist()) for batch in batches]
    texts = [batch.text[start:end] for batch, at in edges for start, end in pairwise(at)]
    placed = text_passages("document", texts)
    write, joiner, chunks = formats.writer("text", to), Joiner(), list[bytes]()
    for batch in batches:
        chunks += joiner.join(write(Tagged(batch, [next(placed) for _ in batch.block_offsets[1:]], writing)))
    header, footer = formats.frame("text", to, writing)
    return b"".join([header, *chunks, footer]).decode() if batches else ""


def _select(batch: Batch, blocks: range) -> Batch:
    """A run of blocks as a batch of its own."""
    if len(blocks) == len(batch.block_offsets) - 1:
        return batch
    offsets = batch.block_offsets[blocks.start : blocks.stop + 1]
    block_sentences = batch.block_sentences[blocks.start : blocks.stop + 1]
    sentences = batch.tokens.sentences[block_sentences[0] : block_sentences[-1] + 1]
    first, tokens = sentences[0], slice(sentences[0], sentences[-1])

    def inside(spans: Spans) -> Spans:
        run = slice(*np.searchsorted(spans.starts, [tokens.start, tokens.stop]))
        return Spans(spans.starts[run] - first, spans.ends[run] - first, spans.labels[run], spans.names)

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
        base_forms=lambda spans: batch.base_forms(spans._replace(starts=spans.starts + first, ends=spans.ends + first)),
        family=batch.family,
        confidence=batch.confidence and Confidence(*(column[tokens] for column in batch.confidence)),
    )
