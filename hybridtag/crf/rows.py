"""Summing picked rows of a large table, which is most of the work of scoring."""

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.kernels import kernel
from hybridtag.core.lanes import LANES, add_times, load, store


@kernel
def add_rows(rows: Array, picks: Array, sums: Array, group: int) -> None:
    """`sums[i, group] += rows[picks[j, i]]` for every j; a pick of -1 adds nothing. Both tables are C-contiguous.

    No branch depends on a pick, so the processor waits for many rows at once.
    """
    items, groups, width = sums.shape
    whole = width - width % LANES
    for column in range(0, whole, LANES):
        for item in range(items):
            place = (item * groups + group) * width + column
            total = load(sums, place)
            for index in range(len(picks)):
                pick = picks[index, item]
                total = add_times(total, load(rows, max(pick, 0) * width + column), pick >= 0)
            store(sums, place, total)
    for item in range(items if whole < width else 0):
        for pick in picks[:, item]:
            for rest in range(np.uint32(whole), np.uint32(width if pick >= 0 else 0)):
                sums[item, group, rest] += rows[pick, rest]
