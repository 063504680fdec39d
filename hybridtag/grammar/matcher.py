"""The matcher: a depth-first search that visits each pair of state and position once, so time is linear in the text.

A node is such a pair, with the value of the best way on from it: the end of the match, then its weight. Its edges
are the arcs that lead somewhere. `label_spans` follows one best path through them, and `trace_paths` all of them.
The work tables (`nodes`, `edges`, `stack`) are int64 and equally long; a kernel returns `FULL` if they are too short.
"""

from hybridtag.arrays import Array
from hybridtag.grammar import layout as at
from hybridtag.kernels import kernel

FULL = -2
LONGEST, SHORTEST, ALL = range(3)
BEGIN, FINISH = -1, -2  # the events around a traced path

NODE_COLUMNS, EDGE_COLUMNS, SPAN_COLUMNS = 7, 4, 5
_STATE, _POSITION, _SIBLING, _EDGES, _VALUE, _STATUS, _IS_ROOT = range(NODE_COLUMNS)
_ARC, _CHILD, _OTHER, _GAIN = range(EDGE_COLUMNS)
# What a search keeps between calls. `UNSETTLED` is the first start from which it read to the end of the text.
_NODE_COUNT, _EDGE_COUNT, _FARTHEST, _BEST, UNSETTLED = range(5)
_NEW, _EXPANDED, _SOLVED = range(3)
_WEIGHT_BITS = 37
_MAX_QUEUED = 64
_FAR = 1 << 25  # more than any position
_NO_ACTION = -3
_MIX = 0x2545F4914F6CDD1D


@kernel
def _next_match(
    arcs: Array,
    stages: Array,
    stage: int,
    bits: Array,
    units: Array,
    last: int,
    nodes: Array,
    edges: Array,
    stack: Array,
    usage: Array,
    position: int,
    earliest: int,
    shortest: int,
) -> int:
    """Search on from `position`, and return the first one from `earliest` where a match starts, or else `last`.

    The nodes where a match starts are its roots: the stage's start, or the state after a left context.
    """
    node_count, edge_count, farthest = usage[_NODE_COUNT], usage[_EDGE_COUNT], usage[_FARTHEST]
    guard_word, guard_bit = stages[stage, at.GUARD_WORD], stages[stage, at.GUARD_BIT]
    best = -1
    while True:
        if position > farthest or position >= last:
            for node in range(node_count):
                units[nodes[node, _POSITION], at.NODES] = -1
            node_count, edge_count, farthest = 0, 0, -1
            while position < last and not bits[position, guard_word] & guard_bit:
                position += 1
            if position >= last:
                break
        at_edge = bits[position, 0] & (1 << at.EDGE | 1 << at.HIDDEN) == 1 << at.EDGE
        depth = 0
        if at_edge and bits[position, guard_word] & guard_bit:
            root = _node(units, nodes, node_count, stages[stage, at.START], position)
            node_count += root == node_count
            nodes[root, _IS_ROOT] = 1
            stack[0], depth = root, 1
        while depth:
            node = stack[depth - 1]
            here = nodes[node, _POSITION]
            farthest = max(farthest, here)
            if nodes[node, _STATUS] == _NEW:
                nodes[node, _STATUS], nodes[node, _EDGES] = _EXPANDED, -1
                # The states behind mere conditions are expanded with this one. They queue at the stack's far end.
                below, unit, state, queued, served = depth, here, nodes[node, _STATE], 0, 0
                while unit >= 0:
                    arc = state
                    while arc >= 0:
                        word = bits[unit, arcs[arc, at.WORD]]
                        if not word & arcs[arc, at.REST]:
                            arc = arcs[arc, at.SKIP]
                            continue
                        taken, kind, argument = arc, arcs[arc, at.KIND], arcs[arc, at.ARGUMENT]
                        arc = arcs[arc, at.NEXT]
                        if not word & arcs[taken, at.BIT] or (kind != at.READ and unit != here):
                            continue
                        if max(node_count, edge_count, depth) + 3 + _MAX_QUEUED > len(stack):
                            return FULL
                        there = units[unit, at.END] + 0 if kind == at.READ else here
                        blocked = bits[there, 0] & 1 << at.HIDDEN != 0
                        if kind >= at.IF or kind == at.NOT_BEHIND:
                            tested = here - (kind == at.NOT_BEHIND)
                            passes = tested >= 0 and bits[tested, argument >> 6] >> (argument & 63) & 1 == 1
                            blocked = passes != (kind == at.IF)
                        elif kind == at.AHEAD or kind == at.NOT_AHEAD:
                            blocked = kind == at.AHEAD
                            if argument >= 0:
                                context = _node(units, nodes, node_count, argument, here)
                                node_count += context == node_count
                                if nodes[context, _STATUS] != _SOLVED:  # solve it, then come back
                                    nodes[node, _STATUS], stack[depth] = _NEW, context
                                    depth += 1
                                    continue
                                blocked ^= nodes[context, _VALUE] >= 0
                        if blocked:
                            continue
                        if (kind >= at.IF or kind == at.NOT_BEHIND) and queued < _MAX_QUEUED:
                            queued += 1
                            stack[len(stack) - queued] = arcs[taken, at.TARGET]
                            continue
                        child = -1
                        if kind != at.ACCEPT:
                            child = _node(units, nodes, node_count, arcs[taken, at.TARGET], there)
                            node_count += child == node_count
                            stack[depth] = child
                            depth += 1
                        if kind == at.LEFT:
                            nodes[child, _IS_ROOT] = 1
                        else:
                            edges[edge_count, _ARC], edges[edge_count, _CHILD] = taken, child
                            edges[edge_count, _OTHER], nodes[node, _EDGES] = nodes[node, _EDGES], edge_count
                            edge_count += 1
                    unit = units[unit, at.OTHER] + 0
                    if unit < 0 and served < queued:
                        served += 1
                        unit, state = here, stack[len(stack) - served]
                if depth > below:
                    continue
            if nodes[node, _STATUS] == _EXPANDED:
                edge = nodes[node, _EDGES]
                while edge >= 0:
                    child = edges[edge, _CHILD]
                    value = nodes[child, _VALUE] if child >= 0 else (_FAR - here if shortest else here) << _WEIGHT_BITS
                    if value >= 0:
                        value += arcs[edges[edge, _ARC], at.WEIGHT]
                    edges[edge, _GAIN] = value
                    nodes[node, _VALUE] = max(nodes[node, _VALUE], value)
                    edge = edges[edge, _OTHER]
                nodes[node, _STATUS] = _SOLVED
            depth -= 1
        if farthest >= last - 2:
            usage[UNSETTLED] = min(usage[UNSETTLED], position)
        node = units[position, at.NODES] + 0
        while node >= 0 and at_edge and position >= earliest:
            if nodes[node, _IS_ROOT]:
                best = max(best, nodes[node, _VALUE])
            node = nodes[node, _SIBLING]
        if best >= 0:
            break
        if node_count + 3 > len(stack):
            return FULL
        position += 1
    usage[_NODE_COUNT], usage[_EDGE_COUNT], usage[_FARTHEST], usage[_BEST] = node_count, edge_count, farthest, best
    return position


