"""The matcher: a depth-first search that visits each pair of state and position once, so time is linear in the text.

A node is such a pair, with the value of the best way on from it: the end of the match, then its weight. Its edges
are the arcs that lead somewhere. The nodes where a match starts are its roots: the stage's start, or the state after
a left context. `label_spans` follows one best path from a root, and `trace_paths` all of them. Both return `FULL` if
their tables are too short, and the caller tries again with longer ones.

Most searches read two or three units, and recur. `label_spans` keeps their outcomes in a `Memo`, by what they read.
"""

from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, Fields, bounds
from hybridtag.core.kernels import inlined, kernel
from hybridtag.grammar import layout as at
from hybridtag.grammar.match.text_automaton import TextAutomaton

FULL = -2
LONGEST, SHORTEST, ALL = range(3)
BEGIN, FINISH = -1, -2  # the events around a traced path
_NO_ACTION = -3

# A node. `_SIBLING` is the next node at its position, and `_EDGES` is its first edge; -1 stands for none.
_NODE_COLUMNS = 8
_STATE, _POSITION, _SIBLING, _EDGES, _VALUE, _STATUS, _IS_ROOT, _SLOT = range(_NODE_COLUMNS)
_NEW, _EXPANDED, _SOLVED = range(3)
# A value is the match's end, shifted up past its weight. It is -1 if there is no match.
_WEIGHT_BITS = 37
_FAR = 1 << 25  # more than any position

# An edge. `_CHILD` is -1 where the match ends, `_OTHER` is the node's next edge, and `_GAIN` the value of this way on.
_EDGE_COLUMNS = 4
_ARC, _CHILD, _OTHER, _GAIN = range(_EDGE_COLUMNS)

# The counters of a search. `_FARTHEST` is the last position that it read, and `_BEST` the value of its latest match.
# `UNSETTLED` is the first start from which it read to the end of the text.
# `_OUTCOME` and `_KEY` are the latest start's in the memo.
_COUNTERS = 8
_NODE_COUNT, _EDGE_COUNT, _DEPTH, _FARTHEST, _BEST, UNSETTLED, _OUTCOME, _KEY = range(_COUNTERS)

# The outcome of a search that has read some positions: it is not known; it finds nothing; or it finds a match at its
# start and none after a left context. If that match is one span, the outcome is that of `_spanning`. If the search
# reads on, the outcome is `_READS_ON` plus the row of the tests that it may ask next.
_UNKNOWN, _FAILS, _MATCHES, _SPANS = range(4)
_MEMO_SIZE, _READS_ON = 1 << 16, 1 << 15  # the size is also the number of outcomes
_MEMO_DEPTH = 8  # positions
# The rows of a memo's tests: for the unit before a start, for any other, and for each stage's start. More are hashed.
_BEHIND, _ANYWHERE, _AT_START = range(3)
_HASHED_TESTS, _PROBES = 1 << 11, 8

# A labelled span of positions. `_INNER` is the next span inside it with the same start.
SPAN_COLUMNS = 4
_START, _END, _LABEL, _INNER = range(SPAN_COLUMNS)

# A branch that is still to be traced: its node, the length and hash of the path so far, and the event on the way in.
_BRANCH_COLUMNS = 5
_NODE, _LENGTH, _HISTORY, _ACTION, _PLACE = range(_BRANCH_COLUMNS)

_MAX_QUEUED = 64
_MIX = 0x2545F4914F6CDD1D


class MatcherTables(NamedTuple):
    """A compiled grammar. layout.py names the columns, and a state is the number of its first arc."""

    arcs: Array  # int64 [arcs, ARC_COLUMNS]
    stages: Array  # int64 [stages, STAGE_COLUMNS]


class Chart(NamedTuple):
    """The tables that a search works in."""

    nodes: Array  # int64 [room, _NODE_COLUMNS]
    edges: Array  # int64 [room, _EDGE_COLUMNS]
    stack: Array  # int64 [room]
    counters: Array  # int64 [_COUNTERS]
    slots: Array  # int32 [2 ** n] a hash table of nodes, never cleared: an entry counts if its node's `_SLOT` agrees


