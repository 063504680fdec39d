"""The best dependency tree with exactly one root, projective or not, in quadratic time.

It is the algorithm of Chu, Liu and Edmonds, with Tarjan's growing path. Arcs from the root are left aside until
the cycles have been contracted to a single node, which then takes one of them (Gabow and Tarjan, 1984).
"""

from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.kernels import inlined, kernel


class ArcChart(NamedTuple):
    """Node 0 is the root, and the words count from 1. The nodes after them stand for contracted cycles."""

    scores: Array  # float32 [nodes, columns] of each word, or the root, as the node's head
    entries: Array  # int32 [nodes, columns] the member of a cycle that the arc from this head leads to
    heads: Array  # int32 [nodes]
    owners: Array  # int32 [nodes] the outermost cycle that holds a word, or else the word
    path: Array  # int32 [nodes] each node's head lies in the next
    marks: Array  # int32 [nodes]

    @classmethod
    def with_room(cls, words: int, columns: int) -> "ArcChart":
        """`columns` is more than `words`."""
        nodes = 2 * words + 1
        tables = np.zeros((nodes, columns), np.float32), np.empty((nodes, columns), np.int32)
        return cls(*tables, *np.zeros((4, nodes), np.int32))


@kernel
def find_tree(chart: ArcChart, words: int) -> None:
    """Fill `heads` from the words' `scores`, which stay as they are. A word's score for itself is not read."""
    for word in range(1, words + 1):
        chart.owners[word] = word
    if not _greedy_heads_make_a_tree(chart, words):
        last = _contract(chart, words)
        for cycle in range(last, words, -1):
            chart.heads[chart.entries[cycle, chart.heads[cycle]]] = chart.heads[cycle]


@inlined
def _best_word(chart: ArcChart, node: int, words: int) -> int:
    """The node's best head among the words outside it, or 0 if there is none."""
    best, top = 0, np.float32(0)
    for head in range(1, words + 1):
        if chart.owners[head] != node and (best == 0 or chart.scores[node, head] > top):
            best, top = head, chart.scores[node, head]
    return best


@inlined
def _greedy_heads_make_a_tree(chart: ArcChart, words: int) -> bool:
    heads, marks, roots = chart.heads, chart.marks, 0
    for word in range(1, words + 1):
        head = _best_word(chart, word, words)
        heads[word] = head if chart.scores[word, head] > chart.scores[word, 0] else 0
        roots += heads[word] == 0
        marks[word] = 0
    for word in range(1, words + 1):
        # A walk upwards that meets its own mark has gone round a cycle.
        at = word
        while at and not marks[at]:
            marks[at] = word
            at = heads[at]
        if at and marks[at] == word:
            return False
    return roots == 1


@inlined
def _contract(chart: ArcChart, words: int) -> int:
    """Follow best heads, and make a new node of each cycle. Returns the last node, which holds all the words."""
    scores, heads, path, on_path = chart.scores, chart.heads, chart.path, chart.marks
    on_path[: 2 * words] = 0
    node, last, length = 1, words, 0
    while True:
        heads[node] = _best_word(chart, node, words)
        if not heads[node]:
            return last
        path[length], on_path[node] = node, 1
        length += 1
        node = chart.owners[heads[node]]
        if not on_path[node]:
            continue
        last, first_member, member = last + 1, path[length - 1], 0
        while member != node:
            length -= 1
            member = path[length]
            on_path[member] = 0
            # An arc into the cycle is worth what it gains over the arc that it replaces.
            replaced = scores[member, heads[member]]
            for head in range(words + 1):
                if member == first_member or scores[member, head] - replaced > scores[last, head]:
                    scores[last, head], chart.entries[last, head] = scores[member, head] - replaced, member
                if head and chart.owners[head] == member:
                    chart.owners[head] = last
        node = last
