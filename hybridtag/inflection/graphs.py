"""A folder of Unitex inflection graphs. pynini compiles each, with its subgraphs, to the list of its paths."""

import math
import re
from pathlib import Path
from typing import Any, NamedTuple

from hybridtag.core.extras import require
from hybridtag.core.files import StrPath
from hybridtag.errors import GrammarError, InputError
from hybridtag.lexicon.formats.dela import unescape
from hybridtag.lexicon.formats.grf import END, START, Box, Graph, read_graph

MAX_PATHS = 20_000
MAX_STATES = 50_000
MAX_DEPTH = 32

_ITEM = re.compile(r'\\.|"(?:[^"\\]|\\.)*"|<(?:[^>\\]|\\.)*>|.', re.DOTALL)


def literal(item: str) -> str:
    """The text of an item that is no operator: a character, an escaped one, or quoted text."""
    return unescape(item[1:-1] if item.startswith('"') else item)


class GraphStep(NamedTuple):
    """One alternative of a box. An item is a character, an escaped one, quoted text or `<...>`."""

    items: tuple[str, ...]
    output: str
    graph: Graph
    box: Box

    def error(self, message: str) -> GrammarError:
        return self.graph.error(self.box, message)


class InflectionGraphs:
    def __init__(self, folder: StrPath, encoding: str = "utf-8"):
        self.folder = Path(folder)
        if not self.folder.is_dir():
            raise InputError("not a folder: give --inflection the folder that holds the .grf files", folder)
        self.encoding = encoding
        self._files = {path.stem: path for path in self.folder.iterdir() if path.suffix.lower() == ".grf"}
        self._pynini = require("pynini", "build", "running inflection graphs")
        self._steps: list[GraphStep | None] = [None]  # by arc label; a subgraph's label has no step
        self._machines: dict[Path, Any] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._files

    def paths(self, name: str) -> list[list[GraphStep]]:
        """Every way through a graph."""
        ways = self._machine(self._files[name], ()).paths()
        result = []
        while not ways.done():
            result.append([step for label in ways.ilabels() if (step := self._steps[label])])
            ways.next()
        return result

    def _machine(self, path: Path, callers: tuple[Path, ...]) -> Any:
        if path not in self._machines:
            self._machines[path] = self._compile(read_graph(path, self.encoding), (*callers, path))
        return self._machines[path]

    def _compile(self, graph: Graph, callers: tuple[Path, ...]) -> Any:
        """An acyclic acceptor of step labels. A box's state is the point before it."""
        pynini = self._pynini
        machine, called = pynini.Fst(), []
        states = {number: machine.add_state() for number in graph.boxes}
        machine.set_start(states[START])
        machine.set_final(states[END])
        size = len(states)
        for box in graph.boxes.values():
            for step in _alternatives(graph, box) if box.targets else []:
                calls = step.items[:1] == (":",)
                label = self._label(None if calls else step)
                if calls:
                    called.append((label, self._subgraph(step, callers)))
                    size += called[-1][1].num_states() * len(box.targets)
                for target in box.targets:
                    machine.add_arc(states[box.number], pynini.Arc(label, label, 0, states[target]))
        if size > MAX_STATES:
            raise GrammarError(f"with its subgraphs it has over {MAX_STATES:,} boxes: split the class", graph.path)
        if machine.properties(pynini.CYCLIC, True) == pynini.CYCLIC:
            raise GrammarError("a loop gives endless forms: remove it", graph.path)
        if called:
            machine = pynini.replace([(self._label(None), machine), *called], call_arc_labeling="neither")
        # In the log semiring, the distance over all paths is minus the logarithm of their number.
        distances = pynini.shortestdistance(pynini.arcmap(machine, map_type="to_log"), reverse=True)
        if -float(distances[machine.start()]) > math.log(MAX_PATHS):
            raise GrammarError(f"it has over {MAX_PATHS:,} paths: split the class", graph.path)
        return machine

    def _label(self, step: GraphStep | None) -> int:
        self._steps.append(step)
        return len(self._steps) - 1

    def _subgraph(self, call: GraphStep, callers: tuple[Path, ...]) -> Any:
        name = "".join(map(literal, call.items[1:])).strip()
        root = self.folder if name.startswith(":") else call.graph.path.parent
        path = root.joinpath(*f"{name}.grf".split(":"))
        if not path.is_file():
            raise call.error(f"it calls {path.name}, which is missing: put it beside this graph")
        if path in callers or len(callers) > MAX_DEPTH:
            raise call.error(f"calls to {name} are circular or over {MAX_DEPTH} deep: remove this one")
        return self._machine(path, callers)


def _alternatives(graph: Graph, box: Box) -> list[GraphStep]:
    items = _ITEM.findall(box.content)
    slash = items.index("/") if "/" in items else len(items)
    output = unescape("".join(items[slash + 1 :])).strip()
    alternatives: list[list[str]] = [[]]
    for item in items[:slash]:
        if item in ("<", '"', "\\"):
            raise graph.error(box, f"{item} is never closed: close it, or put a backslash before it")
        if item == "+":
            alternatives.append([])
        elif item != "<E>" and (not item.isspace() or alternatives[-1][:1] == [":"]):
            alternatives[-1].append(item)
    return [GraphStep(tuple(alternative), output, graph, box) for alternative in alternatives]
