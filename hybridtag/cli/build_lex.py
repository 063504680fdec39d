import os

import click

from hybridtag.cli._lexicon_options import encoding_option, lang_option
from hybridtag.errors import LexiconError
from hybridtag.resources import FAMILY

_MAX_SHOWN = 50


@click.command()
@click.argument("sources", nargs=-1, required=True, type=click.Path())
@click.option("-o", "--output", required=True, type=click.Path(dir_okay=False), help="The compiled lexicon.")
@lang_option
@click.option(
    "--inflection", type=click.Path(exists=True, file_okay=False), help="A folder of Unitex inflection graphs."
)
@click.option("--ascii-spelling", is_flag=True, help="Read cx cy sx zx dx dy lx nx as ć č š ž đ dž lj nj.")
@click.option("--skip-invalid", is_flag=True, help="Report bad lines and build without them.")
@encoding_option
def command(
    sources: tuple[str, ...],
    output: str,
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
    from hybridtag.lexicon.source_files import is_compiled
    from hybridtag.lexicon.sources import compile_sources

    if os.path.isfile(output) and os.path.getsize(output) and not is_compiled(output):
        raise click.UsageError(f"{output} is not a compiled lexicon, and would be lost: give -o another name")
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
        warn=lambda message: click.echo(f"Warning: {message}", err=True),
        exclude=[output],
    )
    if bad_lines and not skip_invalid:
        raise LexiconError(f"nothing was written (bad lines: {bad_lines}): correct them, or give --skip-invalid")
    lexicon.save(output)
    skipped = f", bad lines skipped: {bad_lines:,}" if bad_lines else ""
    click.echo(f"{output}: {len(lexicon):,} entries, {os.path.getsize(output):,} bytes{skipped}", err=True)
