"""The running text of a stretch of TEI, and where each of its characters stands in the markup."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hybridtag.arrays import Array, bounds, code_points, ranges, text_of
from hybridtag.batch import Block, Tokens
from hybridtag.formats.markup import Markup, stand_ins
from hybridtag.formats.passages import PARAGRAPH_BREAK, likely_sentence_starts

TEXT = 3  # the kind of a part of the markup that is no tag
_HYPHENS = ("-", "\u00ad", "\u2010", "¬")
_IS_SPACE = np.strings.isspace(np.arange(0x3002, dtype=np.uint32).view("U1"))  # no later character is one


class _Segment(NamedTuple):
    texts: list[str]  # with only inline tags between them
    offset: int | None  # in all the TEXT parts of the stretch; None for a space that markup implies
    in_sentence: bool = False
    breaks: bool = False  # no sentence crosses it


@dataclass(slots=True)
class Flow:
    """Text that is read in sequence: the main text, or one note."""

    segments: list[_Segment] = field(default_factory=list)
    # Three numbers for each `<w>` and `<pc>`: the part that opens it, 1 if it continues a word, the part that ends it.
    words: list[int] = field(default_factory=list)
    open_word: int | None = None  # where it starts in the markup
    open_sentences: int = 0
    _drops_spaces: bool = True

    def add_texts(self, texts: list[str], offset: int) -> None:
        if self._drops_spaces:
            first = next((index for index, text in enumerate(texts) if text.strip()), None)
            if first is None:
                return
            start = texts[first].lstrip()
            offset += sum(map(len, texts[: first + 1])) - len(start)
            texts, self._drops_spaces = [start, *texts[first + 1 :]], False
        if any(texts):
            self.segments.append(_Segment(texts, offset, self.open_sentences > 0))

    def add_space(self, space: str = " ", breaks: bool = False) -> None:
        """Part two words. Markup inside a given word or sentence does not end it."""
        if self.open_word is not None or not self.segments or (self._drops_spaces and not breaks):
            return
        breaks = breaks and not self.open_sentences
        if self.segments[-1].offset is None:
            last = self.segments.pop()
            space, breaks = max(space, last.texts[0], key=len), breaks or last.breaks
        self.segments.append(_Segment([space if breaks else " "], None, False, breaks))
        self._drops_spaces = True

    def join_word(self) -> None:
        """Read on as if the spaces and the hyphen around a line break were not there."""
        while self.segments and not self._drops_spaces:
            texts = self.segments[-1].texts
            if text := texts.pop().rstrip():
                hyphenated = text.endswith(_HYPHENS) and text[-2:-1].isalpha()
                texts.append(text[:-1] if hyphenated else text)
                break
            if not texts:
                self.segments.pop()
        self._drops_spaces = True


class _Layout(NamedTuple):
    """Flows, laid end to end."""

    text: str
    offsets: Array  # of each character, as in `_Segment`; 0 for an implied one
    flows: list[int]  # where each starts, and the last ends
    breaks: list[int]
    sentence_edges: list[int]  # starts and ends of the text inside given sentences


def running_text(
    parts: Sequence[str], kinds: Sequence[int], flows: Sequence[Flow], cut: Callable[[str], Tokens]
) -> tuple[Block, Markup]:
    """The flows as one block, and the parts as its markup. A part's kind is TEXT, or that of a tag."""
    edges = bounds(np.fromiter(map(len, parts), np.int32, len(parts)))
    table = np.column_stack([edges[:-1], edges[1:], np.frombuffer(bytes(kinds), np.uint8)])
    is_text = table[:, 2] == TEXT
    text_places, xml = ranges(edges[:-1][is_text], edges[1:][is_text]), code_points("".join(parts)).copy()
    xml[text_places] = code_points(stand_ins(text_of(xml[text_places])))
    layout = _laid_out(flows)
    markup = Markup(text_of(xml), np.append(text_places, np.int32(0))[layout.offsets], table[~is_text])
    if not any(flow.words for flow in flows) and not layout.sentence_edges:
        return Block(layout.text), markup
    word_starts, word_ends, elements = _given_words(layout, flows, markup.places, edges)
    if not len(elements) and not layout.sentence_edges:
        return Block(layout.text), markup
    guess = cut(layout.text)
    starts, ends = _tokens(layout.text, word_starts, word_ends, cut) if len(elements) else guess[:2]
    elements[:, 0] = np.searchsorted(starts, word_starts)[elements[:, 0]]
    in_sentence_at = np.searchsorted(layout.sentence_edges, starts, "right") % 2 == 1
    opens = likely_sentence_starts(starts, guess) & ~in_sentence_at
    after_breaks = np.searchsorted(starts, [0, *layout.breaks])
    opens[after_breaks[after_breaks < len(starts)]] = True
    firsts = np.flatnonzero(opens)
    block = Block(layout.text, Tokens(starts, ends, np.append(firsts, len(starts)).astype(np.int32)))
    return block, markup._replace(words=elements, sentences=np.flatnonzero(in_sentence_at[firsts]))


