"""How well a tagger's `Confidence=` foretells that its tag is right."""

import math
from typing import Any

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.errors import InputError
from hybridtag.evaluation.pair import Pair
from hybridtag.evaluation.scores import Accuracy, percent
from hybridtag.evaluation.side import MISSING, Side
from hybridtag.evaluation.word_scores import Answers

_BIN_STARTS = (0.0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)  # the last bin is `confident`


def calibration(pair: Pair, tags: Answers) -> dict[str, Any] | None:
    """The accuracy at each level of confidence, and the expected calibration error."""
    partners = pair.partners[tags.asked]
    rated = (partners >= 0) & ~pair.predicted.confidences.among(MISSING)[partners]
    if not rated.any():
        return None
    probabilities, right = _probabilities(pair.predicted, partners[rated]), tags.right[rated]
    rows, gap = [], 0.0
    for low, high in zip(_BIN_STARTS, (*_BIN_STARTS[1:], math.inf), strict=True):
        members = (low <= probabilities) & (probabilities < high)
        expected, found = sum(probabilities[members].data), Accuracy.of(right[members])
        if found.total:
            gap += abs(expected - found.correct)
            rows.append({"from": low, "confidence": percent(expected, found.total)} | found.as_dict())
    confident = found.as_dict() | {"share": percent(found.total, len(right))}
    return {"bins": rows, "error": percent(gap, len(right)), "confident": confident}


def _probabilities(side: Side, words: Array) -> Array:
    texts = side.confidences[words]
    probabilities: Array = np.array([_number(text) for text in texts.values])[texts.ids]
    bad = np.flatnonzero(~((probabilities >= 0) & (probabilities <= 1)))[:1]
    if len(bad):
        sentence, text = side.sentence_of(words[bad[0]]) + 1, texts[bad].tolist()[0]
        raise InputError(f"sentence {sentence}: Confidence={text:.20} is not a number from 0 to 1")
    return probabilities


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
