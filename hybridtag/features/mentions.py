"""How a capitalised word's stem occurs elsewhere in its block, which finds the inflected mentions of a name again."""

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.kernels import inlined, kernel
from hybridtag.features.briefs import CAPITAL, STEM
from hybridtag.templates.columns import AFTER_WORD, NAME_TYPE_CODES, SPAN_PLACES, Value
from hybridtag.words.spelling import ALL_CAPITALS, CAPITALISED, LOWER_CASE

# The bits of `mention` tell how the stem occurs: with a capital, in lower case, with a capital after a word, and in a
# grammar's match of a person. The bits for the other `NAME_TYPES` follow.
_WITH_CAPITAL, _IN_LOWER_CASE, _INSIDE_SENTENCE, _IN_PERSON = 1, 2, 4, 8
_OPENING, _MATCH, _MENTION = int(Value.opening), int(Value.match), int(Value.mention)


def find_mentions(briefs: Array, blocks: Array, values: Array) -> None:
    """Fill the column `mention` of `values`, for the tokens with a capital."""
    _find_mentions(briefs, blocks, np.empty((4, 4 * briefs.shape[1] + 4), np.uint32), values)


@kernel
def _find_mentions(briefs: Array, blocks: Array, scratch: Array, values: Array) -> None:
    """Gather each block's capitalised stems in a hash table, and then give their tokens the stems' bits.

    `briefs` are those of `gather_briefs`, and `blocks` [blocks + 1] holds token bounds. `scratch`
    [4, 4 * tokens] has room for the tokens with a capital, the stems in lower case, and the table's stems and bits.
    """
    capitals, small_stems, stems = scratch[0], scratch[1], scratch[2]
    for block in range(len(blocks) - 1):
        first, end = blocks[block], blocks[block + 1]
        count, smalls = _list_by_casing(briefs, first, end, capitals, small_stems)
        size = 2
        while size < min(32 * count, 2 * (end - first)):
            size *= 2
        bits = scratch[3, :size]
        bits[:] = 0
        for token in capitals[:count]:
            stem = briefs[STEM, token]
            slot = _slot(stem, stems, bits)
            stems[slot] = stem
            bits[slot] |= _mention_bits(values[token, _OPENING], values[token, _MATCH])
        for stem in small_stems[: smalls if count else 0]:
            slot = _slot(stem, stems, bits)
            bits[slot] |= _IN_LOWER_CASE * (bits[slot] > 0)
        for token in capitals[:count]:
            values[token, _MENTION] = bits[_slot(briefs[STEM, token], stems, bits)]


@inlined
def _list_by_casing(briefs: Array, first: int, end: int, capitals: Array, small_stems: Array) -> tuple[int, int]:
    """List the tokens from `first` to `end` that have a capital, and the stems of those in lower case. Count both."""
    count = smalls = 0
    for token in range(np.uint32(first), np.uint32(end)):
        capitals[np.uint32(count)], small_stems[np.uint32(smalls)] = token, briefs[STEM, token]
        count += (briefs[CAPITAL, token] == CAPITALISED) | (briefs[CAPITAL, token] == ALL_CAPITALS)
        smalls += briefs[CAPITAL, token] == LOWER_CASE
    return count, smalls


@inlined
def _mention_bits(opening: int, match: int) -> int:
    """Return the bits that one capitalised token gives its stem, from two of its values."""
    name_type = match // SPAN_PLACES % NAME_TYPE_CODES
    return (
        _WITH_CAPITAL | _INSIDE_SENTENCE * (opening == AFTER_WORD) | (_IN_PERSON << name_type - 1 if name_type else 0)
    )


@inlined
def _slot(stem: int, stems: Array, bits: Array) -> int:
    """Return a stem's place in the hash table. `bits` is [2 ** n], and 0 in the free slots."""
    slot = stem & (len(bits) - 1)
    while bits[slot] and stems[slot] != stem:
        slot = (slot + 1) & (len(bits) - 1)
    return slot
