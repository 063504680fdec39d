"""Feature templates. `word[-1] suffix2` joins the previous word with this word's last two letters.

An atom is an attribute or a value of columns.py, with a position in brackets; the default is the token itself.
A template whose first atom does not apply gives no feature.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hybridtag.arrays import Array, kernel
from hybridtag.errors import InputError
from hybridtag.features.columns import POSITIONS, Attribute, Value
from hybridtag.hashing import word_keys

_ATOM = re.compile(r"(\w+)(?:\[\+?(-?\w+)\])?")
_ATTRIBUTES = len(Attribute)
_COLUMNS = {each.name: each.value for each in Attribute} | {each.name: _ATTRIBUTES + each.value for each in Value}
_CHUNK = 64
_NO_VALUES = np.zeros((1, len(Value)), np.uint32)


class Scene(NamedTuple):
    """All that features can see. Token -1, the last row, stands for whatever lies outside the sentence."""

    attributes: Array  # uint32 [types, attributes]
    types: Array  # int32 [tokens + 1]
    values: Array  # uint32 [tokens + 1, values]
    positions: Array  # int32 [tokens, positions] token indices


class Templates:
    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)
        parsed = [parse(name) for name in names]
        self._seeds = word_keys(self.names)
        self._ends = np.cumsum([len(atoms) for atoms in parsed], dtype=np.int32)
        distinct = sorted({atom for atoms in parsed for atom in atoms})
        self._members = np.array([distinct.index(atom) for atoms in parsed for atom in atoms], np.uint32)
        self._atoms = np.array(distinct, np.uint32).reshape(-1, 2)
        self._atoms_in_place = self._atoms * np.array([0, 1], np.uint32)

    def keys(self, scene: Scene, tokens: Array) -> Array:
        """uint64 [len(tokens), templates]; 0 where there is no feature."""
        return self._keys(self._atoms, scene, tokens)

    def word_keys(self, attributes: Array, words: Array | None = None) -> Array:
        """The keys that each word, or each of these rows, gives when it stands at the templates' position."""
        each = np.arange(len(attributes if words is None else words), dtype=np.int32)
        scene = Scene(attributes, each if words is None else words, _NO_VALUES, each.reshape(-1, 1))
        return self._keys(self._atoms_in_place, scene, each)

    def _keys(self, atoms: Array, scene: Scene, tokens: Array) -> Array:
        keys = np.empty((len(tokens), len(self.names)), np.uint64)
        scratch = np.empty((len(atoms) + 3, _CHUNK), np.uint64)
        _mix(self._seeds, self._ends, self._members, atoms, *scene, tokens, scratch, keys)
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
    return atoms[0][0] if all(at == atoms[0][0] and column < _ATTRIBUTES for at, column in atoms) else None


@kernel
def _mix(
    seeds: Array, ends: Array, members: Array, atoms: Array,
    attributes: Array, types: Array, values: Array, positions: Array, tokens: Array,
    scratch: Array, keys: Array,
) -> None:  # fmt: skip
    """Template `t` has the atoms `members[ends[t - 1] : ends[t]]`. Tokens go a chunk at a time, in SIMD.

    `scratch` is [atoms + 3, chunk].
    """
    there, words, mixed, found = scratch[0], scratch[1], scratch[2], scratch[3:]
    for first in range(0, len(tokens), _CHUNK):
        chunk, position = tokens[first : first + _CHUNK], -1
        size = len(chunk)
        for atom in range(len(atoms)):
            if atoms[atom, 0] != position:  # atoms are ordered by position
                position = atoms[atom, 0]
                for index in range(size):
                    token = positions[np.uint32(chunk[index]), np.uint32(position)]
                    there[index] = token + len(types) * (token < 0)
                    words[index] = types[there[index]]
            column = atoms[atom, 1]
            for index in range(size if column < _ATTRIBUTES else 0):
                found[atom, index] = attributes[words[index], column]
            for index in range(size if column >= _ATTRIBUTES else 0):
                found[atom, index] = values[there[index], np.uint32(column - _ATTRIBUTES)]
        start = 0
        for template in range(len(seeds)):
            for index in range(size):
                mixed[index] = seeds[template]
            for member in range(start, ends[template]):
                atom = members[member]
                for index in range(size):
                    key = (mixed[index] ^ found[atom, index]) * np.uint64(0x9E3779B97F4A7C15)
                    mixed[index] = key ^ (key >> np.uint64(32))
            atom, start = members[start], ends[template]
            for index in range(size):
                keys[np.uint64(first + index), template] = mixed[index] * np.uint64(found[atom, index] != 0)
