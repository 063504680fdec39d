"""Tables 4 and 5 of Constant, Krstev and Vitas, "Hybrid Lexical Tagging in Serbian", on French and Serbian."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, pairwise
from pathlib import Path
from typing import Final

import click

from experiments.corpus_lexicon import corpus_entries
from experiments.workshop import RECIPES, Workshop, open_workshop, p_value, shared_options, show_table
from hybridtag.evaluation import unit_scores as units
from hybridtag.evaluation.coverage import known_spans
from hybridtag.evaluation.pair import Pair
from hybridtag.evaluation.report import Report, evaluate
from hybridtag.evaluation.scores import Accuracy, chi_squared
from hybridtag.formats.corpus import Sentence, read_corpus
from hybridtag.lexicon.store import Lexicon
from hybridtag.pipeline import Pipeline
from hybridtag.stages import Annotation
from hybridtag.stages.units import UnitDecoding
from hybridtag.training.data.corpora import CorpusPassage, group, read_passages
from hybridtag.training.data.folds import Fold
from hybridtag.training.predict import predict
from hybridtag.training.recipe import Recipe
from hybridtag.training.recipe_reader import read_recipe

TEST_SETS = {"french": ("fr-sequoia",), "serbian": ("sr-news", "sr-legal", "sr-tweets", "sr-compounds")}
STRATEGIES: Final = ("joint", "pos-seg", "seg-pos")
ONE_CRF = "joint, one CRF"  # the paper's joint system: no second CRF revises the simple words' parts of speech
SYSTEMS = (ONE_CRF, *STRATEGIES)
_LEXICON = {False: "NO LEX", True: "LEX"}

Predictions = dict[tuple[str, bool], list[Sentence]]  # by system, and whether it has lexicon features


@click.command()
@shared_options
@click.option("--language", "languages", multiple=True, type=click.Choice(list(TEST_SETS)), help="Default: both.")
def main(data: Path, work: Path, size: float, languages: Sequence[str]) -> None:
    """Train the three strategies with and without lexicon features, and print Tables 4 and 5 as Markdown."""
    with open_workshop(data, work) as workshop:
        for language in languages or TEST_SETS:
            recipe = replace(read_recipe(RECIPES / "constant" / f"{language}.toml"), sample=size)
            _experiment(workshop, recipe, TEST_SETS[language])


def _experiment(workshop: Workshop, recipe: Recipe, test_sets: Sequence[str]) -> None:
    ending = "".join(Path(recipe.corpus[0].train).suffixes)
    golds = {name: read_corpus(workshop.data / "corpora" / name / f"dev{ending}") for name in test_sets}
    passages = read_passages(recipe, workshop.data)
    train = [sentence for passage in passages for sentence in passage.sentences]
    if not recipe.lexicon:
        path = workshop.product(f"{recipe.name}.lex", recipe, Lexicon.build(corpus_entries(passages)).save)
        recipe = replace(recipe, lexicon=(str(path),))
    pipelines = {
        (strategy, lex): workshop.pipeline(replace(recipe, strategy=strategy, lexicon_features=lex))
        for strategy in STRATEGIES
        for lex in _LEXICON
    }
    click.echo(f"## {recipe.name}: trained on {sum(map(len, train)):,} tokens of {recipe.corpus[0].name}\n")
    for name, gold in golds.items():
        predictions = {system: predict(pipeline, gold) for system, pipeline in pipelines.items()}
        for lex in _LEXICON:
            predictions[ONE_CRF, lex] = _with_joint_labels(pipelines["joint", lex], recipe, predictions["joint", lex])
        _show_scores(name, gold, predictions)
        coverage = partial(known_spans, pipelines["joint", True].dictionaries)
        _show_unknown_units(name, evaluate(gold, predictions[ONE_CRF, True], train, coverage)["units"])


def _with_joint_labels(pipeline: Pipeline, recipe: Recipe, predicted: Sequence[Sentence]) -> list[Sentence]:
    """The same units, with each simple word's part of speech as the joint CRF gave it."""
    model = pipeline.model
    assert model.units
    passages = [CorpusPassage(recipe.corpus[0], next(iter(model.varieties)), each, 0, 1) for each in group(predicted)]
    fold, units = Fold.of(passages, pipeline.types), UnitDecoding(model.units, model.entity_types, bool(model.family))
    labels = [model.units.labels[number] for number in units.labels(Annotation(fold.observation))]
    tags, result = {f"B-{tag.pos}": tag for tag in model.tags}, []
    for sentence, start in zip(predicted, fold.observation.sentences.tolist(), strict=False):
        msds, upos = sentence.msds.copy(), sentence.upos.copy()
        for index, (label, following) in enumerate(pairwise([*labels[start : start + len(sentence)], "B-"])):
            if label in tags and following.startswith("B-"):
                msds[index], upos[index] = tags[label].msd, tags[label].upos
        result.append(replace(sentence, msds=msds, upos=upos))
    return result


def _show_scores(name: str, gold: Sequence[Sentence], predictions: Predictions) -> None:
    """Table 4, and the chi-squared test on the gold units that two systems find. Without gold tags, SEG alone."""
    scores = {}
    for system, predicted in predictions.items():
        pair = Pair(gold, predicted)
        matching = units.lexical_units(pair)
        for measure, each in (("SEG", matching.unlabelled()), ("TAG", units.tagged(pair, matching))):
            if each:
                scores[*system, measure] = each.score()
    measures = list(dict.fromkeys(measure for _, _, measure in scores))

    def figures(system: str, measure: str) -> Iterator[float]:
        for score in (scores[system, lex, measure] for lex in _LEXICON):
            yield from (score.recall, score.precision, score.f1)

    def test(first: tuple[str, bool], second: tuple[str, bool]) -> str:
        found = (Accuracy(*scores[*system, measures[-1]][:2]) for system in (first, second))
        return p_value(chi_squared(*found)[1])

    header = ["System", "", *(f"{column} {figure}" for column in _LEXICON.values() for figure in "RPF")]
    rows = [[system, measure, *figures(system, measure)] for system in SYSTEMS for measure in measures]
    show_table(f"Table 4, {name}", header, rows)
    tests = [[f"{a} / {b}", *(test((a, lex), (b, lex)) for lex in _LEXICON)] for a, b in combinations(SYSTEMS, 2)]
    tests += [[f"{system}: NO LEX / LEX", "", test((system, False), (system, True))] for system in SYSTEMS]
    show_table(f"χ² on {measures[-1]}, {name}: p", ["Systems", *_LEXICON.values()], tests)


def _show_unknown_units(name: str, report: Report) -> None:
    sets = {"corpus": "UC", "lexicon": "UL", "both": "U"}
    header = ["Units", "Count", "Global F", *(f"{short} {each}" for short in sets.values() for each in ("cov.", "F"))]
    rows = [
        [kind, by["global"]["gold"], by["global"]["f1"], *(by[s][each] for s in sets for each in ("coverage", "f1"))]
        for kind, by in report["unknown"].items()
    ]
    show_table(f"Table 5, {name}: {ONE_CRF}, LEX, {'TAG' if 'tag' in report else 'SEG'}", header, rows)
    errors = report["errors"]
    show_table(f"Errors, {name}", list(errors), [[each["count"] for each in errors.values()]])


if __name__ == "__main__":
    main()