class Memo(NamedTuple):
    """A trie of searches, as a hash table. An entry is a key, with an outcome in place of the bits of its slot.

    A key takes in only the tests that the search could ask at each position, so that many texts have the same one.
    """

    entries: Array  # int64 [_MEMO_SIZE], or empty to remember nothing
    tests: Array  # int64 [rows, words] sets of tests, as bits; a free row is zero
    asked: Array  # int64 [arcs, words] at a state's first arc, the tests that may be asked before the next unit is read
    wanted: Array  # int64 [_MEMO_DEPTH, words] scratch space


class Trace(NamedTuple):
    """The tables of `trace_paths`. An event is an action, `BEGIN` or `FINISH`, and then its position."""

    visited: Array  # int64 [2 ** n, 2] a hash table: a match's start + 1, and the key of a node with its history
    branches: Array  # int64 [room, _BRANCH_COLUMNS]
    path: Array  # int64 [room, 2] the events of the current path
    events: Array  # int64 [room, 2] the events of all finished paths


def new_chart(room: int) -> Chart:
    nodes, edges = np.empty((room, _NODE_COLUMNS), np.int64), np.empty((room, _EDGE_COLUMNS), np.int64)
    slots = np.empty(2 << room.bit_length(), np.int32)
    return Chart(nodes, edges, np.empty(room, np.int64), np.empty(_COUNTERS, np.int64), slots)


def new_memo(automaton: MatcherTables, words: int) -> Memo:
    """`words` is the width of a row of bits."""
    arcs, starts = automaton.arcs, automaton.stages[:, at.START]
    kinds, arguments, is_last = arcs[:, at.KIND], arcs[:, at.ARGUMENT], arcs[:, at.NEXT] < 0
    firsts, states = np.append(0, np.flatnonzero(is_last) + 1)[:-1], bounds(is_last)[:-1]
    tests, own = (
        np.zeros((_AT_START + len(starts) + _HASHED_TESTS, words), np.int64),
        np.zeros((len(arcs), words), np.int64),
    )
    conditions = np.flatnonzero((kinds >= at.IF) | (kinds == at.NOT_BEHIND))
    own[conditions, arguments[conditions] >> 6] = 1 << (arguments[conditions] & 63)
    tests[_BEHIND] = tests[_ANYWHERE] = np.bitwise_or.reduce(own[kinds == at.NOT_BEHIND])
    tests[_ANYWHERE, 0] |= (1 << at.FLAGS) - 1
    own[np.arange(len(arcs)), arcs[:, at.WORD]] |= arcs[:, at.BIT]

    # A state also asks what those do that it reaches without reading, and what its right contexts ask first.
    steps = (kinds != at.READ) & (kinds != at.ACCEPT)
    looks = ((kinds == at.AHEAD) | (kinds == at.NOT_AHEAD)) & (arguments >= 0)
    sources = np.concatenate([states[steps], states[looks]])
    targets = states[np.concatenate([arcs[steps, at.TARGET], arguments[looks]])]
    asked = np.bitwise_or.reduceat(own, firsts) | tests[_ANYWHERE]
    while (lacking := (asked[targets] & ~asked[sources]).any(axis=1)).any():
        np.bitwise_or.at(asked, sources[lacking], asked[targets[lacking]])
    own[firsts] = asked
    tests[_AT_START + np.flatnonzero(starts >= 0)] = own[starts[starts >= 0]]
    return Memo(np.zeros(_MEMO_SIZE, np.int64), tests, own, np.empty((_MEMO_DEPTH, words), np.int64))


def new_trace(room: int) -> Trace:
    visited = np.zeros((1 << room.bit_length() - 3, 2), np.int64)
    branches, path, events = (np.empty((room, columns), np.int64) for columns in (_BRANCH_COLUMNS, 2, 2))
    return Trace(visited, branches, path, events)


# The search


@inlined
def _begin_search(lattice: TextAutomaton, chart: Chart) -> None:
    """Set the counters of a new chart."""
    counters = chart.counters
    counters[_NODE_COUNT], counters[_EDGE_COUNT], counters[_FARTHEST], counters[UNSETTLED] = 0, 0, -1, lattice.last


