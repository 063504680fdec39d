import os
import subprocess
import sys
from pathlib import Path

import pytest

import hybridtag
from hybridtag.errors import InputError

EXAMPLES = Path(__file__).parents[2] / "examples"
GRAPH = '#Unigraph\n#\n4\n"<E>" 0 0 1 2 \n"" 0 0 0 \n"zorb" 0 0 1 3 \n"<E>/,.INT" 0 0 1 1 \n'
EXTRAS = ["pynini", "pywrapfst", "torch", "google.protobuf", "gensim", "wordfreq", "spacy", "distributed"]


@pytest.fixture
def save(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return save


def units(doc):
    return [(span.text, span.type, span.lemma) for span in doc.entities + doc.compounds]


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("mine.dic", "Zorblaksu,Zorblaks.N+NProp+Top:ms7q"),
        ("mine.dic", "Зорблаксу,Зорблакс.N+NProp+Top:ms7q"),
        ("mine.delas", "Zorblaks,Nm+NProp+Top"),
    ],
)
def test_a_new_name_gets_its_tag_lemma_and_type(save, name, line):
    tagger = hybridtag.load(lexicons=[save(name, line)])
    for text, lemma in [("Radi u Zorblaksu.", "Zorblaks"), ("РАДИ У ЗОРБЛАКСУ.", "Зорблакс")]:
        doc = tagger(text)
        assert (doc.tokens[2].lemma, doc.tokens[2].msd, doc.tokens[2].lemma_known) == (lemma, "Npmsl", True)
        assert units(doc) == [(text[7:-1], "LOC", lemma)]


@pytest.mark.parametrize(
    ("name", "line", "text", "expected"),
    [
        ("a.dic", "šmrklju,šmrkljati.V:Pzp", "Sedi u šmrklju.", ("šmrkljati", "Vmr3p")),
        ("a.tsv", "zorbovima\tzorb\tRgp", "Sedi sa zorbovima.", ("zorb", "Rgp")),
        ("a.dic", "zorbom,zorbica.ADV", "Sedi sa zorbom.", ("zorbica", "Rgp")),
        # Our own word: an ordinary entry is only evidence, a low one is ignored, and a high one replaces ours.
        ("a.dic", "kući,kućiti.V:Pzp", "Sedi u kući.", ("kuća", "Ncfsl")),
        ("a+.dic", "kući,dom.N:fs7q", "Sedi u kući.", ("kuća", "Ncfsl")),
        ("a-.dic", "kući,kućiti.V:Pzp", "Sedi u kući.", ("kućiti", "Vmr3p")),
        ("a-.dic", "kući,dom.N:fs7q", "Sedi u kući.", ("dom", "Ncfsl")),
    ],
)
def test_priorities(save, name, line, text, expected):
    token = hybridtag.load(lexicons=save(name, line))(text).tokens[2]
    assert (token.lemma, token.msd) == expected


def test_compounds_and_names_of_several_words(sr, save):
    lines = [
        "zelenog češlja,zeleni češalj.N+Comp:ms2q",
        "Tihoj luci,Tiha luka.N+NProp+Org:fs7q",
        "Kvrzu,Kvrz.N+NProp+Top:ms7q",
        "Zorb,.N+NProp+Hum+Last:ms1v",
    ]
    tagger = hybridtag.load(lexicons=[save("a.dic", "\n".join(lines))])
    assert units(sr("Nema zelenog češlja.")) == []
    assert units(tagger("Nema zelenog češlja.")) == [("zelenog češlja", "N", "zeleni češalj")]
    assert units(tagger("Radi u Tihoj luci.")) == [("Tihoj luci", "ORG", "Tiha luka")]
    assert units(tagger("Brod je u tihoj luci.")) == []
    assert units(tagger("To je Milan Zorb.")) == [("Milan Zorb", "PER", "Milan Zorb")]
    court = ("Osnovnom sudu u Kvrzu", "ORG", "Osnovni sud u Kvrzu")
    assert units(tagger("Tužba je predata Osnovnom sudu u Kvrzu.")) == [court]


def test_an_unused_dictionary_and_grammar_change_nothing(sr, texts, annotation):
    tagger = hybridtag.load(lexicons=[EXAMPLES / "mine.dic"], grammars=[EXAMPLES / "drugs.grammar"])
    assert list(map(annotation, tagger.pipe(texts))) == list(map(annotation, sr.pipe(texts)))


def test_grammars_add_their_own_types_as_one_cascade(save):
    first = save("a.grammar", "stage roads = [ROUTE.bus linija [number <NB>] za <N+Top>]")
    second = save("b.grammar", "stage stops = [STOP stanica @ROUTE]")
    doc = hybridtag.load(grammars=[first, second])("Kasni linija 7 za Novi Sad. Tu je stanica linija 8 za Niš.")
    assert [(e.text, e.type, e.subtype) for e in doc.entities] == [
        ("linija 7 za Novi Sad", "ROUTE", "bus"),
        ("stanica linija 8 za Niš", "STOP", None),
    ]
    assert [child.type for child in doc.entities[0].children] == ["number", "LOC"]
    assert "NER=B-ROUTE" in doc.to_conllu()


def test_a_dictionary_graph_is_refused_with_a_remedy_that_works(run, save, tmp_path):
    graph = save("cries.grf", GRAPH)
    for path in (graph, tmp_path):
        with pytest.raises(InputError, match=r"cries\.grf: .*locate"):
            hybridtag.load(lexicons=[path])
    rows = run("locate", graph, "--to", "tsv", stdin="Vidi zorb.").stdout.splitlines()[1:]
    entries = save("cries.dic", "\n".join(row.split("\t")[3] for row in rows))
    assert hybridtag.load(lexicons=[entries])("Vidi zorb.").tokens[1].msd == "I"


def test_a_plain_install_tags_with_dictionaries_and_compiled_grammars(run, save, tmp_path):
    def plain(*arguments):
        command = [sys.executable, "-m", "hybridtag", "tag", "--to", "units", *arguments]
        text = "U Zorblaksu nema kvantnog češlja ni vitamin C."
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.run(command, input=text, capture_output=True, encoding="utf-8", env=environment)

    assert run("build-lex", EXAMPLES / "drugs.grammar", "-o", tmp_path / "drugs.lex").exit_code == 0
    for module in EXTRAS:
        save(f"{module}.py", "raise ImportError")
    result = plain("--lexicon", EXAMPLES / "mine.dic", "--grammar", tmp_path / "drugs.lex")
    assert {"Zorblaksu/LOC", "kvantnog_češlja/N", "vitamin_C/DRUG"} <= set(result.stdout.split()), result.stderr
    result = plain("--grammar", EXAMPLES / "drugs.grammar")
    assert result.returncode == 1 and "'build' extra" in result.stderr and "Traceback" not in result.stderr
