"""Trees and standard spellings in every output. They are set here, so that no model's choices matter."""

import json
import pickle

import conllu
import pytest
from lxml import etree, html

from hybridtag.formats.arcs import drawn

NORMS = {"ces": "ćeš", "Zivi": "Živi"}  # those in TEXT
TEXT = "Zivi u Novom Sadu. Kad ces doći?\n"
HEADS, DEPRELS = [0, 1, 2, 3, 4, 0, 1, 2, 3], ["root", *["flat:name"] * 4, "root", *["flat:name"] * 3]
FLAGS = ("--parse", "--normalise")
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"


@pytest.fixture
def write(both, run, tmp_path):
    def write(content, *options, name="in.txt"):
        (tmp_path / name).write_bytes(content.encode())
        result = run("tag", tmp_path / name, *FLAGS, *options)
        assert result.exit_code == 0, result.stderr
        return result.stdout_bytes.decode()

    return write


def test_conllu(write):
    words = [word for sentence in conllu.parse(write(TEXT)) for word in sentence]
    assert [(word["head"], word["deprel"]) for word in words] == list(zip(HEADS, DEPRELS, strict=True))
    assert [word["misc"].get("CorrectForm") for word in words] == [NORMS.get(word["form"]) for word in words]


def test_the_input_s_trees_and_spellings_are_replaced(write):
    rows = [
        "1 Kad _ _ _ _ 2 advmod 1.1:advmod CorrectForm=Kada|A=b",
        "1.1 _ _ _ _ _ _ _ 0:root _",
        "2 ces _ _ _ _ 0 root _ _",
    ]
    output = write("\n".join(rows).replace(" ", "\t") + "\n\n", name="in.conllu")
    assert [line.split("\t")[6:] for line in output.splitlines() if "\t" in line] == [
        ["0", "root", "_", "NER=O|A=b"],
        ["1", "flat:name", "_", "NER=O|CorrectForm=ćeš"],
    ]


def test_vertical_and_jsonl(write):
    rows = [line.split("\t") for line in write(TEXT, "--to", "vertical", "--offsets").splitlines() if "\t" in line]
    assert [row[9:] for row in rows] == [
        [NORMS.get(row[0], row[0]), str(h), d] for row, h, d in zip(rows, HEADS, DEPRELS, strict=True)
    ]
    tokens = [
        token for sentence in json.loads(write(TEXT, "--to", "jsonl"))["sentences"] for token in sentence["tokens"]
    ]
    assert [(token["head"], token["deprel"]) for token in tokens] == list(zip(HEADS, DEPRELS, strict=True))
    assert [token.get("norm") for token in tokens] == [NORMS.get(token["text"]) for token in tokens]
    assert max(map(len, write("č" * 3000, "--to", "vertical").encode().split(b"\n"))) < 4096


def test_the_api(both):
    together = list(both.pipe(["Pre toga.", TEXT]))[1]
    for doc in (both(TEXT), together, pickle.loads(pickle.dumps(together))):
        assert [token.deprel for token in doc] == DEPRELS
        assert (doc[0].head, doc[5].head, doc[6].head, doc[6].children, doc[4].children) == (
            None,
            None,
            doc[5],
            [doc[7]],
            [],
        )
        assert doc.entities[0][0].head is doc[1]
        assert [token.norm for token in doc] == [NORMS.get(token.text) for token in doc]
        assert doc.to_conllu() == both(TEXT).to_conllu()


def test_a_token_of_a_deep_tree_can_be_pickled(both):
    last = max(both("i " * 3000).sentences, key=len)[-1]
    assert pickle.loads(pickle.dumps(last)).head.head == last.head.head


def test_without_the_options_there_is_neither(tagger):
    token = tagger(TEXT)[1]
    assert (token.head, token.deprel, token.children, token.norm) == (None, None, [], None)


def links(xml):
    """Each link's head, dependent and relation. Ids are unique, or the parser would refuse."""
    root = etree.fromstring(xml.encode())
    named = {"#" + each.get(XML_ID, ""): each for each in root.iter("{*}s", "{*}w", "{*}pc")}
    found = [(*map(named.__getitem__, link.get("target").split()), link.get("ana")) for link in root.iter("{*}link")]
    return [("ROOT" if head.tag.endswith("s") else head.text, word.text, ana) for head, word, ana in found]


def test_tei_links_its_words(write):
    output = write(TEXT, "--to", "tei")
    assert links(output)[:2] == [("ROOT", "Zivi", "ud-syn:root"), ("Zivi", "u", "ud-syn:flat_name")]
    assert [each.getparent().tag[-2:] for each in etree.fromstring(output.encode()).iter("{*}linkGrp")] == ["}s"] * 2
    assert 'norm:ćeš"' in output
    assert write(output, name="in.xml") == output
    assert ' norm="ćeš"' in write(TEXT, "--tei-profile", "parlamint")
    corpus = "\n".join([json.dumps({"id": "a", "text": TEXT * 600})] * 7)
    assert len(links(write(corpus, "--to", "tei", name="in.jsonl"))) == 9 * 600 * 7


