"""Sentences of words from raw text, numbered once for the programs that learn from them."""

import itertools
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hybridtag.arrays import Array, bounds
from hybridtag.errors import InputError
from hybridtag.files import StrPath
from hybridtag.jobs.inputs import Input, TextOptions, find_inputs, read_passages
from hybridtag.text import fold


def key(word: str) -> str:
    """The spelling under which clusters and embeddings know a word."""
    return "_".join(fold.latin(word).lower().split()) or "_"


def read_sentences(
    paths: Sequence[StrPath], family: str | None = None, encoding: str = "utf-8", punctuation: bool = True
) -> Iterator[list[str]]:
    """The tokens of each sentence in files and folders of any format."""
    options = TextOptions(encoding=encoding)
    return sentences_of(find_inputs(paths, options) if paths else [], options, family, punctuation)


def sentences_of(
    inputs: Sequence[Input],
    options: TextOptions,
    family: str | None,
    punctuation: bool,
    report: Callable[[InputError], None] | None = None,
) -> Iterator[list[str]]:
    """Tokenised input keeps its tokens and sentences."""
    from hybridtag.text.tokenizer import Tokenizer

    cut = Tokenizer(family).cut
    for passage in read_passages(inputs, options.reading(cut), report):
        text = passage.block.text
        starts, ends, sentences = (column.tolist() for column in passage.block.tokens or cut(text))
        tokens = [text[start:end] for start, end in zip(starts, ends, strict=True)]
        for words in (tokens[first:last] for first, last in itertools.pairwise(sentences)):
            yield words if punctuation else [word for word in words if any(map(str.isalnum, word))]


class NumberedText(NamedTuple):
    """A text as numbers of words. The commonest word is 0, and every word too rare to keep is `len(words)`."""

    words: list[str]
    counts: Array  # int64 [words]
    tokens: Array  # int32 [tokens]
    sentences: Array  # int32 [sentences + 1] token bounds


def number(sentences: Iterable[Sequence[str]], min_count: int) -> NumberedText:
    """Number the keys that occur at least `min_count` times."""
    forms: defaultdict[str, int] = defaultdict(itertools.count().__next__)
    form_numbers, lengths = array("i"), array("i")
    for sentence in filter(len, sentences):
        form_numbers.extend([forms[form] for form in sentence])
        lengths.append(len(sentence))
    keys: defaultdict[str, int] = defaultdict(itertools.count().__next__)
    tokens = np.array([keys[key(form)] for form in forms], np.int32)[np.frombuffer(form_numbers, np.int32)]
    counts = np.bincount(tokens)
    kept = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
    if not len(kept):
        raise InputError(f"no word occurs {min_count} times: give more text, or lower --min-count")
    rank = np.full(len(counts), len(kept), np.int32)
    rank[kept] = np.arange(len(kept))
    spellings = list(keys)
    return NumberedText([spellings[index] for index in kept], counts[kept], rank[tokens], bounds(lengths))
