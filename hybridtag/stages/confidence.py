"""Each token's chosen reading and its runners-up, with their probabilities."""

from collections.abc import Callable

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.batch import Confidence
from hybridtag.core.kernels import kernel
from hybridtag.crf.lattice import Lattice

_READINGS = 3
MIN_SHOWN = 0.001  # a runner-up's least probability


def likeliest_readings(
    word_of: Callable[[Array, Array], Array], lattice: Lattice, path: Array, marginals: Array
) -> Confidence:
    """`word_of` gives the row in `Words` of some tokens, each with a tag."""
    ranked = np.full((len(path), _READINGS), -1, np.int32)
    _rank(lattice.bounds, path, marginals, ranked)
    places = np.flatnonzero(ranked >= 0)
    candidates, probability = ranked.take(places), np.zeros(ranked.shape, np.float32)
    ranked.put(places, word_of(places // _READINGS, lattice.labels.take(candidates)))
    probability.put(places, marginals.take(candidates))
    return Confidence(ranked, probability)


@kernel
def _rank(bounds: Array, path: Array, marginals: Array, ranked: Array) -> None:
    """Fill `ranked` [tokens, readings] with the candidate on the path, then the likeliest others, by insertion."""
    for token in range(len(path)):
        best = ranked[token]
        best[0] = path[token]
        for candidate in range(bounds[token], bounds[token + 1]):
            at = _READINGS if candidate != path[token] and marginals[candidate] >= MIN_SHOWN else 0
            while at > 1 and (best[at - 1] < 0 or marginals[best[at - 1]] < marginals[candidate]):
                at -= 1
                if at + 1 < _READINGS:
                    best[at + 1] = best[at]
                best[at] = candidate
