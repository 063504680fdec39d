"""The way out, for every command: where results go, in which formats, and what they may replace."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from hybridtag import formats
from hybridtag.core.files import STDIN, plain_name, suffix_of
from hybridtag.core.outputs import is_stream, make_folder, refuse_if_read, write_errors
from hybridtag.errors import OutputError, UsageError
from hybridtag.formats.inputs import Input
from hybridtag.jobs.own_output import IsOwn, is_no_source, is_unedited

__all__ = ["Destination", "Input", "Plan", "Target", "plan", "plan_tagging"]


class Destination(NamedTuple):
    """What `-o` and `--force` say."""

    output: str | None = None
    force: bool = False

    @property
    def path(self) -> Path | None:
        return None if self.output in (None, STDIN) else Path(str(self.output))

    def folder(self, inputs: Sequence[str] = ()) -> Path | None:
        """The folder that `-o` names. With `inputs` that are many, so does a new name without an extension."""
        if not self.output or not self.path:
            return None
        is_many = len(inputs) > 1 or any(map(os.path.isdir, inputs))
        is_implied = is_many and not self.path.suffix and not os.path.exists(self.path)
        return self.path if self.output.endswith(("/", os.sep)) or os.path.isdir(self.path) or is_implied else None

    def place(self, name: str) -> Path | None:
        """Where a command's one result goes. In a folder, it gets this name."""
        return folder / name if (folder := self.folder()) else self.path

    def file(self, name: str, is_own: IsOwn) -> Path | None:
        """That place, checked and ready."""
        path, folder = self.place(name), self.folder()
        self.check([path], None if folder else is_own)
        if folder:
            make_folder(folder)
        return path

    def check(self, paths: Sequence[Path | None], is_own: IsOwn | None) -> None:
        """Refuse, before any work, what would be lost or fail. Without `is_own`, the names are of our choosing."""
        for path in paths:
            refuse_if_read(path)
        for path in paths:
            with write_errors(path):
                if path and path.is_dir():
                    raise OutputError("cannot write: it is a folder: remove it, or change -o", path)
                if path and not is_stream(path):
                    self._check_file(path, is_own)

    def _check_file(self, path: Path, is_own: IsOwn | None) -> None:
        if not path.exists():
            if is_own:
                os.stat(path.parent)
        elif self.force:
            return
        elif not is_own:
            raise OutputError("the file exists: give --force to replace it, or name another folder with -o", path)
        elif not is_no_source(path) and not (is_own(path) and is_unedited(path)):
            kind = (
                "may have been edited since it was written"
                if is_own(path)
                else "does not look like this command's output"
            )
            raise OutputError(f"the file exists, and {kind}: give --force to replace it, or name another with -o", path)


class Target(NamedTuple):
    """One output, and the inputs that it is made from."""

    inputs: Sequence[Input]
    path: Path | None  # None for standard output
    format: str

    @property
    def several(self) -> bool:
        """Whether it may hold more than one document."""
        return len(self.inputs) > 1 or self.inputs[0].format != "text"


class Plan(NamedTuple):
    targets: Sequence[Target]
    folder: Path | None  # where the outputs go, if each input has its own

    def check(self, destination: Destination, is_own: IsOwn) -> None:
        destination.check([target.path for target in self.targets], None if self.folder else is_own)


def plan(
    inputs: Sequence[Input],
    path: Path | None,
    folder: Path | None,
    format_of: Callable[[Sequence[Input]], str],
    extension_of: Callable[[Input, str], str],
) -> Plan:
    """One output at `path`, or one in `folder` for each input, which keeps its name and compression."""
    if not folder:
        return Plan([Target(inputs, path, format_of(inputs))], None)
    targets: dict[Path, Target] = {}
    for entry in inputs:
        to, plain = format_of([entry]), plain_name(entry.name)
        has_extension = suffix_of(plain) == ".txt" or formats.output_format(plain)
        compression = entry.name.name[len(plain.name) :]
        name = (plain.stem if has_extension else plain.name) + extension_of(entry, to) + compression
        own = folder / plain.with_name(name)
        if own in targets:
            both = f"{targets[own].inputs[0].path} and {entry.path}"
            raise OutputError(f"{both} would both be written here: rename one, or give them apart", own)
        targets[own] = Target([entry], own, to)
    return Plan(list(targets.values()), folder)


def plan_tagging(
    inputs: Sequence[Input], path: Path | None, folder: Path | None, to: str | None, normalise: bool = False
) -> Plan:
    """Without `to`, the output's extension decides the format, and then the input's format.

    Only with `normalise` does `.txt` ask for the text itself.
    """
    if path and not folder and not to:
        to = "text" if normalise and suffix_of(path) == ".txt" else formats.output_format(path)
    return plan(inputs, path, folder, lambda group: _joint_format(group, to), _tagged_extension)


def _tagged_extension(entry: Input, to: str) -> str:
    return plain_name(entry.name).suffix if formats.output_format(entry.name) == to else formats.OUTPUTS[to]


def _joint_format(inputs: Sequence[Input], to: str | None) -> str:
    if to is None:
        to, *others = sorted(
            {
                entry.format if entry.format in formats.OUTPUTS and entry.format != "text" else "conllu"
                for entry in inputs
            }
        )
        if others:
            raise UsageError("the inputs have different formats: choose one output with --to, or give -o a folder")
    if to == "tei" and len(inputs) > 1 and any(entry.format == "tei" for entry in inputs):
        raise UsageError("each TEI file is written as a file of its own: give -o a folder, such as -o tagged/")
    return to
