"""Training the rescoring network on the same folds, features and candidates as the CRFs."""

import copy
import logging
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from hybridtag.arrays import Array, bounds, ranges
from hybridtag.batch import Tag
from hybridtag.crf.descent import Parameters
from hybridtag.crf.lattice import Transitions
from hybridtag.crf.weights import Weights
from hybridtag.features.guesser import EVIDENCE_KINDS, MAX_CANDIDATES
from hybridtag.features.templates import Templates
from hybridtag.neural.network import SentenceNetwork
from hybridtag.neural.rescorer import Network
from hybridtag.training.features import draw_sentences, number_features
from hybridtag.training.folds import Fold
from hybridtag.training.morphology import candidates_of
from hybridtag.training.recipe import Rescoring
from hybridtag.training.tagset import label_parts
from hybridtag.training.units import unit_labels

log = logging.getLogger(__name__)

_TOKENS_PER_STEP = 700
_IGNORED = -100


class NetworkTrainer:
    """The feature rows learn by AdaGrad outside PyTorch, which would touch all of them at every step."""

    def __init__(
        self, folds: Sequence[Fold], tags: Sequence[Tag], units: Sequence[str], options: Rescoring, seed: int
    ) -> None:
        self._options, self._tags, self._templates = options, tags, Templates(options.templates)
        self._random = np.random.default_rng(seed)
        every = [fold.seen.scene.tokens for fold in folds]
        keys = [self._templates.keys(fold.seen.scene, tokens) for fold, tokens in zip(folds, every, strict=True)]
        self._features, self._keys = number_features(keys, options.min_count)
        per_fold = [candidates_of(fold, tokens, tags) for fold, tokens in zip(folds, every, strict=True)]
        sizes, self._labels, self._evidence, self._allowed, self._priors = map(
            np.concatenate, zip(*per_fold, strict=True)
        )
        self._bounds = bounds(sizes)
        self._sentences = bounds(np.concatenate([np.diff(fold.seen.sentences) for fold in folds]))
        self._folds = np.repeat(np.arange(len(folds)), [len(fold.sentences) for fold in folds])
        tagged, grouped = (np.concatenate([fold.weights(layer) for fold in folds]) for layer in ("tags", "units"))
        self._weights = np.where(tagged > 0, tagged, grouped * options.untagged_weight)
        self._units = _unit_targets(folds, tags, units)

        torch.manual_seed(seed)
        torch.set_num_threads(options.threads)
        shape = (EVIDENCE_KINDS, len(units), options.width, options.hidden)
        self._module = SentenceNetwork(label_parts(tags), *shape, options.dropout)
        self._rows = Parameters(self._random.normal(0, 0.02, (len(self._keys), options.width)), options.row_rate)
        self._optimiser = torch.optim.AdamW(self._module.parameters(), options.rate, (0.9, 0.98), fused=True)
        self._epoch = 0

    def train(self, until: int, held_out: int | None = None) -> None:
        """Go on until so many epochs are done. The rate falls to zero over the recipe's epochs."""
        options, lengths = self._options, np.diff(self._sentences)
        for epoch in range(self._epoch, until):
            drawn = draw_sentences(self._weights * (self._folds != held_out), self._random)
            drawn = drawn[np.argsort(lengths[drawn] + 2 * self._random.random(len(drawn)))]
            groups = np.split(drawn, np.flatnonzero(np.diff(lengths[drawn].cumsum() // _TOKENS_PER_STEP)) + 1)
            loss = 0.0
            for step, number in enumerate(self._random.permutation(len(groups))):
                left = 1 - (epoch + step / len(groups)) / options.epochs
                self._optimiser.param_groups[0]["lr"] = options.rate * min(1, 2 * left)
                loss += self._step(groups[number])
            log.info("Network, epoch %d: loss %.4f a token", epoch + 1, loss / lengths[drawn].sum())
        self._epoch = until

    def network(self) -> Network:
        module, options = copy.deepcopy(self._module).eval(), self._options
        inputs, outputs = (each.detach().numpy().copy() for each in module.tag_vectors(torch.arange(len(self._tags))))
        rows = self._rows.values * np.float32(1 - options.feature_dropout)
        none = Transitions(np.zeros((0, 0), np.float32), 1.0)
        names = ([tag.msd for tag in self._tags], self._templates.names, self._keys)
        weights = Weights(*names, rows, none, 1.0, outputs, module.evidence.detach().numpy())
        return Network(weights.quantised(options.max_rows), inputs, module.to_onnx())

    def _step(self, sentences: Array) -> float:
        module, options = self._module, self._options
        starts, ends = self._sentences[sentences], self._sentences[sentences + 1]
        tokens = ranges(starts, ends)
        first, last = self._bounds[tokens], self._bounds[tokens + 1]
        rows = ranges(first, last)
        owners = torch.from_numpy(np.arange(len(tokens)).repeat(last - first))
        slots = owners * MAX_CANDIDATES + torch.from_numpy(rows - first.repeat(last - first))
        picks = self._features[tokens]
        picks[self._random.random(picks.shape) < options.feature_dropout] = -1
        sums = torch.from_numpy(self._rows.sums(picks)).requires_grad_()
        tags, local = map(torch.from_numpy, np.unique(self._labels[rows], return_inverse=True))
        as_input, as_output = (vectors.index_select(0, local) for vectors in module.tag_vectors(tags.long()))

        inputs = sums.index_add(0, owners, as_input * torch.from_numpy(self._priors[rows])[:, None])
        with torch.autocast("cpu", torch.bfloat16, options.half_precision):
            outputs = module(inputs, torch.from_numpy(ends - starts).long()).float()
        scores = (outputs[:, : module.width].index_select(0, owners) * as_output).sum(1)
        scores = scores + module.evidence[torch.from_numpy(self._evidence[rows])].sum(1)

        def log_total(values: Tensor) -> Tensor:
            table = values.new_full((len(tokens) * MAX_CANDIDATES,), -50.0).index_copy(0, slots, values)
            return table.view(len(tokens), -1).logsumexp(1).sum()

        loss = log_total(scores) - log_total(scores.masked_fill(torch.from_numpy(~self._allowed[rows]), -50.0))
        if outputs.shape[1] > module.width:
            targets = torch.from_numpy(self._units[tokens])
            loss = loss + nn.functional.cross_entropy(outputs[:, module.width :], targets, reduction="sum")
        self._optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(module.parameters(), 300.0)
        self._optimiser.step()
        assert sums.grad is not None
        self._rows.descend(picks, sums.grad.numpy())
        return float(loss.item())


def _unit_targets(folds: Sequence[Fold], tags: Sequence[Tag], units: Sequence[str]) -> Array:
    """Each token's unit label, where its sentence is annotated for units."""
    numbers = {label: number for number, label in enumerate(units)}
    pos = {} if "B-O" in numbers else {tag.msd: tag.pos for tag in tags}
    targets = [
        numbers.get(label, _IGNORED) if weight and sentence.entities is not None else _IGNORED
        for fold in folds
        for sentence, weight in zip(fold.sentences, fold.weights("units"), strict=True)
        for label in unit_labels(sentence, pos)
    ]
    return np.array(targets, np.int64)
