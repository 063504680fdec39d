"""The spans that become elements in TEI and HTML."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from hybridtag.core.arrays import Array, pick
from hybridtag.core.batch import Batch, Spans
from hybridtag.core.span_columns import some
from hybridtag.formats.writing.pieces import Column, Pieces, cells, choice
from hybridtag.text.escaping import escape_each

_Found = TypeVar("_Found")


class WrittenSpans(NamedTuple):
    """Entities, the spans around and inside them, and compounds: properly nested, outer first."""

    batch: Batch
    spans: Spans  # its names are those of the nested spans, and then those of the compounds

    @classmethod
    def of(cls, batch: Batch) -> "WrittenSpans":
        nested, compounds = batch.nested(), batch.compounds
        shifted = (compounds.starts, compounds.ends, compounds.labels + len(nested.names))
        starts, ends, labels = np.concatenate([nested[:3], shifted], axis=1)
        spans = Spans(starts, ends, labels, [*nested.names, *compounds.names])
        return cls(batch, some(spans, np.lexsort((-ends, starts))))

    def only(self, chosen: Array) -> "WrittenSpans":
        return WrittenSpans(self.batch, some(self.spans, chosen))

    def where(self, test: Callable[[str, bool], bool]) -> Array:
        """Which of them pass a test, given a label and whether that is a compound's."""
        return np.asarray(np.array(self._by_label(test), bool)[self.spans.labels])

    def label_column(self, render: Callable[[str, bool], str]) -> Column:
        return choice(self._by_label(render), self.spans.labels)

    def base_form_column(self, attribute: str) -> Column:
        base_forms = escape_each(self._by_layer(self.batch.base_forms), as_values=True)
        return cells(Pieces.of(base_forms, f' {attribute}="', '"'))

    def marker_column(self, render: Callable[[tuple[str, ...]], str]) -> Column:
        """A span of one word leaves the markers to that word."""
        rows = (self.spans.ends - self.spans.starts > 1).nonzero()[0]
        senses = self.only(rows)._by_layer(self.batch.span_senses)
        return cells([render(sense.markers) if sense.markers else "" for sense in senses], rows)

    @property
    def _nested_names(self) -> int:
        return len(self.spans.names) - len(self.batch.compounds.names)

    def _by_label(self, find: Callable[[str, bool], _Found]) -> list[_Found]:
        nested = self._nested_names
        return [find(name, number >= nested) for number, name in enumerate(self.spans.names)]

    def _by_layer(self, find: Callable[[Spans], list[_Found]]) -> list[_Found]:
        """What `find` gives for the nested spans and for the compounds, each under its own names."""
        names, is_compound = self._nested_names, self.spans.labels >= self._nested_names
        nested, compounds = some(self.spans, ~is_compound), some(self.spans, is_compound)
        found = find(nested._replace(names=nested.names[:names]))
        found += find(compounds._replace(labels=compounds.labels - names, names=compounds.names[names:]))
        return pick(found, is_compound.argsort(kind="stable").argsort())
