"""Reading users' files, and keeping note of which were read."""

import gzip
import io
import lzma
import os
import stat
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from itertools import chain
from pathlib import Path
from typing import IO, Any

import webencodings

from hybridtag.errors import InputError

StrPath = str | os.PathLike[str]
OnRead = Callable[[int], None] | None  # told of each read's size, in bytes of the file as it is stored
Identity = tuple[int, int]  # a device and an inode

STDIN = "-"
COMPRESSORS: dict[str, Any] = {".gz": gzip, ".xz": lzma}
_CHUNK_BYTES = 1 << 18
MAX_LINE = 1 << 24
_UNDECODABLE = "not valid {}: name the file's encoding with --encoding, such as windows-1250"
_HAS_NUL = "NUL (U+0000) is no text: save the file as UTF-8, or name its encoding with --encoding, such as utf-16le"

_read: ContextVar[dict[Identity, str]] = ContextVar("read")
_begun: dict[str, Iterator[bytes]] = {}  # the pipes that `peek` has started to read


@contextmanager
def noting_reads() -> Iterator[None]:
    """Within the block, remember each file that is read, so that no output replaces it."""
    token = _read.set({})
    try:
        yield
    finally:
        _read.reset(token)
        _begun.clear()


def note_read(path: StrPath) -> None:
    """Count a file as read, now or later."""
    if (read := _read.get(None)) is not None and (found := identity(sys.stdin if path == STDIN else path)):
        read.setdefault(found, os.fspath(path))


def was_read(file: Identity | None) -> str | None:
    """The name under which a file was read, if it was."""
    return _read.get({}).get(file) if file else None


def files_read() -> list[str]:
    return list(_read.get({}).values())


def identity(file: StrPath | IO[Any]) -> Identity | None:
    """What names a regular file under any link or spelling, or behind a redirected stream."""
    with suppress(OSError, ValueError):
        status = os.stat(file if isinstance(file, str | os.PathLike) else file.fileno())
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None


def plain_name(path: StrPath) -> Path:
    """The path without its `.gz` or `.xz`."""
    path = Path(path)
    return path.with_suffix("") if path.suffix.lower() in COMPRESSORS else path


def suffix_of(path: StrPath) -> str:
    """In small letters, and without `.gz` or `.xz`."""
    return plain_name(path).suffix.lower()


def read_bytes(path: StrPath, on_read: OnRead = None) -> Iterator[bytes]:
    """The content of a file, `.gz`, `.xz` or `-`, in chunks."""
    note_read(path)
    return _begun.pop(os.fspath(path), None) or _stored_bytes(path, on_read, _CHUNK_BYTES)


def peek(path: StrPath, encoding: str = "utf-8", size: int = 1 << 13) -> str:
    """About `size` bytes from the start, decoded as far as they can be. A pipe keeps them for its reader."""
    if path != STDIN and os.path.isfile(path):
        start = next(_stored_bytes(path, None, size), b"")
    else:
        chunks = read_bytes(path)
        start = next(chunks, b"")
        _begun[os.fspath(path)] = chain([start], chunks)
    return str(webencodings.decode(start[:size], _known(encoding), "replace")[0])


def _known(encoding: str) -> str:
    if webencodings.lookup(encoding) is None:
        raise InputError(f"unknown encoding '{encoding}': give --encoding a name such as windows-1250")
    return encoding


def _stored_bytes(path: StrPath, on_read: OnRead, size: int) -> Iterator[bytes]:
    compressor = COMPRESSORS.get(Path(path).suffix.lower())
    position = 0
    try:
        with (
            nullcontext(sys.stdin.buffer) if path == STDIN else open(path, "rb") as stored,
            compressor.open(stored) if compressor else nullcontext(stored) as stream,
        ):
            while chunk := stream.read(size):
                if on_read and stored.seekable():
                    on_read(stored.tell() - position)
                    position = stored.tell()
                yield chunk
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"cannot read: {getattr(error, 'strerror', None) or error}", path) from error


def read_chunks(
    path: StrPath, encoding: str = "utf-8", on_read: OnRead = None, errors: str = "strict"
) -> Iterator[str]:
    """A file's text in chunks, with its line ends as saved. A byte order mark overrides `encoding`."""
    return _decoded(path, encoding, on_read, errors, by_lines=False)


def _decoded(path: StrPath, encoding: str, on_read: OnRead, errors: str, by_lines: bool) -> Iterator[str]:
    line = 1
    try:
        for chunk in webencodings.iter_decode(read_bytes(path, on_read), _known(encoding), errors)[0]:
            nul = chunk.find("\0") if errors != "replace" else -1
            # UTF-16 and UTF-32 show a NUL by the end of the first line. A later one spoils only its own line.
            if nul >= 0 and (not by_lines or line + chunk.count("\n", 0, max(nul - 1, 0)) == 1):
                raise InputError(_HAS_NUL, path, line + chunk.count("\n", 0, nul))
            line += chunk.count("\n")
            yield chunk
    except UnicodeDecodeError as error:
        line += error.object.count(b"\n", 0, error.start)
        raise InputError(_UNDECODABLE.format(error.encoding), path, line) from error


def read_text(path: StrPath, encoding: str = "utf-8") -> str:
    return "".join(read_chunks(path, encoding))


class BadLine(str):
    """What is left of a line that cannot be read, and why."""

    error: InputError


def read_lines(path: StrPath, encoding: str = "utf-8", on_read: OnRead = None, go_on: bool = False) -> Iterator[str]:
    """A file's lines without their ends, which may be LF, CRLF or CR.

    With `go_on`, an undecodable or overlong line comes as a `BadLine`, and the lines after it follow.
    """
    return chain.from_iterable(_lines_by_chunk(path, encoding, on_read, go_on))


def _lines_by_chunk(path: StrPath, encoding: str, on_read: OnRead, go_on: bool) -> Iterator[list[str]]:
    def bad(text: str, message: str, number: int) -> BadLine:
        line = BadLine(text)
        line.error = InputError(message, path, number)
        if not go_on:
            raise line.error
        return line

    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    rest, count, undecodable, overlong = "", 0, False, False
    for chunk in chain(_decoded(path, encoding, on_read, "surrogateescape" if go_on else "strict", True), [None]):
        text = newlines.decode(chunk) if chunk is not None else "\n" if rest else ""
        if overlong:
            _, line_end, text = text.partition("\n")
            overlong = not line_end
        undecodable = undecodable or (go_on and _is_no_text(text))
        *lines, rest = (rest + text).split("\n")
        if undecodable:
            lines = [
                bad(line, _HAS_NUL if "\0" in line else _UNDECODABLE.format(encoding), number)
                if _is_no_text(line)
                else line
                for number, line in enumerate(lines, count + 1)
            ]
            undecodable = _is_no_text(rest)
        count += len(lines)
        yield lines
        if len(rest) > MAX_LINE:
            rest, count, overlong = "", count + 1, True
            yield [bad("?", f"the line is longer than {MAX_LINE:,} characters: split it", count)]


def _is_no_text(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return True
    return "\0" in text
