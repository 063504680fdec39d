"""Whatever `tei_all.rng` accepts before tagging, it accepts after."""

import json
import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from lxml import etree

from hybridtag.formats.tei import content_models as tei_content

NS = "http://www.tei-c.org/ns/1.0"
RNG = "{http://relaxng.org/ns/structure/1.0}"
HEADER = (
    "<teiHeader><fileDesc><titleStmt><title>T</title></titleStmt><publicationStmt><p/></publicationStmt>"
    "<sourceDesc><p/></sourceDesc></fileDesc></teiHeader>"
)
DOCUMENTS = int(os.environ.get("HYBRIDTAG_TEI_DOCUMENTS", 150))


def document(body):
    return f'<TEI xmlns="{NS}" xml:lang="sr">{HEADER}<text><body>{body}</body></text></TEI>'


@pytest.fixture(scope="module")
def schema(shared):
    return shared / "data" / "schemas" / "tei_all.rng"


@pytest.fixture(scope="module")
def children(schema):
    """What each element of the schema may hold, with `#text` for text."""
    grammar = etree.parse(schema)
    defined = {each.get("name"): each for each in grammar.iter(f"{RNG}define")}

    def held(pattern):
        for part in pattern.iterchildren(f"{RNG}*"):
            kind = part.tag.removeprefix(RNG)
            if kind in ("text", "data"):
                yield "#text"
            elif kind == "element":
                yield part.get("name", "#any")
            elif kind != "attribute":
                yield from held(defined[part.get("name")] if kind == "ref" else part)

    return {each.get("name"): set(held(each)) for each in grammar.iter(f"{RNG}element") if each.get("name")}


@pytest.fixture(scope="module")
def faults(schema):
    """The validator's first message for each file in a folder that it refuses."""
    if not shutil.which("jing"):
        pytest.skip("needs the RELAX NG validator jing")

    def faults(folder):
        done = subprocess.run(["jing", schema, *sorted(folder.iterdir())], capture_output=True, text=True, check=False)
        assert bool(done.returncode) == bool(done.stdout) and "fatal" not in done.stdout, done.stdout + done.stderr
        return {Path(line.partition(".xml:")[0]).name: line[:300] for line in reversed(done.stdout.splitlines())}

    return faults


def test_our_content_models_are_the_schema_s(children):
    for name in ("s", "name", "rs", "phr"):
        assert children[name] == tei_content.IN_PHRASE | {"#text"}
    assert children["w"] == tei_content.IN_WORD | {"#text"}
    assert children["pc"] == tei_content.IN_PC | {"#text"}
    textual = {name: held for name, held in children.items() if "#text" in held}
    assert {
        name for name, held in textual.items() if held >= {"s", "name", "rs", "phr", "w", "pc"}
    } == tei_content.HOSTS
    assert {name for name, held in textual.items() if held & {"s", "w", "pc"} == {"w", "pc"}} == tei_content.WORD_HOSTS
    assert {name for name, held in textual.items() if not held & {"s", "w", "pc"}} == tei_content.NO_HOSTS
    assert textual.keys() == tei_content.HOLD_TEXT


