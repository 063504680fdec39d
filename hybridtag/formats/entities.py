"""A table with a row for each mention of an entity, as CSV for a spreadsheet."""

from collections.abc import Sequence
from functools import lru_cache

from hybridtag.core.arrays import pick
from hybridtag.formats.writing.joining import Draft
from hybridtag.formats.writing.mentions import Unsettled
from hybridtag.formats.writing.tagged import Tagged, WriteOptions
from hybridtag.names.referents import Resolved
from hybridtag.text.cells import csv_cell

HEADER = "doc,start,end,text,type,lemma,entity,value"
_cell = lru_cache(1 << 14)(csv_cell)


def frame(writing: WriteOptions) -> tuple[str, str]:
    """Without a byte order mark, Excel reads a file in the computer's own code page."""
    return "\ufeff" * (not writing.fragment) + HEADER + "\r\n", ""


def write(tagged: Tagged) -> list[Draft]:
    """The first document may have begun in an earlier batch, and the last may go on."""
    passages, each = tagged.passages, _mentions(tagged)
    begun = (
        [] if passages[0].first else [Draft(each.pop(0), ends_document=passages[tagged.document_blocks[1] - 1].last)]
    )
    going_on = [Draft(each.pop())] if each and not passages[-1].last else []
    return [*begun, Draft("".join([mentions.whole() for mentions in each]).encode("utf-8", "replace")), *going_on]


def documents(tagged: Tagged) -> list[str]:
    return [mentions.whole().encode("utf-8", "replace").decode() for mentions in _mentions(tagged)]


def _mentions(tagged: Tagged) -> list[Unsettled]:
    names = pick([passage.document for passage in tagged.passages], tagged.blocks_of(tagged.batch.entities.starts))
    return tagged.mentions(list(zip(names, *tagged.entity_columns(), strict=True)), _rows)


def _rows(rows: Sequence[tuple[str, int, int, str, str | None]], answers: Sequence[Resolved]) -> str:
    return "".join(
        [
            f"{_cell(document)},{start},{end},{_cell(text)},{_cell(kind)},{_cell(lemma)},{_cell(entity)},"
            f"{_cell(value or '')}\r\n"
            for (document, start, end, text, value), (kind, lemma, entity) in zip(rows, answers, strict=True)
        ]
    )
