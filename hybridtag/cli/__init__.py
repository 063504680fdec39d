"""The command line: one module per command, imported only when it runs."""

import atexit
import gc
import importlib
import logging
import os
import sys
from contextlib import suppress

import click

from hybridtag.errors import HybridtagError, NoDocumentError, UsageError

_INTERRUPTED = 130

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
    "warm": "Compile every kernel now, as when building a container.",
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
        from hybridtag.core.files import noting_reads

        try:
            with noting_reads():
                return super().invoke(ctx)
        except UsageError as error:
            raise click.UsageError(str(error)) from error
        except NoDocumentError:
            raise click.exceptions.Exit(1) from None
        except HybridtagError as error:
            raise click.ClickException(str(error)) from error
        except KeyboardInterrupt:
            raise click.exceptions.Exit(_INTERRUPTED) from None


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
    _prepare_streams()
    # A first run says why it takes long.
    log = logging.getLogger("hybridtag.core.kernels")
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler())
    log.propagate = False
    try:
        cli(prog_name="hybridtag")
    except OSError as error:  # such as a full disk under `--help`
        with suppress(OSError):
            click.echo(f"Error: {error.filename or 'cannot write'}: {error.strerror or error}", err=True)
        sys.exit(1)
    finally:
        _drop_unwritten_output()


def _prepare_streams() -> None:
    """A closed stream gets a stand-in, so that no file takes its number. For input and output, its use then fails."""
    stand_ins = (("stdin", os.O_WRONLY, "r"), ("stdout", os.O_RDONLY, "w"), ("stderr", os.O_WRONLY, "w"))
    for name, flags, mode in stand_ins:
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, flags), mode))
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]


def _drop_unwritten_output() -> None:
    """Python would try it again at exit, and print the failure a second time."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
