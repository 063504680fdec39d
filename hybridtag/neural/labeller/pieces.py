"""From sentences to the windows of word pieces that an encoder reads."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import Any, NamedTuple

MAX_PIECES = 8  # of a longer word, both ends are kept
SHORTEST_WINDOW = 4 * MAX_PIECES + 2


class PieceWindow(NamedTuple):
    """What the encoder reads at once. It answers for some adjacent words, and the others are their context."""

    pieces: list[int]
    firsts: list[int]  # the place of each answered word's first piece
    lasts: list[int]
    start: int  # the number of the first answered word, over all the sentences
    variety: int


class SpecialPieces(NamedTuple):
    opening: int
    closing: int
    padding: int
    unknown: int


@dataclass
class PieceCutter:
    tokenizer: Any  # of the package `tokenizers`
    special: SpecialPieces
    window: int  # pieces, with the opening and the closing one

    def __post_init__(self) -> None:
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()

    def windows(self, sentences: Sequence[Sequence[str]], varieties: Sequence[int]) -> list[PieceWindow]:
        """Each word is answered for by exactly one, in order."""
        words = list(dict.fromkeys(chain(*sentences)))
        pieces_of, result, offset = dict(zip(words, map(self._pieces, words), strict=True)), [], 0
        for sentence, variety in zip(sentences, varieties, strict=True):
            pieces = [pieces_of[word] for word in sentence]
            edges = [0, *accumulate(map(len, pieces))]
            for first, start, stop, end in _extents(edges, self.window - 2):
                read = [self.special.opening, *chain(*pieces[first:end]), self.special.closing]
                places = [edge - edges[first] + 1 for edge in edges[start : stop + 1]]
                result.append(PieceWindow(read, places[:-1], [at - 1 for at in places[1:]], offset + start, variety))
            offset += len(sentence)
        return result

    def _pieces(self, word: str) -> list[int]:
        """The space tells byte-level tokenizers that a word starts here."""
        short = word if len(word) <= 100 else word[:50] + word[-50:]
        text = " " + short.encode(errors="replace").decode()
        pieces: list[int] = self.tokenizer.encode(text, add_special_tokens=False).ids or [self.special.unknown]
        return pieces if len(pieces) <= MAX_PIECES else pieces[: MAX_PIECES // 2] + pieces[-MAX_PIECES // 2 :]


def _extents(edges: list[int], room: int) -> Iterator[tuple[int, int, int, int]]:
    """Each window's first word, the bounds of those that it answers for, and its end. `edges` are the words' bounds.

    In a sentence that does not fit, each word has about a quarter of a window of context on either side.
    """
    start, words = 0, len(edges) - 1
    while start < words:
        first = bisect_left(edges, edges[start] - room // 4)
        end = bisect_right(edges, edges[first] + room) - 1
        stop = end if end == words else max(bisect_right(edges, edges[end] - room // 4) - 1, start + 1)
        yield first, start, stop, end
        start = stop
