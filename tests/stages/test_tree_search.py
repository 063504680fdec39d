"""The parser's arithmetic and its search, on random weights."""

import io
import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from udtools.validator import Validator

from hybridtag.core.arrays import bounds
from hybridtag.core.batch import Tag, Trees, Words
from hybridtag.core.given import Given
from hybridtag.crf.spanning import ArcChart, find_tree
from hybridtag.languages import BUNDLED, FAMILY
from hybridtag.neural import NetworkScores
from hybridtag.neural.rescorer.parser import DISTANCES, ArcScorer, ParserWeights, score_arcs, score_relations
from hybridtag.stages import Annotation
from hybridtag.stages.trees import LONGEST_PART, Parsing, TreeVerbs
from hybridtag.tagsets.relations import UNIVERSAL

PART = 6
UPOS = ["PUNCT"] * 3 + "NOUN PROPN VERB AUX ADJ ADV ADP DET PRON NUM CCONJ SCONJ PART X".split()  # noqa: SIM905
TAGS = [Tag("X", upos, "PronType=Prs" if upos in ("DET", "PRON") else "_", "X") for upos in UPOS]
RELATIONS = sorted({*UNIVERSAL, "nummod:gov", "flat:name", "expl:pv"})


def random_parser(relations=RELATIONS):
    normal = np.random.default_rng(0).standard_normal
    shapes = [(len(TAGS), 4 * PART), 4 * PART, (PART, PART + DISTANCES), PART + DISTANCES, (DISTANCES, PART)]
    shapes += [(PART, len(relations)), len(relations)]
    return ParserWeights(relations, *(normal(shape, np.float32) for shape in shapes))


def random_text(lengths):
    random = np.random.default_rng(1)
    tags = random.integers(len(TAGS), size=sum(lengths), dtype=np.int32)
    return tags, random.standard_normal((len(tags), 4 * PART + 1), np.float32)[:, 1:]


def parse(lengths, tags, syntax, lang="sr", relations=RELATIONS, foreign=()):
    observation = SimpleNamespace(sentences=bounds(lengths))
    given = Given({lang: slice(None)}, np.array(foreign, np.int32))
    annotation = Annotation(observation, given, network_scores=NetworkScores(None, syntax=syntax))
    annotation.tags = annotation.words = tags
    words = Words(tags=TAGS)
    words.tag_numbers.extend(range(len(TAGS)))
    Parsing(random_parser(relations), words, BUNDLED[FAMILY[lang]])(annotation)
    heads, deprels, names = annotation.trees
    return heads.tolist(), [names[each] for each in deprels]


def is_tree(heads):
    reached = {0}
    for word in range(1, len(heads) + 1):
        path = set()
        while word not in reached and word not in path:
            path.add(word)
            word = heads[word - 1]
        if word in path:
            return False
        reached |= path
    return heads.count(0) == 1


@pytest.mark.parametrize("words", [1, 2, 3, 4, 5, 6])
def test_the_tree_is_the_best_of_all_with_one_root(words):
    trees = np.array([each for each in itertools.product(range(words + 1), repeat=words) if is_tree(each)])
    random, chart, rows = np.random.default_rng(words), ArcChart.with_room(6, 7), np.arange(1, words + 1)
    for trial in range(200):
        scores = random.integers(0, 3 if trial % 2 else 100, (words + 1, words + 1))  # every other one with ties
        scores[:, 0] += 50 * (trial % 3 - 1)
        chart.scores[: words + 1, : words + 1] = scores
        find_tree(chart, words)
        assert is_tree(chart.heads[rows].tolist())
        assert scores[rows, chart.heads[rows]].sum() == scores[rows, trees].sum(axis=1).max()


def test_the_kernels_give_what_pytorch_gives():
    torch = pytest.importorskip("torch", reason="needs the 'train' extra")
    from hybridtag.neural.rescorer.network import Grid, Parser

    torch.manual_seed(1)
    words, module, tag_vectors = 40, Parser(PART, 5), torch.randn(len(TAGS), 4 * PART).half().float()
    torch.nn.init.normal_(module.distance_vectors)
    (tags, syntax), heads, grid = random_text([words]), torch.randint(words, (words,)), Grid(torch.tensor([words]))
    heads[3], states = 0, torch.from_numpy(syntax.copy()) + tag_vectors[tags]
    scorer, scores = ArcScorer.of(module.weights(list("abcde"), tag_vectors), 50), np.zeros((51, 64), np.float32)
    score_arcs(scorer, syntax, tags, scores)
    others = ~np.eye(words, words + 1, 1, bool)
    expected = module.arc_scores(states, grid).detach().numpy()
    np.testing.assert_allclose(scores[1 : words + 1, : words + 1][others], expected[others], atol=1e-4)
    for word, expected in enumerate(module.relation_scores(states, grid, heads).detach().numpy()):
        score_relations(scorer, word + 1, int(heads[word]))
        np.testing.assert_allclose(scorer.relations[:5], expected, atol=1e-4)


