"""Adapts the Serbian model to a little legal text, trains another from nothing, and prints docs/adapting.md's table.

python benchmarks/adapting.py --shared ../shared [--base MODEL]
"""

import io
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

import click

from hybridtag.cli import cli
from hybridtag.core.files import read_text
from hybridtag.core.resources import MODELS
from hybridtag.evaluation.report import evaluate
from hybridtag.formats.corpus import Sentence, read_corpus
from hybridtag.model import LEXICON, Model
from hybridtag.pipeline import Pipeline, Settings
from hybridtag.training.predict import predict
from hybridtag.units.labels import MEASURES

TOKENS = 5000


def beginning(corpus: Path) -> str:
    sentences, size = [], 0
    for sentence in read_text(corpus).split("\n\n"):
        if size < TOKENS:
            sentences.append(sentence + "\n\n")
            size += sum(line[0] != "#" for line in sentence.split("\n"))
    return "".join(sentences)


def own_types_f1(*sides: list[Sentence]) -> float:
    gold, found = (
        {(number, *span) for number, each in enumerate(side) for span in each.entities or () if span[2] not in MEASURES}
        for side in sides
    )
    return 200 * len(gold & found) / (len(gold) + len(found))


@click.command(help=__doc__)
@click.option("--shared", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--base", default=MODELS / "hbs", type=click.Path(exists=True, path_type=Path))
def main(shared: Path, base: Path) -> None:
    corpora = shared / "data" / "corpora"
    legal, news = (read_corpus(corpora / name / "dev.conllu.gz") for name in ("sr-legal", "sr-news"))
    ways = {"The base": [], "`--base sr`": ["--base", base], "`-l sr`, from nothing": ["--lexicon", base / LEXICON]}
    with tempfile.TemporaryDirectory() as work:
        corpus, folder = Path(work, "legal.conllu"), Path(work, "model")
        corpus.write_text(beginning(corpora / "sr-legal" / "train.conllu.gz"), "utf-8")
        for name, options in ways.items():
            if options:
                start = time.process_time()
                with redirect_stdout(io.TextIOWrapper(io.BytesIO())):
                    cli(
                        list(map(str, ["train", "-l", "sr", "--train", corpus, *options, "-o", folder])),
                        standalone_mode=False,
                    )
                click.echo(f"{name} took {time.process_time() - start:.1f} s of CPU time", err=True)
            pipeline = Pipeline(Model.load(folder if options else base), [], Settings("sr"))
            found = predict(pipeline, legal)
            ours, other = evaluate(legal, found), evaluate(news, predict(pipeline, news))
            tags = [f"{report['accuracy']['msd']['accuracy']:.2f}" for report in (ours, other)]
            print(
                f"| {name} | {tags[0]} | {own_types_f1(legal, found):.1f} | {tags[1]} | {other['entities']['f1']:.1f} |"
            )


if __name__ == "__main__":
    main()
