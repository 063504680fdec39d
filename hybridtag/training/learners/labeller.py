"""Fine-tuning a Hugging Face encoder as the labeller. A layer that a sentence lacks adds nothing to the loss."""

import logging
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from hybridtag.core.archive import Archive
from hybridtag.core.arrays import Array
from hybridtag.core.batch import Tag
from hybridtag.core.extras import require
from hybridtag.crf.lattice import Transitions
from hybridtag.crf.weights import Weights
from hybridtag.errors import InputError
from hybridtag.formats.corpus import Sentence
from hybridtag.neural.labeller.edits import LemmaEdit
from hybridtag.neural.labeller.network import HeadLabels, LabellerNetwork, best_device
from hybridtag.neural.labeller.pieces import SHORTEST_WINDOW, PieceCutter, SpecialPieces
from hybridtag.neural.rescorer.network import Grid
from hybridtag.text import fold
from hybridtag.training.data.corpora import UNKNOWN, CorpusPassage
from hybridtag.training.data.shards import SIMPLE_WORD, span_labels
from hybridtag.training.learners.feature_rows import draw_sentences
from hybridtag.training.learners.units import possible_transitions
from hybridtag.training.recipe import Labelling, Recipe

log = logging.getLogger(__name__)

_OUTSIDE = "B-O"
_WARM_UP = 0.06  # of the steps
_MAX_EDITS = 3000
_REPORT_SECONDS = 60


class LabelledWords(NamedTuple):
    words: list[str]  # in Latin script
    variety: int
    targets: Array  # int32 [words, 5]: the tag, the unit label, the lemma's edit, the head and the relation, or -1


def train_labeller(
    recipe: Recipe, passages: Sequence[CorpusPassage], tags: Sequence[Tag]
) -> tuple[Archive, Weights | None]:
    """Also returns the units' CRF, if there are any units. It has no features, and only keeps the labels in order."""
    options = recipe.labeller
    assert options
    torch.manual_seed(recipe.seed)
    targets = _Targets(passages, tags)
    varieties = list(recipe.varieties)
    labels = HeadLabels(
        len(tags), len(targets.units), list(targets.edits), list(targets.relations), options.part, varieties
    )
    network = _pretrained(options, labels).to(best_device()).train()
    examples, weights = [], []
    for passage in passages:
        for sentence, forms in zip(passage.sentences, passage.forms, strict=True):
            words = fold.each(fold.latin, forms)
            own = targets.of(sentence, words, passage.corpus.layers)
            examples.append(LabelledWords(words, varieties.index(passage.variety), own))
            weights.append(passage.weight * (own >= 0).any())
    lengths = np.array([len(each.words) for each in examples])
    steps = list(_minibatches(lengths, np.array(weights), options, np.random.default_rng(recipe.seed)))
    _fit(network, [[examples[number] for number in step] for step in steps], options)
    return network.to_archive(), _ordering(list(targets.units)) if targets.units else None


class _Targets:
    """Numbers the classes of each head."""

    def __init__(self, passages: Sequence[CorpusPassage], tags: Sequence[Tag]) -> None:
        def having(layer: str) -> Iterator[Sentence]:
            return (s for each in passages if layer in each.corpus.layers and not each.is_copy for s in each.sentences)

        kinds = {span[2] for each in having("units") for span in (each.entities or []) + (each.compounds or [])}
        units = [_OUTSIDE, *(f"{place}-{kind}" for kind in kinds for place in "BI")] if kinds else []
        edits = Counter(e for each in having("tags") for e in _edits(fold.each(fold.latin, each.forms), each) if e)
        common = [edit for edit, count in edits.most_common(_MAX_EDITS) if count > 1]
        relations = {name for each in having("trees") for name in each.deprels or ()} - {UNKNOWN}
        self.tags = {tag.msd: number for number, tag in enumerate(tags)}
        self.units = {name: number for number, name in enumerate(sorted(units))}
        self.edits = {edit: number for number, edit in enumerate(common)}
        self.relations = {name: number for number, name in enumerate(sorted(relations))}

    def of(self, sentence: Sentence, words: Sequence[str], layers: Sequence[str]) -> Array:
        targets = np.full((len(words), 5), -1, np.int32)
        if "tags" in layers:
            targets[:, 0] = [self.tags.get(msd, -1) for msd in sentence.msds]
            targets[:, 2] = [self.edits.get(edit, len(self.edits)) if edit else -1 for edit in _edits(words, sentence)]
        if "units" in layers:
            targets[:, 1] = [self.units.get(_OUTSIDE if e == SIMPLE_WORD else e, -1) for e in span_labels(sentence)]
        if "trees" in layers and sentence.heads and sentence.deprels:
            targets[:, 3] = sentence.heads
            targets[:, 4] = np.where(targets[:, 3] < 0, -1, [self.relations.get(each, -1) for each in sentence.deprels])
        return targets


