"""What the tagger takes and gives: blocks of text in, one batch of parallel arrays out."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, Growing, bounds, ranges
from hybridtag.core.strings import Strings


class Tokens(NamedTuple):
    """A text cut into tokens. All arrays are int32."""

    starts: Array  # [tokens] code point offsets
    ends: Array  # [tokens]
    sentences: Array  # [sentences + 1] token bounds; no sentence is empty


class Block(NamedTuple):
    """A stretch of one document. No context crosses its edges."""

    text: str
    tokens: Tokens | None = None  # given by tokenised input
    lang: str | None = None  # if it is not the document's or the tagger's
    # What the input's markup says of runs of code points, each as (start, end), in order and without overlaps.
    foreign: Sequence[tuple[int, int]] = ()  # words of another language
    names: Sequence[tuple[int, int, str]] = ()  # an editor's names, with their entity type, or "" for none


class Spans(NamedTuple):
    """Labelled runs of tokens, ordered by start, with an outer span before those inside it."""

    starts: Array  # int32 [spans] token indices
    ends: Array  # int32 [spans], exclusive
    labels: Array  # int32 [spans] indices into `names`
    names: Sequence[str]

    @classmethod
    def empty(cls) -> "Spans":
        none = np.zeros(0, np.int32)
        return cls(none, none, none, ())

    def within(self, start: int, end: int) -> "Spans":
        """Those that start in this run of tokens."""
        starts = self.starts.data
        run = slice(bisect_left(starts, start), bisect_left(starts, end))
        if run.stop - run.start == len(starts):
            return self
        return Spans(self.starts[run], self.ends[run], self.labels[run], self.names)

    def shifted(self, tokens: int) -> "Spans":
        return self._replace(starts=self.starts + tokens, ends=self.ends + tokens)


@dataclass
class Words:
    """Each distinct (form, tag) that a tagger has met, as parallel columns. Batches share it, and it only grows."""

    form: Strings = field(default_factory=Strings)
    lemma: Strings = field(default_factory=Strings)
    lemma_known: list[bool] = field(default_factory=list)  # from a dictionary, not guessed
    norm: list[str] = field(default_factory=list)  # the standard spelling, or "" if it is the form; only on request
    tag_numbers: Growing = field(default_factory=partial(Growing, np.int32))  # indices into `tags`
    tags: list["Tag"] = field(default_factory=list)
    rendered: dict[str, Any] = field(default_factory=dict)  # writers keep their bytes per word here

    @property
    def tag(self) -> Sequence[int]:
        """The `tag_numbers` so far, as Python reads them quickest."""
        return self.tag_numbers.view.data


class Tag(NamedTuple):
    msd: str
    upos: str
    feats: str  # as in CoNLL-U: `_` for none
    pos: str  # Belgrade's name: N, V, PREP...


class Confidence(NamedTuple):
    """The likeliest readings of each token; column 0 is the chosen one."""

    word: Array  # int32 [tokens, 3] indices into `Words`, -1 where there are fewer
    probability: Array  # float32 [tokens, 3]


class Trees(NamedTuple):
    """A dependency tree for each sentence."""

    heads: Array  # int32 [tokens] counted from 1 in the token's sentence; the root's is 0
    deprels: Array  # int32 [tokens] indices into `names`
    names: Sequence[str]


class Sense(NamedTuple):
    """The dictionary reading that gave a word or a span its lemma and tag."""

    markers: tuple[str, ...]  # without those that only restate the tag
    pos: str
    codes: tuple[str, ...]
    msds: tuple[str, ...]


NO_SENSE = Sense((), "", (), ())


class Senses(NamedTuple):
    numbers: Array  # int32 [tokens] indices into `table`
    table: Sequence[Sense]  # belongs with one `Words`, and only grows


class BaseForm(NamedTuple):
    """One that a mention may have."""

    lemma: str
    latin: str  # the same in Latin script; "" for a time or an amount, which has no referent
    score: float  # its log probability, less that of the mention's likeliest
    clues: tuple[tuple[str, float], ...]  # what other mentions may confirm, in small letters, with its log probability
    gender: str = ""  # a person's, `m` or `f`, where the mention shows it


class Mention(NamedTuple):
    """What an entity's own words say of it. `names.referents` weighs this against the rest of the document."""

    type: str
    text: str  # in Latin script
    base_forms: tuple[BaseForm, ...]  # the likeliest first
    is_typed: bool = False  # it is known as something other than a person
    is_place: bool = False  # it is tagged as a place, and follows a preposition of place
    in_brackets: bool = False  # right after the mention before it
    id: str = ""  # from a watch-list


