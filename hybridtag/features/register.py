"""How informal the text around a token is. In tweets a word is more often foreign, slurred or an imperative."""

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.kernels import kernel
from hybridtag.features.briefs import CAPITAL, READINGS, ROLES
from hybridtag.templates.columns import Value
from hybridtag.words.spelling import LOWER_CASE
from hybridtag.words.summary import Role

_REGISTER, _TONE = int(Value.register), int(Value.tone)
_PERSONAL, _CHATTY = int(Role.PERSONAL), int(Role.CHATTY)
_OPENS_IN_LOWER_CASE, _HAS_PERSONAL, _HAS_CHATTY = 1, 2, 4  # `register` is 1 more than the sum of these bits


@kernel
def find_register(briefs: Array, sentences: Array, blocks: Array, values: Array) -> None:
    """Fill two columns of `values`: `register` has a sentence's signs of informality, and `tone` grades its block's.

    `briefs` are those of `gather_briefs`. `sentences` and `blocks` hold token bounds.
    """
    roles, capitals = briefs[ROLES], briefs[CAPITAL]
    for sentence in range(len(sentences) - 1):
        first, end, found = np.uint32(sentences[sentence]), np.uint32(sentences[sentence + 1]), 0
        for token in range(first, end):
            found |= roles[token]
        signs = _OPENS_IN_LOWER_CASE * (capitals[first] == LOWER_CASE)
        signs += _HAS_PERSONAL * (found & _PERSONAL > 0) + _HAS_CHATTY * (found & _CHATTY > 0)
        for token in range(first, end):
            values[token, _REGISTER] = 1 + signs
    for block in range(len(blocks) - 1):
        first, end, signs = np.uint32(blocks[block]), np.uint32(blocks[block + 1]), 0
        for token in range(first, end):
            is_unlisted = (briefs[READINGS, token] == 0) & (capitals[token] == LOWER_CASE)
            signs += is_unlisted + (roles[token] & _PERSONAL > 0) + 3 * (roles[token] & _CHATTY > 0)
        for token in range(first, end):
            values[token, _TONE] = 1 + (signs > 0.035 * (end - first)) + (signs > 0.12 * (end - first))
