import json

import pytest
from lxml import html

HOSTILE = "<script>\x1b[2J&"


@pytest.fixture
def files(tmp_path):
    def write(name, *msds):
        forms, marks = ["Red", "vožnje", HOSTILE], ["B-N", "I-N", "O"]
        rows = zip((1, 2, 3), forms, msds, marks, strict=False)
        lines = [f"{n}\t{form}\t_\t_\t{msd}\t_\t_\t_\t_\tNER=O|MWE={mark}\n" for n, form, msd, mark in rows]
        (tmp_path / name).write_text("".join(lines), "utf-8")
        return tmp_path / name

    return write


def test_tables_json_and_page(run, files, tmp_path):
    gold, predicted = files("gold.conllu", "Ncmsn", "Ncfsg", "Xf"), files("a.conllu", "Ncmsn", "Ncfsg", "<b>")
    shown = run("evaluate", gold, predicted, "--html", tmp_path / "page.html").stdout
    assert ["MSD", "66.67", "2", "3"] in [line.split() for line in shown.splitlines()]
    assert "\x1b" not in shown
    page = html.parse(tmp_path / "page.html")
    assert not page.xpath("//script | //b | //*[@src or @href]")
    assert page.xpath("//mark")[0].text.startswith("<script>")
    assert page.xpath("//table[@class='matrix']")
    report = json.loads(run("evaluate", gold, predicted, gold, "--json").stdout)
    assert report["other"]["accuracy"]["msd"]["accuracy"] == 100
    assert report["comparison"]["msd"]["only_second"] == 1


def test_units_unknown_to_a_lexicon_and_a_corpus(run, files, tmp_path):
    gold = files("gold.conllu", "Ncmsn", "Ncfsg", "Xf")
    (tmp_path / "mine.dic").write_text("red vožnje,.N+Comp:ms1q\n", "utf-8")
    result = run("evaluate", gold, gold, "--lexicon", tmp_path / "mine.dic", "--train", gold, "--json")
    unknown = json.loads(result.stdout)["units"]["unknown"]
    assert (unknown["all"]["lexicon"]["gold"], unknown["multiword"]["lexicon"]["gold"]) == (1, 0)
    assert unknown["all"]["corpus"]["gold"] == 0


def test_bad_input_names_the_file(run, files):
    gold = files("gold.conllu", "Ncmsn", "Ncfsg", "Xf")
    for bad, message in ((files("short.conllu", "Ncmsn"), "the texts differ from word 2"), (files("empty"), "no sent")):
        result = run("evaluate", gold, bad)
        assert result.exit_code == 1
        assert f"{bad}: {message}" in result.stderr


def test_a_grammars_matches_are_known_to_the_lexicon(run, files, tmp_path):
    pytest.importorskip("pynini")
    gold = files("gold.conllu", "Ncmsn", "Ncfsg", "Xf")
    (tmp_path / "mine.grammar").write_text("stage names = [MISC red <MOT>]\n", "utf-8")
    result = run("evaluate", gold, gold, "--lexicon", tmp_path / "mine.grammar", "--json")
    assert json.loads(result.stdout)["units"]["unknown"]["multiword"]["lexicon"]["gold"] == 0
