"""Unitex graph files (`.grf`), read as boxes. What a box means is left to the caller."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from hybridtag.core.files import StrPath, read_lines
from hybridtag.errors import GrammarError

START, END = 0, 1

_BOX = re.compile(r's?"((?:[^"\\]|\\.)*)"\s+-?\d{1,9}\s+-?\d{1,9}\s+(\d{1,9})((?:\s+\d{1,9})*)')
_FILE_ESCAPE = re.compile(r'\\\\\\"|\\.')
_UNESCAPED = {r"\\\"": r"\"", r"\"": '"'}


class Box(NamedTuple):
    """A box as its author typed it: `"` is a quoting mark, and a backslash makes the next character literal."""

    number: int
    content: str
    targets: tuple[int, ...]
    line: int


class Graph(NamedTuple):
    path: Path
    boxes: dict[int, Box]  # by number: those on a path from `START` to `END`. The others are comments.

    def error(self, box: Box, message: str) -> GrammarError:
        return GrammarError(f"box {box.number}: {message}", self.path, box.line)


def read_graph(path: StrPath, encoding: str = "utf-8") -> Graph:
    boxes = _read_boxes(path, encoding)
    sources: dict[int, list[int]] = {box.number: [] for box in boxes}
    for box in boxes:
        for target in box.targets:
            if target not in sources:
                raise GrammarError(f"box {box.number} leads to box {target}, which does not exist", path, box.line)
            sources[target].append(box.number)
    boxes[END] = boxes[END]._replace(targets=())
    live = reachable([START], {box.number: box.targets for box in boxes}) & reachable([END], sources)
    if not live:
        raise GrammarError("no path leads from the start box to the end box: connect them", path)
    kept = (boxes[number] for number in sorted(live))
    return Graph(
        Path(path), {box.number: box._replace(targets=tuple(t for t in box.targets if t in live)) for box in kept}
    )


def reachable(starts: Iterable[int], targets: Mapping[int, Iterable[int]]) -> set[int]:
    pending = list(starts)
    seen = set(pending)
    while pending:
        fresh = set(targets.get(pending.pop(), ())) - seen
        seen |= fresh
        pending += fresh
    return seen


def _read_boxes(path: StrPath, encoding: str) -> list[Box]:
    numbered = enumerate(read_lines(path, encoding), 1)
    lines = iter([(number, line.strip()) for number, line in numbered if line.strip()])
    if not next(lines, (1, ""))[1].startswith(("#Unigraph", "#FSGraph")):  # the second is from Intex
        raise GrammarError("not a Unitex graph: its first line must be #Unigraph", path, 1)
    if not any(line == "#" for _, line in lines):
        raise GrammarError("the graph is cut short: no line '#' ends its settings", path)
    count_line, count = next(lines, (None, ""))
    if not re.fullmatch("[0-9]{1,9}", count) or int(count) <= END:
        raise GrammarError("expected the number of boxes, 2 or more", path, count_line)
    boxes: list[Box] = []
    for number, line in lines:
        fields = _BOX.fullmatch(line)
        if not fields or int(fields[2]) != len(fields[3].split()):
            raise GrammarError(f'box {len(boxes)}: expected "content" x y n, then n targets', path, number)
        content = _FILE_ESCAPE.sub(lambda pair: _UNESCAPED.get(pair[0], pair[0]), fields[1])
        boxes.append(Box(len(boxes), content, tuple(dict.fromkeys(map(int, fields[3].split()))), number))
    if len(boxes) != int(count):
        raise GrammarError(f"the graph announces {count} boxes and holds {len(boxes)}: save it again", path, count_line)
    return boxes
