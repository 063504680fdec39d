"""Reading users' files, and writing files whole or not at all."""

import gzip
import io
import lzma
import os
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import chain
from pathlib import Path
from typing import IO, Any

import webencodings

from hybridtag.errors import InputError, OutputError

StrPath = str | os.PathLike[str]
OnRead = Callable[[int], None] | None  # told of each read's size, in bytes of the file as it is stored

STDIN = "-"
COMPRESSORS: dict[str, Any] = {".gz": gzip, ".xz": lzma}
_CHUNK_BYTES = 1 << 18
MAX_LINE = 1 << 24
_UNDECODABLE = "not valid {}: name the file's encoding with --encoding, such as windows-1250"


def plain_name(path: StrPath) -> Path:
    """The path without its `.gz` or `.xz`."""
    path = Path(path)
    return path.with_suffix("") if path.suffix.lower() in COMPRESSORS else path


def suffix_of(path: StrPath) -> str:
    """In small letters, and without `.gz` or `.xz`."""
    return plain_name(path).suffix.lower()


def read_bytes(path: StrPath, on_read: OnRead = None) -> Iterator[bytes]:
    """The content of a file, `.gz`, `.xz` or `-`, in chunks."""
    compressor = COMPRESSORS.get(Path(path).suffix.lower())
    position = 0
    try:
        with (
            nullcontext(sys.stdin.buffer) if path == STDIN else open(path, "rb") as stored,
            compressor.open(stored) if compressor else nullcontext(stored) as stream,
        ):
            while chunk := stream.read(_CHUNK_BYTES):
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
    if webencodings.lookup(encoding) is None:
        raise InputError(f"unknown encoding '{encoding}': give --encoding a name such as windows-1250")
    line = 1
    try:
        for chunk in webencodings.iter_decode(read_bytes(path, on_read), encoding, errors)[0]:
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
    for chunk in chain(read_chunks(path, encoding, on_read, "surrogateescape" if go_on else "strict"), [None]):
        text = newlines.decode(chunk) if chunk is not None else "\n" if rest else ""
        if overlong:
            _, line_end, text = text.partition("\n")
            overlong = not line_end
        undecodable = undecodable or (go_on and _has_escapes(text))
        *lines, rest = (rest + text).split("\n")
        if undecodable:
            message, numbered = _UNDECODABLE.format(encoding), enumerate(lines, count + 1)
            lines = [bad(line, message, number) if _has_escapes(line) else line for number, line in numbered]
            undecodable = _has_escapes(rest)
        count += len(lines)
        yield lines
        if len(rest) > MAX_LINE:
            rest, count, overlong = "", count + 1, True
            yield [bad("?", f"the line is longer than {MAX_LINE:,} characters: split it", count)]


def _has_escapes(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return True
    return False


@contextmanager
def atomic_write(path: StrPath) -> Iterator[IO[bytes]]:
    """A binary stream whose content appears at `path` once the block ends without an error."""
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{target.name}.{os.urandom(4).hex()}.part")
    try:
        with open(partial, "xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, partial)
        os.replace(partial, target)
    except OSError as error:
        raise OutputError(f"cannot write: {error.strerror or error}", path) from error
    finally:
        partial.unlink(missing_ok=True)
