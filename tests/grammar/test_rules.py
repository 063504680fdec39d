import itertools
import math
import random
import re
from pathlib import Path

import numpy as np
import pytest

import hybridtag
from hybridtag.crf.lattice import Transitions
from hybridtag.crf.trellis import Trellis
from hybridtag.errors import GrammarError
from hybridtag.grammar.compile.compiler import compile_grammars
from hybridtag.grammar.match.rule_automaton import RuleAutomaton
from hybridtag.lexicon.entry import Description

EXAMPLE = Path(__file__).parents[2] / "examples" / "readings.grammar"


def reading(tagger, text, word):
    return next((token.lemma, token.msd) for token in tagger(text).tokens if token.text == word)


def elag(graph, *paths, name="rule"):
    """A graph of paths, each a list of boxes."""
    firsts = list(itertools.accumulate(map(len, paths), initial=3))
    boxes = [("<E>", *firsts[:-1])]
    for first, path in zip(firsts, paths, strict=False):
        boxes += [(box, first + at + 1 if at + 1 < len(path) else 1) for at, box in enumerate(path)]
    return graph(*boxes, name=name)


@pytest.fixture(scope="module")
def ruled(write):
    return lambda text, **options: hybridtag.load("sr", grammars=write("rules.grammar", text), **options)


@pytest.mark.parametrize("options", [{}, {"confidence": True}, {"rescore": True}])
def test_the_example(options):
    tagger = hybridtag.load("sr", grammars=EXAMPLE, **options)
    assert reading(tagger, "Sveće gore.", "gore") == ("goreti", "Vmr3p")
    assert reading(tagger, "Сишао је из горе.", "горе") == ("гора", "Ncfsg")
    assert [reading(tagger, text, "boji")[0] for text in ("On boji ogradu.", "Ne boji se.")] == ["bojiti", "bojati"]
    assert reading(tagger, "Popeo se gore.", "gore")[1][0] == "R"


@pytest.mark.parametrize("lemma", ["bojati", "bojiti"])
def test_a_rule_chooses_between_the_lemmas_of_a_tag_in_its_context_only(ruled, lemma):
    tagger, plain = ruled(f"disambiguate r = ona [boji = <{lemma}.V>]"), hybridtag.load("sr")
    doc = tagger("Ona boji, a on boji.")
    assert [token.lemma for token in doc.tokens if token.text == "boji"] == [lemma, plain("A on boji.").tokens[2].lemma]


def test_a_demanded_reading_is_found_in_the_dictionary_and_the_context_stays(ruled):
    plain, rare = hybridtag.load("sr"), ["da", "kada", "u", "a", "o", "pre", "posle", "više", "godine", "sada", "vrlo"]
    for word in rare:
        guessed = {msd for _, msd, _ in plain.guess(word)}
        listed = [(lemma, msd) for lemma, each, _ in plain.dictionaries.lookup([word]).readings(0) for msd in each.msds]
        if left_out := [each for each in listed if each[1] not in guessed and each[1].isalnum() and each[0].islower()]:
            break
    lemma, msd = left_out[0]
    doc = ruled(f"disambiguate r = <V> [{word} = <{lemma}.{msd}>]")(f"Kaže {word} radi.")
    assert [(token.lemma, token.msd) for token in doc.tokens[:2]] == [("kazati", "Vmr3s"), (lemma, msd)]


def test_a_rule_that_cannot_be_kept_leaves_the_word_and_other_rules_alone(ruled):
    tagger = ruled("disambiguate a = ['.' = <goreti.V>]\ndisambiguate b = [gore = <goreti.V>]", confidence=True)
    tokens = tagger("Sveće gore.").tokens
    assert (tokens[1].lemma, tokens[2].msd, tokens[2].confidence > 0.9) == ("goreti", "Z", True)


def test_a_forbidden_reading_is_no_runner_up(ruled):
    def tags(tagger):
        token = tagger("Vidi gore.").tokens[1]
        assert token.confidence + sum(each[-1] for each in token.alternatives) == pytest.approx(1, abs=0.2)
        return [token.msd, *(each[1] for each in token.alternatives)]

    best, runner_up, *_ = tags(hybridtag.load("sr", confidence=True))
    left = tags(ruled(f"disambiguate r = [gore != <{runner_up}>]", confidence=True))
    assert left[0] == best
    assert runner_up not in left


def test_contexts_of_one_token_and_the_sentences_edge(ruled):
    tagger = ruled("disambiguate r = (?<! se) [gore = <goreti.V>] (?! <PREP>)\n  | {S} [mi = <ja.PRO>] '!' {S}")
    texts = ["Ide gore.", "Penje se gore.", "Ide gore na sprat."]
    assert [reading(tagger, text, "gore")[0] == "goreti" for text in texts] == [True, False, False]
    assert [reading(tagger, text, "Mi")[0] for text in ("Mi!", "Mi smo tu!")] == ["ja", "mi"]


def test_rules_and_stages_survive_compilation(run, write, graph, tmp_path):
    rules = write("both.grammar", "stage s = [LIGHT sveće]\ndisambiguate r = [gore = <goreti.V>]")
    drawn = elag(graph, ["<!>", "<!>", "<bojati.V>", "<!>"])
    assert run("build-lex", rules, drawn, "-o", tmp_path / "a.lex").exit_code == 0
    other = write("other.grammar", "disambiguate r = [radi = <rad.A>]")
    doc = hybridtag.load("sr", lexicons=tmp_path / "a.lex", grammars=other)("Sveće gore, a on radi i boji se.")
    assert {"rad", "goreti", "bojiti"} <= {token.lemma for token in doc.tokens}
    assert [span.type for span in doc.entities] == ["LIGHT"]


