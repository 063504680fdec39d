import json
import re

import pytest
from lxml import etree, html

from hybridtag import formats
from hybridtag.core import files
from hybridtag.core.batch import Block
from hybridtag.lexicon.formats.dela import parse_line

TEXT = "Red vožnje u Novom Sadu važi od 5. maja.\n\nIvo radi.\n"
MARKUP = 'Piše <script>alert("x")</script> & {S} \\ a,b ]]> &lt; </s> kraj.'
VERTICAL = '<corpus>\n<doc id="a" url="x?a=1&b=2">\n<s>\nSpi\n<g/>\n.\n</s>\n</doc>\n</corpus>\n'
EXTENSIONS = {"text": "txt", "conllu": "conllu", "vertical": "vert", "tei": "xml", "jsonl": "jsonl"}


def as_input(tag, text, source):
    return text if source == "text" else tag(text, "--to", source)


@pytest.mark.parametrize("to", formats.OUTPUTS)
@pytest.mark.parametrize("source", formats.INPUTS)
def test_any_input_goes_to_any_output(tag, source, to):
    output = tag(as_input(tag, TEXT, source), "--to", to, name=f"in.{EXTENSIONS[source]}")
    if to == "entities":
        assert [row.split(",")[3] for row in output.splitlines()[1:3]] == ["Novom Sadu", "5. maja"]
    elif to in formats.INPUTS:
        assert tag(output, "--from", to, "--to", "units") == tag(TEXT, "--to", "units")
    elif to == "html":
        words = html.fromstring(output).find_class("w")
        assert [word.text for word in words] == re.findall(r"5\.|\w+|\.", TEXT)
    else:
        assert output == tag(TEXT, "--to", to)


@pytest.mark.parametrize("to", formats.OUTPUTS)
@pytest.mark.parametrize("source", formats.INPUTS)
def test_blank_input_gives_empty_output(tag, source, to):
    assert [tag(blank, "--from", source, "--to", to) for blank in ("", " \r\n\n", "\ufeff")] == [""] * 3


def test_units(tag):
    first, second = tag(TEXT, "--to", "units").splitlines()
    assert " u/PREP Novom_Sadu/LOC važi/V " in first
    assert second.endswith(" radi/V ./PONCT")


def test_vertical_keeps_its_structure_lines(tag):
    output = tag(VERTICAL.replace("Spi", "Spi\told\tcolumns"), name="in.vert")
    assert re.sub("\t.*", "", output) == VERTICAL
    assert "\n.\tZ\t.\tPUNCT\t_\tO\tO\n" in output
    assert "old" not in output
    assert "\n# newpar\n# sent_id = 1\n# text = Spi.\n" in tag(VERTICAL, "--to", "conllu", name="in.vert")


@pytest.mark.parametrize(
    "line", ['<doc id="a"\tn="1">', '<doc id="a" title="x\ty">', "\t<p>", "<s>\t_\t_", "<!-- a\tb -->", '<x n="1">\t']
)
def test_a_structure_line_with_a_tab_is_kept(tag, line):
    kept, token, _ = tag(f"{line}\n<b>\tX\t<b>\n", name="in.vert").split("\n")
    assert (kept, token.split("\t")[0], token.count("\t")) == (line, "<b>", 6)


def test_vertical_reads_numeric_references(tag):
    words = ["&#269;aj", "&#x10D;aj", "&amp;#269;", "&#0;", "&#xD800;", "&#10;", "AT&T"]
    document = json.loads(tag("\n".join(words), "--to", "jsonl", name="in.vert"))
    assert document["text"].split() == ["čaj", "čaj", "&#269;", *words[3:]]
    assert tag(words[0], name="in.vert").split("\t")[:3:2] == ["&#269;aj", "čaj"]


@pytest.mark.parametrize("name", ["in.txt", "in.vert"])
@pytest.mark.parametrize("length", [1500, 4000])
def test_no_vertical_line_is_too_long_for_cwb(tag, name, length):
    text = "Evo\n" + "č" * length + "\nkraj"
    output = tag(text, "--to", "vertical", "--offsets", name=name)
    assert max(map(len, output.encode().split(b"\n"))) < 4096
    rows = [line.split("\t") for line in output.split("\n") if "\t" in line]
    assert [text[int(row[7]) : int(row[8])] for row in rows] == [row[0] for row in rows]
    assert (len(rows) == 3) == (length == 1500)
    assert json.loads(tag(output, "--to", "jsonl", name="in.vert"))["text"].split() == text.split()


def test_vertical_sentences_are_marked_or_else_found(tag):
    def sentences(lines):
        return re.sub(r"/\w+", "", tag("\n".join(lines), "--to", "units", name="in.vrt")).splitlines()

    words = ["Pas", "spava", ".", "Ona", "radi", "."]
    assert sentences(words) == ["Pas spava .", "Ona radi ."]
    assert sentences(["<s>", *words, "</s>"]) == ["Pas spava . Ona radi ."]
    assert sentences([*words[:2], "", *words[2:]]) == ["Pas spava", ". Ona radi ."]
    assert sentences(["<s>", "<", "<3", "&lt;s&gt;", "</s>"]) == ["< <3 <s>"]


def test_vertical_from_text_is_well_formed_whatever_the_text(tag):
    doc = etree.fromstring(tag(TEXT + MARKUP, "--to", "vertical", name='a"<b>.txt'))
    assert (doc.get("id"), len(doc), {element.tag for element in doc.iter()}) == ('a"<b>', 2, {"doc", "p", "s", "g"})
    forms = [line.split("\t")[0] for line in "".join(doc.itertext()).split("\n")]
    assert "".join(forms) == "".join((TEXT + MARKUP).split())


