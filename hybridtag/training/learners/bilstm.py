"""Training the JSI tagger: word vectors, the character encoder, all corpora, and last the in-domain ones."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from hybridtag.clusters.embeddings import Embeddings, train_embeddings
from hybridtag.clusters.numbering import key
from hybridtag.core.arrays import Array, bounds
from hybridtag.core.batch import Tag
from hybridtag.errors import InputError
from hybridtag.formats.token_lists import read_sentences
from hybridtag.lexicon.store import Lexicon
from hybridtag.neural.jsi.network import JsiNetwork, Shape, device
from hybridtag.neural.jsi.settings import Bilstm, Embedding
from hybridtag.text import fold
from hybridtag.training.data.corpora import CorpusPassage
from hybridtag.training.learners.feature_rows import draw_sentences
from hybridtag.training.learners.pretraining import tagged_words
from hybridtag.training.recipe import Recipe

log = logging.getLogger(__name__)

CHECKPOINTS = 10
_DIRECTIONS = {"none": 0, "forward": 1, "both": 2}
_NO_TAG = -1
_MAX_VECTORS = 500_000  # of a published file
_PRETRAINING_BATCH, _PRETRAINING_RATE = 128, 0.01


def word_vectors(recipe: Recipe, options: Embedding, sentences: Sequence[Sequence[str]], data: Path) -> Embeddings:
    if options.file:
        return Embeddings.load(data / options.file, limit=_MAX_VECTORS)
    log.info("Training word vectors")
    text = read_sentences([data / each for each in options.texts], recipe.language) if options.texts else sentences
    settings: dict[str, Any] = {"epochs": options.epochs, "min_count": options.min_count, "seed": recipe.seed}
    return train_embeddings(text, options.method, options.architecture, options.dimensions, **settings)


def train_bilstm(
    recipe: Recipe, passages: Sequence[CorpusPassage], tags: Sequence[Tag], lexicon: Lexicon | None, data: Path
) -> Iterator[JsiNetwork]:
    """Yields the network at even intervals in the last epoch, as the paper evaluates it. The last time it is done."""
    options, random = recipe.bilstm, np.random.default_rng(recipe.seed)
    assert options
    numbers = {tag.msd: number for number, tag in enumerate(tags)}
    passages = [each for each in passages if "tags" in each.corpus.layers]
    rows = [(each, sentence) for each in passages for sentence in each.sentences]
    forms = [fold.each(fold.latin, own) for each in passages for own in each.forms]
    golds = [np.array([numbers.get(msd, _NO_TAG) for msd in sentence.msds]) for _, sentence in rows]
    weights = np.array([passage.weight * (gold.max() >= 0) for (passage, _), gold in zip(rows, golds, strict=True)])
    in_domain = weights * [passage.corpus.name in options.tune_on for passage, _ in rows]
    epochs = [weights] * options.epochs + [in_domain] * options.tuning_epochs * bool(options.tune_on)
    if not epochs[-1].any():
        raise InputError("there are no tagged sentences to train or to tune the network on")
    distinct = {word: number for number, word in enumerate(sorted({word for each in forms for word in each}))}
    tokens = np.array([distinct[word] for each in forms for word in each])
    sentences = np.split(tokens, bounds([len(each) for each in forms])[1:-1])

    examples = [pair for pair in tagged_words(recipe, options.pretraining, lexicon, data) if pair[1] in numbers]
    if options.pretraining.source != "none" and not examples:
        raise InputError("no word to pretrain on has a tag of the corpora: check 'bilstm.pretraining'")
    torch.manual_seed(recipe.seed)
    network = _network(options, word_vectors(recipe, options.embeddings, forms, data), list(distinct), len(tags))
    if examples:
        log.info("Pretraining the character encoder on %s words", f"{len(examples):,}")
        _pretrain(network, [(word, numbers[msd]) for word, msd in examples], options.pretraining.epochs, random)

    words = network.encode(list(distinct))
    dense = [each for each in network.parameters() if each is not network.tuning.weight]
    optimisers = (
        torch.optim.Adam(dense, options.rate, fused=True),
        torch.optim.SparseAdam([network.tuning.weight], options.rate),
    )
    for epoch, shares in enumerate(epochs, 1):
        log.info("Training the network on %s: epoch %d of %d", device(), epoch, len(epochs))
        for part in np.array_split(random.permutation(draw_sentences(shares, random)), CHECKPOINTS):
            for batch in _batches(part, options.batch):
                scores = network(words, [sentences[number] for number in batch])
                _step(optimisers, scores, np.concatenate([golds[number] for number in batch]))
            if epoch == len(epochs):
                yield network


def _network(options: Bilstm, embeddings: Embeddings, words: Sequence[str], tags: int) -> JsiNetwork:
    if not options.embeddings.generate:
        embeddings = replace(embeddings, ngrams=None)
    alphabet = "".join(sorted(set("".join(words))))
    vocabulary = sorted({key(word) for word in words if word in embeddings})
    sizes = (options.character_dimensions, options.character_units, options.units, options.hidden)
    network = JsiNetwork(Shape(alphabet, vocabulary, tags, _DIRECTIONS[options.characters], *sizes), embeddings)
    network.to(device())
    return network


def _pretrain(
    network: JsiNetwork, examples: Sequence[tuple[str, int]], epochs: int, random: np.random.Generator
) -> None:
    """The encoder learns to tell a word's tag from its spelling, through a softmax that is then dropped."""
    words, gold = network.encode([word for word, _ in examples]), np.array([tag for _, tag in examples])
    output = torch.nn.Linear(network.spelling_width, network.shape.tags).to(device())
    parameters = [each for module in (network.letters, network.speller, output) for each in module.parameters()]
    optimiser = torch.optim.Adam(parameters, _PRETRAINING_RATE, fused=True)
    for _ in range(epochs):
        for batch in _batches(random.permutation(len(gold)), _PRETRAINING_BATCH):
            _step([optimiser], output(network.spell(words.take(batch))), gold[batch])


def _batches(numbers: Array, size: int) -> Iterator[Array]:
    return (numbers[start : start + size] for start in range(0, len(numbers), size))


def _step(optimisers: Sequence[Any], scores: Any, gold: Array) -> None:
    cross_entropy(scores, torch.from_numpy(gold).to(scores.device), ignore_index=_NO_TAG).backward()
    for optimiser in optimisers:
        optimiser.step()
        optimiser.zero_grad()
