import gc
import weakref
from dataclasses import replace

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
@pytest.mark.parametrize(("dtype", "cached"), [(np.int8, False), (np.int8, True), (np.float32, True)])
def test_sums_are_those_of_every_feature_but_for_the_rounding_of_cached_bytes(sr, texts, layer, dtype, cached):
    model = Model.load(MODELS / "hbs")
    types, weights = Pipeline(model, [], Settings("sr", "ekavian")).types, getattr(model, layer)
    weights = replace(weights, rows=weights.rows.astype(dtype, copy=False))
    scorer = Scorer(weights, cached)
    for text in filter(str.strip, texts * 2):
        cut = sr.tokenizer.cut(text)
        context = observe(types, text, cut, bounds([len(cut.starts)]), True).context
        tokens = np.arange(len(cut.starts), dtype=np.int32)
        rows = weights.table.find(Templates(weights.templates).keys(context, tokens))
        picked = weights.rows[rows] * (rows >= 0)[..., None]
        expected = picked.sum(1)
        # Each of 7 groups is off by half its factor at most, which is its largest column over 127, rounded up.
        slack = (np.abs(picked.astype(int)).max(2).sum(1, keepdims=True) / 127 + 7) / 2 * (cached and dtype == np.int8)
        assert (np.abs(scorer.states(context, tokens)[:, : expected.shape[1]] - expected) <= slack).all()


@pytest.mark.parametrize(
    ("limit", "size"),
    [
        ("hybridtag.words.budget._MAX_TYPES", 5),
        ("hybridtag.templates.scorer._CACHE_BYTES", 5),
        ("hybridtag.templates.scorer._CACHE_BYTES", 9000),
        ("hybridtag.templates.scorer._NARROW_ROWS", 512),
    ],
)
def test_a_cache_that_starts_afresh_changes_nothing(texts, annotation, monkeypatch, limit, size):
    expected = list(map(annotation, hybridtag.load(confidence=True).pipe(texts * 2)))
    monkeypatch.setattr(limit, size)
    docs = list(map(hybridtag.load(confidence=True), texts * 2))
    assert list(map(annotation, docs)) == expected


def test_full_caches_keep_the_words_that_recur(annotation, sr, monkeypatch):
    tagger = hybridtag.load()
    for text in ("Pas laje na Marka", "Mačka spava na krovu kuće", "Na Marka pada kiša"):
        tagger(text)
    with monkeypatch.context() as patch:
        patch.setattr("hybridtag.words.budget._MAX_TYPES", 5)
        assert annotation(tagger("na Marka misli")) == annotation(sr("na Marka misli"))
    assert tagger._pipeline("sr").types.forms[1:] == ["na", "Marka", "misli"]
    assert tagger._pipeline("sr").types.recurring().forms[1:] == ["na"]


@pytest.mark.parametrize(
    ("lang", "options"),
    [
        ("sr", {}),
        ("sl", {}),
        ("sr", {"lexicons": "mine.dic"}),
        ("sr", {"names": "names.csv"}),
        ("sr", {"rescore": True, "parse": True, "normalise": True, "confidence": True}),
    ],
)
def test_old_tables_are_freed(tmp_path, monkeypatch, lang, options):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.dic").write_text("zorblaks,zorblaks.N:ms1q\n")
    (tmp_path / "names.csv").write_text("name,type\nMarko Perić,PER\n", "utf-8")
    tagger = hybridtag.load(lang, **options)
    tagger("Zorblaks spava na krovu kuće Marka Perića u Novom Sadu od 5. maja.").render("jsonl")
    gc.collect()  # as in a long run, the tables are now too old for the frequent collections
    pipeline = tagger._pipeline(lang)
    old = [*map(weakref.ref, (pipeline.types, pipeline.table, pipeline.types.forms.pool))]
    monkeypatch.setattr("hybridtag.words.budget._MAX_TYPES", 5)
    tagger("Pada kiša.")
    assert [each() for each in old] == [None] * 3


def test_a_tagger_works_on_after_an_interrupt(sr, texts, annotation, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    tagger = hybridtag.load()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(WordTypes, "_add", interrupt)
        tagger(texts[0])
    assert annotation(tagger(texts[0])) == annotation(sr(texts[0]))


@pytest.mark.parametrize("script", [None, "latin"])
def test_plain_words_get_what_any_word_would(texts, monkeypatch, script):
    text = "\n".join([*texts, "Novi Sad, NATO i Arsene 😀. Ко је рек'о да il' nije niko? Nećemo biti tu, mogu li?"])
    found = []
    for few in (1, 10**9):
        monkeypatch.setattr("hybridtag.lemmas.word_table._FEW", few)
        tagger = hybridtag.load(lemma_script=script, confidence=True)
        tagger(text)
        words = tagger._pipeline("sr").table.words
        found.append(
            [*zip(words.form, words.lemma, words.lemma_known, [words.tags[t] for t in words.tag], strict=True)]
        )
    assert found[0] == found[1]


@pytest.mark.parametrize("running", [True, False])
def test_the_collector_is_left_as_it_was(sr, running):
    (gc.enable if running else gc.disable)()
    try:
        for doc in sr.pipe(["Živi u Novom Sadu.", "Vidi Marka Perića."]):
            assert doc.entities
            assert doc.render("jsonl")
            assert gc.isenabled() == running
    finally:
        gc.enable()