def _no_values(spans: Spans) -> list[str | None]:
    return [None] * len(spans.starts)


@dataclass
class Batch:
    """Several tagged blocks. Offsets count code points in `text`; all index arrays are int32."""

    text: str  # the blocks' texts, concatenated
    block_offsets: Array  # [blocks + 1] where each block starts in `text`
    block_sentences: Array  # [blocks + 1] sentence bounds
    tokens: Tokens
    word: Array  # [tokens] indices into `words`
    words: Words
    entities: Spans  # flat: PER LOC ORG MISC TIME AMOUNT, and users' own types
    compounds: Spans  # flat and outside entities: N A ADV PREP...
    # On demand: the entities with subtypes (`LOC.city`) and the spans around and inside them (`pers`, `role`).
    nested: Callable[[], Spans]
    # On demand: the base form of each span, `Novi Sad` for `Novom Sadu`.
    base_forms: Callable[[Spans], list[str]]
    family: str | None  # `hbs` or `sl` when the tags are MSDs
    confidence: Confidence | None = None
    trees: Trees | None = None
    # On demand: a mention for each of these spans, which are some of `entities`.
    mentions: Callable[[Spans], list[Mention]] = field(default=lambda spans: [], kw_only=True)
    # On demand: the value of each of these entities, such as `2024-05-05`, or None.
    values: Callable[[Spans], list[str | None]] = field(default=_no_values, kw_only=True)
    # On demand: the dictionary reading of each token, and of each span. `NO_SENSE` stands for none.
    word_senses: Callable[[], Senses] = field(kw_only=True)
    span_senses: Callable[[Spans], list[Sense]] = field(kw_only=True)
    normalised: bool = False  # whether `words.norm` is filled
    rendered: dict[str, Any] = field(default_factory=dict, init=False)  # what its documents' output shares


def join_tokens(texts: Sequence[str], cuts: Sequence[Tokens]) -> tuple[Tokens, Array]:
    """The texts' tokens as those of their concatenation, and each text's sentence bounds."""
    block_sentences, counts = bounds([len(cut.sentences) - 1 for cut in cuts]), [len(cut.starts) for cut in cuts]
    none, firsts = np.zeros(0, np.int32), bounds(counts)
    shift = np.repeat(bounds([len(text) for text in texts])[:-1], counts)
    starts = np.concatenate([none, *(cut.starts for cut in cuts)], dtype=np.int32) + shift
    ends = np.concatenate([none, *(cut.ends for cut in cuts)], dtype=np.int32) + shift
    sentences = np.concatenate([firsts[:1], *(cut.sentences[1:] for cut in cuts)], dtype=np.int32)
    sentences[1:] += np.repeat(firsts[:-1], np.diff(block_sentences))
    return Tokens(starts, ends, sentences), block_sentences


def interleave_tokens(
    texts: Sequence[str], groups: Sequence[Sequence[int]], cuts: Sequence[tuple[Tokens, Array]]
) -> tuple[Tokens, Array]:
    """What `join_tokens` gives, from the same for groups of the texts. `groups` has the indices of each one's texts."""
    order, sizes = np.concatenate(groups), np.array([len(text) for text in texts], np.int32)
    tokens, _ = join_tokens(["".join([texts[index] for index in group]) for group in groups], [cut for cut, _ in cuts])
    place, sentence_counts = order.argsort(), np.concatenate([np.diff(edges) for _, edges in cuts])
    sentence_edges = bounds(sentence_counts)
    token_edges = tokens.sentences[sentence_edges]
    rows = ranges(token_edges[place], token_edges[place + 1])
    shift = np.repeat(bounds(sizes)[:-1] - bounds(sizes[order])[place], np.diff(token_edges)[place])
    lengths = np.diff(tokens.sentences)[ranges(sentence_edges[place], sentence_edges[place + 1])]
    return Tokens(tokens.starts[rows] + shift, tokens.ends[rows] + shift, bounds(lengths)), bounds(
        sentence_counts[place]
    )