TEXTS = [
    *["Novi", " Sad", " ", "u ", ". Ona", "grad", ", ", "5. maja ", "&amp;", "Ivo Andrić", "NATO", "-u", "1990", "."],
    *["Živi u Novom Sadu. ", "red vožnje", " i ", "?", "!", "„", "“ ", "\n  ", "Za-", "grebu ", "Da. Ne", " je "],
]
EMPTY = {"lb": ["<lb/>", '<lb break="no"/>'], "pb": ["<pb/>", "<!-- c -->"], "gap": ["<gap/>"], "move": ["<move/>"]}
EMPTY |= {"ptr": ['<ptr target="a"/>'], "caesura": ["<caesura/>"], "graphic": ['<graphic url="a"/>']}
# Elements that hold no text, each with some sequences of children that it takes.
RECORDS = {
    "div": ["head p", "p lg", "sp sp", "entry entry", "bibl bibl", "p note", "u u", "opener p closer", "cit", "l l"],
    "choice": ["sic corr", "abbr expan", "orig reg", "seg seg", "am ex", "unclear unclear"],
    "subst": ["del add", "add add"],
    "app": ["lem rdg", "rdg rdg", "lem note"],
    "cit": ["quote bibl", "quote", "q ref"],
    "lg": ["l l", "head l l", "l stage l"],
    "sp": ["speaker p", "speaker l l", "stage p stage"],
    "list": ["item item", "head label item"],
    "table": ["row"],
    "row": ["cell cell"],
    "figure": ["head figDesc", "p", "label", "meeting", "formula"],
    "castList": ["castItem castItem"],
    "listBibl": ["bibl bibl", "biblStruct"],
    "biblStruct": ["monogr", "monogr series"],
    "monogr": ["author title imprint", "title idno imprint", "title meeting imprint"],
    "imprint": ["pubPlace publisher date"],
    "respStmt": ["resp name"],
    "listPerson": ["person person"],
    "person": ["persName birth", "persName note"],
    "address": ["addrLine addrLine", "street postCode", "postCode"],
    "entry": ["form gramGrp sense", "form pc def cit", "form etym xr re"],
    "floatingText": ["body"],
    "body": ["p"],
}
COMMON = """hi hi hi emph q quote said note stage persName orgName placeName name date ref title foreign seg idno g c
    email bibl l p add del supplied unclear num term orth pos def usg author publisher role w pc s m fw"""


def random_element(name, children, rng, depth):
    if name in EMPTY:
        return rng.choice(EMPTY[name])
    if name in RECORDS:
        inner = [random_element(each, children, rng, depth - 1) for each in rng.choice(RECORDS[name]).split()]
        content = rng.choice(["", "\n "]).join(["", *inner, ""])
    else:
        held = children[name]
        common = [each for each in [*COMMON.split(), *RECORDS, *EMPTY] if each in held]
        rare = sorted(each for each in held if "#text" in children.get(each, ()) and each != "egXML")
        content = ""
        for _ in range(rng.randint(1, 5)):
            if depth > 0 and common and rng.random() < 0.4:
                child = rng.choice(rare if rare and rng.random() < 0.15 else common)
                content += random_element(child, children, rng, depth - 1)
            else:
                content += rng.choice(TEXTS)
    attributes = rng.choice([""] * 30 + [' xml:lang="sl"', ' xml:lang="fr"', ' xml:lang="hr"'])
    if name in ("w", "pc"):
        attributes += rng.choice(["", "", ' join="right"', ' join="left"', ' force="weak"' * (name == "pc")])
    return f"<{name}{attributes}>{content}</{name}>"


def tag_folder(run, source, target, *options):
    result = run("tag", source, "-o", f"{target}/", *options)
    assert result.exit_code == 0, result.stderr
    return {path.stem: path.read_text("utf-8") for path in target.glob("*.xml")}


def outline(xml):
    """The body's text and elements, without the kinds that we add."""
    body = etree.fromstring(xml.encode()).find(".//{*}body")
    etree.strip_tags(body, *[f"{{*}}{name}" for name in ("s", "w", "pc", "name", "rs", "phr")])
    return etree.tostring(body, method="c14n")


def test_random_documents_stay_valid_and_whole(run, children, faults, tmp_path):
    (given := tmp_path / "given").mkdir()
    inputs = {}
    for seed in range(DOCUMENTS):
        rng = random.Random(seed)
        inputs[str(seed)] = document(random_element(rng.choice(["p", "p", "div"]), children, rng, 3))
        (given / f"{seed}.xml").write_text(inputs[str(seed)], "utf-8")
    for name in faults(given):
        (given / f"{name}.xml").unlink()
    once = tag_folder(run, given, tmp_path / "once")
    assert len(once) > 0.8 * DOCUMENTS
    assert faults(tmp_path / "once") == {}
    assert sum(each.count("<w ") for each in once.values()) > 5 * DOCUMENTS
    for name, output in once.items():
        assert outline(output) == outline(inputs[name]), name
    twice = tag_folder(run, tmp_path / "once", tmp_path / "twice")
    assert [name for name in once if once[name] != twice[name]] == []


