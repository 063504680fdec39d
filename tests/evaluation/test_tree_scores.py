import io
import json
import random

import pytest
from udtools import udeval


def treebank(seed, cuts):
    """The same letters each time, with random trees. `cuts` seeds where the words and sentences end."""
    arcs, ends, lines, words = random.Random(seed), random.Random(cuts), [], [""]
    shared = random.Random(0)
    for at in range(3000):
        words[-1] += shared.choice("abcdefghij")
        draw = min(shared.random(), 10 * ends.random())
        if draw < 0.1 or at == 2999:
            for number, word in enumerate(words, 1):
                head = arcs.randint(max(number - 2, 1), number - 1) if number > 1 else 0
                deprel = arcs.choice(["nmod", "nmod:poss", "obj"]) if head else "root"
                lines.append(f"{number}\t{word}\t_\tX\t_\t_\t{head}\t{deprel}\t_\t_")
            lines.append("")
            words = [""]
        elif draw < 0.5:
            words.append("")
    return "\n".join(lines) + "\n"


def scores(run, folder, gold, predicted):
    (folder / "gold.conllu").write_text(gold)
    (folder / "predicted.conllu").write_text(predicted)
    return json.loads(run("evaluate", folder / "gold.conllu", folder / "predicted.conllu", "--json").stdout)


@pytest.mark.parametrize("cuts", [1, 2])
def test_attachment_scores_are_those_of_the_shared_task(run, tmp_path, cuts):
    texts = treebank(1, 1), treebank(2, cuts)
    report = scores(run, tmp_path, *texts)
    theirs = udeval.evaluate(*(udeval.load_conllu(io.StringIO(text), "file", {}) for text in texts))
    assert (report["tokens"]["f1"] < 100) == (cuts == 2)
    for name in ("UAS", "LAS"):
        ours, expected = report["trees"][name.lower()], theirs[name]
        assert 20 < ours["f1"] < 90
        assert [ours[key] for key in ("correct", "gold", "predicted")] == [
            *(expected.correct, expected.gold_total, expected.system_total)
        ]
    assert sum(each["correct"] for each in report["trees"]["by_relation"].values()) == theirs["LAS"].correct
    assert "LAS" in run("evaluate", tmp_path / "gold.conllu", tmp_path / "predicted.conllu").stdout


def test_an_arc_that_the_gold_lacks_is_not_scored(run, tmp_path):
    def sentence(*arcs):
        return "".join(f"{n}\tw{n}\t_\tX\t_\t_\t{arc}\t_\t_\n" for n, arc in enumerate(arcs, 1)) + "\n"

    full, blank = sentence("0\troot", "1\tobj"), sentence("_\t_", "_\t_")
    las = scores(run, tmp_path, sentence("0\troot", "_\t_") + blank, full * 2)["trees"]["las"]
    assert (las["f1"], las["gold"]) == (100, 1)
    assert "trees" not in scores(run, tmp_path, full, blank)
