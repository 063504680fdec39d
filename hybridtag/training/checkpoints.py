"""Keeping the results of a long training's steps, so that a stopped run goes on where it was."""

import hashlib
import logging
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from hybridtag.core.outputs import write_whole

Result = TypeVar("Result")

log = logging.getLogger(__name__)


class Checkpoints:
    """A file's name holds a digest of all that its step depends on, so a changed recipe redoes only what it must.

    The files are pickles: use only a folder of your own. Without a folder nothing is kept.
    """

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder

    def path(self, name: str, depends: object) -> Path:
        assert self.folder
        self.folder.mkdir(parents=True, exist_ok=True)
        return self.folder / f"{name}-{hashlib.sha256(repr(depends).encode()).hexdigest()[:12]}"

    def load(self, name: str, depends: object) -> Any:
        if self.folder and (path := self.path(name, depends)).exists():
            log.info("Taking the %s from %s", name, path)
            return pickle.loads(path.read_bytes())
        return None

    def save(self, name: str, depends: object, result: object) -> None:
        if self.folder:
            write_whole(self.path(name, depends), [pickle.dumps(result, pickle.HIGHEST_PROTOCOL)])

    def step(self, name: str, depends: object, work: Callable[[], Result]) -> Result:
        result: Result | None = self.load(name, depends)
        if result is None:
            result = work()
            self.save(name, depends, result)
        return result
