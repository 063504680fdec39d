"""The stages that give each token its tag. Scoring and decoding are apart, so that other stages can come between."""

from collections.abc import Sequence

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.batch import Tag
from hybridtag.core.kernels import kernel
from hybridtag.crf.lattice import Transitions, prune
from hybridtag.crf.weights import Weights, add_state_scores
from hybridtag.stages import Annotation
from hybridtag.templates.columns import Value
from hybridtag.templates.scorer import Scorer
from hybridtag.words.word_types import WordTypes

_SURE = 0.995  # the guesser's probability of a tag that features hardly ever overturn


class TagScoring:
    """The CRF scores each word's candidate tags, and a network's scores are added if there are any.

    Without a network, a word whose tag the guesser is sure of keeps the guesser's scores. Its other candidates stay,
    for the transitions, a user's rules and the confidence.
    """

    needs, adds = (), ("lattice", "transitions")

    def __init__(self, weights: Weights, types: WordTypes, nat: float | None = None) -> None:
        """`nat` is the model's temperature, which brings the guesser's scores to the CRF's scale.

        Training does not know it yet, so there the CRF scores every word.
        """
        self._nat, self._sure = (1.0, np.inf) if nat is None else (float(nat), _SURE)
        self._weights, self._types, self.scorer = weights, types, Scorer(weights)
        self._evidence = np.array(weights.evidence)

    def __call__(self, annotation: Annotation) -> None:
        weights, observation, network = self._weights, annotation.observation, annotation.network_scores
        if weights.label_vectors.size:
            lattice, rows = self._types.lattice(observation.context.types, observation.sentences, self._evidence)
            tokens, sure = np.empty_like(lattice.bounds), np.inf if network else self._sure
            tokens = tokens[
                : _list_unsure(lattice.bounds, lattice.scores, rows, self._types.probabilities, sure, self._nat, tokens)
            ]
            add_state_scores(lattice, tokens, self.scorer.states(observation.context, tokens), weights)
        else:  # CRFsuite's weights make every tag a candidate
            states = self.scorer.states(observation.context, observation.context.tokens)
            lattice = prune(observation.sentences, states, len(weights.labels), scale=weights.scale)
        if network:
            lattice = lattice._replace(scores=lattice.scores + np.float32(network.tag_weight) * network.tags.scores)
        annotation.lattice, annotation.transitions = lattice, weights.transitions


@kernel
def _list_unsure(
    bounds: Array, scores: Array, rows: Array, probabilities: Array, sure: float, nat: float, tokens: Array
) -> int:
    """List in `tokens` those of a lattice whose features are needed, and return their number.

    The others' candidates get the logarithms of their `probabilities`, in which `rows` [candidates] has their places.
    """
    count, last = 0, len(tokens) - 1
    for token in range(len(bounds) - 1):
        first = np.uint32(bounds[token])
        is_ambiguous, is_sure = bounds[token + 1] - first > 1, probabilities[np.uint32(rows[first])] >= sure
        tokens[np.uint32(count)] = tokens[np.uint32(last)] = token  # the sure ones gather at the far end
        count, last = count + (is_ambiguous & ~is_sure), last - (is_ambiguous & is_sure)
    for token in tokens[last + 1 :]:
        for candidate in range(bounds[token], bounds[token + 1]):
            scores[candidate] = nat * np.log(probabilities[rows[candidate]])
    return count


class NetworkTags:
    """In a model without a CRF, the network's scores stand alone."""

    needs, adds = ("network_scores",), ("lattice", "transitions")

    def __init__(self, tags: int) -> None:
        self._none = Transitions(np.zeros((tags + 1, tags + 1), np.int8), 1.0)

    def __call__(self, annotation: Annotation) -> None:
        assert annotation.network_scores
        annotation.lattice, annotation.transitions = annotation.network_scores.tags, self._none


class TagDecoding:
    needs, adds = ("lattice", "transitions"), ("path", "tags")

    def __call__(self, annotation: Annotation) -> None:
        annotation.path = annotation.lattice.best(annotation.transitions)
        annotation.tags = annotation.lattice.labels.take(annotation.path)


class TagFeatures:
    """Lets the templates of later stages see the tags, as `predicted`."""

    needs, adds = ("tags",), ("tag features",)

    def __call__(self, annotation: Annotation) -> None:
        annotation.observation.context.values[:-1, Value.predicted] = annotation.tags + 1


class MainVerbs:
    """Finds the words with an auxiliary's tag that are their clause's own verb: Slovene `na mizi je knjiga`."""

    needs, adds = ("tags", "tag features"), ("main_verbs",)

    def __init__(self, weights: Weights, tags: Sequence[Tag]) -> None:
        self._is_auxiliary = np.array([tag.upos == "AUX" for tag in tags])
        self._scorer = Scorer(weights, cached=False)
        # Each word is a sequence of one, so its transitions from and to the edge are the labels' biases.
        matrix, scale = weights.transitions
        biases = (matrix[-1, :2].astype(float) + matrix[:2, -1]) * scale / weights.scale
        self._threshold = biases[0] - biases[1]

    def __call__(self, annotation: Annotation) -> None:
        tokens = np.flatnonzero(self._is_auxiliary.take(annotation.tags)).astype(np.int32)
        scores = self._scorer.states(annotation.observation.context, tokens)
        annotation.main_verbs = tokens[scores[:, 1] - scores[:, 0] > self._threshold]
