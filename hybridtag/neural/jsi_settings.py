"""The `[bilstm]` section of a recipe. The defaults are the JSI system of Ljubešić (2018)."""

from dataclasses import dataclass, field
from typing import Literal

from hybridtag.errors import InputError


@dataclass(frozen=True)
class Embedding:
    file: str | None = None  # from `hybridtag embed`, or a `.vec` file; else vectors are trained on `texts`
    texts: tuple[str, ...] = ()  # default: the training sentences
    method: Literal["fasttext", "word2vec"] = "fasttext"
    architecture: Literal["skipgram", "cbow"] = "skipgram"
    dimensions: int = 100
    epochs: int = 5
    min_count: int = 5
    generate: bool = True  # make vectors for unknown words from fastText's character n-grams


@dataclass(frozen=True)
class Pretraining:
    """Of the character encoder, on words with their tags."""

    source: Literal["none", "text", "dictionary"] = "none"  # the dictionary is the recipe's `lexicon`
    texts: tuple[str, ...] = ()  # CoNLL-U keeps its tags; plain text is tagged by the bundled model
    min_count: int = 100  # of a word with its commonest tag in `texts`
    max_words: int = 200_000  # drawn at random
    epochs: int = 5


@dataclass(frozen=True)
class Bilstm:
    characters: Literal["none", "forward", "both"] = "both"
    character_dimensions: int = 16
    character_units: int = 25  # this and `units` are per direction
    units: int = 100
    hidden: int = 256  # the layer before the softmax; 0 leaves it out
    epochs: int = 3
    tune_on: tuple[str, ...] = ()  # the corpora that get `tuning_epochs` more, on their own
    tuning_epochs: int = 2
    batch: int = 4  # sentences in a step
    rate: float = 0.004  # Adam's
    embeddings: Embedding = field(default_factory=Embedding)
    pretraining: Pretraining = field(default_factory=Pretraining)

    def __post_init__(self) -> None:
        positive = ("character_dimensions", "character_units", "units", "epochs", "batch", "rate")
        values = {name: getattr(self, name) for name in positive}
        values |= {f"embeddings.{name}": getattr(self.embeddings, name) for name in ("dimensions", "epochs")}
        for name, value in values.items():
            if not value:
                raise InputError(f"'bilstm.{name}' must be more than 0")
        if self.characters == "none" and self.pretraining.source != "none":
            raise InputError("there is no character encoder to pretrain: set 'bilstm.characters', or do not pretrain")
