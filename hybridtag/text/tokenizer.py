"""Tokens and sentences of standard text and tweets, with exact offsets. `docs/tokens.md` states the rules."""

from collections.abc import Sequence

import numpy as np

from hybridtag.core.arrays import Array, bounds
from hybridtag.core.batch import Tokens
from hybridtag.core.kernels import kernel
from hybridtag.text import characters, conventions
from hybridtag.text.characters import PADDING
from hybridtag.text.lines import LINE_ROWS, read_lines
from hybridtag.text.scanner import scan
from hybridtag.text.sentences import group


class Tokenizer:
    """Cuts text by the conventions of a family (`hbs`, `sl`), or by general ones. `lang` picks a language's own."""

    def __init__(self, family: str | None, lang: str | None = None) -> None:
        self._conventions = conventions.load(family, lang)

    def cut(self, text: str) -> Tokens:
        return self.cut_blocks([text])[0]

    def cut_blocks(self, texts: Sequence[str]) -> tuple[Tokens, Array]:
        """Cut each text alone. Returns the tokens of their concatenation, and each text's sentence bounds."""
        points, kinds, plain, offsets = characters.read((" " * PADDING).join(texts))
        room, edges = len(kinds), bounds([len(text) + PADDING for text in texts])
        cut, blocks = np.empty((3 + LINE_ROWS, room), np.int32), np.zeros(len(edges), np.int32)
        view = (points, kinds, plain, offsets, offsets.searchsorted(edges))
        count = _cut(*view, *self._conventions, np.empty(room, np.uint8), cut, blocks)
        return Tokens(cut[0, :count].copy(), cut[1, :count].copy(), cut[2, : blocks[-1] + 1].copy()), blocks


@kernel
def _cut(
    points: Array, kinds: Array, plain: Array, offsets: Array, edges: Array, listed: Array, learned: Array,
    switches: int, roles: Array, cut: Array, blocks: Array,
) -> int:  # fmt: skip
    """Block `b` and its padding are the characters `edges[b]` to `edges[b + 1]`.

    The first three rows of `cut` get the arrays of `Tokens`, and the others are room to work in.
    """
    count = cut[2, 0] = 0
    for block in range(len(edges) - 1):
        first, last = edges[block], edges[block + 1]
        view = kinds[first:last], plain[first:last], offsets[first:last]
        last = first + read_lines(points, *view, listed, learned, switches, cut[3:])
        own_kinds, own_plain = kinds[first:last], plain[first:last]
        end = count + scan(own_kinds, own_plain, listed, learned, switches, cut[0, count:], cut[1, count:], roles)
        starts, ends, sentences = cut[0, count:end], cut[1, count:end], cut[2, blocks[block] :]
        found = group(own_kinds, own_plain, offsets[first:last], starts, ends, roles, sentences)
        for token in range(len(starts)):
            starts[token] -= block * PADDING
            ends[token] -= block * PADDING
        for sentence in range(found + 1):
            sentences[sentence] += count
        count, blocks[block + 1] = end, blocks[block] + found
    return count
