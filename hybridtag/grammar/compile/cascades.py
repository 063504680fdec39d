"""From the paths that a user names to the stages of one cascade."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from hybridtag.core.files import StrPath, plain_name, read_lines, suffix_of
from hybridtag.errors import GrammarError
from hybridtag.grammar.compile.boxes import GraphReader, find_graph
from hybridtag.grammar.compile.elag import ElagReader, is_elag
from hybridtag.grammar.compile.expressions import cut_words
from hybridtag.grammar.compile.notation import TextReader
from hybridtag.grammar.masks import Syntax
from hybridtag.grammar.symbols import CascadePass, Place
from hybridtag.lexicon.formats.file_names import GRAMMAR_SUFFIXES, files_below, is_graph

_CASCADE_LINE = re.compile(
    r'(?:"([^"]+)"|(\S+))\s+(merge|replace|m|r)(?:\s+(enabled|disabled))?(?:\s+(1|\*))?(\s+@)?\s*(?:#.*)?', re.I
)


def read_stages(paths: Iterable[StrPath], syntax: Syntax, with_values: bool = False) -> list[CascadePass]:
    """The stages and rules of files and folders, in order. A file that another one uses is no grammar of its own."""
    named = [file for path in paths for file in _files(Path(path))]
    used: set[Path] = set()
    readers: dict[Path, TextReader | list[CascadePass]] = {}
    for path in named:
        if path.resolve() not in readers:
            readers[path.resolve()] = _read(path, syntax, used)
    stages: list[CascadePass] = []
    for path in named:
        reader = readers.pop(path.resolve(), None)
        if reader is None or path.resolve() in used:
            continue
        found = reader.stages() if isinstance(reader, TextReader) else reader
        found = [each for each in found if with_values or not each.is_value]
        if not found:
            raise GrammarError("there is nothing to run: add a line 'stage name = ...', or enable a graph", path)
        stages += found
    if named and not stages:
        raise GrammarError("the files include each other, so none is the main one: break the circle", named[0])
    return stages


def read_patterns(patterns: Iterable[str], syntax: Syntax) -> list[CascadePass]:
    """Expressions from the command line, as the alternatives of one stage."""
    place, lines = Place(Path("-e")), ["stage match ="]
    for pattern in patterns:
        if not any(word for line in pattern.splitlines() for word in cut_words(line, place)):
            raise place.error("the pattern is empty: write one such as '<A> <N>', and quote a # as '#'")
        lines += ["match |=", *(f" {line}" for line in pattern.splitlines())]
    return TextReader(place.path, syntax, lines).stages()


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = files_below(path, GRAMMAR_SUFFIXES)
    if not files:
        raise GrammarError(f"the folder holds no grammar ({', '.join(GRAMMAR_SUFFIXES)})", path)
    return files


def _read(path: Path, syntax: Syntax, used: set[Path]) -> TextReader | list[CascadePass]:
    suffix, graphs = suffix_of(path), GraphReader(syntax)
    if suffix == ".csc":
        stages = _read_cascade(path, graphs, syntax)
        used.update(stage.network.place.path.resolve() for stage in stages)
    elif is_graph(path):
        graph = _drawn_graph(path.name, Place(path)) if suffix == ".fst2" else path
        if is_rule := is_elag(graph, syntax.encoding):
            graphs = ElagReader(syntax)
        stages = [CascadePass(plain_name(path).stem, graphs.read(graph), is_graph=True, is_rule=is_rule)]
    elif suffix in (".lex", ".bin"):
        raise GrammarError(f"a compiled lexicon is no grammar source: name a {', '.join(GRAMMAR_SUFFIXES)} file", path)
    else:
        reader = TextReader(path, syntax)
        used.update(reader.files - {path.resolve()})
        return reader
    used.update(graphs.called)
    return stages


def _read_cascade(path: Path, graphs: GraphReader, syntax: Syntax) -> list[CascadePass]:
    stages = []
    for number, line in enumerate(map(str.strip, read_lines(path, syntax.encoding)), 1):
        if not line or line.startswith("#"):
            continue
        place = Place(path, number)
        fields = _CASCADE_LINE.fullmatch(line)
        if not fields:
            raise place.error('expected "graph.fst2" Merge or Replace, then perhaps Enabled or Disabled, and 1 or *')
        quoted, bare, mode, switch, rounds, generic = fields.groups()
        if (switch or "").lower() == "disabled":
            continue
        if generic:
            raise place.error("generic graphs (@) are not supported: mark the line Disabled")
        graph = _drawn_graph(quoted or bare, place)
        mode = "merge" if mode[0] in "mM" else "replace"
        stages.append(CascadePass(graph.stem, graphs.read(graph), True, mode, repeated=rounds == "*"))
    return stages


def _drawn_graph(name: str, place: Place) -> Path:
    """The `.grf` for a compiled graph: at its path, or at the longest tail of it that exists beside the cascade."""
    parts = PureWindowsPath(name).parts
    tails = [place.path.parent.joinpath(*parts[start:]) for start in range(len(parts))]
    for candidate in [place.path.parent / name, *tails]:
        with suppress(OSError, ValueError):
            if found := find_graph(candidate.with_suffix(".grf")):
                return found
    raise place.error(f"found no .grf for {name}: compiled graphs cannot be read, so put the drawn one beside it")
