import pytest

from hybridtag.formats.corpus import Sentence, spans_of
from hybridtag.inflection.delas_syntax import parse_lemma
from hybridtag.languages import bundled_lexicon
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.store import Lexicon
from hybridtag.suggest.attestations import CorpusEvidence
from hybridtag.suggest.lemma_lists import bundled_lines, try_build
from hybridtag.suggest.long_names import long_names
from hybridtag.suggest.mining import Miner

pytest.importorskip("pynini")

# Each line is a document of `form/lemma/MSD/entity` words.
CORPUS = """
Zorbadžija/zorbadžija/Ncmsn zorbadžiju/zorbadžija/Ncmsay zorbadžije/zorbadžija/Ncmpn
glorbator/glorbator/Ncmsn glorbatora/glorbator/Ncmsay glorbatori/glorbator/Ncmpn
frumbator/frumbator/Ncmsan frumbatora/frumbator/Ncmsg frumbatori/frumbator/Ncmpn
zorbaju/zorbati/Vmr3p kuću/kuća/Ncfsa zorbam/zorbati/Vmr1s ga/on/Pp3msa zorban/zorbati/Appmsnn zorbao/zorbati/Vmp-sm
mleko/mleko/Ncnsn zvrlesak/zvrlesak/Ncmsn zvrleska/zvrlesak/Ncmsg
mlijeko/mlijeko/Ncnsn zvrlijesak/zvrlijesak/Ncmsn zvrlijeska/zvrlijesak/Ncmsg
Glorbomir/Glorbomir/Npmsn/B-PER Zorbić/Zorbić/Npmsn/I-PER Glorbomira/Glorbomir/Npmsg/B-PER Zorbića/Zorbić/Npmsg/I-PER
Glorbovac/Glorbovac/Npmsn/B-LOC Glorbovcu/Glorbovac/Npmsl/B-LOC
ZGZP/ZGZP/Npmsn/B-ORG ZGZP-a/ZGZP/Npmsg/B-ORG
Gradski/gradski/Agpmsny/B-ORG zavod/zavod/Ncmsn/I-ORG za/za/Sa/I-ORG puževe/puž/Ncmpa/I-ORG
Gradskom/gradski/Agpmsly/B-ORG zavodu/zavod/Ncmsl/I-ORG za/za/Sa/I-ORG puževe/puž/Ncmpa/I-ORG
mleko/mleko/Ncnsn premijer/premijer/Ncmsn premijera/premijer/Ncmsay
mlijeko/mlijeko/Ncnsn premijer/premijer/Ncmsn premijera/premijer/Ncmsay
"""


def sentence(line):
    forms, lemmas, msds, labels = map(list, zip(*([*w.split("/"), "O"][:4] for w in line.split()), strict=True))
    return Sentence(forms, lemmas, [], msds, [], [], spans_of(labels), starts_document=True)


@pytest.fixture(scope="module")
def evidence():
    counted = CorpusEvidence()
    counted.add(map(sentence, CORPUS.strip().splitlines() * 4), {"mleko": "Ek", "mlijeko": "Ijk"})
    return counted


@pytest.fixture(scope="module")
def dictionaries():
    return Dictionaries(Lexicon.open(bundled_lexicon("sr")), [], "hbs")


@pytest.fixture(scope="module")
def miner(evidence):
    return Miner("hbs", evidence, bundled_lines("hbs")[::5])


def test_tags_and_contexts_settle_the_lines(miner, dictionaries):
    lines = {each.line for each in miner.words(dictionaries)}
    assert lines == {
        "zorbadžija,Nma",
        "glorbator,Nm-anim",
        "frumbator,Nm",
        "ZGZP,Nacr+NProp+Org+Acr",
        "zorbati,Va-ipf",
        "zvrlesak,Nm-fleet+Ek",
        "zvrlijesak,Nm-fleet+Ijk",
        "Glorbomir,Nm-anim-sg+NProp+Hum+First",
        "Zorbić,Nm-anim+NProp+Hum+Last",
        "Glorbovac,Nm-fleet-sg+NProp+Top",
    }
    assert all(try_build(line, "hbs") for line in lines)


def test_the_cases_of_a_long_name_add_up(evidence, dictionaries):
    found = long_names("hbs", evidence, dictionaries)
    assert [(each.line, each.frequency) for each in found] == [("Gradski zavod za puževe,NC_ANX+NProp+Org", 8)]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("zorbadžija,Nf", [("class", "zorbadžija,Nma")]),
        ("zorbadžija,Nma", []),
        ("zorbati,Va-ipf-intr", [("class", "zorbati,Va-ipf")]),
        ("Glorbovcu,Nmv-sg+NProp+Top", [("form", "Glorbovac")]),
        ("premijer,Nm-anim+Ijk", [("dialect", "premijer,Nm-anim")]),
        ("zorbanost,Nfi", [("unattested", "")]),
    ],
)
def test_doubts(miner, line, expected):
    assert [(doubt.reason, doubt.better) for doubt in miner.doubts([parse_lemma(line)])] == expected


def test_the_command_mines_and_checks(run, tmp_path):
    corpus, mine = tmp_path / "corpus.conllu", tmp_path / "mine.delas"
    words = [word.split("/") for word in CORPUS.split("\n")[1].split()]
    rows = [f"{at}\t{form}\t{lemma}\t_\t{msd}\t_\t_\t_\t_\t_\n" for at, (form, lemma, msd) in enumerate(words, 1)]
    corpus.write_text(("".join(rows) + "\n") * 4, "utf-8")
    mine.write_text("zorbadžija,Nf\n", "utf-8")
    assert "\nzorbadžija,Nma / 12: " in run("suggest", "-l", "sr", "--tagged", corpus).stdout
    doubts = run("suggest", "-l", "sr", "--tagged", corpus, "--check", mine).stdout
    assert doubts == "/ Doubts\nzorbadžija,Nf / 12: class, zorbadžija,Nma\n"


def test_the_command_refuses_a_corpus_without_msds(run, tmp_path):
    corpus = tmp_path / "corpus.conllu"
    corpus.write_text("1\tkuća\tkuća\tNOUN\t_\t_\t_\t_\t_\t_\n", "utf-8")
    assert "no word with an MSD" in run("suggest", "-l", "sr", "--tagged", corpus).stderr
    assert "give -l" in run("suggest", "--tagged", corpus).stderr
