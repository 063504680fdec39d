"""The stage for stories told in the aorist, a tense that news lacks and whose forms often look like presents."""

from collections.abc import Sequence

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.batch import Tag
from hybridtag.stages import Annotation
from hybridtag.templates.columns import Attribute
from hybridtag.words.evidence import is_listed
from hybridtag.words.guesser import EVIDENCE_KINDS
from hybridtag.words.summary import Role
from hybridtag.words.word_types import WordTypes

# A block is a narrative if so many of its words, and such a share of its tokens, are likeliest to be in those tenses.
_MIN_WORDS, _MIN_SHARE = 2, 0.004
_GAIN = np.float32(4)  # in the scores' units, which are nats
_FIRST_TAG = 2  # the attribute `tag` counts from here
_NO_WEIGHTS = np.zeros(EVIDENCE_KINDS, np.float32)


class Narrative:
    """In a narrative, a main clause's verb favours the past tense that the dictionary gives it: `upita` is an aorist.

    There a verb also loses the readings that the dictionary does not give it, if it has such a past tense.
    """

    needs, adds = ("lattice",), ("lattice",)

    def __init__(self, tags: Sequence[Tag], tenses: tuple[str, ...], types: WordTypes) -> None:
        """`tenses` has the beginnings of those tenses' MSDs."""
        self._types = types
        self._is_past = np.array([tag.msd.startswith(tenses) for tag in tags])
        self._is_verb = np.array([tag.pos == "V" for tag in tags])
        self._by_attribute = np.append(np.zeros(_FIRST_TAG, bool), self._is_past)

    def __call__(self, annotation: Annotation) -> None:
        context, blocks = annotation.observation.context, annotation.observation.blocks
        types = context.types[:-1]
        pasts = np.flatnonzero(self._by_attribute.take(context.attributes[types, Attribute.tag]))
        if len(pasts) < _MIN_WORDS:
            return
        counts, sizes = np.diff(pasts.searchsorted(blocks)), np.diff(blocks)
        narrated = (counts >= _MIN_WORDS) & (counts >= _MIN_SHARE * sizes)
        if not narrated.any():
            return
        lattice, rows = self._types.lattice(context.types, annotation.lattice.sentences, _NO_WEIGHTS)
        owners, labels = lattice.tokens, lattice.labels
        verbs = np.flatnonzero(self._is_verb[labels] & narrated.repeat(sizes)[owners])
        owners, listed = owners[verbs], is_listed(self._types.candidates.evidence[rows[verbs]])
        is_past = listed & self._is_past[labels[verbs]]
        has_past = np.bincount(owners, is_past, len(types)) > 0
        is_main = ~_is_subordinate(context.attributes[types, Attribute.roles], lattice.sentences)
        annotation.lattice.scores[verbs] += _GAIN * (is_past & is_main[owners]) - 2 * _GAIN * (
            ~listed & has_past[owners]
        )


def _is_subordinate(roles: Array, sentences: Array) -> Array:
    """Whether a subordinating conjunction stands between each token and the mark or sentence start before it."""
    places, opens = np.arange(len(roles)), roles & Role.PUNCTUATION > 0
    opens[sentences[:-1]] = True
    conjunctions = np.maximum.accumulate(np.where(roles & Role.SUBORDINATOR > 0, places, -1))
    return np.asarray(conjunctions >= np.maximum.accumulate(places * opens))
