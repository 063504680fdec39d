"""A report as one HTML page, with no scripts and no outside files."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from html import escape

from hybridtag.evaluation.display.tables import (
    Table,
    TableCell,
    comparison_table,
    error_tables,
    is_numeric,
    score_tables,
    show,
)
from hybridtag.evaluation.report import Report
from hybridtag.evaluation.side import ErrorContext

_MAX_LABELS = 20
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1d232a; background: #fff; max-width: 76rem; margin: 2rem auto;
  padding: 0 1rem }
h1, h2 { overflow-wrap: anywhere }
h2 { border-bottom: 2px solid #1d232a; margin-top: 2.5rem }
.tables { display: flex; flex-wrap: wrap; gap: 1.5rem 3rem; align-items: flex-start; margin-bottom: 2rem }
.tables > div { max-width: 100%; overflow-x: auto }
table { border-collapse: collapse }
caption { font-weight: 600; text-align: left; padding: .3rem 0 }
th, td { padding: .15rem .6rem; text-align: left; vertical-align: top }
thead th { color: #56616d; font-weight: 500 }
tbody tr { border-top: 1px solid #e1e5e9 }
tbody tr.more { border: 0 }
.number, .matrix td { text-align: right; font-variant-numeric: tabular-nums }
.matrix thead th { writing-mode: vertical-rl; rotate: 180deg; vertical-align: middle }
.matrix tbody th { font-weight: 400 }
.matrix td { min-width: 1.6rem; padding: .15rem .35rem }
.right { background: #e8f1e8; color: #56616d }
mark { background: #ffe08a; padding: 0 .15em }
"""


def render(gold_name: str, systems: Sequence[tuple[str, Report]], comparison: Report | None = None) -> str:
    title = _text(f"Evaluation against {gold_name}")
    parts = [
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
        f'<meta name="viewport" content="width=device-width"><title>{title}</title><style>{_STYLE}</style>',
        f"</head><body><h1>{title}</h1>",
    ]
    if comparison:
        names = _text(f"First: {systems[0][0]}. Second: {systems[1][0]}.")
        parts += [f"<h2>Comparison</h2><p>{names}</p>", _tables([comparison_table(comparison)])]
    for name, report in systems:
        matrices = (_matrix(*each) for each in report.get("confusion_matrices", {}).items())
        parts += [
            f"<h2>{_text(name)}</h2>",
            _tables(score_tables(report)),
            _row(matrices),
            _tables(error_tables(report)),
        ]
    return "\n".join([*parts, "</body></html>\n"])


def _text(cell: TableCell) -> str:
    if isinstance(cell, ErrorContext):
        return f"{_text(cell.left)} <mark>{_text(cell.text)}</mark> {_text(cell.right)}"
    return escape(show(cell))


def _row(tables: Iterable[str]) -> str:
    return '<div class="tables">' + "\n".join(f"<div>{table}</div>" for table in tables) + "</div>"


def _tables(tables: Iterable[Table]) -> str:
    return _row(_table(table) for table in tables if table.rows)


def _table(table: Table) -> str:
    classes = [' class="number"' if is_numeric(table, column) else "" for column in range(len(table.header))]

    def cells(tag: str, row: Sequence[TableCell]) -> str:
        return "".join(f"<{tag}{kind}>{_text(cell)}</{tag}>" for kind, cell in zip(classes, row, strict=True))

    rows = [('<tr class="more">' if row[0] is None else "<tr>") + cells("td", row) + "</tr>" for row in table.rows]
    return _frame("", table.title, cells("th", table.header), rows)


def _frame(kind: str, title: str, header: str, rows: list[str]) -> str:
    body = "\n".join(rows)
    return (
        f"<table{kind}><caption>{_text(title)}</caption><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table>"
    )


def _matrix(name: str, matrix: Mapping[str, Mapping[str, int]]) -> str:
    """A heat map of the commonest values: the redder a cell, the more errors."""
    totals = Counter({gold: sum(row.values()) for gold, row in matrix.items()})
    golds = [label for label, _ in totals.most_common(_MAX_LABELS)]
    labels = list(dict.fromkeys([*golds, *(label for gold in golds for label in matrix[gold])]))[: _MAX_LABELS + 2]
    worst = max((count for gold in golds for label, count in matrix[gold].items() if label != gold), default=1)

    def cell(gold: str, predicted: str) -> str:
        count = matrix[gold].get(predicted, 0)
        if gold == predicted:
            return f'<td class="right">{count:,}</td>'
        heat = 0.75 * math.sqrt(count / worst)
        return f'<td style="background: rgb(226 74 51 / {heat:.2f})">{count:,}</td>' if count else "<td></td>"

    header = "<td></td>" + "".join(f"<th>{_text(label)}</th>" for label in labels)
    rows = [f"<tr><th>{_text(gold)}</th>{''.join(cell(gold, label) for label in labels)}</tr>" for gold in golds]
    return _frame(' class="matrix"', f"{name}: gold in rows, predicted in columns", header, rows)
