import os
import subprocess
import sys
from collections import Counter

import pytest

import hybridtag
from hybridtag.formats.corpus import read_corpus
from hybridtag.training.data.corpora import read_passages
from hybridtag.training.recipe import Corpus, Recipe
from hybridtag.training.recipe_reader import read_recipe

TEXT = "Ana Panić radi u Novom Sadu. Pas dolazi radi kuće."
MSDS = "Npfsn Npmsn Vmr3s Sl Agpmsly Npmsl Z Ncmsn Vmr3s Sg Ncfsg Z"


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def assert_learned(model):
    doc = hybridtag.load(model=model)(TEXT)
    assert " ".join(token.msd for token in doc) == MSDS
    assert (doc.tokens[-2].lemma, doc.tokens[-2].upos) == ("kuća", "NOUN")
    assert [(entity.text, entity.type) for entity in doc.entities] == [("Ana Panić", "PER"), ("Novom Sadu", "LOC")]


def test_a_recipe_gives_a_model_with_a_card(run, model):
    assert_learned(model)
    card = (model / "CARD.md").read_text("utf-8")
    assert all(each in card for each in ("Model-written", "CC0", "| news | 100.00 |"))
    assert card in run("info", "-m", model).stdout


@pytest.mark.parametrize(
    "lines",
    [
        'strategy = "pos-seg"',
        'strategy = "seg-pos"',
        'morphology.trainer = "pa"',
        "bare_copies = 0.5\nclusters = { classes = 8, texts = ['raw.txt'] }",
    ],
)
def test_other_ways_to_train(train, lines):
    assert_learned(train("other", lines))


def test_the_same_seed_gives_the_same_bytes_in_any_process(train, data):
    lines = 'lexicon = ["words.dic"]\nbare_copies = 0.5\nclusters.classes = 8'
    first = contents(train("seeded", lines))
    command = [sys.executable, "-m", "hybridtag", "train", data / "seeded.toml", "-o", data / "again"]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | {"PYTHONHASHSEED": "7"})
    assert contents(data / "again") == first
    assert contents(train("seeded", lines, "--seed", 2))["morphology.bin"] != first["morphology.bin"]


@pytest.mark.parametrize("options", [[], ["-l", "sr", "--no-lexicon-features"]])
def test_the_short_form(run, data, tmp_path, options):
    corpora = ["--train", data / "news.conllu", data / "tags.conllu", "--dev", data / "dev.conllu"]
    result = run("train", *corpora, "-o", tmp_path / "short", *options)
    assert result.exit_code == 0 and "## Scores" in result.stdout
    assert_learned(tmp_path / "short")


def test_the_short_form_takes_the_bundled_dictionary_of_its_language(run, data, tmp_path):
    assert run("train", "-l", "sr", "--train", data / "news.conllu", "-o", tmp_path / "short").exit_code == 0
    doc = hybridtag.load(model=tmp_path / "short")("Marko vidi ljude.")
    assert doc.tokens[2].lemma in ("čovek", "čovjek", "ljudi")


@pytest.mark.parametrize("sentences", [1, 3])
def test_a_corpus_smaller_than_the_folds_still_gives_a_model(run, tmp_path, sentences):
    (tmp_path / "few.iob").write_text("Le B-DET\nchat B-N\n\n" * sentences, "utf-8")
    assert run("train", "--train", tmp_path / "few.iob", "-o", tmp_path / "few").exit_code == 0
    assert {token.msd for token in hybridtag.load(model=tmp_path / "few")("Le chat noir")} <= {"DET", "N"}


def test_folds_are_even_where_short_documents_come_before_long_ones(tmp_path):
    sentence = "1\tPas\tpas\tNOUN\tNcmsn\t_\t_\t_\t_\t_\n\n"
    (tmp_path / "uneven.conllu").write_text(f"# newdoc\n{sentence}" * 100 + sentence * 900, "utf-8")
    recipe = Recipe("uneven", (Corpus("uneven", "uneven.conllu"),), folds=10)
    sizes = Counter(each.fold for each in read_passages(recipe, tmp_path) for _ in each.sentences)
    assert len(sizes) == 10 and max(sizes.values()) < 200  # a share, and at most one passage more


def test_an_abbreviation_gets_the_one_word_that_a_corpus_spells_it_out_as(train, data):
    words = ["ul.\tulica"] * 8 + ["g.\tgodina"] * 8 + ["g.\tgospodin"]
    (data / "legal.conllu").write_text("".join(f"1\t{each}\tX\tY\t_\t_\t_\t_\t_\n\n" for each in words), "utf-8")
    (data / "short.dic").write_text("ul\\.,.ABB\ng\\.,.ABB\n", "utf-8")
    model = train("abbreviated", 'lexicon = ["short.dic"]\n[[corpus]]\nname = "legal"\ntrain = "legal.conllu"')
    tagger = hybridtag.load(model=model)
    assert [tagger([[word]]).tokens[0].lemma for word in ("ul.", "g.")] == ["ulica", "g."]


