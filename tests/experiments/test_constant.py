import pytest
from click.testing import CliRunner

from experiments import constant
from experiments.corpus_lexicon import corpus_entries
from hybridtag.formats.corpus import Sentence
from hybridtag.training.data.corpora import CorpusPassage
from hybridtag.training.recipe import Corpus

COLUMNS = """\
Ana B-NE O NE B-NE
čita O O V B-V
red O B-N ? B-N
vožnje O I-N ? I-N
. O O PONCT B-PONCT

Pas O O N B-N
laje O O V B-V
svaki B-NE O ? B-NE
dan I-NE O ? I-NE
. O O PONCT B-PONCT

"""


def test_french_tables_and_finished_runs(data, table, tmp_path):
    arguments = ["--data", str(data), "--work", str(tmp_path), "--language", "french"]
    first = CliRunner().invoke(constant.main, arguments, catch_exceptions=False)
    rows = table(first.stdout, "Table 4")
    assert [row[:2] for row in rows] == [[system, measure] for system in constant.SYSTEMS for measure in ("SEG", "TAG")]
    assert {figure for row in rows for figure in row[2:]} == {"100.00"}
    assert [row[:4] for row in table(first.stdout, "Table 5")] == [
        ["all", "13", "100.00", "0.00"],
        ["multiword", "2", "100.00", "0.00"],
    ]
    again = CliRunner().invoke(constant.main, arguments, catch_exceptions=False)
    assert again.stdout == first.stdout
    assert "Made" in first.stderr and "Made" not in again.stderr


def test_serbian_compounds_are_scored_only_where_the_gold_has_them(data, table, tmp_path):
    arguments = ["--data", str(data), "--work", str(tmp_path), "--language", "serbian"]
    output = CliRunner().invoke(constant.main, arguments, catch_exceptions=False).stdout
    assert table(output, "Table 5, sr-news")[1][:2] == ["multiword", "1"]
    assert table(output, "Table 5, sr-compounds")[1][:2] == ["multiword", "2"]
    assert {row[1] for row in table(output, "Table 4, sr-compounds")} == {"SEG"}


def test_a_missing_corpus_is_named(tmp_path):
    result = CliRunner().invoke(constant.main, ["--data", str(tmp_path), "--work", str(tmp_path)])
    assert result.exit_code == 1
    assert "dev.cupt.gz" in result.stderr


def test_the_lexicon_has_no_reading_that_training_could_not_hide():
    def passage(fold, text):
        forms, tags = map(list, zip(*(word.split("/") for word in text.split()), strict=True))
        sentence = Sentence(forms, forms, tags, tags, tags, [{} for _ in forms])
        return CorpusPassage(Corpus("corpus", ""), "und", [sentence], fold, 1)

    entries = corpus_entries([passage(0, "la/DET porte/NOUN"), passage(1, "la/DET porte/VERB dort/VERB")])
    assert [(entry.form, entry.pos) for entry in entries] == [("dort", "VERB"), ("la", "DET")]


@pytest.mark.parametrize("strategy", constant.STRATEGIES)
def test_training_on_the_papers_columns(run, tmp_path, strategy):
    (corpus := tmp_path / "train.iob").write_text(COLUMNS * 20, "utf-8")
    assert run("train", "--train", corpus, "--strategy", strategy, "-o", tmp_path / "model").exit_code == 0
    tagged = run("tag", "-m", tmp_path / "model", "--to", "units", stdin="Ana čita red vožnje.\n\nPas laje svaki dan.")
    assert tagged.stdout == "Ana/NE čita/V red_vožnje/N ./PONCT\nPas/N laje/V svaki_dan/NE ./PONCT\n"


def test_a_model_trained_on_cupt_tags_cupt(run, data, tmp_path):
    train, dev = (data / "corpora" / "fr-sequoia" / f"{split}.cupt.gz" for split in ("train", "dev"))
    assert run("train", "--train", train, "--no-lexicon-features", "-o", tmp_path / "model").exit_code == 0
    lines = run("tag", "-m", tmp_path / "model", "--to", "units", dev).stdout.splitlines()
    assert lines[:2] == ["Jean_Valjean/PER dort/V ./PONCT", "Une/DET pomme_de_terre/N tombe/V ./PONCT"]


def test_a_model_of_upos_prints_only_the_features_that_a_tag_implies(run, tmp_path):
    words = [("la", "DET", "Gender=Fem|PronType=Art"), ("le", "DET", "Gender=Masc|PronType=Art")]
    rows = "".join(f"1\t{form}\tle\t{upos}\t_\t{feats}\t_\t_\t_\t_\n\n" for form, upos, feats in words)
    (corpus := tmp_path / "train.conllu").write_text(rows * 20)
    assert run("train", "--train", corpus, "-o", tmp_path / "model").exit_code == 0
    assert "\tPronType=Art\t" in run("tag", "-m", tmp_path / "model", stdin="le").stdout
