"""Scores the bundled models on the dev sets, through `hybridtag tag`, and prints the tables of docs/accuracy.md.

python benchmarks/accuracy.py --shared ../shared [--table COMPILED_LEXICON]
"""

import re
import tempfile
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import click

from hybridtag.cli import cli
from hybridtag.core.files import read_lines
from hybridtag.evaluation.report import evaluate
from hybridtag.formats.corpus import read_corpus
from hybridtag.text import fold

TAGGED = ("sr-news", "sr-legal", "sr-legal-ijekavian", "sr-tweets", "hr-news", "hr-tweets", "sl-news", "sl-tweets")
NAMED = ("sr-news", "hr-news", "sr-tweets", "hr-tweets", "sr-novels", "sl-names", "sr-legal")
PARSED = ("sr-trees", "hr-trees", "sl-trees")
STAGES = {"default": (), "`--rescore`": ("--rescore",)}


def in_cyrillic(form: str) -> str:
    """As a Serbian writer would: links, mentions and words with foreign letters stay Latin."""
    return form if re.search(r"[qwxy@#/]|[^\W\da-zčćđšž]", form.lower()) else fold.cyrillic(form)


class Scores:
    def __init__(self, corpora: Path, work: Path) -> None:
        self._corpora, self._work = corpora, work
        self.report = cache(self._report)

    def _report(self, name: str, *options: str, respell: Callable[[str], str] = str) -> dict[str, Any]:
        gold, source, tagged = (
            self._corpora / name / "dev.conllu.gz",
            self._work / "in.conllu",
            self._work / "out.conllu",
        )
        rows = [line.split("\t") for line in read_lines(gold)]
        lines = ["\t".join([row[0], respell(row[1]) or row[1], *row[2:]] if len(row) == 10 else row) for row in rows]
        source.write_text("\n".join(lines) + "\n", "utf-8")
        dialect = ["--dialect", "ijekavian"] if name.endswith("ijekavian") else []
        cli(
            ["tag", "-l", name[:2], str(source), "-o", str(tagged), "--force", "--confidence", *dialect, *options],
            standalone_mode=False,
        )
        sentences, predicted = read_corpus(gold), read_corpus(tagged)
        for original, sentence in zip(sentences, predicted, strict=True):
            sentence.forms = original.forms
        return evaluate(sentences, predicted)

    def accuracy(self, layer: str, *options: str, **respelling: Any) -> Callable[[str], str]:
        def cell(name: str) -> str:
            scores = self.report(name, *options, **respelling)["accuracy"]
            key = "lemma_without_adjectives" if layer == "lemma" and "legal" in name else layer
            return f"{scores[key]['accuracy']:.2f}" if key in scores else ""

        return cell

    def entities(self, *options: str, mentions: bool = True) -> Callable[[str], str]:
        def cell(name: str) -> str:
            scores = self.report(name, *options)["entities"]
            return f1(scores if mentions else scores["without_mentions"]) if mentions or "tweets" in name else ""

        return cell

    def attachment(self, measure: str) -> Callable[[str], str]:
        return lambda name: f"{self.report(name, '--parse')['trees'][measure]['f1']:.2f}"

    def calibration(self, *options: str) -> Callable[[str], str]:
        return lambda name: f"{self.report(name, *options)['calibration']['confident']['accuracy']:.2f}"


def f1(scores: dict[str, Any]) -> str:
    return "{:.1f} ({:.0f}–{:.0f})".format(scores["f1"], *scores["interval"])


def table(title: str, names: Sequence[str], rows: dict[str, Callable[[str], str]]) -> None:
    print(f"\n| {title} | {' | '.join(names)} |\n|---|{'--:|' * len(names)}")
    for label, cell in rows.items():
        print(f"| {label} | {' | '.join(map(cell, names))} |", flush=True)


@click.command(help=__doc__)
@click.option("--shared", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--table", "lexicon", type=click.Path(exists=True), help="Also score with this Serbian dictionary.")
def main(shared: Path, lexicon: str | None) -> None:
    with tempfile.TemporaryDirectory() as work:
        scores = Scores(shared / "data" / "corpora", Path(work))
        cyrillic = scores.accuracy("msd", respell=in_cyrillic)
        rows = {stage: scores.accuracy("msd", *options) for stage, options in STAGES.items()}
        rows["default, in Cyrillic"] = lambda name: cyrillic(name) if name[:2] == "sr" else ""
        rows["default, without diacritics"] = scores.accuracy("msd", respell=fold.bare)
        table("MSD", TAGGED, rows)
        table("Lemma", TAGGED, {stage: scores.accuracy("lemma", *options) for stage, options in STAGES.items()})
        table("UPOS and FEATS", TAGGED, {layer.upper(): scores.accuracy(layer) for layer in ("upos", "feats")})
        table("Right at 0.99 or more", TAGGED, {stage: scores.calibration(*each) for stage, each in STAGES.items()})
        rows = {stage: scores.entities(*options) for stage, options in STAGES.items()}
        table("Entity F1", NAMED, rows | {"default, without @mentions": scores.entities(mentions=False)})
        table("`--parse`", PARSED, {measure.upper(): scores.attachment(measure) for measure in ("uas", "las")})
        for stage, options in STAGES.items():
            overlap = scores.report("sr-legal", *options)["entities"]["overlap"]["all"]
            print(f"\n{stage}: compound F1 {f1(scores.report('sr-compounds', *options)['compounds'])};", end=" ")
            print(f"{overlap['correct']} of {overlap['total']} dates and sums in sr-legal overlap ours")
        if lexicon:
            rows = {layer: scores.accuracy(layer, "--lexicon", lexicon) for layer in ("msd", "lemma")}
            table(
                "With `--lexicon`", ("sr-news", "sr-tweets"), rows | {"entities": scores.entities("--lexicon", lexicon)}
            )


if __name__ == "__main__":
    main()
