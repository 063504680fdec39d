"""Cross-fitting: each fold is seen as new text would be, through counts and a dictionary that owe it nothing."""

from dataclasses import dataclass

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.batch import join_tokens
from hybridtag.features.segmentation import Observation, observe, set_origin
from hybridtag.formats.corpus import Sentence
from hybridtag.training.data.corpora import CorpusPassage, as_block
from hybridtag.words.word_types import WordTypes


@dataclass
class Fold:
    """Passages as one observed batch."""

    passages: list[CorpusPassage]
    types: WordTypes
    observation: Observation

    @classmethod
    def of(cls, passages: list[CorpusPassage], types: WordTypes) -> "Fold":
        blocks = [as_block(each.sentences, each.forms) for each in passages]
        cuts = [block.tokens for block in blocks if block.tokens]
        tokens, block_sentences = join_tokens([block.text for block in blocks], cuts)
        edges = tokens.sentences[block_sentences]
        observation = observe(
            types, "".join(block.text for block in blocks), tokens, edges, bool(types.analyser.recognizers)
        )
        for passage, start, end in zip(passages, edges, edges[1:], strict=False):
            set_origin(observation, slice(start, end), passage.corpus.name, passage.variety)
        return cls(passages, types, observation)

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for passage in self.passages for sentence in passage.sentences]

    def weights(self, layer: str) -> Array:
        """How often an epoch of this layer's training sees each sentence."""
        each = [passage.weight * (layer in passage.corpus.layers) for passage in self.passages]
        return np.repeat(each, [len(passage.sentences) for passage in self.passages])
