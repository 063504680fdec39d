import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridtag.core.resources import LEXICONS
from hybridtag.errors import LexiconError
from hybridtag.inflection.compound_words import table_rows
from hybridtag.inflection.delas import DelasReader
from hybridtag.inflection.delas_syntax import parse_lemma
from hybridtag.tagsets.msd import is_valid

pytest.importorskip("pynini")


@pytest.fixture
def read(tmp_path):
    def read(text, family="hbs", saved_as="utf-8", on_error=None, **options):
        (tmp_path / "mine.delac").write_bytes(text.encode(saved_as))
        return list(DelasReader(family, **options).read(tmp_path / "mine.delac", on_error))

    return read


def forms(entries, msd):
    return {entry.form for entry in entries if msd in entry.msds}


@pytest.mark.parametrize(
    ("family", "line", "msd", "form"),
    [
        ("hbs", "tramvajska linija,NC_AN", "Ncfpi", "tramvajskim linijama"),
        ("hbs", "трамвајска линија,NC_AN", "Ncfsl", "tramvajskoj liniji"),
        ("hbs", "radni dan,NC_AN", "Ncmsan", "radni dan"),
        ("hbs", "istražni sudija,NC_AN+Hum", "Ncmpn", "istražne sudije"),
        ("hbs", "ljudska prava,NC_AN-pl", "Ncnpg", "ljudskih prava"),
        ("hbs", "Ahilova peta,NC_AN", "Ncfsa", "Ahilovu petu"),
        ("hbs", "mašina za pranje sudova,NC_NX", "Ncfsi", "mašinom za pranje sudova"),
        ("hbs", "bruto domaći proizvod,NC_XAN", "Ncmpg", "bruto domaćih proizvoda"),
        ("hbs", "zemlja članica,NC_NN", "Ncfpd", "zemljama članicama"),
        ("hbs", "general-major,NC_NN+Hum", "Ncmsay", "generala-majora"),
        ("hbs", "naučno-istraživačka ustanova,NC_AN", "Ncfsg", "naučno-istraživačke ustanove"),
        ("hbs", "Srpska pravoslavna crkva,NC_AAN+NProp", "Npfsl", "Srpskoj pravoslavnoj crkvi"),
        ("hbs", "Bosna i Hercegovina,NC_NXN+NProp", "Npfsa", "Bosnu i Hercegovinu"),
        ("hbs", "stara zorbl(Nfi),NC_AN", "Ncfsg", "stare zorbli"),
        ("hbs", "stari zorblovi(zorbl.Nm-ov),NC_AN-pl", "Ncmpd", "starim zorblovima"),
        ("hbs", "u skladu sa,PREP-i", "Si", "u skladu sa"),
        ("hbs", "žiro račun,Nm", "Ncmsl", "žiro računu"),
        ("sl", "delovno mesto,NC_AN", "Ncndi", "delovnima mestoma"),
        ("sl", "generalni direktor,NC_AN+Hum", "Ncmsay", "generalnega direktorja"),
        ("sl", "človekove pravice,NC_AN-pl", "Ncfpg", "človekovih pravic"),
    ],
)
def test_compound_words_agree(read, family, line, msd, form):
    entries = read(line, family)
    assert forms(entries, msd) == {form}
    assert all("Comp" in entry.markers and all(is_valid(tag, family) for tag in entry.msds) for entry in entries)


def test_a_name_keeps_its_number_and_capitals(read):
    entries = read("Novi Sad,NC_AN+NProp+Top")
    assert "Novom Sadu" in forms(entries, "Npmsl")
    assert {(entry.lemma, entry.pos, msd[:4]) for entry in entries for msd in entry.msds} == {("Novi Sad", "N", "Npms")}


def test_a_noun_declines_as_the_delas_beside_it_says(read, tmp_path):
    (tmp_path / "mine.delas").write_text("zorbl,Nm-ov\n")
    assert forms(read("stari zorbl,NC_AN"), "Ncmpn") == {"stari zorblovi"}


@pytest.mark.parametrize("saved_as", ["utf-8-sig", "utf-16"])
def test_untidy_files_give_the_clean_result(read, saved_as):
    untidy = "/ words\r\n\r\n  kuc\u0301a , Nf+Conc+Conc   // a house\r\n# more\r\nred  vožnje,NC_NX+Doc # note\r\n"
    assert read(untidy, saved_as=saved_as) == read("kuća,Nf+Conc\nred vožnje,NC_NX+Doc")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("kuća", "expected a lemma"),
        ("kuća,N600", "unknown class N600.*--inflection"),
        ("kuća,Nf+", "marker is empty"),
        ("grad,Nf", "does not end"),
        ("kuća(Nf,NC_NX", "bracket"),
        ("kuća,NC_AN", "needs the words A H"),
        ("tramvajskoj liniji,NC_AN", "do not agree"),
        ("red vožnje(vožnja.Nf),NC_NX", "frozen"),
        ("a" * 500 + ",Nf", "longer than"),
    ],
)
def test_a_bad_line_is_named_or_skipped(read, line, cause):
    text = f"\n{line}\nžena,Nf"
    with pytest.raises(LexiconError, match=f"mine.delac:2: .*{cause}"):
        read(text)
    errors = []
    assert {entry.lemma for entry in read(text, on_error=errors.append)} == {"žena"}
    assert len(errors) == 1


@given(st.text("ač,()\\/+.:#", min_size=1, max_size=12))
def test_escapes_keep_any_lemma(lemma):
    assert parse_lemma("".join("\\" + character for character in lemma) + ",N1/ note").text == lemma


@pytest.mark.parametrize(
    "path", [*(LEXICONS / "hbs").glob("names-*.dela?"), *LEXICONS.glob("*/triggers.delas")], ids=lambda path: path.name
)
def test_names_and_triggers_inflect(path):
    entries = list(DelasReader(path.parent.name).read(path))
    assert entries
    assert all(entry.markers for entry in entries)


@pytest.mark.parametrize("family", ["hbs", "sl"])
def test_invariable_classes_give_real_msds(read, family):
    rows = table_rows(LEXICONS / "common" / "compounds.classes")
    entries = read("\n".join(f"a b,{name}" for name, field, *_ in rows if "=" in field), family)
    assert entries
    assert [msd for entry in entries for msd in entry.msds if not is_valid(msd, family)] == []


def test_a_noun_takes_its_class_from_its_own_file_before_those_beside_it(tmp_path):
    (tmp_path / "a.delas").write_text("zorb,Nm-ov\nstari zorb,NC_AN\n", "utf-8")
    (tmp_path / "b.delas").write_text("zorb,Nm\nnovi zorb,NC_AN\n", "utf-8")
    (tmp_path / "c.delac").write_text("mali zorbovi,NC_AN-pl\n", "utf-8")
    reader = DelasReader("hbs")
    entries = [entry for path in sorted(tmp_path.iterdir()) for entry in reader.read(path) if " " in entry.form]
    assert forms(entries, "Ncmpa") == {"stare zorbove", "nove zorbe", "male zorbove"}
