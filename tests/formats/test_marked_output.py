"""A dictionary's markers reach every output."""

import json
import pickle
import re

import pytest
from lxml import etree, html

import hybridtag
from hybridtag.lexicon.formats.dela import parse_line

DELAF = """\
žvrkolog,.N+Hum+DOM=Med:ms1v
žvrkologa,žvrkolog.N+Hum+DOM=Med:ms2v:ms4v
žvrkolog,.N+Hum+DOM=Vet:ms1v
lekar,.N+Hum+Stil=a<b>:ms1v
Zorbla,.N+NProp+Top+Hyd:fs1q
Zorbla,.N+NProp+Hum+First:fs1v
atrijalna fibrilacija,.N+Comp+DOM=Med:fs1q
atrijalnu fibrilaciju,atrijalna fibrilacija.N+Comp+DOM=Med:fs4q
Zelenom Žvrku,Zeleni Žvrk.N+NProp+Top+DOM=Geo:ms3q:ms7q
"""
TEXT = "Lekar je pozvao žvrkologa. Pacijent ima atrijalnu fibrilaciju i živi u Zelenom Žvrku."
TAG = re.compile(r"\{((?:\\.|[^\\{}])+)\}")


@pytest.fixture(scope="module")
def dictionary(tmp_path_factory):
    path = tmp_path_factory.mktemp("markers") / "mine.dic"
    path.write_text(DELAF, "utf-8")
    return path


@pytest.fixture(scope="module")
def marked(dictionary):
    return hybridtag.load("sr", lexicons=dictionary)


def test_words_compounds_and_names_have_the_markers_of_their_entries(marked):
    for doc in (marked(TEXT), pickle.loads(pickle.dumps(marked(TEXT))), list(marked.pipe(["Pre toga.", TEXT]))[1]):
        assert [token.markers for token in doc.tokens[:2]] == [["Hum", "Stil=a<b>"], []]
        assert doc[3].markers == ["Hum", "DOM=Med"]
        assert [(each.lemma, each.markers) for each in doc.compounds] == [("atrijalna fibrilacija", ["DOM=Med"])]
        assert doc.entities[-1].markers == ["NProp", "Top", "DOM=Geo"]
        written = json.loads(doc.render("jsonl"))
        tokens = [token for sentence in written["sentences"] for token in sentence["tokens"]]
        assert [token.get("markers", []) for token in tokens] == [token.markers for token in doc]
        for layer in ("compounds", "entities"):
            assert [each.get("markers", []) for each in written[layer]] == [
                each.markers for each in getattr(doc, layer)
            ]


def test_markers_hold_in_cyrillic_and_no_marker_of_equal_entries_is_lost(marked):
    assert marked("Стигао је жврколог.")[2].markers == ["Hum", "DOM=Med", "DOM=Vet"]


def test_a_bundled_name_has_markers_and_a_guessed_word_has_none(tagger):
    doc = tagger("Šmrgljavac živi u Beogradu.")
    assert (doc[0].markers, doc[2].markers) == ([], [])
    assert {"NProp", "Top"} <= set(doc[3].markers)


@pytest.mark.parametrize(("element", "marker"), [("persName", "First"), ("placeName", "Hyd")])
def test_an_entity_s_type_chooses_between_readings(run, dictionary, element, marker):
    xml = f"<TEI><text><body><p>To je <{element}>Zorbla</{element}>.</p></body></text></TEI>"
    output = run("tag", "-l", "sr", "--lexicon", dictionary, "--from", "tei", "--to", "jsonl", stdin=xml).stdout
    assert json.loads(output)["entities"][0]["markers"][-1] == marker


def test_tei_html_and_unitex_show_them(marked):
    doc = marked(TEXT)
    tei, page = etree.fromstring(doc.render("tei").encode()), html.fromstring(doc.render("html"))
    assert tei.find(".//{*}phr").get("ana") == "marker:DOM=Med"
    assert tei.find(".//{*}w").get("ana") == "marker:Hum marker:Stil=a%3Cb%3E"
    assert page.find_class("w")[0].get("data-markers") == "+Hum+Stil=a<b>"
    assert page.xpath("//*[@data-lemma='atrijalna fibrilacija']/@data-markers") == ["+DOM=Med"]
    lines = TAG.findall(doc.render("unitex"))
    assert "atrijalnu fibrilaciju,atrijalna fibrilacija.N+Comp+DOM=Med:fs4q" in lines
    assert "žvrkologa,žvrkolog.N+Hum+DOM=Med:ms4v" in lines
    assert "Zelenom Žvrku,Zeleni Žvrk.N+NProp+Comp+Top+DOM=Geo+NE+LOC:ms7q" in lines


def test_an_editor_s_analyses_stay_beside_ours(run, dictionary):
    words = '<w ana="#mine" n="1">Lekar</w> <w ana="marker:Old">spava</w> <w>žvrkolog</w>'
    command = ("tag", "-l", "sr", "--lexicon", dictionary, "--from", "tei")
    once = run(*command, stdin=f"<TEI><text><body><p>{words}</p></body></text></TEI>").stdout
    first, second, third = (word.get("ana", "") for word in etree.fromstring(once.encode()).iter("w"))
    assert first.startswith("#mine marker:Hum ") and "Old" not in second and third.startswith("marker:Hum ")
    assert run(*command, stdin=once).stdout == once


def disagreements(run, text, lang):
    """The tagged units that `export-lex` has no line for, and the number of all that are in its dictionary."""
    entries = {}
    for line in run("export-lex", "-l", lang, "--text", text).stdout.splitlines():
        for entry in parse_line(line) if line[0] != "/" else ():
            key = (entry.form.lower(), entry.lemma.lower(), entry.pos, frozenset(entry.markers))
            entries.setdefault(key, set()).update(entry.codes)
    tagger, known = hybridtag.load(lang), {key[0] for key in entries}
    doc, wrong, count = tagger(text.read_text("utf-8")), [], 0
    listed = {}
    for unit in doc.units:
        readings = tagger.dictionaries.lookup([unit.text]).readings(0)
        fits = [
            lemma == unit.lemma and any(t.msd in each.msds for t in unit)
            for lemma, each, match in readings
            if not match
        ]
        listed[unit.text] = listed.get(unit.text, True) and any(fits)
    for tag in TAG.findall(doc.render("unitex").replace("{S}", "")):
        (entry,) = parse_line(tag)
        if "NE" not in entry.markers and listed.get(entry.form) and entry.form.lower() in known:
            count += 1
            codes = entries.get((entry.form.lower(), entry.lemma.lower(), entry.pos, frozenset(entry.markers)))
            if codes is None or not codes.issuperset(entry.codes):
                wrong.append(tag)
    return wrong, count


@pytest.mark.parametrize("lang", ["sr", "sl"])
def test_unitex_output_agrees_with_export_lex_on_news(run, shared, tmp_path, lang):
    (text := tmp_path / "news.txt").write_text(
        (shared / "data" / "corpora" / f"{lang}-news" / "dev.txt").read_text("utf-8")[:40_000], "utf-8"
    )
    wrong, count = disagreements(run, text, lang)
    assert count > 3000
    assert wrong == []


def test_unitex_output_has_belgrade_s_lemmas_in_the_word_s_script(tagger):
    assert "{је,јесам.V+Aux:Pzsi}" in tagger("Он је дошао.").render("unitex")


def test_a_person_is_animate_in_unitex_output(tagger):
    assert "+Hum+NE+PER:ms1v}" in tagger("Stigao je Ivo Andrić.").render("unitex")
