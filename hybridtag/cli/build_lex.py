import os
from pathlib import Path

import click

from hybridtag.cli._options import READ, encoding_option, lang_option, output_options, warn
from hybridtag.core.files import STDIN, note_read, plain_name
from hybridtag.core.outputs import is_stream
from hybridtag.errors import LexiconError
from hybridtag.jobs import own_output
from hybridtag.jobs.targets import Destination
from hybridtag.languages import FAMILY

_MAX_SHOWN = 50


@click.command()
@click.argument("sources", nargs=-1, required=True, type=READ)
@output_options("The compiled lexicon.", required=True)
@lang_option
@click.option(
    "--inflection", type=click.Path(exists=True, file_okay=False), help="A folder of Unitex inflection graphs."
)
@click.option("--ascii-spelling", is_flag=True, help="Read cx cy sx zx dx dy lx nx as ć č š ž đ dž lj nj.")
@click.option("--skip-invalid", is_flag=True, help="Report bad lines and build without them.")
@encoding_option
def command(
    sources: tuple[str, ...],
    destination: Destination,
    lang: str,
    inflection: str | None,
    ascii_spelling: bool,
    skip_invalid: bool,
    encoding: str,
) -> None:
    """Compile dictionaries and grammars, in files or folders, into one lexicon.

    A source is a DELAF, DELAS or DELAC, a table of form, lemma and MSD, a Unitex .bin, a compiled lexicon or a grammar.
    One named like name-.dic has high priority, and one like name+.dic low.
    """
    from hybridtag.build.sources import compile_sources
    from hybridtag.lexicon.formats.source_files import source_files

    # An earlier result inside a folder of sources is no source. Any other file there is one.
    name = plain_name(Path(sources[0]).resolve()).stem.rstrip("-+") + ".lex"
    planned = destination.place(name)
    earlier = [planned] if planned and planned.is_file() and own_output.LEXICON(planned) else []
    for source in sources:
        for file in source_files(Path(source), [path.resolve() for path in earlier]):
            note_read(file)
    output = destination.file(name, own_output.LEXICON)
    bad_lines = 0

    def report(error: LexiconError) -> None:
        nonlocal bad_lines
        bad_lines += 1
        if not skip_invalid and bad_lines > _MAX_SHOWN:
            raise LexiconError(f"more than {_MAX_SHOWN} bad lines: correct them, or give --skip-invalid")
        click.echo(error, err=True)

    lexicon = compile_sources(
        sources,
        FAMILY[lang],
        encoding=encoding,
        inflection_dir=inflection,
        ascii_spelling=ascii_spelling,
        on_error=report,
        warn=warn,
        exclude=earlier,
    )
    if bad_lines and not skip_invalid:
        raise LexiconError(f"nothing was written (bad lines: {bad_lines}): correct them, or give --skip-invalid")
    lexicon.save(output or STDIN)
    size = f", {os.path.getsize(output):,} bytes" if output and not is_stream(output) else ""
    skipped = f", bad lines skipped: {bad_lines:,}" if bad_lines else ""
    click.echo(f"{output or '<stdout>'}: {len(lexicon):,} entries{size}{skipped}", err=True)
