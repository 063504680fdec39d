"""Labelled spans over our own tokens."""

import pickle
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridtag.core.archive import Archive
from hybridtag.errors import GrammarError
from hybridtag.grammar.compile.compiler import compile_grammars
from hybridtag.grammar.match.recognizer import Recognizer


@pytest.mark.parametrize(
    ("expression", "text", "expected"),
    [
        ("časova", "časova ЧАСОВА casova časa", ["časova", "ЧАСОВА", "casova"]),
        ("Đorđe", "Djordje đorđe ĐORĐE", ["Djordje", "ĐORĐE"]),
        ("љубав", "Ljubav", ["Ljubav"]),
        ('"m"', "m M", ["m"]),
        ("5. maja", "od 5. maja i 15. maja", ["5. maja"]),
        ("žiro-račun", "žiro-račun i žiro - račun", ["žiro-račun", "žiro - račun"]),
        ("'(' ~ u", "(u ( u", ["(u"]),
        ("'(' _ u", "(u ( u", ["( u"]),
        ("<N:fs2:fs3>", "kuća kuće kući", ["kuće", "kući"]),
        ("<kuće,kuća>", "kuća kuće", ["kuće"]),
        ("<kuća:p>", "kuća kuće", ["kuće"]),
        ("<DIC+Hum>", "Ana grad", ["Ana"]),
        ("<N~NProp>", "Ana grad", ["grad"]),
        ("<N+NProp>", "sad Sad", ["Sad"]),
        ("<N+Top>", "u Cacku, Nisu, Novom Sadu", ["Cacku", "Novom Sadu"]),
        ("<CDIC>", "u Čačku i Novom Sadu", ["Novom Sadu"]),
        ("<SDIC+Top>", "u Čačku i Novom Sadu", ["Čačku"]),
        ("<N><<m S>>", "u Čačku i Novom Sadu", ["Novom Sadu"]),
        ("<!N>", "lep grad, xyz", ["lep", "xyz"]),
        ("<!DIC>", "lep grad, xyz 12", ["xyz"]),
        ("<PRE><<ić$>>", "Перић PERIĆ mladić Perića", ["Перић", "PERIĆ"]),
        ("<<^[^[:digit:]]{2}$>>", "ab 12 a abc", ["ab"]),
        ("<NB>{2,3}", "1 x 1 2 3 4 5", ["1 2 3", "4 5"]),
        ("(?<! {S}) <PRE>", "Dođe Ana. Ode Mira.", ["Ana", "Mira"]),
        ("<MOT> '.' {S}", "Dođe Ana. Ode", ["Ana."]),
        ("<TOKEN>+", "Dođe Ana. Ode Mira.", ["Dođe Ana.", "Ode Mira."]),
        ("<A> (?! <N> u)", "lep grad u, lepa kuća", ["lepa"]),
        ("(?<= <NB>) <NB>", "1 2 3", ["2", "3"]),
    ],
)
def test_expressions(spans, expression, text, expected):
    assert spans(f"stage x = {expression}", text) == [(match, "X") for match in expected]


def test_a_cascade_nests_and_hides(spans):
    grammar = """
stage places = [LOC.city <N+Top>]
stage firms = [ORG [kind banka] u @LOC] | [BAD Sadu | <N+Top>]
stage whole = [x @ORG]
"""
    assert spans(grammar, "Banka u Novom Sadu") == [
        ("Banka u Novom Sadu", "x"),
        ("Banka u Novom Sadu", "ORG"),
        ("Banka", "kind"),
        ("Novom Sadu", "LOC.city"),
    ]


def test_longest_wins_then_the_earlier_alternative(spans):
    grammar = "stage s = lep grad | [A <A>] | [B <MOT>] | [C lepa kuća] | (?<= u) [D <N>]"
    assert spans(grammar, "lep, lepa kuća, lep grad, u lepa kuća") == [
        ("lep", "A"),
        ("lepa kuća", "C"),
        ("u", "B"),
        ("lepa kuća", "C"),
    ]


def test_languages_fill_in_a_shared_file(spans, write):
    write("all/common/np.grammar", "extra =\nnp(c) = <A:%c>* <N:%c>\nstage s = [NP :np(fs1, ms1) :tail? | :extra]")
    main = write("all/sr/main.grammar", 'include "../common/np.grammar"\ntail = sad\n\nextra |=\n  | u # note\n  | i')
    expected = [("lepa kuća sad", "NP"), ("i", "NP"), ("grad", "NP")]
    assert spans(main.parent.parent, "lepa kuća sad i lepa grad") == expected


