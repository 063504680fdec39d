"""The way in, for every command: from the paths that a user names to files, their formats and their documents."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hybridtag import formats
from hybridtag.core.files import STDIN, StrPath, note_read, peek
from hybridtag.errors import InputError, NoDocumentError
from hybridtag.formats.detection import UNITEX, detect

if TYPE_CHECKING:
    from hybridtag.core.batch import Tokens
    from hybridtag.formats.passages import Passage, ReadOptions, Record

# A record is held back for this many characters, so that it can be left out whole if it proves bad.
_HELD_BACK = 100_000


class Input(NamedTuple):
    path: str
    format: str
    size: int  # bytes as stored; 0 if unknown
    name: Path = Path()  # its place in an output folder


class TextOptions(NamedTuple):
    """What a user says about the texts to read."""

    format: str | None = None
    encoding: str = "utf-8"
    skip: tuple[str, ...] = ()
    text_key: str = "text"

    def reading(self, cut: "Callable[[str], Tokens]") -> "ReadOptions":
        from hybridtag.formats.passages import ReadOptions

        return ReadOptions(self.encoding, cut, skip=frozenset(self.skip), text_key=self.text_key)


def find_inputs(
    paths: Sequence[StrPath], options: TextOptions, output_folder: Path | None = None, reads_tags: bool = False
) -> list[Input]:
    """No path means standard input. With `reads_tags`, Unitex's tagged text counts as text."""
    inputs = []
    for path, name in list(_named_files(paths or [STDIN], output_folder)):
        found = options.format or formats.input_format(path) or _detected_format(path, options.encoding)
        inputs.append(Input(path, "text" if reads_tags and found == UNITEX else found, _size(path), name))
    return inputs


def find_files(paths: Sequence[StrPath]) -> list[str]:
    """The files that these files and folders stand for."""
    return [path for path, _ in _named_files(paths, None)]


def read_passages(
    inputs: Iterable[Input], reading: "ReadOptions", report: Callable[[InputError], None] | None = None
) -> "Iterator[Passage]":
    """The passages of all documents, in order. A bad document goes to `report` and is left out.

    Without `report` its error is raised, and so is that of a long document whose start has been given out.
    """
    good = bad = False
    for record in chain.from_iterable(records(entry, reading) for entry in inputs):
        start, size = [], 0
        try:
            for passage in record:
                start.append(passage)
                if (size := size + len(passage.block.text) + 1) > _HELD_BACK:
                    break
        except InputError as error:
            if not report:
                raise
            report(error)
            bad = True
        else:
            good = True
            yield from chain(start, record)
    if bad and not good:
        raise NoDocumentError("no document could be read")


def documents(passages: "Iterable[Passage]") -> "Iterator[Iterator[Passage]]":
    """The passages of each document in turn."""
    count = 0

    def number(passage: "Passage") -> int:
        nonlocal count
        return (count := count + passage.first)

    return (group for _, group in groupby(passages, number))


def records(entry: Input, reading: "ReadOptions") -> "Iterator[Record]":
    """An error between records becomes a record that fails."""
    from hybridtag.formats.passages import failing

    try:
        yield from formats.reader(entry.format)(entry.path, reading)
    except InputError as error:
        yield failing(error)


def _detected_format(path: str, encoding: str) -> str:
    with suppress(InputError):
        return detect(peek(path, encoding))
    return "text"  # reading reports the fault, and the other files go on


def _size(path: str) -> int:
    with suppress(OSError):
        return 0 if path == STDIN else os.path.getsize(path)
    return 0


def _named_files(paths: Sequence[StrPath], output_folder: Path | None) -> Iterator[tuple[str, Path]]:
    """Each file, and its name in an output folder."""
    for given in [os.fspath(path) for path in paths]:
        if given != STDIN and os.path.isdir(given):
            found = [(str(path), path.relative_to(given)) for path in _files_below(given, output_folder)]
            if not found:
                raise InputError("the folder holds no files to read: name another", given)
        else:
            found = [(given, Path("stdin" if given == STDIN else Path(given).name))]
        for path, name in found:
            note_read(path)
            yield path, name


def _files_below(folder: str, output_folder: Path | None) -> Iterator[Path]:
    """In name order, less hidden files and the output folder. Each subfolder comes once, whatever links lead to it."""
    top = Path(folder).resolve()
    seen = {top, *top.parents, *([output_folder.resolve()] if output_folder else [])}

    def is_new(path: Path) -> bool:
        real = path.resolve()
        # A folder that the walk reaches anyway comes under its own name, not a link's.
        is_alias = path.is_symlink() and real.is_relative_to(top) and "/." not in f"/{real.relative_to(top).as_posix()}"
        if is_alias or real in seen:
            return False
        seen.add(real)
        return True

    for root, folders, names in os.walk(folder, onerror=_refuse_folder, followlinks=True):
        folders[:] = [name for name in sorted(folders) if name[0] != "." and is_new(Path(root, name))]
        yield from (Path(root, name) for name in sorted(names) if name[0] != ".")


def _refuse_folder(error: OSError) -> None:
    raise InputError(f"cannot read the folder: {error.strerror}", error.filename) from error
