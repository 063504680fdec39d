"""A report as plain text."""

from collections.abc import Iterable, Sequence

from hybridtag.evaluation.display.tables import Table, comparison_table, error_tables, is_numeric, score_tables, show
from hybridtag.evaluation.report import Report

_MAX_PADDING = 60


def render(systems: Sequence[tuple[str, Report]], comparison: Report | None = None) -> str:
    """Each system's name and tables, then the tests between them."""
    parts = []
    for name, report in systems:
        parts += [f"== {show(name)}", *_texts(score_tables(report)), *_texts(error_tables(report, 10, 1))]
    if comparison:
        parts += ["== Comparison", *_texts([comparison_table(comparison)])]
    return "\n\n".join(parts) + "\n"


def _texts(tables: Iterable[Table]) -> list[str]:
    return [_text(table) for table in tables if table.rows]


def _text(table: Table) -> str:
    columns = []
    for index, heading in enumerate(table.header):
        cells = [heading, *(show(row[index]) for row in table.rows)]
        width = min(max(map(len, cells)), _MAX_PADDING)
        columns.append([cell.rjust(width) if is_numeric(table, index) else cell.ljust(width) for cell in cells])
    return "\n".join([show(table.title), *("  " + "  ".join(row).rstrip() for row in zip(*columns, strict=True))])
