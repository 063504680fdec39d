"""The stages that run a neural network, and take its lemmas. Other stages add its scores to their own."""

from dataclasses import dataclass

import numpy as np

from hybridtag.core.arrays import pick
from hybridtag.lemmas.word_table import WordTable
from hybridtag.neural import Network
from hybridtag.stages import Annotation
from hybridtag.words.word_types import WordTypes


@dataclass
class NetworkScoring:
    network: Network
    types: WordTypes

    needs, adds = (), ("network_scores",)

    def __call__(self, annotation: Annotation) -> None:
        annotation.network_scores = self.network.score(self.types, annotation.observation)


@dataclass
class NetworkLemmas:
    """A lemma that the network is sure of replaces a guess. It never replaces a dictionary's, or a mark's own."""

    table: WordTable
    verbatim: tuple[str, ...]  # as in `Lemmatiser`

    needs, adds = ("network_scores", "words"), ("words",)

    def __call__(self, annotation: Annotation) -> None:
        assert annotation.network_scores
        words, rows, lemmas = self.table.words, annotation.words, annotation.network_scores.lemmas

        def is_guess(row: int) -> bool:
            tag = words.tags[words.tag[row]]
            return not (words.lemma_known[row] or tag.upos == "AUX" or tag.msd.startswith(self.verbatim))

        tokens = np.flatnonzero(
            [bool(lemma) and is_guess(row) for lemma, row in zip(lemmas, rows.tolist(), strict=True)]
        )
        if len(tokens):
            rows[tokens] = self.table.with_lemmas(rows[tokens], pick(lemmas, tokens))
            if annotation.confidence:
                annotation.confidence.word[:, 0] = rows
