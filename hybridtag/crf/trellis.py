"""Decoding one sentence under constraints, which a deterministic automaton over the candidates checks."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from heapq import nlargest
from typing import Any, Protocol

from hybridtag.crf.lattice import Transitions

_BREACH = 10_000.0  # what a broken constraint costs, so that the path with the fewest wins and there always is one
_BEAM = 64  # nodes for each token

_Node = tuple[int, Hashable]  # a label, and the automaton's state after it


class Scored(Protocol):
    @property
    def label(self) -> int: ...

    @property
    def score(self) -> float: ...


class Trellis:
    """The product of a sentence's candidates with an automaton. `path` has each token's choice, as an index."""

    def __init__(
        self,
        candidates: Sequence[Sequence[Scored]],
        transitions: Transitions,
        start: Hashable,
        step: Callable[[Any, int, Any], tuple[Hashable, int]],
    ) -> None:
        """`step` takes a state, a token and its candidate. It gives the next state, and the number of breaches."""
        (matrix, scale), edge = transitions, len(transitions.matrix) - 1
        self._start: _Node = (edge, start)
        self._edges: list[dict[tuple[_Node, _Node], tuple[float, int]]] = []  # by token: a weight and a choice
        totals, backs = {self._start: 0.0}, list[dict[_Node, tuple[_Node, int]]]()
        for token, choices in enumerate(candidates):
            closing = [matrix.item(each.label, edge) * scale * (token == len(candidates) - 1) for each in choices]
            edges: dict[tuple[_Node, _Node], tuple[float, int]] = {}
            best: dict[_Node, float] = {}
            back: dict[_Node, tuple[_Node, int]] = {}
            for before, total in totals.items():
                for choice, candidate in enumerate(choices):
                    state, breaches = step(before[1], token, candidate)
                    node = (candidate.label, state)
                    weight = matrix.item(before[0], node[0]) * scale + closing[choice] + candidate.score
                    weight -= _BREACH * breaches
                    if (before, node) not in edges or weight > edges[before, node][0]:
                        edges[before, node] = weight, choice
                    if total + weight > best.get(node, -math.inf):
                        best[node], back[node] = total + weight, (before, choice)
            totals = best if len(best) <= _BEAM else dict(nlargest(_BEAM, best.items(), key=lambda item: item[1]))
            self._edges.append(edges)
            backs.append(back)
        self._last = list(totals)
        node, self.path = max(totals, key=totals.__getitem__), list[int]()
        for back in reversed(backs):
            node, choice = back[node]
            self.path.append(choice)
        self.path.reverse()

    def marginals(self, temperature: float) -> list[dict[int, float]]:
        """The probability of each token's labels, once all scores are divided by `temperature`."""
        forward = [{self._start: 0.0}]
        for edges in self._edges:
            incoming = defaultdict(list)
            for (before, node), (weight, _) in edges.items():
                incoming[node].append(forward[-1][before] + weight / temperature)
            forward.append({node: _log_sum(terms) for node, terms in incoming.items()})
        whole = _log_sum([forward[-1][node] for node in self._last])
        backward, result = dict.fromkeys(self._last, 0.0), []
        for edges, reached in zip(reversed(self._edges), reversed(forward), strict=False):
            outgoing, shares = defaultdict(list), defaultdict[int, float](float)
            for node, rest in backward.items():
                shares[node[0]] += math.exp(reached[node] + rest - whole)
            for (before, node), (weight, _) in edges.items():
                if node in backward:
                    outgoing[before].append(backward[node] + weight / temperature)
            backward = {node: _log_sum(terms) for node, terms in outgoing.items()}
            result.append(dict(shares))
        return result[::-1]


def _log_sum(terms: list[float]) -> float:
    top = max(terms)
    return top + math.log(sum([math.exp(term - top) for term in terms])) if len(terms) > 1 else top
