"""A model-written miniature of the data folder: the same names, and a few sentences repeated."""

import gzip
import lzma
import random

import pytest

# Each word is `form/tag/entity label/compound label`; the last two default to `O`.
HBS = [
    "Marko/Npmsn/B-PER čita/Vmr3s knjigu/Ncfsa ./Z",
    "Ana/Npfsn/B-PER živi/Vmr3s u/Sl Novom/Agpmsly/B-LOC Sadu/Npmsl/I-LOC ./Z",
    "Red/Ncmsn/O/B-N vožnje/Ncfsg/O/I-N važi/Vmr3s danas/Rgp ./Z",
    "Pas/Ncmsn spava/Vmr3s u/Sl kući/Ncfsl ./Z",
]
SLOVENE = ["Marko/Npmsn bere/Vmpr3s knjigo/Ncfsa ./Z", "Pes/Ncmsn spi/Vmpr3s v/Sl hiši/Ncfsl ./Z"]
FRENCH = [
    "Jean/PROPN/1:PROPN|NE-PERS.final Valjean/PROPN/1 dort/VERB ./PUNCT",
    "Une/DET pomme/NOUN/1:_|MWE de/ADP/1 terre/NOUN/1 tombe/VERB ./PUNCT",
    "Une/DET femme/NOUN vient/VERB de/ADP Paris/PROPN/1:PROPN|NE-LOC.final ./PUNCT",
]
CUPT_HEADER = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC PARSEME:MWE\n"


def conllu_row(number, form, tag, entity="O", compound=None):
    return f"{number}\t{form}\t{form.lower()}\t_\t{tag}\t_\t_\t_\t_\tNER={entity}"


def compound_row(number, form, tag, entity="O", compound="O"):
    return f"{conllu_row(number, form, '_', entity)}|MWE={compound}"


def cupt_row(number, form, tag, expression="*"):
    return f"{number}\t{form}\t{form.lower()}\t{tag}\t_\t_\t_\t_\t_\t_\t{expression}"


def write(path, sentences, row):
    rows = ("\n".join(row(n, *word.split("/")) for n, word in enumerate(each.split(), 1)) for each in sentences)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress((CUPT_HEADER * (row is cupt_row) + "\n\n".join(rows) + "\n\n").encode()))


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("data"), random.Random(1).choices
    corpora = {
        "sl": ("news", "tweets", "spoken"),
        "hr": ("news", "tweets"),
        "sr": ("news", "tweets", "legal", "srpkor"),
    }
    (folder / "raw").mkdir()
    for lang, names in corpora.items():
        sentences = SLOVENE if lang == "sl" else HBS
        for name in names:
            write(folder / "corpora" / f"{lang}-{name}" / "train.conllu.gz", draw(sentences, k=20), conllu_row)
            write(folder / "corpora" / f"{lang}-{name}" / "dev.conllu.gz", sentences, conllu_row)
        baseline = [each.replace("Ncfsa", "Ncfsn") for each in sentences]
        write(folder / "predictions" / f"hunpos.{lang}-tweets.dev.conllu.gz", baseline, conllu_row)
        text = "\n".join(" ".join(word.split("/")[0] for word in each.split()) for each in sentences * 20)
        for name in ("novels", "parliament"):
            (folder / "raw" / f"{lang}-{name}.txt.xz").write_bytes(lzma.compress(text.encode()))
    write(folder / "corpora/sr-compounds/dev.conllu.gz", HBS, compound_row)
    write(folder / "corpora/fr-sequoia/train.cupt.gz", draw(FRENCH, k=40), cupt_row)
    write(folder / "corpora/fr-sequoia/dev.cupt.gz", FRENCH, cupt_row)
    return folder


@pytest.fixture(scope="session")
def table():
    """The rows of the Markdown table whose title starts so, without its header."""

    def find(output, title):
        lines = output.split(f"### {title}")[1].split("\n\n")[1].splitlines()
        return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines[2:]]

    return find
