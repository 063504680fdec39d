"""The command line: one module per command, imported only when it runs."""

import atexit
import gc
import importlib
import os
import sys

import click

from hybridtag.errors import HybridtagError

# The summaries stand here so that `--help` imports no command.
COMMANDS = {
    "tag": "Tag files, folders or standard input.",
    "build-lex": "Compile dictionaries and grammars into one lexicon.",
    "export-lex": "Write a compiled lexicon as DELAF.",
    "lookup": "Show every reading of a word or compound.",
    "suggest": "Propose dictionary lines for a text's unknown words and compounds.",
    "locate": "Find the matches of a grammar or cascade.",
    "train": "Train a model from a recipe or from corpora.",
    "evaluate": "Score a tagger's output against gold annotation.",
    "cluster": "Compute Brown clusters from raw text.",
    "embed": "Train word embeddings on raw text.",
    "info": "Show models, versions, training data and licences.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except HybridtagError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="hybridtag")
def cli() -> None:
    """A lexical tagger for Serbian, Croatian and Slovene."""


def main() -> None:
    # numpy's BLAS would start a thread per core, which costs start-up time and is never used.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Word tables and numba's own are many objects without cycles: searching them for garbage is slow and vain.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    cli(prog_name="hybridtag")
