import itertools
import math
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridtag.clusters.brown import cluster, read_paths, write_paths
from hybridtag.errors import InputError

TEXTS = st.lists(st.lists(st.sampled_from("abcdefgh"), min_size=1, max_size=8), min_size=1, max_size=12)


def likelihood(text, class_of):
    """Of the class bigram model, up to a constant, straight from its definition."""
    classes = ["end"] + [c for sentence in text for c in [*map(class_of.get, sentence), "end"]]
    pairs, sizes = Counter(itertools.pairwise(classes)), Counter(classes[1:])
    return sum(count * math.log(count / sizes[a] / sizes[b]) for (a, b), count in pairs.items())


@pytest.mark.parametrize("copies", [1, 1000])  # the larger counts lie beyond the table of logarithms
def test_parts_of_speech_emerge(copies):
    rng = random.Random(1)
    slots = [["ovaj", "taj", "onaj"], ["pas", "konj", "vuk", "miš"], ["spava", "trči", "jede"]]
    paths = cluster([[rng.choice(words) for words in slots] for _ in range(300)] * copies, classes=3)
    assert [len({paths[word] for word in words}) for words in slots] == [1, 1, 1]
    assert len(set(paths.values())) == 3


@given(TEXTS, st.integers(2, 5))
def test_no_single_move_improves_the_classes(text, classes):
    paths = cluster(text, classes, min_count=1)
    assert len(set(paths.values())) == min(classes, len(paths))
    reached = likelihood(text, paths)
    for word, path in itertools.product(paths, set(paths.values())):
        assert likelihood(text, paths | {word: path}) <= reached + 1e-5


@given(TEXTS)
def test_each_merge_is_the_one_that_loses_least(text):
    def greedy(paths):
        """Whether merging siblings, best pair first, can build this tree."""
        merged = {
            (a, b): likelihood(text, {word: a if path == b else path for word, path in paths.items()})
            for a, b in itertools.combinations(sorted(set(paths.values())), 2)
        }
        return len(merged) <= 1 or any(
            greedy({word: a[:-1] if path in (a, b) else path for word, path in paths.items()})
            for (a, b), value in merged.items()
            if a[:-1] == b[:-1] and value >= max(merged.values()) - 1e-5
        )

    assert greedy(cluster(text, 6, min_count=1))


def test_words_are_folded_and_rare_ones_dropped():
    assert list(cluster([["Пас", "PAS", "лаје"], [], ["pas", "laje", "retko"]], 5, min_count=2)) == ["pas", "laje"]
    with pytest.raises(InputError, match="--min-count"):
        cluster([], 5)


def test_paths_files(tmp_path):
    file = tmp_path / "paths"
    file.write_text("10\tКонј\t3\r\n\r\n0\t#\t1\r\n11\tkonj\t2\r\n011 pas 7\r\n", "utf-16")
    assert list(read_paths(file).items()) == [("pas", "011"), ("konj", "10"), ("#", "0")]
    write_paths(file, {"a": "1", "b": "0"})
    assert read_paths(file) == {"a": "1", "b": "0"}
    file.write_text("0\tpas\t3\nkonj\t01\t2\n")
    with pytest.raises(InputError, match="paths:2: expected a path"):
        read_paths(file)


def test_the_command(run, tmp_path):
    text = "Pas spava. Konj trči. Pas trči. Konj spava. " * 3
    result = run("cluster", "-", "--classes", 2, "--no-punctuation", stdin=text)
    rows = [line.split("\t") for line in result.stdout.splitlines()]
    assert [word for _, word, _ in rows] in (["pas", "konj", "spava", "trči"], ["spava", "trči", "pas", "konj"])
    assert [(path, count) for path, _, count in rows] == [("0", "6"), ("0", "6"), ("1", "6"), ("1", "6")]
    assert run("cluster", "-", "-o", tmp_path / "paths", stdin=text).exit_code == 0
    assert "." in read_paths(tmp_path / "paths")
    assert run("cluster", tmp_path / "missing.txt").exit_code == 1