@kernel
def _node(units: Array, nodes: Array, fresh: int, state: int, position: int) -> int:
    """The node of this state and position, made in row `fresh` if there is none."""
    node = units[position, at.NODES] + 0
    while node >= 0:
        if nodes[node, _STATE] == state:
            return int(node)
        node = nodes[node, _SIBLING]
    nodes[fresh, _STATE], nodes[fresh, _POSITION], nodes[fresh, _SIBLING] = state, position, units[position, at.NODES]
    nodes[fresh, _VALUE], nodes[fresh, _STATUS], nodes[fresh, _IS_ROOT] = -1, _NEW, 0
    units[position, at.NODES] = fresh
    return fresh


@kernel
def label_spans(
    arcs: Array,
    stages: Array,
    label_bits: Array,
    bits: Array,
    units: Array,
    last: int,
    nodes: Array,
    edges: Array,
    stack: Array,
    spans: Array,
    found: Array,
) -> int:
    """Run a cascade, leftmost and longest. Fills `found`, int32 [3, room], with token bounds and labels, outer first.

    A row of `spans` is a start, an end, a label and the span inside with the same start; the last row is scratch
    space. Returns the count.
    """
    usage = spans[-1]
    usage[_NODE_COUNT], usage[_EDGE_COUNT], usage[_FARTHEST] = 0, 0, -1
    zero = usage[_NODE_COUNT]  # a literal 0 would compile `_next_match` a second time
    count = stage = zero
    while stage < len(stages):
        before = count
        position = earliest = zero
        while True:
            position = _next_match(
                arcs, stages, stage, bits, units, last, nodes, edges, stack, usage, position, earliest, zero
            )
            if position == FULL:
                return FULL
            if position == last:
                break
            node = units[position, at.NODES] + 0
            while not nodes[node, _IS_ROOT] or nodes[node, _VALUE] != usage[_BEST]:
                node = nodes[node, _SIBLING]
            depth, unlabelled, floor = 0, stages[stage, at.LABEL] >= 0, position
            earliest = usage[_BEST] >> _WEIGHT_BITS
            while node >= 0 or depth or unlabelled:
                kind, label, here = at.CLOSE, -1, earliest  # the end closes what is still open
                if node >= 0:
                    edge = nodes[node, _EDGES]
                    while edges[edge, _GAIN] != nodes[node, _VALUE]:
                        edge = edges[edge, _OTHER]
                    kind, label = arcs[edges[edge, _ARC], at.KIND], arcs[edges[edge, _ARC], at.ARGUMENT]
                    here, node = nodes[node, _POSITION], edges[edge, _CHILD]
                elif not depth:
                    label, unlabelled = stages[stage, at.LABEL], False
                if depth + 2 > len(stack) or count + 2 > len(spans):
                    return FULL
                if kind == at.OPEN:
                    stack[depth], stack[depth + 1] = max(here, floor), label
                    depth += 2
                elif kind == at.CLOSE:
                    start = position
                    if depth:
                        depth -= 2
                        start = stack[depth]
                        label = label if label >= 0 else stack[depth + 1]
                    # A span holds whole tokens, and stays in its sentence.
                    while not bits[start, 0] & 1 << at.EDGE:
                        start -= 1
                    start += bits[start, 0] >> at.BOUNDARY & 1
                    end = start
                    while (end < here or not bits[end, 0] & 1 << at.EDGE) and not bits[end, 0] & 1 << at.BOUNDARY:
                        end += 1
                    if label >= 0 and end > start:
                        spans[count, 0], spans[count, 1], spans[count, 2] = start, end, label
                        count, unlabelled, floor = count + 1, False, end
            position = position + 1 if stages[stage, at.HAS_LEFT] else earliest
        grew = False
        for span in range(before, count):  # inner spans come first
            start, end = spans[span, 0], spans[span, 1]
            grew |= units[start, at.SPANS] < 0 or units[start, at.END] != end
            spans[span, 3], units[start, at.SPANS] = units[start, at.SPANS], span
            units[start, at.END], units[start, at.OTHER] = end, -1
            for position in range(start, end):
                flags = bits[position, 0] & (1 << at.FLAGS) - 1
                for word in range(bits.shape[1]):
                    bits[position, word] = label_bits[spans[span, 2], word]
                bits[position, 0] |= flags | (position > start) << at.HIDDEN
        if not (grew and stages[stage, at.REPEATED]):
            stage += 1
    total = 0
    for position in range(last if count else 0):
        span = units[position, at.SPANS] + 0
        while span >= 0:
            found[0, total], found[1, total] = units[position, at.TOKEN], units[spans[span, 1], at.TOKEN]
            found[2, total] = spans[span, 2]
            total, span = total + 1, spans[span, 3]
    return total


