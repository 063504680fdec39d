import sys

import pytest

from hybridtag.inflection.paradigms import Paradigms
from hybridtag.suggest.classifier import Classifier

pytest.importorskip("pynini")

EXAMPLES = [
    ("prozor", "Nm"),
    ("zakon", "Nm"),
    ("sastanak", "Nm-fleet"),
    ("žena", "Nf"),
    ("kuća", "Nf"),
    ("selo", "Nn"),
    ("gledati", "Va"),
    ("kupovati", "Vuje"),
]
TEXT = """Juče smo kupili novi zorblator. Bez zorblatora se ne može, a sa zorblatorom je lako.
Oni stalno frumbuju. On je juče frumbovao, a ona će frumbovati sutra. Mi frumbujemo svaki dan.
Živi u Glorbovcu, a radi blizu Glorbovca. Glorbovac je mali grad.
Kupio je ljubičasti kišobran. Nema ljubičastog kišobrana. Izašao je sa ljubičastim kišobranom.
"""


@pytest.fixture(scope="module")
def classifier():
    return Classifier(Paradigms.load("hbs"), EXAMPLES)


def test_forms_are_grouped_under_one_lemma(classifier):
    words = {"blanak": 1, "blanka": 3, "blanci": 1, "blankom": 1, "blancima": 1, "lajkujem": 1, "lajkovao": 2}
    proposals = {(p.lemma, p.class_name): p for p in classifier.classify(words)}
    assert proposals.keys() == {("blanak", "Nm-fleet"), ("lajkovati", "Vuje")}
    assert proposals["lajkovati", "Vuje"][-2:] == (("lajkovao", "lajkujem"), 3)


def test_known_words_get_no_proposal(classifier):
    assert classifier.classify({"žena": 4, "ženom": 1}, known={"žena", "ženom"}) == []


@pytest.mark.parametrize(("lemma", "class_name", "msd"), [("fon", "Nm", "Ncmsi"), ("fona", "Nf", "Ncfsi")])
def test_a_tagger_settles_a_doubt(classifier, lemma, class_name, msd):
    assert classifier.classify({"fonom": 1}, tagged={"fonom": [(lemma, msd)]})[0][:2] == (lemma, class_name)


def test_suggestions_can_be_used_as_a_dictionary(run, tmp_path):
    text, dictionary = tmp_path / "text.txt", tmp_path / "mine.dic"
    text.write_text(TEXT, "utf-8")
    output = run("suggest", text).stdout
    lines = {line.partition(",")[0]: line for line in output.splitlines() if line[0] != "/"}
    assert lines.keys() == {"frumbovati", "zorblator", "Glorbovac", "ljubičasti kišobran"}
    assert next(iter(lines)) == "frumbovati"
    assert lines["frumbovati"].endswith("/ 4: frumbovao, frumbovati, frumbujemo, frumbuju")
    assert lines["Glorbovac"].startswith("Glorbovac,Nm-fleet-sg+NProp")
    assert lines["zorblator"].startswith("zorblator,Nm")

    dictionary.write_text(output, "utf-8")
    again = run("suggest", text, "--lexicon", dictionary)
    assert (again.exit_code, again.stdout) == (0, "")


def test_options_narrow_the_list(run):
    assert run("suggest", "-", "--only", "words", "--top", 1, stdin=TEXT).stdout.count("\n") == 2
    assert run("suggest", "-", "--min-count", 5, stdin=TEXT).stdout == ""


def test_cyrillic_gives_the_same_lines(run):
    latin, cyrillic = "Nema zorblatora sa zorblatorom.", "Нема зорблатора са зорблатором."
    assert run("suggest", "-", stdin=cyrillic).stdout == run("suggest", "-", stdin=latin).stdout != ""


def test_slovene(run):
    text = "Kupil je novo zorblanko. Brez zorblanke ne gre. Govori o zorblankah."
    assert "\nzorblanka,N" in run("suggest", "-l", "sl", "-", stdin=text).stdout


def test_without_pynini_only_compounds_are_offered(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "pynini", None)
    refused = run("suggest", "-", stdin=TEXT)
    assert refused.exit_code == 1
    assert "'build' extra" in refused.stderr
    assert "kišobran" in run("suggest", "-", "--only", "compounds", stdin=TEXT).stdout


def test_a_missing_file_is_named(run, tmp_path):
    result = run("suggest", tmp_path / "absent.txt")
    assert result.exit_code == 1
    assert "absent.txt" in result.stderr
