"""Tokens and sentences of standard text and tweets, with exact offsets. `docs/tokens.md` states the rules."""

from collections.abc import Sequence

import numpy as np

from hybridtag.core.arrays import Array, Fields, bounds
from hybridtag.core.batch import Tokens
from hybridtag.core.kernels import kernel
from hybridtag.languages import bundled_language
from hybridtag.languages.language import Language
from hybridtag.text import characters, conventions
from hybridtag.text.characters import PADDING
from hybridtag.text.conventions import Conventions
from hybridtag.text.lines import LINE_ROWS, read_lines
from hybridtag.text.scanner import scan
from hybridtag.text.sentences import group


class Tokenizer:
    """Cuts text by the rules of a language, of a bundled family (`hbs`, `sl`), or by general ones."""

    def __init__(self, family: Language | str | None, lang: str | None = None) -> None:
        """`lang` picks the rules of one variety."""
        language = family if isinstance(family, Language) else bundled_language(family)
        self._conventions = tuple(conventions.load(language, lang))

    def cut(self, text: str) -> Tokens:
        return self.cut_blocks([text])[0]

    def cut_blocks(self, texts: Sequence[str]) -> tuple[Tokens, Array]:
        """Cut each text alone. Returns the tokens of their concatenation, and each text's sentence bounds."""
        points, kinds, plain, offsets = characters.read((" " * PADDING).join(texts))
        room, edges = len(kinds), bounds([len(text) + PADDING for text in texts])
        cut, blocks = np.empty((3 + LINE_ROWS, room), np.int32), np.zeros(len(edges), np.int32)
        view = (points, kinds, plain, offsets)
        count = _cut(view, self._conventions, offsets.searchsorted(edges), np.empty(room, np.uint8), cut, blocks)
        return Tokens(cut[0, :count].copy(), cut[1, :count].copy(), cut[2, : blocks[-1] + 1].copy()), blocks


@kernel
def _cut(text: Fields, language: Fields, edges: Array, roles: Array, cut: Array, blocks: Array) -> int:
    """Cut the `Characters` of some blocks by a language's `Conventions`.

    Block `b` and its padding are the characters `edges[b]` to `edges[b + 1]`.
    The first three rows of `cut` get the arrays of `Tokens`, and the others are room to work in.
    """
    (points, kinds, plain, offsets), rules = text, Conventions(*language)
    count = cut[2, 0] = 0
    for block in range(len(edges) - 1):
        first, last = edges[block], edges[block + 1]
        view = kinds[first:last], plain[first:last], offsets[first:last]
        last = first + read_lines(points, *view, rules, cut[3:])
        own_kinds, own_plain = kinds[first:last], plain[first:last]
        end = count + scan(own_kinds, own_plain, rules, cut[0, count:], cut[1, count:], roles)
        starts, ends, sentences = cut[0, count:end], cut[1, count:end], cut[2, blocks[block] :]
        found = group(own_kinds, own_plain, offsets[first:last], starts, ends, roles, sentences)
        for token in range(len(starts)):
            starts[token] -= block * PADDING
            ends[token] -= block * PADDING
        for sentence in range(found + 1):
            sentences[sentence] += count
        count, blocks[block + 1] = end, blocks[block] + found
    return count
