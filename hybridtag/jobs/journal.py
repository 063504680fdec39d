"""How far a run has come, kept on disk so that `--resume` can continue it."""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path

from hybridtag.errors import InputError
from hybridtag.files import StrPath, atomic_write, read_text


@dataclass
class Place:
    """A point in an output."""

    size: int = 0  # bytes
    sentences: int = 0
    started: bool = False  # the header is written


@dataclass
class State:
    target: int = 0
    steps: int = 0  # done in this target
    place: Place = field(default_factory=Place)
    mark: Place = field(default_factory=Place)  # where the latest long record starts
    failures: int = 0  # in this target
    earlier_failures: int = 0


class Journal:
    def __init__(self, path: Path, settings: object, files: Iterable[StrPath]) -> None:
        """The run is known by `settings` and by the names, sizes and dates of the files that it reads."""
        self.path = path
        digest = hashlib.sha256(ascii((version("hybridtag"), settings)).encode())
        for file in files:
            for found in sorted(Path(file).rglob("*")) if os.path.isdir(file) else [Path(file)]:
                if found.is_file():
                    digest.update(ascii((found.resolve(), found.stat().st_size, found.stat().st_mtime_ns)).encode())
        self._run = digest.hexdigest()

    def load(self) -> State:
        if not self.path.exists():
            return State()
        try:
            saved = json.loads(read_text(self.path))
            if saved.pop("run") == self._run:
                return State(**saved | {"place": Place(**saved["place"]), "mark": Place(**saved["mark"])})
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError("the record of the stopped run is damaged: run without --resume", self.path) from error
        raise InputError("the stopped run had other inputs or options: repeat those, or drop --resume", self.path)

    def save(self, state: State) -> None:
        with atomic_write(self.path) as stream:
            stream.write(json.dumps({"run": self._run, **asdict(state)}).encode())

    def clear(self) -> None:
        self.path.unlink(missing_ok=True)
