import random
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import hybridtag
from hybridtag.core.arrays import bounds
from hybridtag.errors import InputError, MissingExtraError
from hybridtag.neural.jsi.settings import Pretraining
from hybridtag.training.learners.pretraining import tagged_words
from hybridtag.training.procedure import Training
from hybridtag.training.recipe_reader import read_recipe

pytest.importorskip("torch", reason="needs the 'train' extra")

# A model-written language: nouns end in -o, verbs in -as, and `la` is a pronoun only before a verb.
STEMS = ["hund", "kat", "dom", "bird", "vid", "kur", "manĝ", "leg", "kant", "dorm", "flor", "arb"]
RECIPE = """
name = "toy"
folds = 2
lexicon = ["words.tsv"]
lexicon_features = false
corpus = [{ name = "news", train = "news.conllu" }, { name = "chat", train = "chat.conllu" }]
[bilstm]
units = 16
rate = 0.02
embeddings = { file = "words.vec" }
"""


def conllu(sentences):
    rows = ([f"{n}\t{form}\t{form}\t_\t{tag}\t_\t_\t_\t_\t_" for n, (form, tag) in enumerate(s, 1)] for s in sentences)
    return "".join("\n".join(each) + "\n\n" for each in rows)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("jsi"), random.Random(1)

    def sentence(particle):
        phrases = [[("la", "DET"), (f"{draw.choice(STEMS)}o", "N")], [("la", "PRO"), (f"{draw.choice(STEMS)}as", "V")]]
        return [word for phrase in draw.sample([*phrases, [("nu", particle)]], 3) for word in phrase]

    (folder / "news.conllu").write_text(conllu(sentence("ADV") for _ in range(60)), "utf-8")
    (folder / "chat.conllu").write_text(conllu(sentence("INT") for _ in range(20)), "utf-8")
    (folder / "words.tsv").write_text("".join(f"{s}o\t{s}o\tN\n{s}as\t{s}i\tV\n" for s in STEMS), "utf-8")
    (folder / "words.vec").write_text(
        "la 1 0 0\nnu 0 1 0\nhundo 0 0 1\nĉevalo 0 0 1\nkuras 0 0 -1\nsaltas 0 0 -1\n", "utf-8"
    )
    return folder


def recipe(folder, settings=""):
    (folder / "recipe.toml").write_text(RECIPE + settings, "utf-8")
    return read_recipe(folder / "recipe.toml")


def tags(folder, settings, text):
    Training(recipe(folder, settings), folder).model().save(folder / "model")
    return [token.msd for token in hybridtag.load(model=folder / "model")(text).tokens]


@pytest.mark.parametrize("settings", ["", "hidden = 0", 'characters = "forward"'])
def test_unknown_words_are_tagged_by_spelling_and_context(folder, settings):
    assert tags(folder, settings, "la fiŝo la brulas") == ["DET", "N", "PRO", "V"]


def test_without_characters_the_vectors_decide(folder):
    settings = 'characters = "none"\nepochs = 8'
    assert tags(folder, settings, "la ĉevalo la saltas") == ["DET", "N", "PRO", "V"]
    assert tags(folder, settings, "la saltas la ĉevalo") == ["PRO", "V", "DET", "N"]


def test_tuning_takes_on_the_habits_of_its_corpus(folder):
    assert tags(folder, "", "nu la hundo la kuras")[0] == "ADV"
    assert tags(folder, 'tune_on = ["chat"]', "nu la hundo la kuras")[0] == "INT"


@pytest.mark.parametrize("source", ['"dictionary"', '"text", texts = ["news.conllu"], min_count = 2'])
def test_pretraining_sorts_spellings_by_tag(folder, source):
    def separation(settings):
        """How much farther a noun is from its verb than from other nouns, when main training changes nothing."""
        usual = recipe(folder, settings)
        network = next(Training(replace(usual, bilstm=replace(usual.bilstm, rate=1e-9)), folder).bilstm_checkpoints())
        nouns, verbs = (network.spell(network.encode([s + end for s in STEMS])).detach() for end in ("o", "as"))
        return float((nouns - verbs).norm() / (nouns - nouns.roll(1, 0)).norm())

    assert separation(f"pretraining = {{ source = {source}, epochs = 30 }}") > 2 * separation("")


def test_text_gives_each_frequent_word_its_commonest_tag(folder):
    options = Pretraining("text", ("news.conllu", "chat.conllu"), min_count=20)
    assert sorted(word for word, _ in tagged_words(recipe(folder), options, None, folder)) == ["la", "nu"]
    assert ("nu", "ADV") in tagged_words(recipe(folder), options, None, folder)


def test_a_sentence_scores_the_same_in_any_company(folder):
    *_, network = Training(recipe(folder), folder).bilstm_checkpoints()
    words, tokens = network.encode(["la", "hundo", "x" * 500, "☃"]), np.array([2, 0, 1, 3, 0, 1, 0])
    together = network.scores(words, tokens, bounds([1, 4, 2]))
    np.testing.assert_allclose(together[1:5], network.scores(words, tokens[1:5], bounds([4])), atol=1e-4)


def test_the_commands_train_vectors_and_network_alike_each_time(run, folder, tmp_path, monkeypatch):
    pytest.importorskip("gensim", reason="needs the 'train' extra")
    (path := folder / "own-vectors.toml").write_text(RECIPE.replace('file = "words.vec"', "dimensions = 8"))
    for name in "ab":
        assert run("train", path, "-o", tmp_path / name).exit_code == 0
    assert Path(tmp_path, "a/bilstm.bin").read_bytes() == Path(tmp_path, "b/bilstm.bin").read_bytes()
    assert "\tfiŝo\t_\tN\t" in run("tag", "-m", tmp_path / "a", "--confidence", stdin="la fiŝo").stdout
    assert hybridtag.load(model=tmp_path / "a")("").tokens == []
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(MissingExtraError, match="'train' extra"):
        hybridtag.load(model=tmp_path / "a")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('tune_on = ["tweets"]', "'tweets', which is not listed"),
        ("batch = 0", "'bilstm.batch' must be a whole number above 0"),
        ('characters = "none"\npretraining.source = "text"', "no character encoder"),
        ('pretraining.source = "text"', "no word to pretrain on"),
        ('pretraining = { source = "text", texts = ["words.tsv"] }', "no bundled model"),
    ],
)
def test_bad_settings_are_refused(folder, settings, message):
    with pytest.raises(InputError, match=message):
        Training(recipe(folder, settings), folder).model()
