import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

NS = "http://www.tei-c.org/ns/1.0"
HEADER = "<teiHeader><fileDesc><titleStmt><title>Novi Sad</title></titleStmt></fileDesc><revisionDesc/></teiHeader>"


def tei(body):
    return f'<TEI xmlns="{NS}">{HEADER}<text><body>{body}</body></text></TEI>'


def parse(xml):
    return etree.fromstring(xml.encode() if isinstance(xml, str) else xml)


def canonical(root):
    return etree.tostring(root.getroottree(), method="c14n")


def without_ours(output):
    root = parse(output)
    etree.strip_elements(root, "{*}appInfo", with_tail=False)
    for element in root.xpath("//*[@resp='#hybridtag'] | //*[local-name()='encodingDesc'][not(node())]"):
        element.tag = "ours"
    etree.strip_tags(root, "ours", "{*}s", "{*}w", "{*}pc")
    return canonical(root)


@pytest.fixture(scope="session")
def annotate(tag):
    """A body's sentences and words, without attributes other than `part`. The round trip is checked on the way."""

    def annotate(body, tokenised=False):
        output = tag(tei(body), name="in.xml")
        assert tokenised or without_ours(output) == canonical(parse(tei(body)))
        inner = output[output.index("<body>") + 6 : output.index("</body>")]
        inner = re.sub(r' (?:lemma|pos|msd|ana)="[^"]*"', "", inner)
        return re.sub(r"</?(?:name|rs|phr)\b[^>]*>", "", inner)

    return annotate


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            '<p>у <hi>Бео</hi>град<pb n="2"/>.</p>',
            '<p><s><w>у</w> <w><hi>Бео</hi>град</w><pb n="2"/><pc>.</pc></s></p>',
        ),
        (
            "<p><hi>u Beo</hi>grad</p>",
            '<p><s><hi><w>u</w> <w part="I">Beo</w></hi><w part="F">grad</w></s></p>',
        ),
        (
            "<p>Pas <hi>spava. Ona</hi> radi</p>",
            '<p><s part="I"><w>Pas</w></s> <hi><s part="F"><w>spava</w><pc>.</pc></s> '
            '<s part="I"><w>Ona</w></s></hi> <s part="F"><w>radi</w></s></p>',
        ),
        (
            "<p>Pas<note>Mali. </note> spava</p>",
            "<p><s><w>Pas</w><note><s><w>Mali</w><pc>.</pc></s> </note> <w>spava</w></s></p>",
        ),
        ("<p>pas\n\n<pb/>\n\nspava</p>", "<p><s><w>pas</w>\n\n<pb/>\n\n<w>spava</w></s></p>"),
        ("<p>pas<lb/>spava</p>", "<p><s><w>pas</w><lb/><w>spava</w></s></p>"),
        ('<p>spa-\n <lb break="no"/> va</p>', '<p><s><w>spa-\n <lb break="no"/> va</w></s></p>'),
        ("<p>spa<!-- x --><?y z?>va</p>", "<p><s><w>spa<!-- x --><?y z?>va</w></s></p>"),
        (
            "<p><choice><sic>Psa</sic><corr>Pas</corr></choice> spava</p>",
            "<p><s><choice><sic>Psa</sic><corr><w>Pas</w></corr></choice> <w>spava</w></s></p>",
        ),
        ("<p>pas <fw>Strana 5.</fw>spava</p>", "<p><s><w>pas</w> <fw>Strana 5.</fw><w>spava</w></s></p>"),
        ("<head>Pas</head><l>spava</l>", "<head><s><w>Pas</w></s></head><l><s><w>spava</w></s></l>"),
        (
            "<seg>da.</seg><seg>Ne.</seg>",
            "<seg><s><w>da</w><pc>.</pc></s></seg><seg><s><w>Ne</w><pc>.</pc></s></seg>",
        ),
    ],
)
def test_markup_and_our_elements_nest(annotate, body, expected):
    assert annotate(body) == expected


def test_words_and_entities_are_read_through_markup(tag):
    body = "<p>Živi u <hi>No</hi>vom<note>Vidi dalje.</note> <pb/>Sadu.</p><seg>(Novi Sad), da.</seg><seg>Ne.</seg>"
    output = tag(tei(body), name="in.xml")
    assert without_ours(output) == canonical(parse(tei(body)))
    names = parse(output).findall(".//{*}name[@n='Novi Sad']")
    assert [name.get("type") for name in names] == ["LOC", "LOC"]
    word = names[0].find("{*}w")
    assert ("".join(word.itertext()), word.get("pos"), word.get("msd")[0]) == ("Novom", "ADJ", "A")


