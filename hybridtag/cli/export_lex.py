import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import click

from hybridtag.build.export import delaf_lines, encode_lines, lexicon_lines
from hybridtag.build.sources import compile_sources
from hybridtag.cli._options import READ, BadDocuments, lang_option, output_options, text_options, warn
from hybridtag.core.files import plain_name
from hybridtag.core.outputs import make_folder, write_whole
from hybridtag.formats.inputs import Input, TextOptions, documents, find_inputs, read_passages
from hybridtag.jobs import own_output
from hybridtag.jobs.targets import Destination
from hybridtag.languages import FAMILY, bundled_lexicon
from hybridtag.languages.language import SCRIPTS
from hybridtag.lemmas.script import in_script
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import Entry, Priority
from hybridtag.lexicon.formats.source_files import NAME_ENDINGS, is_compiled
from hybridtag.lexicon.store import Lexicon
from hybridtag.text import fold

_TEXT_FILES = ["dlf", "dlc", "err"]


@click.command()
@click.argument("lexicons", nargs=-1, type=READ)
@output_options("A file, or a folder/ for Unitex's separate files. Default: standard output.")
@lang_option
@click.option("--text", "texts", metavar="PATH", help="Write only what this file or folder holds: dlf, dlc and err.")
@click.option("--alphabet", type=READ, help="With --text: cut and match as Unitex does with this Alphabet.txt.")
@click.option("--script", type=click.Choice(SCRIPTS), help="Default: each entry's own, or with --text the text's.")
@click.option("--utf16", "--utf-16", is_flag=True, help="Write UTF-16 with CRLF, as Unitex does.")
@text_options
def command(
    lexicons: tuple[str, ...],
    destination: Destination,
    lang: str,
    texts: str | None,
    alphabet: str | None,
    script: str | None,
    utf16: bool,
    text: TextOptions,
) -> None:
    """Write LEXICONS, compiled or not, as DELAF. Without any, write the bundled lexicon.

    A folder gets one file for each priority, or with --text the files dlf, dlc and err.
    """
    if alphabet and not texts:
        raise click.UsageError("--alphabet needs --text")
    paths = lexicons or (str(bundled_lexicon(lang)),)
    folder = destination.folder()
    inputs = find_inputs([texts], text, folder, reads_tags=bool(alphabet)) if texts else []
    chosen = click.get_current_context().get_parameter_source("lang") != click.core.ParameterSource.DEFAULT
    if len(paths) == 1 and not chosen and os.path.isfile(paths[0]) and is_compiled(paths[0]):
        lexicon = Lexicon.open(paths[0])
    else:
        lexicon = compile_sources(paths, FAMILY[lang], encoding=text.encoding)
    stem = plain_name(Path(paths[0]).resolve()).stem.rstrip("-+")
    names = _TEXT_FILES if inputs else [f"{stem}{NAME_ENDINGS[level]}.dic" for level in lexicon.levels]
    outputs = [folder / name for name in names] if folder else [destination.path]
    if parent := folder or (destination.path and destination.path.parent):
        make_folder(parent)
    destination.check(outputs, None if folder else own_output.DELAF)

    with BadDocuments() as report:
        contents: Sequence[Iterable[str]]
        if inputs:
            dlf, dlc, err = contents = _text_files(lexicon, lang, inputs, text, alphabet, script, report)
            if not folder:
                contents = [["/ dlf", *dlf, "/ dlc", *dlc, "/ err", *(f"/{word}" for word in err)]]
        elif folder:
            contents = [delaf_lines(_entries(lexicon, script, level), lexicon.family) for level in lexicon.levels]
        else:
            contents = [lexicon_lines(lexicon, partial(_entries, lexicon, script))]
            if set(lexicon.levels) - {Priority.NORMAL}:
                warn("Unitex reads priorities from file names only: for it, give -o a folder/")
        for output, lines in zip(outputs, contents, strict=True):
            write_whole(output, encode_lines(lines, utf16))


def _entries(lexicon: Lexicon, script: str | None, priority: Priority) -> Iterator[Entry]:
    """An entry that the sources have in both scripts is given once. The two are never far apart."""
    entries, recent = lexicon.entries(priority), dict[Entry, None]()
    while script and (chunk := list(islice(entries, 1 << 13))):
        earlier, recent = recent, dict.fromkeys(_in_script(chunk, script))
        yield from (entry for entry in recent if entry not in earlier)
    yield from entries


def _in_script(entries: list[Entry], script: str | None, words: list[str] | None = None) -> list[Entry]:
    """The entries in `script`, or else each in that of its word. Roman numerals stay as they are."""
    columns = []
    for written in [entry.form for entry in entries], [entry.lemma for entry in entries]:
        columns.append(in_script(fold.each(fold.latin, written), words or written, script))
    return [
        entry if entry.pos == "RN" or "".join(entry.msds).startswith("Mr") else Entry(form, lemma, *entry[2:])
        for entry, form, lemma in zip(entries, *columns, strict=True)
    ]


def _text_files(
    lexicon: Lexicon,
    lang: str,
    inputs: Sequence[Input],
    text: TextOptions,
    alphabet: str | None,
    script: str | None,
    report: BadDocuments,
) -> list[list[str]]:
    from hybridtag.lexicon.dico import apply_dictionaries
    from hybridtag.text.alphabets import Alphabet
    from hybridtag.text.tokenizer import Tokenizer

    dictionaries = Dictionaries(lexicon, [], lexicon.family)
    tokenizer = Tokenizer(lexicon.family, lang if FAMILY[lang] == lexicon.family else None)
    passages = read_passages(inputs, text.reading(tokenizer.cut), report)
    if alphabet:
        whole = ("".join(passage.block.text for passage in document) for document in documents(passages))
        found = apply_dictionaries(whole, dictionaries, Alphabet.read(alphabet, text.encoding))
    else:
        found = apply_dictionaries((passage.block.text for passage in passages), dictionaries, tokenizer)
    lines = []
    for pairs in found.simple, found.compound:
        entries, words = [entry for entry, _ in pairs], [word for _, word in pairs]
        if script or not alphabet:  # by an alphabet, an entry matches only in its own script
            entries = _in_script(entries, script, None if script else words)
        lines.append(set(delaf_lines(entries, lexicon.family)))
    return [sorted(items) for items in (*lines, found.unknown)]
