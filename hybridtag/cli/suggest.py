import gc
from collections.abc import Callable, Iterator, Sequence

import click

import hybridtag
from hybridtag import formats
from hybridtag.batch import Batch, Block
from hybridtag.cli._lexicon_options import encoding_option, lang_option
from hybridtag.extras import require
from hybridtag.formats.passages import Reading
from hybridtag.jobs.targets import plan
from hybridtag.lexicon.collocations import MIN_COUNT, Collocations
from hybridtag.lexicon.suggest import UnknownWords
from hybridtag.resources import FAMILY
from hybridtag.tagger import BATCH_CHARACTERS, Tagger

_SHOWN_FORMS = 8


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@lang_option
@click.option("--lexicon", "lexicons", multiple=True, metavar="PATH", help="Your own dictionary; repeatable.")
@click.option("--from", "source", type=click.Choice(formats.INPUTS), help="Default: by file extension, else text.")
@click.option("--only", type=click.Choice(["words", "compounds"]), help="Default: both.")
@click.option("--min-count", type=click.IntRange(1), help=f"Default: 1 for words, {MIN_COUNT} for compounds.")
@click.option("--top", type=click.IntRange(1), metavar="N", help="Only the first N words and N compounds.")
@encoding_option
def command(
    files: tuple[str, ...],
    lang: str,
    lexicons: tuple[str, ...],
    source: str | None,
    only: str | None,
    min_count: int | None,
    top: int | None,
    encoding: str,
) -> None:
    """Propose DELAS and DELAC lines for the unknown words and likely compounds in files, folders or - (standard input).

    Each line's comment gives its frequency and the forms found. Review the lines, then pass the file as --lexicon.
    """
    if only != "compounds":
        require("pynini", "build", "Suggesting inflection classes (leave them out with --only compounds)")
    tagger = hybridtag.load(lang, lexicons=lexicons, encoding=encoding)
    words, compounds = UnknownWords(FAMILY[lang], tagger.dictionaries), Collocations(FAMILY[lang])
    counters = {"words": words.add, "compounds": compounds.add}
    _feed(_batches(tagger, files, source, encoding), [counters[only]] if only else list(counters.values()))
    del tagger
    gc.collect()  # ranking reuses the memory of the tagger's caches
    _show("Unknown words", [(w.line, w.frequency, w.forms) for w in words.ranked(min_count or 1)[:top]])
    _show("Likely compounds", [(c.line, c.count, c.examples) for c in compounds.ranked(min_count or MIN_COUNT)[:top]])


def _feed(batches: Iterator[Batch], counters: Sequence[Callable[[Batch], None]]) -> None:
    for batch in batches:
        for add in counters:
            add(batch)


def _batches(tagger: Tagger, files: Sequence[str], source: str | None, encoding: str) -> Iterator[Batch]:
    reading = Reading(encoding, tagger.tokenizer.cut)
    blocks: list[Block] = []
    size = 0
    for file in (file for target in plan(files, None, source, "units").targets for file in target.inputs):
        for passage in (passage for record in formats.reader(file.format)(file.path, reading) for passage in record):
            blocks.append(passage.block)
            size += len(passage.block.text) + 1
            if size >= BATCH_CHARACTERS:
                yield tagger.tag(blocks)
                blocks, size = [], 0
    if blocks:
        yield tagger.tag(blocks)


def _show(title: str, rows: Sequence[tuple[str, int, Sequence[str]]]) -> None:
    if rows:
        click.echo(f"/ {title}")
    for line, count, forms in rows:
        click.echo(f"{line} / {count}: {', '.join(forms[:_SHOWN_FORMS])}")