def _edits(words: Sequence[str], sentence: Sentence) -> list[LemmaEdit | None]:
    pairs = zip(words, fold.each(fold.latin, sentence.lemmas), strict=True)
    return [None if lemma == UNKNOWN else LemmaEdit.between(word, lemma) for word, lemma in pairs]


def _pretrained(options: Labelling, labels: HeadLabels) -> LabellerNetwork:
    transformers = require("transformers", "train", "Training a labeller")
    log.info("Loading %s", options.encoder)
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(options.encoder, trust_remote_code=False)
        encoder = transformers.AutoModel.from_pretrained(options.encoder, dtype=torch.float32, trust_remote_code=False)
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot load the encoder '{options.encoder}': {cause}") from error
    special = [getattr(tokenizer, f"{name}_token_id") for name in ("cls", "sep", "pad", "unk")]
    if None in special or encoder.config.is_encoder_decoder:
        raise InputError(f"'{options.encoder}' is not an encoder like BERT or RoBERTa: name one in 'labeller.encoder'")
    # RoBERTa's positions start at 2.
    window = min(options.window, getattr(encoder.config, "max_position_embeddings", options.window + 2) - 2)
    if window < SHORTEST_WINDOW:
        raise InputError(f"'labeller.window', and the encoder's own limit, must be at least {SHORTEST_WINDOW} pieces")
    cutter = PieceCutter(tokenizer.backend_tokenizer, SpecialPieces(*special), window)
    return LabellerNetwork(encoder, cutter, labels, options.dropout)


def _minibatches(lengths: Array, weights: Array, options: Labelling, random: np.random.Generator) -> Iterator[Array]:
    """The numbers of sentences of about one length."""
    for _ in range(options.epochs):
        drawn = draw_sentences(weights, random)
        drawn = drawn[np.argsort(lengths[drawn] * random.uniform(1, 1.5, len(drawn)))]
        groups = np.split(drawn, np.flatnonzero(np.diff(lengths[drawn].cumsum() // options.tokens_per_step)) + 1)
        yield from (groups[number] for number in random.permutation(len(groups)) if len(groups[number]))


def _fit(network: LabellerNetwork, steps: Sequence[Sequence[LabelledWords]], options: Labelling) -> None:
    """The rates rise over the first steps, and then fall to zero."""
    # The varieties' vectors enter the encoder, so they move as slowly as it does.
    slow = [*network.encoder.parameters(), network.varieties]
    heads = [each for name, each in network.named_parameters() if not name.startswith(("encoder.", "varieties"))]
    groups = [{"params": slow, "lr": options.rate}, {"params": heads, "lr": options.head_rate}]
    optimiser, count = torch.optim.AdamW(groups, fused=True), max(len(steps), 1)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (1 + _WARM_UP * count), 1 - step / count)
    )
    log.info("Training the labeller on the %s: %d steps", "GPU" if network.varieties.is_cuda else "CPU", len(steps))
    losses, reported = [], time.monotonic()
    for done, examples in enumerate(steps, 1):
        loss = _loss(network, examples)
        (loss / options.tokens_per_step).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        losses.append(loss.item() / sum(len(each.words) for each in examples))
        if time.monotonic() - reported > _REPORT_SECONDS or done in (1, count):
            log.info("Labeller, step %d of %d. Loss a token: %.4f", done, count, np.mean(losses))
            losses, reported = [], time.monotonic()


def _loss(network: LabellerNetwork, examples: Sequence[LabelledWords]) -> Tensor:
    device, sentences = network.varieties.device, [each.words for each in examples]
    scores = network(network.cutter.windows(sentences, [each.variety for each in examples]))
    tags, units, edits, heads, relations = (
        torch.tensor(np.concatenate([e.targets for e in examples]).T).long().to(device)
    )
    losses = [
        nn.functional.cross_entropy(own, wanted, ignore_index=-1, reduction="sum")
        for own, wanted in ((scores.tags, tags), (scores.units, units), (scores.edits, edits))
        if own.shape[1]
    ]
    if network.trees and (heads >= 0).any():
        # The parser will get the labeller's own tags, so it learns from those.
        syntax = scores.syntax + network.tag_vectors[scores.tags.argmax(1)]
        grid = Grid(torch.tensor([len(each) for each in sentences], device=device))
        losses.append(network.trees.loss(syntax, grid, heads, relations))
    return torch.stack(losses).sum()


def _ordering(labels: list[str]) -> Weights:
    transitions = Transitions(np.where(possible_transitions(labels), 0, -127).astype(np.int8), 1.0)
    return Weights(labels, ["word"], np.ones(1, np.uint64), np.zeros((1, len(labels)), np.int8), transitions)
