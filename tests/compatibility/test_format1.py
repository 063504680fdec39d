"""Models and a compiled lexicon in format 1 must open in every later version, and give what they gave.

hybridtag 0.1.0 made everything in format1/ from the model-written files in format1/sources/, with `train NAME.toml`
and `build-lex lexicon`, and it gave the results in format1/expected/. Never make them again: a new format gets a
folder of its own.
"""

from pathlib import Path

import pytest

import hybridtag

FOLDER = Path(__file__).parent / "format1"
SOURCES, EXPECTED, LEXICON = FOLDER / "sources", FOLDER / "expected", FOLDER / "lexicon.lex"

# The text, and the arguments of `load`.
CASES = {
    "factored": ("text.txt", {"model": FOLDER / "factored"}),
    "network": ("text.txt", {"model": FOLDER / "factored", "rescore": True}),
    "crfsuite": ("text.txt", {"model": FOLDER / "crfsuite"}),
    "bilstm": ("text.txt", {"model": FOLDER / "bilstm"}),
    "lexicon": ("lexicon.txt", {"model": FOLDER / "factored", "lexicons": [LEXICON]}),
}


def rows(case):
    """Each token with its probability, and then each entity and compound."""
    text, options = CASES[case]
    doc = hybridtag.load(**options, confidence=True)((SOURCES / text).read_text("utf-8"))
    tokens = [[token.text, token.lemma, token.msd, token.upos, token.feats, token.confidence] for token in doc.tokens]
    return tokens + [[span.text, span.lemma, span.type, 1] for span in [*doc.entities, *doc.compounds]]


@pytest.mark.parametrize("case", CASES)
def test_a_stored_model_tags_as_it_did(case):
    if case == "bilstm":
        pytest.importorskip("torch", reason="needs the 'train' extra")
    expected = [line.split("\t") for line in (EXPECTED / f"{case}.tsv").read_text("utf-8").splitlines()]
    found = rows(case)
    assert [row[:-1] for row in found] == [row[:-1] for row in expected]
    assert [row[-1] for row in found] == pytest.approx([float(row[-1]) for row in expected], abs=0.02)


@pytest.mark.parametrize("compiled_again", [False, True])
def test_a_stored_lexicon_gives_back_its_entries(run, tmp_path, compiled_again):
    lexicon = LEXICON
    if compiled_again:
        lexicon = tmp_path / "more.lex"
        assert run("build-lex", LEXICON, SOURCES / "lexicon" / "table.tsv", "-o", lexicon).exit_code == 0
    expected = (EXPECTED / "entries.dic").read_text("utf-8")
    assert sorted(run("export-lex", lexicon).stdout.splitlines()) == sorted(expected.splitlines())


def test_info_reads_a_stored_model(run):
    shown = run("info", "-m", FOLDER / "factored").stdout
    assert "format 1" in shown and "# The model `factored`" in shown
