"""Cutting a document of any length into blocks, by a rule that depends on its text alone."""

import re
from collections.abc import Generator, Iterable, Iterator

MIN_BLOCK = 20_000
MAX_BLOCK = 50_000
MAX_WORD = 1_000_000  # a longer run of letters is cut

_LINE_END = r"(?:\r\n|\r(?!\n)|\n)"
_CLOSERS = r"""["'”“’«»)]*"""
# Places to cut, the best first. A short word before a dot may be an abbreviation.
_PLACES = [
    re.compile(pattern)
    for pattern in (
        rf"[\r\n\f\u2029](?:(?<=[\f\u2029])|(?:(?<=\r)\n)?+[^\S\r\n]*+{_LINE_END})",  # one set first, to be found fast
        rf"[.?!…](?<=[^\W\d]{{6}}.){_CLOSERS}[^\S\r\n]*+{_LINE_END}(?=\W{{0,3}}[A-ZČĆĐŠŽЂ-Я])",
        rf"[.?!…](?<=[^\W\d]{{6}}.){_CLOSERS}\s++(?=[\"„»“—–-]? ?[A-ZČĆĐŠŽЂ-Я])",
        r"[.?!…]\s++",
        r"(?<![-‐¬\s\u00ad])\s++(?=\S)",  # not inside a word that is broken at a line's end
        r"\s(?=\S)",
    )
]
_WORD_EDGE = re.compile(r"(?=[^\w\u00ad\u0300-\u036f\u200b-\u200f\u2060\ufe0f\ufeff])")


def cut_blocks(chunks: Iterable[str]) -> Iterator[str]:
    """Blocks whose concatenation is the input, the same however it was chunked."""
    pending: list[str] = []
    size, needed = 0, MAX_BLOCK
    for chunk in chunks:
        pending.append(chunk)
        size += len(chunk)
        if size > needed:
            rest, needed = yield from _leading_blocks("".join(pending))
            pending, size = [rest], len(rest)
    rest, _ = yield from _leading_blocks("".join(pending))
    if rest:
        yield rest


def blocks_of(text: str) -> Iterable[str]:
    """The blocks of a whole text. An empty text is one block."""
    return cut_blocks([text]) if len(text) > MAX_BLOCK else (text,)


def _leading_blocks(text: str) -> Generator[str, None, tuple[str, int]]:
    """Yield the blocks that no further text can change. Return the rest, and the size that it must pass to be cut."""
    start = 0
    while len(text) - start > MAX_BLOCK:
        places = (place.search(text, start + MIN_BLOCK, start + MAX_BLOCK) for place in _PLACES)
        found = next(filter(None, places), None) or _WORD_EDGE.search(text, start + MIN_BLOCK, start + MAX_WORD)
        if not found and len(text) - start <= MAX_WORD:
            return text[start:], MAX_WORD
        end = found.end() if found else start + MAX_WORD
        yield text[start:end]
        start = end
    return text[start:], MAX_BLOCK
