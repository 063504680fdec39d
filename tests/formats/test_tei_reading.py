"""What a TEI file's markup says: word boundaries, names, languages and metadata."""

import json
import re

import pytest
from lxml import etree

from hybridtag.core import files

NS = "http://www.tei-c.org/ns/1.0"


def tei(body, lang="sr", header=""):
    return f'<TEI xmlns="{NS}" xml:lang="{lang}">{header}<text><body>{body}</body></text></TEI>'


@pytest.fixture
def convert(run, tmp_path):
    def convert(content, *options, name="in.xml"):
        (tmp_path / name).write_text(content, "utf-8")
        result = run("tag", tmp_path / name, *options)
        assert result.exit_code == 0, result.stderr
        return result.stdout

    return convert


@pytest.fixture
def read(convert):
    return lambda xml, *options: json.loads(convert(xml, "--to", "jsonl", *options))


@pytest.fixture
def outline(convert):
    """A tagged body, with no attributes but `part`."""

    def outline(body, *options):
        inner = re.search("(?s)<body>(.*)</body>", convert(tei(body), *options))[1]
        return re.sub(r' (?!part)[\w:]+="[^"]*"', "", inner)

    return outline


def test_a_row_of_words_is_read_alike_wherever_the_file_is_cut_into_chunks(convert, monkeypatch):
    row = '<w>Ivo</w> <w lemma="x" n="1">A&amp;B</w><pc>,</pc>\n<w/><w>do<hi>la</hi>zi</w> i <w join="right">Ni</w> '
    xml = tei(f"<p><s>{row * 3}<w>š</w></s></p>")
    whole = convert(xml)
    assert whole.count("<w ") == 16
    for size in (1, 7):
        monkeypatch.setattr(files, "_CHUNK_BYTES", size)
        assert convert(xml) == whole


def tokens(document, key="text"):
    return [token[key] for sentence in document["sentences"] for token in sentence["tokens"]]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "<p>u <orgName>NATO</orgName>-u</p>",
            '<p><s><w>u</w> <orgName><w part="I">NATO</w></orgName><w part="F">-u</w></s></p>',
        ),
        (
            "<p>Ne mogu <stage>(plače)</stage> više.</p>",
            '<p><s part="I"><w>Ne</w> <w>mogu</w></s> <stage><s><pc>(</pc><w>plače</w><pc>)</pc></s></stage> '
            '<s part="F"><w>više</w><pc>.</pc></s></p>',
        ),
        (
            "<p>Vidi <bibl>priče</bibl>.</p>",
            '<p><s part="I"><w>Vidi</w></s> <bibl><s part="M"><w>priče</w></s></bibl><s part="F"><pc>.</pc></s></p>',
        ),
        ("<p>broj <idno>ab 123</idno></p>", "<p><s><w>broj</w> <idno>ab 123</idno></s></p>"),
        ("<p>ko<g>ž</g>a <c>i</c></p>", "<p><s><w>ko<g>ž</g>a</w> <w><c>i</c></w></s></p>"),
        (
            "<lg><l>Pas tiho</l><l>Spava.</l></lg>",
            '<lg><l><s part="I"><w>Pas</w> <w>tiho</w></s></l><l><s part="F"><w>Spava</w><pc>.</pc></s></l></lg>',
        ),
        (
            "<p><persName>Ivo</persName> spava</p>",
            "<p><s><persName><w>Ivo</w></persName> <w>spava</w></s></p>",
        ),
        ("<zone><line>pas <hi>spava</hi></line></zone>", "<zone><line><w>pas</w> <hi><w>spava</w></hi></line></zone>"),
    ],
)
def test_our_elements_stand_where_tei_allows_them(outline, body, expected):
    assert outline(body) == expected


@pytest.mark.parametrize(
    ("body", "text", "words"),
    [
        ("<p><bibl>Priče</bibl><bibl>Treća</bibl></p>", "Priče Treća", 2),
        ("<listBibl><bibl>Priče</bibl><bibl>treća</bibl></listBibl>", "Priče\n\ntreća", 2),
        ("<p>Крај<ref>2</ref></p>", "Крај 2", 2),
        ("<p><forename>Ivo</forename><surname>Andrić</surname>ev</p>", "Ivo Andrićev", 2),
        ("<p>(<q>ne<emph>mo</emph>guće</q>)</p>", "(nemoguće)", 3),
        ('<p>про<pc force="weak">-</pc><lb break="no"/>говори</p>', "проговори", 1),
        ('<p>pro-<lb break="no"/></p>', "pro-", 2),
        ('<p><w join="right">Da</w>\n<pc>,</pc></p>', "Da,", 2),
        ('<p><w>Da</w>\n<pc join="left">,</pc> <w>da</w></p>', "Da, da", 3),
        ("<p>(<choice>\n <sic>psa</sic>\n <corr>pas</corr>\n</choice>)</p>", "(pas)", 3),
        ("<p>p<subst> <del>e</del> <add>a</add> </subst>s</p>", "pas", 1),
        ("<p><choice><seg>pas</seg><seg>pes</seg></choice></p>", "pas", 1),
        ("<p>Kratak red\nDrugi red</p>", "Kratak red Drugi red", 4),
    ],
)
def test_words_neither_fuse_nor_part(read, body, text, words):
    document = read(tei(body))
    assert (document["text"].strip(), len(tokens(document))) == (text, words)


