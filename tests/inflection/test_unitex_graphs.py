import re

import pytest

from hybridtag.errors import HybridtagError
from hybridtag.inflection.delas import DelasReader

pytest.importorskip("pynini")


def write_graph(folder, name, *boxes):
    """Boxes are (content, targets), numbered from 2; the start box leads to box 2."""
    rows = [("<E>", [2]), ("", []), *boxes]
    lines = [f'"{content}" 0 0 {len(targets)} {" ".join(map(str, targets))}' for content, targets in rows]
    (folder / f"{name}.grf").write_text("\r\n".join(["#Unigraph", "#", str(len(rows)), *lines]), "utf-16")


def inflect(folder, line):
    (folder / "in.dic").write_text(line, "utf-8")
    return list(DelasReader(None, folder).read(folder / "in.dic"))


def readings(entries):
    return {(e.form, e.lemma, e.pos, e.markers, code) for e in entries for code in e.codes or [""]}


@pytest.mark.parametrize("case", ["fr-simple", "operators", "pl-compound", "sr-compound"])
def test_forms_are_those_of_unitex(shared, case):
    folder = shared / "unitex" / "oracle" / f"c-inflect-{case}"
    expected = set()
    for line in (folder / "expected.dic").read_text("utf-8").splitlines():
        form, lemma, names, codes = re.fullmatch(r"(.+?),(.+?)\.([^:]+):?(.*)", line).groups()
        pos, *markers = names.split("+")
        expected |= {
            (form.replace("=", joint), lemma, pos, tuple(markers), code) for joint in " -" for code in codes.split(":")
        }
    assert readings(DelasReader(None, folder / "Inflection").read(folder / "input.dic")) == expected


def test_operators_subgraphs_and_markers(tmp_path):
    write_graph(tmp_path, "Case", ("a/:2", [1]))
    write_graph(tmp_path, "Fleeting", ("<a$>$", [3, 4]), (":Case", [1]), (r"\"L\" i+\" \"u/+Odd:3:7", [1]))
    assert readings(inflect(tmp_path, "lonac,N(Fleeting)+Conc // a pot")) == {
        ("lonca", "lonac", "N", ("Conc",), "2"),
        *((form, "lonac", "N", ("Conc", "Odd"), code) for form in ("loncLi", "lonc u") for code in "37"),
    }


@pytest.fixture
def multiflex(tmp_path):
    (tmp_path / "Morphology.txt").write_text("X\n<CATEGORIES>\nNb : s, p\nGen:m,f\n<CLASSES>\nnoun:(Nb,<var>)\n")
    (tmp_path / "Equivalences.txt").write_text("X\ns:Nb=s\np: Nb = p\nm:Gen=m\nf:Gen=f\n")
    write_graph(tmp_path, "N1", ("<E>", [3, 4]), ("<E>/:fs", [1]), ("s/:fp", [1]))
    write_graph(tmp_path, "A1", ("<E>", [3, 4, 5]), ("<E>/:ms", [1]), ("e/:fs", [1]), ("es/:fp", [1]))
    write_graph(tmp_path, "NC_NA", ("<$1:Nb=$n;Gen==$g> <$2> <$3:Nb=$n;Gen=$g>/<Gen=$g;Nb=$n>", [1]))
    return tmp_path


def test_compound_words_agree(multiflex):
    entries = inflect(multiflex, "carte(carte.N1:fs) bleue(bleu.A1:fs),NC_NA+Comp   //a card")
    assert {(e.form, e.pos, e.codes) for e in entries} == {
        ("carte bleue", "N", ("fs",)),
        ("cartes bleues", "N", ("fp",)),
    }


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("carte bleue,NC_NA", "the graph inflects 'carte'"),
        ("carte(carte.N1:fz) bleue(bleu.A1:fs),NC_NA", "'z' of the code"),
        ("carte(carte.N9:fs) bleue(bleu.A1:fs),NC_NA", "N9.grf"),
        ("carte(carte.N1:fs),NC_NA", "no form"),
    ],
)
def test_bad_compound_names_its_line(multiflex, line, cause):
    with pytest.raises(HybridtagError, match=f"in.dic:2: .*{cause}"):
        inflect(multiflex, "\n" + line)


@pytest.mark.parametrize(
    ("boxes", "cause"),
    [
        ([("a", [2, 1])], "loop"),
        ([(":N1", [1])], "box 2: .*circular"),
        ([(":Gone", [1])], "box 2: .*Gone.grf"),
        ([("<X=a>", [1])], "box 2"),
        ([("<a", [1])], "box 2: < is never closed"),
        ([*(("a+b", [n + 1]) for n in range(2, 60)), ("a", [1])], "over 20,000 paths"),
    ],
)
def test_bad_graph_is_refused(tmp_path, boxes, cause):
    write_graph(tmp_path, "N1", *boxes)
    with pytest.raises(HybridtagError, match=f"N1.grf.*{cause}"):
        inflect(tmp_path, "pas,N1")


def test_doubling_subgraphs_are_refused(tmp_path):
    for depth in range(30):
        write_graph(tmp_path, f"N{depth}", (f":N{depth + 1}", [3]), (f":N{depth + 1}", [1]))
    write_graph(tmp_path, "N30", ("a", [1]))
    with pytest.raises(HybridtagError, match="boxes"):
        inflect(tmp_path, "pas,N0")
