"""Telling whether a file is still as we wrote it, without keeping a record anywhere else.

The stamp is the last digits of the file's modification time, which follow from its size and from the other digits.
Saving the file sets a new time, and so removes the stamp.
"""

import os
import zlib
from contextlib import suppress
from pathlib import Path

_TICK, _TICKS = 100, 100_000  # nanoseconds, as fine as Windows keeps a time; and how many of them a stamp chooses from


def stamp(path: Path) -> None:
    """Set the file's time back by at most 20 ms. A file system with coarse times keeps no stamp."""
    with suppress(OSError):
        status = path.stat()
        os.utime(path, ns=(status.st_atime_ns, _stamped(status.st_mtime_ns - _TICK * _TICKS, status.st_size)))


def has_stamp(path: Path) -> bool:
    status = path.stat()
    return status.st_mtime_ns == _stamped(status.st_mtime_ns, status.st_size)


def _stamped(time: int, size: int) -> int:
    period = time // (_TICK * _TICKS)
    return _TICK * (period * _TICKS + 1 + zlib.crc32(f"{period} {size}".encode()) % (_TICKS - 1))
