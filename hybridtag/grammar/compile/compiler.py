"""Grammars to flat arrays: what `build-lex` stores and the matcher runs."""

from collections.abc import Iterable, Sequence
from typing import Any

from hybridtag.core.archive import Archive
from hybridtag.core.files import StrPath
from hybridtag.grammar import box_outputs as outputs
from hybridtag.grammar.compile.automata import Optimizer
from hybridtag.grammar.compile.cascades import read_stages
from hybridtag.grammar.compile.matcher_tables import Exporter, check_loops
from hybridtag.grammar.compile.morphemes import describe_region, token_network
from hybridtag.grammar.compile.rules import compile_rules
from hybridtag.grammar.masks import Syntax
from hybridtag.grammar.symbols import Action, CascadePass, Do, Is, Nested, Place, Symbol, TransitionNetwork, Use
from hybridtag.lexicon.dictionaries import GRAMMARS, RULES, VALUES

_WRITES = (Do.WRITE, Do.WRITE_AHEAD)
_STRUCTURE = (Do.GLUE, Do.SPACE, Do.NEWLINE, Do.LEFT, Do.WEIGHT, Do.OPEN, Do.CLOSE)


def compile_grammars(paths: Iterable[StrPath], encoding: str = "utf-8") -> dict[str, Archive]:
    """Files and folders as a lexicon's extras: a cascade that labels spans, disambiguation rules and value grammars."""
    passes, archives = read_stages(paths, Syntax(encoding), with_values=True), {}
    if stages := [each for each in passes if not each.is_rule and not each.is_value]:
        archives[GRAMMARS] = compile_stages(stages, for_spans=True)
    if rules := [each for each in passes if each.is_rule]:
        archives[RULES] = compile_rules(rules)
    if values := [each for each in passes if each.is_value]:
        archives[VALUES] = compile_stages(values, for_spans=False)
    return archives


def compile_stages(
    stages: Sequence[CascadePass], for_spans: bool, allow_empty: bool = False, tagged: bool = False
) -> Archive:
    """With `for_spans`, outputs count only for the labels that they imply. `tagged` text has any labels."""
    compiler = _Compiler(for_spans, tagged)
    for stage in stages:
        compiler.add(stage, allow_empty)
    return compiler.exporter.archive(compiler.regions)


class _Compiler:
    def __init__(self, for_spans: bool, tagged: bool) -> None:
        self.regions: list[Any] = []
        self._for_spans = for_spans
        self._optimizer = Optimizer(self._translate)
        self._by_character = Optimizer(lambda symbol, _: [symbol])
        self.exporter = Exporter(self._optimizer, for_spans)
        self._earlier: set[str] = set()  # the labels of earlier stages
        self._any_label, self._region_has_condition, self._for_values = tagged, False, False

    def add(self, stage: CascadePass, allow_empty: bool) -> None:
        self._for_values = stage.is_value
        automaton = self._optimizer.stage(stage.network, move_weights=stage.is_graph)
        if not automaton.arcs and not allow_empty:
            raise stage.network.place.error(f"'{stage.name}' can match no text: no path through it reads a token")
        self.exporter.add(stage, automaton, self._region_has_condition)
        self._any_label |= stage.is_graph
        actions = (symbol for symbol in self._optimizer.places if isinstance(symbol, Action))
        self._earlier |= {stage.name.upper(), *(action.text for action in actions if action.kind == Do.CLOSE)}

    def _translate(self, symbol: Symbol, place: Place) -> list[Symbol]:
        if isinstance(symbol, frozenset):
            for atom in symbol:
                if atom.kind == Is.LABEL:
                    self._check_label(atom.text, place)
            return [symbol]
        if isinstance(symbol, Nested) and symbol.kind in (Use.HAS, Use.HAS_NOT):
            raise place.error("[word = <mask>] belongs in a disambiguation rule: write 'disambiguate' for 'stage'")
        if isinstance(symbol, Nested):
            return [Nested(Use.CALL, self._region(symbol.network))] if symbol.kind == Use.MORPHEMES else [symbol]
        if symbol.kind == Do.VALUE and not self._for_values:
            return []
        if not self._for_spans or symbol.kind in _STRUCTURE:
            return [symbol]
        if symbol.kind in _WRITES and outputs.has_condition(symbol.text):
            raise place.error("a test of a variable works only in locate: remove it to tag with this graph")
        return list(outputs.label_actions(symbol.text)) if symbol.kind in _WRITES else []

    def _check_label(self, wanted: str, place: Place) -> None:
        if not self._any_label and not any(f"{label}.".startswith(f"{wanted}.") for label in self._earlier):
            raise place.error(
                f"no earlier stage makes @{wanted}: check the label and the stages' order, or use locate --tagged"
            )

    def _region(self, network: TransitionNetwork) -> TransitionNetwork:
        """The tests of whole tokens that stand for a region in morphological mode."""
        automaton = self._by_character.automaton(network)
        for symbol in {symbol for leaving in automaton.arcs for symbol, _ in leaving}:
            if isinstance(symbol, Action):
                place = self._by_character.places[symbol]
                if symbol.kind in (Do.LEFT, Do.WEIGHT):
                    raise place.error("a left context or weight is not supported in morphological mode")
                if self._for_spans and symbol.kind in _WRITES and self._translate(symbol, place):
                    raise place.error("to tag with this graph, move the label out of morphological mode")
                self._region_has_condition |= symbol.kind in _WRITES and outputs.has_condition(symbol.text)
        check_loops(automaton, self._by_character.places)
        self.regions.append(describe_region(automaton))
        return token_network(automaton, len(self.regions) - 1, network.place)
