"""The rescoring network in PyTorch, for training."""

from functools import partial

import torch
from torch import Tensor, nn

from hybridtag.core.arrays import Array
from hybridtag.neural.rescorer.lstm import Layer
from hybridtag.neural.rescorer.parser import DISTANCES, FARTHEST, ParserWeights


class Grid:
    """Where the tokens of some sentences stand in a grid of [steps, sentences], which pads the shorter ones."""

    def __init__(self, lengths: Tensor) -> None:
        steps = torch.arange(int(lengths.max()), device=lengths.device)[:, None]
        columns = torch.arange(len(lengths), device=lengths.device)
        self.filled = steps < lengths
        self.places = (steps * len(lengths) + columns).T[self.filled.T]
        # The grid's places with each sentence reversed.
        self.mirror = (torch.where(self.filled, lengths - 1 - steps, steps) * len(lengths) + columns).flatten()

    def pad(self, tokens: Tensor) -> Tensor:
        cells = tokens.new_zeros(self.filled.numel(), tokens.shape[1]).index_copy(0, self.places, tokens)
        return cells.view(*self.filled.shape, -1)

    def unpad(self, cells: Tensor) -> Tensor:
        return cells.flatten(0, 1).index_select(0, self.places)


class TwoWayLstm(nn.Module):  # type: ignore[misc]
    """A bidirectional layer over padded sentences. Reversing each one by index keeps to the fast, unpacked kernel."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.ahead, self.back = nn.LSTM(inputs, hidden), nn.LSTM(inputs, hidden)

    def forward(self, padded: Tensor, mirror: Tensor) -> Tensor:
        def reverse(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirror).view_as(values)

        return torch.cat([self.ahead(padded)[0], reverse(self.back(reverse(padded))[0])], dim=2)


class Parser(nn.Module):  # type: ignore[misc]
    """The trainable form of `ParserWeights`."""

    def __init__(self, part: int, relations: int) -> None:
        super().__init__()
        self.root = nn.Parameter(torch.randn(4 * part) * 0.1)
        self.arcs, self.relations = nn.Linear(part, part + DISTANCES), nn.Linear(part, relations)
        self.distance_vectors = nn.Parameter(torch.zeros(DISTANCES, part))

    def arc_scores(self, syntax: Tensor, grid: Grid) -> Tensor:
        """[tokens, steps + 1]: the score of the root, then of each place in the token's sentence, as its head."""
        part, (steps, count) = syntax.shape[1] // 4, grid.filled.shape
        queries = grid.pad(self.arcs(syntax[:, :part].relu())).transpose(0, 1)
        root = self.root[part : 2 * part].expand(1, count, -1)
        heads = torch.cat([root, grid.pad(syntax[:, part : 2 * part])]).relu().transpose(0, 1)
        places = torch.arange(steps + 1, device=syntax.device)
        distances = _distances(places[1:, None], places).expand(count, -1, -1)
        scores = queries[..., :part] @ heads.transpose(1, 2) + queries[..., part:].gather(2, distances)
        barred = ~nn.functional.pad(grid.filled.T, (1, 0), value=True)[:, None] | (places[1:, None] == places)
        return grid.unpad(scores.masked_fill(barred, -1e4).transpose(0, 1))

    def relation_scores(self, syntax: Tensor, grid: Grid, heads: Tensor) -> Tensor:
        """[tokens, relations] for the arcs from these heads, which count from 1 in each sentence."""
        part, own = syntax.shape[1] // 4, grid.places // grid.filled.shape[1] + 1
        rows = torch.where(heads > 0, torch.arange(len(heads), device=heads.device) + heads - own, len(heads))
        as_head = torch.cat([syntax[:, 3 * part :], self.root[None, 3 * part :]]).index_select(0, rows)
        distances = self.distance_vectors.index_select(0, _distances(own, heads))
        scores: Tensor = self.relations((syntax[:, 2 * part : 3 * part] + as_head + distances).relu())
        return scores

    def loss(self, syntax: Tensor, grid: Grid, heads: Tensor, relations: Tensor) -> Tensor:
        """A head or a relation of -1 is unknown. So is a token that is its own head."""
        heads = heads.masked_fill(heads == grid.places // grid.filled.shape[1] + 1, -1)
        cross_entropy = partial(nn.functional.cross_entropy, ignore_index=-1, reduction="sum")
        arcs = cross_entropy(self.arc_scores(syntax, grid), heads)
        return arcs + cross_entropy(self.relation_scores(syntax, grid, heads.clamp(0)), relations)

    def weights(self, relations: list[str], tag_vectors: Tensor) -> ParserWeights:
        matrices = [self.root, self.arcs.weight.T, self.arcs.bias, self.distance_vectors]
        matrices += [self.relations.weight.T, self.relations.bias]
        return ParserWeights(
            relations, tag_vectors.half().numpy(), *(each.detach().numpy().copy() for each in matrices)
        )


def _distances(dependents: Tensor, heads: Tensor) -> Tensor:
    return torch.where(heads > 0, (heads - dependents).clamp(-FARTHEST, FARTHEST) + FARTHEST, DISTANCES - 1)


class SentenceNetwork(nn.Module):  # type: ignore[misc]
    def __init__(
        self, parts: Array, evidence: int, units: int, relations: int, width: int, hidden: int, dropout: float
    ) -> None:
        """`parts` [tags, k] lists the parts whose vectors add up to each tag's. A parser needs `relations`."""
        super().__init__()
        self.width, self._dropout, syntax = width, dropout, 4 * width * (relations > 0)
        self.register_buffer("parts", torch.from_numpy(parts).long())
        self._vector_widths, self._output_widths = [width, width, syntax], [width, units, syntax]
        self.part_vectors = nn.Parameter(torch.randn(int(parts.max()) + 1, sum(self._vector_widths)) * 0.04)
        self.evidence = nn.Parameter(torch.zeros(evidence))
        self.layers = nn.ModuleList([TwoWayLstm(width, hidden), TwoWayLstm(2 * hidden + width, hidden)])
        self.output = nn.Linear(2 * hidden + width, sum(self._output_widths))
        if relations:
            self.parser = Parser(width, relations)

    def tag_vectors(self, tags: Tensor) -> tuple[Tensor, ...]:
        """What these tags add to the input as candidates, what scores them, and what they add to the syntax."""
        vectors = nn.functional.embedding_bag(self.parts[tags], self.part_vectors, mode="sum")
        return tuple(vectors.split(self._vector_widths, dim=1))

    def forward(self, inputs: Tensor, grid: Grid) -> tuple[Tensor, ...]:
        """From [tokens, width] to each token's tag state, unit scores and syntax. Every layer also sees the inputs."""
        state = padded = self._drop(grid.pad(inputs))
        for layer in self.layers:
            state = torch.cat([self._drop(layer(state, grid.mirror)), padded], dim=2)
        return tuple(self.output(grid.unpad(state)).split(self._output_widths, dim=1))

    def _drop(self, values: Tensor) -> Tensor:
        """One mask for all of a sentence's tokens."""
        if not self._dropout:
            return values
        mask = nn.functional.dropout(values.new_ones(1, *values.shape[1:]), self._dropout, self.training)
        return values * mask

    def weights(self) -> list[Layer]:
        """The layers, as `Lstm` runs them."""
        layers = []
        for ways in self.layers:
            matrix = torch.stack([torch.cat([way.weight_ih_l0, way.weight_hh_l0], 1) for way in ways.children()])
            layers.append((matrix, torch.stack([way.bias_ih_l0 + way.bias_hh_l0 for way in ways.children()])))
        layers.append((self.output.weight, self.output.bias))
        return [Layer(*(each.detach().numpy().copy() for each in layer)) for layer in layers]
