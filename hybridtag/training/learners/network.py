"""Training the rescoring network for tags, units and trees, on the same shards and candidates as the CRFs."""

import copy
import logging
import time
from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from hybridtag.core.arrays import Array
from hybridtag.core.batch import Tag
from hybridtag.crf.descent import Parameters
from hybridtag.crf.lattice import Transitions
from hybridtag.crf.weights import Weights
from hybridtag.neural.rescorer.network import Grid, SentenceNetwork
from hybridtag.neural.rescorer.scoring import RescorerWeights
from hybridtag.training.checkpoints import Checkpoints
from hybridtag.training.data.shards import Shard
from hybridtag.training.learners.schedule import Minibatch, Schedule, choose_features
from hybridtag.training.learners.tagset import label_parts
from hybridtag.training.learners.units import unit_labels
from hybridtag.training.recipe import Recipe, Rescoring
from hybridtag.words.guesser import EVIDENCE_KINDS, MAX_CANDIDATES

log = logging.getLogger(__name__)

_CHECKPOINT_SECONDS = 120
_WARM_UP_STEPS = 100
_IMPOSSIBLE = -50.0


def train_network(
    shards: Sequence[Shard],
    tags: Sequence[Tag],
    units: Sequence[str],
    recipe: Recipe,
    checkpoints: Checkpoints,
    depends: object,
) -> RescorerWeights:
    """The rate rises over the first steps and then falls to zero. Halfway, the features that do not fit are dropped."""
    options = recipe.network
    assert options
    torch.manual_seed(recipe.seed)
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    weights = [_sentence_weights(shard, options) for shard in shards]
    schedule = Schedule(shards, weights, recipe.mixing, options.tokens_per_step, recipe.seed, by_length=True)
    minibatches = schedule.minibatches(options.epochs, options.silver_share)
    depends = (depends, options, units, recipe.units.peoples)
    trainer = checkpoints.load("network", depends) or NetworkTrainer(shards, weights, tags, units, options, recipe.seed)
    torch.set_rng_state(trainer.torch_random)
    labels = {id(shard): unit_labels(shard, units, tags, recipe.units.peoples) for shard in shards}
    saved = time.monotonic()
    for step in range(trainer.steps, len(minibatches)):
        rising = min((step + 1) / min(_WARM_UP_STEPS, 1 + len(minibatches) / 20), 1)
        trainer.step(
            minibatches[step], labels[id(minibatches[step].shard)], rising * min(1, 1.5 * (1 - step / len(minibatches)))
        )
        if step == len(minibatches) // 2:
            trainer.features.prune(trainer.rows)
        if time.monotonic() - saved > _CHECKPOINT_SECONDS or trainer.steps == len(minibatches):
            log.info("Network, %.0f%% done. Loss a token: %s", 100 * trainer.steps / len(minibatches), trainer.report())
            trainer.torch_random, saved = torch.get_rng_state(), time.monotonic()
            checkpoints.save("network", depends, trainer)
    torch.set_flush_denormal(False)
    return trainer.weights()


def _sentence_weights(shard: Shard, options: Rescoring) -> Array:
    tagged, trees = shard.weights_of("tags"), shard.weights_of("trees")
    return np.where(
        (tagged > 0) | (trees > 0), np.maximum(tagged, trees), shard.weights_of("units") * options.untagged_weight
    )


