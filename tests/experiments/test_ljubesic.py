from dataclasses import replace

import pytest
from click.testing import CliRunner

from experiments import ljubesic
from experiments.workshop import RECIPES, Workshop
from hybridtag.errors import InputError
from hybridtag.training.recipe_reader import read_recipe


@pytest.mark.parametrize(
    ("lang", "weights"),
    [
        ("sl", {"sl-news": 1, "sl-tweets": 10}),
        ("hr", {"hr-news": 1, "sr-news": 1, "hr-tweets": 10, "sr-tweets": 2}),
        ("sr", {"hr-news": 1, "sr-news": 2, "hr-tweets": 10, "sr-tweets": 4}),
    ],
)
def test_the_recipes_follow_the_paper(lang, weights):
    janes, lex, jsi, simpler = (
        read_recipe(RECIPES / f"{each.format(lang)}.toml") for each in ljubesic.SYSTEMS.values()
    )
    assert {corpus.name: corpus.weight for corpus in janes.corpus} == weights
    assert (janes.morphology.trainer, janes.morphology.crfsuite) == ("pa", {"max_iterations": 10})
    assert lex.corpus == janes.corpus and lex.lexicon and not janes.lexicon
    added = set(lex.morphology.templates) ^ set(janes.morphology.templates)
    assert {template.split("[")[0] for template in added} == {"readings"}
    assert simpler.bilstm == replace(jsi.bilstm, hidden=0) != jsi.bilstm


def test_a_base_keeps_its_own_lexicon_path(tmp_path):
    (tmp_path / "common").mkdir()
    (tmp_path / "common/base.toml").write_text('lexicon = ["my.dic"]\ncorpus = [{ name = "a", train = "a.conllu" }]')
    (tmp_path / "heir.toml").write_text('name = "heir"\nbase = "common/base.toml"')
    assert read_recipe(tmp_path / "heir.toml").lexicon == (str(tmp_path / "common/my.dic"),)


@pytest.mark.parametrize(
    ("base", "message"), [('"a.toml"', "its own `base`"), ('"b.toml"', r"b\.toml"), ("3", "'base' must be a list")]
)
def test_a_bad_base_is_refused(tmp_path, base, message):
    (tmp_path / "a.toml").write_text(f"base = {base}")
    with pytest.raises(InputError, match=message):
        read_recipe(tmp_path / "a.toml")


def test_janes_trains_and_tags_from_the_command_line(run, data, tmp_path):
    assert run("train", RECIPES / "janes/sr.toml", "--data", data, "-o", tmp_path / "model").exit_code == 0
    lines = run("tag", "-m", tmp_path / "model", stdin="Pas čita knjigu.").stdout.splitlines()
    assert [line.split("\t")[4] for line in lines if line[:1].isdigit()] == ["Ncmsn", "Vmr3s", "Ncfsa", "Z"]


def test_the_tables(data, table, tmp_path):
    pytest.importorskip("torch", reason="needs the 'train' extra")
    pytest.importorskip("gensim", reason="needs the 'train' extra")
    arguments = ["--data", str(data), "--peers", str(data), "--work", str(tmp_path), "--raw-words", "100"]
    output = CliRunner().invoke(ljubesic.main, arguments, catch_exceptions=False).stdout
    steps = table(output, "Table 2")
    assert len(steps) == 8 and steps[-1][2] == "100.00"
    baseline, *systems, _ = table(output, "Table 3")
    assert baseline == ["HunPos baseline", "88.89", "95.00", "95.00"]
    assert systems == [[name, "100.00", "100.00", "100.00"] for name in ljubesic.SYSTEMS]
    assert len(table(output, "McNemar")) == 10
    assert table(output, "Table 4") == []

    chosen = [*arguments, "--table", "3", "--table", "4", "--system", "JSI"]
    output = CliRunner().invoke(ljubesic.main, chosen, catch_exceptions=False).stdout
    assert [row[0] for row in table(output, "Table 3")] == ["HunPos baseline", "JSI", "Training tokens"]
    assert "Table 4" not in output


def test_the_confusions_of_one_system(data, table, tmp_path, monkeypatch, capsys):
    tagged = ljubesic.Study._tagged
    monkeypatch.setattr(ljubesic.Study, "_tagged", lambda study, _, lang: tagged(study, ljubesic.BASELINE, lang))
    ljubesic.Study(Workshop(data, tmp_path), data, 1.0, None, ["JSI-simpler"]).show_table_4()
    assert [len(row) for row in table(capsys.readouterr().out, "Table 4")] == [3]