@inlined
def _next_match(
    automaton: MatcherTables,
    stage: int,
    lattice: TextAutomaton,
    chart: Chart,
    memo: Memo,
    position: int,
    earliest: int,
    shortest: bool,
) -> int:
    """Search on from `position`, and return the first one from `earliest` where a match starts, or else the last.

    The match's value is left in the counter `_BEST`, unless its `_OUTCOME` is a span. A stage's guard is a test that a
    match's first unit must pass.
    """
    (bits, units, last), counters, stages = lattice, chart.counters, automaton.stages
    guard_word, guard_bit = stages[stage, at.GUARD_WORD], stages[stage, at.GUARD_BIT]
    while True:
        if position > counters[_FARTHEST] or position >= last:
            _forget_nodes(units, chart)
            while position < last and not bits[position, guard_word] & guard_bit:
                position += 1
            if position >= last:
                return position
        at_edge = bits[position, 0] & (1 << at.EDGE | 1 << at.HIDDEN) == 1 << at.EDGE
        counters[_OUTCOME] = _UNKNOWN
        if at_edge and bits[position, guard_word] & guard_bit:
            outcome = _recall(memo, stage, lattice, position)
            is_wanted = outcome >= _MATCHES and position >= earliest
            if is_wanted and outcome >= _SPANS and _best_root(units, chart.nodes, position) < 0:
                counters[_OUTCOME] = outcome
                return position
            if is_wanted or outcome == _UNKNOWN:
                root = _node(units, chart, stages[stage, at.START], position)
                chart.nodes[root, _IS_ROOT] = 1
                if not _solve(automaton.arcs, lattice, chart, root, shortest):
                    return FULL
                if root == 0:
                    _remember(memo, stage, lattice, chart)
        if counters[_FARTHEST] >= last - 2:
            counters[UNSETTLED] = min(counters[UNSETTLED], position)
        best = _best_root(units, chart.nodes, position) if at_edge and position >= earliest else -1
        if best >= 0:
            counters[_BEST] = chart.nodes[best, _VALUE]
            return position
        if counters[_NODE_COUNT] + 3 > len(chart.stack):
            return FULL
        position += 1


@inlined
def _solve(arcs: Array, lattice: TextAutomaton, chart: Chart, root: int, shortest: bool) -> bool:
    """Find the value of `root` and of every node that it leads to. Return whether there was room."""
    nodes, _, stack, counters, _ = chart
    stack[0], counters[_DEPTH] = root, 1
    while counters[_DEPTH]:
        depth = counters[_DEPTH]
        node = stack[depth - 1]
        counters[_FARTHEST] = max(counters[_FARTHEST], nodes[node, _POSITION])
        if nodes[node, _STATUS] == _NEW:
            if not _expand(arcs, lattice, chart, node):
                return False
            if counters[_DEPTH] > depth:
                continue  # its children are solved first
        if nodes[node, _STATUS] == _EXPANDED:
            _evaluate(arcs, chart, node, shortest)
        counters[_DEPTH] = depth - 1
    return True


@inlined
def _expand(arcs: Array, lattice: TextAutomaton, chart: Chart, node: int) -> bool:
    """Try the node's arcs on each unit that starts at its position. Return whether there was room.

    The states behind mere conditions get no nodes. They queue at the stack's far end, and are expanded with this one.
    """
    (bits, units, _), (nodes, _, stack, counters, _) = lattice, chart
    nodes[node, _STATUS], nodes[node, _EDGES] = _EXPANDED, -1
    here = nodes[node, _POSITION]
    unit, state, queued, served = here, nodes[node, _STATE], 0, 0
    while unit >= 0:
        arc = _passing_arc(arcs, state, bits, unit, here)
        while arc >= 0:
            if max(counters[_NODE_COUNT], counters[_EDGE_COUNT], counters[_DEPTH]) + 3 + _MAX_QUEUED > len(stack):
                return False
            kind, argument = arcs[arc, at.KIND], arcs[arc, at.ARGUMENT]
            there = units[unit, at.END] if kind == at.READ else here
            if kind >= at.IF or kind == at.NOT_BEHIND:
                is_open = _condition_holds(bits, kind, argument, here)
                if is_open and queued < _MAX_QUEUED:
                    queued, is_open = queued + 1, False
                    stack[len(stack) - queued] = arcs[arc, at.TARGET]
            elif kind == at.AHEAD or kind == at.NOT_AHEAD:
                is_open = _context_holds(units, chart, node, kind, argument)
            else:
                is_open = not bits[there, 0] & 1 << at.HIDDEN
            if is_open:
                _follow_arc(arcs, arc, units, chart, node, there)
            arc = _passing_arc(arcs, arcs[arc, at.NEXT], bits, unit, here)
        unit = units[unit, at.OTHER]
        if unit < 0 and served < queued:
            served += 1
            unit, state = here, stack[len(stack) - served]
    return True


