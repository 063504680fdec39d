"""Inflection by the classes in `lexicons/<family>/*.paradigms`; the notation is in docs/paradigms.md.

    >>> Paradigms.load("hbs").inflect("žena", "Nf")[:3]
    [('žena', 'Ncfsn'), ('žene', 'Ncfsg'), ('žene', 'Ncfpn')]

A lemma and a class code give all forms, as in section 3.1 of Constant, Krstev and Vitas.
"""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cache

from hybridtag.core.files import StrPath
from hybridtag.core.resources import LEXICONS
from hybridtag.errors import LexiconError
from hybridtag.inflection.paradigm_syntax import FormExpression, Line, ParadigmFile, StemEdit, parse_expressions
from hybridtag.inflection.sound_changes import SoundChange

_ASSIGNMENT = re.compile(r"([^=]+?)\s*(\+?=)(.*)")
_VARIABLE = re.compile(r"\{(\w+)\}")
_LEMMA = (StemEdit("stem", "LEMMA"),)


def part_of_speech(class_name: str) -> str:
    """The Belgrade part of speech, which is the capitals that a class name starts with."""
    return class_name[: len(class_name) - len(class_name.lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ"))]


class Paradigm:
    """One class with its traits, reduced to a list of stems to compute and the endings that each takes."""

    def __init__(self, lines: list[Line], source: ParadigmFile):
        self._source = source
        self.conditions: list[tuple[bool, Line]] = []
        self._variables: dict[str, str] = {}
        self._stems: dict[str, list[FormExpression]] = {}
        self._origins: dict[StemEdit, Line] = {}
        cells = [line for line in lines if not self._declare(line)]
        table: dict[str, list[FormExpression]] = {}
        for line in cells:
            self._assign(table, line, continues=False)

        # Stem 0 is empty and stem 1 the lemma; each later one is a step applied to an earlier one.
        self.steps: list[tuple[int, StemEdit]] = []
        self._numbers: dict[FormExpression, int] = {(): 0, _LEMMA: 1}
        self.cells: list[tuple[str, int, str, str]] = []  # prefix, stem number, ending, MSD
        for msd, variants in table.items():
            for steps in (flat for variant in variants for flat in self._flatten(variant, ())):
                prefix = ending = ""
                while steps and steps[-1].kind == "add":
                    steps, ending = steps[:-1], steps[-1].value + ending
                while steps and steps[0].kind == "add" and _LEMMA[0] in steps:
                    prefix, steps = prefix + steps[0].value, steps[1:]
                self.cells.append((prefix, self._number(steps), ending, msd))

    def _declare(self, line: Line) -> bool:
        keyword, _, rest = line.text.partition(" ")
        if keyword in ("ends", "never"):
            self.conditions = [condition for condition in self.conditions if condition[0] != (keyword == "ends")]
            if rest.strip() != "none":
                self.conditions.append((keyword == "ends", line._replace(text=rest)))
        elif keyword in ("set", "stem"):
            parts = _ASSIGNMENT.fullmatch(rest.strip())
            if not parts:
                raise line.error(f"expected `{keyword} NAME = ...`")
            if keyword == "set":
                self._variables[parts[1]] = parts[3].strip().replace("0", "")
            else:
                self._define_stem(parts[1], parts[2] == "+=", self._parse(parts[3], line, False))
        return keyword in ("ends", "never", "set", "stem")

    def _define_stem(self, name: str, adds: bool, variants: list[FormExpression]) -> None:
        """A stem that names itself builds on its inherited definition."""
        itself = StemEdit("stem", name)
        stems = list(self._stems.get(name, [])) if adds else []
        for variant in variants:
            if itself in variant and name in self._stems:
                at = variant.index(itself)
                stems += [variant[:at] + inherited + variant[at + 1 :] for inherited in self._stems[name]]
            else:
                stems.append(variant)
        self._stems[name] = stems

    def _parse(self, text: str, line: Line, continues: bool) -> list[FormExpression]:
        variants = parse_expressions(text, line, continues)
        for step in (step for variant in variants for step in variant):
            self._origins.setdefault(step, line)
            if step.kind == "change":
                self._source.lines("change", step.value.rstrip("!"), line)
        return variants

    def _fill(self, text: str, line: Line) -> str:
        try:
            return _VARIABLE.sub(lambda match: self._variables[match[1]], text)
        except KeyError as error:
            raise line.error(f"{error} has no value: give it one with `set`") from error

    def _assign(self, table: dict[str, list[FormExpression]], line: Line, continues: bool) -> None:
        parts = _ASSIGNMENT.fullmatch(self._fill(line.text, line))
        if not parts:
            raise line.error("expected `MSD = form`, `stem`, `set`, `ends` or `never`")
        variants = self._parse(parts[3], line, continues)
        cells: dict[str, list[FormExpression]] = {}
        for key in parts[1].split():
            if not variants:
                cells |= {msd: [] for msd in table if fnmatchcase(msd, key)}
            for variant in variants:
                for msd, expression in self._spread(key, variant, line):
                    cells.setdefault(msd, []).append(expression)
        for msd, expressions in cells.items():
            table[msd] = (table.get(msd, []) if parts[2] == "+=" else []) + expressions

    def _spread(self, key: str, variant: FormExpression, line: Line) -> Iterator[tuple[str, FormExpression]]:
        """The cells of one variant: one, or one for each row of the table that it ends with."""
        uses_table = bool(variant) and variant[-1].kind == "table"
        if uses_table != ("*" in key) or any(step.kind == "table" for step in variant[:-1]):
            raise line.error("a `*` on the left and a final `@table` on the right go together")
        if not uses_table:
            yield key, variant
            return
        rows: dict[str, list[FormExpression]] = {}
        for row in self._source.lines("table", variant[-1].value, line):
            if "@" in row.text:
                raise row.error("a table cannot use another: inherit from it with `table NAME : PARENT`")
            self._assign(rows, row, continues=True)
        for tail, endings in rows.items():
            yield from ((key.replace("*", tail), variant[:-1] + ending) for ending in endings)

    def _flatten(self, steps: FormExpression, within: tuple[str, ...]) -> list[FormExpression]:
        """The variants of an expression, with every stem's name replaced by its definition."""
        results: list[FormExpression] = [()]
        for step in steps:
            choices: list[FormExpression] = [(step,)]
            if step.kind == "stem" and (step,) != _LEMMA:
                if step.value not in self._stems or step.value in within:
                    raise self._origins[step].error(f"the stem {step.value} is undefined or circular: define it")
                inner = (*within, step.value)
                choices = [flat for variant in self._stems[step.value] for flat in self._flatten(variant, inner)]
            results = [result + choice for result in results for choice in choices]
        return results

    def _number(self, steps: FormExpression) -> int:
        if steps not in self._numbers:
            self.steps.append((self._number(steps[:-1]), steps[-1]))
            self._numbers[steps] = len(self._numbers)
        return self._numbers[steps]


class Paradigms:
    """The inflection classes of one language. A class is compiled when it is first used."""

    def __init__(self, paths: Iterable[StrPath]):
        self._source = ParadigmFile(paths)
        self._paradigms: dict[str, Paradigm] = {}
        self._changes: dict[str | Line, SoundChange] = {}

    @staticmethod
    @cache
    def load(family: str) -> "Paradigms":
        """The bundled classes of `hbs` or `sl`."""
        return Paradigms(sorted((LEXICONS / family).glob("*.paradigms")))

    @property
    def classes(self) -> list[str]:
        return list(self._source.blocks["class"])

    def __contains__(self, class_name: str) -> bool:
        name, *traits = class_name.split("-")
        return name in self._source.blocks["class"] and all(trait in self._source.blocks["trait"] for trait in traits)

    def inflect(self, lemma: str, class_name: str) -> list[tuple[str, str]]:
        """Every (form, MSD) of a lemma in Latin script. `class_name` may carry markers: `+NProp` turns Nc into Np."""
        forms = self.try_inflect(lemma, class_name)
        if not forms:
            raise LexiconError(f"'{lemma}' does not end as class {class_name} requires: choose another class")
        return forms

    def try_inflect(self, lemma: str, class_name: str) -> list[tuple[str, str]]:
        """Like `inflect`, but empty where the class does not fit the lemma."""
        paradigm = self._paradigms.get(class_name) or self._compile(class_name)
        if any(bool(self._change(pattern)(lemma)) != wanted for wanted, pattern in paradigm.conditions):
            return []
        stems = [[""], [lemma]]
        for earlier, (kind, value) in paradigm.steps:
            if kind == "change":
                change, optional = self._change(value.rstrip("!")), not value.endswith("!")
                changed = [new for stem in stems[earlier] for new in change(stem) or [stem] * optional]
            elif kind == "cut":
                changed = [stem[: -len(value)] for stem in stems[earlier] if stem.endswith(value)]
            else:
                changed = [stem + (lemma if kind == "stem" else value) for stem in stems[earlier]]
            if not changed:
                return []
            stems.append(changed)
        return list({(start + stem + end, msd): None for start, at, end, msd in paradigm.cells for stem in stems[at]})

    def _compile(self, class_name: str) -> Paradigm:
        code, *markers = class_name.split("+")
        name, *traits = code.split("-")
        lines = self._source.lines("class", name)
        lines += [line for trait in traits for line in self._source.lines("trait", trait)]
        paradigm = self._paradigms[class_name] = Paradigm(lines, self._source)
        if "NProp" in markers:
            paradigm.cells = [(*cell[:3], re.sub("^Nc", "Np", cell[3])) for cell in paradigm.cells]
        return paradigm

    def _change(self, key: str | Line) -> SoundChange:
        """A named change, or the test for the endings listed by `ends` or `never`."""
        if key not in self._changes:
            if isinstance(key, Line):
                rules = [key._replace(text=f"0 > 0 / {ending} _") for ending in key.text.split(",")]
            else:
                rules = self._source.lines("change", key)
            self._changes[key] = SoundChange(rules, self._source.letters)
        return self._changes[key]
