"""Where a token's neighbours are: at fixed offsets, and the nearest preposition, verb or noun of its clause."""

import numpy as np

from hybridtag.arrays import Array, kernel
from hybridtag.features.columns import OFFSETS, POINTERS, POSITIONS, Attribute, Value
from hybridtag.features.spelling import NO_LETTER
from hybridtag.features.summary import Role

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
_ROLES, _CAPITAL, _OPENING = int(Attribute.roles), int(Attribute.capital), int(Value.opening)


def find_positions(attributes: Array, types: Array, sentences: Array, values: Array) -> Array:
    """int32 [tokens, positions]. Also fills the `opening` column of `values`."""
    positions = np.empty((len(types) - 1, len(POSITIONS)), np.int32)
    _locate(attributes, types, sentences, _TABLE, np.empty_like(types), positions, values)
    return positions


@kernel
def _locate(
    attributes: Array, types: Array, sentences: Array, searches: Array, roles: Array, positions: Array, values: Array
) -> None:
    """`opening` is 2 for a sentence's first word, 3 for a word after a mark, else 4. `roles` is scratch space."""
    for sentence in range(len(sentences) - 1):
        first, end = sentences[sentence], sentences[sentence + 1]
        opening = 2
        for token in range(first, end):
            roles[token], values[token, _OPENING] = attributes[types[token], _ROLES], opening
            opening = 4 if attributes[types[token], _CAPITAL] != NO_LETTER else min(opening, 3)
            for offset in range(_OFFSETS):
                there = token + _FIRST_OFFSET + offset
                positions[token, offset] = there if first <= there < end else -1
        for search in range(len(searches)):
            side, wanted, stops, reach = (
                searches[search, 0],
                searches[search, 1],
                searches[search, 2],
                searches[search, 3],
            )
            found = -1
            for step in range(end - first):
                token = first + step if side == _LEFT else end - 1 - step
                role = roles[np.uint32(token)]
                # -1 has all bits set, so masks can stand in for branches that the processor could not predict.
                positions[np.uint32(token), _OFFSETS + search] = found | (reach - abs(token - found)) >> 63
                is_wanted, is_stop = -(role & wanted) >> 63, -(role & stops) >> 63
                found = token & is_wanted | (found | is_stop) & ~is_wanted
