"""The stage for stories told in the aorist, a tense that news lacks and whose forms often look like presents."""

from collections.abc import Sequence

import numpy as np

from hybridtag.core.arrays import Array, Fields, Growing
from hybridtag.core.batch import Tag
from hybridtag.core.kernels import inlined, kernel
from hybridtag.stages import Annotation
from hybridtag.templates.columns import AT_START, Attribute, Value
from hybridtag.words.evidence import listing
from hybridtag.words.summary import Role
from hybridtag.words.word_types import WordTypes

# A block is a narrative if so many of its words, and such a share of its tokens, can only be in those tenses.
_MIN_WORDS, _MIN_SHARE = 2, 0.004
_GAIN, _LOSS = 3, 7  # nats
_MAYBE_PAST, _ONLY_PAST = 1, 2  # kinds of word; the others are 0
_OTHER_TENSE, _PAST_TENSE, _UNLISTED = 1, 2, 4  # kinds of verb tag, and of a word's candidate with one
_ROLES, _OPENING = int(Attribute.roles), int(Value.opening)
_SUBORDINATOR, _PUNCTUATION = int(Role.SUBORDINATOR), int(Role.PUNCTUATION)


class Narrative:
    """Holds verbs to the past tenses that the dictionary gives them, since the training text has too few of these.

    A verb that can only be in such a tense (`stigosmo`) loses its other verb tags in any text. In a narrative, so does
    one that may be (`upita`), and in a main clause it favours that tense.
    """

    needs, adds = ("lattice",), ("lattice",)

    def __init__(self, tags: Sequence[Tag], tenses: tuple[str, ...], types: WordTypes, nat: float) -> None:
        """`tenses` has the beginnings of those tenses' MSDs. `nat` is the model's temperature: a nat in its scores."""
        self._types, self._nat = types, float(nat)
        verbs = [_PAST_TENSE if tag.msd.startswith(tenses) else _OTHER_TENSE * (tag.pos == "V") for tag in tags]
        self._verbs = (np.array(verbs, np.int8), *listing())
        self._kinds = Growing(np.int8)  # of each word type

    def __call__(self, annotation: Annotation) -> None:
        observation, lattice, known = annotation.observation, annotation.lattice, len(self._kinds)
        self._kinds.make_room(len(self._types) - known)
        bounds, tags, _, evidence = self._types.candidates
        words = (bounds, tags, evidence, *self._verbs)
        context, blocks = observation.context[:3], observation.blocks
        _hold(words, self._kinds.view, known, context, blocks, lattice.bounds, lattice.scores, self._nat)


@kernel
def _hold(
    words: Fields, kinds: Array, known: int, context: Fields, blocks: Array, bounds: Array, scores: Array, nat: float
) -> None:
    """Fill `kinds` [types] from `known` on, and then change the `scores` of a lattice with these `bounds`.

    `words` has the bounds, tags and evidence of the types' `Candidates`, the kind of each tag, and the `listing`.
    """
    (attributes, types, values), edges = context, words[0]
    for word in range(known, len(kinds)):
        verbs = 0
        for row in range(edges[word], edges[word + 1]):
            verbs |= _verb(words, row)
        kinds[word] = 0 if not verbs & _PAST_TENSE else _MAYBE_PAST if verbs & _OTHER_TENSE else _ONLY_PAST
    for block in range(len(blocks) - 1):
        first, end, count, is_subordinate = blocks[block], blocks[block + 1], 0, False
        for token in range(first, end):
            count += kinds[np.uint32(types[token])] == _ONLY_PAST
        is_narrated = count >= max(_MIN_WORDS, _MIN_SHARE * (end - first))
        for token in range(first, end if count else first):
            word = types[token]
            if is_narrated:  # a clause is subordinate from its conjunction to the next mark
                roles = attributes[word, _ROLES]
                is_subordinate &= not roles & _PUNCTUATION and values[token, _OPENING] != AT_START
                is_subordinate |= roles & _SUBORDINATOR > 0
            for rank in range(edges[word + 1] - edges[word] if kinds[word] + is_narrated >= _ONLY_PAST else 0):
                verb = _verb(words, edges[word] + rank)
                is_favoured = verb == _PAST_TENSE and is_narrated and not is_subordinate
                scores[bounds[token] + rank] += nat * (_GAIN * is_favoured - _LOSS * (verb == _UNLISTED))


@inlined
def _verb(words: Fields, row: int) -> int:
    """Return the kind of one row of the types' candidates, which is 0 if it is no verb."""
    _, tags, evidence, verbs, column, least = words
    verb: int = verbs[tags[row]]
    return _UNLISTED if verb and evidence[row, column] < least else verb