def test_given_words_and_sentences_are_kept(tag, annotate):
    body = '<p><s n="1"><w xml:id="w1" lemma="x" msd="y">Pas</w><pc>.</pc> <w>Ona radi</w></s></p>'
    assert annotate(body, tokenised=True) == body.replace(' lemma="x" msd="y"', "")
    assert parse(tag(tei(body), name="in.xml")).find(".//{*}w").get("lemma").lower() == "pas"
    assert annotate("<p><w>a-b</w>, da</p>", tokenised=True) == "<p><s><w>a-b</w><pc>,</pc> <w>da</w></s></p>"
    assert annotate("<s>Da. Ne</s>", tokenised=True) == "<s><w>Da</w><pc>.</pc> <w>Ne</w></s>"


def test_the_header_only_gains_app_info(tag, tagger):
    header = parse(tag(tei("<p>Da.</p>"), name="in.xml"))[0]
    assert [etree.QName(child).localname for child in header] == ["fileDesc", "encodingDesc", "revisionDesc"]
    assert header.findtext(".//{*}title") == "Novi Sad"
    assert header.findtext(".//{*}application/{*}label").endswith(f"model {tagger.name}")


def test_a_corpus_holds_several_documents(tag):
    corpus = f'<teiCorpus xmlns="{NS}">{HEADER}{tei("<p>Da.</p>")}\n{tei("<p>Ne.</p>")}</teiCorpus><!-- end -->'
    output = tag(corpus, name="in.xml")
    assert without_ours(output) == canonical(parse(corpus))
    assert output.count("<appInfo") == 1
    assert re.findall("# newdoc id = (.*)", tag(corpus, "--to", "conllu", name="in.xml")) == ["in.1", "in.2"]
    made = parse(tag('{"text": "Da."}\n{"text": "Ne."}', "--to", "tei", name="in.jsonl"))
    assert [etree.QName(child).localname for child in made] == ["teiHeader", "TEI", "TEI"]


def test_prefixes_entities_and_encodings(tag):
    xml = (
        '<?xml version="1.0" encoding="windows-1250"?><!-- a --><!DOCTYPE t:TEI [<!ENTITY grad "Čačak">]>'
        f'<t:TEI xmlns:t="{NS}" xmlns:m="urn:m"><t:text><t:p m:a="x &amp; &lt;&#10;&grad;" xml:lang="sr">'
        "&grad; &amp; <![CDATA[<b>]]>&#13;<m:math>x</m:math></t:p></t:text></t:TEI>"
    ).encode("cp1250")
    output = tag(xml, name="in.xml")
    assert without_ours(output) == canonical(parse(xml))
    assert parse(output).findtext(f".//{{{NS}}}w") == "Čačak"
    declared = '<!DOCTYPE TEI [\n<!ENTITY a "b">\n]>\n'
    assert declared in tag(declared + tei("<p>&a;</p>"), name="in.xml")
    plain = tei("<p>Čačak</p>")
    assert tag(plain.encode("utf-16"), name="in.xml") == tag(plain, name="in.xml")
    assert tag(plain.encode("cp1250"), "--encoding", "windows-1250", name="in.xml") == tag(plain, name="in.xml")


def test_other_files_are_never_loaded(tag, tmp_path):
    (tmp_path / "other.txt").write_text("tajna")
    (tmp_path / "other.dtd").write_text('<!ENTITY x "tajna">')
    for doctype in (f'[<!ENTITY x SYSTEM "{tmp_path}/other.txt">]', f'SYSTEM "{tmp_path}/other.dtd"'):
        result = tag(f"<!DOCTYPE TEI {doctype}>{tei('<p>a &x; b</p>')}", name="in.xml", exit_code=1)
        assert result.stdout == ""
        assert "other files are never loaded" in result.stderr


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        (tei("<p>\n<hi>a</p>"), "in.xml:2: not well-formed XML"),
        (tei("<p>a</p>")[:-9], "in.xml:1: not well-formed XML"),
        (tei("<x:p>a</x:p>"), "not well-formed XML"),
        (tei("<hi>" * 1000 + "</hi>" * 1000), "nested more than 250 deep"),
        ('<html xmlns="http://www.w3.org/1999/xhtml"/>', "not TEI's"),
    ],
    ids=range(5),
)
def test_bad_files_are_refused(tag, xml, message):
    result = tag(xml, name="in.xml", exit_code=1)
    assert message in result.stderr
    assert result.stdout == ""


