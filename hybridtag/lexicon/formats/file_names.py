"""What dictionaries and grammars share about their files: which a folder gives, and which are grammars."""

from collections.abc import Container
from pathlib import Path

from hybridtag.core.files import StrPath, suffix_of

GRAMMAR_SUFFIXES = (".grammar", ".grf", ".csc")


def is_graph(path: StrPath) -> bool:
    """Whether this is a Unitex graph, drawn or compiled."""
    return suffix_of(path) in (".grf", ".fst2")


def files_below(folder: Path, suffixes: Container[str]) -> list[Path]:
    """The files with these suffixes in the order of their names, less the hidden ones."""
    files = (file for file in folder.rglob("*") if suffix_of(file) in suffixes and file.is_file())
    return sorted(file for file in files if not any(part[0] == "." for part in file.relative_to(folder).parts))
