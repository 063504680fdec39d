import itertools
import random
import sys

import numpy as np
import pytest

from hybridtag.clusters.embeddings import ARCHITECTURES, METHODS, Embeddings, train_embeddings
from hybridtag.errors import InputError, MissingExtraError

STEMS = ["".join(letters) for letters in itertools.product("bdgkpt", "aeiou", "lmnr")]


@pytest.fixture(scope="module")
def text():
    """Verbs and nouns share their stems, and differ in ending and in context."""
    pytest.importorskip("gensim")
    rng = random.Random(1)
    frames = [("on", "će", "ovati"), ("ta", "nova", "ica")]
    return [[a, b, rng.choice(STEMS) + ending] for a, b, ending in frames * 3000]


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


@pytest.mark.parametrize(("method", "architecture"), list(itertools.product(METHODS, ARCHITECTURES)))
def test_words_with_like_contexts_are_close(text, method, architecture):
    embeddings = train_embeddings(text, method, architecture, dimensions=16, epochs=15)
    verb, other_verb, noun, unknown = embeddings.vectors(["balovati", "КИРОВАТИ", "balica", "žvrkovati"])
    assert cosine(verb, other_verb) > cosine(verb, noun)
    if method == "fasttext":
        assert cosine(unknown, verb) > cosine(unknown, noun)
    else:
        assert not unknown.any()


def test_training_is_seeded_and_both_formats_round_trip(text, tmp_path):
    first, again, other = (train_embeddings(text, dimensions=8, epochs=1, seed=seed) for seed in (1, 1, 2))
    assert np.array_equal(first.matrix, again.matrix)
    assert not np.array_equal(first.matrix, other.matrix)
    words = ["on", "nepoznato"]
    for name, generates in (("a.emb", True), ("a.vec", False), ("a.vec.gz", False)):
        first.save(tmp_path / name)
        assert Embeddings.load(tmp_path / name).vectors(words) == pytest.approx(first.vectors(words, generates), 1e-4)


def test_a_published_file(tmp_path):
    file = tmp_path / "cc.vec"
    file.write_text("4 2\r\nПас 1 2 \r\npas 3 4 \r\n10\u00a0000 5e-1 -6 \r\n7 8 9\r\n", "utf-8-sig")
    assert Embeddings.load(file).vectors(["PAS", "10 000", "7", "x"]).tolist() == [[1, 2], [0.5, -6], [8, 9], [0, 0]]
    assert Embeddings.load(file, limit=1).words == ["pas"]


@pytest.mark.parametrize(
    ("content", "message"),
    [("a 1 2\nb 1\n", "vec:2: expected a word and 2"), ("a 1 nan\n", "vec:1:"), ("3 1\na 1\n", "ends"), ("", "ends")],
)
def test_a_damaged_file(tmp_path, content, message):
    (tmp_path / "a.vec").write_text(content)
    with pytest.raises(InputError, match=message):
        Embeddings.load(tmp_path / "a.vec")


def test_without_gensim_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(MissingExtraError, match="'train' extra"):
        train_embeddings([["a"]])


def test_the_command_trains_then_generates(run, text, tmp_path):
    model, words, result = tmp_path / "a.emb", tmp_path / "words.txt", tmp_path / "b.vec"
    stdin = "\n\n".join(map(" ".join, text[:500]))
    assert run("embed", "-", "-o", model, "--dimensions", 8, "--min-count", 1, stdin=stdin).exit_code == 0
    words.write_text("On žvrkovati on", "utf-8")
    assert run("embed", model, "--words", words, "-o", result).exit_code == 0
    assert Embeddings.load(result).words == ["on", "žvrkovati"]
    assert Embeddings.load(result).matrix.any(axis=1).all()
