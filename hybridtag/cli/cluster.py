import sys
from typing import Any

import click

from hybridtag.cli._raw_text import sentences, text_options
from hybridtag.features import brown
from hybridtag.features.raw_text import number


@click.command()
@text_options
@click.option("-c", "--classes", type=click.IntRange(2, brown.MAX_CLASSES), default=1000, show_default=True)
@click.option("-o", "--output", type=click.Path(dir_okay=False), help="The paths file; default standard output.")
def command(classes: int, min_count: int, output: str | None, **source: Any) -> None:
    """Compute Brown clusters from text or CoNLL-U FILES (- is standard input).

    Each line of the result has a binary path, a word and its count. Words are in Latin script and lower case.
    """
    text = number(sentences(**source), min_count)
    paths = brown.cluster_numbered(text, classes)
    counts = dict(zip(text.words, text.counts.tolist(), strict=True))
    if output:
        brown.write_paths(output, paths, counts)
    else:
        sys.stdout.writelines(brown.format_paths(paths, counts))
