import zlib
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import hybridtag
from hybridtag.build.sources import compile_sources
from hybridtag.core.resources import GRAMMARS, LEXICONS, MODELS
from hybridtag.evaluation.report import evaluate
from hybridtag.formats.corpus import read_corpus
from hybridtag.languages import FAMILY
from hybridtag.model import LEXICON, Model
from hybridtag.pipeline import Pipeline, Settings
from hybridtag.text import fold
from hybridtag.training.data.corpora import as_block, group
from hybridtag.training.predict import predict

# Tag accuracy, lemma accuracy and entity F1 on each dev set, a little under the measured figures.
FLOORS = {
    "sr-news": (95.9, 98.0, 91),
    "sr-legal": (95.6, 98.1, 68),
    "sr-tweets": (93.0, 94.9, 83),
    "hr-news": (95.2, 97.7, 89.5),
    "hr-tweets": (92.6, 94.0, 87),
    "sl-news": (96.5, 98.8, 0),  # it has no entities
    "sl-tweets": (91.3, 90.0, 85),
}


@pytest.fixture(scope="module")
def dev(shared):
    return cache(lambda corpus: read_corpus(shared / "data/corpora" / corpus / "dev.conllu.gz"))


@cache
def pipeline(lang, rescore=False):
    model = Model.load(MODELS / FAMILY[lang], network=rescore)
    return Pipeline(model, [], Settings(lang, rescore=rescore))


def accuracy(gold, predicted):
    wanted, found = (np.concatenate([sentence.msds for sentence in each]) for each in (gold, predicted))
    return 100 * (wanted == found).mean()


def respelled(sentences, respell):
    return [replace(each, forms=list(map(respell, each.forms))) for each in sentences]


@pytest.mark.parametrize("corpus", FLOORS)
def test_accuracy_floors(dev, corpus):
    report = evaluate(dev(corpus), predict(pipeline(corpus[:2]), dev(corpus)))
    lemma = "lemma_without_adjectives" if corpus == "sr-legal" else "lemma"
    scores = [report["accuracy"][layer]["accuracy"] for layer in ("msd", lemma)]
    scores.append(report.get("entities", {}).get("f1", 0))
    assert all(score >= floor for score, floor in zip(scores, FLOORS[corpus], strict=True)), scores


def test_cyrillic_scores_the_same_and_bare_text_nearly(dev):
    gold = dev("sr-news")
    latin = predict(pipeline("sr"), gold)
    cyrillic = predict(pipeline("sr"), respelled(gold, fold.cyrillic))
    assert [(each.msds, each.entities) for each in cyrillic] == [(each.msds, each.entities) for each in latin]
    assert accuracy(gold, predict(pipeline("sr"), respelled(gold, fold.bare))) >= accuracy(gold, latin) - 0.5


@pytest.mark.parametrize("corpus", ["sr-news", "sl-news"])
def test_tags_with_a_probability_of_99_percent_are_right_that_often(dev, corpus):
    batch = hybridtag.load(corpus[:2], confidence=True).tag([as_block(each) for each in group(dev(corpus))])
    chosen = np.array([batch.words.tags[batch.words.tag[row]].msd for row in batch.word])
    is_right = chosen == [msd for sentence in dev(corpus) for msd in sentence.msds]
    is_sure = batch.confidence.probability[:, 0] >= 0.99
    assert is_sure.mean() > 0.5 and is_right[is_sure].mean() >= 0.99


@pytest.mark.parametrize("corpus", ["sr-news", "sl-news"])
def test_rescoring_helps(dev, corpus):
    plain, rescored = (accuracy(dev(corpus), predict(pipeline(corpus[:2], on), dev(corpus))) for on in (False, True))
    assert rescored > plain


def test_rescoring_does_not_depend_on_the_batch(texts, annotation):
    tagger = hybridtag.load(rescore=True)
    assert list(map(annotation, tagger.pipe(texts))) == [annotation(tagger(text)) for text in texts]


@pytest.mark.parametrize("family", ["hbs", "sl"])
def test_the_bundled_lexicon_is_in_step_with_its_sources(family, tmp_path):
    compile_sources([LEXICONS / family, GRAMMARS / family], family).save(tmp_path / LEXICON)
    is_in_step = (tmp_path / LEXICON).read_bytes() == (MODELS / family / LEXICON).read_bytes()
    assert is_in_step, "run scripts/refresh_lexicons.py, or train the model again"


def test_the_models_stay_small_and_show_their_cards(run):
    # The wheel must stay under 90 MB, and the rest of it is under 10.
    assert sum(len(zlib.compress(file.read_bytes(), 1)) for file in MODELS.glob("*/*")) <= 80e6
    assert run("info").stdout.count("## Training data") == 2


@pytest.mark.parametrize("lang", ["sr", "hr"])
@pytest.mark.parametrize(
    "period", ["1991-1995. godine", "1941-45. godine", "1941–45. godine", "5-7. maja", "5–7. maja"]
)
def test_a_range_is_one_time_however_it_is_cut(lang, period):
    doc = hybridtag.load(lang)(f"To je bilo {period}, a broj je 1987-12.")
    assert [(entity.text, entity.type) for entity in doc.entities] == [(period, "TIME")]