@inlined
def _passing_arc(arcs: Array, arc: int, bits: Array, unit: int, here: int) -> int:
    """Return the first arc from `arc` on whose test the unit passes, or -1. Only `READ` takes any but unit `here`."""
    while arc >= 0:
        word = bits[unit, arcs[arc, at.WORD]]
        if not word & arcs[arc, at.REST]:
            arc = arcs[arc, at.SKIP]
        elif word & arcs[arc, at.BIT] and (arcs[arc, at.KIND] == at.READ or unit == here):
            break
        else:
            arc = arcs[arc, at.NEXT]
    return arc


@inlined
def _condition_holds(bits: Array, kind: int, test: int, here: int) -> bool:
    """Decide a context of one token, which is the next for `IF` and `UNLESS`, and the previous for `NOT_BEHIND`."""
    unit = here - (kind == at.NOT_BEHIND)
    word, bit = test >> 6, test & 63  # a word of a row holds 64 tests
    passes: bool = unit >= 0 and bits[unit, word] >> bit & 1 == 1
    return passes == (kind == at.IF)


@inlined
def _context_holds(units: Array, chart: Chart, node: int, kind: int, state: int) -> bool:
    """Decide a right context that starts in `state`, which is -1 if it can never match.

    A context that is not solved yet goes on the stack, and `node` will be expanded again after it.
    """
    nodes, matches = chart.nodes, False
    if state >= 0:
        context = _node(units, chart, state, nodes[node, _POSITION])
        if nodes[context, _STATUS] != _SOLVED:
            nodes[node, _STATUS] = _NEW
            _push(chart, context)
            return False
        matches = nodes[context, _VALUE] >= 0
    return matches == (kind == at.AHEAD)


@inlined
def _follow_arc(arcs: Array, arc: int, units: Array, chart: Chart, node: int, there: int) -> None:
    """Put the arc's target at position `there` on the stack. It is `node`'s child, or a root after a left context."""
    nodes, edges, _, counters, _ = chart
    child = -1
    if arcs[arc, at.KIND] != at.ACCEPT:
        child = _node(units, chart, arcs[arc, at.TARGET], there)
        _push(chart, child)
    if arcs[arc, at.KIND] == at.LEFT:
        nodes[child, _IS_ROOT] = 1
    else:
        edge = counters[_EDGE_COUNT]
        edges[edge, _ARC], edges[edge, _CHILD], edges[edge, _OTHER] = arc, child, nodes[node, _EDGES]
        nodes[node, _EDGES], counters[_EDGE_COUNT] = edge, edge + 1


@inlined
def _evaluate(arcs: Array, chart: Chart, node: int, shortest: bool) -> None:
    """Give a node the best value among its edges. For the `shortest` match, ends count down from `_FAR`."""
    nodes, edges = chart.nodes, chart.edges
    here, edge = nodes[node, _POSITION], nodes[node, _EDGES]
    while edge >= 0:
        child = edges[edge, _CHILD]
        value = nodes[child, _VALUE] if child >= 0 else (_FAR - here if shortest else here) << _WEIGHT_BITS
        if value >= 0:
            value += arcs[edges[edge, _ARC], at.WEIGHT]
        edges[edge, _GAIN] = value
        nodes[node, _VALUE] = max(nodes[node, _VALUE], value)
        edge = edges[edge, _OTHER]
    nodes[node, _STATUS] = _SOLVED


@inlined
def _end_of(value: int) -> int:
    """Return the position where a longest match of this value ends."""
    return value >> _WEIGHT_BITS