def test_tei_keeps_an_editor_s_ids_and_replaces_their_trees(write):
    tree = '<linkGrp type="UD-SYN"><link ana="old" target="#s1 #w1"/></linkGrp>'
    body = (
        f'<s xml:id="s1"><w xml:id="w1">Kad</w> <w>ćeš</w>{tree}</s> <s>U <orgName>NATO</orgName>-u <idno>7</idno></s>'
    )
    output = write(f"<TEI><text><body><p>{body}</p></body></text></TEI>", name="in.xml")
    assert [link[:2] for link in links(output)] == [("ROOT", "Kad"), ("Kad", "ćeš"), ("ROOT", "U"), ("U", "NATO")]
    assert 'target="#s1 #w1"' in output and "old" not in output
    assert write(output, name="in.xml") == output


def test_html_draws_each_tree_without_scripts(write):
    page = html.fromstring(write(TEXT + "<script> & ces", "--to", "html"))
    assert not page.xpath("//script")
    assert [each.text for each in page.find_class("deprel")][:9] == DEPRELS
    assert len(page.xpath("//svg")) == len(page.find_class("s"))
    assert page.xpath("//@data-norm") == ["Živi", "ćeš", "ćeš"]


def test_an_arc_passes_over_those_inside_it_and_a_long_sentence_stays_low():
    picture = html.fromstring(drawn("abcd", "XXXX", [4, 4, 4, 0], ["far", "mid", "near", "root"]))
    tops = [int(label.get("y")) for label in picture.find_class("deprel")]
    assert tops[3] < tops[0] < tops[1] < tops[2]
    count = 5000
    assert (
        int(html.fromstring(drawn("a" * count, "X" * count, [0] + [1] * (count - 1), "d" * count))[0].get("height"))
        < 500
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "\ufeff  Zivi \t kod\r\n\r\n\r\nkuci,\xa0neznam\x0c😀 ",
            "\ufeff  Živi \t kod\r\n\r\n\r\nkući,\xa0ne znam\x0c😀 ",
        ),
        ("Stiže Djor-\r\n  dje ku-\nci.", "Stiže Đor-\r\n  đe ku-\nći."),
        ("Kad ces?\r\n" * 12_000, "Kad ćeš?\r\n" * 12_000),
    ],
    ids=["spaces", "broken words", "batches"],
)
def test_text_changes_only_the_spelling(write, text, expected):
    assert write(text, "--to", "text") == expected


def test_documents_in_one_text_have_a_blank_line_between_them(write):
    assert write('{"text": "Kad ces?"}\n{"text": "Sad.\\n"}', "--to", "text", name="in.jsonl") == "Kad ćeš?\n\nSad.\n\n"


@pytest.mark.parametrize("name", ["a.conllu", "a.vert", "a.jsonl", "a.xml", "a.html", "a.csv", "b.txt"])
def test_repeating_the_command_needs_no_force(write, tmp_path, name):
    write(TEXT, "-o", tmp_path / name)
    write(TEXT, "-o", tmp_path / name)
    assert name != "b.txt" or (tmp_path / name).read_text("utf-8") == "Živi u Novom Sadu. Kad ćeš doći?\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [("gold.conllu", "# sent_id = 1\n1\tZivi\t_\t_\t_\t_\t0\troot\t_\tNER=O\n\n"), ("draft.txt", TEXT + "Sutra.\n")],
)
def test_a_treebank_or_another_text_is_not_replaced(both, run, tmp_path, name, content):
    (tmp_path / "a.txt").write_text(TEXT, "utf-8")
    (tmp_path / name).write_text(content, "utf-8")
    assert run("tag", *FLAGS, tmp_path / "a.txt", "-o", tmp_path / name).exit_code == 1
    assert (tmp_path / name).read_text("utf-8") == content


def test_spacy(both):
    spacy = pytest.importorskip("spacy")
    nlp = spacy.blank("sr")
    nlp.add_pipe("hybridtag", config={"parse": True, "normalise": True})
    _, doc, blank = nlp.pipe(["Pre toga.", " Zivi  u Nišu.\n\nKad ces?\n", " "])
    assert [(token.head.i, token.dep_) for token in doc if not token.is_space][:2] == [(1, "ROOT"), (1, "flat:name")]
    assert [(each.text.strip(), each.root.text) for each in doc.sents] == [
        ("Zivi  u Nišu.", "Zivi"),
        ("Kad ces?", "Kad"),
    ]
    assert (doc[1].norm_, doc.ents[0]._.base_form, len(blank)) == ("Živi", "Niš", 1)
