"""Unitex's own results, on real and model-written graphs."""

import gzip
import re
from collections import defaultdict
from functools import cache

import pytest

from hybridtag.core.files import read_lines, read_text

OPTIONS = {
    "-L": "--match=longest",
    "-S": "--match=shortest",
    "-A": "--match=all",
    "-I": "--mode=ignore",
    "-M": "--mode=merge",
    "-R": "--mode=replace",
}
CASES = {
    "d01-sr-numbers": ("NewBrojSlovima.grf", "--lenient"),
    "d02-de-pp": ("PP_simple.grf", "--mode=ignore", "--negation=minus"),
    "d03-fr-roman": ("CR.grf",),
    "d04-sr-pp": ("main.grf",),
    "d05-sr-title": ("main.grf",),
    "d06-sr-variables": ("main.grf", "--mode=replace"),
    "d07-sr-morpho": ("main.grf", "--morpho-lexicon={oracle}/a-uncompress-sr-kandid-simple/latKandid-dlf.bin"),
    "d08-sr-tagged": ("main.grf",),
    "d09-en-numbers": ("Dnum.grf",),
    "d10-de-np": ("NP_simple.grf", "--mode=ignore", "--negation=minus"),
}


@pytest.fixture(scope="module")
def oracle(shared):
    return shared / "unitex" / "oracle"


@pytest.fixture(scope="module")
def locate(oracle, run, tmp_path_factory):
    """Run a graph on a case's text, alphabet and dictionaries."""

    @cache
    def lexicon(folder):
        rejected = folder / "rejected-by-locate.txt"
        dropped = set(read_lines(rejected)) if rejected.exists() else set()
        lines = [line for name in ("dlf", "dlc") for line in read_lines(folder / name) if line not in dropped]
        path = tmp_path_factory.mktemp("lexicon") / "text.dic"
        path.write_text("\n".join(lines), encoding="utf-8")
        return path

    def call(case, graph, *options):
        folder = oracle / case
        text, words = folder / "text.snt", folder
        if not text.exists():
            text, words = oracle / "common" / "kandid.snt", oracle / "b-dico-kandid"
        alphabet = next(path for path in (folder / "Alphabet.txt", oracle / "common" / "Alphabet.txt") if path.exists())
        lexicons = ["--lexicon", lexicon(words)] if (words / "dlf").exists() else []
        options = [option.format(oracle=oracle) for option in options]
        result = run("locate", folder / graph, text, "--alphabet", alphabet, *lexicons, *options)
        assert result.exit_code == 0, result.output
        return result.stdout

    return call


@pytest.mark.parametrize("case", CASES)
def test_matches_are_those_of_unitex(oracle, locate, case):
    graph, *options = CASES[case]
    rows = locate(case, f"graphs/{graph}", "--to=tsv", *options).split("\n")[:-1]
    assert sorted(rows) == sorted(set(read_lines(oracle / case / "matches.tsv")))


@pytest.mark.parametrize("case", [case for case in CASES if "-de-" not in case])
def test_rewritten_text_is_that_of_unitex(oracle, locate, case):
    graph, *options = CASES[case]
    ours = locate(case, f"graphs/{graph}", "--to=text", *options)
    theirs = gzip.decompress((oracle / case / "merged.txt.gz").read_bytes()).decode()
    # Where a span has several outputs, Unitex's pick is arbitrary.
    arbitrary = {"d04-sr-pp": r"(?<=\[PP)\d", "d07-sr-morpho": r"\[\w+\.A\]"}.get(case, "^$")
    assert re.sub(arbitrary, "", ours).split("\n") == re.sub(arbitrary, "", theirs).split("\n")


def test_probes(oracle, locate):
    expected = defaultdict(set)
    for row in list(read_lines(oracle / "d-probes" / "matches.tsv"))[1:]:
        graph, options, match = row.split("\t", 2)
        expected[graph, options] |= {match} if match.strip() else set()
    found = {}
    for graph, options in expected:
        flags = [OPTIONS[flag] for flag in options.split() if flag in OPTIONS]
        flags += ["--morpho-lexicon={oracle}/d-probes/input.dic"] * ("-m" in options)
        found[graph, options] = set(locate("d-probes", f"graphs/{graph}.grf", "--to=tsv", *flags).splitlines()[1:])
    assert len(found) == 51
    assert found == expected


@pytest.mark.parametrize(("to", "name"), [("text", "expected.raw"), ("xml", "expected.txt")])
def test_cascade(oracle, locate, to, name):
    assert locate("e-sr-cascade", "cascade.csc", f"--to={to}") == read_text(oracle / "e-sr-cascade" / name)


def test_sentence_graph(oracle, locate):
    theirs = gzip.decompress((oracle / "e-sr-sentences" / "expected.txt.gz").read_bytes()).decode()
    assert locate("e-sr-sentences", "graphs/Sentence.grf", "--to=text").split("\n") == theirs.split("\n")
