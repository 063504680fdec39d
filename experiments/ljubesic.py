"""Tables 2, 3 and 4 of Ljubešić, "Comparing CRF and LSTM performance...", on the tweets' dev sets."""

import json
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations, zip_longest
from pathlib import Path

import click
import numpy as np

from experiments.workshop import FOLDER, RECIPES, Workshop, open_workshop, p_value, shared_options, show_table
from hybridtag.clusters.brown import write_paths
from hybridtag.core.arrays import bounds
from hybridtag.core.extras import require
from hybridtag.core.files import plain_name, read_lines
from hybridtag.core.outputs import write_text
from hybridtag.evaluation import word_scores as words
from hybridtag.evaluation.pair import Pair
from hybridtag.evaluation.report import compare
from hybridtag.formats.corpus import Sentence, read_corpus
from hybridtag.neural.jsi.settings import Embedding, Pretraining
from hybridtag.text import fold
from hybridtag.training.data.clusters import word_paths
from hybridtag.training.data.corpora import read_passages
from hybridtag.training.predict import predict
from hybridtag.training.procedure import Training
from hybridtag.training.recipe import Clustering, Recipe
from hybridtag.training.recipe_reader import read_recipe

LANGUAGES = {"sl": "Slovene", "hr": "Croatian", "sr": "Serbian"}
BASELINE = "HunPos baseline"
SYSTEMS = {"JANES": "janes/{}", "JANES-lex": "janes/{}-lex", "JSI": "jsi/{}", "JSI-simpler": "jsi/{}-simpler"}
_CONFUSIONS = 10


@click.command()
@shared_options
@click.option("--peers", type=FOLDER, required=True, help="The folder with predictions/hunpos.*.")
@click.option("--raw-words", type=click.IntRange(1), help="Use only so many words of each raw text. Default: all.")
@click.option("--table", "tables", multiple=True, type=click.Choice(["2", "3", "4"]), help="Default: all.")
@click.option(
    "--system", "systems", multiple=True, type=click.Choice(list(SYSTEMS)), help="Of Tables 3 and 4. Default: all."
)
def main(
    data: Path,
    work: Path,
    size: float,
    peers: Path,
    raw_words: int | None,
    tables: Sequence[str],
    systems: Sequence[str],
) -> None:
    """Train JANES and JSI in their variants, and print Tables 2, 3 and 4 as Markdown.

    At full size each of the six CRFs takes an hour or more.
    """
    with open_workshop(data, work) as workshop:
        require("torch", "train", "The JSI tagger")
        study = Study(workshop, peers, size, raw_words, [name for name in SYSTEMS if not systems or name in systems])
        raw = f"the first {raw_words:,} words" if raw_words else "all"
        click.echo(f"Trained on {size:.0%} of each corpus, and on {raw} of each raw text. HunPos is not retrained.\n")
        for number, show in {"2": study.show_table_2, "3": study.show_table_3, "4": study.show_table_4}.items():
            if not tables or number in tables:
                show()


