"""Writing one tagged document to a string, for the Python API."""

from collections.abc import Sequence
from itertools import pairwise

from hybridtag import formats
from hybridtag.batch import Batch
from hybridtag.errors import InputError
from hybridtag.excerpts import select
from hybridtag.formats.joining import Joiner
from hybridtag.formats.passages import text_passages
from hybridtag.formats.tagged import Tagged, Writing


def render(parts: Sequence[tuple[Batch, range]], to: str, offsets: bool, model: str) -> str:
    if to not in formats.OUTPUTS:
        raise InputError(f"unknown format '{to}': use one of {', '.join(formats.OUTPUTS)}")
    writing = Writing(offsets=offsets, model=model, fragment=True)
    batches = [select(batch, blocks) for batch, blocks in parts if blocks]
    edges = [(batch, batch.block_offsets.tolist()) for batch in batches]
    texts = [batch.text[start:end] for batch, at in edges for start, end in pairwise(at)]
    placed = text_passages("document", texts)
    write, joiner, chunks = formats.writer("text", to), Joiner(), list[bytes | memoryview]()
    for batch in batches:
        chunks += joiner.join(write(Tagged(batch, [next(placed) for _ in batch.block_offsets[1:]], writing)))
    header, footer = formats.frame("text", to, writing)
    return b"".join([header, *chunks, footer]).decode() if batches else ""
