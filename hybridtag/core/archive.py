"""The container of compiled lexicons and weights: JSON and named arrays in one memory-mapped file.

Layout: magic, CRC-32 of all that follows, header length (both little-endian uint32), the JSON header,
then the arrays, each aligned to 64 bytes.
"""

import json
import mmap
import struct
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hybridtag.core.files import COMPRESSORS, StrPath, note_read, read_bytes
from hybridtag.core.outputs import write_whole
from hybridtag.errors import ModelError

MAGIC = b"\x89HYBTAG\n"
_PREAMBLE = struct.Struct("<8sII")
_ALIGNMENT = 64


@dataclass(frozen=True)
class Archive:
    meta: dict[str, Any]
    arrays: Mapping[str, NDArray[Any]]

    def save(self, path: StrPath, kind: str, version: int) -> None:
        layout, offset = {}, 0
        for name, array in self.arrays.items():
            layout[name] = [array.dtype.str, array.shape, offset]
            offset += _padded(array.nbytes)
        fields = {"kind": kind, "version": version, "meta": self.meta, "arrays": layout}
        header = json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode()
        header = header.ljust(_padded(_PREAMBLE.size + len(header)) - _PREAMBLE.size)
        pieces = [struct.pack("<I", len(header)), header]
        pieces += [array.tobytes().ljust(_padded(array.nbytes), b"\0") for array in self.arrays.values()]
        body = b"".join(pieces)
        write_whole(path, [MAGIC + struct.pack("<I", zlib.crc32(body)), body])

    @classmethod
    def load(cls, path: StrPath, kind: str, version: int) -> "Archive":
        """Map a file of this kind, in this format version or an earlier one. Its arrays are read-only."""
        note_read(path)
        try:
            with open(path, "rb") as stream:
                data = memoryview(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ))
            if data[: len(MAGIC)] != MAGIC and Path(path).suffix.lower() in COMPRESSORS:
                data = memoryview(b"".join(read_bytes(path)))
            magic, checksum, size = _PREAMBLE.unpack_from(data)
        except OSError as error:
            raise ModelError(f"cannot read: {error.strerror}", path) from error
        except (ValueError, struct.error):
            magic = None
        if magic != MAGIC:
            raise ModelError(f"not a compiled hybridtag {kind}", path)
        if zlib.crc32(data[len(MAGIC) + 4 :]) != checksum:
            raise ModelError(f"the {kind} is damaged (wrong checksum): copy or build it again", path)
        start = _PREAMBLE.size + size
        header = json.loads(bytes(data[_PREAMBLE.size : start]))
        if header["kind"] != kind:
            raise ModelError(f"expected a {kind}, found a {header['kind']}", path)
        if header["version"] > version:
            raise ModelError(f"the {kind} has the newer format {header['version']}: upgrade hybridtag", path)
        arrays = {
            name: np.ndarray(shape, dtype, data, start + offset)
            for name, (dtype, shape, offset) in header["arrays"].items()
        }
        return cls(header["meta"], arrays)


def _padded(size: int) -> int:
    return -(-size // _ALIGNMENT) * _ALIGNMENT


def stated_checksum(path: StrPath) -> str:
    """The checksum that a file claims, which `Archive.load` verifies."""
    note_read(path)
    try:
        with open(path, "rb") as stream:
            return stream.read(len(MAGIC) + 4)[len(MAGIC) :][::-1].hex()
    except OSError as error:
        raise ModelError(f"cannot read: {error.strerror}", path) from error


def checksum_of(archive: Archive) -> int:
    checksum = zlib.crc32(json.dumps(archive.meta).encode())
    for array in archive.arrays.values():
        checksum = zlib.crc32(array.tobytes(), checksum)
    return checksum
