"""How far a run has come, kept on disk so that `--resume` can continue it."""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path

from hybridtag.core.files import StrPath
from hybridtag.core.outputs import write_text
from hybridtag.errors import InputError


@dataclass
class OutputPlace:
    """A point in an output."""

    size: int = 0  # bytes
    sentences: int = 0
    started: bool = False  # the header is written


@dataclass
class RunState:
    target: int = 0
    steps: int = 0  # done in this target
    place: OutputPlace = field(default_factory=OutputPlace)
    mark: OutputPlace = field(default_factory=OutputPlace)  # where the latest long record starts
    failures: int = 0  # in this target
    earlier_failures: int = 0


class Journal:
    def __init__(self, path: Path, settings: object, inputs: Iterable[StrPath], resources: Iterable[StrPath]) -> None:
        """The run is known by `settings` and by the names, sizes and dates of the files that it reads.

        `resources` are kept by name, so that a message can say which has changed.
        """
        self.path = path
        digest = hashlib.sha256(ascii((version("hybridtag"), settings)).encode())
        for file in inputs:
            for found in sorted(Path(file).rglob("*")) if os.path.isdir(file) else [Path(file)]:
                if found.is_file():
                    digest.update(ascii((found.resolve(), _stamp(found))).encode())
        self._run = digest.hexdigest()
        self._resources = {os.path.abspath(file): _stamp(file) for file in resources}

    def load(self) -> RunState | None:
        """None if there is nothing to continue."""
        if not self.path.exists():
            return None
        try:
            saved = json.loads(self.path.read_bytes())
            for file, stamp in saved.pop("resources").items():
                if _stamp(file) != stamp:
                    raise InputError("this file has changed since the stopped run: start again without --resume", file)
            if saved.pop("run") == self._run:
                return RunState(
                    **saved | {"place": OutputPlace(**saved["place"]), "mark": OutputPlace(**saved["mark"])}
                )
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError("the record of the stopped run is damaged: run without --resume", self.path) from error
        raise InputError("the stopped run had other inputs or options: repeat those, or drop --resume", self.path)

    def save(self, state: RunState) -> None:
        write_text(self.path, [json.dumps({"run": self._run, "resources": self._resources, **asdict(state)})])

    def clear(self) -> None:
        self.path.unlink(missing_ok=True)


def _stamp(file: StrPath) -> list[int]:
    try:
        status = os.stat(file)
    except OSError:
        return []
    return [status.st_size, status.st_mtime_ns]
