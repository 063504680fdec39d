"""The matches of a grammar or cascade in a text, with their outputs: Unitex's Locate and CasSys."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.files import StrPath, plain_name
from hybridtag.errors import GrammarError, LexiconError
from hybridtag.grammar import layout
from hybridtag.grammar import unitex_tags as tags
from hybridtag.grammar.compile.cascades import read_stages
from hybridtag.grammar.compile.compiler import compile_stages
from hybridtag.grammar.compile.dead_masks import check_labels, check_masks
from hybridtag.grammar.compile.morphemes import MAX_ANALYSES
from hybridtag.grammar.locate.render import Event, Renderer, expand_morphemes, unfold_offset
from hybridtag.grammar.locate.selection import Located, apply_matches, compose, leftmost, select
from hybridtag.grammar.locate.text_reader import Resources, Scan, TokenReadings
from hybridtag.grammar.locate.token_reader import CutText, TokenScanner
from hybridtag.grammar.masks import Syntax
from hybridtag.grammar.match import matcher
from hybridtag.grammar.match.recognizer import more_room
from hybridtag.grammar.symbols import Action, CascadePass, Do
from hybridtag.lexicon.formats.dela import parse_line
from hybridtag.lexicon.formats.source_files import priority_of
from hybridtag.text.alphabets import TAG

MAX_ROUNDS = 20  # of a stage that is repeated until nothing changes
MAX_GROWTH = 100  # of the text in such a stage

POLICIES = {"longest": matcher.LONGEST, "shortest": matcher.SHORTEST, "all": matcher.ALL}
_LINE_BREAK = re.compile(r"[ \t\r]*+\n\s*")


class Search(NamedTuple):
    mode: str = "merge"  # or `replace`, or `ignore`; a cascade file has its own
    policy: str = "longest"
    tagged: bool = False  # masks see one reading of each word, and `@PER` the entities


class Locator:
    """`graphs` are dictionaries: each output is a DELAF line for the text that it matched."""

    def __init__(
        self,
        stages: Sequence[CascadePass],
        syntax: Syntax,
        resources: Resources,
        search: Search,
        graphs: Sequence[StrPath] = (),
    ) -> None:
        self.search, self.resources = search, resources
        self.unsettled = 0  # after `find`: in how many final characters more text might change what matches
        self._stages = [stage for stage in stages if not stage.is_rule]
        if not self._stages:
            raise stages[0].network.place.error("a disambiguation rule finds nothing: give it to --grammar instead")
        archive = compile_stages(
            self._stages, for_spans=False, allow_empty=bool(syntax.on_missing), tagged=search.tagged
        )
        self.scanner = TokenScanner(archive, resources)
        self.is_cascade = len(self._stages) > 1 or self._stages[0].mode is not None
        self._traits = archive.meta["stages"]
        self.is_disjoint = self.is_cascade or self._traits[0]["labelled"]
        self._actions = [Action(*action) for action in archive.meta["actions"]]
        # Unitex's Locate writes a line break as a space. A graph with `<^>` is for preprocessing, which keeps it.
        self._joins_lines = not resources.letters.own_tokens and Action(Do.NEWLINE) not in self._actions
        self._graphs = [DictionaryGraph(graph, syntax, resources) for graph in graphs]
        self._is_checked = search.tagged  # tagged text may have any lemma
        self.strict = not syntax.on_missing  # whether a grammar with only dead masks is an error, or gets a warning

    def find(self, text: str, floor: int = 0, given: CutText | None = None) -> list[Located]:
        """The matches that start at `floor` or later, in order. A cascade's are the stretches that it rewrote.

        The text is cut and looked up here, unless it is `given` so.
        """
        self._check_masks(text)
        self.unsettled = 0
        if not self.is_cascade:
            found = self._run(0, text, floor, given, ())
        else:
            found, limit = [], MAX_GROWTH * (len(text) + 1000)
            for number, stage in enumerate(self._stages):
                for _ in range(MAX_ROUNDS):
                    matches = leftmost(self._run(number, text, floor, given, found))
                    before, text, found = text, apply_matches(text, matches), compose(found, matches, text)
                    if not stage.repeated or text == before or len(text) > limit:
                        break
                if stage.repeated and text != before:
                    raise stage.network.place.error("the repeated graph never settles: it matches its own output")
        return list(dict.fromkeys(m._replace(output="") for m in found)) if self.search.mode == "ignore" else found

    def warn_of_dead_tests(self) -> None:
        check_masks(self._stages, {self.resources.dictionaries}, strict=False, tagged=True)
        check_labels(self._stages)

    def _check_masks(self, text: str) -> None:
        """This waits for the first text, since the tags of a tagged one may have any lemma and code."""
        resources, is_checked, self._is_checked = self.resources, self._is_checked, True
        if not is_checked and all(tag[0] in ("{S}", "{STOP}") for tag in TAG.finditer(text)):
            writers = [stage for graph in self._graphs for stage in graph.locator._stages]
            check_masks(self._stages, {resources.dictionaries, resources.morphemes}, self.strict, writers)

    def _run(
        self, number: int, text: str, floor: int, given: CutText | None, earlier: Sequence[Located]
    ) -> list[Located]:
        stage, traits = self._stages[number], self._traits[number]
        if self.scanner.recognizer.stages[number, layout.START] < 0:
            return []
        policy = POLICIES[self.search.policy]
        if given:
            scan = self.scanner.scan_tokens(given, text, earlier)
        else:
            scan = self.scanner.scan(text, [found for graph in self._graphs for found in graph.entries(text)])
        try:
            paths = self._render(stage, text, scan, self._trace(number, scan, traits["exhaustive"]))
            matches = select([path for path in paths if floor <= path[0] < path[1]], policy)
        except OverflowError as error:
            raise stage.network.place.error(f"a match has over {MAX_ANALYSES:,} analyses: narrow the region") from error
        except GrammarError as error:
            raise stage.network.place.error(str(error)) from error
        if stage.is_graph and self._joins_lines:
            matches = [m._replace(output=_LINE_BREAK.sub(" ", m.output)) if "\n" in m.output else m for m in matches]
        if traits["labelled"]:  # an alternative without a label only shields its words
            return [match for match in leftmost(matches) if match.output != text[match.start : match.end]]
        if self.is_cascade and not stage.is_graph:
            ending = tags.closing(stage.name.upper())
            return [match._replace(output="{" + tags.protect(match.output) + ending) for match in matches]
        return matches

    def _trace(self, number: int, scan: Scan, exhaustive: bool) -> Array:
        recognizer, (_, units, last) = self.scanner.recognizer, scan.lattice
        policy = matcher.ALL if exhaustive else POLICIES[self.search.policy]
        room = 1024 + last
        while True:
            chart, trace = matcher.new_chart(room), matcher.new_trace(room)
            tables = tuple(scan.lattice), tuple(chart), tuple(trace)
            count = matcher.trace_paths(recognizer.automaton, number, policy, *tables)
            if count != matcher.FULL:
                unsettled = units[chart.counters[matcher.UNSETTLED], layout.TOKEN]
                if unsettled < len(scan.starts):
                    self.unsettled = max(self.unsettled, int(scan.ends[-1] - scan.starts[unsettled]))
                return trace.events[:count]
            room = more_room(room, last)
            units[:, layout.NODES] = -1

    def _render(self, stage: CascadePass, text: str, scan: Scan, events: Array) -> Iterator[tuple[int, int, int, str]]:
        recognizer = self.scanner.recognizer
        merge = not stage.is_graph or (stage.mode or self.search.mode) == "merge"
        renderer = Renderer(text, merge, nests_tags=self.is_cascade or not stage.is_graph)
        by_character = any(action.kind == Do.AFTER_MORPHEMES for action in self._actions)
        regions, actions, start = recognizer.describer.regions, self._actions, 0
        path: list[Event] = []
        for action, behind, ahead in zip(events[:, 0].tolist(), *self._offsets(text, scan, events[:, 1]), strict=True):
            if action >= 0:
                path.append((actions[action], behind, ahead, None))
            elif action == matcher.BEGIN:
                start, path = ahead, []
            else:
                for steps in expand_morphemes(path, text, regions, recognizer.letters) if by_character else (path,):
                    if rendered := renderer.render(start, behind, steps):
                        yield rendered

    def _offsets(self, text: str, scan: Scan, positions: Array) -> tuple[list[int], list[int]]:
        """For each position, where the previous token or piece ends, and where the next one starts."""
        letters, (bits, units, _) = self.scanner.recognizer.letters, scan.lattice
        tokens = units[positions, layout.TOKEN]
        behind, ahead = np.append(0, scan.ends)[tokens].tolist(), np.append(scan.starts, len(text))[tokens].tolist()
        for index in np.flatnonzero(bits[positions, 0] & 1 << layout.EDGE == 0).tolist():
            raw, before = text[ahead[index] : scan.ends[tokens[index]]], 1
            while not bits[positions[index] - before, 0] & 1 << layout.EDGE:
                before += 1
            inside = sum(map(len, letters.pieces(letters.fold(raw))[:before]))
            behind[index] = ahead[index] = ahead[index] + unfold_offset(raw, inside, letters)
        return behind, ahead


class DictionaryGraph:
    """As in Unitex, a name that ends in `-` or `+` sets the priority, and `-r` before that selects REPLACE."""

    def __init__(self, path: StrPath, syntax: Syntax, resources: Resources) -> None:
        self._path, self._priority = path, priority_of(path)
        mode = "replace" if plain_name(path).stem.rstrip("+-").endswith("-r") else "merge"
        self.locator = Locator(read_stages([path], syntax), syntax, resources, Search(mode))
        self.locator.strict = False

    def entries(self, text: str) -> Iterator[TokenReadings]:
        for start, end, output in self.locator.find(text):
            matched = text[start:end]
            line = tags.protect(matched) + output[len(matched) :] if output.startswith(matched + ",") else output
            try:
                for entry in parse_line(" ".join(line.split())):
                    yield TokenReadings(start, end, entry, self._priority)
            except LexiconError as error:
                raise GrammarError(f"the output '{output[:80]}' is no dictionary line: {error}", self._path) from error
