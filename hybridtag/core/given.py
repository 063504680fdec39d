"""What the input says of a batch's tokens before they are tagged: languages, foreign words and editors' names."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, bounds, ranges
from hybridtag.core.batch import Block, Tokens

Selection = Array | slice  # some of a batch's tokens


class Given(NamedTuple):
    languages: Mapping[str, Selection] = {}  # each language's tokens, as a mask where there are several languages
    foreign: Array = np.zeros(0, np.int32)  # the words of other languages, in order
    names: Sequence[tuple[int, int, str]] = ()  # first token, end, and entity type or ""

    @classmethod
    def of(cls, blocks: Sequence[Block], langs: Sequence[str], tokens: Tokens, block_sentences: Array) -> "Given":
        """`langs` has the language that each block is tagged in."""
        languages: dict[str, Selection] = dict.fromkeys(langs, slice(None))
        if len(languages) > 1:
            sizes, each = np.diff(tokens.sentences[block_sentences]), np.array(langs)
            languages = {lang: np.repeat(each == lang, sizes) for lang in languages}
        if not any([block.foreign or block.names for block in blocks]):  # noqa: C419
            return cls(languages)
        placed = list(zip(bounds([len(block.text) for block in blocks]).tolist(), blocks, strict=False))
        foreign = [(at + start, at + end) for at, block in placed for start, end in block.foreign]
        names = [(at + start, at + end, kind) for at, block in placed for start, end, kind in block.names]
        text = "".join([block.text for block in blocks])
        return cls(languages, _words(text, tokens, foreign), _names(tokens, names))


def _touched(tokens: Tokens, runs: Sequence[tuple[int, int]]) -> tuple[Array, Array]:
    """The bounds of the tokens that each run of code points touches: `<orgName>NATO</orgName>-u` is a whole word."""
    starts, ends = np.array(runs, np.int32).reshape(-1, 2).T
    firsts = tokens.ends.searchsorted(starts, "right")
    return firsts, np.maximum(firsts, tokens.starts.searchsorted(ends))


def _words(text: str, tokens: Tokens, runs: Sequence[tuple[int, int]]) -> Array:
    """The tokens with letters that lie wholly in these runs. `<foreign>web</foreign>-om` is a word of ours."""
    starts, ends = np.array(runs, np.int32).reshape(-1, 2).T
    firsts = tokens.starts.searchsorted(starts)
    inside = ranges(firsts, np.maximum(firsts, tokens.ends.searchsorted(ends, "right")))
    extents = zip(tokens.starts[inside].tolist(), tokens.ends[inside].tolist(), strict=True)
    words: Array = inside[np.array([any(map(str.isalpha, text[start:end])) for start, end in extents], bool)]
    return words


def _names(tokens: Tokens, runs: Sequence[tuple[int, int, str]]) -> list[tuple[int, int, str]]:
    """No unit crosses a sentence's end, so a name that does is cut there."""
    firsts, ends = _touched(tokens, [run[:2] for run in runs])
    ends = np.minimum(ends, tokens.sentences.take(tokens.sentences.searchsorted(firsts, "right"), mode="clip"))
    extents = zip(firsts.tolist(), ends.tolist(), runs, strict=True)
    return [(first, end, run[2]) for first, end, run in extents if first < end]
