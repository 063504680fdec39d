"""Adapting the toy model, and those of format 1, to a model-written corpus with types and words of its own."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import hybridtag
from hybridtag.core.hashing import word_keys
from hybridtag.model import Model
from hybridtag.training.adapting.entity_types import TypeLineage
from hybridtag.training.adapting.words import summed
from hybridtag.words.vocabulary import TagCounts

FORMAT1 = Path(__file__).parents[1] / "compatibility" / "format1"
# Its places are TOP, it has drugs, and it does not mark persons.
SENTENCES = [
    "Marko/Marko/Npmsn/O radi/raditi/Vmr3s/O u/u/Sl/O Novom/nov/Agpmsly/B-TOP Sadu/Sad/Npmsl/I-TOP ././Z/O",
    "Pas/pas/Ncmsn/O vidi/videti/Vmr3s/O zorbe/zorbica/Ncfpa/B-DRUG ././Z/O",
    "Pas/pas/Ncmsn/O dolazi/dolaziti/Vmr3s/O iz/iz/Sg/O kuće/kuća/Ncfsg/O ././Z/O",
]


def write(path, tags=True, entities=True, times=30):
    def row(number, form, lemma, msd, entity):
        columns = [number, form, *([lemma, "_", msd] if tags else "___"), *"____", f"NER={entity}" if entities else "_"]
        return "\t".join(map(str, columns)) + "\n"

    sentences = ["".join(row(n, *word.split("/")) for n, word in enumerate(each.split(), 1)) for each in SENTENCES]
    path.write_text("\n".join(sentences * times) + "\n", "utf-8")
    return path


def entities(tagger, text):
    return [(entity.text, entity.type) for entity in tagger(text).entities]


@pytest.fixture
def adapt(run, tmp_path):
    def adapt(base, name="adapted", **layers):
        corpus = write(tmp_path / "mine.conllu", **layers)
        result = run("train", "--base", base, "--train", corpus, "--dev", corpus, "-o", tmp_path / name)
        assert result.exit_code == 0, result.stderr
        return tmp_path / name

    return adapt


def test_new_types_and_words_are_learned_and_the_rest_stays(adapt, model):
    folder = adapt(model)
    tagger, base = hybridtag.load(model=folder, confidence=True), hybridtag.load(model=model)
    assert entities(tagger, "Ana Panić radi u Novom Sadu.") == [("Ana Panić", "PER"), ("Novom Sadu", "TOP")]
    assert entities(tagger, "Marko vidi zorbe.") == [("Marko", "PER"), ("zorbe", "DRUG")]
    word = tagger("Marko vidi zorbe.").tokens[2]
    assert (word.lemma, word.msd, word.confidence > 0.5) == ("zorbica", "Ncfpa", True)
    unseen = "Red vožnje dolazi radi škole. Ana Panić čeka 5 minuta."
    assert [(token.msd, token.lemma) for token in tagger(unseen)] == [(each.msd, each.lemma) for each in base(unseen)]
    card = (folder / "CARD.md").read_text("utf-8")
    assert "LOC is now TOP" in card
    assert "Model-written" in card
    assert (adapt(model, "other") / "units.bin").read_bytes() == (folder / "units.bin").read_bytes()


def test_a_layer_that_the_corpus_lacks_is_left_alone(adapt, model):
    for layers, same, changed in (({"tags": False}, "morphology", "units"), ({"entities": False}, "units", "words")):
        folder = adapt(model, **layers)
        assert (folder / f"{same}.bin").read_bytes() == (model / f"{same}.bin").read_bytes()
        assert (folder / f"{changed}.bin").read_bytes() != (model / f"{changed}.bin").read_bytes()


def test_a_base_without_entities_learns_them(adapt, run, data, tmp_path):
    run("train", "-l", "sr", "--no-lexicon-features", "--train", data / "tags.conllu", "-o", tmp_path / "base")
    assert Model.load(tmp_path / "base").units is None
    assert entities(hybridtag.load(model=adapt(tmp_path / "base")), "Pas vidi zorbe.") == [("zorbe", "DRUG")]


@pytest.mark.parametrize("name", ["factored", "crfsuite"])
def test_a_base_of_format_1_is_adapted_again_and_again(adapt, name):
    folder = adapt(adapt(FORMAT1 / name, "once"), times=40)
    for rescore in {False, (folder / "network.bin").exists()}:
        assert entities(hybridtag.load(model=folder, rescore=rescore), "Pas vidi zorbe.") == [("zorbe", "DRUG")]
    assert (folder / "network.bin").exists() == (name == "factored")


def test_a_few_sentences_are_enough_to_run(adapt, model):
    assert entities(hybridtag.load(model=adapt(model, times=1)), "Marko vidi kuće.") == [("Marko", "PER")]


def test_what_cannot_work_is_refused(run, model, tmp_path):
    corpus, own = write(tmp_path / "mine.conllu"), shutil.copytree(model, tmp_path / "own")
    bare = write(tmp_path / "bare.conllu", tags=False, entities=False)
    for options, exit_code, message in [
        (["--base", "xx", "--train", corpus], 2, "or a model's folder"),
        (["--base", model], 2, "needs --train"),
        (["--base", model, "--train", corpus, "--parse"], 2, "takes only"),
        (["--base", model, "--train", corpus, "-l", "sl"], 1, "is not for 'sl'"),
        (["--base", model, "--train", bare], 1, "no entities, and no tags"),
        (["--base", FORMAT1 / "bilstm", "--train", corpus], 1, "no CRF to adapt"),
        (["--base", own, "--train", corpus, "-o", own], 1, "would replace an input"),
    ]:
        result = run("train", "-o", tmp_path / "new", *options)
        assert (result.exit_code, message in result.stderr) == (exit_code, True), result.stderr


def test_a_type_is_replaced_only_if_new_ones_cover_most_of_it():
    pairs = [([(0, 2, "TOP")], [(1, 2, "LOC")])] * 3 + [([(0, 1, "DATE")], [(0, 1, "TIME"), (3, 4, "TIME")])] * 3
    lineage = TypeLineage.of(["LOC", "PER", "TIME"], [*pairs, ([(0, 1, "DRUG")], [])])
    assert (lineage.parents, lineage.replaced) == ({"TOP": "LOC", "DATE": "TIME"}, {"LOC"})
    assert [kind for kind in ("LOC", "PER", "TIME") if lineage.keeps(kind)] == ["PER", "TIME"]
    assert lineage.network_labels(["B-DATE", "B-N", "I-TOP"], ["B-N", "B-TIME", "I-LOC"]) == [-1, 0, 2]


def test_counts_add_up_by_word_casing_and_tag():
    def table(words, edges, tags, counts):
        return TagCounts(word_keys(words), np.array(edges, "i4"), np.array(tags, "i2"), np.array(counts, "u2"))

    total = summed(
        table(["a"], [0, 1, 2], [5, 6], [65_000, 1]), table(["b", "a"], [0, 0, 1, 3, 3], [7, 5, 6], [2, 999, 3])
    )
    edges = (total.bounds[2 * row : 2 * row + 3] for row in total.table.find(word_keys(["a", "b"])))
    runs = [slice(*each[at : at + 2]) for each in edges for at in (0, 1)]
    found = [dict(zip(total.tags[run].tolist(), total.counts[run].tolist(), strict=True)) for run in runs]
    assert found == [{5: 65_535, 6: 3}, {6: 1}, {}, {7: 2}]
