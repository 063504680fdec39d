import numpy as np
import pytest

import hybridtag
from hybridtag.core.arrays import bounds
from hybridtag.core.resources import MODELS
from hybridtag.features.segmentation import observe
from hybridtag.model import Model
from hybridtag.pipeline import Pipeline, Settings
from hybridtag.templates.feature_keys import Templates
from hybridtag.templates.scorer import Scorer
from hybridtag.words.word_types import WordTypes


@pytest.mark.parametrize("layer", ["morphology", "units"])
def test_sums_cached_by_word_equal_those_of_every_feature(sr, texts, layer):
    model = Model.load(MODELS / "hbs")
    types, weights = Pipeline(model, [], Settings("sr", "ekavian")).types, getattr(model, layer)
    scorer = Scorer(weights)
    for text in filter(str.strip, texts * 2):
        cut = sr.tokenizer.cut(text)
        context = observe(types, text, cut, bounds([len(cut.starts)]), True).context
        tokens = np.arange(len(cut.starts), dtype=np.int32)
        rows = weights.table.find(Templates(weights.templates).keys(context, tokens))
        expected = (weights.rows[rows] * (rows >= 0)[..., None]).sum(1)
        np.testing.assert_array_equal(scorer.states(context, tokens)[:, : expected.shape[1]], expected)


@pytest.mark.parametrize("limit", ["hybridtag.words.budget._MAX_TYPES", "hybridtag.templates.scorer._CACHE_BYTES"])
def test_a_cache_that_starts_afresh_changes_nothing(texts, annotation, monkeypatch, limit):
    expected = list(map(annotation, hybridtag.load(confidence=True).pipe(texts * 2)))
    monkeypatch.setattr(limit, 5)
    docs = list(map(hybridtag.load(confidence=True), texts * 2))
    assert list(map(annotation, docs)) == expected


def test_a_tagger_works_on_after_an_interrupt(sr, texts, annotation, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    tagger = hybridtag.load()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(WordTypes, "_add", interrupt)
        tagger(texts[0])
    assert annotation(tagger(texts[0])) == annotation(sr(texts[0]))
