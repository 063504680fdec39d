"""How informal the text around a token is. In tweets a word is more often foreign, slurred or an imperative."""

from hybridtag.core.arrays import Array
from hybridtag.core.kernels import kernel
from hybridtag.templates.columns import Attribute, Value
from hybridtag.words.spelling import LOWER_CASE
from hybridtag.words.summary import Role

_ROLES, _CAPITAL, _REGISTER, _TONE = map(int, (Attribute.roles, Attribute.capital, Value.register, Value.tone))
_READINGS = int(Attribute.readings)
_PERSONAL, _CHATTY = int(Role.PERSONAL), int(Role.CHATTY)
_OPENS_IN_LOWER_CASE, _HAS_PERSONAL, _HAS_CHATTY = 1, 2, 4  # `register` is 1 more than the sum of these bits


@kernel
def find_register(attributes: Array, types: Array, sentences: Array, blocks: Array, values: Array) -> None:
    """Fill two columns of `values`: `register` has a sentence's signs of informality, and `tone` grades its block's.

    `attributes`, `types` and `values` are those of a scene. `sentences` and `blocks` hold token bounds.
    """
    for sentence in range(len(sentences) - 1):
        first, end, roles = sentences[sentence], sentences[sentence + 1], 0
        for token in range(first, end):
            roles |= attributes[types[token], _ROLES]
        signs = _OPENS_IN_LOWER_CASE * (attributes[types[first], _CAPITAL] == LOWER_CASE)
        signs += _HAS_PERSONAL * (roles & _PERSONAL > 0) + _HAS_CHATTY * (roles & _CHATTY > 0)
        for token in range(first, end):
            values[token, _REGISTER] = 1 + signs
    for block in range(len(blocks) - 1):
        first, end, signs = blocks[block], blocks[block + 1], 0
        for token in range(first, end):
            roles = attributes[types[token], _ROLES]
            is_unlisted = attributes[types[token], _READINGS] == 0 and attributes[types[token], _CAPITAL] == LOWER_CASE
            signs += is_unlisted + (roles & _PERSONAL > 0) + 3 * (roles & _CHATTY > 0)
        for token in range(first, end):
            values[token, _TONE] = 1 + (signs > 0.035 * (end - first)) + (signs > 0.12 * (end - first))