@inlined
def _node(units: Array, chart: Chart, state: int, position: int) -> int:
    """Return the node of this state and position, and make it if there is none."""
    nodes, slots, first, count = chart.nodes, chart.slots, units[position, at.NODES], chart.counters[_NODE_COUNT]
    slot = ((state * _MIX + position) * _MIX >> 32) & len(slots) - 1
    while 0 <= slots[slot] < count and nodes[slots[slot], _SLOT] == slot:
        if nodes[slots[slot], _STATE] == state and nodes[slots[slot], _POSITION] == position:
            return np.int64(slots[slot])  # type: ignore[return-value]
        slot = slot + 1 & len(slots) - 1
    node: int = count
    slots[slot] = node
    nodes[node, _SLOT] = slot
    nodes[node, _STATE], nodes[node, _POSITION], nodes[node, _SIBLING] = state, position, first
    nodes[node, _VALUE], nodes[node, _STATUS], nodes[node, _IS_ROOT] = -1, _NEW, 0
    units[position, at.NODES], chart.counters[_NODE_COUNT] = node, node + 1
    return int(node)


@inlined
def _push(chart: Chart, node: int) -> None:
    """Put a node on the stack of those to solve."""
    depth = chart.counters[_DEPTH]
    chart.stack[depth], chart.counters[_DEPTH] = node, depth + 1


@inlined
def _best_root(units: Array, nodes: Array, position: int) -> int:
    """Return the root with the best match at this position, or -1 if none has a match. The lower state wins a tie."""
    node, best, value, state = units[position, at.NODES], -1, -1, -1
    while node >= 0:
        if nodes[node, _IS_ROOT] and nodes[node, _VALUE] + (nodes[node, _STATE] < state) > value:
            best, value, state = node, nodes[node, _VALUE], nodes[node, _STATE]
        node = nodes[node, _SIBLING]
    return best


@inlined
def _forget_nodes(units: Array, chart: Chart) -> None:
    """Empty the chart, once the search has passed all of its nodes."""
    counters = chart.counters
    for node in range(counters[_NODE_COUNT]):
        units[chart.nodes[node, _POSITION], at.NODES] = -1
    counters[_NODE_COUNT], counters[_EDGE_COUNT], counters[_FARTHEST] = 0, 0, -1


# The memo


@inlined
def _recall(memo: Memo, stage: int, lattice: TextAutomaton, start: int) -> int:
    """Return the outcome of an earlier search that read what this start has, or `_UNKNOWN`."""
    key, outcome = stage, _READS_ON + _BEHIND
    for position in range(start - 1, lattice.last + 1 if len(memo.entries) else -1):
        key = _read_on(key, memo.tests, outcome - _READS_ON, lattice, position)
        outcome = _entry(memo, key) if position >= start else _READS_ON + _AT_START + stage
        if outcome < _READS_ON:
            return outcome
    return _UNKNOWN


@inlined
def _remember(memo: Memo, stage: int, lattice: TextAutomaton, chart: Chart) -> None:
    """Enter the outcome of the chart's only search, unless it is too long or has a match after a left context."""
    nodes, counters, tests, wanted = chart.nodes, chart.counters, memo.tests, memo.wanted
    start, end = nodes[0, _POSITION], counters[_FARTHEST] + 1
    if not len(memo.entries) or end - start > _MEMO_DEPTH:
        return
    for depth in range(end - start):
        for word in range(tests.shape[1]):
            wanted[depth, word] = tests[_ANYWHERE, word]
    for node in range(1, counters[_NODE_COUNT]):
        if nodes[node, _IS_ROOT] and nodes[node, _VALUE] >= 0:
            return
        _unite(wanted[nodes[node, _POSITION] - start], memo.asked[nodes[node, _STATE]])
    key, row = stage, _BEHIND
    for position in range(start - 1, end):
        key = _read_on(key, tests, row, lattice, position)
        row = _AT_START + stage
        if position >= start and position < end - 1:
            # A right context can make the next tests depend on later units, so those of earlier searches stay.
            _unite(wanted[position + 1 - start], tests[max(_entry(memo, key) - _READS_ON, _ANYWHERE)])
            row = _row_of(tests, wanted[position + 1 - start])
            if row < 0:
                return
            _enter(memo, key, _READS_ON + row)
    counters[_KEY], counters[_OUTCOME] = key, _MATCHES if nodes[0, _VALUE] >= 0 else _FAILS
    _enter(memo, key, counters[_OUTCOME])


