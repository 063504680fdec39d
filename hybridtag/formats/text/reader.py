"""Plain text in: a file is one document."""

from collections.abc import Iterator
from itertools import chain

from hybridtag.core.files import StrPath, read_chunks
from hybridtag.formats.passages import ReadOptions, Record, document_name, text_passages
from hybridtag.text.blocks import cut_blocks


def read(path: StrPath, reading: ReadOptions) -> Iterator[Record]:
    blocks = cut_blocks(read_chunks(path, reading.encoding, reading.on_read))
    document = text_passages(document_name(path), blocks)
    first = next(document, None)
    if first and not (first.last and first.block.text.isspace()):
        yield chain([first], document)
