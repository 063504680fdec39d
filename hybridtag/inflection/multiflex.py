"""Multiflex, Unitex's inflection of compounds (Savary): graphs that name the features each word must have.

    <$1:Gen=$g;Nb=$n;Case=$c> <$2> <$3:Gen==$g;Nb=$n;Case=$c> / <Gen=$g;Nb=$n;Case=$c>

makes unit 1 agree with unit 3, whose own gender `==` passes on. `FeatureSystem.txt` lists the categories and their
values, and `Equivalences.txt` the character that stands for each value in a code.
"""

import itertools
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hybridtag.core.files import read_lines
from hybridtag.errors import LexiconError
from hybridtag.inflection.graphs import GraphStep, literal

MAX_COMBINATIONS = 100_000
EMPTY = "<E>"

_REFERENCE = re.compile(r"<\s*\$([0-9]{1,4})\s*(?::(.*))?>")
_EQUATION = re.compile(r"(\w+)(==?)(\$?[^=$]+)")
_EQUIVALENCE = re.compile(r"(.):(\w+)=(.+)")

Features = dict[str, str]


class FeatureSystem:
    """The categories of a language, and their spelling in codes."""

    def __init__(self, folder: Path, encoding: str):
        self.values: dict[str, list[str]] = {}
        self._meanings: dict[str, tuple[str, str]] = {}
        path, section = folder / "Morphology.txt", ""
        for number, line in _lines(path, encoding):
            category, colon, values = line.partition(":")
            if line in ("<CATEGORIES>", "<CLASSES>"):
                section = line
            elif section == "<CATEGORIES>":
                if not (colon and values):
                    raise LexiconError("expected a category and its values, such as Nb:s,p", path, number)
                self.values[category] = values.split(",")
        path = folder / "Equivalences.txt"
        for number, line in _lines(path, encoding)[1:]:
            fields = _EQUIVALENCE.fullmatch(line)
            if not fields or fields[3] not in self.values.get(fields[2], ()):
                raise LexiconError("expected a character and a value of Morphology.txt, such as s:Nb=s", path, number)
            self._meanings[fields[1]] = fields[2], fields[3]
        self._characters = {meaning: character for character, meaning in self._meanings.items()}

    def features(self, code: str) -> Features:
        if unknown := [character for character in code if character not in self._meanings]:
            raise LexiconError(f"'{unknown[0]}' of the code {code} is not in Equivalences.txt: add it there")
        return dict(self._meanings[character] for character in code)

    def code(self, features: Features) -> str:
        try:
            return "".join(self._characters[feature] for feature in features.items() if feature[1] != EMPTY)
        except KeyError as error:
            raise LexiconError(f"{'='.join(error.args[0])} has no character in Equivalences.txt: add one") from error


def _lines(path: Path, encoding: str) -> list[tuple[int, str]]:
    lines = enumerate(read_lines(path, encoding), 1)
    return [(number, "".join(line.split())) for number, line in lines if line.strip()]


class Unit(NamedTuple):
    """A token of a compound. One that inflects has its current features and all its forms."""

    text: str
    features: Features
    forms: list[tuple[str, Features]]


class Equation(NamedTuple):
    category: str
    inherits: bool
    value: str  # or a variable, with its $


class Reference(NamedTuple):
    unit: int
    equations: list[Equation]


def is_compound_graph(paths: list[list[GraphStep]]) -> bool:
    return any(_REFERENCE.fullmatch(item) for path in paths for step in path for item in step.items)


class CompoundGraph:
    def __init__(self, paths: list[list[GraphStep]], morphology: FeatureSystem):
        self._morphology = morphology
        self._paths: list[tuple[list[Reference | str], list[Equation]]] = []
        for path in paths:
            pieces = [self._piece(item, step) for step in path for item in step.items]
            outputs = [equation for step in path for equation in self._equations(step.output.strip("<>"), step)]
            self._paths.append((pieces, outputs))

    def inflect(self, units: list[Unit]) -> Iterator[tuple[str, str]]:
        """Every (form, code). A path that names a unit past the last one is not taken."""
        for pieces, outputs in self._paths:
            references = [piece for piece in pieces if isinstance(piece, Reference)]
            if any(reference.unit >= len(units) for reference in references):
                continue
            for values in self._bindings(references, outputs, units):
                choices = [
                    [piece] if isinstance(piece, str) else _forms(units[piece.unit], _solve(piece.equations, values))
                    for piece in pieces
                ]
                _limit(choices)
                for texts in itertools.product(*choices):
                    yield "".join(texts), self._morphology.code(_solve(outputs, values))

    def _bindings(self, references: list[Reference], outputs: list[Equation], units: list[Unit]) -> Iterator[Features]:
        """Every way to give the variables of a path their values."""
        domains = {
            equation.value: self._morphology.values[equation.category]
            for equation in itertools.chain(*(reference.equations for reference in references), outputs)
            if equation.value.startswith("$")
        }
        for reference in references:
            unit = units[reference.unit]
            if reference.equations and not unit.forms:
                raise LexiconError(f"the graph inflects '{unit.text}': write it as {unit.text}(lemma.graph:code)")
            for category, inherits, variable in reference.equations:
                if inherits:
                    own = unit.features.get(category, EMPTY)
                    domains[variable] = [own] if own in (*domains[variable], EMPTY) else []
        _limit(list(domains.values()))
        return (dict(zip(domains, values, strict=True)) for values in itertools.product(*domains.values()))

    def _piece(self, item: str, step: GraphStep) -> Reference | str:
        if not item.startswith("<"):
            return literal(item)
        reference = _REFERENCE.fullmatch(item)
        if not reference or not int(reference[1]):
            raise step.error(f"{item}: expected a unit from 1 up, such as <$1> or <$1:Nb=$n>")
        return Reference(int(reference[1]) - 1, self._equations(reference[2] or "", step))

    def _equations(self, text: str, step: GraphStep) -> list[Equation]:
        equations = []
        for part in filter(None, "".join(text.split()).split(";")):
            fields = _EQUATION.fullmatch(part)
            values = self._morphology.values.get(fields[1]) if fields else None
            if not fields or not values or not (fields[3][0] == "$" or (fields[2] == "=" and fields[3] in values)):
                raise step.error(f"'{part}': expected a category of Morphology.txt, then =value, =$x or ==$x")
            equations.append(Equation(fields[1], fields[2] == "==", fields[3]))
        return equations


def _solve(equations: list[Equation], values: Features) -> Features:
    return {equation.category: values.get(equation.value, equation.value) for equation in equations}


def _forms(unit: Unit, changes: Features) -> list[str]:
    if not changes:
        return [unit.text]
    wanted = {category: value for category, value in (unit.features | changes).items() if value != EMPTY}
    return [text for text, features in unit.forms if features == wanted]


def _limit(choices: list[list[str]]) -> None:
    if math.prod(map(len, choices)) > MAX_COMBINATIONS:
        raise LexiconError(f"a path of the graph has over {MAX_COMBINATIONS:,} combinations: use fewer variables")
