"""The options that `cluster` and `embed` share."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import click

from hybridtag.cli._lexicon_options import encoding_option
from hybridtag.resources import FAMILY


def text_options(function: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.argument("files", nargs=-1, required=True),
        click.option("-l", "--lang", type=click.Choice(list(FAMILY)), help="Cut tokens by this language's rules."),
        click.option("--min-count", type=click.IntRange(1), default=5, show_default=True, help="Skip rarer words."),
        click.option("--punctuation/--no-punctuation", default=True, help="Keep punctuation as words (the default)."),
        encoding_option,
    ]
    for option in reversed(options):
        function = option(function)
    return function


def sentences(files: Sequence[str], lang: str | None, **options: Any) -> Iterator[list[str]]:
    from tqdm import tqdm

    from hybridtag.features.raw_text import read_sentences

    yield from tqdm(read_sentences(files, FAMILY.get(lang or ""), **options), unit=" sentences", disable=None)
