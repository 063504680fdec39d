"""The stage for stories told in the aorist, a tense that news lacks and whose forms often look like presents."""

from collections.abc import Sequence

import numpy as np

from hybridtag.core.arrays import Array, Growing, ranges
from hybridtag.core.batch import Tag
from hybridtag.stages import Annotation
from hybridtag.templates.columns import Attribute
from hybridtag.words.evidence import is_listed
from hybridtag.words.summary import Role
from hybridtag.words.word_types import WordTypes

# A block is a narrative if so many of its words, and such a share of its tokens, can only be in those tenses.
_MIN_WORDS, _MIN_SHARE = 2, 0.004
_GAIN, _LOSS = np.float32(4), np.float32(10)  # in the scores' units, which are nats
_MAYBE_PAST, _ONLY_PAST = 1, 2  # kinds of word; the others are 0


class Narrative:
    """Holds verbs to the past tenses that the dictionary gives them, since the training text has too few of these.

    A verb that can only be in such a tense (`stigosmo`) loses its other verb tags in any text. In a narrative, so does
    one that may be (`upita`), and in a main clause it favours that tense.
    """

    needs, adds = ("lattice",), ("lattice",)

    def __init__(self, tags: Sequence[Tag], tenses: tuple[str, ...], types: WordTypes) -> None:
        """`tenses` has the beginnings of those tenses' MSDs."""
        self._types = types
        self._is_past = np.array([tag.msd.startswith(tenses) for tag in tags])
        self._is_verb = np.array([tag.pos == "V" for tag in tags])
        self._kinds = Growing(np.int8)  # of each word type

    def __call__(self, annotation: Annotation) -> None:
        observation, lattice = annotation.observation, annotation.lattice
        types, blocks = observation.context.types[:-1], observation.blocks
        kinds = self._kinds_of(types)
        if not kinds.any():
            return
        counts, sizes = np.diff(np.flatnonzero(kinds == _ONLY_PAST).searchsorted(blocks)), np.diff(blocks)
        narrated = ((counts >= _MIN_WORDS) & (counts >= _MIN_SHARE * sizes)).repeat(sizes)
        tokens = np.flatnonzero((kinds == _ONLY_PAST) | (narrated & (kinds == _MAYBE_PAST)))
        if not len(tokens):
            return
        edges = self._types.candidates.bounds
        is_past, _, is_unlisted = self._verbs(ranges(edges[types[tokens]], edges[types[tokens] + 1]))
        favoured = narrated[tokens]
        if favoured.any():
            favoured &= ~_is_subordinate(observation.context.attributes[types, Attribute.roles], lattice.sentences)[
                tokens
            ]
        starts, ends = lattice.bounds[tokens], lattice.bounds[tokens + 1]
        lattice.scores[ranges(starts, ends)] += _GAIN * (is_past & favoured.repeat(ends - starts)) - _LOSS * is_unlisted

    def _kinds_of(self, types: Array) -> Array:
        if len(self._kinds) < len(self._types):
            candidates = self._types.candidates
            edges = candidates.bounds[len(self._kinds) :]
            kinds = np.zeros(len(edges) - 1, np.int8)
            if self._is_past.take(candidates.tags[edges[0] :]).any():  # in a short text, mostly not
                past, other, _ = self._verbs(slice(edges[0], None))
                past, other = (np.logical_or.reduceat(each, edges[:-1] - edges[0]) for each in (past, other))
                kinds[past] = np.where(other[past], _MAYBE_PAST, _ONLY_PAST)
            self._kinds.extend(kinds)
        return self._kinds.view.take(types)

    def _verbs(self, rows: Array | slice) -> tuple[Array, Array, Array]:
        """For these rows of the types' candidates: is it a listed past tense; another listed verb; an unlisted verb."""
        _, tags, _, evidence = self._types.candidates
        listed, is_past, is_verb = is_listed(evidence[rows]), self._is_past[tags[rows]], self._is_verb[tags[rows]]
        return listed & is_past, listed & is_verb & ~is_past, ~listed & is_verb


def _is_subordinate(roles: Array, sentences: Array) -> Array:
    """Whether a subordinating conjunction stands between each token and the mark or sentence start before it."""
    places, opens = np.arange(len(roles)), roles & Role.PUNCTUATION > 0
    opens[sentences[:-1]] = True
    conjunctions = np.maximum.accumulate(np.where(roles & Role.SUBORDINATOR > 0, places, -1))
    return np.asarray(conjunctions >= np.maximum.accumulate(places * opens))
