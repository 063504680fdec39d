"""Scores `--normalise` on the dev sets, with gold tokens, and prints the tables of docs/spelling.md.

python benchmarks/spelling.py --shared ../shared [--models FOLDER]
"""

import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import click

import hybridtag
from hybridtag.core.resources import MODELS
from hybridtag.formats.corpus import Sentence, read_corpus
from hybridtag.languages import FAMILY
from hybridtag.training.data.corpora import as_block, group

LANGS = ("sr", "hr", "sl")
_PLAIN = dict(zip("čćšžČĆŠŽ", "ccszCCSZ", strict=True))
WITH_DJ, WITH_D = (str.maketrans(_PLAIN | {"đ": each, "Đ": each.capitalize()}) for each in ("dj", "d"))


def spellings(
    tagger: hybridtag.Tagger, sentences: Sequence[Sentence], typed: Callable[[str], str] = str, alone: bool = False
) -> Iterator[tuple[str, str, str]]:
    """Each token as the corpus has it, its `CorrectForm`, and ours. With `alone`, each sentence is a text."""
    runs = [[each] for each in sentences] if alone else group(sentences)
    batch = tagger.tag([as_block(run, [list(map(typed, each.forms)) for each in run]) for run in runs])
    ours = (batch.words.norm[row] or batch.words.form[row] for row in batch.word.tolist())
    for sentence in sentences:
        for form, misc in zip(sentence.forms, sentence.misc, strict=True):
            yield form, misc.get("CorrectForm", form), next(ours)


def removed(rows: Iterator[tuple[str, str, str]]) -> str:
    """The share of the differences from `CorrectForm` that go, net of those that come, ignoring case."""
    lower = [[each.lower() for each in row] for row in rows]
    before, after = (sum(row[column] != row[1] for row in lower) for column in (0, 2))
    return f"{100 - 100 * after / before:.1f}"


def changed(rows: Iterator[tuple[str, str, str]]) -> float:
    """The share of the words that come out otherwise than the corpus has them."""
    words = [form != ours for form, _, ours in rows if any(map(str.isalpha, form))]
    return sum(words) / len(words)


def scores(tagger: hybridtag.Tagger, tweets: Sequence[Sentence], news: Sequence[Sentence]) -> dict[str, str]:
    def restored(table: dict[int, str], alone: bool = False) -> str:
        return f"{100 - 100 * changed(spellings(tagger, news, lambda form: form.translate(table), alone)):.2f}"

    return {
        "Tweets: differences removed, %": removed(spellings(tagger, tweets)),
        "The same, each sentence alone": removed(spellings(tagger, tweets, alone=True)),
        "News without diacritics: words right, %": restored(WITH_DJ),
        "The same, with `d` for `đ`": restored(WITH_D),
        "The same, each sentence alone ": restored(WITH_DJ, alone=True),
        "News: words changed, in 10,000": f"{10_000 * changed(spellings(tagger, news)):.1f}",
        "The same, each sentence alone  ": f"{10_000 * changed(spellings(tagger, news, alone=True)):.1f}",
    }


def cost(lang: str, model: Path, texts: Sequence[str]) -> str:
    """The processor time of a fresh tagger, as a multiple of that without `normalise`. The best of three runs."""

    def seconds(normalise: bool) -> float:
        tagger = hybridtag.load(lang, model=model, normalise=normalise)
        start = time.process_time()
        for _ in tagger.pipe(texts):
            pass
        return time.process_time() - start

    plain, normalised = map(min, zip(*((seconds(False), seconds(True)) for _ in range(3)), strict=True))
    return f"{normalised / plain:.2f}"


@click.command(help=__doc__)
@click.option("--shared", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--models", default=MODELS, type=click.Path(exists=True, path_type=Path), help="Holds hbs and sl.")
def main(shared: Path, models: Path) -> None:
    columns = []
    for lang in LANGS:
        model, corpora = models / FAMILY[lang], shared / "data" / "corpora"
        tweets, news = (read_corpus(corpora / f"{lang}-{kind}" / "dev.conllu.gz") for kind in ("tweets", "news"))
        column = scores(hybridtag.load(lang, model=model, normalise=True), tweets, news)
        for name, sentences in (("news", news), ("tweets", tweets)):
            column[f"Time on {name}, times the plain"] = cost(lang, model, [as_block(s).text for s in group(sentences)])
        columns.append(column)
    print(f"| | {' | '.join(LANGS)} |\n|---|{'--:|' * len(LANGS)}")
    for label in columns[0]:
        print(f"| {label.strip()} | {' | '.join(column[label] for column in columns)} |")


if __name__ == "__main__":
    main()
