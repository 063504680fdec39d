"""The best labels where any token may take any label: Viterbi with a beam, over all of a token's labels at once.

A lattice of these labels would hold a dozen for each token, and take longer to build and to search.
"""

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.kernels import inlined, kernel
from hybridtag.core.lanes import LANES, add_times, at_least, filled, larger, largest, load, lowest_bit, padded, store
from hybridtag.crf.lattice import MARGIN, Transitions

_NEVER = np.float32(-1e30)


class BeamDecoder:
    """A path is followed on only from the labels within `beam` of a token's best path so far."""

    def __init__(self, transitions: Transitions, scale: float, beam: float = MARGIN) -> None:
        """`scale` is that of the states. Scores are summed in their units, so that no product is ever rounded."""
        matrix, self._beam = transitions.matrix * np.float32(transitions.scale / scale), np.float32(beam / scale)
        self._onward, self._backward = padded(matrix[:, :-1]), padded(matrix.T[:, :-1])
        self._onward[:, len(matrix) - 1 :] = _NEVER

    def best(self, states: Array, sentences: Array) -> Array:
        """Each token's label, from `states` [tokens, padded labels]."""
        labels, totals = np.empty(len(states), np.int32), np.empty(states.shape, np.float32)
        _search(states, sentences, self._onward, self._backward, self._beam, totals, labels)
        return labels


@kernel
def _search(
    states: Array, sentences: Array, onward: Array, backward: Array, beam: np.float32, totals: Array, labels: Array
) -> None:
    """Fill `labels` [tokens] with the best path through each sentence.

    `onward` and `backward` [labels + 1, width] have the transitions from and to a label, and last the sentence's edge.
    `totals` [tokens of a sentence, width] is scratch space for the score of the best path up to each label.
    """
    edge, width = len(onward) - 1, states.shape[1]
    for sentence in range(len(sentences) - 1):
        first, end, top = sentences[sentence], sentences[sentence + 1], np.float32(0)
        for token in range(end - first):
            before, top = top, _NEVER
            for column in range(0, width, LANES):
                if token:
                    total = _arrivals(totals, token - 1, before - beam, onward, column)
                else:
                    total = load(onward, edge * width + column)
                total = add_times(total, load(states, (first + token) * width + column), 1)
                store(totals, token * width + column, total)
                top = max(top, largest(total))
        label = edge
        for token in range(end - first - 1, -1, -1):
            after, top = label, _NEVER
            for column in range(0, width, LANES):
                total = add_times(load(totals, token * width + column), load(backward, after * width + column), 1)
                best = largest(total)
                if best > top:
                    top, label = best, column + lowest_bit(at_least(total, best))
            labels[first + token] = label


@inlined
def _arrivals(totals: Array, token: int, floor: np.float32, onward: Array, column: int) -> Array:
    """Return lanes with the best step to each label from `column` on, from a token's labels above `floor`."""
    width, best = totals.shape[1], filled(_NEVER)
    for first in range(0, width, LANES):
        kept = at_least(load(totals, token * width + first), floor)
        while kept:
            label, kept = first + lowest_bit(kept), kept & kept - 1
            step = load(onward, label * width + column)
            best = larger(best, add_times(step, filled(totals[np.uint32(token), np.uint32(label)]), 1))
    return best  # type: ignore[no-any-return]