@pytest.mark.parametrize(
    ("boxes", "expected"),
    [
        (
            ["<aspirin>/<drug>", "<NB>/<dose>", "mg", "<E>/</dose></drug>"],
            [("aspirina 50 mg", "DRUG"), ("50 mg", "DOSE")],
        ),
        (["<aspirin>/{", "<E>/,.DRUG+pill}", "<NB>"], [("aspirina", "DRUG.pill")]),
        (["<NB> mg", "<E>/,.DOSE"], [("50 mg", "DOSE")]),
        (["<NB>/[NUM ", "<E>/]", "mg"], [("50", "NUM")]),
        (["5. maja+žiro-račun"], [("5. maja", "MAIN"), ("žiro-račun", "MAIN")]),
        (["<NB>", ".", "<MOT>"], [("5. maja", "MAIN"), ("15. maja", "MAIN")]),
        (["$<", "ne", "<A>", "$>"], [("nelepa", "MAIN")]),
        (["$<", "<MOT>", ("<MOT>", 4, 5), "-ra", "čun", "$>"], [("žiro-račun", "MAIN")]),
        ([("<E>", 3, 4), ("mg/<a>${1}$", 1), ("mg/<b>${2}$", 1)], [("mg", "B")]),
    ],
)
def test_graphs_give_labels(spans, graph, boxes, expected):
    assert spans(graph(*boxes), "Uze aspirina 50 mg 5. maja i 15. maja, nelepa žiro-račun") == expected


def test_a_unitex_cascade_gives_nested_labels(spans, graph, write):
    graph("<N+Top>/{", "<E>/,.Place}", name="place")
    graph(("u+iz/{", 3), "<Place>", "<E>/,.Place}", name="where")
    cascade = write(
        "c.csc", '"C:\\My Unitex\\Place.fst2" Merge\n"gone.fst2" M Disabled\n"where.fst2" Merge Enabled *\n'
    )
    assert spans(cascade, "iz u Čačku") == [("iz u Čačku", "PLACE"), ("u Čačku", "PLACE"), ("Čačku", "PLACE")]


def test_saved_and_pickled(spans, graph, dictionaries, tmp_path):
    compile_grammars([graph("5. maja")])["grammars"].save(tmp_path / "saved", "grammar", 1)
    recognizer = Recognizer(Archive.load(tmp_path / "saved", "grammar", 1), dictionaries)
    assert spans(pickle.loads(pickle.dumps(recognizer)), "od 5. маја") == [("5. маја", "MAIN")]
    assert spans(recognizer, "") == []


def test_loops_that_fail_late_and_exponential_automata(spans):
    """Backtracking would never finish the first, nor determinising the second."""
    assert spans("stage s = (<NB> | <TOKEN> <NB> | <NB>+)+ x", "12 " * 20_000) == []
    assert spans("stage s = (a | b)* a (a | b){24}", "b a" + " b" * 30) == [("b a" + " b" * 24, "S")]


@pytest.mark.parametrize("shape", ["{}", "[S {}]"])
def test_a_long_list_as_a_stage(spans, shape):
    grammar = "stage s = " + " | ".join(shape.format(f"broj {number}") for number in range(1500))
    assert spans(grammar, "broj 1499 i broj 1500") == [("broj 1499", "S")]


def _combine(inner):
    pairs = st.tuples(inner, inner)
    return st.one_of(
        pairs.map(lambda pair: f"{pair[0]} {pair[1]}"),
        pairs.map(lambda pair: f"({pair[0]} | {pair[1]})"),
        st.tuples(inner, st.sampled_from(["?", "*", "+", "{2}", "{0,2}"])).map(lambda pair: f"({pair[0]}){pair[1]}"),
        st.tuples(st.sampled_from("=!"), inner, inner).map(lambda three: "(?{}{}) {} x".format(*three)),
        inner.map(lambda one: f"(?<!x) {one} y"),
    )


@given(st.recursive(st.sampled_from("xyz"), _combine, max_leaves=7), st.text("xyz", max_size=14))
def test_agrees_with_regular_expressions(spans, expression, letters):
    pattern, expected, start = expression.replace(" ", ""), [], 0
    while start < len(letters):
        ends = range(start + 1, len(letters) + 1)
        ends = [end for end in ends if re.compile(f"{pattern}(?=.{{{len(letters) - end}}}$)").match(letters, start)]
        expected += [(" ".join(letters[start : max(ends)]), "S")] if ends else []
        start = max(ends, default=start + 1)
    try:
        assert spans(f"stage s = {expression}", " ".join(letters)) == expected
    except GrammarError as error:
        assert "loop that reads no token" in str(error)


@pytest.mark.parametrize(
    "grammar",
    [
        "stage a = [X u (?! <N>)] | (?<! u | {S}) [Y <N> (?= <TOKEN> Ana)] | [Z <CDIC>] | (?<= i <TOKEN>?) [W <N>+]",
        "stage a = [X <N> [Y i]] | [Y u ~ '-' ~ <TOKEN>]\nstage b = [Z @X <TOKEN>?] | (?<= @Y) [W <N>] | [V <N>+ i]",
        "stage a = [X (<N> | u)+ (?! i)] | <A> [Y <N>] | [Z i] <TOKEN>",
    ],
)
def test_remembered_searches_find_what_new_ones_do(spans, write, dictionaries, grammar):
    archive = compile_grammars([write("memo.grammar", grammar)])["grammars"]
    remembering, forgetful = Recognizer(archive, dictionaries), Recognizer(archive, dictionaries)
    forgetful._memo = (forgetful._memo[0][:0], *forgetful._memo[1:])
    words = ["u", "i", "Ana", "grad", "kuća", "lepa", "Sadu", "Novom Sadu", "u -", "u-", ".", "\n\n"]
    for seed in range(5):
        text = " ".join(random.Random(seed).choices(words, k=2000))
        found = spans(remembering, text)
        assert len(found) > 100
        assert found == spans(forgetful, text)
    assert remembering._memo[0].any()
