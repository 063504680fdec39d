"""Feature templates. `word[-1] suffix2` joins the previous word with this word's last two letters.

An atom is an attribute or a value of columns.py, with a position in brackets; the default is the token itself.
A template whose first atom does not apply gives no feature.
"""

import re
from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, Fields, aligned, bounds
from hybridtag.core.hashing import word_keys
from hybridtag.core.kernels import kernel
from hybridtag.errors import InputError
from hybridtag.templates.columns import ATTRIBUTES, POSITIONS, Attribute, Value

_ATOM = re.compile(r"(\w+)(?:\[\+?(-?\w+)\])?")
COLUMNS = {each.name: each.value for each in Attribute} | {each.name: ATTRIBUTES + each.value for each in Value}
CHUNK = 256  # tokens whose keys are mixed together, in SIMD
_NO_VALUES = np.zeros((1, len(Value)), np.uint32)

Atom = tuple[int, int]  # a position and a column


class Context(NamedTuple):
    """All that features can see. Token -1, the last row, stands for whatever lies outside the sentence."""

    attributes: Array  # uint32 [types, attributes]
    types: Array  # int32 [tokens + 1]
    values: Array  # uint32 [tokens + 1, values]
    positions: Array  # int32 [positions, tokens] token indices

    @property
    def tokens(self) -> Array:
        return np.arange(self.positions.shape[1], dtype=np.int32)


def word_context(attributes: Array) -> tuple[Context, Array]:
    """A context and its tokens, in which each word stands alone."""
    tokens = np.arange(len(attributes), dtype=np.int32)
    return Context(attributes, tokens, _NO_VALUES, tokens[None]), tokens


class TemplateTables(NamedTuple):
    """Template `t` joins the `atoms` from `edges[t]` to `edges[t + 1]`."""

    seeds: Array  # uint64 [templates] the key that each starts from
    edges: Array  # int32 [templates + 1]
    atoms: Array  # uint32 [atoms, 2]
    scratch: Array  # uint32 [4, CHUNK]


class Templates:
    def __init__(self, names: Sequence[str], by_word: int = 0, nameless: Sequence[Sequence[Atom]] = ()) -> None:
        """The first `by_word` templates give the keys that a word makes when it stands at their position.

        The `nameless` templates come last in the tables.
        """
        self.names = list(names)
        parsed = [*map(parse, names), *nameless]
        atoms, edges = np.array(list(chain(*parsed)), np.uint32).reshape(-1, 2), bounds(list(map(len, parsed)))
        atoms[: edges[by_word], 0] = 0
        seeds = word_keys([*names, *map(repr, nameless)])
        self.tables = TemplateTables(seeds, edges, atoms, aligned((4, CHUNK), np.uint32))

    def keys(self, context: Context, tokens: Array) -> Array:
        """uint64 [len(tokens), templates]; 0 where there is no feature."""
        keys = np.zeros((len(tokens), len(self.names)), np.uint64)
        tables = self.tables._replace(scratch=np.empty_like(self.tables.scratch))  # threads may share the templates
        _list_keys(tuple(tables), tuple(context), tokens, np.empty((1, CHUNK), np.uint64), keys)
        return keys


@cache
def parse(template: str) -> tuple[Atom, ...]:
    atoms = []
    for atom in template.split() or [""]:
        match = _ATOM.fullmatch(atom)
        if not match or match[1] not in COLUMNS or (match[2] or "0") not in POSITIONS:
            raise InputError(f"the feature template '{template}' has an unknown name or position in '{atom}'")
        atoms.append((POSITIONS[match[2] or "0"], COLUMNS[match[1]]))
    return tuple(atoms)


@kernel
def make_keys(tables: Fields, first: int, end: int, context: Fields, chunk: Array, gated: bool, keys: Array) -> int:
    """Fill `keys` [templates, CHUNK] with what the templates `first` to `end` make of a chunk of tokens.

    If they are `gated`, a key is 0 where its first atom is, and a template that applies to no token gets no row.
    Return the number of rows.
    """
    (seeds, edges, atoms, scratch), (attributes, types, values, positions) = tables, context
    there, words, lead, position, live = scratch[0], scratch[1], scratch[2], -1, 0
    for template in range(first, end):
        own, applies = keys[live], not gated
        for index in range(len(chunk)):
            own[index] = seeds[template]
        for atom in range(edges[template], edges[template + 1]):
            if atoms[atom, 0] != position:
                position = atoms[atom, 0]
                for index in range(len(chunk)):
                    token = positions[np.uint32(position), np.uint32(chunk[index])]
                    there[index] = token + len(types) * (token < 0)
                    words[index] = types[there[index]]
            column, found = atoms[atom, 1], lead if atom == edges[template] else scratch[3]
            for index in range(len(chunk) if column < ATTRIBUTES else 0):
                found[index] = attributes[words[index], column]
            for index in range(len(chunk) if column >= ATTRIBUTES else 0):
                found[index] = values[there[index], np.uint32(column - ATTRIBUTES)]
            for index in range(0 if applies else len(chunk)):
                applies |= lead[index] != 0
            for index in range(len(chunk) if applies else 0):
                key = (own[index] ^ found[index]) * np.uint64(0x9E3779B97F4A7C15)
                own[index] = key ^ (key >> np.uint64(32)) if (lead[index] != 0) | (not gated) else np.uint64(0)
        live += applies
    return live


@kernel
def _list_keys(tables: Fields, context: Fields, tokens: Array, mixed: Array, keys: Array) -> None:
    """Fill `keys` [len(tokens), templates], which are zero. `mixed` [1, CHUNK] is scratch space."""
    for first in range(0, len(tokens), CHUNK):
        chunk = tokens[first : first + CHUNK]
        for template in range(keys.shape[1]):
            if make_keys(tables, template, template + 1, context, chunk, True, mixed):
                for index in range(len(chunk)):
                    keys[first + index, template] = mixed[0, index]
