import itertools

import numpy as np
import pycrfsuite
import pytest

from hybridtag.core.arrays import bounds
from hybridtag.core.lanes import padded
from hybridtag.crf import crfsuite
from hybridtag.crf.beam import BeamDecoder
from hybridtag.crf.lattice import Lattice, Transitions, prune
from hybridtag.crf.rows import add_rows
from hybridtag.crf.weights import Weights
from hybridtag.errors import InputError, OutputError

LABELS = 5


def random_lattice(random):
    sentences = bounds(random.integers(1, 6, 3))
    candidates = [random.permutation(LABELS)[: random.integers(1, 4)] for _ in range(sentences[-1])]
    labels = np.concatenate(candidates).astype(np.int32)
    scores = random.normal(0, 3, len(labels)).astype(np.float32)
    return Lattice(sentences, bounds([len(each) for each in candidates]), labels, scores)


def brute_force(lattice, matrix, temperature):
    """The best path and the marginals, from the score of every path."""
    best, marginals = [], np.zeros(len(lattice.labels))
    for first, end in itertools.pairwise(lattice.sentences):
        choices = [range(*lattice.bounds[token : token + 2]) for token in range(first, end)]
        paths = np.array(list(itertools.product(*choices)))
        labels = np.pad(lattice.labels[paths], ((0, 0), (1, 1)), constant_values=LABELS)
        scores = lattice.scores[paths].sum(1) + matrix[labels[:, :-1], labels[:, 1:]].sum(1)
        best += paths[scores.argmax()].tolist()
        mass = np.exp((scores - scores.max()) / temperature)
        np.add.at(marginals, paths, (mass / mass.sum())[:, None])
    return best, marginals


@pytest.mark.parametrize(("dtype", "temperature"), [(np.int8, 1.0), (np.float32, 1.0), (np.float32, 2.5)])
def test_the_decoder_agrees_with_a_search_of_every_path(dtype, temperature):
    random = np.random.default_rng(1)
    for _ in range(40):
        lattice = random_lattice(random)
        transitions = Transitions(random.integers(-127, 128, (LABELS + 1, LABELS + 1)).astype(dtype), 0.03)
        best, marginals = brute_force(lattice, transitions.matrix * 0.03, temperature)
        assert lattice.best(transitions).tolist() == best
        np.testing.assert_allclose(lattice.marginals(transitions, temperature), marginals, atol=1e-5)


def test_marginals_stay_probabilities_in_a_long_sentence_with_large_scores():
    random = np.random.default_rng(2)
    lattice = prune(bounds([5000]), random.normal(0, 300, (5000, LABELS)).astype(np.float32), LABELS, np.inf)
    marginals = lattice.marginals(Transitions(random.normal(0, 10, (LABELS + 1,) * 2).astype(np.float32), 1.0))
    np.testing.assert_allclose(np.bincount(lattice.tokens, marginals), 1)


@pytest.mark.parametrize("dtype", [np.int16, np.float32])
@pytest.mark.parametrize("labels", [1, 34, 64, 65, 200])
def test_a_wide_beam_finds_the_path_that_the_whole_lattice_has(labels, dtype):
    random = np.random.default_rng(labels)
    sentences = bounds(random.integers(1, 9, 30))
    states = random.integers(-300, 100, (sentences[-1], labels)).astype(dtype)
    transitions = Transitions(random.normal(0, 3, (labels + 1, labels + 1)).astype(np.float32), 0.7)
    lattice = prune(sentences, states, labels, np.inf, 0.03)
    best = BeamDecoder(transitions, 0.03, beam=1000).best(padded(states), sentences)
    assert best.tolist() == lattice.labels[lattice.best(transitions)].tolist()


def test_a_beam_leaves_a_path_that_falls_too_far_behind():
    states, matrix = padded(np.array([[5, 0], [0, 0]], np.float32)), np.zeros((3, 3), np.float32)
    matrix[1, 1] = 8
    paths = [BeamDecoder(Transitions(matrix, 1.0), 1.0, beam).best(states, bounds([2])).tolist() for beam in (6, 4)]
    assert paths == [[1, 1], [0, 0]]


