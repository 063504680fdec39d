"""The labeller, on a tiny encoder with random weights and a tokenizer of single letters."""

import shutil
import string
from pathlib import Path

import numpy as np
import pytest

import hybridtag
from hybridtag.neural.labeller.edits import LemmaEdit
from hybridtag.neural.labeller.pieces import MAX_PIECES, SHORTEST_WINDOW, PieceCutter, SpecialPieces
from hybridtag.training.recipe_reader import read_recipe

SPECIAL = ["<s>", "</s>", "<pad>", "<unk>"]


@pytest.fixture(scope="module")
def tokenizer():
    tokenizers = pytest.importorskip("tokenizers", reason="needs the 'train' extra")
    letters = string.ascii_letters + "čćžš.5"
    pieces = [*SPECIAL, *letters, *(f"##{letter}" for letter in letters)]
    tokenizer = tokenizers.Tokenizer(
        tokenizers.models.WordPiece({p: n for n, p in enumerate(pieces)}, unk_token="<unk>")
    )
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    return tokenizer


def with_trees(text):
    """The verb is the root, and the head of all other words."""
    sentences = [[line.split("\t") for line in each.split("\n")] for each in text.strip().split("\n\n")]
    for rows in sentences:
        verb = next(row[0] for row in rows if row[3] == "VERB")
        for row in rows:
            relation = "punct" if row[3] == "PUNCT" else "advcl" if int(row[0]) < int(verb) else "obl"
            row[6:8] = ("0", "root") if row[0] == verb else (verb, relation)
    return "".join("\n".join(map("\t".join, rows)) + "\n\n" for rows in sentences)


@pytest.fixture(scope="module")
def labeller(tokenizer, train, data):
    transformers = pytest.importorskip("transformers", reason="needs the 'train' extra")
    torch, folder = pytest.importorskip("torch"), data / "encoder"
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 4, "intermediate_size": 64}
    config = transformers.XLMRobertaConfig(vocab_size=tokenizer.get_vocab_size(), max_position_embeddings=40, **shape)
    transformers.XLMRobertaModel(config).save_pretrained(folder)
    special = dict(zip(("cls_token", "sep_token", "pad_token", "unk_token"), SPECIAL, strict=True))
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(folder)
    (data / "trees.conllu").write_text(with_trees((data / "news.conllu").read_text("utf-8")), "utf-8")
    settings = "epochs = 10, rate = 0.01, head_rate = 0.01, tokens_per_step = 100, part = 8"
    corpus = '[[corpus]]\nname = "trees"\ntrain = "trees.conllu"\ndev = "trees.conllu"\nlayers = ["trees"]\n'
    (data / "slang.tsv").write_text("Pas\tPas\nvidi\tvidi\nkuce\tkuće\n", "utf-8")
    corpus += '[[spelling]]\ntrain = "slang.tsv"\n'
    model = train("labeller", f"labeller = {{ encoder = '{folder}', {settings} }}\n{corpus}")
    shutil.rmtree(folder)  # the model must do without it
    return model


def test_it_gives_every_layer(labeller):
    tagger = hybridtag.load(model=labeller, parse=True, confidence=True)
    doc = tagger("Ana Panić dolazi iz kuće. Pas vidi kuće.")
    assert [token.msd for token in doc] == "Npfsn Npmsn Vmr3s Sg Ncfsg Z Ncmsn Vmr3s Ncfpa Z".split()  # noqa: SIM905
    assert [token.lemma for token in doc][2:5] == ["dolaziti", "iz", "kuća"]
    assert [(entity.text, entity.type) for entity in doc.entities] == [("Ana Panić", "PER")]
    assert [(token.deprel, token.head and token.head.text) for token in doc][6:] == [
        *(("advcl", "vidi"), ("root", None), ("obl", "vidi"), ("punct", "vidi"))
    ]
    assert all(0.5 < token.confidence <= 1 for token in doc)
    assert tagger("").tokens == []
    assert float((labeller / "CARD.md").read_text("utf-8").split("|")[-2]) > 90


