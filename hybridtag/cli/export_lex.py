import os
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import click

from hybridtag.cli._lexicon_options import encoding_option, lang_option
from hybridtag.errors import OutputError
from hybridtag.files import plain_name, read_chunks
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import Priority
from hybridtag.lexicon.export import delaf_lines, encode_lines, lexicon_lines
from hybridtag.lexicon.source_files import NAME_ENDINGS, is_compiled
from hybridtag.lexicon.sources import compile_sources
from hybridtag.lexicon.store import Lexicon
from hybridtag.outputs import Output
from hybridtag.resources import FAMILY, bundled_lexicon


@click.command()
@click.argument("lexicons", nargs=-1, type=click.Path())
@click.option("-o", "--output", type=click.Path(), help="A file, or a folder/ for Unitex's separate files.")
@lang_option
@click.option("--text", type=click.Path(allow_dash=True), help="Write only what this text holds: dlf, dlc and err.")
@click.option("--alphabet", type=click.Path(), help="With --text: cut and match as Unitex does with this Alphabet.txt.")
@click.option("--utf16", "--utf-16", is_flag=True, help="Write UTF-16 with CRLF, as Unitex does.")
@encoding_option
def command(
    lexicons: tuple[str, ...],
    output: str | None,
    lang: str,
    text: str | None,
    alphabet: str | None,
    utf16: bool,
    encoding: str,
) -> None:
    """Write LEXICONS, compiled or not, as DELAF. Without any, write the bundled lexicon.

    A folder gets one file for each priority, or with --text the files dlf, dlc and err.
    """
    if alphabet and not text:
        raise click.UsageError("--alphabet needs --text")
    paths = lexicons or (str(bundled_lexicon(lang)),)
    inputs = [path for path in (*paths, text, alphabet) if path and os.path.isfile(path)]
    chosen = click.get_current_context().get_parameter_source("lang") != click.core.ParameterSource.DEFAULT
    if len(paths) == 1 and not chosen and os.path.isfile(paths[0]) and is_compiled(paths[0]):
        lexicon = Lexicon.open(paths[0])
    else:
        lexicon = compile_sources(paths, FAMILY[lang], encoding=encoding)
    folder = Path(output) if output and (output.endswith(("/", os.sep)) or os.path.isdir(output)) else None

    files: dict[str, Iterable[str]]
    if text:
        dlf, dlc, err = _text_files(lexicon, lang, text, alphabet, encoding)
        files = {"dlf": dlf, "dlc": dlc, "err": err}
        whole: Iterable[str] = ["/ dlf", *dlf, "/ dlc", *dlc, "/ err", *(f"/{word}" for word in err)]
    else:
        stem = plain_name(Path(paths[0]).resolve()).stem.rstrip("-+")
        files = {
            f"{stem}{NAME_ENDINGS[level]}.dic": delaf_lines(lexicon.entries(level), lexicon.family)
            for level in lexicon.levels
        }
        whole = lexicon_lines(lexicon)
        if not folder and set(lexicon.levels) - {Priority.NORMAL}:
            click.echo("Warning: Unitex reads priorities from file names only: for it, give -o a folder/", err=True)

    if folder:
        _save({folder / name: lines for name, lines in files.items()}, inputs, utf16)
    else:
        _save({None if output in (None, "-") else Path(str(output)): whole}, inputs, utf16)


def _text_files(lexicon: Lexicon, lang: str, text: str, alphabet: str | None, encoding: str) -> list[list[str]]:
    from hybridtag.lexicon.dico import apply_dictionaries
    from hybridtag.text.blocks import cut_blocks
    from hybridtag.text.tokenizer import Tokenizer
    from hybridtag.text.unitex import Alphabet

    dictionaries, chunks = Dictionaries(lexicon, [], lexicon.family), read_chunks(text, encoding)
    if alphabet:
        found = apply_dictionaries(["".join(chunks)], dictionaries, Alphabet.read(alphabet, encoding))
    else:
        tokenizer = Tokenizer(lexicon.family, lang if FAMILY[lang] == lexicon.family else None)
        found = apply_dictionaries(cut_blocks(chunks), dictionaries, tokenizer)
    lines = [set(delaf_lines(entries, lexicon.family)) for entries in (found.simple, found.compound)]
    return [sorted(items) for items in (*lines, found.unknown)]


def _save(files: dict[Path | None, Iterable[str]], inputs: list[str], utf16: bool) -> None:
    for path in files:
        if path and path.is_file() and (any(map(path.samefile, inputs)) or is_compiled(path)):
            raise click.UsageError(f"{path} is an input or a compiled lexicon, and would be lost: give -o another name")
    for path, lines in files.items():
        try:
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
            with closing(Output(path, threads=1)) as output:
                output.truncate(0)
                for data in encode_lines(lines, utf16):
                    output.write(data)
                output.commit()
        except BrokenPipeError:
            raise
        except OSError as error:
            raise OutputError(f"cannot write: {error.strerror or error}", path) from error
