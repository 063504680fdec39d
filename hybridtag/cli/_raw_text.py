"""What `cluster` and `embed` share."""

from collections.abc import Callable, Iterator, Sequence

import click

from hybridtag.cli._options import BadDocuments, Command, text_options
from hybridtag.formats.inputs import Input, TextOptions
from hybridtag.languages import FAMILY


def raw_text_options(command: Command) -> Command:
    options: list[Callable[[Command], Command]] = [
        click.argument("files", nargs=-1, metavar="[FILE]..."),
        click.option("-l", "--lang", type=click.Choice(list(FAMILY)), help="Cut tokens by this language's rules."),
        click.option("--min-count", type=click.IntRange(1), default=5, show_default=True, help="Skip rarer words."),
        click.option("--punctuation/--no-punctuation", default=True, help="Keep punctuation as words (the default)."),
        text_options,
    ]
    for option in reversed(options):
        command = option(command)
    return command


def sentences(
    inputs: Sequence[Input], text: TextOptions, lang: str | None, punctuation: bool, report: BadDocuments
) -> Iterator[list[str]]:
    from tqdm import tqdm

    from hybridtag.formats.token_lists import sentences_of

    found = sentences_of(inputs, text, FAMILY.get(lang or ""), punctuation, report)
    yield from tqdm(found, unit=" sentences", disable=None)
