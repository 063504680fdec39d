"""All scores of a prediction, and the tests between two, as the plain data that `--json` prints.

A section is left out when either file lacks its layer. `docs/evaluation.md` describes each one.
"""

from collections.abc import Collection
from typing import Any

import numpy as np

from hybridtag.clusters.numbering import key
from hybridtag.core.arrays import Array
from hybridtag.evaluation import span_scores as spans
from hybridtag.evaluation import tree_scores, unit_errors
from hybridtag.evaluation import unit_scores as units
from hybridtag.evaluation import word_scores as words
from hybridtag.evaluation.calibration import calibration
from hybridtag.evaluation.pair import Pair, run_keys
from hybridtag.evaluation.scores import Accuracy, chi_squared, mcnemar
from hybridtag.evaluation.side import Annotated, Side
from hybridtag.evaluation.span_scores import Matching

Report = dict[str, Any]

_CONFUSIONS = 20


def evaluate(
    gold: Annotated,
    predicted: Annotated,
    train: Annotated | None = None,
    coverage: units.Coverage | None = None,
    examples: int = 5,
) -> Report:
    """`train` and `coverage` tell known words and units from unknown ones."""
    pair = Pair(gold, predicted)
    in_corpus = None if train is None else units.corpus_units(Side.of(train))
    report = {
        "tokens": spans.tokens(pair).as_dict(),
        "sentences": spans.sentences(pair).as_dict(),
        **_word_sections(pair, in_corpus, examples),
        "trees": _trees(pair),
        "entities": _entities(pair) if pair.shares("entities") else None,
        "compounds": _compounds(pair) if pair.shares("compounds") else None,
        "units": _units(pair, in_corpus, coverage, examples),
    }
    return {name: section for name, section in report.items() if section}


def compare(gold: Annotated, first: Annotated, second: Annotated) -> Report:
    """McNemar's test and the chi-squared test, on each layer for which both systems are asked the same questions."""
    gold = Side.of(gold)
    ours, theirs = _outcomes(Pair(gold, first)), _outcomes(Pair(gold, second))
    report = {}
    for layer, (questions, one) in ours.items():
        if len(one) and layer in theirs and np.array_equal(questions, theirs[layer][0]):
            other = theirs[layer][1]
            scores, both = (Accuracy.of(one), Accuracy.of(other)), Accuracy.of(one & other).correct
            only_first, only_second = (score.correct - both for score in scores)
            statistic, p = chi_squared(*scores)
            report[layer] = {
                "first": scores[0].accuracy,
                "second": scores[1].accuracy,
                "only_first": only_first,
                "only_second": only_second,
                "mcnemar_p": mcnemar(only_first, only_second),
                "chi_squared": statistic,
                "chi_squared_p": p,
            }
    return report


def _outcomes(pair: Pair) -> dict[str, tuple[Array, Array]]:
    """The gold words or units of each layer, and whether each is right."""
    given = ((layer, words.answers(pair, layer)) for layer in words.LAYERS)
    outcomes = {layer: (answers.asked, answers.right) for layer, answers in given if answers}
    if trees := tree_scores.attachments(pair):
        outcomes |= {measure: (trees.asked, right[trees.asked]) for measure, right in trees.right.items()}
    matchings: dict[str, Matching | None] = {}
    if pair.shares("entities"):
        matchings["entities"] = spans.core_entities(pair)
    if pair.shares("compounds"):
        matchings["compounds"] = spans.compounds(pair).unlabelled()
    if matchings:
        all_units = units.lexical_units(pair)
        matchings |= {"seg": all_units.unlabelled(), "tag": units.tagged(pair, all_units)}
    for name, matching in matchings.items():
        if matching:
            outcomes[name] = run_keys(matching.gold.first, matching.gold.last), matching.found()
    return outcomes


def _as_dicts(scores: dict[str, Accuracy]) -> Report:
    return {name: score.as_dict() for name, score in scores.items()}


def _word_sections(pair: Pair, in_corpus: Collection[str] | None, examples: int) -> Report:
    given = {layer: answers for layer in words.LAYERS if (answers := words.answers(pair, layer))}
    gold_pos = pair.parts_of_speech[0]
    accuracy = {layer: Accuracy.of(answers.right) for layer, answers in given.items()}
    if "lemma" in given and (adjectives := gold_pos.among("A")).any():
        accuracy["lemma_without_adjectives"] = Accuracy.of(given["lemma"].right[~adjectives[given["lemma"].asked]])
    tags, attributes = given.get("msd") or given.get("upos"), words.by_attribute(pair, given)
    matrices = {
        "Category": attributes.get("Category") or (given["upos"].tally() if "upos" in given else None),
        "Case": attributes.get("Case"),
    }
    confused = {"tag": tags, "lemma": given.get("lemma")}
    sections = {
        "accuracy": _as_dicts(accuracy),
        "by_pos": tags and _as_dicts(words.by_group(tags, gold_pos)),
        "by_attribute": _as_dicts({name: words.score(tally) for name, tally in attributes.items()}),
        "confusions": {
            name: words.confusions(pair, each, _CONFUSIONS, examples) for name, each in confused.items() if each
        },
        "confusion_matrices": {name: words.confusion_matrix(each) for name, each in matrices.items() if each},
        "calibration": tags and calibration(pair, tags),
    }
    if in_corpus is not None:
        familiarity = pair.gold.forms.map(lambda form: "known" if key(form) in in_corpus else "unknown")
        sections["by_familiarity"] = {
            layer: _as_dicts(words.by_group(answers, familiarity)) for layer, answers in given.items()
        }
    return sections


def _trees(pair: Pair) -> Report:
    if not (given := tree_scores.attachments(pair)):
        return {}
    relations = {name: score.as_dict() for name, score in tree_scores.by_relation(pair, given).items()}
    return {measure: given.score(measure).as_dict() for measure in given.right} | {"by_relation": relations}


def _with_interval(matching: Matching) -> Report:
    return matching.score().as_dict() | {"interval": list(matching.interval())}


def _by_type(matching: Matching) -> Report:
    labels = sorted({*matching.gold.labels.counts(), *matching.predicted.labels.counts()})
    return {label: _with_interval(matching.of_types(label)) for label in labels}


def _entities(pair: Pair) -> Report:
    core = spans.core_entities(pair)
    section = _with_interval(core) | {"by_type": _by_type(spans.entities(pair))}
    plain = core.where(lambda each: ~spans.are_mentions(each))
    if plain.score() != core.score():
        section["without_mentions"] = _with_interval(plain)
    if overlap := spans.measure_overlap(pair):
        section["overlap"] = _as_dicts(overlap)
    return section


def _compounds(pair: Pair) -> Report:
    compounds = spans.compounds(pair)
    return _with_interval(compounds.unlabelled()) | {
        "with_pos": _with_interval(compounds),
        "by_type": _by_type(compounds),
    }


def _units(pair: Pair, in_corpus: Collection[str] | None, coverage: units.Coverage | None, examples: int) -> Report:
    layers = [layer for layer in ("entities", "compounds") if pair.shares(layer)]
    if not layers:
        return {}
    all_units = units.lexical_units(pair)
    section = {"layers": layers, "seg": all_units.unlabelled().score().as_dict()}
    tagged = units.tagged(pair, all_units)
    if tagged:
        section["tag"] = tagged.score().as_dict()
    # Without parts of speech, simple words differ only in their spans.
    scored = tagged or units.lexical_units(pair, with_pos=False)
    section["unknown"] = units.score_unknown(scored, in_corpus, coverage)
    section["errors"] = unit_errors.classify(scored, examples)
    return section
