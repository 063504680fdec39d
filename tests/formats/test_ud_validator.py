"""UD's own validator accepts our CoNLL-U, trees aside."""

import gzip
import io
import json
from importlib.resources import files

import pytest
from udtools.validator import Validator

import hybridtag
from hybridtag.languages import FAMILY
from hybridtag.tagsets.msd import inventory
from hybridtag.tagsets.ud import permitted, to_ud, ud_needs_word

LANGUAGES = ("sr", "hr", "sl")
HARD = {
    "sr": "Da, nece doći, ssm tu i necuuu.\n\nBudi dobar, radiću za 5% ❤️ u Za-\ngrebu!",
    "hr": "Radiću sutra, a on bijaše i gledaše.\n\nDa, necuuu 👍🏽.",
    "sl": "Mi nejsmo blu tam.\n\nEn sam človek, čigar pes bou lajal. Sosed je spal.",
}


def faults(output, lang, folder):
    """The validator checks nothing else in a sentence without a tree, so each gets a flat one."""
    rows = [line.split("\t") for line in output.split("\n")]
    for row in rows:
        if row[0].isdigit():
            row[6:9] = ("0", "root", "_") if row[0] == "1" else ("1", "dep", "_")
    (folder / "flat.conllu").write_text("\n".join(map("\t".join, rows)), "utf-8")
    report = io.StringIO()
    Validator(lang=lang, output=report).validate_files([str(folder / "flat.conllu")])
    return [line for line in report.getvalue().split("\n") if line.startswith("[") and " SYNTAX " not in line]


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("name", ["news/dev.txt", "news/dev.conllu.gz", "tweets/dev.conllu.gz", "tweets/text"])
def test_the_dev_sets_are_valid(run, shared, tmp_path, lang, name):
    path = shared / f"data/corpora/{lang}-{name}"
    if path.name == "text":
        lines = gzip.decompress(path.with_name("dev.conllu.gz").read_bytes()).decode().split("\n")
        path = tmp_path / "tweets.txt"
        path.write_text("\n\n".join(line[9:] for line in lines if line.startswith("# text = ")), "utf-8")
    output = run("tag", "-l", lang, path).stdout
    assert output.count("\tNER=") > 4000
    assert faults(output, lang, tmp_path) == []


@pytest.mark.parametrize("lang", LANGUAGES)
def test_rare_forms_are_valid(run, tmp_path, lang):
    output = run("tag", "-l", lang, stdin=HARD[lang]).stdout
    assert faults(output, lang, tmp_path) == []
    assert "aux-lemma" in faults(output.replace("\tbiti\t", "\tx\t").replace("\tht", "\tx"), lang, tmp_path)[0]


def test_spacing_keys_are_made_to_agree_with_the_text(tag, tmp_path):
    rows = [
        ("1-2\tJel", "_"),
        ("1\tJe", "SpaceAfter=No"),
        ("2\tli", "A=b|SpaceAfter=No"),
        ("3\ttu", "_"),
        ("4\t?", "_"),
    ]
    words = "".join(row + "\t_" * 7 + f"\t{misc}\n" for row, misc in rows)
    plain = "1\tDa" + "\t_" * 8 + "\n2\t." + "\t_" * 8 + "\n"
    output = tag(f"# text = Jel tu?\n{words}\n{words}\n# text = Da.\n{plain}\n# text = D a.\n{plain}", name="in.conllu")
    assert faults(output, "sr", tmp_path) == []
    texts = [line[2:] for line in output.split("\n") if line.startswith("# text")]
    assert texts == ["text = Jel tu?", "text = Jeltu ?", "text = Da.", "text_orig = D a.", "text = Da ."]
    assert tag(output, name="in.conllu") == output
    assert output.count("|A=b\n") == 2


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_tag_has_only_permitted_features(lang):
    allowed = json.loads((files("udtools") / "data/feats.json").read_bytes())["features"][lang]
    words = "x nije neko niko sav čiji moj naš njegov njen 5% rekavši sada kada nekoliko % kdo en dvoj več toliko ne"
    for msd in inventory(FAMILY[lang]):
        for word in words.split() if ud_needs_word(msd, FAMILY[lang]) else "x":
            upos, feats = permitted(*to_ud(msd, word, FAMILY[lang]), lang)
            for name, _, values in (each.partition("=") for each in feats.split("|")):
                assert name == "_" or all(allowed[name]["byupos"][upos].get(each) for each in values.split(",")), msd


def test_features_follow_the_language_of_each_document():
    serbian, croatian = "Uradiću to sutra uveče, posle vesti.", "Uradiću to tijekom idućeg tjedna, u siječnju."
    docs = list(hybridtag.load("auto").pipe([serbian, croatian]))
    assert [(doc.lang, doc.tokens[0].msd, "Tense=Fut" in doc.tokens[0].feats) for doc in docs] == [
        ("sr", "Vmf1s", True),
        ("hr", "Vmf1s", False),
    ]


@pytest.mark.parametrize("lang", ["sr", "sl"])
def test_emoji_are_symbols(lang):
    emoji = ["❤️", "👍🏽", "🇷🇸", "1️⃣", "☀", "‼️", "👨‍👩‍👧"]
    doc = hybridtag.load(lang)("Super " + " i ".join(emoji) + " ! 1 ❝")
    assert [(token.text, token.feats) for token in doc if token.upos == "SYM"][:7] == [(each, "_") for each in emoji]
    assert [token.upos for token in doc][-3:-1] == ["PUNCT", "NUM"]
