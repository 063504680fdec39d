"""What readers give and writers take: blocks of text that know their place in a document."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, bounds
from hybridtag.core.batch import Block, Tokens
from hybridtag.core.files import STDIN, OnRead, StrPath, plain_name
from hybridtag.errors import InputError

# Tokenised input is cut at the first sentence end past the first size, or anywhere past the second.
BLOCK_SIZE = 20_000
MAX_BLOCK_SIZE = 200_000

PARAGRAPH_BREAK = "\n\n"
BLANK_LINE = re.compile(r"(?>\r\n?|\n)[^\S\r\n]*+[\r\n]|\u2029")


class Passage(NamedTuple):
    block: Block
    document: str  # its id
    offset: int  # code points from the start of the document
    first: bool  # of its document
    last: bool
    glued: bool = False  # the next passage follows without a space
    source: Any = None  # what a writer of the input's own format needs to keep the input as it was
    bulk: int = 0  # about how many characters `source` holds
    lang: str | None = None  # from a reader, what the input declares, such as `sr-Latn`; for a writer, what was used
    meta: Sequence[tuple[str, str]] = ()  # the document's metadata, on its first passage, without `id` and `lang`
    own_lang: str | None = None  # the document's own `lang` key, which writers state in place of the language used
    opens_paragraph: bool = False  # a blank line ends the passage before it

    def in_language(self, lang: str) -> "Passage":
        """With its document's language, which is also its block's unless that has its own.

        It is called for every document, and `_replace` would take several times as long.
        """
        fields: list[Any] = list(self)
        text, tokens, own, foreign, names = self.block
        fields[0], fields[_LANG] = tuple.__new__(Block, (text, tokens, own or lang, foreign, names)), lang
        return tuple.__new__(Passage, fields)


_LANG = Passage._fields.index("lang")


class ReadOptions(NamedTuple):
    """How to read a file."""

    encoding: str
    cut: Callable[[str], Tokens]  # for the tokens and sentences that a file leaves open
    model: str = ""  # for a TEI header
    confidence: bool = False  # a TEI word's `cert` is replaced
    parse: bool = False  # a TEI file's trees are replaced
    normalise: bool = False  # and its words' standard spellings
    tei_profile: str | None = None
    keeps_tags: bool = False  # a passage's `source` holds the input's own annotation, for `given_tags`
    on_read: OnRead = None
    skip: frozenset[str] = frozenset()  # TEI elements to leave untagged
    text_key: str = "text"  # where JSONL holds the text
    cut_in: Callable[..., Tokens] | None = None  # `Tagger.cut`, which can also be told the declared languages


# A reader yields records, each of which is tagged whole or left out: a document, or a TEI file.
Record = Iterator[Passage]
Reader = Callable[[StrPath, ReadOptions], Iterator[Record]]


def document_name(path: StrPath, number: int | None = None) -> str:
    """The id of a document that has none of its own."""
    name = "stdin" if path == STDIN else plain_name(path).stem
    return name if number is None else f"{name}.{number}"


def passages(document: str, blocks: Iterable[tuple[Block, Any, int]], meta: Iterable[tuple[str, str]] = ()) -> Record:
    """Place the blocks of one document, each given with its source and the source's bulk.

    `meta` is what the input says of the document, with any `lang`.
    """
    lang, others, meta_bulk = _described(meta)
    offset, first, opens = 0, True, False
    for current, following in pairwise(chain(blocks, [None])):
        assert current
        block, source, bulk = current
        glued = bool(following and following[0].text[:1].strip())
        bulk += meta_bulk * first
        yield Passage(block, document, offset, first, not following, glued, source, bulk, lang, others, lang, opens)
        offset, first, others = offset + len(block.text), False, []
        opens = bool(following and BLANK_LINE.search(block.text, len(block.text.rstrip())))


def whole_passage(document: str, block: Block, source: Any, bulk: int, meta: Iterable[tuple[str, str]]) -> Passage:
    """What `passages` gives for one block, in less time."""
    lang, others, meta_bulk = _described(meta)
    return Passage(block, document, 0, True, True, False, source, bulk + meta_bulk, lang, others, lang)


def _described(meta: Iterable[tuple[str, str]]) -> tuple[str | None, list[tuple[str, str]], int]:
    """A document's language, its other metadata, and their bulk."""
    lang, others, bulk = None, [], 0
    for key, value in meta:
        if key == "lang" and not lang:
            lang = value or None
        else:
            others.append((key, value))
            bulk += len(key) + len(value)
    return lang, others, bulk


def failing(error: InputError) -> Record:
    """A record that cannot be read."""
    yield from ()
    raise error


def text_passages(document: str, texts: Iterable[str]) -> Record:
    return passages(document, ((Block(text), None, 0) for text in texts))


def given_block(forms: Sequence[str], gaps: dict[int, str], sentence_starts: Iterable[int]) -> Block:
    """The running text of ready-cut tokens. `gaps` holds what follows a token, where that is not one space."""
    pieces = [" "] * (2 * len(forms))
    pieces[::2] = forms
    for token, gap in gaps.items():
        pieces[2 * token + 1] = gap
    edges = bounds(np.fromiter(map(len, pieces), np.int32, len(pieces)))
    sentences = np.array(sorted({0, *sentence_starts, len(forms)}), np.int32)
    return Block("".join(pieces), Tokens(edges[:-1:2].copy(), edges[1::2].copy(), sentences))


def likely_sentence_starts(starts: Array, guess: Tokens) -> Array:
    """Which of the tokens at these offsets begin a sentence in the tokeniser's view of the same text."""
    return np.isin(starts, guess.starts[guess.sentences[:-1]])