def test_jsonl_passes_other_keys_through(tag):
    lines = [json.dumps({"id": 7, "text": TEXT, "meta": {"a": [1]}}), "", '{"n": 1.10, "text": ""}']
    output = tag("\n".join(lines), name="in.jsonl").splitlines()
    assert output[1] == '{"n": 1.10, "text": "","lang":"sr","sentences":[],"entities":[],"compounds":[],"nested":[]}'
    doc = json.loads(output[0])
    assert (doc["id"], doc["meta"], doc["text"]) == (7, {"a": [1]}, TEXT)
    place = {"start": 13, "end": 23, "text": "Novom Sadu", "type": "LOC", "lemma": "Novi Sad"}
    assert any(place.items() <= entity.items() for entity in doc["entities"])
    assert [TEXT[s["start"] : s["end"]] for s in doc["sentences"]] == TEXT.strip().split("\n\n")
    assert json.loads(tag(output[0], name="in.jsonl")) == doc


@pytest.mark.parametrize("name", ["in.txt", "in.jsonl"])
def test_a_document_of_several_batches_is_one_json_line(tag, name):
    text = TEXT * 4000
    (line,) = tag(json.dumps({"text": text}) if "json" in name else text, "--to", "jsonl", name=name).splitlines()
    doc = json.loads(line)
    items = [token for sentence in doc["sentences"] for token in sentence["tokens"]] + doc["entities"]
    assert (doc["text"], len(doc["sentences"])) == (text, 8000)
    assert len(doc["entities"]) >= 4000
    assert all(text[item["start"] : item["end"]] == item["text"] for item in items)


def test_bad_json_lines_are_reported_and_the_rest_go_on(tag):
    lines = ['{"text": "Da."}', '{"text": "cut', '{"body": "x"}', "[" * 100_000, '{"text": "Pola \\ud83d"}']
    result = tag("\n".join(lines), name="in.jsonl", exit_code=1)
    assert [json.loads(line)["text"] for line in result.stdout.splitlines()] == ["Da.", "Pola \ud83d"]
    assert re.findall(r"in.jsonl:(\d)", result.stderr) == ["2", "3", "4"]


@pytest.mark.parametrize(
    ("name", "document"),
    [
        ("in.jsonl", b'{"text": "%b"}\n'),
        ("in.vert", b"<doc>\n%b\n</doc>\n"),
        ("in.conllu", b"# newdoc\n1\t%b" + b"\t_" * 8 + b"\n\n"),
    ],
)
def test_an_unreadable_line_costs_only_its_document(tag, monkeypatch, name, document):
    monkeypatch.setattr(files, "MAX_LINE", 1000)
    words = (b"da", b"\xe8a", b"a" * 600_000, b"ne")
    result = tag(b"".join(document % word for word in words), "--to", "units", name=name, exit_code=1)
    assert re.sub(r"/\w+", "", result.stdout) == "da\nne\n"
    height, inside = document.count(b"\n"), name != "in.jsonl"
    assert f"{name}:{height + 1 + inside}: not valid utf-8" in result.stderr
    assert f"{name}:{2 * height + 1 + inside}: the line is longer" in result.stderr


def test_json_confidence_has_runners_up(tag):
    tokens = json.loads(tag("Gore gore gore.", "--to", "jsonl", "--confidence"))["sentences"][0]["tokens"]
    readings = [reading for token in tokens for reading in (token, *token["alternatives"])]
    assert len(readings) > len(tokens)
    assert all(0 <= reading["confidence"] <= 1 and reading["msd"] and reading["lemma"] for reading in readings)


def test_unitex_tags_are_dictionary_lines_whatever_the_text(tag):
    assert "{Novom Sadu,Novi Sad.N+NProp+" in (output := tag(TEXT, "--to", "unitex")) and "+NE+LOC:ms7" in output
    output = tag(MARKUP, "--to", "unitex")
    assert output.count("{S}") == output.count("\n")

    def form(found):
        return parse_line(found[1])[0].form

    text = re.sub(r"\{((?:\\.|[^\\{}])+)\}", form, output.replace(" {S}\n", " "))
    assert text.split() == MARKUP.split()


def test_html_is_self_contained_and_keeps_text_as_text(tag):
    page = html.fromstring(tag(TEXT + MARKUP, "--to", "html"))
    assert not page.xpath("//script | //*[@src]")
    assert page.find(".//section").text_content() == TEXT + MARKUP
    (place,) = page.xpath("//span[contains(@class, 'LOC')][@data-lemma='Novi Sad']")
    last = place.find_class("w")[-1]
    assert (last.text, last.get("tabindex")) == ("Sadu", "0")
    assert last.get("data-tag") == "Noun proper masculine singular locative"


@pytest.mark.parametrize("to", ["conllu", "units", "jsonl", "html"])
def test_render_gives_one_document_of_shared_batches(tagger, to):
    one, two = Block(TEXT + "\n"), Block("Živi u Novom Sadu.")
    parts = [(tagger.tag([Block("Pre."), one]), range(1, 2)), (tagger.tag([two, Block("Posle.")]), range(1))]
    rendered = formats.render(parts, to, offsets=True)
    assert rendered == formats.render([(tagger.tag([one, two]), range(2))], to, offsets=True)
    assert "Sadu" in rendered
