import numpy as np
import pytest

from hybridtag.errors import InputError
from hybridtag.evaluation import word_scores as words
from hybridtag.evaluation.pair import Pair
from hybridtag.evaluation.report import compare, evaluate
from hybridtag.formats.corpus import read_corpus


def counts(score):
    return score["correct"], score["gold"], score["predicted"]


def share(score):
    return score["correct"], score["total"]


def test_word_layers(text):
    gold = text("Novi/Agpmsny///nov zakon/Ncmsn///zakon važi/Vmr3s///važiti ./Z///.", "Bez oznaka")
    predicted = text("Novi/Agpmsny///novi zakon/Ncmsan///zakon važi/Vmr3s///važiti ./Z///x", "Bez/Sg oznaka/Ncfpg")
    report = evaluate(gold, predicted, train=text("ЗАКОН ."))
    scores = {layer: share(score) for layer, score in report["accuracy"].items()}
    assert scores == {"msd": (3, 4), "lemma": (2, 3), "lemma_without_adjectives": (2, 2)}
    assert share(report["by_attribute"]["Case"]) == (1, 2)
    assert share(report["by_attribute"]["Gender"]) == (2, 2)
    assert share(report["by_familiarity"]["msd"]["known"]) == (1, 2)
    assert report["confusion_matrices"]["Case"] == {"nominative": {"nominative": 1, "accusative": 1}}
    (confusion,) = report["confusions"]["tag"]
    assert confusion["examples"] == [{"sentence": 1, "left": "Novi", "text": "zakon", "right": "važi ."}]
    assert not {"entities", "compounds", "units", "calibration"} & set(report)


def test_features_are_sets_and_no_features_is_an_answer(text):
    (gold,), (predicted,) = text("a b c"), text("a b c")
    gold.upos, gold.feats = ["NUM", "CCONJ", "CCONJ"], ["A=1|B=2", "_", "_"]
    predicted.upos, predicted.feats = ["NUM", "CCONJ", "PART"], ["B=2|A=1", "_", "A=1"]
    report = evaluate([gold], [predicted])
    assert share(report["accuracy"]["feats"]) == share(report["accuracy"]["upos"]) == (2, 3)


def test_another_script_scores_the_same(text):
    report = evaluate(text("Njiva/Ncfsn///njiva"), text("Њива/Ncfsn///њива"))
    assert report["accuracy"]["lemma"]["accuracy"] == report["tokens"]["f1"] == 100


def test_different_tokens_and_sentences(text):
    gold = text("Ode/Vma3s/O 9./Mdo/O u/Sa/O Niš/Npmsan/B-LOC", "Kraj/Ncmsn/O")
    predicted = text("Ode/Vma3s/O 9/Mdc/O ./Z/O", "u/Sa/O Niš/Npmsan/B-LOC", "Kraj/Ncmsn/O")
    report = evaluate(gold, predicted)
    assert (counts(report["tokens"]), counts(report["sentences"])) == ((4, 5, 6), (1, 2, 3))
    assert share(report["accuracy"]["msd"]) == (4, 5)
    assert report["entities"]["f1"] == 100
    assert report["units"]["errors"]["tokenisation"]["count"] == 1


def test_what_the_gold_lacks_is_not_scored(text):
    gold = text("Markov//B-DERIV-PER @ana//B-PER juče//O red//O vožnje//O", "Niš")
    predicted = text("Markov//B-PER/O @ana//O/O juče//B-TIME/O red//O/B-N vožnje//O/I-N", "Niš//B-LOC/O")
    report = evaluate(gold, predicted)
    assert counts(report["entities"]) == (1, 2, 1)
    assert counts(report["entities"]["without_mentions"]) == (1, 1, 1)
    assert list(report["entities"]["by_type"]) == ["PER"]
    assert report["units"]["seg"]["f1"] == 100
    assert "compounds" not in report
    assert "tag" not in report["units"]


def test_automatic_labels_are_not_gold(text):
    gold = text("Niš/Npmsn/B-LOC/O")
    gold[0].automatic = {"tags", "entities", "compounds"}
    assert set(evaluate(gold, text("Niš/Npmsn/B-LOC/O"))) == {"tokens", "sentences"}


def test_legal_and_novel_types(text):
    gold = text("Sud//B-COURT Zakon//B-LAW x//B-MISC 5.//B-DATE maja//I-DATE 100//B-MONEY sati//O")
    predicted = text("Sud//B-ORG Zakon//B-MISC x//O 5.//O maja//B-TIME 100//O sati//B-TIME")
    entities = evaluate(gold, predicted)["entities"]
    assert (counts(entities), list(entities["by_type"])) == ((1, 1, 1), ["ORG"])
    overlap = {label: share(score) for label, score in entities["overlap"].items()}
    assert overlap == {"DATE": (1, 1), "MONEY": (0, 1), "all": (1, 2)}
    gold = text("kralj//B-ROLE Srba//B-DEMO srpski//B-DEMO Petar//B-PER")
    entities = evaluate(gold, text("kralj//O Srba//B-MISC srpski//O Petar//B-PER"))["entities"]
    assert {label: score["f1"] for label, score in entities["by_type"].items()} == {"MISC": 100, "PER": 100}


