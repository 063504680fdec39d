"""Which inputs go to which outputs, in which formats."""

import os
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hybridtag import formats
from hybridtag.errors import InputError, OutputError
from hybridtag.files import STDIN, plain_name


class UsageError(InputError):
    """The options do not fit the inputs."""


class Input(NamedTuple):
    path: str
    format: str
    size: int  # bytes as stored; 0 if unknown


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


def plan(paths: Sequence[str], output: str | None, source: str | None, to: str | None) -> Plan:
    """`source` and `to` are the formats that the user named."""
    paths, output = paths or [STDIN], None if output == STDIN else output
    folder = Path(output) if output and _is_folder(output, paths) else None
    found = [
        (Input(path, source or formats.input_format(path), _size(path)), name)
        for given in paths
        for path, name in _files(given, folder)
    ]
    inputs = [entry for entry, _ in found]
    if folder:
        targets = [_own_target(entry, folder / name, to or _default_format(entry)) for entry, name in found]
    else:
        targets = [Target(inputs, Path(output) if output else None, _joint_format(inputs, to))] if inputs else []
    _check_outputs(targets, inputs)
    return Plan(targets, folder)


def _is_folder(output: str, paths: Sequence[str]) -> bool:
    if os.path.exists(output) or output.endswith(("/", os.sep)):
        return os.path.isdir(output) or output.endswith(("/", os.sep))
    return not Path(output).suffix and (len(paths) > 1 or os.path.isdir(paths[0]))


def _files(given: str, output_folder: Path | None) -> Iterator[tuple[str, Path]]:
    """Each file that a path names, and its name in an output folder. Hidden files and that folder are passed over."""
    if given == STDIN or not os.path.isdir(given):
        yield given, Path("stdin" if given == STDIN else Path(given).name)
        return
    skipped = output_folder and output_folder.resolve()
    for root, folders, names in os.walk(given, onerror=_refuse_folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and Path(root, name).resolve() != skipped)
        for path in (Path(root, name) for name in sorted(names) if name[0] != "."):
            yield str(path), path.relative_to(given)


def _refuse_folder(error: OSError) -> None:
    raise InputError(f"cannot read the folder: {error.strerror}", error.filename) from error


def _size(path: str) -> int:
    with suppress(OSError):
        return 0 if path == STDIN else os.path.getsize(path)
    return 0  # reading reports it, and the other files go on


def _default_format(entry: Input) -> str:
    return "conllu" if entry.format == "text" else entry.format


def _own_target(entry: Input, path: Path, to: str) -> Target:
    """The output keeps its input's compression, and its extension if the format is the same."""
    plain = plain_name(path)
    compression = path.name[len(plain.name) :]
    if formats.input_format(plain) != to or plain.suffix.lower() == ".cupt":
        known = plain.suffix.lower() == ".txt" or formats.input_format(plain) != "text"
        plain = plain.with_name((plain.stem if known else plain.name) + formats.OUTPUTS[to])
    return Target([entry], plain.with_name(plain.name + compression), to)


def _joint_format(inputs: Sequence[Input], to: str | None) -> str:
    if to is None:
        to, *others = sorted({_default_format(entry) for entry in inputs})
        if others:
            raise UsageError("the inputs have different formats: choose one output with --to, or give -o a folder")
    if to == "tei" and len(inputs) > 1 and any(entry.format == "tei" for entry in inputs):
        raise UsageError("each TEI file is written as a file of its own: give -o a folder, such as -o tagged/")
    return to


def _check_outputs(targets: Sequence[Target], inputs: Sequence[Input]) -> None:
    read = {_identity(entry.path) for entry in inputs} - {None}
    written: dict[Path | None, Target] = {}
    for target in targets:
        if _identity(target.path) in read:
            raise OutputError("the output would replace an input: name another with -o", target.path or "<stdout>")
        if (other := written.setdefault(target.path, target)) is not target:
            both = f"{other.inputs[0].path} and {target.inputs[0].path}"
            raise OutputError(f"{both} would both be written here: rename one, or tag them apart", target.path)


def _identity(path: str | Path | None) -> tuple[int, int] | None:
    """What names a regular file under any link or spelling."""
    with suppress(OSError, ValueError):
        status = os.stat(sys.stdout.fileno() if path is None else sys.stdin.fileno() if path == STDIN else path)
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None
