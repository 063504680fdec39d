"""Entities as their whole document settles them: their type, base form and referent."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from hybridtag.core.arrays import Array
from hybridtag.core.batch import Mention, Spans
from hybridtag.core.span_columns import flat_places, some
from hybridtag.names.referents import Referents, Resolved, resolve


class Unsettled(NamedTuple):
    """Some of a document's mentions, each with what else its writer needs."""

    mentions: Sequence[Mention]
    rows: Sequence[Any]
    write: Callable[[Any, Resolved], str]  # a row, once its mention is settled

    def whole(self) -> bytes:
        """The output, if these are all the mentions of their document."""
        return _encoded([*map(self.write, self.rows, resolve(self.mentions))]) if self.rows else b""


class OpenDocument:
    """Writes the mentions of a document that comes in several batches, as soon as each is settled."""

    def __init__(self) -> None:
        self._referents, self._waiting = Referents(), deque[Any]()

    def feed(self, more: Unsettled, ends: bool) -> bytes:
        self._waiting += more.rows
        answers = self._referents.feed(more.mentions) + (self._referents.close() if ends else [])
        return _encoded([more.write(self._waiting.popleft(), answer) for answer in answers])


def split_nested(entities: Spans, nested: Spans) -> tuple[Array, Spans]:
    """Where each flat entity stands among the nested spans, which may add its subtype; and the other spans."""
    is_flat = flat_places(entities, nested) >= 0
    return is_flat.nonzero()[0], some(nested, ~is_flat)


def settled_label(label: str, kind: str) -> str:
    """A label such as `LOC.city` loses its subtype when the document gives it another type."""
    return label if label.partition(".")[0] == kind else kind


def _encoded(rows: list[str]) -> bytes:
    return "".join(rows).encode("utf-8", "replace")
