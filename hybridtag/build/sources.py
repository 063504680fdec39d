"""Compiling dictionaries and grammars, of whatever kinds, into one lexicon."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from hybridtag.core.archive import Archive
from hybridtag.core.files import StrPath, read_lines
from hybridtag.errors import LexiconError
from hybridtag.inflection.markers import NounMarkers
from hybridtag.lexicon.dictionaries import GRAMMARS, OPEN_CLASSES, RULES, VALUES
from hybridtag.lexicon.entry import Entry, Priority
from hybridtag.lexicon.formats import dela
from hybridtag.lexicon.formats.source_files import Kind, kind_of, priority_of, source_files
from hybridtag.lexicon.formats.spreadsheets import dela_line
from hybridtag.lexicon.store import Lexicon

if TYPE_CHECKING:
    from hybridtag.inflection.delas import DelasReader

# In a DELAF, these comments set the priority of the lines after them.
PRIORITY_COMMENTS = {priority: f"/ priority: {priority.name.lower()}" for priority in Priority}


@dataclass(frozen=True)
class _ReaderOptions:
    family: str | None
    encoding: str
    inflection_dir: StrPath | None
    ascii_spelling: bool
    on_error: dela.OnError
    markers: NounMarkers

    @cached_property
    def delas(self) -> "DelasReader":
        from hybridtag.inflection.delas import DelasReader

        return DelasReader(self.family, self.inflection_dir, self.encoding)


def compile_sources(
    paths: Sequence[StrPath],
    family: str | None,
    *,
    encoding: str = "utf-8",
    inflection_dir: StrPath | None = None,
    ascii_spelling: bool = False,
    on_error: dela.OnError = None,
    warn: Callable[[str], None] | None = None,
    exclude: Sequence[StrPath] = (),
) -> Lexicon:
    """One lexicon from files and folders. A compiled lexicon named alone is only opened.

    A bad line goes to `on_error`, or is raised. A warning goes to `warn`, or is logged. Nothing is taken from a folder
    that lies in or at `exclude`.
    """
    skipped = [Path(path).resolve() for path in (*exclude, inflection_dir) if path is not None]
    files = {file: kind_of(file, encoding) for path in paths for file in source_files(Path(path), skipped)}
    compiled = {file: Lexicon.open(file) for file, kind in files.items() if kind == Kind.COMPILED}
    if len(files) == len(compiled) == 1 and priority_of(only := next(iter(files))) == Priority.NORMAL:
        return compiled[only].for_family(family)

    labels = [file for file, kind in files.items() if kind == Kind.MARKERS]
    if labels and Kind.DELAS not in files.values():
        raise LexiconError("markers go to the nouns of DELAS and DELAC files: build them together", labels[0])
    markers = NounMarkers(labels, encoding, on_error)
    extras = _compile_extras(files, list(compiled.values()), family, encoding)
    tables = _compile_entries(
        files,
        compiled,
        _ReaderOptions(family, encoding, inflection_dir, ascii_spelling, on_error, markers),
        warn or _log,
    )
    return Lexicon(tables, extras, paths[0] if len(paths) == 1 else None)


def _log(message: str) -> None:
    logging.getLogger(__name__).warning("Warning: %s", message)


def _compile_extras(
    files: dict[Path, Kind], compiled: list[Lexicon], family: str | None, encoding: str
) -> dict[str, Archive]:
    kinds = (GRAMMARS, RULES, VALUES, OPEN_CLASSES)
    found = {kind: [archive for lexicon in compiled for archive in lexicon.archives(kind)] for kind in kinds}
    if grammars := [file for file, kind in files.items() if kind == Kind.GRAMMAR]:
        from hybridtag.grammar.compile.compiler import compile_grammars

        for name, archive in compile_grammars(grammars, encoding).items():
            found[name].append(archive)
    if open_classes := [file for file, kind in files.items() if kind == Kind.OPEN_CLASSES]:
        from hybridtag.build.open_compiler import compile_open_classes

        found[OPEN_CLASSES].append(compile_open_classes(open_classes, family))
    return {
        kind if number == 1 else f"{kind}.{number}": archive
        for kind, archives in found.items()
        for number, archive in enumerate(archives, 1)
    }


def _compile_entries(
    files: dict[Path, Kind], compiled: dict[Path, Lexicon], options: _ReaderOptions, warn: Callable[[str], None]
) -> Archive:
    from hybridtag.build.idle_entries import check_tags
    from hybridtag.lexicon.builder import Builder
    from hybridtag.lexicon.formats.msd_tables import read_table

    builder = Builder(options.family)
    for path, kind in files.items():
        named = priority_of(path)
        if kind == Kind.TABLE:
            for forms, lemmas, msds in read_table(path, options.encoding, options.on_error, bool(options.family)):
                if options.ascii_spelling:
                    forms, lemmas = list(map(dela.from_ascii, forms)), list(map(dela.from_ascii, lemmas))
                builder.add_table(forms, lemmas, msds, named)
        elif kind == Kind.COMPILED:
            for priority in compiled[path].levels:
                builder.add(compiled[path].entries(priority), named or priority)
        else:
            for priority, entries in _read_dela(path, kind, options):
                builder.add(map(_from_ascii, entries) if options.ascii_spelling else entries, named or priority)
        grammars = builder.recent_grammars()
        if kind not in (Kind.COMPILED, Kind.GRAMMAR, Kind.OPEN_CLASSES, Kind.MARKERS):
            check_tags(grammars, path, options.family, warn)
    return builder.finish()


def _read_dela(path: Path, kind: Kind, options: _ReaderOptions) -> Iterator[tuple[Priority, Iterable[Entry]]]:
    if kind == Kind.UNITEX_BIN:
        from hybridtag.lexicon.formats.unitex_bin import read_bin

        yield Priority.NORMAL, read_bin(path, options.encoding)
    elif kind == Kind.DELAS:
        yield Priority.NORMAL, options.delas.read(path, options.on_error, options.markers)
    elif kind == Kind.DELAF:
        comments = {comment: priority for priority, comment in PRIORITY_COMMENTS.items()}
        current = Priority.NORMAL

        def priority_at(line: tuple[int, str]) -> Priority:
            nonlocal current
            if "priority" in line[1]:
                current = comments.get(dela_line(line[1]), current)
            return current

        for priority, lines in groupby(enumerate(read_lines(path, options.encoding), 1), priority_at):
            yield priority, dela.parse_lines(lines, dela.parse_line, path, options.on_error)


def _from_ascii(entry: Entry) -> Entry:
    return entry._replace(form=dela.from_ascii(entry.form), lemma=dela.from_ascii(entry.lemma))
