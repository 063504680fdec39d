"""A model's card: its data, credit, licence and scores."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from hybridtag.evaluation.report import Report, evaluate
from hybridtag.formats.corpus import Sentence, read_corpus
from hybridtag.model import Model
from hybridtag.pipeline import Pipeline, Settings
from hybridtag.training.data.silver import read_sentences
from hybridtag.training.predict import predict
from hybridtag.training.preparation import Preparation
from hybridtag.training.recipe import Corpus, Recipe, Silver

_HELD_BACK_SENTENCES = 2_000
_COLUMNS = {
    "Tag": ("accuracy", "msd", "accuracy"),
    "UPOS": ("accuracy", "upos", "accuracy"),
    "Lemma": ("accuracy", "lemma", "accuracy"),
    "Entity F1": ("entities", "f1"),
    "Compound F1": ("compounds", "f1"),
    "LAS": ("trees", "las", "f1"),
}


def score(model: Model, corpus: Corpus, gold: Sequence[Sentence], parse: bool = False) -> Report:
    lang = corpus.variety or next(iter(model.varieties))
    report = evaluate(gold, predict(Pipeline(model, [], Settings(lang, corpus.dialect, parse=parse)), gold))
    return {
        name: each for name, each in report.items() if model.units or name not in ("entities", "compounds", "units")
    }


def write_card(model: Model, recipe: Recipe, text: Preparation) -> str:
    rows, passages, data = [], text.passages, text.data
    for corpus in recipe.corpus:
        sentences = [s for each in passages if each.corpus is corpus and not each.is_copy for s in each.sentences]
        automatic = ", ".join(sorted({layer for sentence in sentences for layer in sentence.automatic}))
        rows.append([corpus.name, f"{sum(map(len, sentences)):,}", automatic, corpus.credit, corpus.licence])
    lines = [
        f"# The model `{model.name}`",
        "",
        f"Languages: {', '.join(model.varieties)}. Strategy: {model.strategy}. Tags: {len(model.tags):,}. "
        f"Seed: {recipe.seed}. Licence: {recipe.licence or 'not stated'}.",
        "",
        "## Training data",
        "",
        *_table(["Corpus", "Tokens", "Layers completed automatically", "Source and credit", "Licence"], rows),
    ]
    if recipe.silver:
        rows = [
            [e.name, f"{text.survey.silver_tokens[e.name]:,}", *_agreement(model, e, text), e.credit, e.licence]
            for e in recipe.silver
        ]
        lines += [
            "",
            "It also learned from model-labelled text. Agreement is with the labels of documents held back.",
            "",
        ]
        lines += _table(["Text", "Tokens", "Tags agree", "Entities agree, F1", "Source and credit", "Licence"], rows)
    if recipe.clusters and recipe.clusters.credit:
        lines += ["", f"Word clusters also draw on {recipe.clusters.credit}."]
    if recipe.labeller:
        lines += ["", f"It is the encoder `{recipe.labeller.encoder}`, fine-tuned. That model's licence applies too."]
    if credits := [each.credit or each.train for each in recipe.spelling]:
        lines += ["", f"Standard spellings were also learned from {'; '.join(credits)}."]
    if recipe.teacher:
        texts = "; ".join(dict.fromkeys(text.credit or text.path for text in recipe.teacher))
        lines += ["", f"The tags were also learned from text that the rescored model labelled: {texts}."]
    return "\n".join(lines + scores_section(model, recipe, data)) + "\n"


def scores_section(model: Model, recipe: Recipe, data: Path) -> list[str]:
    scores = []
    for corpus in recipe.corpus:
        if corpus.dev:
            report = score(model, corpus, gold := read_corpus(data / corpus.dev))
            if model.has_parser and any("root" in (sentence.deprels or ()) for sentence in gold):
                report["trees"] = score(model, corpus, gold, parse=True).get("trees")
            scores.append([corpus.name, *(_figure(report, keys) for keys in _COLUMNS.values())])
    method = "Percentages on each corpus's dev set, with gold tokens. LAS is with `--parse`."
    return ["", "## Scores", "", method, "", *_table(["Corpus", *_COLUMNS], scores)] if scores else []


def _agreement(model: Model, silver: Silver, text: Preparation) -> list[str]:
    held_back = list(islice(read_sentences(silver, text.recipe, text.data, held_back=True), _HELD_BACK_SENTENCES))
    report = score(model, silver, held_back) if held_back else {}
    return [_figure(report, _COLUMNS[name]) for name in ("Tag", "Entity F1")]


def _figure(report: Report, keys: Sequence[str]) -> str:
    for key in keys[:-1]:
        report = report.get(key) or {}
    return f"{report[keys[-1]]:.2f}" if keys[-1] in report else ""


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    lines = [header, ["---"] * len(header), *rows]
    return ["| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines]
