"""The running text of a stretch of TEI, and where each of its characters stands in the markup."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hybridtag.arrays import Array
from hybridtag.batch import Block, Tokens
from hybridtag.formats.passages import PARAGRAPH_BREAK, likely_sentence_starts
from hybridtag.formats.weaving import Markup

_HYPHENS = ("-", "\u00ad", "\u2010", "¬")


@dataclass
class GivenWord:
    """A `<w>` or `<pc>` of the input, by its places in the markup."""

    start: int
    attributes_end: int
    continues: bool  # it is a later part of the word before
    end: int = 0


class _Segment(NamedTuple):
    text: str
    place: int | None  # None for a space that markup implies
    word: GivenWord | None = None
    in_sentence: bool = False
    breaks: bool = False  # no sentence crosses it


@dataclass
class Flow:
    """Text that is read in sequence: the main text, or one note."""

    segments: list[_Segment] = field(default_factory=list)
    word: GivenWord | None = None  # the one that is open
    open_sentences: int = 0
    _drops_spaces: bool = True

    def add_text(self, text: str, place: int) -> None:
        if self._drops_spaces:
            place, text = place + len(text) - len(text.lstrip()), text.lstrip()
        if text:
            # In XML a blank line is only layout.
            text = text.replace("\n", " ").replace("\r", " ")
            self.segments.append(_Segment(text, place, self.word, self.open_sentences > 0))
            self._drops_spaces = False

    def add_space(self, space: str = " ", breaks: bool = False) -> None:
        """Part two words. Markup inside a given word or sentence does not end it."""
        if self.word or not self.segments or (self._drops_spaces and not breaks):
            return
        breaks = breaks and not self.open_sentences
        if self.segments[-1].place is None:
            last = self.segments.pop()
            space, breaks = max(space, last.text, key=len), breaks or last.breaks
        self.segments.append(_Segment(space if breaks else " ", None, breaks=breaks))
        self._drops_spaces = True

    def join_word(self) -> None:
        """Read on as if the spaces and the hyphen around a line break were not there."""
        while self.segments and not self.segments[-1].breaks and not self._drops_spaces:
            last = self.segments.pop()
            if text := last.text.rstrip():
                hyphenated = text.endswith(_HYPHENS) and text[-2:-1].isalpha()
                self.segments.append(last._replace(text=text[:-1] if hyphenated else text))
                break
        self._drops_spaces = True


def running_text(flows: Iterable[Flow], markup: Markup, cut: Callable[[str], Tokens]) -> tuple[Block, Markup]:
    """The flows as one block, and the markup with its links to that block."""
    texts: list[str] = []
    runs, breaks = [], []
    sentence_edges: list[int] = []  # starts and ends of the text inside given sentences
    words: list[tuple[int, int, list[GivenWord]]] = []
    size = 0
    for flow in flows:
        if size and flow.segments and texts[-1] != PARAGRAPH_BREAK:
            texts.append(PARAGRAPH_BREAK)
            breaks.append(size)
            size += len(PARAGRAPH_BREAK)
        for text, place, word, in_sentence, is_break in flow.segments:
            if place is not None:
                runs.append((size, place))
            if is_break:
                breaks.append(size)
            if in_sentence:
                sentence_edges += (size, size + len(text))
            if word and text.strip():
                start, elements = size + len(text) - len(text.lstrip()), [word]
                if words and (words[-1][2][-1] is word or (word.continues and words[-1][1] == start)):
                    start, _, elements = words.pop()
                    elements += [] if elements[-1] is word else [word]
                words.append((start, size + len(text.rstrip()), elements))
            texts.append(text)
            size += len(text)
        flow.segments = []
    text, markup = "".join(texts), markup._replace(runs=runs)
    if not words and not sentence_edges:
        return Block(text), markup
    guess = cut(text)
    starts, ends = _tokens(text, [word[:2] for word in words], guess, cut)
    in_sentence_at = np.searchsorted(sentence_edges, starts, "right") % 2 == 1
    opens = likely_sentence_starts(starts, guess) & ~in_sentence_at
    after_breaks = np.searchsorted(starts, [0, *breaks])
    opens[after_breaks[after_breaks < len(starts)]] = True
    firsts = np.flatnonzero(opens)
    tokens = np.searchsorted(starts, [word[0] for word in words]).tolist()
    given = [
        (token, element.start, element.attributes_end, element.end)
        for token, (_, _, elements) in zip(tokens, words, strict=True)
        for element in elements
    ]
    block = Block(text, Tokens(starts, ends, np.append(firsts, len(starts)).astype(np.int32)))
    return block, markup._replace(words=given, sentences=np.flatnonzero(in_sentence_at[firsts]).tolist())


def _tokens(
    text: str, given: list[tuple[int, int]], guess: Tokens, cut: Callable[[str], Tokens]
) -> tuple[Array, Array]:
    """The given tokens, and the tokeniser's for any text between them."""
    if not given:
        return guess.starts, guess.ends
    rest: list[str] = []
    done = 0
    for start, end in given:
        rest += (text[done:start], " " * (end - start))
        done = end
    others = cut("".join(rest) + text[done:])
    starts, ends = np.array(given, np.int32).T
    return np.sort(np.concatenate([starts, others.starts])), np.sort(np.concatenate([ends, others.ends]))
