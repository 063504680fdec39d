"""TEI in: parsing a file, with its encoding, its prolog and its errors."""

from collections.abc import Iterator
from itertools import chain, dropwhile
from typing import Any

from lxml import etree

from hybridtag.core.files import StrPath, read_bytes
from hybridtag.errors import InputError
from hybridtag.formats.passages import ReadOptions, Record
from hybridtag.formats.tei.events import EventHandler
from hybridtag.formats.tei.header import OURS

_BLANK_BYTES = b" \t\r\n\0\xef\xbb\xbf\xfe\xff"  # spaces and byte order marks
_PROLOG_STEP = 1 << 10  # bytes


def read(path: StrPath, reading: ReadOptions) -> Iterator[Record]:
    chunks = dropwhile(lambda chunk: not chunk.strip(_BLANK_BYTES), read_bytes(path, reading.on_read))
    if first := next(chunks, None):
        yield _parse(path, reading, first, chunks)


def _parse(path: StrPath, reading: ReadOptions, first: bytes, chunks: Iterator[bytes]) -> Record:
    """The file's declaration or byte order mark names its encoding, unless `--encoding` does."""
    encoding = None if reading.encoding.lower() in ("utf-8", "utf8") else reading.encoding
    try:
        target: Any = EventHandler(path, reading, _prolog(first, encoding))
        parser = etree.XMLParser(target=target, encoding=encoding, resolve_entities="internal", no_network=True)
        for chunk in chain([first], chunks):
            parser.feed(chunk)
            # The parser goes on after some errors, such as an undefined entity, and would drop their text.
            for entry in parser.feed_error_log.filter_from_errors():
                raise _malformed(path, entry.message, entry.line)
            yield from target.take()
        parser.close()
    except etree.XMLSyntaxError as error:
        raise _malformed(path, error.msg, error.lineno) from error
    except LookupError as error:
        raise InputError(f"XML cannot be read as '{encoding}': give --encoding another name", path) from error
    target.cut(last=True)
    yield from target.take()


def _prolog(chunk: bytes, encoding: str | None) -> str:
    """All before the root element, if that has a DOCTYPE: parser events do not give its declarations."""
    parser = etree.XMLPullParser(["start"], encoding=encoding, resolve_entities=False, no_network=True, recover=True)
    root = None
    for start in range(0, len(chunk), _PROLOG_STEP):
        parser.feed(chunk[start : start + _PROLOG_STEP])
        _, root = next(parser.read_events(), (None, None))
        if root is not None:
            break
    if root is None or not root.getroottree().docinfo.doctype:
        return ""
    root.clear()
    root.text = OURS
    tree = root.getroottree()
    prolog = etree.tostring(tree, encoding=str).partition(etree.tostring(root, encoding=str))[0]
    return prolog if "<!DOCTYPE" in prolog else prolog + tree.docinfo.doctype  # lxml omits that of a prefixed root


def _malformed(path: StrPath, cause: str, line: int | None) -> InputError:
    remedy = "correct the file"
    if "ntity" in cause:
        remedy = "write the text itself or define the entity in this file, as other files are never loaded"
    elif "ncoding" in cause:
        remedy = "name the file's encoding with --encoding, such as windows-1250"
    return InputError(f"not well-formed XML ({' '.join(cause.split())}): {remedy}", path, line)
