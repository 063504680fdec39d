"""Where bytes go: a stream, or a file that appears whole or not at all."""

import gzip
import lzma
import os
import re
import shutil
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

from hybridtag.core.files import STDIN, StrPath, identity, was_read
from hybridtag.core.stamps import stamp
from hybridtag.errors import OutputError

# Each chunk is compressed alone, which both formats allow, so that threads share the work and a run can resume.
_COMPRESS: dict[str, Callable[[bytes | memoryview], bytes]] = {
    ".gz": partial(gzip.compress, compresslevel=3, mtime=0),
    ".xz": partial(lzma.compress, preset=1),
}
_CHUNK_BYTES = 1 << 18
# These name a stream that is already open, even where that leads to a regular file.
_DESCRIPTOR = re.compile(r"/dev/std(?:out|err)|/(?:dev|proc/self)/fd/\d+")
_STDOUT = ("/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")


def write_whole(path: StrPath | None, pieces: Iterable[bytes]) -> None:
    """Write to a file, which appears whole or not at all, or to a stream. None and `-` are standard output."""
    target = None if path is None or path == STDIN else Path(path)
    with write_errors(target), closing(Output(target)) as output:
        output.truncate(0)
        chunk = bytearray()
        for piece in pieces:
            chunk += piece
            if len(chunk) >= _CHUNK_BYTES:
                output.write(memoryview(chunk))
                chunk = bytearray()
        output.write(memoryview(chunk))
        output.commit()


def write_text(path: StrPath | None, pieces: Iterable[str]) -> None:
    """As `write_whole`, in UTF-8."""
    write_whole(path, (piece.encode(errors="replace") for piece in pieces))


@contextmanager
def write_errors(path: Path | None) -> Iterator[None]:
    """Turn the system's errors into messages. A reader that has closed its pipe needs none."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        remedy = "create its folder" if isinstance(error, FileNotFoundError) else "mend that, or change -o"
        raise OutputError(f"cannot write: {error.strerror or error}: {remedy}", path or "<stdout>") from error


def make_folder(folder: Path) -> None:
    with write_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)


def refuse_if_read(path: Path | None) -> None:
    """No output replaces or extends a file that the command reads, under any name."""
    if read := was_read(identity(path or sys.stdout)):
        name = "standard input" if read == STDIN else read
        raise OutputError(f"the output would replace an input ({name}): name another with -o", path or "<stdout>")


def beside(path: Path, suffix: str) -> Path:
    """A hidden file next to the one that `path` leads to."""
    real = Path(os.path.realpath(path))
    return real.with_name(f".{real.name}{suffix}")


def is_stream(path: Path | None) -> bool:
    """Whether this is standard output, a pipe or a device."""
    return path is None or bool(_DESCRIPTOR.fullmatch(str(path))) or (path.exists() and not path.is_file())


class Output:
    """A file is written under a hidden name, which a later run can continue, and renamed when it is whole."""

    def __init__(self, path: Path | None, threads: int = 1) -> None:
        self.path = path = None if str(path) in _STDOUT else path
        refuse_if_read(path)
        self.partial = beside(path, ".part") if path and not is_stream(path) else None
        self._compress = _COMPRESS.get(path.suffix.lower()) if path else None
        self._threads, self._pool = threads, ThreadPoolExecutor(threads)
        self._compressing: deque[Future[bytes]] = deque()
        self._stream: IO[bytes]
        self._is_empty = True
        if self.partial:
            refuse_if_read(self.partial)
            self._stream = _open_locked(self.partial)
        else:
            self._stream = open(path, "ab") if path else sys.stdout.buffer  # noqa: SIM115

    def write(self, data: bytes | memoryview) -> None:
        if not self._compress:
            self._put(data)
        elif data:
            self._compressing.append(self._pool.submit(self._compress, data))
            self._drain(self._threads)

    def size(self) -> int:
        """The bytes in a file so far."""
        self._drain(0)
        return os.fstat(self._stream.fileno()).st_size if self.partial else 0

    def truncate(self, size: int) -> None:
        self._drain(0)
        if self.partial:
            self._stream.truncate(size)
            self._stream.seek(size)

    def sync(self) -> None:
        self._drain(0)
        os.fsync(self._stream.fileno())

    def commit(self) -> None:
        self._drain(0)
        if self._compress and (not self.size() if self.partial else self._is_empty):
            self._put(self._compress(b""))
        if self.path and self.partial:
            refuse_if_read(self.path)  # more may have been read since it was opened
            self.sync()
            real = os.path.realpath(self.path)
            with suppress(FileNotFoundError):
                shutil.copymode(real, self.partial)
            if sys.platform == "win32":
                self._stream.close()
            stamp(self.partial)
            os.replace(self.partial, real)
            self.partial = None

    def close(self, keep_partial: bool = False) -> None:
        self._pool.shutdown(cancel_futures=True)
        if self.path:
            with suppress(OSError):
                self._stream.close()
        if self.partial and not keep_partial:
            self.partial.unlink(missing_ok=True)

    def _drain(self, at_most: int) -> None:
        while len(self._compressing) > at_most:
            self._put(self._compressing.popleft().result())

    def _put(self, data: bytes | memoryview) -> None:
        self._stream.write(data)
        self._stream.flush()
        self._is_empty = False


def _open_locked(path: Path) -> IO[bytes]:
    """Open without emptying. The lock ends with this process, however that ends."""
    stream = open(os.open(path, os.O_RDWR | os.O_CREAT | _PLAIN_FILE, 0o666), "r+b")  # noqa: SIM115
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.lockf(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError) as error:
            stream.close()
            raise OutputError("another run is writing this output: wait for it, or change -o", path) from error
        except OSError:
            pass  # the file system has no locks
    return stream


_PLAIN_FILE = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_BINARY", 0)
