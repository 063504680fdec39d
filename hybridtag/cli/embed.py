from typing import Any

import click

from hybridtag.cli._options import BadDocuments, output_options
from hybridtag.cli._raw_text import raw_text_options, sentences
from hybridtag.clusters.embeddings import ARCHITECTURES, MAX_DIMENSIONS, METHODS, Embeddings, is_vec, train_embeddings
from hybridtag.core.files import STDIN, note_read, suffix_of
from hybridtag.formats.inputs import TextOptions, find_inputs
from hybridtag.jobs import own_output
from hybridtag.jobs.targets import Destination


@click.command(context_settings={"show_default": True})
@raw_text_options
@output_options("NAME.emb, or NAME.vec for text.", required=True)
@click.option("--method", type=click.Choice(METHODS), default=METHODS[0])
@click.option("--architecture", type=click.Choice(ARCHITECTURES), default=ARCHITECTURES[0])
@click.option("--dimensions", type=click.IntRange(1, MAX_DIMENSIONS), default=100)
@click.option("--window", type=click.IntRange(1, 100), default=5, help="Words of context on each side.")
@click.option("--epochs", type=click.IntRange(1), default=5)
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=1)
@click.option(
    "-j", "--jobs", type=click.IntRange(1, 256), default=1, help="Threads; only one gives repeatable vectors."
)
@click.option("--words", metavar="FILE", help="Write vectors for just this text's words, generating unknown ones.")
def command(
    files: tuple[str, ...],
    text: TextOptions,
    destination: Destination,
    words: str | None,
    lang: str | None,
    punctuation: bool,
    **training: Any,
) -> None:
    """Train word embeddings on files, folders or standard input, or convert one .vec or .emb file."""
    converts = any(is_vec(file) or suffix_of(file) == ".emb" for file in files)
    if converts and len(files) > 1:
        raise click.UsageError("give either texts or one file of embeddings")
    if converts:
        note_read(files[0])
    inputs = [] if converts else find_inputs(files, text, destination.folder())
    wanted = find_inputs([words], text) if words else []
    output = destination.file("embeddings.emb", own_output.EMBEDDINGS)
    with BadDocuments() as report:
        if converts:
            embeddings = Embeddings.load(files[0], text.encoding)
        else:
            embeddings = train_embeddings(sentences(inputs, text, lang, punctuation, report), **training)
        if wanted:
            found = sentences(wanted, text, lang, punctuation, report)
            embeddings = embeddings.select(word for sentence in found for word in sentence)
        embeddings.save(output or STDIN)
        size = f"{len(embeddings.words):,} words, {embeddings.dimensions} dimensions"
        click.echo(f"{output or '<stdout>'}: {size}", err=True)
