"""Feature templates. `word[-1] suffix2` joins the previous word with this word's last two letters.

An atom is an attribute or a value of columns.py, with a position in brackets; the default is the token itself.
A template whose first atom does not apply gives no feature.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, Fields, aligned, bounds
from hybridtag.core.hashing import word_keys
from hybridtag.core.kernels import kernel
from hybridtag.errors import InputError
from hybridtag.templates.columns import ATTRIBUTES, POSITIONS, Attribute, Value

_ATOM = re.compile(r"(\w+)(?:\[\+?(-?\w+)\])?")
_COLUMNS = {each.name: each.value for each in Attribute} | {each.name: ATTRIBUTES + each.value for each in Value}
CHUNK = 64  # tokens whose keys are mixed together, in SIMD
_NO_VALUES = np.zeros((1, len(Value)), np.uint32)


class Context(NamedTuple):
    """All that features can see. Token -1, the last row, stands for whatever lies outside the sentence."""

    attributes: Array  # uint32 [types, attributes]
    types: Array  # int32 [tokens + 1]
    values: Array  # uint32 [tokens + 1, values]
    positions: Array  # int32 [positions, tokens] token indices

    @property
    def tokens(self) -> Array:
        return np.arange(self.positions.shape[1], dtype=np.int32)


def word_context(attributes: Array, words: Array | None = None) -> tuple[Context, Array]:
    """A context and its tokens for templates `by_word`: each word, or each of these rows, stands alone."""
    tokens = np.arange(len(attributes if words is None else words), dtype=np.int32)
    return Context(attributes, tokens if words is None else words, _NO_VALUES, tokens[None]), tokens


class TemplateTables(NamedTuple):
    """Template `t` joins the atoms `members[edges[t] : edges[t + 1]]`."""

    seeds: Array  # uint64 [templates] the key that each starts from
    edges: Array  # int32 [templates + 1]
    members: Array  # uint32 rows of `atoms`
    atoms: Array  # uint32 [atoms, 2] a position and a column, ordered by position


class Templates:
    def __init__(self, names: Sequence[str], by_word: bool = False) -> None:
        """`by_word` gives the keys that a word makes when it stands at the templates' position."""
        self.names = list(names)
        parsed = [parse(name) for name in names]
        distinct = sorted({atom for atoms in parsed for atom in atoms})
        members = np.array([distinct.index(atom) for atoms in parsed for atom in atoms], np.uint32)
        self._atoms = np.array(distinct, np.uint32).reshape(-1, 2)
        self._atoms[:, 0] *= not by_word
        self.tables = TemplateTables(word_keys(self.names), bounds(list(map(len, parsed))), members, self._atoms)

    def scratch(self) -> Array:
        """Room for `gather_atoms`."""
        return aligned((len(self._atoms) + 2, CHUNK), np.uint32)

    def keys(self, context: Context, tokens: Array) -> Array:
        """uint64 [len(tokens), templates]; 0 where there is no feature."""
        keys = np.empty((len(tokens), len(self.names)), np.uint64)
        _list_keys(tuple(self.tables), tuple(context), tokens, self.scratch(), np.empty(CHUNK, np.uint64), keys)
        return keys


def parse(template: str) -> list[tuple[int, int]]:
    """Each atom's position and column."""
    atoms = []
    for atom in template.split() or [""]:
        match = _ATOM.fullmatch(atom)
        if not match or match[1] not in _COLUMNS or (match[2] or "0") not in POSITIONS:
            raise InputError(f"the feature template '{template}' has an unknown name or position in '{atom}'")
        atoms.append((POSITIONS[match[2] or "0"], _COLUMNS[match[1]]))
    return atoms


def sole_position(template: str) -> int | None:
    """The position of the one word that decides this template, if there is such a word."""
    atoms = parse(template)
    return atoms[0][0] if all(at == atoms[0][0] and column < ATTRIBUTES for at, column in atoms) else None


@kernel
def gather_atoms(
    atoms: Array, attributes: Array, types: Array, values: Array, positions: Array, chunk: Array, found: Array
) -> None:
    """Fill `found` [atoms + 2, CHUNK] with each atom's value for each token. Atoms are ordered by position."""
    there, words, position = found[-2], found[-1], -1
    for atom in range(len(atoms)):
        if atoms[atom, 0] != position:
            position = atoms[atom, 0]
            for index in range(len(chunk)):
                token = positions[np.uint32(position), np.uint32(chunk[index])]
                there[index] = token + len(types) * (token < 0)
                words[index] = types[there[index]]
        column = atoms[atom, 1]
        for index in range(len(chunk) if column < ATTRIBUTES else 0):
            found[atom, index] = attributes[words[index], column]
        for index in range(len(chunk) if column >= ATTRIBUTES else 0):
            found[atom, index] = values[there[index], np.uint32(column - ATTRIBUTES)]


@kernel
def mix(seeds: Array, edges: Array, members: Array, template: int, found: Array, keys: Array) -> bool:
    """Fill `keys` [tokens of a chunk] with one template's keys, and return whether it applies to any token.

    The first three arrays are those of `TemplateTables`, and `found` comes from `gather_atoms`.
    """
    lead, applies = found[members[edges[template]]], False
    for index in range(len(keys)):
        applies |= lead[index] != 0
        keys[index] = seeds[template]
    for member in range(edges[template], edges[template + 1]):
        atom = found[members[member]]
        for index in range(len(keys)):
            key = (keys[index] ^ atom[index]) * np.uint64(0x9E3779B97F4A7C15)
            keys[index] = key ^ (key >> np.uint64(32)) if lead[index] else np.uint64(0)
    return applies


@kernel
def _list_keys(tables: Fields, context: Fields, tokens: Array, found: Array, mixed: Array, keys: Array) -> None:
    """Fill `keys` [len(tokens), templates]. `found` [atoms + 2, CHUNK] and `mixed` [CHUNK] are scratch space."""
    seeds, edges, members, atoms = TemplateTables(*tables)
    attributes, types, values, positions = Context(*context)
    for first in range(0, len(tokens), CHUNK):
        chunk = tokens[first : first + CHUNK]
        gather_atoms(atoms, attributes, types, values, positions, chunk, found)
        for template in range(len(seeds)):
            mix(seeds, edges, members, template, found, mixed[: len(chunk)])
            for index in range(len(chunk)):
                keys[first + index, template] = mixed[index]
