import json
import os
from collections.abc import Iterator, Sequence
from functools import partial

import click

from hybridtag.cli._options import encoding_option, lexicon_option, output_options
from hybridtag.core.files import suffix_of
from hybridtag.core.outputs import write_text
from hybridtag.errors import InputError
from hybridtag.evaluation.display import page, terminal
from hybridtag.evaluation.report import compare, evaluate
from hybridtag.evaluation.side import Side
from hybridtag.evaluation.unit_scores import Coverage
from hybridtag.formats.corpus import Sentence, stream_corpus
from hybridtag.formats.inputs import find_files
from hybridtag.jobs import own_output
from hybridtag.jobs.targets import Destination
from hybridtag.languages import FAMILY, bundled_lexicon


@click.command()
@click.argument("gold")
@click.argument("predicted")
@click.argument("other", required=False)
@click.option("--train", metavar="FILE", multiple=True, help="A training corpus, to tell unknown words; repeatable.")
@click.option("-l", "--lang", type=click.Choice(list(FAMILY)), help="Tell the units that this bundled lexicon lacks.")
@lexicon_option("The same for your own; repeatable.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")
@click.option("--html", metavar="FILE", help="Also write a page with confusion matrices and errors in context.")
@click.option("--examples", type=click.IntRange(0), default=5, show_default=True, help="Per error, in JSON and HTML.")
@encoding_option
@output_options("A file for the tables; NAME.json gets JSON, and NAME.html the page. Default: standard output.")
def command(
    gold: str,
    predicted: str,
    other: str | None,
    train: tuple[str, ...],
    lang: str | None,
    lexicons: tuple[str, ...],
    as_json: bool,
    html: str | None,
    examples: int,
    encoding: str,
    destination: Destination,
) -> None:
    """Score PREDICTED against GOLD; with OTHER, test whether the two systems differ.

    Each is a file or folder of CoNLL-U, .cupt or IOB columns, and - is standard input.
    A layer that either lacks is not scored.
    """
    files = {path: find_files([path]) for path in (gold, predicted, other, *train) if path is not None}
    suffix = suffix_of(destination.path) if destination.path and not destination.folder() else ""
    to = "json" if as_json else {".json": "json", ".html": "html", ".htm": "html"}.get(suffix, "txt")
    is_own = own_output.any_of(own_output.SCORES, own_output.REPORT_PAGE)
    places = {destination.file(f"scores.{to}", is_own): to}
    if html:
        place = Destination(html, destination.force).file("scores.html", own_output.REPORT_PAGE)
        if place and any(path and os.path.realpath(path) == os.path.realpath(place) for path in places):
            raise click.UsageError("-o and --html name the same file: give two names")
        places = {place: "html"} | {path: to for path in places if path != place}

    truth = Side(_read(files[gold], encoding))
    outputs = [(path, Side(_read(files[path], encoding))) for path in (predicted, other) if path is not None]
    corpus = Side(_read([file for path in train for file in files[path]], encoding)) if train else None
    coverage = _coverage(lang, lexicons, truth, encoding) if lang or lexicons else None
    systems = []
    for path, output in outputs:
        try:
            systems.append((path, evaluate(truth, output, corpus, coverage, examples)))
        except InputError as error:
            raise InputError(str(error), path) from error
    comparison = compare(truth, outputs[0][1], outputs[1][1]) if other is not None else None
    for place, to in places.items():
        if to == "html":
            result = page.render(gold, systems, comparison)
        elif to == "json":
            second = {} if comparison is None else {"other": systems[1][1], "comparison": comparison}
            result = json.dumps(systems[0][1] | second, ensure_ascii=False, indent=2) + "\n"
        else:
            result = terminal.render(systems, comparison)
        write_text(place, [result])


def _read(paths: Sequence[str], encoding: str) -> Iterator[Sentence]:
    for path in paths:
        sentences = stream_corpus(path, encoding)
        first = next(sentences, None)
        if first is None:
            raise InputError("no sentences: give a file of CoNLL-U, .cupt or IOB columns", path)
        yield first
        yield from sentences


def _coverage(lang: str | None, paths: tuple[str, ...], gold: Side, encoding: str) -> Coverage:
    from hybridtag.build.sources import compile_sources
    from hybridtag.evaluation.coverage import known_spans
    from hybridtag.lexicon.dictionaries import Dictionaries
    from hybridtag.lexicon.store import Lexicon

    family = FAMILY[lang] if lang else gold.family
    users = [compile_sources([path], family, encoding=encoding) for path in paths]
    return partial(known_spans, Dictionaries(Lexicon.open(bundled_lexicon(lang)) if lang else None, users, family))
