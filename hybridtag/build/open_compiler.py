"""Compiles dictionary FSTs with pynini into the arrays that `OpenClasses` runs.

Every path is a form followed by one label for its reading. After determinising, the reading labels that leave a state
are the entries of the words that end there.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hybridtag.build.open_syntax import OpenRule, OpenSource, minimal, pynini, word
from hybridtag.core.archive import Archive
from hybridtag.core.files import StrPath
from hybridtag.errors import LexiconError
from hybridtag.inflection.paradigms import Paradigms
from hybridtag.lexicon.open_classes import START
from hybridtag.tagsets.msd import is_valid, unit_pos

MAX_CHARACTERS = 255
_FIRST_READING = 0x110000  # labels below are characters

# Letters to cut and the ending to add for the lemma, part of speech, markers, MSDs.
OpenReading = tuple[int, str, str, tuple[str, ...], tuple[str, ...]]


def compile_open_classes(paths: Sequence[StrPath], family: str | None) -> Archive:
    if family is None:
        raise LexiconError("a dictionary FST needs a language: choose one with -l", paths[0])
    source = OpenSource()
    for path in paths:
        source.read(Path(path))
    readings: dict[OpenReading, int] = {}
    machine = pynini().Fst()
    for rule in source.rules:
        try:
            tails = pynini().Fst()
            for form, reading in _tails(rule, family):
                tails.union(word(form) + _label(readings.setdefault(reading, _FIRST_READING + len(readings))))
            machine = minimal(machine.union(minimal(rule.stem + tails)))
        except LexiconError as error:
            raise LexiconError(str(error), rule.path, rule.line) from error
    return _export(machine, list(readings), paths[0])


def _tails(rule: OpenRule, family: str) -> Iterator[tuple[str, OpenReading]]:
    paradigms = Paradigms.load(family)
    inflects = len(rule.tags) == 1 and not is_valid(rule.tags[0], family)
    if unknown := [tag for tag in rule.tags if not (tag in paradigms if inflects else is_valid(tag, family))]:
        raise LexiconError(f"{unknown[0]} is neither an inflection class nor an MSD: correct it")
    for tail in rule.tails or [""]:
        form, replaced, lemma = tail.partition(">")
        lemma = lemma if replaced else form
        class_name = "+".join([rule.tags[0], *rule.markers])
        pairs = paradigms.inflect(lemma, class_name) if inflects else [(form, msd) for msd in rule.tags]
        for form in dict(pairs):
            msds = tuple(msd for other, msd in pairs if other == form)
            shared = max(length for length in range(len(form) + 1) if lemma.startswith(form[:length]))
            yield form, (len(form) - shared, lemma[shared:], unit_pos(msds[0]), rule.markers, msds)


def _label(label: int) -> Any:
    machine = pynini().Fst()
    machine.set_start(machine.add_state())
    machine.set_final(machine.add_state())
    return machine.add_arc(0, pynini().Arc(label, label, 0, 1))


def _export(machine: Any, readings: list[OpenReading], path: StrPath) -> Archive:
    order = sorted(machine.states(), key=lambda state: state != machine.start())
    numbers = {state: number for number, state in enumerate(order, START)}
    arcs = [(numbers[state], arc.ilabel, numbers[arc.nextstate]) for state in order for arc in machine.arcs(state)]
    characters = sorted({label for _, label, _ in arcs if label < _FIRST_READING})
    if len(characters) > MAX_CHARACTERS:
        raise LexiconError(f"the dictionary FSTs use over {MAX_CHARACTERS} characters: narrow the ranges", path)
    columns = {chr(label): column for column, label in enumerate(characters, 1)}
    targets = np.zeros((START + max(len(order), 1), len(columns) + 1), np.uint16)
    labels: dict[int, list[int]] = {}
    for state, label, target in arcs:
        if label < _FIRST_READING:
            targets[state, columns[chr(label)]] = target
        else:
            labels.setdefault(state, []).append(label - _FIRST_READING)
    groups: dict[tuple[int, ...], int] = {(): 0}
    accepts = np.zeros(len(targets), np.uint16)
    for state, group in labels.items():
        accepts[state] = groups.setdefault(tuple(sorted(group)), len(groups))
    alphabet = [chr(code) for code in range(1 + max(map(ord, " " + "".join(columns) + "".join(columns).upper())))]
    symbols = [[columns.get(fold(character), 0) for character in alphabet] for fold in (str, str.lower)]
    meta = {"readings": [[readings[index] for index in group] for group in groups]}
    return Archive(meta, {"symbols": np.array(symbols, np.uint8), "targets": targets, "accepts": accepts})
