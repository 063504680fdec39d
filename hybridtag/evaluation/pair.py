"""A gold text and a prediction of it, lined up word by word. Every score starts from a `Pair`."""

from functools import cached_property

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.errors import InputError
from hybridtag.evaluation.alignment import align
from hybridtag.evaluation.categorical import Categorical
from hybridtag.evaluation.side import Annotated, Side, is_given


class Pair:
    def __init__(self, gold: Annotated, predicted: Annotated) -> None:
        self.gold, self.predicted = self.sides = Side.of(gold), Side.of(predicted)
        if not self.gold:
            raise InputError("the gold file has no sentences")
        # Of each side's word boundaries, comparable between the sides.
        self.positions = align(self.gold.forms.tolist(), self.predicted.forms.tolist())

    @cached_property
    def partners(self) -> Array:
        """For each gold word, the predicted word that covers the same text, or -1."""
        ours, theirs = self.positions
        return same_runs(ours[:-1], ours[1:], theirs[:-1], theirs[1:])

    @cached_property
    def parts_of_speech(self) -> tuple[Categorical, Categorical]:
        """Those of the gold and the predicted words: from the MSDs if both have them, else from UPOS."""
        from_upos = not (self.gold.family and self.predicted.family) and is_given(self.gold.upos)
        return self.gold.parts_of_speech(from_upos), self.predicted.parts_of_speech(from_upos)

    def shares(self, layer: str) -> bool:
        """Whether both files have `entities` or `compounds`."""
        return all(side.annotated[layer].any() for side in self.sides)

    def gold_sentences(self, positions: Array) -> Array:
        """The gold sentence in which each position lies."""
        return self.gold.sentence_of(self.positions[0].searchsorted(positions, "right") - 1)


def same_runs(starts: Array, ends: Array, other_starts: Array, other_ends: Array) -> Array:
    """For each run, the number of the other run with its start and end, or -1. The others start in order."""
    if not len(other_starts):
        return np.full(len(starts), -1, np.int32)
    numbers = other_starts[:-1].searchsorted(starts).astype(np.int32)
    numbers[(other_starts[numbers] != starts) | (other_ends[numbers] != ends)] = -1
    return numbers


def run_keys(starts: Array, ends: Array) -> Array:
    """One number for each run."""
    return np.asarray(starts.astype(np.int64) << 32 | ends)