def _laid_out(flows: Sequence[Flow]) -> _Layout:
    texts: list[str] = []
    sentence_edges: list[int] = []
    flow_starts, breaks, offsets = [], [], []
    size = 0
    for flow in flows:
        flow_starts.append(size)
        is_apart = not size or not flow.segments or texts[-1] == PARAGRAPH_BREAK
        parting = [] if is_apart else [_Segment([PARAGRAPH_BREAK], None, breaks=True)]
        for pieces, offset, in_sentence, is_break in parting + flow.segments:
            # In XML a blank line is only layout.
            text = pieces[0] if offset is None else "".join(pieces).replace("\n", " ").replace("\r", " ")
            if is_break:
                breaks.append(size)
            if in_sentence:
                sentence_edges += (size, size + len(text))
            texts.append(text)
            offsets.append(-len(text) if offset is None else offset)
            size += len(text)
    starts = np.array(offsets, np.int32)
    characters = ranges(starts, starts + np.fromiter(map(len, texts), np.int32, len(texts))).clip(0)
    return _Layout("".join(texts), characters, [*flow_starts, size], breaks, sentence_edges)


def _given_words(layout: _Layout, flows: Sequence[Flow], places: Array, edges: Array) -> tuple[Array, Array, Array]:
    """Where the given words start and end in the text, and their elements as in `Markup.words`, numbered by word."""
    visible = np.flatnonzero(~_IS_SPACE.take(code_points(layout.text), mode="clip"))
    flow_edges = np.searchsorted(visible, layout.flows)
    found = []
    for flow, start, end in zip(flows, flow_edges, flow_edges[1:], strict=False):
        if flow.words:
            opens, continues, closes = np.fromiter(flow.words, np.int32, len(flow.words)).reshape(-1, 3).T
            first, last = start + np.searchsorted(places[visible[start:end]], [edges[opens], edges[closes]])
            found.append(np.stack([first, last, opens, continues, closes])[:, first < last])
    first, last, opens, continues, closes = np.concatenate([np.zeros((5, 0), int), *found], axis=1)
    starts, ends = visible[first], visible[last - 1] + 1
    is_first = (continues == 0) | (starts != np.append(-1, ends[:-1]))
    elements = np.column_stack([np.cumsum(is_first) - 1, edges[opens], edges[opens + 1] - 1, edges[closes + 1]])
    return starts[is_first], ends[np.roll(is_first, -1)], elements


def _tokens(text: str, starts: Array, ends: Array, cut: Callable[[str], Tokens]) -> tuple[Array, Array]:
    """The given tokens, and the tokeniser's for any text between them."""
    rest = code_points(text).copy()
    rest[ranges(starts, ends)] = ord(" ")
    others = cut(text_of(rest))
    return (
        np.sort(np.concatenate([starts, others.starts], dtype=np.int32)),
        np.sort(np.concatenate([ends, others.ends], dtype=np.int32)),
    )
