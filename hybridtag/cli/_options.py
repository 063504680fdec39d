"""The options that commands share, so that all read and write alike."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from hybridtag import formats
from hybridtag.core.files import note_read
from hybridtag.core.resources import AUTO
from hybridtag.errors import InputError
from hybridtag.formats.inputs import TextOptions
from hybridtag.jobs.targets import Destination
from hybridtag.languages import DEFAULT, FAMILY

Command = Callable[..., None]


class _ReadPath(click.Path):
    """A path that the command will read. From the start, no output may replace it."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        note_read(value)
        return value


READ = _ReadPath()


class BundledChoice(click.Choice):  # type: ignore[type-arg]
    """The values that the bundled models have. Beside an eager option `model`, that model checks the value."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return value if ctx and isinstance(ctx.params.get("model"), str) else super().convert(value, param, ctx)


lang_option = click.option(
    "-l", "--lang", type=click.Choice(list(FAMILY)), default=DEFAULT, show_default=True, help="The language."
)
auto_lang_option = click.option(
    "-l", "--lang", type=click.Choice([AUTO, *FAMILY]), default=AUTO, help="Default: auto, the text's own language."
)
encoding_option = click.option(
    "--encoding", default="utf-8", show_default=True, help="Of the files read that have no byte order mark."
)


def lexicon_option(help_text: str = "Your own dictionary; repeatable.") -> Callable[[Command], Command]:
    return click.option("--lexicon", "lexicons", type=READ, multiple=True, help=help_text)


def text_options(command: Command) -> Command:
    """For a command that reads text. It gets them as `text`."""

    @click.option(
        "--from", "source", type=click.Choice(formats.INPUTS), help="Default: by the file's extension or first lines."
    )
    @encoding_option
    @click.option("--skip", metavar="ELEMENT", multiple=True, help="Leave out this TEI element's text; repeatable.")
    @click.option("--text-key", metavar="KEY", default="text", show_default=True, help="Where JSONL holds the text.")
    @wraps(command)
    def with_text(source: str | None, encoding: str, skip: tuple[str, ...], text_key: str, **rest: Any) -> None:
        command(text=TextOptions(source, encoding, tuple(sorted(skip)), text_key), **rest)

    return with_text


def output_options(
    help_text: str = "A file (.gz and .xz are compressed) or a folder/. Default: standard output.",
    required: bool = False,
) -> Callable[[Command], Command]:
    """For a command that writes. It gets them as `destination`."""

    def decorate(command: Command) -> Command:
        @click.option("-o", "--output", metavar="PATH", required=required, help=help_text)
        @click.option("--force", is_flag=True, help="Replace existing files, but never one that the command reads.")
        @wraps(command)
        def with_destination(output: str | None, force: bool, **rest: Any) -> None:
            if output == "":
                raise click.UsageError("-o is empty: give it a name")
            command(destination=Destination(output, force), **rest)

        return with_destination

    return decorate


class BadDocuments:
    """Reports the documents that a command leaves out. A `with` block that met any ends the command with status 1."""

    def __init__(self) -> None:
        self._count = 0

    def __call__(self, error: InputError) -> None:
        self._count += 1
        click.echo(f"Error: {error}", err=True)

    def __enter__(self) -> "BadDocuments":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None and self._count:
            exit_for_bad_documents(self._count)


def exit_for_bad_documents(count: int) -> None:
    click.echo(f"{count:,} bad document{'s were' if count > 1 else ' was'} left out.", err=True)
    raise click.exceptions.Exit(1)


def warn(message: object) -> None:
    click.echo(f"Warning: {message}", err=True)
