"""Writing entries as DELAF files."""

import codecs
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from hybridtag.build.sources import PRIORITY_COMMENTS
from hybridtag.lexicon.descriptions import coded_entries
from hybridtag.lexicon.entry import Entry, Priority
from hybridtag.lexicon.formats.dela import format_entry
from hybridtag.lexicon.store import Lexicon


def delaf_lines(entries: Iterable[Entry], family: str | None) -> Iterator[str]:
    for entry in entries:
        yield from map(format_entry, coded_entries(entry, family))


def lexicon_lines(lexicon: Lexicon, entries: Callable[[Priority], Iterable[Entry]] | None = None) -> Iterator[str]:
    """The `entries` of each priority. Where there are priorities, a comment that `build-lex` obeys stands first."""
    for priority in lexicon.levels:
        if lexicon.levels != [Priority.NORMAL]:
            yield PRIORITY_COMMENTS[priority]
        yield from delaf_lines((entries or lexicon.entries)(priority), lexicon.family)


def encode_lines(lines: Iterable[str], for_unitex: bool) -> Iterator[bytes]:
    """UTF-8 with LF, or as Unitex saves files: UTF-16LE with a byte order mark and CRLF."""
    encoding, newline = ("utf-16-le", "\r\n") if for_unitex else ("utf-8", "\n")
    if for_unitex:
        yield codecs.BOM_UTF16_LE
    lines = iter(lines)
    while chunk := list(islice(lines, 1 << 14)):
        yield newline.join([*chunk, ""]).encode(encoding)