@pytest.mark.parametrize("lang", ["sr", "hr", "sl"])
def test_even_random_scores_give_trees_that_the_validator_accepts(tmp_path, lang):
    lengths = [1, 2, 3, 4, 6, 9, 15, 30] * 12
    tags, syntax = random_text(lengths)
    rows, lines = zip(tags, *parse(lengths, tags, syntax, lang), strict=True), []
    for number, length in enumerate(lengths):
        lines += [f"# sent_id = {number}", "# text =" + " x" * length]
        for word, (tag, head, deprel) in enumerate(itertools.islice(rows, length), 1):
            lines.append(f"{word}\tx\tbiti\t{TAGS[tag].upos}\t_\t{TAGS[tag].feats}\t{head}\t{deprel}\t_\t_")
        lines.append("")
    (tmp_path / "trees.conllu").write_text("\n".join(lines) + "\n")
    report = io.StringIO()
    Validator(lang=lang, output=report).validate_files([str(tmp_path / "trees.conllu")])
    assert [line for line in report.getvalue().split("\n") if line.startswith("[") and "WARNING" not in line] == []


def test_a_tree_does_not_depend_on_the_batch():
    lengths = [70, 5, LONGEST_PART + 9, 1, 33]
    (tags, syntax), edges = random_text(lengths), bounds(lengths)
    heads, deprels = parse(lengths, tags, syntax)
    for run in itertools.starmap(slice, itertools.pairwise(edges)):
        assert parse([run.stop - run.start], tags[run], syntax[run]) == (heads[run], deprels[run])


@pytest.mark.parametrize("length", [LONGEST_PART, LONGEST_PART + 1, 20_000])
@pytest.mark.parametrize("marks", [0, LONGEST_PART, 20_000])
def test_a_sentence_of_any_length_has_one_tree(length, marks):
    tags, syntax = random_text([3, length])
    tags[3 : 3 + marks] = UPOS.index("PUNCT")
    heads, deprels = (column[3:] for column in parse([3, length], tags, syntax))
    assert is_tree(heads)
    assert [head == 0 for head in heads] == [deprel == "root" for deprel in deprels]


def test_another_scheme_keeps_its_relations():
    tags, syntax = random_text([30])
    heads, deprels = parse([30], tags, syntax, relations=["Atr", "Obj", "ROOT", "Sb"])
    assert is_tree(heads)
    assert [head == 0 for head in heads] == [deprel == "ROOT" for deprel in deprels]
    assert set(deprels) <= {"Atr", "Obj", "ROOT", "Sb"}


def test_a_foreign_sentence_is_flat():
    tags = np.array([UPOS.index(each) for each in ["PUNCT", "X", "NUM", "X", "PUNCT", "NOUN", "X", "VERB"]], np.int32)
    syntax = random_text([8])[1]
    heads, deprels = parse([5, 3], tags, syntax, foreign=[1, 3, 6])
    assert (heads[:5], deprels[:5]) == ([2, 0, 2, 2, 2], ["punct", "root", "flat", "flat", "punct"])
    assert (heads[5:], deprels[5:]) == parse([3], tags[5:], syntax[5:])


def test_the_tree_tells_auxiliaries_from_main_verbs():
    names = ["root", "aux", "cop", "conj", "nsubj"]
    words = [("AUX", 0, "root"), ("AUX", 1, "conj"), ("AUX", 3, "cop"), ("AUX", 1, "conj"), ("NOUN", 0, "root")]
    columns = ([UPOS.index(w[0]) for w in words], [w[1] for w in words], [names.index(w[2]) for w in words])
    tags, heads, deprels = np.array(columns, np.int32)
    annotation = Annotation(SimpleNamespace(sentences=bounds([2, 3])), trees=Trees(heads, deprels, names))
    annotation.tags = tags
    TreeVerbs(TAGS)(annotation)
    assert annotation.main_verbs.tolist() == [0, 1]
