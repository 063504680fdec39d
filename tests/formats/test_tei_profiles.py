"""Output in a TEI profile is valid by that profile's schema, and keeps the text."""

import json
import shutil
import subprocess

import pytest
from lxml import etree

SCHEMAS = {"eltec": "eltec-2.rng", "parlamint": "tei_clarin.rng"}
TEXT = "Ivo Andrić živi u Novom Sadu, od 5.\xa0maja \u200b 2020. Red vožnje <važi> & traje.\n\nKraj\u2009!\n"
HARD = (
    '<p>U <hi>Beo</hi>gra<pb n="2"/>du\xa0je <gap/>\xa0<hi>lepo</hi>\xa0<pb/> i <quote>toplo. Vrlo</quote> toplo.</p>'
    "<p>Živi u Novom <foreign>city</foreign> <corr>Sadu</corr> <hi>.</hi>..</p><l>Ivo živi u Novom</l><l>Sadu.</l>"
)
DEBATE = (
    '<TEI xmlns="http://www.tei-c.org/ns/1.0" xml:lang="sr"><text><body><div type="debateSection"><head>Sednica</head>'
    '<note type="speaker">Ana:</note><u><seg xml:id="a">Živim u Novom Sadu.</seg></u></div></body></text></TEI>'
)


def body_text(xml):
    return "".join(etree.fromstring(xml).find(".//{*}body").itertext())


@pytest.mark.parametrize("profile", SCHEMAS)
def test_novels_hard_cases_and_new_documents_are_valid(run, shared, tmp_path, profile):
    if not shutil.which("jing"):
        pytest.skip("needs the RELAX NG validator jing")
    given, out, again = tmp_path / "given", tmp_path / "out", tmp_path / "again"
    shutil.copytree(shared / "data" / "tei", given)
    novel = min(given.iterdir()).read_text("utf-8")
    (given / "hard.xml").write_text(novel.partition("<body>")[0] + f"<body>{HARD}</body></text></TEI>", "utf-8")
    (given / "plain.txt").write_text(TEXT, "utf-8")
    records = [{"text": TEXT, "id": "1 <a>", "title": "A & B", "author": "Ivo", "a b": 1}, {"text": ""}, {"text": TEXT}]
    (given / "records.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert run("tag", given, "-l", "sr", "--tei-profile", profile, "-o", f"{out}/").exit_code == 0
    assert run("tag", out, "-l", "sr", "--tei-profile", profile, "-o", f"{again}/").exit_code == 0
    files = [*out.iterdir(), *again.iterdir()]
    done = subprocess.run(
        ["jing", shared / "data" / "schemas" / SCHEMAS[profile], *files], capture_output=True, text=True, check=False
    )
    assert (len(files), done.stdout[:2000], done.returncode) == (10, "", 0)
    for path in given.glob("*.xml"):
        assert body_text((out / path.name).read_bytes()) == body_text(path.read_bytes())
    assert all(b"<w " in path.read_bytes() for path in files)


def test_eltec_s_conventions(tag):
    root = etree.fromstring(tag(TEXT, "--tei-profile", "eltec").encode())
    assert [(each.get("type"), "".join(each.itertext())) for each in root.iter("{*}rs")] == [
        ("PERS", "Ivo Andrić"),
        ("LOC", "Novom Sadu"),
    ]
    assert dict(root.find(".//{*}rs[@type='LOC']")[1].attrib).items() >= {"join": "right", "pos": "PROPN"}.items()
    level_1 = etree.tostring(root, encoding=str).replace("eltec-2", "eltec-1")
    assert '<encodingDesc n="eltec-2">' in tag(level_1, "--tei-profile", "eltec", name="in.xml")


def test_parlamint_s_conventions(tag):
    output = tag(DEBATE, "--tei-profile", "parlamint", name="in.xml")
    assert '<head>Sednica</head><note type="speaker">Ana:</note>' in output
    assert (
        '<w xml:id="hybridtag.1.1.2" lemma="u" msd="UPosTag=ADP|Case=Loc" ana="mte:Sl">u</w> <name type="LOC"><w '
        in output
    )
    assert (
        '<w join="right" xml:id="hybridtag.1.1.4"' in output and ' msd="UPosTag=PUNCT" ana="mte:Z">.</pc></s>' in output
    )
    assert tag(output, "--tei-profile", "parlamint", name="in.xml") == output


@pytest.mark.parametrize("options", [("--to", "conllu"), ("-o", "a.vert"), ("--parse",), ("--confidence",)])
def test_what_a_profile_cannot_hold_is_refused(tag, options):
    assert "leave" in tag(TEXT, "--tei-profile", "eltec", *options, exit_code=2).stderr