def test_missing_layers_are_completed_and_marked(train):
    corpora = "".join(f'[[corpus]]\nname = "{n}"\ntrain = "{n}.conllu"\nweight = 8\n' for n in ("tags", "names"))
    model = train("completed", f'lexicon = ["words.dic", "times.grammar"]\n{corpora}')
    rows = [line.split(" | ") for line in (model / "CARD.md").read_text("utf-8").splitlines()]
    assert {row[0][2:]: row[2] for row in rows if len(row) == 5 and row[1][0].isdigit()} == {
        "news": "compounds, measures",
        "tags": "compounds, entities, measures",
        "names": "compounds, measures, tags",
    }
    # The corpus without entities outweighs the news, so its gaps would win if they were learned as `O`.
    assert_learned(model)
    doc = hybridtag.load(model=model)("Red vožnje čeka 5 minuta.")
    assert [(span.text, span.type) for span in doc.compounds + doc.entities] == [
        ("Red vožnje", "N"),
        ("5 minuta", "TIME"),
    ]


def test_a_corpus_can_have_its_entity_types_renamed_and_dropped(train, data):
    assert {kind for each in read_corpus(data / "news.conllu") for *_, kind in each.entities} == {"PER", "LOC"}
    model = train("renamed", 'corpus = [{ name = "news", entities = { LOC = "PLACE", PER = "O" } }]')
    assert [entity.type for entity in hybridtag.load(model=model)(TEXT).entities] == ["PLACE"]


def test_standard_entities_are_those_of_evaluation(tmp_path):
    words = {"Sud": "COURT", "Srbi": "DEMO", "srpski": "DEMO", "ZOO": "LAW", "danas": "DATE", "Fiat": "MISC"}
    rows = [f"{n}\t{word}" + "\t_" * 7 + f"\tNER=B-{kind}\n" for n, (word, kind) in enumerate(words.items(), 1)]
    (tmp_path / "a.conllu").write_text("".join(rows))
    corpus = Corpus("a", "a.conllu", standard_entities=True, entities={"DATE": "TIME"})
    [passage] = read_passages(Recipe("a", (corpus,)), tmp_path)
    assert passage.sentences[0].entities == [(0, 1, "ORG"), (1, 2, "MISC"), (4, 5, "TIME")]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("folds = two", "line 2"),
        ("fold = 3", "unknown key 'fold'"),
        ('seed = "1"', "'seed' must be a whole number"),
        ("sample = nan", "'sample' must be a number"),
        ("sample = 0", "'sample' must be a number above 0, not 0"),
        ("guesser.width = 0", "'guesser.width' must be a whole number above 0"),
        ("guesser.dropout = 1.0", "and below 1, not 1.0"),
        ("guesser.templates = []", "at least one template"),
        ("morphology.factored.rectified = 99", "at most its 'width'"),
        ("guesser.rate = inf", "'guesser.rate' must be a number"),
        ("seed = true", "'seed' must be a whole number"),
        ("morphology.factored.widht = 8", "unknown key 'morphology.factored.widht': expected one of width,"),
        ("varieties.sr.corpus = 1", "'varieties.sr.corpus' must be a string, not 1"),
        ("clusters = 5", "'clusters' must be a table"),
        ('entity_types = "PER"', "'entity_types' must be a list"),
        ("folds = 1", "at least 2"),
        ('strategy = "both"', "joint or pos-seg or seg-pos"),
        ('units.templates = ["word[9]"]', "word[9]"),
        ('network.templates = ["colour"]', "colour"),
        ("units.crfsuite.c9 = 1", "CRFsuite refuses"),
        ('varieties.sr.dialect = "ikavian"', "ekavian or ijekavian"),
        ('varieties.hr.corpus = "other"', "'other', which is not listed"),
        ('corpus = [{ name = "more" }]', "'corpus.train' is missing"),
        ('corpus = [{ name = "news", weight = 0 }]', "no corpus teaches the tags"),
        ('corpus = [{ name = "news", train = "gone.conllu" }]', "gone.conllu: no such file"),
        ('corpus = [{ name = "news", dev = "gone.conllu" }]', "gone.conllu: no such file"),
        ('corpus = [{ name = "news", dev = "raw.txt" }]', "raw.txt:1: expected CoNLL-U"),
        ('corpus = [{ name = "news", train = "empty.conllu" }]', "no sentences"),
        ('corpus = [{ name = "news", train = "names.conllu" }]', "have no MULTEXT-East tags"),
        ('teacher = [{ path = "raw.txt" }]', "add a [network]"),
        ('network = {}\nteacher = [{ path = "raw.txt", variety = "hr" }]', "'hr', which is not defined"),
    ],
)
def test_a_bad_recipe_is_explained(train, data, lines, message):
    assert message in train("bad", lines, exit_code=1)
    assert not (data / "bad").exists()


def test_an_heir_replaces_the_texts_of_its_base(data):
    (data / "parent.toml").write_text('base = "toy.toml"\nnetwork = {}\nteacher = [{ path = "a" }, { path = "b" }]')
    for texts, expected in [("", []), ('{ path = "c" }, { path = "d" }', ["c", "d"])]:
        (data / "heir.toml").write_text(f'base = "parent.toml"\nteacher = [{texts}]')
        assert [text.path for text in read_recipe(data / "heir.toml").teacher] == expected


def test_a_recipe_and_corpora_together_are_bad_usage(run, data):
    assert run("train", data / "toy.toml", "--train", data / "news.conllu", "-o", data / "bad").exit_code == 2
