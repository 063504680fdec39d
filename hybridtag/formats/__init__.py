"""One reader and writer per format. A format's module is imported when it is first used."""

import importlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from hybridtag.core.files import StrPath, suffix_of
from hybridtag.errors import InputError

if TYPE_CHECKING:
    from hybridtag.core.batch import Batch
    from hybridtag.formats.passages import Reader
    from hybridtag.formats.writing.joining import Draft
    from hybridtag.formats.writing.tagged import Tagged, WriteOptions

_READERS = {
    "text": "text.reader",
    "conllu": "conllu.reader",
    "vertical": "vertical.reader",
    "tei": "tei.reader",
    "jsonl": "jsonl.reader",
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
    "entities": ".csv",
    "text": ".txt",
}
UNNUMBERED = ("jsonl", "entities")  # In these, a document is written alike wherever it stands.
TEI_PROFILES = ("eltec", "parlamint")
_EXTENSIONS = {extension: name for name, extension in OUTPUTS.items() if name != "text"}  # a .txt may hold any format
_EXTENSIONS |= {".cupt": "conllu", ".vrt": "vertical", ".vertical": "vertical", ".tei": "tei", ".ndjson": "jsonl"}
# Other kinds of files have these too, so for an input the content decides.
_LOOSE_EXTENSIONS = {".conll": "conllu", ".json": "jsonl", ".htm": "html"}


def input_format(path: StrPath) -> str | None:
    """The format that a file's name shows, if we read it."""
    return name if (name := _EXTENSIONS.get(suffix_of(path))) in INPUTS else None


def output_format(path: StrPath) -> str | None:
    return _EXTENSIONS.get(suffix := suffix_of(path)) or _LOOSE_EXTENSIONS.get(suffix)


def reader(name: str) -> "Reader":
    """For a kind of file that `detection` knows and we cannot read, the reader refuses."""

    def refuse(path: StrPath, _: object) -> NoReturn:
        remedy = "name its format with --from, or give --from text to read it as it stands"
        raise InputError(f"this is not prose, but looks like {name}: {remedy}", path)

    return _module(_READERS[name]).read if name in _READERS else refuse


def writer(source: str, to: str) -> "Callable[[Tagged], list[Draft]]":
    """A format that is written as it was read keeps what the input holds."""
    write: Callable[[Tagged], list[Draft]] = _writer(to).annotate if source == to else _writer(to).write
    return write


def documents(to: str, tagged: "Tagged", annotated: bool = False) -> list[str]:
    """Each passage, which is a whole document, as if it were written alone.

    JSONL can be `annotated`, to keep what the input holds.
    """
    texts: list[str] = (_writer(to).annotated_documents if annotated else _writer(to).documents)(tagged)
    return texts


def frame(source: str, to: str, writing: "WriteOptions") -> tuple[bytes, bytes]:
    """What stands before the first document and after the last."""
    if to not in ("tei", "html", "entities") or source == to:
        return b"", b""
    header, footer = _writer(to).frame(writing)
    return header.encode(), footer.encode()


def render(
    parts: "Sequence[tuple[Batch, range]]", to: str, offsets: bool = False, model: str = "", lang: str = ""
) -> str:
    """One document, given as runs of blocks, in an output format. HTML is a fragment, as for a notebook."""
    text: str = _module("writing.rendering").render(parts, to, offsets, model, lang)
    return text


def _writer(name: str) -> Any:
    """A format that we also read is a package."""
    if name not in OUTPUTS:
        raise InputError(f"unknown format '{name}': use one of {', '.join(OUTPUTS)}")
    return _module(f"{name}.writer" if name in INPUTS else name)


def _module(name: str) -> Any:
    return importlib.import_module(f"{__name__}.{name}")
