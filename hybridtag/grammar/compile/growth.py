"""Dry runs of the two steps that can take quadratic memory inside OpenFst, where nothing could stop them."""

from collections import defaultdict
from typing import Any

_SAFE = 4_000_000  # pairs of states, or arcs, that OpenFst handles in a moment


def can_remove_epsilons(machine: Any, limit: int) -> bool:
    """Whether an acceptor keeps to about `limit` arcs when its epsilons are removed."""
    if machine.num_states() * sum(map(machine.num_arcs, machine.states())) <= _SAFE:
        return True
    arcs = _arcs(machine)
    silent = [[target for label, target in leaving if not label] for leaving in arcs]
    reading = [[arc for arc in leaving if arc[0]] for leaving in arcs]
    steps = _SAFE + 4 * len(arcs)
    for first in {machine.start(), *(target for leaving in reading for _, target in leaving)}:
        closure, seen = [first], {first}
        for state in closure:
            for target in silent[state]:
                if target not in seen:
                    seen.add(target)
                    closure.append(target)
        limit -= len({arc for state in closure for arc in reading[state]})
        steps -= len(closure)
        if limit < 0 or steps < 0:
            return False
    return True


def can_determinize(machine: Any, limit: int) -> bool:
    """False if an acceptor without epsilons would get over `limit` states, or huge sets of states on the way."""
    if machine.num_states() * limit <= _SAFE:
        return True
    arcs = _arcs(machine)
    steps = _SAFE // 4 + 8 * sum(map(len, arcs))
    pending = [frozenset([machine.start()])]
    seen = set(pending)
    while pending and steps >= 0 and len(seen) <= limit:
        targets = defaultdict(list)
        for state in pending.pop():
            steps -= len(arcs[state])
            for label, target in arcs[state]:
                targets[label].append(target)
        fresh = set(map(frozenset, targets.values())) - seen
        seen |= fresh
        pending += fresh
    return not pending


def _arcs(machine: Any) -> list[list[tuple[int, int]]]:
    return [[(arc.ilabel, arc.nextstate) for arc in machine.arcs(state)] for state in machine.states()]
