"""A shard is an observed fold with its annotation, as arrays alone. Every trainer learns from shards.

Silver shards are kept on disk and mapped, so that memory does not grow with the text.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hybridtag.core.archive import Archive
from hybridtag.core.arrays import Array, bounds, ranges
from hybridtag.core.batch import Tag
from hybridtag.formats.corpus import Sentence
from hybridtag.templates.feature_keys import Context
from hybridtag.training.data.corpora import UNKNOWN
from hybridtag.training.data.folds import Fold
from hybridtag.words.guesser import Candidates

LAYERS = ("tags", "units", "trees")
SIMPLE_WORD = "O"  # in no entity or compound


class Labels(NamedTuple):
    """A label for each token."""

    names: list[str]
    numbers: Array  # int16 [tokens] indices into `names`, or -1 for unknown

    @classmethod
    def of(cls, labels: Iterable[str]) -> "Labels":
        numbers = {UNKNOWN: -1}
        column = np.array([numbers.setdefault(label, len(numbers) - 1) for label in labels], np.int16)
        return cls(list(numbers)[1:], column)

    def among(self, names: Sequence[str], tokens: Array | slice) -> Array:
        """The labels of these tokens as indices into other `names`, or -1."""
        places = {name: number for number, name in enumerate(names)}
        return np.array([places.get(name, -1) for name in (*self.names, UNKNOWN)], np.int32)[self.numbers[tokens]]


class Choices(NamedTuple):
    """The candidate tags of some tokens."""

    bounds: Array  # int32 [tokens + 1]
    labels: Array  # int32 [candidates]
    evidence: Array  # int32 [candidates, k]
    allowed: Array  # bool [candidates]: the right tag, or all where that is unknown or not among them
    probabilities: Array  # float32 [candidates] out of context


@dataclass(frozen=True)
class Shard:
    context: Context
    sentences: Array  # int32 [sentences + 1] token bounds
    candidates: Candidates  # of each word type
    weights: Array  # float32 [layers, sentences] how often an epoch of each layer sees each sentence
    tags: Array  # int32 [tokens] or -1; where the layer has no weight, they may have been filled in
    heads: Array  # int16 [tokens] as in `Sentence`
    upos: Labels
    spans: Labels  # `B-` or `I-` with the type of an entity or compound, or SIMPLE_WORD
    deprels: Labels
    is_silver: bool = False

    @classmethod
    def of(cls, fold: Fold, tags: Sequence[Tag], is_silver: bool = False, guessed_names: bool = True) -> "Shard":
        """Without `guessed_names`, a sentence whose entities were filled in teaches no units."""
        sentences, numbers = fold.sentences, {tag.msd: number for number, tag in enumerate(tags)}
        has_tags = np.array(["tags" not in s.automatic and s.msds.count(UNKNOWN) < len(s) for s in sentences], bool)
        has_units = [s.entities is not None and (guessed_names or "entities" not in s.automatic) for s in sentences]
        known = [has_tags, has_units, [s.heads is not None for s in sentences]]
        weights = np.array([fold.weights(layer) for layer in LAYERS], np.float32) * np.array(known, bool)
        return cls(
            *(fold.observation.context, fold.observation.sentences, fold.types.candidates, weights),
            np.array([numbers.get(msd, -1) for each in sentences for msd in each.msds], np.int32),
            np.array([head for each in sentences for head in each.heads or [-1] * len(each)])
            .clip(-1, 32767)
            .astype("i2"),
            Labels.of([upos for each in sentences for upos in each.upos]),
            Labels.of([label for each in sentences for label in span_labels(each)]),
            Labels.of([deprel for each in sentences for deprel in each.deprels or [UNKNOWN] * len(each)]),
            is_silver,
        )

    def weights_of(self, layer: str) -> Array:
        weights: Array = self.weights[LAYERS.index(layer)]
        return weights

    def select(self, sentences: Array) -> tuple[Array, Array]:
        """The tokens of some sentences, and the sentences' bounds among them."""
        starts, ends = self.sentences[sentences], self.sentences[sentences + 1]
        return ranges(starts, ends), bounds(ends - starts)

    def choices(self, tokens: Array, gold: Array) -> Choices:
        types, candidates = self.context.types[tokens], self.candidates
        first, last = candidates.bounds[types], candidates.bounds[types + 1]
        rows, edges = ranges(first, last), bounds(last - first)
        labels = candidates.tags[rows]
        is_gold = labels == gold.repeat(last - first)
        allowed = is_gold | ~np.logical_or.reduceat(is_gold, edges[:-1]).repeat(last - first)
        return Choices(
            edges, labels, candidates.evidence[rows].astype(np.int32), allowed, candidates.probabilities[rows]
        )

    def save(self, path: Path) -> None:
        arrays = {name: getattr(self, name) for name in _ARRAYS} | {
            name: getattr(self, name).numbers for name in _LABELS
        }
        arrays |= {f"context.{name}": array for name, array in self.context._asdict().items()}
        arrays |= {f"candidates.{name}": array for name, array in self.candidates._asdict().items()}
        Archive({name: getattr(self, name).names for name in _LABELS}, arrays).save(path, "shard", 1)

    @classmethod
    def load(cls, path: Path) -> "Shard":
        archive = Archive.load(path, "shard", 1)
        arrays = archive.arrays
        return cls(
            context=Context(*(arrays[f"context.{name}"] for name in Context._fields)),
            candidates=Candidates(*(arrays[f"candidates.{name}"] for name in Candidates._fields)),
            **{name: arrays[name] for name in _ARRAYS},  # type: ignore[arg-type]
            **{name: Labels(archive.meta[name], arrays[name]) for name in _LABELS},  # type: ignore[arg-type]
            is_silver=True,
        )


_ARRAYS, _LABELS = ("sentences", "weights", "tags", "heads"), ("upos", "spans", "deprels")


def span_labels(sentence: Sentence) -> list[str]:
    labels = [UNKNOWN if sentence.entities is None else SIMPLE_WORD] * len(sentence)
    for start, end, kind in (sentence.compounds or []) + sentence.entities if sentence.entities is not None else ():
        labels[start:end] = [f"B-{kind}"] + [f"I-{kind}"] * (end - start - 1)
    return labels
