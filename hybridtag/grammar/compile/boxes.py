"""What the boxes of a Unitex graph mean: from a graph and its subgraphs to networks."""

import re
import unicodedata
from pathlib import Path

from hybridtag.grammar import box_outputs as outputs
from hybridtag.grammar.masks import ANGLES, SENTENCE, Syntax, read_angles, read_mask
from hybridtag.grammar.symbols import (
    ENTRY,
    EXIT,
    MAX_DEPTH,
    Action,
    Atom,
    Do,
    Is,
    Nested,
    Place,
    TransitionNetwork,
    Use,
    check_repeat,
)
from hybridtag.lexicon.formats.dela import unescape
from hybridtag.lexicon.formats.grf import END, START, Box, Graph, read_graph

MAX_WEIGHT = 1_000_000

_ITEM = re.compile(rf'{ANGLES}|\{{(?:\\.|[^\\}}])*\}}|"(?:\\.|[^\\"])*"|\\.|.', re.DOTALL)
_VARIABLE = re.compile(r"\$(\|?)(\w+)([()])")
_VARIABLE_ACTIONS = {"(": Do.CAPTURE, ")": Do.END_CAPTURE, "|(": Do.DIVERT, "|)": Do.END_DIVERT}
_REGIONS = {"$[": (Use.AHEAD, "$]"), "$![": (Use.NOT_AHEAD, "$]"), "$<": (Use.MORPHEMES, "$>")}
_WEIGHT = re.compile(r"\$\{(\d+)\}\$")
_REPEAT = re.compile(r"\$\[(\d{0,9})(,?)(\d{0,9})\]\$")

BoxStep = Atom | Action | Nested


def find_graph(path: Path) -> Path | None:
    """The file, even if its name differs in case or composition, as graphs drawn on other systems expect."""
    if path.is_file():
        return path
    wanted = unicodedata.normalize("NFC", path.name).casefold()
    beside = sorted(path.parent.iterdir()) if path.parent.is_dir() else []
    return next((other for other in beside if unicodedata.normalize("NFC", other.name).casefold() == wanted), None)