@pytest.mark.parametrize("broken", ["Za-<lb/>grebu", "Za-\n   grebu", "Za-\n<lb/>grebu", "<hi>u Za-</hi><lb/>grebu"])
def test_a_word_broken_at_a_line_s_end_is_one_word(convert, read, broken):
    xml = tei(f"<p>Živi u {broken}.</p>")
    assert tokens(read(xml), "lemma")[-2] == "Zagreb"
    assert convert(output := convert(xml)) == output


def test_an_editor_s_names_are_the_entities(convert, read):
    body = (
        '<p>Tamo je <persName><forename>Vuk</forename></persName> video <name type="place">Lipu</name>, '
        '<rs type="org">zadrugu</rs>, <rs>psa</rs> i Novi Sad <date>5. maja</date>.</p>'
    )
    document = read(tei(body))
    assert [(each["text"], each["type"]) for each in document["entities"]] == [
        *[("Vuk", "PER"), ("Lipu", "LOC"), ("zadrugu", "ORG"), ("Novi Sad", "LOC"), ("5. maja", "TIME")]
    ]
    assert tokens(document, "upos")[2] == "PROPN"
    assert etree.fromstring(convert(tei(body)).encode()).xpath("//*[@resp='#hybridtag']/@n") == ["Novi Sad"]


def test_declared_languages_choose_the_model(read):
    document = read(tei("<p>Včeraj sem bil doma.</p>", "sl"))
    assert (document["lang"], tokens(document, "lemma")[1]) == ("sl", "biti")
    body = '<p>Pas spava</p><div xml:lang="sl"><p>sem bil</p><p xml:lang="fr">Il faut</p></div><p>Pas spava</p>'
    document = read(tei(body, "sr-Latn"))
    assert document["lang"] == "sr-Latn"
    assert document["text"].split() == tokens(document)
    assert [msd[:2] for msd in tokens(document, "msd")] == ["Nc", "Vm", "Va", "Va", "Xf", "Xf", "Nc", "Vm"]


@pytest.mark.parametrize(
    ("phrase", "is_foreign"),
    [
        ("<foreign>dobar dan</foreign>", True),
        ('<hi xml:lang="en">dobar <hi>dan</hi></hi>', True),
        ('<q xml:lang="sl">dobar dan</q>', True),
        ('<w xml:lang="de">dobar</w> <w xml:lang="de">dan</w>', True),
        ('<foreign xml:lang="hr">dobar dan</foreign>', False),
        ('<hi xml:lang="sr-Cyrl">dobar dan</hi>', False),
    ],
)
def test_foreign_words(read, phrase, is_foreign):
    found = [msd == "Xf" for msd in tokens(read(tei(f"<p>Kaže {phrase} svima.</p>")), "msd")]
    assert found == [False, is_foreign, is_foreign, False, False]


def test_skipped_elements_stay_untagged(outline):
    body = "<head>Prvi deo</head><p>Pas<note>Mali <hi>pas</hi></note>, <q>da</q> spava</p>"
    assert outline(body, "--skip", "head", "--skip", "note", "--skip", "q") == (
        "<head>Prvi deo</head><p><s><w>Pas</w><note>Mali <hi>pas</hi></note><pc>,</pc> <q>da</q> <w>spava</w></s></p>"
    )


def test_the_header_gives_the_metadata(read):
    header = """<teiHeader><fileDesc><titleStmt><title>Na Drini
        <hi>ćuprija</hi></title><title xml:lang="en">The Bridge</title>
        <author><forename>Ivo</forename><surname>Andrić</surname></author><author>Drugi</author></titleStmt>
        <publicationStmt><date>2020</date></publicationStmt>
        <sourceDesc><bibl><title>Dela</title><date when="1945-03">marta 1945.</date></bibl></sourceDesc>
        </fileDesc></teiHeader>"""
    document = read(tei("<p>Da.</p>", header=header))
    found = [document[key] for key in ("title", "author", "date", "source")]
    assert found == ["Na Drini ćuprija", "Ivo Andrić; Drugi", "1945-03", "Dela"]


def test_metadata_survives_a_round_trip(convert):
    records = [
        {"id": "1 <a>", "lang": "sr-Latn", "title": "A & B", "author": "Ivo", "date": "juče", "source": "Blic"},
        {"id": "b", "lang": "slv_Latn", "title": " two\nlines ", "url": "", 'a "b"': "]]>", "year": "1990"},
        {"id": "b", "lang": "hr", "publisher": "Znanje", "url": "a?b&c", "licence": "CC0"},
    ]
    lines = "\n".join(json.dumps({**each, "text": "Da."}) for each in records)
    xml = convert(lines, "--to", "tei", name="in.jsonl")
    for given in (xml, convert(xml)):
        back = [json.loads(line) for line in convert(given, "--to", "jsonl").splitlines()]
        assert [{key: value for key, value in each.items() if isinstance(value, str)} for each in back] == [
            {**each, "text": "Da.\n\n"} for each in records
        ]


def test_a_text_keeps_its_metadata_after_a_huge_corpus_header(convert):
    header = "<teiHeader><fileDesc><titleStmt><title>Prvi</title></titleStmt></fileDesc></teiHeader>"
    people = f"<p>{'ime ' * 1000}</p>" * 600
    corpus = f'<teiCorpus xmlns="{NS}"><teiHeader>{people}</teiHeader>{tei("<p>Da.</p>", "hr", header)}</teiCorpus>'
    document = json.loads(convert(corpus, "--to", "jsonl").splitlines()[-1])
    assert (document["title"], document["lang"], tokens(document)) == ("Prvi", "hr", ["Da", "."])