@inlined
def _unite(tests: Array, more: Array) -> None:
    """Add `more` to a set of `tests` [words]."""
    for word in range(len(tests)):
        tests[word] |= more[word]


@inlined
def _row_of(tests: Array, wanted: Array) -> int:
    """Return the row of `tests` with this set, which is entered if it is new; or -1 if there is no room for it."""
    key = 0
    for word in wanted:
        key = _mix(key + word)
    for probe in range(_PROBES):
        row, differs = len(tests) - 1 - ((key >> 32) + probe & _HASHED_TESTS - 1), 0
        if not tests[row, 0]:
            _unite(tests[row], wanted)
        for word in range(len(wanted)):
            differs |= tests[row, word] ^ wanted[word]
        if not differs and row < _READS_ON:
            return row
    return -1


@inlined
def _entry(memo: Memo, key: int) -> int:
    """Return the outcome that the memo has for a key."""
    outcome: int = memo.entries[np.uint32(key & _MEMO_SIZE - 1)] ^ key & -_MEMO_SIZE
    return outcome if 0 <= outcome < _MEMO_SIZE else _UNKNOWN


@inlined
def _enter(memo: Memo, key: int, outcome: int) -> None:
    """Put an outcome in the memo, over whatever has its slot."""
    memo.entries[key & _MEMO_SIZE - 1] = key & -_MEMO_SIZE | outcome


@inlined
def _read_on(key: int, tests: Array, row: int, lattice: TextAutomaton, position: int) -> int:
    """Add to a key all that a search learns at a position, if it asks the tests in one row of `tests`."""
    (bits, units, _), unit, is_read = lattice, position, row != _BEHIND
    while unit >= 0:
        total = row
        for word in range(tests.shape[1]):
            total += _mix(_mix((bits[np.uint32(unit), word] & tests[np.uint32(row), word]) + word))
        end = units[np.uint32(unit), at.END]
        hidden = unit != position and bits[end, 0] & 1 << at.HIDDEN > 0
        key = _mix(_mix(key + 1) + total + ((2 * (end - position) + hidden) * is_read << 16))
        key ^= key >> 32 & 0xFFFFFFFF
        unit = units[np.uint32(unit), at.OTHER] if is_read else -1
    return key


@inlined
def _spanning(label: int, length: int) -> int:
    """Return the outcome of a match that is one span."""
    return _SPANS + label * _MEMO_DEPTH + length


# One best path, for the tagger


@kernel
def label_spans(
    grammar: Fields, label_bits: Array, known: Fields, text: Fields, tables: Fields, spans: Array, found: Array
) -> int:
    """Run a cascade, leftmost and longest, and return how many labelled spans it found.

    `found` [3, room] gets their first tokens, end tokens and labels, outer spans first. `label_bits` [labels, words]
    has the tests that a span passes in later stages. `spans` [room, SPAN_COLUMNS] is scratch space.
    """
    automaton, lattice, chart, memo = MatcherTables(*grammar), TextAutomaton(*text), Chart(*tables), Memo(*known)
    _begin_search(lattice, chart)
    count = stage = 0
    while stage < len(automaton.stages):
        before, position, earliest = count, 0, 0
        while True:
            position = _next_match(automaton, stage, lattice, chart, memo, position, earliest, False)
            if position == FULL:
                return FULL
            if position == lattice.last:
                break
            count = _add_spans(automaton, stage, lattice, chart, memo, position, spans, count)
            if count == FULL:
                return FULL
            earliest = _end_of(chart.counters[_BEST])
            position = position + 1 if automaton.stages[stage, at.HAS_LEFT] else earliest
        grew = _make_units(lattice, label_bits, spans, before, count)
        if not (grew and automaton.stages[stage, at.REPEATED]):
            stage += 1
    return _list_spans(lattice, spans, found) if count else 0


