"""The running text of a stretch of TEI, and where each of its characters stands in the markup."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, code_points, ranges, text_of
from hybridtag.core.batch import Block, Tokens
from hybridtag.formats.passages import PARAGRAPH_BREAK, likely_sentence_starts
from hybridtag.formats.writing.markup import KIND, Markup, stand_ins

TEXT = 3  # the kind of a part of the markup that is no tag
EDGE = "\0"  # between two parts of the markup, which cannot hold it
_HYPHENS = "-\u00ad\u2010¬"
_HYPHENATED = re.compile(rf"[^\W\d_][{_HYPHENS}]")
# In XML a line break is only layout, unless it may break a word.
_LAYOUT = re.compile(rf"\n(?<![^\W\d_][{_HYPHENS}]\n)")
# The two characters around the edge of an element, if words part there.
INTO_ELEMENT = re.compile(r"[\w.,:;!?…)\]]\w").fullmatch
_IS_SPACE = np.strings.isspace(np.arange(0x3002, dtype=np.uint32).view("U1"))  # no later character is one


def out_of_phrase(pair: str) -> bool:
    """A small letter after a name is its ending, and a capital starts another word."""
    return bool(INTO_ELEMENT(pair)) and pair[1].isupper() and not pair[0].isupper()


class Marks(NamedTuple):
    """What the open elements say of a text. Each element has a number of its own, and 0 is none."""

    foreign: int = 0
    name: int = 0
    name_type: str = ""
    closed: int = 0  # an element in which none of ours may stand


UNMARKED = Marks()


class _Segment(NamedTuple):
    texts: list[str]  # with only inline tags between them
    offset: int | None  # in all the TEXT parts of the stretch; None for a space that markup implies
    in_sentence: bool = False
    breaks: bool = False  # no sentence crosses it
    marks: Marks = UNMARKED


@dataclass(slots=True)
class Flow:
    """Text that is read in sequence: the main text, or one note."""

    segments: list[_Segment] = field(default_factory=list)
    # Four numbers for a `<w>` or `<pc>`: the part that opens it, 1 if it continues a word, how many such stand in a row
    # at every fourth part, and the part that ends it.
    words: list[int] = field(default_factory=list)
    open_word: int | None = None  # where it starts in the markup
    word_offset: int = 0  # where its text starts, as in `_Segment`
    owes_space: bool = False  # markup that parts words has come after the open word's text
    open_sentences: int = 0
    _drops_spaces: bool = True
    _drops_hyphen: bool = False  # if the word does go on
    _parts_words: Callable[[str], object] | None = None  # asked when the next text comes

    def add_texts(self, texts: list[str], offset: int, marks: Marks) -> None:
        if self._drops_spaces:
            first = next((index for index, text in enumerate(texts) if text.strip()), None)
            if first is None:
                return
            start = texts[first].lstrip()
            if self._drops_hyphen and start[0].isalnum() and _HYPHENATED.fullmatch(self._tail()):
                self._shorten(1)
            self._drops_hyphen = False
            offset += sum(map(len, texts[: first + 1])) - len(start)
            texts, self._drops_spaces, self._parts_words = [start, *texts[first + 1 :]], False, None
        if any(texts):
            if self._parts_words and self._parts_words(self._tail()[-1:] + next(filter(None, texts))[0]):
                self.segments.append(_Segment([" "], None))
            self.segments.append(_Segment(texts, offset, self.open_sentences > 0, False, marks))
            self._parts_words, self.owes_space = None, False

    def add_space(self, space: str = " ", breaks: bool = False) -> None:
        """Part two words. Markup inside a given word or sentence does not end it."""
        if self._in_word():
            self.owes_space = True
            return
        if not self.segments or (self._drops_spaces and not breaks):
            return
        breaks = breaks and not self.open_sentences and self.open_word is None
        if self.segments[-1].offset is None:
            last = self.segments.pop()
            space, breaks = max(space, last.texts[0], key=len), breaks or last.breaks
        self.segments.append(_Segment([space if breaks else " "], None, False, breaks))
        self._drops_spaces = True

    def add_line_break(self) -> None:
        """After a hyphen, the tokeniser decides whether the word goes on."""
        if not self._drops_spaces and _HYPHENATED.fullmatch(self._tail()):
            self.segments.append(_Segment(["\n"], None))
            self._drops_spaces = True
        else:
            self.add_space()

    def part_words(self, if_between: Callable[[str], object]) -> None:
        """Imply a space here, if the characters on its two sides call for one."""
        if not self._in_word() and self._parts_words is not INTO_ELEMENT:
            self._parts_words = if_between

    def join(self) -> None:
        """Read on as if the spaces before and after this place were not there."""
        while self.segments and not self.segments[-1].breaks and self._tail()[-1:].isspace():
            self._shorten(len(text := self.segments[-1].texts[-1]) - len(text.rstrip()))
        self._drops_spaces, self.owes_space = True, False

    def join_word(self) -> None:
        """Read on as if the spaces and the hyphen around a line break were not there."""
        self.join()
        self._drops_hyphen = True

    def in_text(self) -> bool:
        """Whether some text has come since the last break."""
        return bool(self.segments) and not self.segments[-1].breaks

    def _in_word(self) -> bool:
        """Whether a given word is open, and has some text."""
        if self.open_word is None or not self.segments:
            return False
        texts, offset = self.segments[-1][:2]
        return offset is not None and offset + sum(map(len, texts)) > self.word_offset

    def _tail(self) -> str:
        """The last two characters."""
        return "".join([text[-2:] for segment in self.segments[-2:] for text in segment.texts[-2:]])[-2:]

    def _shorten(self, count: int) -> None:
        texts = self.segments[-1].texts
        if text := texts.pop()[:-count]:
            texts.append(text)
        elif not texts:
            self.segments.pop()


class _TextLayout(NamedTuple):
    """Flows, laid end to end."""

    text: str
    offsets: Array  # of each character, as in `_Segment`; 0 for an implied one
    flows: list[int]  # where each starts, and the last ends
    breaks: list[int]
    sentence_edges: list[int]  # starts and ends of the text inside given sentences
    marked: list[tuple[int, int, Marks]]

    def runs(self, element: Callable[[Marks], int]) -> list[tuple[int, int, Marks]]:
        """The text of each element of one kind, without spaces at its edges."""
        runs: list[tuple[int, int, Marks]] = []
        last = 0
        for start, end, marks in self.marked:
            if (text := self.text[start:end]).strip():
                if number := element(marks):
                    first = runs.pop()[0] if number == last else end - len(text.lstrip())
                    runs.append((first, start + len(text.rstrip()), marks))
                last = number
        return runs


def running_text(
    parts: Sequence[str], kinds: Sequence[int], flows: Sequence[Flow], cut: Callable[[str], Tokens]
) -> tuple[Block, Markup]:
    """The flows as one block, and the parts as its markup. A part's kind is TEXT, or a tag's code.

    One of `parts` may hold several, with an `EDGE` between each two.
    """
    xml = code_points(EDGE.join([*parts, ""]))
    ends = np.flatnonzero(xml == ord(EDGE)).astype(np.int32)
    xml, edges = xml[xml != ord(EDGE)], np.append(np.int32(0), ends - np.arange(len(ends), dtype=np.int32))
    codes = np.array(kinds, np.int32)
    texts, tags = (np.flatnonzero((codes & KIND == TEXT) == is_text) for is_text in (True, False))
    text_places, table = (
        ranges(edges[texts], edges[texts + 1]),
        np.column_stack([edges[tags], edges[tags + 1], codes[tags]]),
    )
    xml[text_places] = code_points(stand_ins(text_of(xml[text_places])))
    layout = _laid_out(flows)
    markup = Markup(text_of(xml), np.append(text_places, np.int32(0))[layout.offsets], table)
    foreign = [run[:2] for run in layout.runs(lambda marks: marks.foreign)]
    names = [(start, end, marks.name_type) for start, end, marks in layout.runs(lambda marks: marks.name)]
    block = Block(layout.text, foreign=foreign, names=names)
    # No sentence starts inside an element that cannot hold its `<s>`.
    closed = [edge for start, end, _ in layout.runs(lambda marks: marks.closed) for edge in (start + 1, end)]
    if not any(flow.words for flow in flows) and not layout.sentence_edges and closed[::2] == closed[1::2]:
        return block, markup
    word_starts, word_ends, elements = _given_words(layout, flows, markup.places, edges)
    guess = cut(layout.text)
    if (
        not len(elements)
        and not layout.sentence_edges
        and not _inside(closed, guess.starts[guess.sentences[:-1]]).any()
    ):
        return block, markup
    starts, ends = _tokens(layout.text, word_starts, word_ends, guess, cut) if len(elements) else guess[:2]
    elements[:, 0] = np.searchsorted(starts, word_starts)[elements[:, 0]]
    in_sentence_at = _inside(layout.sentence_edges, starts)
    opens = likely_sentence_starts(starts, guess) & ~in_sentence_at & ~_inside(closed, starts)
    after_breaks = np.searchsorted(starts, [0, *layout.breaks])
    opens[after_breaks[after_breaks < len(starts)]] = True
    firsts = np.flatnonzero(opens)
    block = block._replace(tokens=Tokens(starts, ends, np.append(firsts, len(starts)).astype(np.int32)))
    return block, markup._replace(words=elements, sentences=np.flatnonzero(in_sentence_at[firsts]))


def _inside(edges: Sequence[int], offsets: Array) -> Array:
    """Which offsets are in one of the ranges that these starts and ends give."""
    return np.asarray(np.searchsorted(edges, offsets, "right") % 2 == 1)


def _laid_out(flows: Sequence[Flow]) -> _TextLayout:
    texts: list[str] = []
    sentence_edges: list[int] = []
    flow_starts, breaks, offsets, marked = [], [], [], list[Any]()
    size = 0
    for flow in flows:
        flow_starts.append(size)
        is_apart = not size or not flow.segments or texts[-1] == PARAGRAPH_BREAK
        parting = [] if is_apart else [_Segment([PARAGRAPH_BREAK], None, breaks=True)]
        for pieces, offset, in_sentence, is_break, marks in parting + flow.segments:
            text = pieces[0] if offset is None else _without_layout("".join(pieces), texts[-2:])
            if marks is not UNMARKED or (offset is not None and marked and marked[-1][2] is not UNMARKED):
                marked.append((size, size + len(text), marks))
            if is_break:
                breaks.append(size)
            if in_sentence:
                sentence_edges += (size, size + len(text))
            texts.append(text)
            offsets.append(-len(text) if offset is None else offset)
            size += len(text)
    starts = np.array(offsets, np.int32)
    characters = ranges(starts, starts + np.fromiter(map(len, texts), np.int32, len(texts))).clip(0)
    return _TextLayout("".join(texts), characters, [*flow_starts, size], breaks, sentence_edges, marked)


def _without_layout(text: str, before: Sequence[str]) -> str:
    if "\n" in text:
        lead = "".join([each[-2:] for each in before])
        text = _LAYOUT.sub(" ", lead + text)[len(lead) :]
    return text.replace("\r", " ")


def _given_words(layout: _TextLayout, flows: Sequence[Flow], places: Array, edges: Array) -> tuple[Array, Array, Array]:
    """Where the given words start and end in the text, and their elements as in `Markup.words`, numbered by word."""
    characters = code_points(layout.text)
    visible = np.flatnonzero(~_IS_SPACE.take(characters, mode="clip"))
    flow_edges = np.searchsorted(visible, layout.flows)
    found = []
    for flow, start, end in zip(flows, flow_edges, flow_edges[1:], strict=False):
        if flow.words:
            opens, continues, counts, closes = np.array(flow.words, np.int32).reshape(-1, 4).T
            steps = 4 * ranges(np.zeros_like(counts), counts)
            opens, continues, closes = (
                opens.repeat(counts) + steps,
                continues.repeat(counts),
                closes.repeat(counts) + steps,
            )
            first, last = start + np.searchsorted(places[visible[start:end]], [edges[opens], edges[closes]])
            found.append(np.stack([first, last, opens, continues, closes])[:, first < last])
    first, last, opens, continues, closes = np.concatenate([np.zeros((5, 0), int), *found], axis=1)
    starts, ends = visible[first], visible[last - 1] + 1
    # The parts of a word touch, or have one line break between them.
    before = np.append(0, ends)[:-1]
    is_broken = (characters[before] == ord("\n")) & (characters.take(before + 1, mode="clip") != ord("\n"))
    is_first = (continues == 0) | (first != np.append(-1, last)[:-1]) | ((starts != before) & ~is_broken)
    elements = np.column_stack([np.cumsum(is_first) - 1, edges[opens], edges[opens + 1] - 1, edges[closes + 1]])
    return starts[is_first], ends[np.roll(is_first, -1)], elements


def _tokens(text: str, starts: Array, ends: Array, guess: Tokens, cut: Callable[[str], Tokens]) -> tuple[Array, Array]:
    """The given tokens, the guessed ones that overlap none of them, and the tokeniser's for any text that is left."""
    is_free = ends.searchsorted(guess.starts, "right") == starts.searchsorted(guess.ends)
    starts, ends = np.append(starts, guess.starts[is_free]), np.append(ends, guess.ends[is_free])
    rest = code_points(text).copy()
    rest[ranges(starts, ends)] = ord(" ")
    if (left := text_of(rest)).strip():
        others = cut(left)
        starts, ends = np.append(starts, others.starts), np.append(ends, others.ends)
    return np.sort(starts.astype(np.int32)), np.sort(ends.astype(np.int32))
