"""A fourth language, from the data files in examples/french alone."""

import json
import shutil
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pytest

import hybridtag
from hybridtag.errors import HybridtagError
from hybridtag.languages import BUNDLED, GENERAL
from hybridtag.languages.language import Language
from hybridtag.model import Model
from hybridtag.pipeline import Pipeline, Settings
from hybridtag.templates.columns import Attribute
from hybridtag.text.tokenizer import Tokenizer
from hybridtag.training.recipe_reader import read_recipe

EXAMPLE = Path(__file__).parents[2] / "examples" / "french"


@pytest.fixture(scope="module")
def french(run, tmp_path_factory):
    """The model, whose sources are gone."""
    folder = tmp_path_factory.mktemp("french")
    sources = shutil.copytree(EXAMPLE, folder / "sources")
    result = run("train", sources / "recipe.toml", "-o", folder / "model")
    assert result.exit_code == 0, result.stderr
    shutil.rmtree(sources)
    return folder / "model"


def test_it_tags_a_new_sentence(french):
    doc = hybridtag.load("fr", model=french)("Marie cherche l'eau à Lyon.")
    assert [f"{token.text}/{token.lemma}/{token.upos}" for token in doc.tokens] == [
        *("Marie/Marie/PROPN", "cherche/chercher/VERB", "l'/le/DET", "eau/eau/NOUN"),
        *("à/à/ADP", "Lyon/Lyon/PROPN", "././PUNCT"),
    ]
    assert [(entity.text, entity.type) for entity in doc.entities] == [("Marie", "PER"), ("Lyon", "LOC")]
    assert doc.lang == "fr"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("L’enfant dit qu'il boit de l'eau aujourd'hui.", ["L’ enfant dit qu' il boit de l' eau aujourd'hui ."]),
        ("Il dit 'jusqu'à demain' et part.", ["Il dit ' jusqu' à demain ' et part ."]),
        ("Il habite av. Foch depuis env. 3 ans.", ["Il habite av. Foch depuis env. 3 ans ."]),
        ("Il en a 12. Marie aime Louis XIV. Paul non.", ["Il en a 12 .", "Marie aime Louis XIV .", "Paul non ."]),
    ],
)
def test_it_carries_its_token_rules(french, text, expected):
    def sentences(tokenizer):
        starts, ends, bounds = tokenizer.cut(text)
        words = [text[start:end] for start, end in zip(starts, ends, strict=True)]
        return [" ".join(words[first:last]) for first, last in pairwise(bounds)]

    assert sentences(hybridtag.load(model=french).tokenizer) == expected
    assert sentences(Tokenizer(None)) != expected


def test_it_carries_its_vowels(french):
    def skeletons(model):
        analyser = Pipeline(model, [], Settings("fr"))._analyser
        return set(analyser.describe(["système", "sisteme"]).attributes[:, Attribute.skeleton].tolist())

    model = Model.load(french)
    assert len(skeletons(model)) == 1
    assert len(skeletons(replace(model, own_language=GENERAL))) == 2


def test_the_command_takes_the_models_own_code(run, french, tmp_path):
    (tmp_path / "in.txt").write_text("Paul aime l'école.", "utf-8")
    result = run("tag", "-l", "fr", "-m", french, tmp_path / "in.txt")
    assert "\tl'\tle\tDET\t" in result.stdout
    assert "choose from fr" in run("tag", "-l", "sr", "-m", french, tmp_path / "in.txt").stderr
    assert run("tag", "-l", "fr", tmp_path / "in.txt").exit_code == 2


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("language.toml", 'name = "French"\nvowel = "a"', r"language\.toml: unknown key 'vowel'"),
        ("language.toml", 'name = "French"', "the key 'vowels' is missing"),
        ("language.toml", 'name = "French"\nvowels = "a, e"', "'vowels' must be small letters"),
        ("language.toml", 'name = "French"\nvowels = "a"\ntagset = "fr"', "'tagset' must be hbs or sl"),
        ("language.toml", 'name = "French"\nvowels = "a"\nvarieties.ca.follows = "fr"', "follows 'fr'"),
        ("tokens.txt", "[elision]\nl'", r"tokens\.txt:2: expected"),
        ("tokens.weights", "odd", "damaged"),
    ],
)
def test_a_mistake_is_reported_before_training(tmp_path, file, text, message):
    folder = shutil.copytree(EXAMPLE, tmp_path / "french")
    (folder / file).write_text(text, "utf-8")
    with pytest.raises(HybridtagError, match=message):
        read_recipe(folder / "recipe.toml")


@pytest.mark.parametrize("language", [GENERAL, *BUNDLED.values()], ids=lambda language: language.name)
def test_a_language_is_stored_whole(language):
    table = language.table() | {"token_weights": ""}
    stored = Language.of(json.loads(json.dumps(table)) | {"token_weights": language.token_weights})
    assert json.dumps(stored.table(), default=bytes.hex) == json.dumps(language.table(), default=bytes.hex)
    assert stored.infinitive_endings == language.infinitive_endings
