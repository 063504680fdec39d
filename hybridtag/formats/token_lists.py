"""The words of each sentence of some files, for the programs that learn from raw text."""

import itertools
from collections.abc import Callable, Iterator, Sequence

from hybridtag.core.files import StrPath
from hybridtag.errors import InputError
from hybridtag.formats.inputs import Input, TextOptions, find_inputs, read_passages
from hybridtag.languages.language import Language


def read_sentences(
    paths: Sequence[StrPath], family: Language | str | None = None, encoding: str = "utf-8", punctuation: bool = True
) -> Iterator[list[str]]:
    """The tokens of each sentence in files and folders of any format."""
    options = TextOptions(encoding=encoding)
    return sentences_of(find_inputs(paths, options) if paths else [], options, family, punctuation)


def sentences_of(
    inputs: Sequence[Input],
    options: TextOptions,
    family: Language | str | None,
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
