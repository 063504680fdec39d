"""The naive segmentation of Constant et al.: what dictionaries and grammars alone make of the text, as features."""

import zlib
from functools import cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from hybridtag.core.arrays import Array, code_points
from hybridtag.core.batch import Spans, Tokens
from hybridtag.core.kernels import kernel
from hybridtag.features.context import find_positions
from hybridtag.features.mentions import find_mentions
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import CompoundHits, Description, Match
from hybridtag.templates.columns import NAME_TYPE_CODES, NAME_TYPES, SPAN_FIRST, SPAN_LAST, SPAN_PLACES, Value
from hybridtag.templates.feature_keys import Context
from hybridtag.words.word_types import WordTypes

_CORPUS, _VARIETY = int(Value.corpus), int(Value.variety)
_CASE, _VALUES = int(Match.CASE), len(Value)
_COMPOUND_CODES = WeakKeyDictionary[Dictionaries, Array]()  # by a description's number; 0 if not yet known


class Observation(NamedTuple):
    context: Context
    sentences: Array
    compounds: CompoundHits
    matches: list[Spans]  # of each recognizer
    blocks: Array  # token bounds


@cache
def code(name: str) -> int:
    """A name as a token's value, which leaves room for the token's place in a span."""
    return (zlib.crc32(name.encode()) >> 12) + 1


@cache
def name_type(description: Description) -> str | None:
    """The entity type that a dictionary entry's markers state."""
    markers = description.markers
    if description.pos != "N" or "Inh" in markers:
        return None
    if "Top" in markers:
        return "LOC"
    if "NProp" not in markers and "NPropre" not in markers and not {"First", "Last"} & set(markers):
        return "ORG" if "Org" in markers and {"Comp", "Conc", "HumColl"}.isdisjoint(markers) else None
    return "ORG" if "Org" in markers else "PER" if {"Hum", "First", "Last"} & set(markers) else "MISC"


def _compound_codes(dictionaries: Dictionaries, numbers: Array) -> Array:
    """The codes of compounds with these descriptions. Each is worked out when a compound first has it."""
    known = _COMPOUND_CODES.get(dictionaries)
    if known is None or len(known) < len(dictionaries.descriptions):
        known = _COMPOUND_CODES[dictionaries] = np.zeros(2 * len(dictionaries.descriptions), np.uint32)
    if not (codes := known.take(numbers)).all():
        for number in set(numbers[codes == 0].tolist()):
            description = dictionaries.descriptions[number]
            known[number] = code(name_type(description) or description.pos)
    return known.take(numbers)


@cache
def _match_codes(names: tuple[str, ...]) -> Array:
    """[2, labels]: each grammar label's code as an entity and as structure. The first's low bits tell the name type."""
    codes = np.zeros((2, len(names)), np.uint32)
    for label, name in enumerate(names):
        if name[:1].islower():
            codes[1, label] = code(name) * (name != "pers")
        else:
            kind = name.split(".")[0]
            codes[0, label] = code(name) * NAME_TYPE_CODES + (NAME_TYPES.index(kind) + 1 if kind in NAME_TYPES else 0)
    return codes


def observe(types: WordTypes, text: str, tokens: Tokens, blocks: Array, bundled_grammar: bool) -> Observation:
    """`blocks` holds token bounds. With `bundled_grammar`, the first recognizer's matches become features."""
    numbers = types.number(text, code_points(text), tokens.starts, tokens.ends)
    attributes, sentences, count = types.attributes.view, tokens.sentences, len(tokens.starts)
    glued, values = np.empty(count, np.bool_), np.zeros((count + 1, _VALUES), np.uint32)
    positions, briefs = find_positions(attributes, numbers, tokens, blocks, glued, values)

    dictionaries = types.analyser.dictionaries
    compounds = dictionaries.compounds(types.compound_keys, numbers[:-1], glued, sentences)
    matches = [
        recognizer.find(types.grammar_rows(index), numbers[:-1], glued, sentences, compounds, types.words)
        for index, recognizer in enumerate(types.analyser.recognizers)
    ]
    if len(compounds.starts):
        codes = _compound_codes(dictionaries, compounds.description) + (compounds.match & _CASE)
        mark_spans(compounds.starts, compounds.ends, codes, values, Value.compound)
    if bundled_grammar and len(matches[0].starts):
        starts, ends, labels, names = matches[0]
        codes = _match_codes(tuple(names)).take(labels, axis=1)
        mark_spans(starts, ends, codes[0], values, Value.match)
        mark_spans(starts, ends, codes[1], values, Value.trigger)
    find_mentions(briefs, blocks, values)
    return Observation(Context(attributes, numbers, values, positions), sentences, compounds, matches, blocks)


def set_origin(observation: Observation, tokens: Array | slice, corpus: str, variety: str) -> None:
    """Tell the features whose conventions these tokens follow."""
    values = observation.context.values[:-1]
    values[tokens, _CORPUS], values[tokens, _VARIETY] = code(corpus), code(variety)


def mark_spans(starts: Array, ends: Array, codes: Array, values: Array, column: Value) -> None:
    """Give each token of the leftmost, longest spans its span's code and its place there. A code of 0 is left out."""
    _mark_spans(starts, ends, codes, values, int(column))


@kernel
def _mark_spans(starts: Array, ends: Array, codes: Array, values: Array, column: int) -> None:
    """`starts`, `ends` and `codes` are [spans], ordered by start. They fill one column of `values` [tokens, values]."""
    start, end = -1, 0
    for span in range(len(starts)):
        if codes[span] and (starts[span] >= end or (starts[span] == start and ends[span] > end)):
            start, end = starts[span], ends[span]
            for token in range(start, end):
                place = SPAN_FIRST * (token == start) + SPAN_LAST * (token == end - 1)
                values[token, column] = codes[span] * SPAN_PLACES + place