@pytest.mark.parametrize("dtype", [np.int16, np.float32])
@pytest.mark.parametrize("labels", [1, 34, 64, 65, 200])
def test_pruning_keeps_the_labels_near_the_best(labels, dtype):
    states = np.random.default_rng(labels).integers(-30, 30, (50, labels)).astype(dtype)
    lattice = prune(bounds([50]), states, labels, 3.0, scale=0.5)
    kept = (states.max(1, keepdims=True) - states) * 0.5 <= 3
    assert (lattice.tokens.tolist(), lattice.labels.tolist()) == tuple(each.tolist() for each in kept.nonzero())
    assert lattice.scores.tolist() == (states[kept] * 0.5).tolist()


@pytest.mark.parametrize(("row_type", "sum_type"), [(np.int8, np.int16), (np.float32, np.float32)])
@pytest.mark.parametrize("width", [1, 48, 64, 130])
def test_picked_rows_are_added_to_their_group_alone(width, row_type, sum_type):
    random = np.random.default_rng(width)
    rows, picks = random.integers(-127, 128, (20, width)).astype(row_type), random.integers(-1, 20, (7, 30), np.int32)
    sums = random.integers(-9, 9, (30, 2, width)).astype(sum_type)
    expected = sums.copy()
    expected[:, 1] += (rows[picks] * (picks >= 0)[..., None]).sum(0)
    add_rows(rows, picks, sums, 1)
    np.testing.assert_array_equal(sums, expected)


def noisy_sequences(random, count):
    """Labels that mostly step on by one, with features that hint at them."""
    for length in random.integers(1, 12, count):
        labels = random.choice([1, 1, 1, 2], length).cumsum() % LABELS
        features = (labels[:, None] + random.integers(0, 3, (length, 3))) % LABELS + LABELS * np.arange(3)
        yield np.where(random.random(features.shape) < 0.2, -1, features), labels


@pytest.mark.parametrize("algorithm", ["lbfgs", "l2sgd", "pa"])
def test_without_pruning_labels_and_marginals_are_those_of_crfsuite(algorithm, tmp_path):
    random, path = np.random.default_rng(3), tmp_path / "model"
    keys = np.arange(1, 3 * LABELS + 1, dtype=np.uint64)
    crfsuite.train_file(noisy_sequences(random, 200), algorithm, {"max_iterations": 20}, path)
    crfsuite.read_file(path, list("abcde"), [], keys).save(tmp_path / "weights")
    ours, theirs = Weights.load(tmp_path / "weights"), pycrfsuite.Tagger()
    theirs.open(str(path))
    for features, _ in noisy_sequences(random, 60):
        picks = ours.table.find((features + 1).astype(np.uint64))
        states = (ours.rows[picks] * (picks >= 0)[..., None]).sum(1)
        lattice = prune(bounds([len(features)]), states, LABELS, np.inf)
        labels = lattice.labels[lattice.best(ours.transitions)].tolist()
        assert list(map(str, labels)) == theirs.tag(crfsuite.items(features))
        expected = [theirs.marginal(str(label), token) for token in range(len(features)) for label in range(LABELS)]
        np.testing.assert_allclose(lattice.marginals(ours.transitions), expected, atol=1e-4)


def test_what_crfsuite_would_crash_on_or_pass_over_is_an_error(tmp_path):
    sequences = list(noisy_sequences(np.random.default_rng(4), 5))
    with pytest.raises(InputError, match="no sentences"):
        crfsuite.train_file([], "pa", {}, tmp_path / "model")
    with pytest.raises(InputError, match="refuses"):
        crfsuite.train_file(sequences, "pa", {"c9": 1}, tmp_path / "model")
    with pytest.raises(OutputError, match="could not write"):
        crfsuite.train_file(sequences, "pa", {}, tmp_path / "missing" / "model")
