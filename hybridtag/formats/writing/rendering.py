"""Writing one tagged document to a string, for the Python API."""

from collections.abc import Sequence
from itertools import pairwise

from hybridtag import formats
from hybridtag.core.batch import Batch
from hybridtag.core.excerpts import select
from hybridtag.errors import InputError
from hybridtag.formats import metadata
from hybridtag.formats.passages import text_passages
from hybridtag.formats.writing.joining import Joiner
from hybridtag.formats.writing.pieces import Pieces
from hybridtag.formats.writing.tagged import Tagged, WriteOptions


def render(parts: Sequence[tuple[Batch, range]], to: str, offsets: bool, model: str, lang: str) -> str:
    if to not in formats.OUTPUTS:
        raise InputError(f"unknown format '{to}': use one of {', '.join(formats.OUTPUTS)}")
    writing = WriteOptions(offsets=offsets, model=model, fragment=True)
    if to == "conllu" and not offsets and len(parts) == 1:
        batch, blocks = parts[0]
        if len(blocks) == 1 and len(batch.block_offsets) > 2:
            sentences = _conllu_of_block(batch, blocks.start, writing)
            return metadata.as_comments([("lang", lang)] if lang and sentences else []) + sentences
    batches = [select(batch, blocks) for batch, blocks in parts if blocks]
    texts = [text for batch in batches for text in _texts(batch)]
    placed = (passage._replace(lang=lang or None) for passage in text_passages("document", texts))
    write, joiner, chunks = formats.writer("text", to), Joiner(), list[bytes | memoryview]()
    number = 1
    for batch in batches:
        passages = [next(placed) for _ in batch.block_offsets[1:]]
        chunks += joiner.join(write(Tagged(batch, passages, writing, number)))
        number += len(passages)
    header, footer = formats.frame("text", to, writing)
    return b"".join([header, *chunks, footer]).decode() if batches else ""


def _conllu_of_block(batch: Batch, block: int, writing: WriteOptions) -> str:
    """Writing a short document is mostly fixed costs, so a batch of them is written once and cut into sentences."""
    if "conllu" not in batch.rendered:
        alone = [next(text_passages("document", [text])) for text in _texts(batch)]
        text = formats.writer("text", "conllu")(Tagged(batch, alone, writing))[0].text
        assert isinstance(text, Pieces)
        # A sentence's number is missing between each two pieces, and a blank line ends the sentence.
        pieces = [text.piece(index).decode().rpartition("\n\n") for index in range(len(text.bounds) - 1)]
        batch.rendered["conllu"] = [(before[2], after[0]) for before, after in pairwise(pieces)]
    own = batch.rendered["conllu"][batch.block_sentences[block] : batch.block_sentences[block + 1]]
    return "".join([f"{lead}{number}{rest}\n\n" for number, (lead, rest) in enumerate(own, 1)])


def _texts(batch: Batch) -> list[str]:
    return [batch.text[start:end] for start, end in pairwise(batch.block_offsets.tolist())]
