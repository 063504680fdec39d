"""The `[bilstm]` section of a recipe. The defaults are the JSI system of Ljubešić (2018)."""

from dataclasses import dataclass, field
from typing import Literal

from hybridtag.crf.quantities import Count, PositiveCount, PositiveNumber
from hybridtag.errors import InputError


@dataclass(frozen=True)
class Embedding:
    file: str | None = None  # from `hybridtag embed`, or a `.vec` file; else vectors are trained on `texts`
    texts: tuple[str, ...] = ()  # default: the training sentences
    method: Literal["fasttext", "word2vec"] = "fasttext"
    architecture: Literal["skipgram", "cbow"] = "skipgram"
    dimensions: PositiveCount = 100
    epochs: PositiveCount = 5
    min_count: Count = 5
    generate: bool = True  # make vectors for unknown words from fastText's character n-grams


@dataclass(frozen=True)
class Pretraining:
    """Of the character encoder, on words with their tags."""

    source: Literal["none", "text", "dictionary"] = "none"  # the dictionary is the recipe's `lexicon`
    texts: tuple[str, ...] = ()  # CoNLL-U keeps its tags; plain text is tagged by the bundled model
    min_count: Count = 100  # of a word with its commonest tag in `texts`
    max_words: Count = 200_000  # drawn at random
    epochs: PositiveCount = 5


@dataclass(frozen=True)
class Bilstm:
    characters: Literal["none", "forward", "both"] = "both"
    character_dimensions: PositiveCount = 16
    character_units: PositiveCount = 25  # this and `units` are per direction
    units: PositiveCount = 100
    hidden: Count = 256  # the layer before the softmax; 0 leaves it out
    epochs: PositiveCount = 3
    tune_on: tuple[str, ...] = ()  # the corpora that get `tuning_epochs` more, on their own
    tuning_epochs: Count = 2
    batch: PositiveCount = 4  # sentences in a step
    rate: PositiveNumber = 0.004  # Adam's
    embeddings: Embedding = field(default_factory=Embedding)
    pretraining: Pretraining = field(default_factory=Pretraining)

    def __post_init__(self) -> None:
        if self.characters == "none" and self.pretraining.source != "none":
            raise InputError("there is no character encoder to pretrain: set 'bilstm.characters', or do not pretrain")
