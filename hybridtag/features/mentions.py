"""How a capitalised word's stem occurs elsewhere in its block, which finds the inflected mentions of a name again."""

import numpy as np

from hybridtag.arrays import Array
from hybridtag.features.columns import Attribute, Value
from hybridtag.features.spelling import ALL_CAPITALS, CAPITALISED, LOWER_CASE
from hybridtag.kernels import kernel

IN_LOWER_CASE, IN_PERSON = 2, 8  # two of the bits of `mention`
_STEM, _CAPITAL = int(Attribute.stem), int(Attribute.capital)
_OPENING, _MATCH, _MENTION = int(Value.opening), int(Value.match), int(Value.mention)


def find_mentions(attributes: Array, types: Array, blocks: Array, values: Array) -> None:
    """Fill `mention` with bits: the stem is found in lower case; with a capital inside a sentence; in a grammar's
    match of each name type.
    """
    _find_mentions(attributes, types, blocks, np.empty((4, 4 * len(types)), np.uint32), values)


@kernel
def _find_mentions(attributes: Array, types: Array, blocks: Array, scratch: Array, values: Array) -> None:
    capitals, small_stems, stems, bits = scratch[0], scratch[1], scratch[2], scratch[3]
    for block in range(len(blocks) - 1):
        count, size = 0, 2
        smalls = 0
        for token in range(np.uint32(blocks[block]), np.uint32(blocks[block + 1])):
            word = attributes[np.uint32(types[token])]
            capitals[np.uint32(count)], small_stems[np.uint32(smalls)] = token, word[_STEM]
            count += (word[_CAPITAL] == CAPITALISED) | (word[_CAPITAL] == ALL_CAPITALS)
            smalls += word[_CAPITAL] == LOWER_CASE
        while size < min(32 * count, 2 * (blocks[block + 1] - blocks[block])):
            size *= 2
        for slot in range(size):
            bits[slot] = 0
        for token in capitals[:count]:
            slot, name = _slot(attributes[types[token], _STEM], stems, bits[:size]), values[token, _MATCH] // 4 % 8
            stems[slot] = attributes[types[token], _STEM]
            bits[slot] |= 1 + 4 * (values[token, _OPENING] == 4) | (4 << name if name else 0)
        for stem in small_stems[: smalls if count else 0]:
            slot = _slot(stem, stems, bits[:size])
            bits[slot] |= IN_LOWER_CASE * (bits[slot] > 0)
        for token in capitals[:count]:
            values[token, _MENTION] = bits[_slot(attributes[types[token], _STEM], stems, bits[:size])]


@kernel
def _slot(stem: int, stems: Array, bits: Array) -> int:
    """A stem's place in a hash table whose free slots have no bits."""
    slot = stem & (len(bits) - 1)
    while bits[slot] and stems[slot] != stem:
        slot = (slot + 1) & (len(bits) - 1)
    return slot
