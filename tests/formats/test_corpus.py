import pytest

from hybridtag.errors import InputError
from hybridtag.formats.corpus import read_corpus, spans_of


def row(number, form, misc="_", *more):
    return "\t".join([str(number), form, form.lower(), "NOUN", "Nc", "_", "_", "_", "_", misc, *more])


@pytest.fixture
def read(tmp_path):
    def read(name, *lines):
        (tmp_path / name).write_text("\n".join(lines), "utf-8")
        return read_corpus(tmp_path / name)

    return read


def test_conllu_tells_a_missing_layer_from_an_empty_one(read):
    first, second = read(
        "a.conllu",
        *("# newdoc", "", row("1-2", "Ana#"), row(1, "Ana", "NER=B-PER|SpaceAfter=No"), row(2, "#"), row("2.1", "x")),
        *("", "# text = pas", row(1, "pas", "MWE=O")),
    )
    assert (first.forms, first.glued, first.starts_document) == (["Ana", "#"], [False, True], True)
    assert (first.entities, first.compounds) == ([(0, 1, "PER")], None)
    assert (second.entities, second.compounds, second.starts_document) == (None, [], False)


def test_cupt_keeps_contiguous_expressions(read):
    column = ["1:PROPN|NE-PERS.final", "1", "2:VID", "3:ADV|MWE", "3", "2"]
    (sentence,) = read("a.cupt", *(row(number, "x", "_", cell) for number, cell in enumerate(column, 1)))
    assert (sentence.entities, sentence.compounds) == ([(0, 2, "PER")], [(3, 5, "ADV")])


@pytest.mark.parametrize("gap", ["\t", " "])
def test_iob_columns_may_hold_hashtags(read, gap):
    lines = ["# a comment", "#sneg B-X", "red B-N", "vožnje I-N", "# B-PONCT", "Niš B-LOC"]
    (sentence,) = read("a.iob", lines[0], *(line.replace(" ", gap) for line in lines[1:]))
    assert sentence.forms == ["#sneg", "red", "vožnje", "#", "Niš"]
    assert (sentence.entities, sentence.compounds) == ([(4, 5, "LOC")], [(1, 3, "N")])


def test_a_stray_inside_label_opens_a_span():
    assert spans_of(["I-A", "I-A", "I-B", "O", "I-B", "B-B"]) == [(0, 2, "A"), (2, 3, "B"), (4, 5, "B"), (5, 6, "B")]


@pytest.mark.parametrize(
    ("name", "lines", "message"),
    [
        ("a.conllu", [row(1, "a"), "2\tb"], "a.conllu:2: expected 10"),
        ("a.conllu", [row(1, "a"), row(1, "b")], "a.conllu:2: .*blank line"),
        ("a.cupt", [row(1, "a")], "a.cupt:1: expected 11"),
        ("a.txt", ["Pas spava u kući."], "a.txt:1: expected CoNLL-U"),
    ],
)
def test_a_bad_line_is_named(read, name, lines, message):
    with pytest.raises(InputError, match=message):
        read(name, *lines)
