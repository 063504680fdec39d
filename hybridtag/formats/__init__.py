"""One reader and writer per format. A format's module is imported when it is first used."""

import importlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from hybridtag.files import StrPath, suffix_of

if TYPE_CHECKING:
    from hybridtag.batch import Batch
    from hybridtag.formats.joining import Draft
    from hybridtag.formats.passages import Reader
    from hybridtag.formats.tagged import Tagged, Writing

_READERS = {
    "text": "text",
    "conllu": "conllu_reader",
    "vertical": "vertical_reader",
    "tei": "tei_reader",
    "jsonl": "jsonl_reader",
}
INPUTS = tuple(_READERS)
# Each output format, and the extension of its files.
OUTPUTS = {
    "conllu": ".conllu",
    "units": ".units",
    "vertical": ".vert",
    "tei": ".xml",
    "jsonl": ".jsonl",
    "unitex": ".snt",
    "html": ".html",
}
_EXTENSIONS = {OUTPUTS[name]: name for name in INPUTS if name in OUTPUTS}
_EXTENSIONS |= {".cupt": "conllu", ".vrt": "vertical", ".vertical": "vertical", ".tei": "tei", ".ndjson": "jsonl"}


def input_format(path: StrPath) -> str:
    return _EXTENSIONS.get(suffix_of(path), "text")


def reader(name: str) -> "Reader":
    read: Reader = _module(_READERS[name]).read
    return read


def writer(source: str, to: str) -> "Callable[[Tagged], list[Draft]]":
    """A format that is written as it was read keeps what the input holds."""
    write: Callable[[Tagged], list[Draft]] = _module(to).annotate if source == to else _module(to).write
    return write


def frame(source: str, to: str, writing: "Writing") -> tuple[bytes, bytes]:
    """What stands before the first document and after the last."""
    if to not in ("tei", "html") or source == to:
        return b"", b""
    header, footer = _module(to).frame(writing)
    return header.encode(), footer.encode()


def render(
    parts: "Sequence[tuple[Batch, range]]", to: str, offsets: bool = False, model: str = "", lang: str = ""
) -> str:
    """One document, given as runs of blocks, in an output format. HTML is a fragment, as for a notebook."""
    text: str = _module("rendering").render(parts, to, offsets, model, lang)
    return text


def _module(name: str) -> Any:
    return importlib.import_module(f"{__name__}.{name}")
