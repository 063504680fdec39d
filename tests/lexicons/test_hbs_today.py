"""The bundled dictionary and lemmas on present-day Serbian and Croatian."""

import pytest

import hybridtag
from hybridtag.languages import bundled_lexicon
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.store import Lexicon
from hybridtag.suggest.lemma_lists import bundled_lines


@pytest.fixture(scope="module")
def readings():
    dictionaries = Dictionaries(Lexicon.open(bundled_lexicon("sr")), [], "hbs")
    return lambda word: [reading.entry for reading in dictionaries.readings([word])[0] if not reading.match]


@pytest.mark.parametrize(
    "row",
    [
        "vakcinisali vakcinisati Vmp-pm",
        "reciklaže reciklaža Ncfsg",
        "dronovi dron Ncmpn",
        "trotinetom trotinet Ncmsi",
        "programerki programerka Ncfpg",
        "bundžiju bundžija Ncmsay",
        "farmaceuta farmaceut Ncmsay",
        "razaran razarati Appmsnn",
        "Đorđem Đorđe Npmsi",
        "Pavlem Pavle Npmsi",
        "Grockoj Grocka Npfsl",
        "Brazilu Brazil Npmsl",
    ],
)
def test_a_form_has_one_lemma_and_this_tag(readings, row):
    form, lemma, msd = row.split()
    assert {entry.lemma for entry in readings(form)} == {lemma}
    assert any(msd in entry.msds for entry in readings(form))


def test_a_word_of_both_dialects_has_no_marker(readings):
    assert readings("premijer")
    assert all({"Ek", "Ijk"}.isdisjoint(entry.markers) for entry in readings("premijer"))


def test_men_in_dzija_are_masculine():
    lines = [line for line in bundled_lines("hbs") if line.text.endswith("džija") and line.text.islower()]
    assert len(lines) > 40
    assert {line.text for line in lines if not line.class_name.startswith("Nma")} == {"kamdžija", "kandžija"}


def test_unattested_derivations_are_not_listed(readings):
    assert readings("zaprošenost") == []


@pytest.mark.parametrize(
    ("dialect", "text", "word", "lemma"),
    [
        ("ekavian", "Deca vole sladoled.", "vole", "voleti"),
        ("ekavian", "On sedi na klupi.", "sedi", "sedeti"),
        ("ekavian", "Novi Sad je lep grad.", "Sad", "Sad"),
        ("ekavian", "On nece da dodje.", "nece", "hteti"),
        ("ijekavian", "Ko je došao?", "Ko", "ko"),
        ("ijekavian", "Niko nije došao.", "Niko", "niko"),
        ("ijekavian", "Nitko nije došao.", "Nitko", "nitko"),
        ("ijekavian", "Vjerovatno će doći.", "Vjerovatno", "vjerovatno"),
    ],
)
def test_a_lemma_is_standard_and_stays_in_its_variety(dialect, text, word, lemma):
    tokens = hybridtag.load("sr", dialect=dialect)(text).tokens
    assert [token.lemma for token in tokens if token.text == word] == [lemma]


def test_the_long_genitive_of_a_month_makes_a_date():
    entities = hybridtag.load("hr")("Stigao je 15. studenoga u grad.").entities
    assert [(entity.text, entity.type) for entity in entities] == [("15. studenoga", "TIME")]