def test_an_endless_paragraph_round_trips(tag):
    xml = tei(f"<p>{'Živi u <hi>Novom</hi> Sadu, ' * 200}<q>{'dugačkarečenica bez kraja ' * 18_000}</q></p>")
    output = tag(xml, name="in.xml")
    assert without_ours(output) == canonical(parse(xml))
    assert output.count(">dugačkarečenica</w>") == 18_000


def test_text_becomes_paragraphs(tag):
    text = "Pas <b> & spava.\n\nOna\nradi."
    root = parse(tag(text, "--to", "tei"))
    assert ["".join(p.itertext()) for p in root.findall(".//{*}body/{*}p")] == text.split("\n\n")
    assert root.find(".//{*}appInfo") is not None


TEXTS = st.sampled_from(["Novi", " Sad", " ", "u ", ". Ona", "grad", ", ", "5. maja ", "&amp;", "<pb/>", "<lb/>"])
BODIES = st.recursive(
    st.lists(TEXTS, max_size=4).map("".join),
    lambda inner: (
        st.lists(inner, max_size=4).map("".join)
        | st.builds("<{0}>{1}</{0}>".format, st.sampled_from(["hi", "hi", "q", "seg", "note", "del", "l"]), inner)
    ),
    max_leaves=12,
)


@given(st.lists(BODIES, min_size=3, max_size=6).map("".join))
def test_any_markup_round_trips_with_every_word_tagged(tag, body):
    xml = tei(f"<p>{body}</p>")
    output = tag(xml, name="in.xml")
    assert without_ours(output) == canonical(parse(xml))
    loose = "//t:body//text()[normalize-space()][not(ancestor::t:del)][not(ancestor::t:s//t:w | ancestor::t:s//t:pc)]"
    untagged = "//t:body//text()[normalize-space()][not(ancestor::t:del | ancestor::t:w | ancestor::t:pc)]"
    assert parse(output).xpath(f"{loose} | {untagged}", namespaces={"t": NS}) == []
    assert without_ours(tag(output, name="in.xml")) == canonical(parse(xml))


def test_tagging_again_changes_nothing(tag):
    output = tag(tei("<p>Živi u <hi>Novom</hi> Sadu<note>Od 5. maja.</note>, <hi>u Beo</hi>gradu.</p>"), name="in.xml")
    assert tag(output, name="in.xml") == output


def test_published_novels_round_trip(tag, shared):
    novels = sorted((shared / "data" / "tei").glob("*.xml"))
    assert novels
    for novel in novels:
        output = tag(novel.read_bytes(), name="in.xml")
        assert without_ours(output) == canonical(parse(novel.read_bytes()))
        assert output.count("<w ") > 8000


SPLIT_NAMES = "<p>" + "<hi>Živi u Novom</hi> Sadu, a <hi>ne u Novom</hi> Sadu. " * 900 + "</p>"


def test_the_parts_of_a_name_point_to_each_other(tag):
    root = parse(tag(tei(SPLIT_NAMES * 3), name="in.xml"))
    assert {etree.QName(element).localname for element in root.xpath("//*[@part]")} <= {"s", "phr", "w", "pc"}
    ids = root.xpath("//@xml:id")
    assert len(ids) == len(set(ids))
    by_pointer = {f"#{each}": each.getparent() for each in ids}
    firsts = root.xpath("//*[@next][@n='Novi Sad']")
    assert len(firsts) > 5000
    for first in firsts:
        second = by_pointer[first.get("next")]
        assert by_pointer[second.get("prev")] is first
        assert (first.xpath("string()"), second.xpath("string()"), second.get("next")) == ("Novom", "Sadu", None)


def test_split_names_can_be_tagged_again_with_either_kind_of_link(tag):
    output = tag(tei("<p><hi>Živi u Novom</hi> Sadu.</p>"), name="in.xml")
    with_part = re.sub(r'xml:id="\S*" prev="\S*"', 'part="F"', re.sub(r'xml:id="\S*" next="\S*"', 'part="I"', output))
    assert '<name part="I"' in with_part and '<name part="F"' in with_part
    assert tag(output, name="in.xml") == tag(with_part, name="in.xml") == output


def test_a_block_never_ends_inside_a_given_word(tag):
    output = tag(tei(f"<div>{'Pas spava. ' * 2000}<p><w><pb/>Sada</w></p></div>"), name="in.xml")
    assert parse(output).findall(".//{*}w")[-1].attrib["lemma"].lower() == "sada"
