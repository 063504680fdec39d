"""Where a token's neighbours are: at fixed offsets, and the nearest preposition, verb or noun of its clause."""

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.batch import Tokens
from hybridtag.core.kernels import inlined, kernel
from hybridtag.features.briefs import BRIEF, CAPITAL, ROLES, gather_briefs
from hybridtag.features.register import find_register
from hybridtag.templates.columns import AFTER_MARK, AFTER_WORD, AT_START, OFFSETS, POINTERS, POSITIONS, Value
from hybridtag.words.spelling import NO_LETTER
from hybridtag.words.summary import Role

_CLAUSE = Role.SUBORDINATOR | Role.PUNCTUATION
_VERBS = Role.VERB | Role.AUXILIARY
_LEFT, _RIGHT = -1, 1

# The side to look at, the role to find, the roles that end the search, and the greatest distance.
_SEARCHES = {
    "preposition": (_LEFT, Role.PREPOSITION, _VERBS | Role.SUBORDINATOR, 7),
    "verb_before": (_LEFT, Role.VERB, Role.SUBORDINATOR, 12),
    "verb_after": (_RIGHT, Role.VERB, _CLAUSE, 12),
    "auxiliary_before": (_LEFT, Role.AUXILIARY, _CLAUSE, 12),
    "auxiliary_after": (_RIGHT, Role.AUXILIARY, _CLAUSE | Role.VERB, 10),
    "noun_before": (_LEFT, Role.NOUN, Role.PREPOSITION, 6),
    "noun_after": (_RIGHT, Role.NOUN, _VERBS | Role.PREPOSITION | Role.SUBORDINATOR, 6),
    "subject_before": (_LEFT, Role.NOMINATIVE, _CLAUSE, 14),
    "subject_after": (_RIGHT, Role.NOMINATIVE, _CLAUSE, 10),
    "numeral": (_LEFT, Role.NUMERAL, _VERBS | Role.PREPOSITION | Role.PUNCTUATION, 4),
    "reflexive": (_LEFT, Role.REFLEXIVE, _CLAUSE, 10),
}
_TABLE = np.array([_SEARCHES[name] for name in POINTERS], np.int32)
_FIRST_OFFSET, _OFFSETS = OFFSETS.start, len(OFFSETS)
_OPENING, _GLUED = int(Value.opening), int(Value.glued)


def find_positions(
    attributes: Array, types: Array, tokens: Tokens, blocks: Array, glued: Array, values: Array
) -> tuple[Array, Array]:
    """int32 [positions, tokens], and uint32 [`BRIEF`, tokens] with the attributes of each token that context needs.

    Also fills `glued`, and the columns `glued`, `opening`, `register` and `tone` of `values`.
    """
    positions = np.empty((len(POSITIONS) + 2, len(types) - 1), np.int32)
    briefs = np.empty((len(BRIEF), len(types) - 1), np.uint32)
    _find_positions(attributes, types, *tokens, blocks, _TABLE, briefs, positions, glued, values)
    return positions[:-2], briefs


@kernel
def _find_positions(
    attributes: Array, types: Array, starts: Array, ends: Array, sentences: Array, blocks: Array, searches: Array,
    briefs: Array, positions: Array, glued: Array, values: Array,
) -> None:  # fmt: skip
    """Fill `positions` [positions + 2, tokens] with each token's neighbours, or -1 where its sentence has none.

    The last two rows are scratch space: how many tokens of its sentence lie to each token's left and to its right.
    `searches` [pointers, 4] has the rows of `_SEARCHES`.
    """
    roles, capitals, left, right = briefs[ROLES], briefs[CAPITAL], positions[-2], positions[-1]
    gather_briefs(attributes, types, briefs)
    find_register(briefs, sentences, blocks, values)
    for sentence in range(len(sentences) - 1):
        first, end, opening = sentences[sentence], sentences[sentence + 1], AT_START
        for token in range(np.uint32(first), np.uint32(end)):
            left[token], right[token], values[token, _OPENING] = token - first, end - 1 - token, opening
            opening = AFTER_WORD if capitals[token] != NO_LETTER else min(opening, AFTER_MARK)
            values[token, _GLUED] = glued[token] = (token > first) & (starts[token] == ends[token - 1])
    for index in range(_OFFSETS):
        offset = _FIRST_OFFSET + index
        room = left if offset < 0 else right
        for token in range(len(roles)):
            positions[index, token] = token + offset if abs(offset) <= room[token] else -1
    for index in range(len(searches)):
        _find_nearest(searches[index], roles, left, right, positions[_OFFSETS + index])


@inlined
def _find_nearest(search: Array, roles: Array, left: Array, right: Array, nearest: Array) -> None:
    """Fill `nearest` [tokens] with the token that one search finds from each token, or -1.

    -1 has all bits set, so masks can stand in for branches that the processor could not predict.
    """
    side, wanted, stops, reach = search[0], search[1], search[2], search[3]
    room, found = left if side == _LEFT else right, -1
    for token in range(len(roles)) if side == _LEFT else range(len(roles) - 1, -1, -1):
        role, nearest[np.uint32(token)] = np.int64(roles[np.uint32(token)]), found
        is_wanted, is_stop = _mask_if_negative(-(role & wanted)), _mask_if_negative(-(role & stops))
        found = token & is_wanted | (found | is_stop) & ~is_wanted
    for token in range(len(roles)):
        nearest[token] |= _mask_if_negative(min(reach, room[token]) - abs(token - nearest[token]))


@inlined
def _mask_if_negative(number: int) -> int:
    """Return -1 for a negative number, and 0 for any other."""
    return number >> 63
