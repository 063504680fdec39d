"""A table with a row for each mention of an entity, as CSV for a spreadsheet."""

from itertools import pairwise

from hybridtag.formats.writing.joining import Draft
from hybridtag.formats.writing.tagged import Tagged, WriteOptions
from hybridtag.names.referents import Resolved
from hybridtag.text.cells import csv_cell

HEADER = "doc,start,end,text,type,lemma,entity,value"


def frame(writing: WriteOptions) -> tuple[str, str]:
    """Without a byte order mark, Excel reads a file in the computer's own code page."""
    return "\ufeff" * (not writing.fragment) + HEADER + "\r\n", ""


def write(tagged: Tagged) -> list[Draft]:
    passages, blocks = tagged.passages, tagged.block_of[tagged.batch.entities.starts].tolist()
    rows = [(passages[block].document, *row) for block, row in zip(blocks, tagged.entity_rows(), strict=True)]
    drafts = []
    for (first, end), mentions in zip(pairwise(tagged.document_blocks), tagged.mentions(rows, _row), strict=True):
        if not (passages[first].first and passages[end - 1].last):
            drafts.append(Draft(mentions, ends_document=passages[end - 1].last))
        elif mentions.rows:
            drafts.append(Draft(mentions.whole()))
    return drafts


def _row(row: tuple[str, int, int, str, str | None], answer: Resolved) -> str:
    document, start, end, text, value = row
    return ",".join(map(csv_cell, [document, str(start), str(end), text, *answer, value or ""])) + "\r\n"
