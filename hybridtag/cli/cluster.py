import click

from hybridtag.cli._options import BadDocuments, output_options
from hybridtag.cli._raw_text import raw_text_options, sentences
from hybridtag.clusters import brown
from hybridtag.clusters.numbering import number
from hybridtag.core.outputs import write_text
from hybridtag.formats.inputs import TextOptions, find_inputs
from hybridtag.jobs import own_output
from hybridtag.jobs.targets import Destination


@click.command()
@raw_text_options
@click.option("-c", "--classes", type=click.IntRange(2, brown.MAX_CLASSES), default=1000, show_default=True)
@output_options()
def command(
    files: tuple[str, ...],
    text: TextOptions,
    destination: Destination,
    lang: str | None,
    punctuation: bool,
    classes: int,
    min_count: int,
) -> None:
    """Compute Brown clusters from files, folders or standard input.

    Each line of the result has a binary path, a word and its count. Words are in Latin script and lower case.
    """
    inputs = find_inputs(files, text, destination.folder())
    output = destination.file("clusters.paths", own_output.CLUSTERS)
    with BadDocuments() as report:
        numbered = number(sentences(inputs, text, lang, punctuation, report), min_count)
        counts = dict(zip(numbered.words, numbered.counts.tolist(), strict=True))
        write_text(output, brown.format_paths(brown.cluster_numbered(numbered, classes), counts))
