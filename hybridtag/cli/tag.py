"""hybridtag tag"""

from pathlib import Path
from typing import Any

import click

import hybridtag
from hybridtag import formats
from hybridtag.cli._options import (
    READ,
    BundledChoice,
    exit_for_bad_documents,
    lexicon_option,
    output_options,
    text_options,
)
from hybridtag.core.files import note_read
from hybridtag.core.resources import AUTO, MODELS
from hybridtag.formats.inputs import TextOptions, find_inputs
from hybridtag.jobs import own_output
from hybridtag.jobs.targets import Destination, plan_tagging
from hybridtag.languages import DIALECTS, FAMILY
from hybridtag.languages.language import SCRIPTS


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("-l", "--lang", type=BundledChoice([AUTO, *FAMILY]), help="Default: auto, each document's own.")
@click.option("-m", "--model", metavar="PATH", is_eager=True, help="A trained model instead.")
@lexicon_option()
@click.option("--grammar", "grammars", type=READ, multiple=True, help="Your own grammar; repeatable.")
@click.option("--names", type=READ, multiple=True, help="A watch-list: CSV with name, type and perhaps id; repeatable.")
@text_options
@click.option("--to", type=click.Choice(list(formats.OUTPUTS)), help="Default: by -o, else as the input, or conllu.")
@click.option(
    "--tei-profile", type=click.Choice(formats.TEI_PROFILES), help="TEI as ELTeC level 2 or ParlaMint has it."
)
@output_options()
@click.option("--offsets", is_flag=True, help="Add each token's place in its document, in code points.")
@click.option("--confidence", is_flag=True, help="Add each tag's probability, and the runners-up.")
@click.option("--lemma-script", type=click.Choice(SCRIPTS), help="Default: each word's own script.")
@click.option("--dialect", type=BundledChoice(DIALECTS), help="For lemmas whose word shows none.")
@click.option("--rescore", is_flag=True, help="Add the neural stage: more accurate, and slower.")
@click.option("--parse", is_flag=True, help="Add dependency trees. It implies --rescore.")
@click.option("--normalise", is_flag=True, help="Add each word's standard spelling, where it differs.")
@click.option("-j", "--jobs", type=click.IntRange(1, 1024), default=1, metavar="N", help="Worker processes.")
@click.option("--scheduler", metavar="ADDRESS", help="Use the workers of a Dask cluster.")
@click.option("--resume", is_flag=True, help="Continue a stopped run of the same command.")
def command(
    files: tuple[str, ...],
    text: TextOptions,
    to: str | None,
    tei_profile: str | None,
    destination: Destination,
    offsets: bool,
    jobs: int,
    scheduler: str | None,
    resume: bool,
    **loading: Any,
) -> None:
    """Tag files, folders or standard input with parts of speech, lemmas, entities and compounds."""
    if tei_profile:
        to = _profile_format(tei_profile, to or formats.output_format(destination.output or ""), loading)
    folder = destination.folder(files)
    inputs = find_inputs(files, text, folder)
    work = plan_tagging(inputs, destination.path, folder, to, loading["normalise"])
    from hybridtag.jobs.run import RunOptions, run

    if not loading["model"]:
        loading["lang"] = loading["lang"] or AUTO
    # A model's files are opened only when they are needed.
    models = Path(loading["model"] or MODELS)
    for file in (*models.glob("model.json"), *(() if loading["model"] else models.glob("*/*"))):
        note_read(file)
    options = RunOptions(
        text=text,
        offsets=offsets,
        confidence=loading["confidence"],
        parse=loading["parse"],
        normalise=loading["normalise"],
        tei_profile=tei_profile,
        jobs=jobs,
        scheduler=scheduler,
        resume=resume,
        settings=sorted(loading.items()),
        resources=[*loading["lexicons"], *loading["grammars"], *loading["names"]],
    )
    is_own = own_output.tagged(inputs[0].path, text.encoding, work.targets[0].format)
    failures = run(hybridtag.load(**loading, encoding=text.encoding), work, options, destination, is_own)
    if failures > 1 or (failures and (len(inputs) > 1 or resume)):
        exit_for_bad_documents(failures)
    if failures:
        raise click.exceptions.Exit(1)


def _profile_format(profile: str, to: str | None, loading: dict[str, Any]) -> str:
    if to not in (None, "tei"):
        raise click.UsageError(f"--tei-profile is for TEI, and the output is {to}: give --to tei, or leave it out")
    for option in ("parse", "normalise", "confidence"):
        if profile == "eltec" and loading[option]:
            raise click.UsageError(f"ELTeC's schema has no place for what --{option} adds: leave out one of them")
    return "tei"