def test_a_sentence_longer_than_the_encoder_reads_is_tagged(labeller, run):
    result = run("tag", "-m", labeller, "--parse", stdin="Pas vidi kuće 中 <s> " * 150 + "k" * 5000)
    rows = [line.split("\t") for line in result.stdout.split("\n") if "\t" in line]
    assert all(row[4] != "_" and (row[6] == "0") == (row[7] == "root") for row in rows)
    assert max(int(row[0]) for row in rows) > 100
    assert len([row for row in rows if row[1] == "vidi"]) == 150


def test_a_users_dictionary_decides_a_new_word(labeller, tmp_path):
    (tmp_path / "mine.tsv").write_text("vidim\tvidimac\tNcmsn\n", "utf-8")
    token = hybridtag.load(model=labeller, lexicons=tmp_path / "mine.tsv")("Pas vidim kuće.").tokens[1]
    assert (token.lemma, token.msd) == ("vidimac", "Ncmsn")


def test_the_lemma_head_overrules_only_guesses(labeller, tmp_path, monkeypatch):
    proposed, apply = {}, LemmaEdit.apply
    monkeypatch.setattr(LemmaEdit, "apply", lambda self, word: proposed.update({word: apply(self, word)}) or "glava")
    monkeypatch.setattr("hybridtag.neural.labeller.network._SURE_LEMMA", 0)
    (tmp_path / "mine.tsv").write_text("kuće\tkuća\tNcfpa\n", "utf-8")
    doc = hybridtag.load(model=labeller, lexicons=tmp_path / "mine.tsv")("Пас види куће. Пас зорба.")
    assert [token.lemma for token in doc][2:4] == ["кућа", "."]
    assert (doc.tokens[5].lemma, proposed["vidi"]) == ("глава", "videti")


def test_an_encoder_that_cannot_be_loaded_is_named(labeller, train, tmp_path):
    assert "cannot load the encoder" in train("no-encoder", f"labeller.encoder = '{tmp_path}'", exit_code=1)


def test_windows_answer_for_each_word_once_and_give_it_context(tokenizer):
    random, cutter = np.random.default_rng(0), PieceCutter(tokenizer, SpecialPieces(0, 1, 2, 3), SHORTEST_WINDOW)
    sentences = [["a" * random.integers(0, 12) + "b" for _ in range(size)] for size in (1, 4, 9, 200)]
    windows, answered = cutter.windows(sentences, [0] * 4), []
    for window in windows:
        assert len(window.pieces) <= SHORTEST_WINDOW
        assert window.start == len(answered)
        answered += [window.pieces[first : last + 1] for first, last in zip(window.firsts, window.lasts, strict=True)]
    assert [len(each) for each in answered] == [min(len(word), MAX_PIECES) for each in sentences for word in each]
    assert {tokenizer.id_to_token(each[-1])[-1] for each in answered} == {"b"}
    assert all(each.firsts[0] > 1 and each.lasts[-1] < len(each.pieces) - 2 for each in windows[-9:-1])


@pytest.mark.parametrize(("word", "lemma"), [("Kuće", "kuća"), ("NATO-a", "NATO"), ("NIŠU", "Niš"), ("je", "biti")])
def test_an_edit_gives_its_lemma(word, lemma):
    assert LemmaEdit.between(word, lemma).apply(word) == lemma
    assert LemmaEdit.between(word, lemma).apply("x") == ""


@pytest.mark.parametrize("family", ["hbs", "sl"])
def test_the_recipes_take_the_bundled_corpora_alone(family):
    recipes = Path(__file__).parents[2] / "recipes"
    recipe = read_recipe(recipes / "labeller" / f"{family}.toml")
    assert recipe.corpus == read_recipe(recipes / f"{family}.toml").corpus
    assert (recipe.labeller.encoder, recipe.silver, recipe.network) == ("FacebookAI/xlm-roberta-large", (), None)
