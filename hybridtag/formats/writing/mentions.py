"""Entities as their whole document settles them: their type, base form and referent."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from hybridtag.core.arrays import Array
from hybridtag.core.batch import Mention, Spans
from hybridtag.core.span_columns import flat_places, some
from hybridtag.names.referents import Referents, Resolved, resolve

WriteRows = Callable[[Sequence[Any], Sequence[Resolved]], str]  # some rows, once their mentions are settled


class Unsettled(NamedTuple):
    """Some of a document's mentions, each with what else its writer needs."""

    mentions: Sequence[Mention]
    rows: Sequence[Any]
    write: WriteRows

    def whole(self) -> str:
        """The output, if these are all the mentions of their document."""
        return self.write(self.rows, resolve(self.mentions)) if self.rows else ""


class OpenDocument:
    """Writes the mentions of a document that comes in several batches, as soon as each is settled."""

    def __init__(self) -> None:
        self._referents, self._waiting = Referents(), list[Any]()

    def feed(self, more: Unsettled, ends: bool) -> bytes:
        self._waiting += more.rows
        answers = self._referents.feed(more.mentions) + (self._referents.close() if ends else [])
        rows, self._waiting = self._waiting[: len(answers)], self._waiting[len(answers) :]
        return more.write(rows, answers).encode("utf-8", "replace")


def split_nested(entities: Spans, nested: Spans) -> tuple[Array, Spans]:
    """Where each flat entity stands among the nested spans, which may add its subtype; and the other spans."""
    is_flat = flat_places(entities, nested) >= 0
    return is_flat.nonzero()[0], some(nested, ~is_flat)


def settled_label(label: str, kind: str) -> str:
    """A label such as `LOC.city` loses its subtype when the document gives it another type."""
    return label if label.partition(".")[0] == kind else kind
