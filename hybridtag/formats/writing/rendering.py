"""Writing one tagged document to a string, for the Python API."""

from collections.abc import Sequence
from itertools import pairwise

from hybridtag import formats
from hybridtag.core.batch import Batch, Block
from hybridtag.core.excerpts import select
from hybridtag.formats.passages import Passage, text_passages
from hybridtag.formats.writing.joining import Joiner
from hybridtag.formats.writing.tagged import Tagged, WriteOptions

_NAME = "document"


def render(parts: Sequence[tuple[Batch, range]], to: str, offsets: bool, model: str, lang: str) -> str:
    writing = WriteOptions(offsets=offsets, model=model, fragment=True)
    batches = [select(batch, blocks) for batch, blocks in parts if blocks]
    texts = [text for batch in batches for text in _texts(batch)]
    placed = (passage._replace(lang=lang or None) for passage in text_passages(_NAME, texts))
    write, joiner, chunks = formats.writer("text", to), Joiner(), list[bytes | memoryview]()
    number = 1
    for batch in batches:
        passages = [next(placed) for _ in batch.block_offsets[1:]]
        chunks += joiner.join(write(Tagged(batch, passages, writing, number)))
        number += len(passages)
    header, footer = formats.frame("text", to, writing)
    return b"".join([header, *chunks, footer]).decode() if batches else ""


def render_each(batch: Batch, to: str, model: str, langs: Sequence[str]) -> tuple[str, list[str], str]:
    """What `render` gives for each block as a document, without the header and the footer, which stand around them.

    Writing a short document is mostly fixed costs, so a batch of them is written at once.
    """
    writing = WriteOptions(model=model, fragment=True)
    passages = [
        Passage(Block(text), _NAME, 0, True, True, False, None, 0, lang)
        for text, lang in zip(_texts(batch), langs, strict=True)
    ]
    header, footer = formats.frame("text", to, writing)
    return header.decode(), formats.documents(to, Tagged(batch, passages, writing, None)), footer.decode()


def _texts(batch: Batch) -> list[str]:
    return [batch.text[start:end] for start, end in pairwise(batch.block_offsets.tolist())]