GOLD = "red/Ncmsn/O/B-N vožnje/Ncfsg/O/I-N Novi/Agpmsny/B-LOC/O Sad/Npmsn/I-LOC/O Kina/Npfsn/B-MISC/O of/Xf/O/O "
GOLD += "Ana/Npfsn/B-PER/O i/Cc/O/O dobro/Agpnsny/O/B-N delo/Ncnsn/O/I-N ./Z/O/O"
PREDICTED = "red/Ncmsn/O/B-N vožnje/Ncfsg/O/I-N Novi/Agpmsny/O/O Sad/Npmsn/B-LOC/O Kina/Npfsn/B-LOC/O of/Z/O/O "
PREDICTED += "Ana/Npfsn/O/O i/Qo/O/O dobro/Rgp/O/O delo/Ncnsn/O/O ./Z/O/O"


def test_units_and_the_classes_of_their_errors(text):
    report = evaluate(text(GOLD), text(PREDICTED))
    assert counts(report["compounds"]) == (1, 2, 1)
    assert (counts(report["units"]["seg"]), counts(report["units"]["tag"])) == ((6, 8, 10), (2, 8, 10))
    errors = report["units"]["errors"]
    assert {name: [example["predicted"] for example in each["examples"]] for name, each in errors.items()} == {
        "POS": ["i/PAR"],
        "entity missed": ["Ana/N"],
        "entity type": ["Kina/LOC"],
        "entity span": ["Novi/A Sad/LOC"],
        "compound": ["dobro/ADV delo/N"],
        "foreign word": ["of/PONCT"],
        "tokenisation": [],
    }


def test_a_compound_gives_way_to_an_entity_that_overlaps_it(text):
    gold = text("red/Ncmsn/O/B-N Novog/Agpmsgy/B-LOC/I-N Sada/Npmsg/I-LOC/O")
    predicted = text("red/Ncmsn/O/O Novog/Agpmsgy/B-LOC/O Sada/Npmsg/I-LOC/O")
    assert counts(evaluate(gold, predicted)["units"]["tag"]) == (2, 2, 2)


def test_sentences_may_come_as_a_stream(text):
    gold, predicted = text(GOLD, GOLD), text(PREDICTED, GOLD)
    assert evaluate(iter(gold), iter(predicted), iter(gold)) == evaluate(gold, predicted, gold)
    assert compare(iter(gold), iter(gold), iter(predicted)) == compare(gold, gold, predicted)


def test_unknown_units(text):
    train = text("dobro//O/B-N delo//O/I-N red//O/O vožnje//O/O i//O/O .//O/O")
    unknown = evaluate(text(GOLD), text(PREDICTED), train, lambda _: np.array([[0, 6], [2, 7]]))["units"]["unknown"]
    assert {source: counts(score) for source, score in unknown["multiword"].items()} == {
        "global": (1, 3, 1),
        "corpus": (1, 2, 1),
        "lexicon": (0, 2, 0),
        "both": (0, 1, 0),
    }
    assert unknown["all"]["lexicon"]["coverage"] == 100 * 5 / 8


def test_the_papers_columns_against_msds(text, tmp_path):
    (tmp_path / "gold").write_text("u\tB-PREP\nNovom\tB-NE\nSadu\tI-NE\nspava\tB-V\n")
    predicted = text("u/Sl/O/O Novom/Agpmsly/B-LOC/O Sadu/Npmsl/I-LOC/O spava/Vmr3s/O/O")
    report = evaluate(read_corpus(tmp_path / "gold"), predicted)
    assert report["units"]["tag"]["f1"] == report["entities"]["f1"] == 100
    assert "accuracy" not in report


def test_calibration(text):
    gold, (predicted,) = text("a/Cc b/Cc c/Cc d/Cc"), text("a/Cc b/Cc c/Cc d/Cs")
    predicted.misc = [{"Confidence": value} for value in ("1", "0.99", "0.6", "0.6")]
    calibration = evaluate(gold, [predicted])["calibration"]
    assert calibration["confident"] == {"accuracy": 100, "correct": 2, "total": 2, "share": 50}
    assert calibration["error"] == pytest.approx((0.01 + 0.2) / 4 * 100)
    predicted.misc[0]["Confidence"] = "nan"
    with pytest.raises(InputError, match="sentence 1: Confidence=nan"):
        evaluate(gold, [predicted])


def test_two_systems(text):
    tests = compare(text(GOLD), text(GOLD), text(PREDICTED))
    assert list(tests) == ["msd", "entities", "compounds", "seg", "tag"]
    assert (tests["tag"]["only_first"], tests["tag"]["only_second"], tests["tag"]["mcnemar_p"]) == (6, 0, 2 / 64)


@pytest.mark.parametrize(
    ("corpus", "classla", "lemmas", "hunpos"),
    [
        ("sr-news", 95.46, 97.71, 89.37),
        ("sr-tweets", 92.77, 94.48, 83.51),
        ("hr-news", 95.54, 97.82, 87.75),
        ("hr-tweets", 92.49, 94.16, 84.57),
        ("sl-news", 97.23, 98.85, 87.11),
        ("sl-tweets", 92.24, 90.18, 81.64),
    ],
)
def test_the_published_scores_of_peers(shared, corpus, classla, lemmas, hunpos):
    gold = read_corpus(shared / f"data/corpora/{corpus}/dev.conllu.gz")
    # The published figures count the few words with no gold annotation as errors.
    unannotated = sum(sentence.msds.count("_") for sentence in gold)
    found = []
    for system in ("classla", "hunpos"):
        pair = Pair(gold, read_corpus(shared / f"peers/predictions/{system}.{corpus}.dev.conllu.gz"))
        scores = [words.accuracy(pair, layer) for layer in ("msd", "lemma")]
        found += [round(100 * correct / (total + unannotated), 2) for correct, total in scores if total]
    assert found == [classla, lemmas, hunpos]
