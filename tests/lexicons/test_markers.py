"""Markers files, and the labels of the bundled nouns."""

import pytest

from hybridtag.build.sources import compile_sources
from hybridtag.core.resources import LEXICONS
from hybridtag.errors import LexiconError
from hybridtag.features.segmentation import name_type
from hybridtag.inflection.delas import DelasReader
from hybridtag.inflection.delas_syntax import content_lines, parse_lemma
from hybridtag.inflection.markers import NounMarkers
from hybridtag.lexicon.entry import Description, Entry
from hybridtag.tagsets.dela_export import to_codes
from hybridtag.words.evidence import _marker_bits

pytest.importorskip("pynini")


def build(folder, delas, markers, **options):
    (folder / "mine.delas").write_text(delas, "utf-8")
    (folder / "mine.markers").write_text(markers, "utf-8")
    return list(compile_sources([folder], "hbs", **options).entries())


@pytest.mark.parametrize(
    ("line", "labels", "expected"),
    [
        ("žena,Nf", "žena,N+Hum", "Hum"),
        ("žena,Nf", "\ufeffжена, N+Hum / a comment\r\n", "Hum"),
        ("жена,Nf", "žena,N+Hum", "Hum"),
        ("mleko,Nn+Ek", "mleko,N+Conc\nmleko,Nn+Food", "Ek Conc Food"),
        ("bol,Nfi", "bol,Nm+Hum", ""),
        ("član,Nm-ov", "član,Nm-anim+Hum", ""),
        ("član,Nm-anim-ov", "član,Nm-anim+Hum\nčlan,Nm-inanim+Conc", "Hum"),
        ("dobro,ADV", "dobro,N+Conc", ""),
        ("Vuk,Nm-anim+NProp", "Vuk,N+Zool", "NProp"),
        ("miš,Nm+Conc", "miš,N+Zool\nsto,N+Conc", "Conc"),
        ("medicinska sestra,NC_AN", "sestra,N+Hum", "Comp Hum"),
        ("kuća lekara,NC_NX", "lekar,N+Hum", "Comp"),
        ("član zakona,NC_NX", "član,N+Hum\nčlan zakona,N", "Comp"),
        ("sezonski radnici(radnik.Nm-anim),NC_AN-pl", "radnik,N+Hum", "Comp Hum"),
    ],
)
def test_a_noun_gets_the_markers_that_fit_it(tmp_path, line, labels, expected):
    assert {entry.markers for entry in build(tmp_path, line, labels)} == {tuple(expected.split())}


def test_belgrade_codes_tell_homographs_apart(tmp_path):
    (tmp_path / "mine.markers").write_text("član,Nm-anim+Hum", "utf-8")
    markers = NounMarkers([tmp_path / "mine.markers"])
    marked = [markers.mark([Entry("član", "član", "N", (), (code,))])[0].markers for code in ("ms1v", "ms1q", "fs1v")]
    assert marked == [("Hum",), (), ()]


def test_a_bad_line_is_reported_with_its_place(tmp_path):
    with pytest.raises(LexiconError, match=r"mine\.markers.*2.*Nm-anim"):
        build(tmp_path, "žena,Nf", "žena,N+Hum\nlekar,Hum")
    errors = []
    entries = build(tmp_path, "žena,Nf", "lekar\nžena,N+Hum", on_error=errors.append)
    assert (len(errors), entries[0].markers) == (1, ("Hum",))


def test_a_markers_file_is_not_taken_for_an_empty_dictionary(tmp_path):
    warnings = []
    build(tmp_path, "žena,Nf", "žena,N+Hum", warn=warnings.append)
    assert warnings == []


def test_markers_without_nouns_are_refused(tmp_path):
    (tmp_path / "mine.markers").write_text("žena,N+Hum", "utf-8")
    with pytest.raises(LexiconError, match="build them together"):
        compile_sources([tmp_path], "hbs")


@pytest.mark.parametrize(("family", "doctor"), [("hbs", "lekar"), ("sl", "zdravnik")])
def test_bundled_labels(tmp_path, family, doctor):
    path = LEXICONS / family / "nouns.markers"
    labels = [parse_lemma(line) for _, line in content_lines(path)]
    assert len({label.text for label in labels if " " not in label.text}) >= 10_000
    assert [label.text for label in labels if "Org" in label.markers and "HumColl" not in label.markers] == []

    (tmp_path / "mine.delas").write_text(f"žena,Nf\n{doctor},Nm-anim\nsvoboda,Nf", "utf-8")
    entries = list(DelasReader(family).read(tmp_path / "mine.delas", None, NounMarkers([path])))
    assert {entry.lemma for entry in entries if "Hum" in entry.markers} == {"žena", doctor}
    woman = next(entry for entry in entries if entry.form == "ženo")
    codes = [code for coded in to_codes("ženo", "žena", woman.msds, family, woman.markers) for code in coded.codes]
    assert {code[-1] for code in codes} == {"v"}


def test_a_common_noun_for_an_organisation_is_no_name():
    common = Description("N", ("Org", "HumColl"), (), ("Ncfsn",))
    assert name_type(common) is None
    assert _marker_bits(common) == _marker_bits(common._replace(markers=()))
    assert name_type(common._replace(markers=("Org",))) == "ORG"
