"""The stage that runs a neural network. Later stages add its scores to their own."""

from dataclasses import dataclass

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
