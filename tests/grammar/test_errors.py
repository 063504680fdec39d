"""What cannot work is refused, with its place."""

import pytest

from hybridtag.errors import GrammarError
from hybridtag.grammar.compile.compiler import compile_grammars


@pytest.mark.parametrize(
    ("boxes", "message"),
    [
        (["<N"], "box 2: < is never closed"),
        (["a", ":Gone"], "box 3: the subgraph .*Gone.grf is missing"),
        ([":main"], "box 2: main.grf calls itself"),
        (["<N-Hum>"], "box 2: .*--negation minus"),
        (["<N+>"], "box 2: .*empty part"),
        (["<N:fs+Hum>"], "box 2: .*marker after a code"),
        (["<N +Hum>"], "box 2: .*impossible code"),
        (["<MOT+Hum>"], "box 2: <MOT> takes no marker"),
        (["<<(a>>"], "box 2: the filter"),
        (["<NB><<1>>"], "box 2: <NB> cannot take a filter"),
        (["a/$x.WHAT$"], r"box 2: the output command \$x.WHAT\$"),
        (["a/5$"], "box 2: the output has a lone"),
        (["a/$x.SET$"], "box 2: a test of a variable works only in locate"),
        (["a/$[5,2]$"], "box 2: a repetition"),
        (["$[", "a"], r"box 2: a path from \$\[ meets no"),
        (["a", "$>"], r"box 3: \$> closes nothing"),
        (["$<", "$![", "a", "$]", "$>"], "box 3: .*not supported in morphological mode"),
        (["a", ("<E>/<x>", 3, 1)], "box 3: this is on a loop that reads no token"),
        (["a", "{STOP}"], "box 3: .*no tag that can match"),
        (["a", ""], "box 3: the box is empty"),
        (["<E>"], "can match no text"),
        ([("a", 2)], "no path leads"),
        ([("a", 9)], "box 2 leads to box 9"),
    ],
)
def test_graph(graph, boxes, message):
    with pytest.raises(GrammarError, match=rf"main\.grf.*{message}"):
        compile_grammars([graph(*boxes)])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.grammar", "stage s = a\n  :b", ":2: no rule is named 'b'"),
        ("a.grammar", "a = x :a\nstage s = :a", ":1: the rule 'a' calls itself"),
        ("a.grammar", "a = x\na = y", ":2: 'a' is already defined"),
        ("a.grammar", "stage s = x\nb |= y", ":2: .* no file defines"),
        ("a.grammar", "stage s = (a | b", r":1: \( is never closed"),
        ("a.grammar", "stage s = a | | b", ":1: an alternative is empty"),
        ("a.grammar", "stage s = a , b", ":1: unexpected ,"),
        ("a.grammar", "stage s = a\nb", ":2: expected"),
        ("a.grammar", "stage s = <N:%c>", ":1: .* parameter"),
        ("a.grammar", "stage s = [A a] | @A", ":1: no earlier stage makes @A"),
        ("a.grammar", "stage s = (?<! a b) c", ":1: .* looks at one token"),
        ("a.grammar", "stage s = ((a{100}){100}){100}", ":1: .* over 500,000 arcs"),
        ("a.grammar", "stage s = " + "(" * 500 + "a" + ")" * 500, ":1: brackets may nest"),
        ("a.grammar", 'include "gone.grammar"', ":1: cannot include"),
        ("a.grammar", "a = b", "nothing to run"),
        ("a.grf", "a = b", ":1: not a Unitex graph"),
        ("a.grf", '#Unigraph\n#\n3\n"<E>" 0 0 1 2\n"" 0 0 0\n', ":3: the graph announces 3 boxes"),
        ("a.csc", '"gone.fst2" Merge', ":1: found no .grf"),
        ("a.csc", '\n"a.fst2" Merge Enabled 1 @', ":2: generic graphs"),
    ],
)
def test_file(write, name, text, message):
    with pytest.raises(GrammarError, match=f"{name}.*{message}"):
        compile_grammars([write(name, text)])