class GraphReader:
    def __init__(self, syntax: Syntax) -> None:
        self.called: set[Path] = set()
        self._syntax = syntax
        self._networks: dict[tuple[Path, bool], TransitionNetwork] = {}
        self._callers: list[Path] = []
        self._missing: set[Path] = set()

    def read(self, path: Path, by_character: bool = False) -> TransitionNetwork:
        key = (path.resolve(), by_character)
        if key not in self._networks:
            graph = read_graph(path, self._syntax.encoding)
            self._callers.append(key[0])
            self._networks[key] = self._region(graph, (START,), {END}, by_character, Place(path))
            self._callers.pop()
        return self._networks[key]

    def _region(
        self, graph: Graph, first: tuple[int, ...], last: set[int], by_character: bool, at: Place
    ) -> TransitionNetwork:
        """The network of the boxes from `first` up to those in `last`."""
        network = TransitionNetwork(at)
        states = dict.fromkeys(last, EXIT)
        pending: list[int] = []

        def lead(source: int, targets: tuple[int, ...]) -> None:
            for target in targets:
                if target not in states:
                    states[target] = network.state()
                    pending.append(target)
                network.add(source, [], states[target], at)

        lead(ENTRY, first)
        while pending:
            box = graph.boxes[pending.pop()]
            place = Place(graph.path, box.line, box.number)
            if box.content.strip() in _REGIONS:
                for nested, closers in self._enclosed(graph, box, by_character, place):
                    after = network.state()
                    network.add(states[box.number], [nested], after, place)
                    for closer in closers:
                        lead(after, graph.boxes[closer].targets)
            elif box.number != END and not (last != {END} and box.content.strip() in ("$]", "$>")):
                after = network.state()
                self._add_box(network, states[box.number], box.content, after, by_character, place)
                lead(after, box.targets)
        return network

    def _enclosed(self, graph: Graph, box: Box, by_character: bool, place: Place) -> list[tuple[Nested, set[int]]]:
        """The context or morphological region that a box opens, for each way to leave it."""
        opener = box.content.strip()
        use, closer = _REGIONS[opener]
        if by_character:
            raise place.error(f"{opener} is not supported in morphological mode")
        closers: set[int] = set()
        seen = {(target, 1) for target in box.targets}
        pending = list(seen)
        while pending:
            number, depth = pending.pop()
            content = graph.boxes[number].content.strip()
            depth += (content in _REGIONS and _REGIONS[content][1] == closer) - (content == closer)
            if number in (END, box.number) or depth > MAX_DEPTH:
                raise place.error(f"a path from {opener} meets no {closer}: close it on every path")
            if depth == 0:
                closers.add(number)
                continue
            fresh = {(target, depth) for target in graph.boxes[number].targets} - seen
            seen |= fresh
            pending += fresh
        exits = [closers] if use == Use.NOT_AHEAD else [{number} for number in sorted(closers)]
        inside = use == Use.MORPHEMES
        return [(Nested(use, self._region(graph, box.targets, last, inside, place)), last) for last in exits]

    def _add_box(
        self, network: TransitionNetwork, source: int, content: str, target: int, by_char: bool, place: Place
    ) -> None:
        if mark := _read_mark(content.strip(), place):
            network.add(source, [mark], target, place)
            return
        items = _ITEM.findall(content)
        cut = items.index("/") if "/" in items else len(items)
        output = "".join(items[cut + 1 :])
        least, most = _read_repeat(output, place)
        weights = [Action(Do.WEIGHT, digits) for digits in _WEIGHT.findall(output)]
        if any(len(weight.text) > 9 or int(weight.text) > MAX_WEIGHT for weight in weights):
            raise place.error(f"a weight may be {MAX_WEIGHT:,} at most")
        output = _REPEAT.sub("", _WEIGHT.sub("", output))
        try:
            outputs.parse(output)
        except ValueError as error:
            raise place.error(str(error)) from error
        alternatives: list[list[str]] = [[]]
        for item in items[:cut]:
            if item == "+":
                alternatives.append([])
            else:
                alternatives[-1].append(item)
        filled = [alternative for alternative in alternatives if "".join(alternative).strip()]
        if not filled:
            raise place.error("the box is empty: write <E> for the empty sequence")
        paths = [[*weights, *self._read_alternative(one, output, by_char, place)] for one in filled]
        for count in range(max(least, 1) if most is None else most):
            if count >= least:
                network.add(source, [], target, place)
            before, source = source, network.state()
            for path in paths:
                network.add(before, path, source, place)
        if most is None:
            for path in paths:
                network.add(source, path, source, place)
        network.add(source, [], target, place)

    def _read_alternative(self, items: list[str], output: str, by_character: bool, place: Place) -> list[BoxStep]:
        text = "".join(items).strip()
        if text.startswith(":"):
            return [Nested(Use.CALL, self._subgraph(text[1:], by_character, place))]  # Unitex drops the output too
        steps: list[BoxStep] = []
        literal = ""
        for item in [*items, "<E>"]:
            if item in ("<", "{", '"', "\\"):
                raise place.error(f"{item} is never closed: write \\{item} for the character")
            if item != "#" and (len(item) == 1 or item[0] == "\\"):
                literal += item[-1] if item != "\\ " else "\0"
                continue
            for index, words in enumerate(literal.split("\0")):
                steps += [Action(Do.SPACE)] * bool(index) + self._literals(words, Is.LITERAL, by_character)
            literal = ""
            steps += self._read_item(item, by_character, place)
        if not output:
            return steps
        is_mask = len(steps) == 1 and isinstance(steps[0], Atom) and steps[0].kind == Is.MASK
        if by_character and is_mask and re.fullmatch(r"\$\w+\$", output):
            return [Action(Do.STORE, output[1:-1]), *steps]
        return [Action(Do.WRITE_AHEAD if steps and not isinstance(steps[0], Action) else Do.WRITE, output), *steps]

    def _read_item(self, item: str, by_character: bool, place: Place) -> list[BoxStep]:
        if item == "#":
            return [] if by_character else [Action(Do.GLUE)]
        if item[0] == '"':
            steps: list[BoxStep] = []
            for words in re.split("( +)", unescape(item[1:-1])):
                steps += [Action(Do.SPACE)] if words.isspace() else self._literals(words, Is.EXACT, by_character)
            return steps
        if item[0] == "<":
            steps = read_angles(item, place, self._syntax, single_digits=not by_character)
        elif item == "{S}":
            steps = [SENTENCE]
        elif re.fullmatch(r"\{.+,.*\..+\}", item):
            steps = [read_mask(item[1:-1], place, self._syntax)]
        else:
            raise place.error(f"{item} is no tag that can match: write {{form,lemma.CODE}}, or \\{{ for the character")
        unsupported = (SENTENCE, Atom(Is.SHAPE, "!DIC"), Action(Do.NEWLINE))
        if by_character and any(step in unsupported or step[0] == Is.NOT_MASK for step in steps):
            raise place.error(f"{item} is not supported in morphological mode")
        return steps

    def _literals(self, text: str, kind: Is, by_character: bool) -> list[BoxStep]:
        text = self._syntax.letters.fold(text)
        pieces = list("".join(text.split())) if by_character else self._syntax.letters.pieces(text)
        return [Atom(kind, piece) for piece in pieces]

    def _subgraph(self, name: str, by_character: bool, place: Place) -> TransitionNetwork:
        """`:dir:Name` starts at the caller's folder, and `::Name` at the main graph's."""
        folder = self._callers[0].parent if name.startswith(":") else place.path.parent
        wanted = folder / (name.strip().lstrip(":").replace(":", "/").replace("\\", "/").removesuffix(".grf") + ".grf")
        path = find_graph(wanted)
        if path is None:
            if not self._syntax.on_missing:
                raise place.error(f"the subgraph {wanted} is missing: add it, or let locate go on with --lenient")
            if wanted not in self._missing:
                self._missing.add(wanted)
                self._syntax.on_missing(str(place.error(f"the subgraph {wanted} is missing, and matches nothing")))
            return TransitionNetwork(place)
        if path.resolve() in self._callers:
            raise place.error(f"{path.name} calls itself, which is not supported: draw a loop instead")
        if len(self._callers) > MAX_DEPTH:
            raise place.error(f"subgraphs may nest {MAX_DEPTH} deep at most")
        self.called.add(path.resolve())
        return self.read(path, by_character)


def _read_mark(content: str, place: Place) -> Action | None:
    """The action of a box that holds a `$` mark alone."""
    if content == "$*":
        return Action(Do.LEFT)
    if variable := _VARIABLE.fullmatch(content):
        return Action(_VARIABLE_ACTIONS[variable[1] + variable[3]], variable[2])
    if content in ("$]", "$>"):
        raise place.error(f"{content} closes nothing: open it on every path")
    if re.match(r"\$(?:!?\[|[]<>*@{]|\|?\w+[()])", content):
        raise place.error(f"{content} is not supported: a $ mark needs a box of its own, and \\$ is the character")
    return None


def _read_repeat(output: str, place: Place) -> tuple[int, int | None]:
    """How often a box is passed: at least, and at most."""
    repeat = _REPEAT.search(output)
    if not repeat:
        return 1, 1
    least = int(repeat[1] or 0)
    most = int(repeat[3]) if repeat[3] else None if repeat[2] else least
    check_repeat(least, most, place)
    return least, most
