import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridtag.errors import LexiconError
from hybridtag.inflection.paradigms import Paradigms, part_of_speech

pytest.importorskip("pynini")

NOTATION = """
letters C = b k l n p r s h
change soften
  k > k / s _          # an exception
  k > c ; h > s, h
change fleeting
  a > 0 / C _ C
change first
  p > b / ^ _ C C
table endings
  sn = +a
  sd = soften +i
  pn = +e
table other : endings
  pn = +i
class Nf
  ends C a
  never ba
  set gender = f
  stem BASE = LEMMA -a
  Nc{gender}* = BASE @endings
class Nm : Nf
  set gender = m
  Ncm* += BASE @other
class A
  stem BASE = LEMMA fleeting!
  Agp = BASE+i
  Ags = naj+BASE+iji
trait voiced
  stem BASE = BASE first
trait sg
  Nc?p* = none
"""


def load(folder, text, encoding="utf-8"):
    path = folder / "test.paradigms"
    path.write_bytes(text.encode(encoding))
    return Paradigms([path])


@pytest.fixture(scope="module")
def paradigms(tmp_path_factory):
    return load(tmp_path_factory.mktemp("paradigms"), NOTATION)


@pytest.mark.parametrize(
    ("lemma", "class_name", "expected"),
    [
        ("ruka", "Nf", "ruka/Ncfsn ruci/Ncfsd ruke/Ncfpn"),
        ("maska", "Nf-sg", "maska/Ncfsn maski/Ncfsd"),
        ("snaha", "Nf-sg", "snaha/Ncfsn snahi/Ncfsd snasi/Ncfsd"),
        ("Ka", "Nf-sg+NProp+Top", "Ka/Npfsn Ci/Npfsd"),
        ("papa", "Nm", "papa/Ncmsn papi/Ncmsd pape/Ncmpn papi/Ncmpn"),
        ("plan", "A", "plni/Agp najplniji/Ags"),
        ("plan", "A-voiced", "blni/Agp najblniji/Ags"),
        ("oplan", "A-voiced", "oplni/Agp najoplniji/Ags"),
    ],
)
def test_notation(paradigms, lemma, class_name, expected):
    assert sorted(map("/".join, paradigms.inflect(lemma, class_name))) == sorted(expected.split())


@pytest.mark.parametrize(("lemma", "class_name"), [("grad", "Nf"), ("riba", "Nf"), ("boa", "Nf"), ("nov", "A")])
def test_a_class_that_does_not_fit_is_refused(paradigms, lemma, class_name):
    assert paradigms.try_inflect(lemma, class_name) == []
    with pytest.raises(LexiconError, match=lemma):
        paradigms.inflect(lemma, class_name)


@given(st.text(st.characters(exclude_categories=["Cs"]), max_size=12))
def test_any_stem_keeps_its_letters(paradigms, stem):
    assert (stem + "ci", "Ncfsd") in paradigms.inflect(stem + "ka", "Nf") or stem.lower().endswith("s")


@given(st.text("[]\\^#\0 aA", min_size=1, max_size=4))
def test_letters_that_are_syntax_to_pynini_stay_text(paradigms, stem):
    assert (stem + "pni", "Agp") in paradigms.inflect(stem + "pan", "A")
    assert (stem + "ci", "Ncfsd") in paradigms.inflect(stem + "ka", "Nf")


def test_class_names(paradigms):
    assert "Nf-sg" in paradigms
    assert "Nf-plural" not in paradigms
    assert [part_of_speech(name) for name in ("Nm-anim", "PROja", "ADV")] == ["N", "PRO", "ADV"]


def test_a_file_saved_on_windows_reads_the_same(paradigms, tmp_path):
    saved = load(tmp_path, NOTATION.replace("\n", "\r\n"), "utf-16")
    assert saved.inflect("snaha", "Nm") == paradigms.inflect("snaha", "Nm")


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("X = LEMMA", 1, "expected `letters`"),
        ("class N\nclass N", 2, "defined twice"),
        ("class N : M\nclass M : N", 2, "inherits from itself"),
        ("class N : Q", 1, "unknown class 'Q'"),
        ("class N\nX = STEM+a", 2, "STEM is undefined"),
        ("class N\nstem AA = BB\nstem BB = AA\nX = AA", 3, "circular"),
        ("class N\nX = LEMMA soften", 2, "unknown change"),
        ("class N\nX* = LEMMA @endings", 2, "unknown table"),
        ("class N\nX* = LEMMA", 2, "go together"),
        ("class N\nX{case} = LEMMA", 2, "has no value"),
        ("class N\nX = LEMMA+", 2, "cannot read"),
        ("class N\nX LEMMA", 2, "expected `MSD = form`"),
        ("class N\nX = LEMMA c\nchange c\nk to c", 4, "expected a rule"),
        ("class N\nX = LEMMA c\nchange c\nk > c / V _", 4, "unknown letter set"),
    ],
)
def test_a_mistake_is_reported_with_its_line(tmp_path, text, line, cause):
    with pytest.raises(LexiconError, match=cause) as error:
        load(tmp_path, text).inflect("ruka", "N")
    assert f"test.paradigms:{line}:" in str(error.value)
