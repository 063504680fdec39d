from typing import Any

import click

from hybridtag.cli._raw_text import sentences, text_options
from hybridtag.neural.embeddings import ARCHITECTURES, MAX_DIMENSIONS, METHODS, Embeddings, is_vec, train_embeddings


@click.command(context_settings={"show_default": True})
@text_options
@click.option("-o", "--output", required=True, type=click.Path(dir_okay=False), help="NAME.emb, or NAME.vec for text.")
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
    output: str,
    words: str | None,
    lang: str | None,
    punctuation: bool,
    encoding: str,
    **rest: Any,
) -> None:
    """Train word embeddings on text or CoNLL-U FILES (- is standard input), or convert one .vec or .emb file."""
    if any(is_vec(file) or file.lower().endswith(".emb") for file in files):
        if len(files) > 1:
            raise click.UsageError("give either texts or one file of embeddings")
        embeddings = Embeddings.load(files[0], encoding)
    else:
        embeddings = train_embeddings(sentences(files, lang, punctuation=punctuation, encoding=encoding), **rest)
    if words:
        text = sentences([words], lang, punctuation=punctuation, encoding=encoding)
        embeddings = embeddings.select(word for sentence in text for word in sentence)
    embeddings.save(output)
    click.echo(f"{output}: {len(embeddings.words):,} words, {embeddings.dimensions} dimensions", err=True)
