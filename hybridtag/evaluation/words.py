"""Scores and error analysis of the layers that label single words: MSD, UPOS, FEATS and lemma.

A gold word that the prediction cuts differently counts as wrong.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple

from hybridtag.errors import InputError
from hybridtag.evaluation.pair import MISSING, Pair, Side
from hybridtag.evaluation.scores import Accuracy, percent
from hybridtag.features.raw_text import key
from hybridtag.tagsets.msd import attributes
from hybridtag.text import fold

LAYERS = ("msd", "upos", "feats", "lemma")
UNALIGNED = "(cut differently)"

_CONFIDENT = 0.99
_BIN_STARTS = (0.0, 0.5, 0.7, 0.8, 0.9, 0.95, _CONFIDENT)


class Answer(NamedTuple):
    word: int  # in the gold file
    gold: str
    predicted: str

    @property
    def right(self) -> bool:
        return self.gold == self.predicted


def answers(pair: Pair, layer: str) -> list[Answer]:
    """One for each word that has the layer in the gold; none if the prediction lacks it, or has another tagset."""
    gold, predicted = _values(pair.gold, layer), _values(pair.predicted, layer)
    if not gold or not predicted or (layer == "msd" and not pair.gold.family and pair.predicted.family):
        return []
    result = []
    for word, partner in enumerate(pair.partners):
        if _is_annotated(pair.gold, layer, word):
            ours, theirs = gold[word], UNALIGNED if partner is None else predicted[partner]
            if layer == "lemma" and partner is not None and pair.gold.forms[word] != pair.predicted.forms[partner]:
                ours, theirs = fold.latin(ours), fold.latin(theirs)  # the prediction may be in the other script
            result.append(Answer(word, ours, theirs))
    return result


def accuracy(pair: Pair, layer: str) -> Accuracy:
    return score(answers(pair, layer))


def score(given: Iterable[Answer]) -> Accuracy:
    return Accuracy.of(answer.right for answer in given)


def _values(side: Side, layer: str) -> list[str]:
    values = {"msd": side.msds, "upos": side.upos, "feats": side.feats, "lemma": side.lemmas}[layer]
    if layer == "feats":
        values = ["|".join(sorted(feats.split("|"))) for feats in values]
    return values if any(value != MISSING for value in values) else []


def _is_annotated(gold: Side, layer: str, word: int) -> bool:
    msd, upos = gold.msds[word], gold.upos[word]
    if layer == "lemma":
        is_word = msd[0] not in "ZX" if gold.family and msd != MISSING else upos not in ("PUNCT", "X", "SYM")
        return is_word and gold.lemmas[word] != MISSING
    # An empty FEATS beside a UPOS is an annotation: the word has no features.
    return (msd if layer == "msd" else upos) != MISSING or (layer == "feats" and gold.feats[word] != MISSING)


def by_group(given: Iterable[Answer], group: Callable[[int], str]) -> dict[str, Accuracy]:
    """The accuracy in each group of gold words, the largest group first."""
    groups: defaultdict[str, list[Answer]] = defaultdict(list)
    for answer in given:
        groups[group(answer.word)].append(answer)
    return {name: score(members) for name, members in sorted(groups.items(), key=lambda item: -len(item[1]))}


def by_familiarity(pair: Pair, given: Iterable[Answer], vocabulary: Collection[str]) -> dict[str, Accuracy]:
    return by_group(given, lambda word: "known" if key(pair.gold.forms[word]) in vocabulary else "unknown")


def attribute_answers(pair: Pair) -> dict[str, list[Answer]]:
    """For each attribute of the MSDs, or else of FEATS, the words whose gold tag sets it."""
    family = pair.gold.family if pair.predicted.family else None

    def parts(tag: str) -> dict[str, str]:
        if family:
            return attributes(tag, family)
        return dict(feature.partition("=")[::2] for feature in tag.split("|") if "=" in feature)

    given = answers(pair, "msd" if family else "feats")
    parsed = {tag: parts(tag) for tag in {tag for answer in given for tag in answer[1:]}}
    result: defaultdict[str, list[Answer]] = defaultdict(list)
    for word, gold, predicted in given:
        same_category = parsed[gold].get("Category") == parsed[predicted].get("Category")
        for name, value in parsed[gold].items():
            # Types of different categories can share a name.
            theirs = parsed[predicted].get(name, "none") if same_category or name != "Type" else "none"
            result[name].append(Answer(word, value, theirs))
    return dict(result)


def confusions(pair: Pair, given: Iterable[Answer], limit: int, examples: int) -> list[dict[str, Any]]:
    """The commonest pairs of a gold value and a wrong prediction, with some of their places."""
    places: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for answer in given:
        if not answer.right:
            places[answer.gold, answer.predicted].append(answer.word)
    return [
        {
            "gold": gold,
            "predicted": predicted,
            "count": len(words),
            "examples": [pair.gold.context(word, word + 1)._asdict() for word in words[:examples]],
        }
        for (gold, predicted), words in sorted(places.items(), key=lambda item: -len(item[1]))[:limit]
    ]


def confusion_matrix(given: Iterable[Answer]) -> dict[str, dict[str, int]]:
    """Counts by gold value, then by predicted value."""
    matrix: dict[str, dict[str, int]] = {}
    for (gold, predicted), count in Counter(answer[1:] for answer in given).most_common():
        matrix.setdefault(gold, {})[predicted] = count
    return matrix


def calibration(pair: Pair, given: Iterable[Answer]) -> dict[str, Any] | None:
    """How often tags are right at each level of their `Confidence=`, and the expected calibration error."""
    bins: defaultdict[int, list[tuple[float, bool]]] = defaultdict(list)
    for answer in given:
        partner = pair.partners[answer.word]
        if partner is not None and "Confidence" in pair.predicted.misc[partner]:
            probability = _confidence(pair.predicted, partner)
            bins[bisect_right(_BIN_STARTS, probability) - 1].append((probability, answer.right))
    if not bins:
        return None
    rows, gap, total = [], 0.0, sum(map(len, bins.values()))
    for index, members in sorted(bins.items()):
        expected, found = sum(p for p, _ in members), Accuracy.of(right for _, right in members)
        gap += abs(expected - found.correct)
        rows.append({"from": _BIN_STARTS[index], "confidence": percent(expected, found.total)} | found.as_dict())
    confident = Accuracy.of(right for _, right in bins[len(_BIN_STARTS) - 1])
    share = {"share": percent(confident.total, total)}
    return {"bins": rows, "error": percent(gap, total), "confident": confident.as_dict() | share}


def _confidence(side: Side, word: int) -> float:
    text = side.misc[word]["Confidence"]
    try:
        if 0 <= float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise InputError(f"sentence {side.sentence_of(word) + 1}: Confidence={text:.20} is not a number from 0 to 1")