@inlined
def _add_spans(
    automaton: MatcherTables, stage: int, lattice: TextAutomaton, chart: Chart, memo: Memo,
    position: int, spans: Array, count: int,
) -> int:  # fmt: skip
    """Like `_label_match`, for a match from the chart or from the memo. If it is one span, the memo keeps that."""
    counters = chart.counters
    if count == len(spans):
        return FULL
    if counters[_OUTCOME] >= _SPANS:
        label, length = divmod(counters[_OUTCOME] - _SPANS, _MEMO_DEPTH)
        spans[count, _START], spans[count, _END], spans[count, _LABEL] = position, position + length, label
        counters[_BEST] = position + length << _WEIGHT_BITS
        return count + 1
    after, end = _label_match(automaton, stage, lattice, chart, position, spans, count), _end_of(counters[_BEST])
    if after == count + 1 and counters[_OUTCOME] == _MATCHES:
        outcome = _spanning(spans[count, _LABEL], end - position)
        if spans[count, _START] == position and spans[count, _END] == end and outcome < _READS_ON:
            _enter(memo, counters[_KEY], outcome)
    return after


@inlined
def _label_match(
    automaton: MatcherTables, stage: int, lattice: TextAutomaton, chart: Chart, position: int, spans: Array, count: int
) -> int:
    """Add to the `count` rows of `spans` those on the best path from `position`, and return the new count or `FULL`.

    The stack holds the start and label of each open span. A match without labels gets the stage's, if that has one.
    """
    (arcs, stages), (nodes, edges, stack, counters, _) = automaton, chart
    node = _best_root(lattice.units, nodes, position)
    depth, unlabelled, floor = 0, stages[stage, at.LABEL] >= 0, position
    while node >= 0 or depth or unlabelled:
        kind, label, here = at.CLOSE, -1, _end_of(counters[_BEST])  # the end closes what is still open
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
                start, label = stack[depth], label if label >= 0 else stack[depth + 1]
            start, end = _whole_tokens(lattice.bits, start, here)
            if label >= 0 and end > start:
                spans[count, _START], spans[count, _END], spans[count, _LABEL] = start, end, label
                count, unlabelled, floor = count + 1, False, end
    return count


@inlined
def _whole_tokens(bits: Array, start: int, stop: int) -> tuple[int, int]:
    """Widen a span of positions to whole tokens, and cut it off at the end of its sentence."""
    while not bits[start, 0] & 1 << at.EDGE:
        start -= 1
    start += bits[start, 0] >> at.BOUNDARY & 1
    end = start
    while (end < stop or not bits[end, 0] & 1 << at.EDGE) and not bits[end, 0] & 1 << at.BOUNDARY:
        end += 1
    return start, end


@inlined
def _make_units(lattice: TextAutomaton, label_bits: Array, spans: Array, first: int, count: int) -> bool:
    """Turn each of the rows `first` to `count` of `spans` into one unit, which hides those inside it.

    Inner spans come first. Return whether any span covers new ground.
    """
    (bits, units, _), grew = lattice, False
    for span in range(first, count):
        start, end = spans[span, _START], spans[span, _END]
        grew |= units[start, at.SPANS] < 0 or units[start, at.END] != end
        spans[span, _INNER], units[start, at.SPANS] = units[start, at.SPANS], span
        units[start, at.END], units[start, at.OTHER] = end, -1
        for position in range(start, end):
            flags = bits[position, 0] & (1 << at.FLAGS) - 1
            for word in range(bits.shape[1]):
                bits[position, word] = label_bits[spans[span, _LABEL], word]
            bits[position, 0] |= flags | (position > start) << at.HIDDEN
    return grew


@inlined
def _list_spans(lattice: TextAutomaton, spans: Array, found: Array) -> int:
    """Fill `found` [3, room] with the spans' first tokens, end tokens and labels, in order. Return their number."""
    units, count = lattice.units, 0
    for position in range(lattice.last):
        span = units[position, at.SPANS]
        while span >= 0:
            found[0, count], found[1, count] = units[position, at.TOKEN], units[spans[span, _END], at.TOKEN]
            found[2, count] = spans[span, _LABEL]
            count, span = count + 1, spans[span, _INNER]
    return count


# All paths, for `locate`