@dataclass(frozen=True)
class Study:
    workshop: Workshop
    peers: Path
    size: float
    raw_words: int | None
    systems: Sequence[str]

    def show_table_2(self) -> None:
        rows = []
        for name, recipe in _steps(self._recipe("JSI", "sl")):
            accuracies = self._last_epoch(self._prepared(recipe), self._gold("sl"))
            spread = f"{statistics.mean(accuracies):.2f} ± {statistics.stdev(accuracies):.2f}"
            rows.append([name, spread, accuracies[-1]])
        show_table("Table 2: JSI on Slovene tweets", ["Setup", "Accuracy in the last epoch", "At its end"], rows)

    def show_table_3(self) -> None:
        names, golds = [BASELINE, *self.systems], {lang: self._gold(lang) for lang in LANGUAGES}
        tagged = {(name, lang): self._tagged(name, lang) for lang in LANGUAGES for name in names}
        rows: list[list[object]] = [
            [name, *(words.accuracy(Pair(gold, tagged[name, lang]), "msd").accuracy for lang, gold in golds.items())]
            for name in names
        ]
        passages = (read_passages(self._recipe("JANES", lang), self.workshop.data) for lang in LANGUAGES)
        rows.append(["Training tokens", *(f"{sum(len(s) for p in each for s in p.sentences):,}" for each in passages)])
        show_table("Table 3: MSD accuracy on tweets", ["System", *LANGUAGES.values()], rows)
        tests = []
        for first, second in combinations(names, 2):
            reports = (compare(gold, tagged[first, lang], tagged[second, lang]) for lang, gold in golds.items())
            tests.append([f"{first} / {second}", *(p_value(report["msd"]["mcnemar_p"]) for report in reports)])
        show_table("McNemar's test: p", ["Systems", *LANGUAGES.values()], tests)

    def show_table_4(self) -> None:
        names, columns = [name for name in ("JANES", "JSI-simpler") if name in self.systems], []
        if not names:
            return
        for name in names:
            pair = Pair(self._gold("hr"), self._tagged(name, "hr"))
            found = words.confusions(pair, words.answers(pair, "msd"), _CONFUSIONS, 0)
            columns.append([(each["predicted"], each["gold"], each["count"]) for each in found])
        header = [cell for name in names for cell in (f"{name}: predicted", "true", "count")]
        rows = [tuple(chain(*row)) for row in zip_longest(*columns, fillvalue=("", "", ""))]
        show_table("Table 4: the commonest confusions on Croatian tweets", header, rows)

    def _gold(self, lang: str) -> list[Sentence]:
        return read_corpus(self.workshop.data / "corpora" / f"{lang}-tweets" / "dev.conllu.gz")

    def _tagged(self, system: str, lang: str) -> list[Sentence]:
        if system == BASELINE:
            return read_corpus(self.peers / "predictions" / f"hunpos.{lang}-tweets.dev.conllu.gz")
        return predict(self.workshop.pipeline(self._prepared(self._recipe(system, lang))), self._gold(lang))

    def _last_epoch(self, recipe: Recipe, gold: Sequence[Sentence]) -> list[float]:
        """The accuracy at each checkpoint."""

        def measure(path: Path) -> None:
            training, accuracies = Training(recipe, self.workshop.data), []
            forms = fold.each(fold.latin, [form for sentence in gold for form in sentence.forms])
            distinct, tokens = np.unique(np.array(forms, object), return_inverse=True)
            wanted, tags = [msd for s in gold for msd in s.msds], np.array([tag.msd for tag in training.text.tags])
            encoded = None
            for network in training.bilstm_checkpoints():
                encoded = encoded or network.encode(distinct.tolist())
                best = network.scores(encoded, tokens, bounds([len(sentence) for sentence in gold])).argmax(axis=1)
                accuracies.append(100 * float(np.mean(tags[best] == wanted)))
            write_text(path, [json.dumps(accuracies)])

        return list(json.loads(self.workshop.product(f"{recipe.name}.json", recipe, measure).read_bytes()))

    def _recipe(self, system: str, lang: str) -> Recipe:
        return replace(read_recipe(RECIPES / f"{SYSTEMS[system].format(lang)}.toml"), sample=self.size)

    def _prepared(self, recipe: Recipe) -> Recipe:
        """The recipe with its clusters or vectors made beforehand, so that all runs share them."""
        from hybridtag.training.learners.bilstm import word_vectors

        family, data = recipe.family, self.workshop.data
        if recipe.clusters:
            short = replace(recipe, clusters=replace(recipe.clusters, texts=self._shortened(recipe.clusters.texts)))
            paths = self.workshop.product(
                f"{family}.paths", short.clusters, lambda to: write_paths(to, word_paths(short, [], data))
            )
            return replace(recipe, clusters=Clustering(paths=str(paths)))
        assert recipe.bilstm
        wanted, pretraining = recipe.bilstm.embeddings, recipe.bilstm.pretraining
        options = replace(wanted, texts=self._shortened(wanted.texts), generate=True)
        vectors = self.workshop.product(
            f"{family}.emb", options, lambda to: word_vectors(recipe, options, [], data).save(to)
        )
        embeddings = Embedding(str(vectors), generate=wanted.generate)
        pretraining = replace(pretraining, texts=self._shortened(pretraining.texts))
        return replace(recipe, bilstm=replace(recipe.bilstm, embeddings=embeddings, pretraining=pretraining))

    def _shortened(self, texts: Sequence[str]) -> tuple[str, ...]:
        """The plain texts are cut to `raw_words`."""

        def beginning(text: str, limit: int) -> Path:
            def write(path: Path) -> None:
                write_text(path, ["\n".join(_first_words(self.workshop.data / text, limit))])

            return self.workshop.product(plain_name(text).name, limit, write)

        limit = self.raw_words
        return tuple(str(beginning(t, limit)) if limit and plain_name(t).suffix == ".txt" else t for t in texts)


def _steps(full: Recipe) -> Iterator[tuple[str, Recipe]]:
    """Table 2's rows. Each changes one thing in the row before it, and the last is the full system."""
    assert full.bilstm
    final, vectors = full.bilstm, full.bilstm.embeddings
    changes = {
        "word2vec CBOW": {"embeddings": replace(vectors, method="word2vec", architecture="cbow")},
        "word2vec skip-gram": {"embeddings": replace(vectors, method="word2vec")},
        "fastText skip-gram": {"embeddings": replace(vectors, generate=False)},
        "fastText skip-gram, generated": {"embeddings": vectors},
        "added character-level encoding": {"characters": "forward"},
        "added bidirectional encoding": {"characters": "both"},
        "additionally tuned on in-domain data": {"tune_on": final.tune_on},
        "pretrained character-level encoder": {"pretraining": final.pretraining},
    }
    bilstm = replace(final, characters="none", tune_on=(), pretraining=Pretraining())
    for name, change in changes.items():
        bilstm = replace(bilstm, **change)  # type: ignore[arg-type]
        yield name, replace(full, bilstm=bilstm)


def _first_words(path: Path, limit: int) -> Iterator[str]:
    """Whole lines, up to the one that reaches the limit."""
    for line in read_lines(path):
        yield line
        limit -= len(line.split())
        if limit <= 0:
            return


if __name__ == "__main__":
    main()
