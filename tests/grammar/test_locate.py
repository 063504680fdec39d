"""The `locate` command, beyond what the Unitex cases show."""

import pytest

from hybridtag.grammar.locate import streaming
from hybridtag.lexicon.store import Lexicon


def rows(result):
    assert result.exit_code == 0, result.output
    return [tuple(line.split("\t")[2:]) for line in result.stdout.splitlines()[1:]]


@pytest.fixture
def own_tokens(run, monkeypatch, tmp_path, dictionaries):
    """Run `locate` with our tokeniser, and the small dictionary in place of the bundled one."""
    Lexicon.build(dictionaries.bundled.entries(), "hbs").save(tmp_path / "small.lex")
    monkeypatch.setattr("hybridtag.jobs.search.bundled_lexicon", lambda _: tmp_path / "small.lex")
    return lambda path, text, *options: run("locate", path, *options, stdin=text.encode())


@pytest.mark.parametrize(
    ("boxes", "text", "expected"),
    [
        (["$a(", "<MOT>", "$a)", "$b(", ("<MOT>", 6, 7), "$b)", "<E>/$a.EQUAL=b$!"], "x x y", [("x x", "x x!")]),
        (["$a(", "<MOT>", "$a)", "<E>/$a.UNEQUAL=#x$$b.UNSET$$$"], "x y", [("y", "y$")]),
        (["$a(", "<MOT>", "$a)", "$*", "<NB>/$a$="], "x 12", [("12", "x=12")]),
        (["x/${9}$", ("<E>", 4, 5), ("y/A", 1), ("y/B${2}$", 1)], "x y", [("x y", "x Ay")]),
        (["x/+$[2,]$"], "x y x x x", [("x x x", "'+x +x +x")]),
        ([('" "+x', 2, 3), "y"], "x x y", [("x x y", "x x y")]),
        (
            ["$<", "ne", "$v(", "<A>/$e$", "$v)", "$>", "<E>/:$v$:$e.CODE.FLEX$"],
            "nelepa",
            [("nelepa", "nelepa:lepa:aefs1g")],
        ),
        (["$<", "ne", '" "', "<A>/*", "$>"], "nelep ne lep", [("ne lep", "ne *lep")]),
        (["{kuće,kuća.N:p}"], "kuća kuće", [("kuće", "kuće")]),
        (["<TOKEN>"], "x {STOP}", [("x", "x")]),
    ],
)
def test_outputs(locate, graph, boxes, text, expected):
    assert rows(locate(graph(*boxes), text, "--to=tsv")) == expected


def test_subgraph_paths_and_lenience(locate, graph):
    graph("::Top+:Gone", name="parts/inner")
    graph("grad", name="Top")
    main = graph(":parts:inner")
    assert locate(main, "grad").exit_code == 1
    result = locate(main, "grad", "--lenient", "--to=tsv")
    assert rows(result) == [("grad", "grad")]
    assert "inner.grf:6: box 2" in result.stderr


def test_a_graph_as_a_dictionary(locate, graph):
    numbers = graph("sto+sto dva+3,14+grad", "<E>/,.NUM", name="numbers")
    text, main = "sto dva, 3,14 grad sto xyz", graph("<NUM>+<!DIC>")
    found = [match for match, _ in rows(locate(main, text, "--lexicon", numbers, "--to=tsv"))]
    assert found == ["sto dva", "3,14", "grad", "sto", "xyz"]
    for name, nouns in (("numbers", 1), ("numbers-", 0)):
        numbers = graph("grad", "<E>/,.NUM", name=name)
        assert len(rows(locate(graph("<N>"), text, "--lexicon", numbers, "--to=tsv"))) == nouns
    assert "no dictionary line" in locate(main, text, "--lexicon", graph("sto", name="bad")).stderr


def test_a_cascade_reports_offsets_in_the_input(locate, graph, write):
    graph("<N+Top>/{GRAD,.X}", name="first")
    graph("u/{", "<X>", "<E>/,.Y}", name="second")
    result = locate(write("two.csc", '"first.fst2" Replace\n"second.fst2" Merge'), "Čačku, u Novom Sadu", "--to=tsv")
    assert result.stdout.splitlines()[1:] == ["0\t5\tČačku\t{GRAD,.X}", "7\t19\tu Novom Sadu\t{u \\{GRAD\\,\\.X\\},.Y}"]


def test_limits(locate, graph, write):
    graph("x/x ", name="grow")
    assert "never settles" in locate(write("loop.csc", '"grow.fst2" Merge Enabled *'), "x").stderr
    assert "main.grf: matching needs more" in locate(graph(("<E>", 3, 4), ("x/A", 2, 1), ("x/B", 2)), "x " * 40).stderr


def test_our_notation_on_our_tokens(own_tokens, write):
    path = write("firms.grammar", "stage a = [LOC.city <N+Top>]\nstage b = [ORG [kind banka] u @LOC] | [BAD <PRE>]")
    assert own_tokens(path, "Банка у Новом Саду & 5.\r\n", "--to=xml").stdout_bytes.decode() == (
        "<csc><form><csc><form>Банка</form><code>kind</code></csc> у <csc><form>Новом Саду</form><code>LOC</code>"
        "<code>city</code></csc></form><code>ORG</code></csc> &amp; 5.\r\n"
    )
    assert own_tokens(path, "Banka u Čačku", "--width=0").stdout == "\t[ORG [kind Banka] u [LOC.city Čačku]]\t\n"


def test_a_graph_writes_inside_our_tokens(own_tokens, graph):
    assert rows(own_tokens(graph("<MOT>", "-/|", "<MOT>"), "Љиљо-љуљ", "--to=tsv")) == [("Љиљо-љуљ", "Љиљо|-љуљ")]
    assert rows(own_tokens(graph(".", "{S}", "<PRE>"), "Ode. Dođe", "--to=tsv")) == [(". Dođe", ". Dođe")]


def test_concordances_keep_text_as_text(locate, graph, tmp_path):
    text = "<b>lep\x1b grad\n</b>"
    assert locate(graph("grad"), text, "--width=5").stdout == "lep  \tgrad\t </b>\n"
    assert locate(graph("grad/<i>"), text, "--to=html", "-o", tmp_path / "out.html").stdout == ""
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert "<mark>&lt;i&gt;grad</mark>" in page
    assert "<b>" not in page


@pytest.mark.parametrize("boxes", [["<MOT>/[", "<MOT>", "<E>/]"], [("x", 2, 3), "y/!"], ["y", "$*", "<!DIC>/?"]])
@pytest.mark.parametrize("to", ["tsv", "text"])
def test_windows_do_not_change_the_result(locate, graph, monkeypatch, boxes, to):
    text = "xyz y " * 400 + "x " * 3000 + "y xyz " * 400
    whole = locate(graph(*boxes), text, "--to", to).stdout
    monkeypatch.setattr(streaming, "WINDOW", 1000)
    monkeypatch.setattr(streaming, "CONTEXT", 20)
    monkeypatch.setattr(
        "hybridtag.formats.text.reader.cut_blocks", lambda _: (text[at : at + 77] for at in range(0, len(text), 77))
    )
    assert len(whole) > 6000
    assert locate(graph(*boxes), text, "--to", to).stdout == whole


def test_empty_input(locate, own_tokens, graph):
    assert locate(graph("x"), "", "--to=text").stdout == own_tokens(graph("x"), " ").stdout == ""
