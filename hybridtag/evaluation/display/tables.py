"""A report laid out as tables, which the terminal and the HTML page both show."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from hybridtag.evaluation.report import Report
from hybridtag.evaluation.side import ErrorContext

TableCell = str | int | float | ErrorContext | None

_NAMES = {
    **{name: name.upper() for name in ("msd", "upos", "feats", "seg", "tag", "uas", "las")},
    "lemma": "Lemma",
    "lemma_without_adjectives": "Lemma, no adjectives",
    "entities": "Entities",
    "compounds": "Compounds",
}
_ACCURACY = {"Accuracy": "accuracy", "Right": "correct", "Of": "total"}
_F_SCORE = {
    "P": "precision",
    "R": "recall",
    "F1": "f1",
    "95% interval": "interval",
    "Gold": "gold",
    "Found": "predicted",
}
_UNKNOWN = {"global": "any", "corpus": "unknown to corpus", "lexicon": "unknown to lexicon", "both": "unknown to both"}


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[TableCell]]


def show(cell: TableCell) -> str:
    """A cell as plain text. Control characters in the user's text are made harmless."""
    if isinstance(cell, ErrorContext):
        cell = f"{cell.left} [{cell.text}] {cell.right}".strip()
    if isinstance(cell, str):
        return "".join(character if character.isprintable() else "\ufffd" for character in cell)
    return "" if cell is None else f"{cell:,}" if isinstance(cell, int) else f"{cell:.2f}"


def is_numeric(table: Table, column: int) -> bool:
    return any(isinstance(row[column], int | float) for row in table.rows)


def _table(title: str, columns: dict[str, str], scores: Mapping[str, Any]) -> Table:
    """One row for each score, without the columns that none of them has."""
    scores = {name: score for name, score in scores.items() if score}
    columns = {heading: field for heading, field in columns.items() if any(field in s for s in scores.values())}
    rows = [[name, *(_cell(score.get(field)) for field in columns.values())] for name, score in scores.items()]
    return Table(title, ["", *columns], rows)


def _cell(value: Any) -> Any:
    return f"{value[0]:.1f} to {value[1]:.1f}" if isinstance(value, list) else value


def _named(scores: Mapping[str, Any]) -> dict[str, Any]:
    return {_NAMES[name]: score for name, score in scores.items() if name in _NAMES}


def score_tables(report: Report) -> Iterator[Table]:
    yield _table("Words", _ACCURACY, _named(report.get("accuracy", {})))
    yield _table("Trees", _F_SCORE, _named(report.get("trees", {})))
    entities, compounds, units = (report.get(name, {}) for name in ("entities", "compounds", "units"))
    yield _table(
        "Entities: exact span and type",
        _F_SCORE,
        {
            "PER, LOC, ORG" if {"PER", "LOC", "ORG"} & set(entities.get("by_type", ())) else "All": entities,
            "without @mentions": entities.get("without_mentions"),
            **entities.get("by_type", {}),
        },
    )
    overlap = {"Recall": "accuracy", "Overlapped": "correct", "Of": "total"}
    yield _table("Gold spans that a predicted time or amount overlaps", overlap, entities.get("overlap", {}))
    rows = {"Span": compounds, "Span and POS": compounds.get("with_pos"), **compounds.get("by_type", {})}
    yield _table("Compounds", _F_SCORE, rows)
    yield _table(f"Lexical units: {', '.join(['words', *units.get('layers', [])])}", _F_SCORE, _named(units))
    yield _table("Segmentation", _F_SCORE, {"Tokens": report["tokens"], "Sentences": report["sentences"]})
    unknown = {
        f"{'Units' if kind == 'all' else 'Multiword'}, {_UNKNOWN[source]}": score
        for kind, scores in units.get("unknown", {}).items()
        for source, score in scores.items()
    }
    yield _table("Units by length and familiarity", {"Coverage": "coverage"} | _F_SCORE, unknown)
    familiarity = report.get("by_familiarity", {})
    rows = {f"{_NAMES[layer]}, {name}": score for layer, each in familiarity.items() for name, score in each.items()}
    yield _table("Words known and unknown to the training corpus", _ACCURACY, rows)
    yield _table("Tags by gold part of speech", _ACCURACY, report.get("by_pos", {}))
    yield _table("Attributes", _ACCURACY, report.get("by_attribute", {}))
    yield _table("Relations: head and label", _F_SCORE, report.get("trees", {}).get("by_relation", {}))
    if calibration := report.get("calibration"):
        rows = {f"from {row['from']}": row for row in calibration["bins"]}
        title = f"Confidence: expected calibration error {calibration['error']:.2f}"
        yield _table(title, {"Confidence": "confidence"} | _ACCURACY, rows)


def error_tables(report: Report, pairs: int | None = None, examples: int | None = None) -> Iterator[Table]:
    """At most so many confusion pairs, and so many examples of each pair and class."""
    for layer, confusions in report.get("confusions", {}).items():
        rows: list[list[TableCell]] = []
        for pair in confusions[:pairs]:
            head: list[TableCell] = [pair["gold"], pair["predicted"], pair["count"]]
            rows += _grouped(head, [_place(example) for example in pair["examples"][:examples]], 2)
        yield Table(f"Commonest {layer} errors", ["Gold", "Predicted", "Count", "Sentence", "Example"], rows)
    rows = []
    for name, errors in report.get("units", {}).get("errors", {}).items():
        shown = [[*_place(each), each["gold"], each["predicted"]] for each in errors["examples"][:examples]]
        rows += _grouped([name, errors["count"]], shown, 4)
    yield Table("Unit errors by class", ["Class", "Count", "Sentence", "Example", "Gold", "Predicted"], rows)


def _place(example: Mapping[str, Any]) -> list[TableCell]:
    return [example["sentence"], ErrorContext(*(example[field] for field in ErrorContext._fields))]


def _grouped(head: list[TableCell], examples: list[list[TableCell]], width: int) -> list[list[TableCell]]:
    """The head stands beside the first example only."""
    blank: list[TableCell] = [None] * len(head)
    first, *others = examples or [[None] * width]
    return [[*head, *first], *([*blank, *cells] for cells in others)]


def comparison_table(comparison: Report) -> Table:
    columns = {"First": "first", "Second": "second", "Only first": "only_first", "Only second": "only_second"}
    columns |= {"McNemar p": "mcnemar_p", "χ²": "chi_squared", "χ² p": "chi_squared_p"}
    rows = {
        name: test
        | {
            field: f"{test[field]:.2g}" if test[field] >= 1e-300 else "<1e-300"
            for field in ("mcnemar_p", "chi_squared_p")
        }
        for name, test in _named(comparison).items()
    }
    return _table("Gold words and units that each system gets right", columns, rows)
