"""Plain text out: each document's running text, with nothing changed but the words that have a standard spelling."""

import codecs
import os
import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from hybridtag.core.arrays import pick
from hybridtag.core.files import STDIN, read_bytes
from hybridtag.formats.writing.joining import Draft
from hybridtag.formats.writing.tagged import Tagged

# What only lays a word out: a break at a line's end, a soft hyphen, a zero-width character.
_LAYOUT = re.compile(r"[-‐¬\u00ad][\u00ad\u200b-\u200f\u2060\ufeff]*+\s++|[\u00ad\u200b-\u200f\u2060\ufeff]++")


def write(tagged: Tagged) -> list[Draft]:
    return [Draft("".join(_texts(tagged)).encode("utf-8", "replace"))]


def documents(tagged: Tagged) -> list[str]:
    return [text.encode("utf-8", "replace").decode() for text in _texts(tagged)]


def _texts(tagged: Tagged) -> Iterator[str]:
    """That of each passage."""
    batch = tagged.batch
    norms = pick(batch.words.norm, batch.word) if batch.normalised else []
    changed = np.flatnonzero(np.fromiter(map(bool, norms), bool, len(norms)))
    runs = pairwise(changed.searchsorted(tagged.block_tokens).tolist())
    for passage, (place, block_end), run in zip(
        tagged.passages, pairwise(batch.block_offsets.tolist()), runs, strict=True
    ):
        pieces = list[str]()
        for token in changed[slice(*run)].tolist():
            start, end = batch.tokens.starts.item(token), batch.tokens.ends.item(token)
            pieces += (batch.text[place:start], _laid_out_as(batch.text[start:end], norms[token]))
            place = end
        pieces.append(batch.text[place:block_end])
        if passage.last and tagged.writing.several:
            pieces.append(_blank_line_after(passage.block.text))
        yield "".join(pieces)


annotate = write


def byte_order_mark(path: str) -> bytes:
    """That of a UTF-8 file, which its text keeps."""
    is_file = path != STDIN and os.path.isfile(path)
    return codecs.BOM_UTF8 if is_file and next(read_bytes(path), b"").startswith(codecs.BOM_UTF8) else b""


def _laid_out_as(form: str, norm: str) -> str:
    """The standard spelling, broken where the form is."""
    if form.isalpha() or _LAYOUT.search(norm):
        return norm
    pieces, read, written = list[str](), 0, 0
    for found in _LAYOUT.finditer(form):
        before, read = form[read : found.start()].lower(), found.end()
        joined = min(before.count("dj"), norm[written : written + len(before)].lower().count("đ"))
        cut = min(written + len(before) - joined, len(norm) - 1)
        pieces += (norm[written:cut], found[0])
        written = cut + (norm[cut] == "-" and found[0][-1].isspace())
    return "".join([*pieces, norm[written:]])


def _blank_line_after(text: str) -> str:
    line_ends = text[len(text.rstrip()) :].count("\n")
    return "\n" * (2 - line_ends)
