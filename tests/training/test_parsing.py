"""From a treebank to a tagger that parses."""

import itertools

import pytest

import hybridtag
from hybridtag.core.batch import Block
from hybridtag.errors import ModelError

NOUNS, VERBS = ("pas", "vuk", "sin", "brat"), ("vidi", "zove", "čeka")


@pytest.fixture(scope="module")
def treebank(tmp_path_factory):
    """A model-written one, with UPOS alone. The object comes last."""
    path, lines = tmp_path_factory.mktemp("trees") / "trees.conllu", []
    for subject, verb, other in list(itertools.product(NOUNS, VERBS, NOUNS)) * 6:
        words = [(subject, "NOUN", 2, "nsubj"), (verb, "VERB", 0, "root"), (other + "a", "NOUN", 2, "obj")]
        for number, (form, upos, head, deprel) in enumerate([*words, (".", "PUNCT", 2, "punct")], 1):
            lines.append(f"{number}\t{form}\t{form}\t{upos}\t_\t_\t{head}\t{deprel}\t_\t_\n")
        lines.append("\n")
    path.write_text("".join(lines), "utf-8")
    return path


def test_the_short_form_learns_trees_on_request(run, treebank):
    pytest.importorskip("torch", reason="needs the 'train' extra")
    folder = treebank.with_name("model")
    card = run("train", "--train", treebank, "--dev", treebank, "--parse", "-o", folder).stdout
    assert card.rstrip().endswith("| 100.00 |")
    tagger = hybridtag.load(model=folder, parse=True)
    heads, deprels, names = tagger.tag([Block("vuk zove brata.")]).trees
    assert (heads.tolist(), [names[each] for each in deprels]) == ([2, 0, 2, 2], ["nsubj", "root", "obj", "punct"])
    assert len(tagger.tag([Block("")]).trees.heads) == 0


def test_parsing_needs_a_treebank(run, data, model, tmp_path):
    result = run("train", "--train", data / "news.conllu", "--parse", "-o", tmp_path / "model")
    assert (result.exit_code, "no corpus has HEAD and DEPREL" in result.stderr) == (1, True)
    with pytest.raises(ModelError, match="has no parser"):
        hybridtag.load(model=model, parse=True)
