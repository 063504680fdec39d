"""Which files some dictionaries and grammars make us read, found without compiling them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from hybridtag.errors import HybridtagError
from hybridtag.files import StrPath, read_lines, suffix_of
from hybridtag.grammar.boxes import called_graphs
from hybridtag.grammar.notation import INCLUDE
from hybridtag.grammar.sources import cascade_graphs, drawn_graph
from hybridtag.grammar.symbols import Place
from hybridtag.lexicon.listed_nouns import neighbours
from hybridtag.lexicon.source_files import Kind, kind_of, source_files
from hybridtag.lexicon.unitex_bin import find_inf


def files_read(
    paths: Iterable[StrPath],
    encoding: str = "utf-8",
    inflection_dir: StrPath | None = None,
    exclude: Iterable[StrPath] = (),
) -> list[Path]:
    """The real paths, sorted, of these files, of those that these folders give, and of all that they lead to.

    Other files, such as an alphabet, may be among the paths. Nothing is taken from a folder that lies in or at
    `exclude`. A faulty source raises nothing here: its own reader reports it.
    """
    skipped = [Path(path).resolve() for path in exclude]
    pending: list[tuple[Path, Path]] = []  # a file, and the folder of its main graph
    for path in paths:
        with suppress(HybridtagError):
            pending += [(file, file.resolve().parent) for file in source_files(Path(path), skipped)]
    seen: set[tuple[Path, Path]] = set()
    while pending:
        file, root = pending.pop()
        with suppress(HybridtagError, OSError, ValueError):
            if file.is_file() and (file.resolve(), root) not in seen:
                seen.add((file.resolve(), root))
                for other in _used_by(file, root, encoding):
                    pending.append((other, root if suffix_of(file) == ".grf" else other.resolve().parent))
    found = {file for file, _ in seen}
    if inflection_dir is not None:
        for file in Path(inflection_dir).rglob("*"):
            if file.is_file() and (suffix_of(file) == ".grf" or file.name in ("Morphology.txt", "Equivalences.txt")):
                found.add(file.resolve())
    return sorted(found)


def _used_by(path: Path, root: Path, encoding: str) -> Iterator[Path]:
    kind, suffix = kind_of(path, encoding), suffix_of(path)
    if kind == Kind.COMPILED:
        return
    if kind == Kind.UNITEX_BIN:
        yield find_inf(path)
    elif kind == Kind.DELAS:
        yield from neighbours(path)
    elif suffix == ".grf":
        yield from called_graphs(path, root, encoding)
    elif suffix == ".fst2":
        yield drawn_graph(path.name, Place(path))
    elif suffix == ".csc":
        yield from (graph for graph, _, _ in cascade_graphs(path, encoding))
    elif kind in (Kind.GRAMMAR, Kind.OPEN_CLASSES) or suffix not in (".dic", ".tsv", ".csv", ".delaf", ".delacf"):
        # A grammar in the text notation may have any name.
        includes = map(INCLUDE.fullmatch, map(str.strip, read_lines(path, encoding)))
        yield from (path.parent / include[1] for include in includes if include)