class NetworkTrainer:
    """The feature rows learn by AdaGrad outside PyTorch, which would touch all of them at every step."""

    def __init__(
        self, shards: Sequence[Shard], weights: Sequence[Array], tags: Sequence[Tag], units: Sequence[str],
        options: Rescoring, seed: int,
    ) -> None:  # fmt: skip
        self._options, self._msds, self._random = options, [tag.msd for tag in tags], np.random.default_rng(seed)
        self._relations = sorted(
            {name for each in shards if each.weights_of("trees").any() for name in each.deprels.names}
        )
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.features = choose_features(shards, weights, options)
        rows = self._random.standard_normal((len(self.features), options.width), np.float32) * np.float32(0.02)
        self.rows = Parameters(rows, options.row_rate)
        outputs = (EVIDENCE_KINDS, len(units), len(self._relations))
        self._module = SentenceNetwork(label_parts(tags), *outputs, options.width, options.hidden, options.dropout)
        self._module.to(self._device)
        self._optimiser = torch.optim.AdamW(self._module.parameters(), options.rate, (0.9, 0.98), fused=True)
        self.steps, self.torch_random = 0, torch.get_rng_state()
        self._losses, self._tokens = Counter[str](), Counter[str]()

    def weights(self) -> RescorerWeights:
        module, options = copy.deepcopy(self._module).cpu().eval(), self._options
        inputs, outputs, syntax = (each.detach() for each in module.tag_vectors(torch.arange(len(self._msds))))
        rows = self.rows.values * np.float32(1 - options.feature_dropout)
        none = Transitions(np.zeros((0, 0), np.float32), 1.0)
        names = (self._msds, list(options.templates), self.features.keys)
        weights = Weights(*names, rows, none, 1.0, outputs.numpy().copy(), module.evidence.detach().numpy())
        parser = module.parser.weights(self._relations, syntax) if self._relations else None
        return RescorerWeights(
            weights.quantised(options.max_rows), inputs.numpy().copy(), module.weights(), parser=parser
        )

    def report(self) -> str:
        """The mean losses since the last report."""
        text = ", ".join(f"{name} {self._losses[name] / count:.4f}" for name, count in self._tokens.items() if count)
        self._losses, self._tokens = Counter(), Counter()
        return text

    def step(self, minibatch: Minibatch, unit_labels: Array, pace: float) -> None:
        (shard, sentences), module, options, tensor = minibatch, self._module, self._options, self._tensor
        tokens, edges = shard.select(sentences)
        teaches = {
            layer: (shard.weights_of(layer)[sentences] > 0).repeat(np.diff(edges))
            for layer in ("tags", "units", "trees")
        }
        choices = shard.choices(tokens, np.where(teaches["tags"], shard.tags[tokens], -1))
        sizes = np.diff(choices.bounds)
        owners = np.arange(len(tokens)).repeat(sizes)
        slots = tensor(owners * MAX_CANDIDATES + np.arange(len(owners)) - choices.bounds[:-1].repeat(sizes))

        # A token's input is the sum of its features' rows and its candidates' vectors, weighted by probability.
        picks = self.features.of(shard.context, tokens)
        picks[self._random.random(picks.shape, np.float32) < options.feature_dropout] = -1
        sums = tensor(self.rows.sums(picks)).requires_grad_()
        used, local = np.unique(np.append(choices.labels, shard.tags[tokens].clip(0)), return_inverse=True)
        as_input, as_output, as_syntax = module.tag_vectors(tensor(used).long())
        candidates, annotated = tensor(local[: len(owners)]), tensor(local[len(owners) :])
        expected = nn.functional.embedding_bag(
            candidates,
            as_input,
            tensor(choices.bounds[:-1]).long(),
            mode="sum",
            per_sample_weights=tensor(choices.probabilities),
        )
        grid = Grid(tensor(np.diff(edges)).long())
        with torch.autocast(self._device.type, torch.bfloat16, options.half_precision):
            states, unit_scores, syntax = (each.float() for each in module(sums + expected, grid))

        scores = (states @ as_output.T).flatten().index_select(0, tensor(owners * len(used)) + candidates)
        scores = scores + module.evidence.index_select(0, tensor(choices.evidence.ravel())).view(len(owners), -1).sum(1)
        table = (
            scores.new_full((len(tokens) * MAX_CANDIDATES,), _IMPOSSIBLE)
            .index_copy(0, slots, scores)
            .view(len(tokens), -1)
        )
        allowed = (
            torch.zeros_like(table, dtype=torch.bool)
            .flatten()
            .index_copy(0, slots, tensor(choices.allowed))
            .view_as(table)
        )
        losses = {"tags": (table.logsumexp(1) - table.masked_fill(~allowed, _IMPOSSIBLE).logsumexp(1)).sum()}
        if unit_scores.shape[1]:
            targets = tensor(np.where(teaches["units"], unit_labels[tokens], -1)).long()
            losses["units"] = nn.functional.cross_entropy(unit_scores, targets, ignore_index=-1, reduction="sum")
        if self._relations and teaches["trees"].any():
            # The parser will get decoded tags, which have errors, so it mostly learns from the network's own.
            own = candidates.index_select(0, tensor(choices.bounds[:-1]) + table.argmax(1))
            is_own = tensor((shard.tags[tokens] < 0) | (self._random.random(len(tokens)) < 0.5))
            syntax = syntax + as_syntax.index_select(0, torch.where(is_own, own, annotated))
            heads = np.where(teaches["trees"], shard.heads[tokens], -1)
            relations = np.where(heads >= 0, shard.deprels.among(self._relations, tokens), -1)
            losses["trees"] = module.parser.loss(syntax, grid, tensor(heads).long(), tensor(relations).long())

        self._optimiser.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        nn.utils.clip_grad_norm_(module.parameters(), 0.4 * options.tokens_per_step, foreach=True)
        self._optimiser.param_groups[0]["lr"], self.rows.pace = options.rate * pace, pace
        self._optimiser.step()
        assert sums.grad is not None
        self.rows.descend(picks, sums.grad.cpu().numpy())
        self.steps += 1
        self._losses.update({name: loss.item() for name, loss in losses.items()})
        self._tokens.update({name: int(teaches[name].sum()) for name in losses})

    def _tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self._device)
