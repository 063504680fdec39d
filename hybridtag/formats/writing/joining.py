"""The one step of writing that needs the order of batches: numbering sentences, and finishing long documents."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, NamedTuple

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.formats.writing.mentions import OpenDocument, Unsettled
from hybridtag.formats.writing.pieces import Pieces, cells, join

_HELD_IN_MEMORY = 1 << 22


class Draft(NamedTuple):
    """A writer's output, made without knowing the batches before it."""

    text: Pieces | bytes | Unsettled  # a sentence's number is still to come between each two pieces
    # For a document that spans batches:
    lists: Mapping[str, bytes | Unsettled] | None = None  # more items of its JSON object's lists, each after a comma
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
            yield self._numbered(text).view() if isinstance(text, Pieces) else self._settled(text, draft.ends_document)
            for key, items in (draft.lists or {}).items():
                if key not in self._held:
                    self._held[key] = tempfile.SpooledTemporaryFile(_HELD_IN_MEMORY)  # noqa: SIM115
                self._held[key].write(self._settled(items, draft.ends_document))
            if draft.ends_document and self._held:
                yield from self._release()

    def _settled(self, text: bytes | Unsettled, ends_document: bool) -> bytes:
        if isinstance(text, bytes):
            return text
        document = self._document or OpenDocument()
        self._document = None if ends_document else document
        return document.feed(text, ends_document)

    def _numbered(self, text: Pieces) -> Pieces:
        count, first = len(text.bounds) - 2, self.sentences + 1
        self.sentences += count
        numbers = [*map(str, range(first, first + count)), ""]
        return join(count + 1, [cells(text), cells(numbers)]) if count else text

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
