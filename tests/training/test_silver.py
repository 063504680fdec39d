"""Training on model-labelled text, which is streamed in shards."""

import random
from collections import Counter

import numpy as np
import pytest

import hybridtag
from hybridtag.core.hashing import word_keys
from hybridtag.crf.dense import DenseSettings, DenseTrainer
from hybridtag.crf.lattice import prune
from hybridtag.training import procedure
from hybridtag.training.data.counts import FoldCounts, TagTables
from hybridtag.training.recipe_reader import read_recipe

# Only the silver text has these words, the aorist, and an organisation.
SILVER = [
    "1 Zorg Zorg PROPN Npmsn _ 2 nsubj _ NER=B-ORG|2 prodaje prodavati VERB Vmr3s _ 0 root _ NER=O",
    "1 Pas pas NOUN Ncmsn _ 2 nsubj _ NER=O|2 pobeže pobeći VERB Vma3s _ 0 root _ NER=O",
    "1 Pas pas NOUN Ncmsn _ 2 nsubj _ NER=O|2 je biti VERB Var3s _ 0 root _ NER=O|3 tu tu ADV Rgp _ 2 advmod _ NER=O",
    "1 Pas pas NOUN Ncmsn _ 3 nsubj _ NER=O|2 je biti AUX Var3s _ 3 aux _ NER=O|"
    "3 spao spati VERB Vmp-sm _ 0 root _ NER=O",
]
RECIPE = """
folds = 3
silver = [{ name = "web", train = "web.conllu", credit = "Model-written too" }]
mixing = { shard_tokens = 200, min_count = 2 }
guesser.groups = 1
units.trainer = "dense"
auxiliaries = {}
"""


@pytest.fixture(scope="module")
def silver(data):
    drawn = random.Random(2).choices(SILVER, k=300)
    text = "".join("# newdoc\n" + each.replace(" ", "\t").replace("|", "\n") + "\n\n" for each in drawn)
    (data / "web.conllu").write_text(text, "utf-8")


@pytest.fixture(scope="module")
def taught(silver, train, data):
    return train("with-silver", RECIPE, "--checkpoints", data / "kept")


def test_silver_text_teaches_tags_names_and_main_verbs(taught):
    tagger = hybridtag.load(model=taught)
    assert [token.msd for token in tagger("Pas pobeže")] == ["Ncmsn", "Vma3s"]
    assert [(entity.text, entity.type) for entity in tagger("Zorg prodaje").entities] == [("Zorg", "ORG")]
    assert [tagger(text).tokens[1].upos for text in ("Pas je tu", "Pas je spao")] == ["VERB", "AUX"]
    assert [token.msd for token in tagger("Marko dolazi radi kuće.")] == ["Npmsn", "Vmr3s", "Sg", "Ncfsg", "Z"]
    card = (taught / "CARD.md").read_text("utf-8")
    assert "model-labelled" in card and "Model-written too" in card


def test_a_stopped_run_goes_on_from_its_checkpoints_to_the_same_bytes(taught, train, data, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(procedure, "train_auxiliaries", stop)
        train("resumed", RECIPE, exit_code=130)
    assert list((data / ".resumed.checkpoints").glob("shard-*"))
    monkeypatch.setattr(procedure, "train_morphology", stop)  # it must not be needed again
    assert (train("resumed", RECIPE) / "model.json").read_bytes() == (taught / "model.json").read_bytes()
    assert not (data / ".resumed.checkpoints").exists()


def test_silver_text_needs_our_own_trainers(silver, train):
    assert "'dense'" in train("refused", RECIPE.replace('"dense"', '"l2sgd"'), exit_code=1)


def test_a_fold_sees_only_the_counts_of_the_others():
    counts = FoldCounts()
    counts.add(Counter({("kuća", False, 1): 5, ("pas", False, 2): 1}))
    counts.add(Counter({("kuća", False, 1): 2, ("kuća", True, 3): 4}))
    tables = TagTables(counts, vowels="aeiou", with_bare=False, min_count=1, familiar=1)

    def tags_of(table, word):
        (at,) = table.table.find(word_keys([word]))
        rows = slice(table.bounds[2 * at], table.bounds[2 * at + 2]) if at >= 0 else slice(0)
        return dict(zip(table.tags[rows].tolist(), table.counts[rows].tolist(), strict=True))

    assert [tags_of(tables.table(), word) for word in ("kuća", "pas")] == [{1: 7, 3: 4}, {2: 1}]
    assert [tags_of(tables.table(without=0), word) for word in ("kuća", "pas")] == [{1: 2, 3: 4}, {}]


def test_the_dense_trainer_learns_what_only_the_transitions_tell():
    """Labels alternate, and only a sentence's first token has a feature."""
    trainer = DenseTrainer(np.ones((3, 3), bool), 2, DenseSettings(dropout=0), seed=1)
    sentences, gold = np.array([0, 5, 10], np.int32), np.array([0, 1, 0, 1, 0, 1, 0, 1, -1, 1], np.int32)
    features = np.full((10, 1), -1, np.int32)
    features[[0, 5], 0] = 0, 1
    for _ in range(60):
        trainer.step(sentences, features.copy(), gold)
    lattice = prune(sentences, trainer.rows.sums(features), 2, 99.0)
    best = lattice.best(trainer.weights(["a", "b"], [], np.zeros(2, np.uint64)).transitions)
    assert lattice.labels[best].tolist() == [0, 1] * 5


def test_entities_that_were_filled_in_teach_nothing_beside_silver_text(silver, data, tmp_path):
    (data / "gaps.toml").write_text(
        f'base = "toy.toml"\n{RECIPE}corpus = [{{ name = "tags", train = "tags.conllu" }}]', "utf-8"
    )
    training = procedure.Training(read_recipe(data / "gaps.toml"), data, tmp_path)
    training.model()
    fold, shard = training.text.folds[0], training._shards(training.text.folds)[0]
    filled = ["entities" in sentence.automatic for sentence in fold.sentences]
    assert any(filled) and (shard.weights_of("units") == 0).tolist() == filled
