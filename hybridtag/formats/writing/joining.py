"""The one step of writing that needs the order of batches: numbering sentences, and finishing long documents."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import IO, NamedTuple

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.formats.writing.mentions import OpenDocument, Unsettled
from hybridtag.formats.writing.pieces import Pieces, cells, join, numbers

_HELD_IN_MEMORY = 1 << 20


class Draft(NamedTuple):
    """A writer's output, made without knowing the batches before it."""

    text: Pieces | bytes | Unsettled  # a sentence's number is still to come between each two pieces
    # For a document that spans batches:
    lists: Mapping[str, Array | Unsettled] | None = None  # more items of its JSON object's lists, each after a comma
    ends_document: bool = False

    @classmethod
    def of(cls, text: Pieces, numbered: Array | tuple[()] = ()) -> "Draft":
        """All the pieces, with a sentence's number to come at each of these offsets in their bytes."""
        return cls(Pieces(text.data, np.concatenate([text.bounds[:1], np.array(numbered, np.int64), text.bounds[-1:]])))


class Joiner:
    """Turns drafts, given in order, into the output's bytes."""

    def __init__(self, sentences: int = 0) -> None:
        self.sentences = sentences
        self._held: dict[str, IO[bytes]] = {}
        self._document: OpenDocument | None = None

    @property
    def holds_data(self) -> bool:
        return bool(self._held or self._document)

    def join(self, drafts: Iterable[Draft]) -> Iterator[bytes | memoryview]:
        for draft in drafts:
            text = draft.text
            if isinstance(text, Pieces):
                count, self.sentences = self.sentences, self.sentences + len(text.bounds) - 2
                yield numbered(text, np.arange(count + 1, self.sentences + 1)).view()
            else:
                yield text if isinstance(text, bytes) else self._settled(text, draft.ends_document)
            for key, items in (draft.lists or {}).items():
                if key not in self._held:
                    self._held[key] = tempfile.SpooledTemporaryFile(_HELD_IN_MEMORY)  # noqa: SIM115
                self._held[key].write(
                    self._settled(items, draft.ends_document) if isinstance(items, Unsettled) else items.data
                )
            if draft.ends_document and self._held:
                yield from self._release()

    def _settled(self, text: Unsettled, ends_document: bool) -> bytes:
        document = self._document or OpenDocument()
        self._document = None if ends_document else document
        return document.feed(text, ends_document)

    def _release(self) -> Iterator[bytes]:
        held, self._held = self._held, {}
        for key, stream in held.items():
            with stream:
                yield b',"%b":[' % key.encode()
                stream.seek(1)
                while chunk := stream.read(_HELD_IN_MEMORY):
                    yield chunk
                yield b"]"
        yield b"}\n"


def numbered(text: Pieces, values: Array) -> Pieces:
    """With a number between each two pieces."""
    rows = np.arange(len(values))
    return join(len(values) + 1, [cells(text), numbers(values, rows)]) if len(values) else text


def split_after(end: str, drafts: Iterable[Draft], bounds: Array | None = None) -> list[str]:
    """The output, cut after each `end`, or into the runs of such pieces that `bounds` gives."""
    *pieces, _ = b"".join(Joiner().join(drafts)).decode().split(end)
    if bounds is None:
        return [piece + end for piece in pieces]
    return [end.join([*pieces[first:last], ""]) for first, last in pairwise(bounds.tolist())]
