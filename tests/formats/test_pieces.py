import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hybridtag.formats.writing.pieces import Column, Pieces, join, numbers

ROWS = 6
CELLS = st.lists(st.tuples(st.integers(0, ROWS - 1), st.text(max_size=40)), max_size=8)


@given(st.lists(CELLS, max_size=4), st.text(max_size=2), st.text(max_size=2))
def test_a_row_is_its_cells_in_order_whatever_their_lengths(table, lead, end):
    columns = [
        Column(Pieces.of([text for _, text in cells], lead, end), np.arange(len(cells)), [row for row, _ in cells])
        for cells in table
    ]
    expected = [
        "".join(lead + text + end for cells in table for own, text in cells if own == row) for row in range(ROWS)
    ]
    joined = join(ROWS, columns)
    assert [joined.piece(row).decode() for row in range(ROWS)] == expected
    assert joined.view() == "".join(expected).encode()


@given(st.lists(st.integers(0, 2**63 - 1)))
def test_numbers_are_written_in_decimal(values):
    joined = join(len(values), [numbers(np.array(values, np.int64))])
    assert [joined.piece(row).decode() for row in range(len(values))] == [*map(str, values)]
