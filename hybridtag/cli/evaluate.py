import json
from collections.abc import Iterator
from functools import partial

import click

from hybridtag.cli._lexicon_options import encoding_option
from hybridtag.corpus import Sentence, stream_corpus
from hybridtag.errors import InputError
from hybridtag.evaluation import page, terminal
from hybridtag.evaluation.report import compare, evaluate
from hybridtag.evaluation.side import Side
from hybridtag.evaluation.units import Coverage
from hybridtag.files import STDIN, atomic_write
from hybridtag.resources import FAMILY, bundled_lexicon


@click.command()
@click.argument("gold")
@click.argument("predicted")
@click.argument("other", required=False)
@click.option("--train", metavar="FILE", multiple=True, help="A training corpus, to tell unknown words; repeatable.")
@click.option("-l", "--lang", type=click.Choice(list(FAMILY)), help="Tell the units that this bundled lexicon lacks.")
@click.option("--lexicon", "lexicons", metavar="PATH", multiple=True, help="The same for your own; repeatable.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")
@click.option("--html", metavar="FILE", help="Also write a page with confusion matrices and errors in context.")
@click.option("--examples", type=click.IntRange(0), default=5, show_default=True, help="Per error, in JSON and HTML.")
@encoding_option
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
) -> None:
    """Score PREDICTED against GOLD; with OTHER, test whether the two systems differ.

    The files are CoNLL-U, .cupt or IOB columns, and - is standard input. A layer that either lacks is not scored.
    """
    truth = Side(_read(gold, encoding))
    outputs = [(path, Side(_read(path, encoding))) for path in (predicted, other) if path is not None]
    corpus = Side(sentence for path in train for sentence in _read(path, encoding)) if train else None
    coverage = _coverage(lang, lexicons, truth, encoding) if lang or lexicons else None
    systems = []
    for path, output in outputs:
        try:
            systems.append((path, evaluate(truth, output, corpus, coverage, examples)))
        except InputError as error:
            raise InputError(str(error), path) from error
    comparison = compare(truth, outputs[0][1], outputs[1][1]) if other is not None else None
    if html == STDIN:
        click.echo(page.render(gold, systems, comparison), nl=False)
        return
    if html:
        with atomic_write(html) as stream:
            stream.write(page.render(gold, systems, comparison).encode())
    if as_json:
        second = {} if comparison is None else {"other": systems[1][1], "comparison": comparison}
        click.echo(json.dumps(systems[0][1] | second, ensure_ascii=False, indent=2))
    else:
        click.echo(terminal.render(systems, comparison), nl=False)


def _read(path: str, encoding: str) -> Iterator[Sentence]:
    sentences = stream_corpus(path, encoding)
    first = next(sentences, None)
    if first is None:
        raise InputError("no sentences: give a file of CoNLL-U, .cupt or IOB columns", path)
    yield first
    yield from sentences


def _coverage(lang: str | None, paths: tuple[str, ...], gold: Side, encoding: str) -> Coverage:
    from hybridtag.evaluation.coverage import known_spans
    from hybridtag.lexicon.dictionaries import Dictionaries
    from hybridtag.lexicon.sources import compile_sources
    from hybridtag.lexicon.store import Lexicon

    family = FAMILY[lang] if lang else gold.family
    users = [compile_sources([path], family, encoding=encoding) for path in paths]
    return partial(known_spans, Dictionaries(Lexicon.open(bundled_lexicon(lang)) if lang else None, users, family))
