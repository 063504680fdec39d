"""The JSI tagger of Ljubešić (2018), in PyTorch: a character LSTM and word vectors feed a BiLSTM over the sentence.

It takes the place of the morphology CRF in a model whose recipe has a `[bilstm]` section.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn.utils import rnn

from hybridtag.clusters.embeddings import Embeddings
from hybridtag.clusters.numbering import key
from hybridtag.core.archive import Archive
from hybridtag.core.arrays import Array
from hybridtag.crf.lattice import prune
from hybridtag.features.segmentation import Observation
from hybridtag.neural import NetworkScores
from hybridtag.words.word_types import WordTypes

_ENDS = 20  # of a long word, so many characters at each end are read
_SENTENCES_AT_ONCE = 64
_UNTUNED, _UNKNOWN = 0, 1  # rows of `JsiNetwork.tuning`: a word that only training lacks; one without a vector


def device() -> Any:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


class Shape(NamedTuple):
    """All that fixes a network, short of its weights and vectors."""

    alphabet: str
    vocabulary: list[str]  # the words whose vectors training tunes
    tags: int
    directions: int  # of the character LSTM: 0, 1 or 2
    character_dimensions: int
    character_units: int
    units: int
    hidden: int


class EncodedWords(NamedTuple):
    """The input for some distinct words, as tensors."""

    characters: Any  # [words, longest], where 0 is padding or an unknown character
    lengths: Any  # [words]
    vectors: Any  # [words, dimensions]
    rows: Any  # [words] in `JsiNetwork.tuning`

    def take(self, numbers: Any) -> "EncodedWords":
        return EncodedWords(*(each[numbers] for each in self))


class JsiNetwork(nn.Module):  # type: ignore[misc]
    parser = None

    def __init__(self, shape: Shape, embeddings: Embeddings) -> None:
        super().__init__()
        self.shape, self.embeddings = shape, embeddings
        self.spelling_width = shape.directions * shape.character_units
        if shape.directions:
            self.letters = nn.Embedding(len(shape.alphabet) + 1, shape.character_dimensions, padding_idx=0)
            self.speller = nn.LSTM(
                shape.character_dimensions, shape.character_units, bidirectional=shape.directions > 1
            )
        # Training changes a word's vector by this much.
        self.tuning = nn.Embedding(len(shape.vocabulary) + 2, embeddings.dimensions, _UNTUNED, sparse=True)
        nn.init.zeros_(self.tuning.weight)
        self.reader = nn.LSTM(embeddings.dimensions + self.spelling_width, shape.units, bidirectional=True)
        hidden = [nn.Linear(2 * shape.units, shape.hidden), nn.Tanh()] if shape.hidden else []
        self.output = nn.Sequential(*hidden, nn.Linear(shape.hidden or 2 * shape.units, shape.tags))
        self._codes = {character: code for code, character in enumerate(shape.alphabet, 1)}
        self._rows = {word: row for row, word in enumerate(shape.vocabulary, 2)}

    def encode(self, words: Sequence[str]) -> EncodedWords:
        """Words are in Latin script."""
        short = [word if len(word) <= 2 * _ENDS else word[:_ENDS] + word[-_ENDS:] for word in words]
        characters = np.zeros((len(words), 2 * _ENDS), np.int64)
        for row, word in zip(characters, short, strict=True):
            row[: len(word)] = [self._codes.get(character, 0) for character in word]
        lengths = np.array([len(word) or 1 for word in short], np.int64)
        rows = [self._rows.get(key(word), _UNTUNED if word in self.embeddings else _UNKNOWN) for word in short]
        arrays = (characters, lengths, self.embeddings.vectors(short), np.array(rows, np.int64))
        return EncodedWords(*(torch.from_numpy(each).to(self.tuning.weight.device) for each in arrays))

    def spell(self, words: EncodedWords) -> Any:
        """[words, spelling_width]: the character LSTM's last state in each direction."""
        lengths = words.lengths.cpu()
        letters = self.letters(words.characters[:, : int(lengths.max())])
        _, (last, _) = self.speller(rnn.pack_padded_sequence(letters, lengths, True, enforce_sorted=False))
        return torch.cat(tuple(last), dim=1)

    def forward(self, words: EncodedWords, sentences: Sequence[Array]) -> Any:
        """[tokens, tags] scores for sentences of word numbers."""
        distinct, places = np.unique(np.concatenate(sentences), return_inverse=True)
        words = words.take(distinct)
        inputs = words.vectors + self.tuning(words.rows)
        if self.spelling_width:
            inputs = torch.cat([inputs, self.spell(words)], dim=1)
        tokens = torch.arange(len(places)).split([len(each) for each in sentences])
        order = rnn.pack_sequence(tokens, enforce_sorted=False)
        states, _ = self.reader(rnn.PackedSequence(inputs[places[order.data.numpy()]], order.batch_sizes))
        return self.output(states.data[order.data.argsort()])

    def scores(self, words: EncodedWords, tokens: Array, sentences: Array) -> Array:
        """float32 [tokens, tags] log probabilities. `tokens` index `words`, and `sentences` holds token bounds."""
        result = np.empty((len(tokens), self.shape.tags), np.float32)
        with torch.no_grad():
            for first in range(0, len(sentences) - 1, _SENTENCES_AT_ONCE):
                edges = sentences[first : first + _SENTENCES_AT_ONCE + 1]
                scores = self(words, [tokens[start:end] for start, end in pairwise(edges)])
                result[edges[0] : edges[-1]] = scores.log_softmax(dim=1).cpu().numpy()
        return result

    def score(self, types: WordTypes, observation: Observation) -> NetworkScores:
        distinct, tokens = np.unique(observation.context.types[:-1], return_inverse=True)
        scores = self.scores(self.encode([types.words[number] for number in distinct]), tokens, observation.sentences)
        return NetworkScores(prune(observation.sentences, scores, scores.shape[1]))

    def to_archive(self) -> Archive:
        arrays = {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}
        arrays["vectors"] = self.embeddings.matrix
        if self.embeddings.ngrams is not None:
            arrays["ngrams"] = self.embeddings.ngrams
        return Archive({"shape": self.shape._asdict(), "words": self.embeddings.words}, arrays)

    @classmethod
    def from_archive(cls, archive: Archive) -> "JsiNetwork":
        meta, arrays = archive.meta, archive.arrays
        network = cls(Shape(**meta["shape"]), Embeddings(meta["words"], arrays["vectors"], arrays.get("ngrams")))
        network.load_state_dict({name: torch.tensor(arrays[name]) for name in network.state_dict()})
        network.to(device())
        return network