@kernel
def trace_paths(
    arcs: Array,
    stages: Array,
    stage: int,
    bits: Array,
    units: Array,
    last: int,
    nodes: Array,
    edges: Array,
    stack: Array,
    policy: int,
    usage: Array,
    seen: Array,
    pending: Array,
    path: Array,
    events: Array,
) -> int:
    """Fill `events` with the paths of one stage that differ in extent or actions, and return how many rows that took.

    An event is an action, `BEGIN` or `FINISH`, and its position. `seen` is a zeroed hash table [2 ** n, 2] of the
    pairs of node and history met from the current start. `pending` is [room, 5] and `path` [room, 2].
    """
    count = position = reach = zero = usage[_NODE_COUNT]
    shortest = zero + (policy == SHORTEST)
    while True:
        position = _next_match(
            arcs, stages, stage, bits, units, last, nodes, edges, stack, usage, position, zero, shortest
        )
        if position == FULL:
            return FULL
        if position == last:
            return int(count)
        depth = visits = 0
        node = units[position, at.NODES] + 0
        while node >= 0 and (policy != LONGEST or usage[_BEST] >> _WEIGHT_BITS > reach):
            if nodes[node, _IS_ROOT] and nodes[node, _VALUE] >= (0 if policy == ALL else usage[_BEST]):
                pending[depth, 0], pending[depth, 1], pending[depth, 2] = node, 0, 0
                pending[depth, 3], pending[depth, 4] = BEGIN, position
                depth += 1
            node = nodes[node, _SIBLING]
        reach = max(reach, usage[_BEST] >> _WEIGHT_BITS)
        while depth:
            depth -= 1
            node, length, history, action = pending[depth, 0], pending[depth, 1], pending[depth, 2], pending[depth, 3]
            if action != _NO_ACTION:
                path[length, 0], path[length, 1] = action, pending[depth, 4]
                history = (history ^ history >> 29) * _MIX + (action << 32) + pending[depth, 4]
                length += 1
            key = ((history ^ history >> 29) * _MIX + node) * _MIX
            slot = key >> 32 & len(seen) - 1
            while seen[slot, 0] == position + 1 and seen[slot, 1] != key:
                slot = slot + 1 & len(seen) - 1
            if seen[slot, 0] == position + 1:
                continue
            seen[slot, 0], seen[slot, 1] = position + 1, key
            visits += 1
            if 2 * visits > len(seen) or count + length + 1 > len(events):
                return FULL
            edge = nodes[node, _EDGES] if node >= 0 else -1
            for step in range(length if node < 0 else 0):
                events[count, 0], events[count, 1] = path[step, 0], path[step, 1]
                count += 1
            while edge >= 0:
                if edges[edge, _GAIN] >= (0 if policy == ALL else nodes[node, _VALUE]):
                    if depth == len(pending):
                        return FULL
                    arc, child = edges[edge, _ARC], edges[edge, _CHILD]
                    acts = arcs[arc, at.KIND] == at.STEP
                    pending[depth, 0], pending[depth, 1], pending[depth, 2] = child, length, history
                    pending[depth, 3] = FINISH if child < 0 else arcs[arc, at.ARGUMENT] if acts else _NO_ACTION
                    pending[depth, 4] = nodes[node, _POSITION]
                    depth += 1
                edge = edges[edge, _OTHER]
        position += 1
