"""The script that prepares the data folder, on tiny model-written releases."""

import runpy
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from hybridtag.core.files import read_text
from hybridtag.formats.corpus import read_corpus
from hybridtag.training.recipe_reader import read_recipe

ROOT = Path(__file__).parents[2]
SCRIPT = runpy.run_path(str(ROOT / "scripts/prepare_data.py"))
PLUS = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC RELDI:NE\n"
NOVEL = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><p>Header</p></teiHeader><text><body><div>
<p>{} <hi>je</hi> do<pb n="2"/>šla<note><p>Note</p></note>
  kući.<!-- comment --></p><l>Stih<lb/>dva</l></div></body></text></TEI>"""


def sentence(text, *comments, misc="_", plus="", tree=False):
    """The first word gets `misc`, and the label `plus` in an eleventh column."""
    lines = [f"# {comment}" for comment in comments]
    for number, form in enumerate(text.split(), 1):
        cells = [str(number), form, form.lower(), "NOUN", "Ncfsn", "_", "_", "_", "_", misc if number == 1 else "_"]
        if tree:
            cells[6:8] = str(number - 1), "nmod" if number > 1 else "root"
        lines.append("\t".join(cells + ([plus if number == 1 else "O"] if plus else [])))
    return "\n".join(lines) + "\n\n"


def reldi(word):
    def one(text, *comments):
        return sentence(text, *comments, misc="CorrectForm=Ana", plus="B-deriv-per")

    return (
        PLUS
        + one(f"Anna {word} prvi", "newdoc id = a", "contained_in_datasets = corpus-train")
        + one(f"Anna {word} drugi").replace("2\t", "2-3\tjel" + "\t_" * 9 + "\n2\t", 1)
        + one("САД ЈЕ ЗИМА")
        + one(f"Anna {word} treći", "newdoc id = b", "contained_in_datasets = corpus-dev")
    )


def releases():
    files = {
        "UD_Serbian-SET/sr_set-ud-train.conllu": sentence("Niš slavi Božić", tree=True) + sentence("Sad je zima !"),
        "UD_Serbian-SET/sr_set-ud-dev.conllu": sentence("Pada kiša"),
        "UD_Serbian-SET/sr_set-ud-test.conllu": sentence("Sad je zima ."),
        "UNER_Serbian-SET/sr_set-ud-train.iob2": (
            "# sent_id = 1\n1\tNiš\tB-LOC\t-\t-\n2\tslavi\tO\t-\t-\n3\tBožić\tB-OTH\t-\t-\n"
        ),
        "UD_Croatian-SET/hr_set-ud-train.conllu": sentence("Puše bura", tree=True) + sentence("Anna piše treći"),
        "UD_Croatian-SET/hr_set-ud-dev.conllu": sentence("Sja sunce", tree=True),
        "hr500k/hr500k.conllup": reldi("piše"),
        "ReLDI-NormTagNER-sr/tweets.conllup": reldi("peva"),
        "ReLDI-NormTagNER-hr/tweets.conllup": reldi("pjeva"),
        "SrpELTeC-gold/SRP1_a.txt": "Sviće.\r\n\r\nДође Petar Ilić, kmet.",
        "SrpELTeC-gold/SRP1_a.ann": "T1\tPERS 13 23\tPetar Ilić\nT2\tPERS 13 18\tPetar\nT3\tROLE 25 29\tkmet\n",
        "SrpELTeC-gold/SRP18880_b.txt": "Ode Mara.",
        "SrpELTeC-gold/SRP18880_b.ann": "T1\tPERS 4 8\tMara\n",
        "SrpKor4Tagging/SrpKor4Tagging.txt": "Psi\tN\tNOUN\tpas\n.\tSENT\tPUNCT\t.\nLaju\tV\tVERB\tlajati\n",
        "SUK/SUK.CoNLL-U/ssj500k-syn.ud.conllu": sentence("Bled spi", misc="NER=B-LOC") + sentence("Sneg pada"),
        "SUK/SUK.CoNLL-U/ssj500k-tag.ud.conllu": sentence("Ptuj bedi"),
        "SUK/SUK.CoNLL-U/ssj500k-syn.jos.conllu": sentence("Bled spi"),
        "SUK/SUK.CoNLL-U/senticoref.ud.conllu": sentence("Kranj spi"),
        "UD_Slovenian-SSJ/sl_ssj-ud-train.conllu": sentence("Bled spi", tree=True),
        "UD_Slovenian-SSJ/sl_ssj-ud-dev.conllu": sentence("Sneg pada"),
        "UD_Slovenian-SST/sl_sst-ud-train.conllu": sentence("no ja", tree=True),
        "UD_Slovenian-SST/sl_sst-ud-dev.conllu": sentence("a res"),
        "Janes-Tag/janes-tag.ud.conllu": "".join(
            sentence(f"jst {n}", f"newdoc id = t{n}", misc="CorrectForm=jaz") for n in range(60)
        ),
        "ELTeC-srp/level1/SRP1.xml": NOVEL.format("Ana"),
        "ELTeC-srp/level2/SRP1.xml": NOVEL.format("Copy"),
        "ELTeC-srp/level1/SRP18880_b.xml": NOVEL.format("Mara"),
        "ELTeC-hrv/level1/HRV1.xml": NOVEL.format("Iva"),
        "ELTeC-slv/level1/SLV1.xml": NOVEL.format("Neža"),
        "SlovParl/a.xml": "<TEI><text><body><u><seg>Prvi.</seg><seg>Drugi.</seg></u></body></text></TEI>",
    }
    for dialect, word in (("ekavica", "rešava"), ("ijekavica", "rješava")):
        files[f"COMtext.SR/data/legal.{dialect}.conllu"] = "".join(
            sentence(f"Sud {word} {name}", f"newdoc id = {name}", misc="NER=B-COURT") for name in ("vA001", "vA004")
        )
    return files


def prepare(folder, files, *names):
    for name, text in files.items():
        (folder / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "in" / name).write_bytes(text.encode())
    return CliRunner().invoke(SCRIPT["main"], [str(folder / "in"), str(folder / "out"), *names], catch_exceptions=False)


@pytest.fixture(scope="module", params=["plain", "windows"])
def prepared(request, tmp_path_factory):
    folder, files = tmp_path_factory.mktemp("prepared"), releases()
    if request.param == "windows":
        files = {name: "\ufeff" + text.replace("\r", "").replace("\n", "\r\n") for name, text in files.items()}
    result = prepare(folder, files)
    assert result.exit_code == 0, result.output
    return folder / "out"


def read(data, name, split="train"):
    return [(" ".join(each.forms), each.entities) for each in read_corpus(data / f"corpora/{name}/{split}.conllu.gz")]


def test_every_file_of_the_bundled_recipes_is_made_or_is_silver_with_a_named_origin(prepared):
    sources = tomllib.loads(read_text(SCRIPT["SOURCES"]))
    silver = {f"silver/{each['name']}.conllu.xz" for each in sources["silver"] if each["origin"]}
    recipes = [read_recipe(ROOT / f"recipes/{family}.toml") for family in ("hbs", "sl")]
    assert silver == {each.train for recipe in recipes for each in recipe.silver}
    for name in {name for recipe in recipes for name in recipe.files(spelling=True)} - silver:
        assert read_text(prepared / name).strip()


def test_a_treebank_keeps_its_trees_and_loses_what_another_corpus_holds_out(prepared):
    (tree,) = read_corpus(prepared / "corpora/hr-trees/train.conllu.gz")
    assert (list(tree.forms), list(tree.heads), list(tree.deprels)) == (["Puše", "bura"], [0, 1], ["root", "nmod"])


def test_entities_arrive_and_held_out_sentences_leave(prepared):
    assert read(prepared, "sr-news") == [("Niš slavi Božić", [(0, 1, "LOC"), (2, 3, "MISC")])]
    assert read(prepared, "sr-news", "dev") == [("Pada kiša", None)]
    assert read(prepared, "hr-news") == [("Anna piše prvi", [(0, 1, "DERIV-PER")])]
    assert read(prepared, "hr-news-2") == [("Anna piše drugi", [(0, 1, "DERIV-PER")])]
    assert read(prepared, "sr-legal") == [("Sud rešava vA001", [(0, 1, "COURT")])]
    assert read(prepared, "sr-novels") == [
        ("Sviće .", []),
        ("Dođe Petar Ilić , kmet .", [(1, 3, "PER"), (4, 5, "ROLE")]),
    ]
    assert read(prepared, "sr-novels", "dev") == [("Ode Mara .", [(1, 2, "PER")])]
    assert read(prepared, "sl-news") == [("Bled spi", [(0, 1, "LOC")])]


def test_a_release_without_splits_is_dealt_out_whole(prepared):
    train, dev, test = (read(prepared, "sl-tweets", split) for split in ("train", "dev", "test"))
    assert sorted(text for text, _ in train + dev + test) == sorted(f"jst {n}" for n in range(60))
    assert len(train) > len(dev) + len(test)


def test_tables_and_raw_text(prepared):
    table = read_corpus(prepared / "corpora/sr-srpkor/train.conllu.gz")
    assert [(each.lemmas, each.upos) for each in table] == [(["pas", "."], ["NOUN", "PUNCT"]), (["lajati"], ["VERB"])]
    assert read_text(prepared / "raw/sr-novels.txt.xz") == "Ana je došla kući.\nStih dva\n\n"
    assert read_text(prepared / "raw/sl-parliament.txt.xz") == "Prvi. Drugi.\n\n"


@pytest.mark.parametrize(
    ("name", "files", "message"),
    [
        ("hr-news", {"other/a": ""}, "unpack the release here, from CLARIN.SI"),
        ("hr-news", {"hr500k/a-train.conllu": sentence("Pas laje")}, "not found here: dev, entities"),
        ("hr-news", {"hr500k/a.conllu": "1\tPas\tpas\n"}, "expected ten columns"),
        ("sr-novels", {"SrpELTeC-gold/a.txt": "Ode Mara", "SrpELTeC-gold/a.ann": "T1\tPERS 0 4\tMara"}, "do not fit"),
        (
            "hr-trees",
            {f"UD_Croatian-SET/{split}.conllu": sentence(split) for split in ("train", "dev")},
            "not found here: trees",
        ),
        ("hr-novels", {"ELTeC-hrv/level1/a.xml": "<TEI>"}, "a.xml"),
        ("fr-news", {"other/a": ""}, "not one of"),
    ],
)
def test_an_unexpected_release_is_explained(tmp_path, name, files, message):
    result = prepare(tmp_path, files, name)
    assert result.exit_code and message in result.output
    assert not [path for path in (tmp_path / "out").rglob("*") if path.is_file()]


def test_published_novels_give_their_text(shared):
    novels = sorted(shared.glob("data/tei/*.xml"))
    assert novels
    for path in novels:
        paragraphs = list(SCRIPT["read_tei"](path))
        assert len(paragraphs) > 50 and not any("ELTeC" in each for each in paragraphs)
