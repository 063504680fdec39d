"""hybridtag tag"""

import logging
import sys
from functools import cache
from typing import Any

import click

import hybridtag
from hybridtag import formats
from hybridtag.jobs.targets import UsageError, plan
from hybridtag.resources import FAMILY, MODELS

_INTERRUPTED = 130


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("-l", "--lang", type=click.Choice(list(FAMILY)), help="The bundled model; default sr.")
@click.option("-m", "--model", metavar="PATH", help="A trained model instead.")
@click.option("--lexicon", "lexicons", metavar="PATH", multiple=True, help="Your own dictionary; repeatable.")
@click.option("--grammar", "grammars", metavar="PATH", multiple=True, help="Your own grammar; repeatable.")
@click.option("--from", "source", type=click.Choice(formats.INPUTS), help="Default: by file extension, else text.")
@click.option("--to", type=click.Choice(list(formats.OUTPUTS)), help="Default: the input's format; conllu for text.")
@click.option("-o", "--output", metavar="PATH", help="A file (.gz and .xz are compressed) or a folder/.")
@click.option("--encoding", default="utf-8", show_default=True, help="Of files without a byte order mark.")
@click.option("--skip", metavar="ELEMENT", multiple=True, help="Leave this TEI element untagged; repeatable.")
@click.option("--text-key", metavar="KEY", default="text", show_default=True, help="The JSONL key that holds the text.")
@click.option("--offsets", is_flag=True, help="Add each token's place in its document, in code points.")
@click.option("--confidence", is_flag=True, help="Add each tag's probability, and the runners-up.")
@click.option("--lemma-script", type=click.Choice(["latin", "cyrillic"]), help="Default: each word's own script.")
@click.option("--dialect", type=click.Choice(["ekavian", "ijekavian"]), help="For lemmas whose word shows none.")
@click.option("--rescore", is_flag=True, help="Add the neural stage: more accurate, and slower.")
@click.option("-j", "--jobs", type=click.IntRange(1, 1024), default=1, metavar="N", help="Worker processes.")
@click.option("--scheduler", metavar="ADDRESS", help="Use the workers of a Dask cluster.")
@click.option("--resume", is_flag=True, help="Continue a stopped run of the same command.")
def command(
    files: tuple[str, ...],
    source: str | None,
    to: str | None,
    output: str | None,
    skip: tuple[str, ...],
    text_key: str,
    offsets: bool,
    jobs: int,
    scheduler: str | None,
    resume: bool,
    **loading: Any,
) -> None:
    """Tag files, folders or standard input with parts of speech, lemmas, entities and compounds."""
    try:
        work = plan(files, output, source, to)
        from hybridtag.jobs.run import Options, run

        _show_compiling()
        model = loading["model"] or MODELS / FAMILY[loading["lang"] or "sr"]
        options = Options(
            encoding=loading["encoding"],
            skip=frozenset(skip),
            text_key=text_key,
            offsets=offsets,
            confidence=loading["confidence"],
            jobs=jobs,
            scheduler=scheduler,
            resume=resume,
            settings=(sorted(loading.items()), sorted(skip), text_key),
            resources=[*loading["lexicons"], *loading["grammars"], model],
        )
        failures = run(hybridtag.load(**loading), work, options)
    except UsageError as error:
        raise click.UsageError(str(error)) from error
    except KeyboardInterrupt:
        raise click.exceptions.Exit(_INTERRUPTED) from None
    if failures:
        if sum(len(target.inputs) for target in work.targets) > 1 or failures > 1 or resume:
            click.echo(f"{failures:,} bad document{'s were' if failures > 1 else ' was'} left out.", err=True)
        raise click.exceptions.Exit(1)


@cache
def _show_compiling() -> None:
    """A first run says why it takes long."""
    log = logging.getLogger("hybridtag.kernels")
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler(sys.__stderr__))
