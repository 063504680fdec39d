"""The few attributes that every token's context needs. They are copied out once, as the types' table is large."""

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.kernels import kernel
from hybridtag.core.lanes import prefetch
from hybridtag.templates.columns import ATTRIBUTES, Attribute

BRIEF = tuple(map(int, (Attribute.roles, Attribute.capital, Attribute.stem, Attribute.readings)))
ROLES, CAPITAL, STEM, READINGS = range(len(BRIEF))
_AHEAD = 24  # tokens whose words are fetched in advance


@kernel
def gather_briefs(attributes: Array, types: Array, briefs: Array) -> None:
    """Fill `briefs` [len(BRIEF), tokens] from `attributes` and `types` [tokens + 1]."""
    for token in range(len(types) - 1):
        word, coming = np.uint32(types[token]), types[min(token + _AHEAD, len(types) - 1)]
        for row in range(len(BRIEF)):
            prefetch(attributes, coming * ATTRIBUTES + BRIEF[row])
            briefs[row, token] = attributes[word, BRIEF[row]]
