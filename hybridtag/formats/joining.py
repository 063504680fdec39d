"""The one step of writing that needs the order of batches: numbering sentences, and ending long JSON lines."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, NamedTuple

SENTENCE_NUMBER = b"\xff"  # never part of UTF-8
_HELD_IN_MEMORY = 1 << 22


class Draft(NamedTuple):
    """A writer's output, made without knowing the batches before it."""

    data: bytes
    numbers: int = 0  # how many SENTENCE_NUMBER marks `data` holds
    # For a JSON object that spans batches: more items of its lists, each after a comma, and whether it ends here.
    lists: Mapping[str, bytes] | None = None
    ends_object: bool = False


class Joiner:
    """Turns drafts, given in order, into the output's bytes."""

    def __init__(self, sentences: int = 0) -> None:
        self.sentences = sentences
        self._held: dict[str, IO[bytes]] = {}

    @property
    def holds_data(self) -> bool:
        return bool(self._held)

    def join(self, drafts: Iterable[Draft]) -> Iterator[bytes]:
        for draft in drafts:
            yield self._numbered(draft) if draft.numbers else draft.data
            for key, items in (draft.lists or {}).items():
                if key not in self._held:
                    self._held[key] = tempfile.SpooledTemporaryFile(_HELD_IN_MEMORY)  # noqa: SIM115
                self._held[key].write(items)
            if draft.ends_object:
                yield from self._release()

    def _numbered(self, draft: Draft) -> bytes:
        first = self.sentences + 1
        self.sentences += draft.numbers
        return draft.data.replace(b"%", b"%%").replace(SENTENCE_NUMBER, b"%d") % (*range(first, self.sentences + 1),)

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