@kernel
def trace_paths(grammar: Fields, stage: int, policy: int, text: Fields, tables: Fields, paths: Fields) -> int:
    """Fill the trace's `events` with a stage's paths that differ in extent or actions. Return how many rows it took."""
    automaton, lattice, chart, trace = MatcherTables(*grammar), TextAutomaton(*text), Chart(*tables), Trace(*paths)
    _begin_search(lattice, chart)
    count = position = reach = 0
    memo = Memo(chart.stack[:0], trace.path, trace.path, trace.path)  # one that remembers nothing
    while True:
        position = _next_match(automaton, stage, lattice, chart, memo, position, 0, policy == SHORTEST)
        if position == FULL:
            return FULL
        if position == lattice.last:
            return count
        end = _end_of(chart.counters[_BEST])
        if policy != LONGEST or end > reach:
            depth = _branch_at_roots(lattice.units, chart, trace.branches, position, policy)
            count = _trace_match(automaton.arcs, chart, trace, position, policy, depth, count)
            if count == FULL:
                return FULL
        reach = max(reach, end)
        position += 1


@inlined
def _branch_at_roots(units: Array, chart: Chart, branches: Array, position: int, policy: int) -> int:
    """Start a branch at each root of this position that the policy keeps, and return their number."""
    nodes, node, depth = chart.nodes, units[position, at.NODES], 0
    while node >= 0:
        if nodes[node, _IS_ROOT] and nodes[node, _VALUE] >= (0 if policy == ALL else chart.counters[_BEST]):
            _set_branch(branches[depth], node, 0, 0, BEGIN, position)
            depth += 1
        node = nodes[node, _SIBLING]
    return depth


@inlined
def _trace_match(arcs: Array, chart: Chart, trace: Trace, start: int, policy: int, depth: int, count: int) -> int:
    """Follow the first `depth` branches to their ends. Add their paths to the `count` events, and return the new count.

    Two paths that reach a node with the same actions would go on alike, so only the first is followed.
    """
    (nodes, edges), (visited, branches, path, events), visits = (chart.nodes, chart.edges), trace, 0
    while depth:
        depth -= 1
        branch = branches[depth]
        node, length, history = branch[_NODE], branch[_LENGTH], branch[_HISTORY]
        if branch[_ACTION] != _NO_ACTION:
            path[length, 0], path[length, 1] = branch[_ACTION], branch[_PLACE]
            history, length = _mix(history) + (branch[_ACTION] << 32) + branch[_PLACE], length + 1
        if not _is_first_visit(visited, start, (_mix(history) + node) * _MIX):
            continue
        visits += 1
        if 2 * visits > len(visited) or count + length + 1 > len(events):
            return FULL
        for step in range(length if node < 0 else 0):
            events[count, 0], events[count, 1] = path[step, 0], path[step, 1]
            count += 1
        edge = nodes[node, _EDGES] if node >= 0 else -1
        while edge >= 0:
            if edges[edge, _GAIN] >= (0 if policy == ALL else nodes[node, _VALUE]):
                if depth == len(branches):
                    return FULL
                arc, child = arcs[edges[edge, _ARC]], edges[edge, _CHILD]
                action = FINISH if child < 0 else arc[at.ARGUMENT] if arc[at.KIND] == at.STEP else _NO_ACTION
                _set_branch(branches[depth], child, length, history, action, nodes[node, _POSITION])
                depth += 1
            edge = edges[edge, _OTHER]
    return count


@inlined
def _set_branch(branch: Array, node: int, length: int, history: int, action: int, place: int) -> None:
    """Fill one row of a trace's `branches`."""
    branch[_NODE], branch[_LENGTH], branch[_HISTORY] = node, length, history
    branch[_ACTION], branch[_PLACE] = action, place


@inlined
def _mix(key: int) -> int:
    """Scramble a hash, before more is added to it."""
    return (key ^ key >> 29) * _MIX


@inlined
def _is_first_visit(visited: Array, start: int, key: int) -> bool:
    """Enter a key in the hash table, and return whether it is new. The slots of earlier starts count as free."""
    slot = key >> 32 & len(visited) - 1
    while visited[slot, 0] == start + 1:
        if visited[slot, 1] == key:
            return False
        slot = slot + 1 & len(visited) - 1
    visited[slot, 0], visited[slot, 1] = start + 1, key
    return True