def test_stock_elag_graphs(shared, caplog):
    tagger = hybridtag.load("sr", grammars=shared / "unitex" / "elag")
    assert not caplog.text
    assert reading(tagger, "Hoće radi.", "radi")[1][:3] != "Vmr"
    assert reading(tagger, "Hoće raditi.", "raditi") == ("raditi", "Vmn")
    assert reading(tagger, "Ti pevaju.", "Ti") == ("taj", "Pd-mpn")
    assert reading(tagger, "Ti radiš.", "Ti") == ("ti", "Pp2-sn")


def test_elags_own_negations(graph):
    tagger = hybridtag.load("sr", grammars=elag(graph, ["<!>", "on", "<!>", "<!bojiti!biti.V!Aux>", "<!>"]))
    assert reading(tagger, "On boji.", "boji") == ("bojiti", "Vmr3s")


def test_the_automaton_agrees_with_the_definition_of_elag(graph, dictionaries):
    """Readings are letters here, so regular expressions can say what a rule means."""
    rng, boxes = (
        random.Random(1),
        {"<N>": "N", "<V>": "V", "<N>+<A>": "[NA]", "<!V>": "[NA]", "<V>+<E>": "V?", "{S}": "S"},
    )
    for _ in range(25):
        sides = [[rng.choices(list(boxes), k=rng.randrange(3)) for _ in "LR"] for _ in range(rng.randint(1, 3))]
        sides[0][rng.randrange(2)].insert(0, "<N>+<A>")
        marks = ["<!>", "<=>", "<=>"]
        paths = [[mark, *left, mark, *right, mark] for mark, (left, right) in zip(marks, sides, strict=False)]
        rules = RuleAutomaton([compile_grammars([elag(graph, *paths)])["rules"]], dictionaries)
        passed = rules.tests(["x"] * 3, [("x", Description(pos, (), (), ()), True) for pos in "NVA"])
        tests = dict(zip("NVA", passed, strict=True))
        patterns = [["".join(map(boxes.get, side)) for side in both] for both in sides]
        for tags in itertools.chain(*(itertools.product("NVA", repeat=size) for size in range(1, 5))):
            text = "S" + "".join(tags) + "S"
            holds = [
                [re.search(left + "$", text[:point]) and re.match(right, text[point:]) for left, right in patterns]
                for point in range(len(text) + 1)
            ]
            is_broken = any(condition and not any(thens) for condition, *thens in holds)
            assert rules.may_break([frozenset([tests[tag]]) for tag in tags]) == is_broken, (paths, tags)


def test_the_trellis_agrees_with_trying_every_path():
    class Candidate:
        def __init__(self, label):
            self.label, self.score = label, rng.normal()

    rng = np.random.default_rng(1)
    for size in range(1, 6):
        columns, matrix = [[Candidate(label) for label in range(3)] for _ in range(size)], rng.normal(size=(4, 4))
        # The constraint: the labels never sum to 3.
        trellis = Trellis(columns, Transitions(matrix, 0.5), 0, lambda s, _, c: (s + c.label, s + c.label == 3))
        weights = {
            path: sum(columns[at][label].score for at, label in enumerate(path))
            + sum(0.5 * matrix[pair] for pair in itertools.pairwise((3, *path, 3)))
            for path in itertools.product(range(3), repeat=size)
            if 3 not in itertools.accumulate(path)
        }
        assert tuple(trellis.path) == max(weights, key=weights.get)
        whole = sum(math.exp(weight / 2) for weight in weights.values())
        for at, shares in enumerate(trellis.marginals(2)):
            for label in range(3):
                share = sum(math.exp(weight / 2) for path, weight in weights.items() if path[at] == label) / whole
                assert shares[label] == pytest.approx(share)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("disambiguate r = <PREP> <V>", "says nothing of a word"),
        ("disambiguate r = [X <V>] [a = <N>]", "sees only words"),
        ("disambiguate r = [a b = <N>]", "one token"),
        ("disambiguate r = [a = <N> <N>]", "one token"),
        ("disambiguate r = [a = <N>] (?! b c)", "one token long"),
        ("disambiguate r = [a = <N>", "never closed"),
        ("disambiguate r = [<N>]", r"\[word = <mask>\]"),
        ("disambiguate r = a = <N>", "unexpected ="),
        ("stage s = [a = <N>]", "belongs in a disambiguation rule"),
    ],
)
def test_faults_in_the_notation(write, text, message):
    with pytest.raises(GrammarError, match=message):
        compile_grammars([write("bad.grammar", text)])


@pytest.mark.parametrize(
    ("path", "message"),
    [
        (["<!>", "<V>", "<!>"], "three"),
        (["<N>", "<!>", "<!>", "<V>", "<!>"], "three"),
        (["<!>", "<V>", "<=>", "<!>"], "three"),
        (["<=>", "<V>", "<=>", "<=>"], "no if path"),
    ],
)
def test_faults_in_elag_graphs(graph, path, message):
    with pytest.raises(GrammarError, match=message):
        compile_grammars([elag(graph, path)])


def test_a_rule_holds_inside_a_persons_name(ruled):
    text = "Dao je knjigu Ani Brnabić."
    assert reading(hybridtag.load("sr"), text, "Brnabić")[1][:3] == "Npf"
    assert reading(ruled("disambiguate r = [Brnabić = <Npm>]"), text, "Brnabić")[1][:3] == "Npm"