def test_random_documents_stay_valid_with_trees_and_their_links_resolve(run, both, children, faults, tmp_path):
    (given := tmp_path / "given").mkdir()
    for seed in range(DOCUMENTS // 2):
        body = random_element("p", children, random.Random(seed), 3)
        (given / f"{seed}.xml").write_text(document(body), "utf-8")
    for name in faults(given):
        (given / f"{name}.xml").unlink()
    outputs = tag_folder(run, given, tmp_path / "out", "--parse", "-l", "sr")
    assert faults(tmp_path / "out") == {}
    assert sum(each.count("<link ") for each in outputs.values()) > 2 * DOCUMENTS
    for name, output in outputs.items():
        root = etree.fromstring(output.encode())
        targets = {each[1:] for link in root.iter("{*}link") for each in link.get("target").split()}
        assert targets <= set(root.xpath("//@xml:id")), name


HARD_BODIES = [
    "<p>Radi u <orgName>NATO</orgName>-u od <date>1990</date>.</p>",
    "<sp><speaker>Ana</speaker><p>Ne mogu <stage>(plače)</stage> više.</p></sp>",
    "<p>Vidi <bibl>Priče</bibl> i <listPerson><person><persName>Ivo</persName></person></listPerson> dalje.</p>",
    "<p>Igraju <castList><castItem><role>Ana</role><roleDesc>kći</roleDesc></castItem></castList> danas.</p>",
    "<entry><form><orth>kuća</orth><pron>kȕća</pron></form><pc>,</pc><sense><def>zgrada</def></sense></entry>",
    "<p>Broj <idno>ISBN 123. Drugi</idno>, <email>a@b.rs</email>, <g>ž</g> i <c>a</c>.</p>",
    "<lg><l>Ivo živi u Novom</l><l>Sadu i peva.</l></lg>",
]


def test_novels_hard_cases_and_new_documents_are_valid(run, shared, faults, tmp_path):
    (given := tmp_path / "given").mkdir()
    for number, body in enumerate(HARD_BODIES):
        (given / f"hard{number}.xml").write_text(document(body), "utf-8")
    # ELTeC's headers have elements of its own, so the novels' texts get a plain one.
    for novel in (shared / "data" / "tei").glob("*.xml"):
        root = etree.fromstring(novel.read_bytes())
        root.replace(root.find("{*}teiHeader"), etree.fromstring(document(""))[0])
        (given / novel.name).write_bytes(etree.tostring(root))
    meta = {"id": "1 <a>", "title": "A & B", "author": "Ivo", "date": "juče", "url": "x", "a b": 1, "lang": "slv_Latn"}
    records = [{"text": "Živi v Ljubljani.", **meta}, {"text": ""}, {"text": "Da.\n\nNe\x00.", "id": "1 <a>"}]
    (given / "records.jsonl").write_text("\n".join(map(json.dumps, records)))
    (given / "plain.txt").write_text(
        "Premijer Milan Panić živi u Za-\ngrebu <b>.\n\nRed vožnje važi od 5. maja.", "utf-8"
    )
    (given / "columns.conllu").write_text("1\tDa" + "\t_" * 8 + "\n\n")
    (given / "lines.vert").write_text('<doc id="a" year="1990">\nDa\n</doc>\n')
    outputs = tag_folder(run, given, tmp_path / "out", "--to", "tei", "--confidence")
    assert len(outputs) == len(HARD_BODIES) + 6
    assert all(' cert="' in each for each in outputs.values())
    assert faults(tmp_path / "out") == {}
