"""All scores of a prediction, and the tests between two, as the plain data that `--json` prints.

A section is left out when either file lacks its layer. `docs/evaluation.md` describes each one.
"""

from collections.abc import Collection, Sequence
from typing import Any

from hybridtag.corpus import Sentence
from hybridtag.evaluation import spans, units, words
from hybridtag.evaluation.pair import Pair
from hybridtag.evaluation.scores import Accuracy, chi_squared, mcnemar
from hybridtag.evaluation.spans import Matching

Report = dict[str, Any]

_CONFUSIONS = 20


def evaluate(
    gold: Sequence[Sentence],
    predicted: Sequence[Sentence],
    train: Sequence[Sentence] | None = None,
    coverage: units.Coverage | None = None,
    examples: int = 5,
) -> Report:
    """`train` and `coverage` tell known words and units from unknown ones."""
    pair = Pair(gold, predicted)
    in_corpus = None if train is None else units.corpus_units(train)
    report = {
        "tokens": spans.tokens(pair).as_dict(),
        "sentences": spans.sentences(pair).as_dict(),
        **_word_sections(pair, in_corpus, examples),
        "entities": _entities(pair) if pair.shares("entities") else None,
        "compounds": _compounds(pair) if pair.shares("compounds") else None,
        "units": _units(pair, in_corpus, coverage, examples),
    }
    return {name: section for name, section in report.items() if section}


def compare(gold: Sequence[Sentence], first: Sequence[Sentence], second: Sequence[Sentence]) -> Report:
    """McNemar's test and the chi-squared test, on each layer for which both systems are asked the same questions."""
    ours, theirs = _outcomes(Pair(gold, first)), _outcomes(Pair(gold, second))
    report = {}
    for layer, one in ours.items():
        other = theirs.get(layer, {})
        if one and one.keys() == other.keys():
            scores = Accuracy.of(one.values()), Accuracy.of(other.values())
            both = sum(one[item] and other[item] for item in one)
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


def _outcomes(pair: Pair) -> dict[str, dict[Any, bool]]:
    """Whether each gold word or unit of each layer is right."""
    outcomes: dict[str, dict[Any, bool]] = {
        layer: {answer.word: answer.right for answer in words.answers(pair, layer)} for layer in words.LAYERS
    }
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
            outcomes[name] = {unit.words: found for unit, found in zip(matching.gold, matching.found(), strict=True)}
    return outcomes


def _as_dicts(scores: dict[str, Accuracy]) -> Report:
    return {name: score.as_dict() for name, score in scores.items()}


def _word_sections(pair: Pair, in_corpus: Collection[str] | None, examples: int) -> Report:
    given = {layer: answers for layer in words.LAYERS if (answers := words.answers(pair, layer))}
    gold_pos = pair.parts_of_speech[0]
    accuracy = {layer: words.score(answers) for layer, answers in given.items()}
    if "lemma" in given and "A" in gold_pos:
        accuracy["lemma_without_adjectives"] = words.score(a for a in given["lemma"] if gold_pos[a.word] != "A")
    tags, attributes = given.get("msd") or given.get("upos", []), words.attribute_answers(pair)
    matrices = {"Category": attributes.get("Category") or given.get("upos"), "Case": attributes.get("Case")}
    confused = {"tag": tags, "lemma": given.get("lemma")}
    sections = {
        "accuracy": _as_dicts(accuracy),
        "by_pos": _as_dicts(words.by_group(tags, gold_pos.__getitem__)),
        "by_attribute": _as_dicts({name: words.score(answers) for name, answers in attributes.items()}),
        "confusions": {
            name: words.confusions(pair, each, _CONFUSIONS, examples) for name, each in confused.items() if each
        },
        "confusion_matrices": {name: words.confusion_matrix(each) for name, each in matrices.items() if each},
        "calibration": words.calibration(pair, tags),
    }
    if in_corpus is not None:
        sections["by_familiarity"] = {
            layer: _as_dicts(words.by_familiarity(pair, answers, in_corpus)) for layer, answers in given.items()
        }
    return sections


def _with_interval(matching: Matching) -> Report:
    return matching.score().as_dict() | {"interval": list(matching.interval())}


def _by_type(matching: Matching) -> Report:
    labels = sorted({unit.label for unit in matching.gold + matching.predicted})
    return {label: _with_interval(matching.of_types(label)) for label in labels}


def _entities(pair: Pair) -> Report:
    core = spans.core_entities(pair)
    section = _with_interval(core) | {"by_type": _by_type(spans.entities(pair))}
    if any(map(spans.is_mention, core.gold + core.predicted)):
        section["without_mentions"] = _with_interval(core.where(lambda unit: not spans.is_mention(unit)))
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
    scored = tagged or all_units.relabelled(lambda unit: unit.label if unit.layer else "")
    section["unknown"] = units.score_unknown(scored, units.unknown_units(pair, scored, in_corpus, coverage))
    section["errors"] = units.errors(pair, scored, examples)
    return section
