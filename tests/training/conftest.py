"""A model-written miniature corpus, and a model trained on it."""

import random

import pytest

from hybridtag.tagsets.ud import to_ud

# Each word is `form/lemma/MSD/entity label`. `kuće` and `radi` need their context.
SUBJECTS = [
    "Marko/Marko/Npmsn/B-PER",
    "Ana/Ana/Npfsn/B-PER Panić/Panić/Npmsn/I-PER",
    "Pas/pas/Ncmsn/O",
    "Red/red/Ncmsn/O vožnje/vožnja/Ncfsg/O",
]
PREDICATES = [
    "radi/raditi/Vmr3s/O u/u/Sl/O Novom/nov/Agpmsly/B-LOC Sadu/Sad/Npmsl/I-LOC",
    "vidi/videti/Vmr3s/O kuće/kuća/Ncfpa/O",
    "vidi/videti/Vmr3s/O škole/škola/Ncfpa/O",
    "dolazi/dolaziti/Vmr3s/O iz/iz/Sg/O kuće/kuća/Ncfsg/O",
    "dolazi/dolaziti/Vmr3s/O radi/radi/Sg/O škole/škola/Ncfsg/O",
    "čeka/čekati/Vmr3s/O 5/5/Mdc/O minuta/minut/Ncmpg/O",
]
RECIPE = """
name = "toy"
family = "hbs"
folds = 2
licence = "CC0"
varieties.sr.corpus = "news"
guesser = { groups = 2, epochs = 12, width = 16 }
morphology.factored = { width = 16, rectified = 8, epochs = 4 }
corpus = [{ name = "news", train = "news.conllu", dev = "dev.conllu", credit = "Model-written" }]
"""


def conllu(sentences, tags=True, entities=True):
    def row(number, form, lemma, msd, entity):
        upos, feats = to_ud(msd, lemma, "hbs")
        columns = [lemma, upos, msd, feats] if tags else ["_"] * 4
        return "\t".join([str(number), form, *columns, "_", "_", "_", f"NER={entity}" if entities else "_"]) + "\n"

    rows = ((row(n, *word.split("/")) for n, word in enumerate(each.split(), 1)) for each in sentences)
    return "".join("".join(each) + "\n" for each in rows)


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("training"), random.Random(1).choices
    sentences = [f"{subject} {predicate} ././Z/O" for subject in SUBJECTS for predicate in PREDICATES]
    files = {
        "news.conllu": conllu(draw(sentences, k=150)),
        "dev.conllu": conllu(sentences),
        "tags.conllu": conllu(draw(sentences, k=40), entities=False),
        "names.conllu": conllu(draw(sentences, k=40), tags=False),
        "raw.txt": " ".join(word.split("/")[0] for each in sentences for word in each.split()),
        "words.dic": "red vožnje,.N+Comp:ms1q\nkuće,kuća.N:fs2q:fp4q\n",
        "times.grammar": "stage times = [TIME.duration <NB> minuta]\n",
        "empty.conllu": "",
        "toy.toml": RECIPE,
    }
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    return folder


@pytest.fixture(scope="session")
def train(run, data):
    """Train the toy recipe, with these lines laid over it, into the folder of this name."""

    def train(name, lines="", *options, exit_code=0):
        (data / f"{name}.toml").write_text(f'base = "toy.toml"\n{lines}', "utf-8")
        result = run("train", data / f"{name}.toml", "-o", data / name, *options)
        assert result.exit_code == exit_code, result.stderr
        return result.stderr if exit_code else data / name

    return train


@pytest.fixture(scope="session")
def model(train):
    return train("model")
