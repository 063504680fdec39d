import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridtag.build.open_compiler import compile_open_classes
from hybridtag.core.resources import GRAMMARS
from hybridtag.errors import LexiconError
from hybridtag.lexicon.open_classes import OpenClasses

pytest.importorskip("pynini")


@pytest.fixture(scope="module")
def bundled():
    return {f: OpenClasses(compile_open_classes([GRAMMARS / f / "words.open"], f)) for f in ("hbs", "sl")}


def readings(classes, word):
    return {(entry.lemma, msd) for _, entry in classes.analyse([word]) for msd in entry.msds}


@pytest.mark.parametrize(
    ("family", "word", "lemma", "msd"),
    [
        ("hbs", "18-dnevnu", "18-dnevni", "Agpfsay"),
        ("hbs", "Dvadesetpetogodišnjeg", "dvadesetpetogodišnji", "Agpmsgy"),
        ("hbs", "25-godišnjaci", "25-godišnjak", "Ncmpn"),
        ("hbs", "1.250,50", "1.250,50", "Mdc"),
        ("hbs", "XIX.", "XIX.", "Mro"),
        ("hbs", "hi-hi-hi-ho-ho", "hi-hi-hi-ho-ho", "I"),
        ("hbs", "NATO-a", "NATO", "Npmsg"),
        ("hbs", "UN-ovog", "UN-ov", "Aspmsgy"),
        ("hbs", "2,52 milijarde", "2,52 milijarde", "Mlc"),
        ("hbs", "dvadeset prvom", "dvadeset prvi", "Mlomsl"),
        ("sl", "300-metrskem", "300-metrski", "Agpmsl"),
        ("sl", "petindvajsetih", "petindvajset", "Mlc-pg"),
        ("sl", "NLB-ja", "NLB", "Npmsg"),
    ],
)
def test_open_words_get_entries(bundled, family, word, lemma, msd):
    assert (lemma, msd) in readings(bundled[family], word)


def test_other_words_get_none(bundled):
    assert bundled["hbs"].analyse(["kuća", "", "xiv", "IIII", "18-dnev", "nato-a", "1\n2", "😀", "dva deset"]) == []
    assert bundled["hbs"].analyse([]) == []


def test_phrases_are_found_among_tokens(bundled):
    found = bundled["hbs"].phrases(["ima", "dvadeset", "i", "dva", "i", "2,52", "milijarde"])
    assert [(start, end, entry.markers) for start, end, entry in found] == [(1, 4, ("Comp",)), (5, 7, ("Comp",))]


@given(st.lists(st.text("12,.-aXIh\n ", max_size=6), max_size=8))
def test_a_batch_is_read_word_by_word(bundled, words):
    singly = [(index, entry) for index, word in enumerate(words) for _, entry in bundled["hbs"].analyse([word])]
    assert bundled["hbs"].analyse(words) == singly


def test_a_users_own_class(tmp_path):
    source = 'CODE = [A-C]{2} "#"? [0-9]+  # a part\r\nCODE\r\n  => -a> : Ncmsg +Part\r\n'
    (tmp_path / "mine.open").write_text(source, "utf-16")
    classes = OpenClasses(compile_open_classes([tmp_path / "mine.open"], "hbs"))
    assert [(i, e.lemma, e.markers) for i, e in classes.analyse(["AD1-a", "AB#12-a"])] == [(1, "AB#12", ("Part",))]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("NOPE => Mdc", "not defined"),
        ("(a => Mdc", "never closed"),
        ("a => Zzz", "neither"),
        ("a b", "expected"),
        ("a{3,1} => Mdc", "empty range"),
        ("[ab]* a [ab]{30} => Mdc", "states"),
    ],
)
def test_a_bad_source_names_its_line(tmp_path, line, cause):
    (tmp_path / "mine.open").write_text(f"# mine\n{line}\n")
    with pytest.raises(LexiconError, match=f"mine.open:2: .*{cause}"):
        compile_open_classes([tmp_path / "mine.open"], "hbs")
