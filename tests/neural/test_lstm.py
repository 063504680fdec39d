"""The network in bytes, against numpy and PyTorch, and its stored forms."""

import sys
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numba
import numpy as np
import pytest

import hybridtag
from hybridtag.core.arrays import bounds
from hybridtag.errors import MissingExtraError
from hybridtag.model import Model
from hybridtag.neural.rescorer import products
from hybridtag.neural.rescorer.lstm import Layer, Lstm
from hybridtag.neural.rescorer.products import BLOCK, MAX_SPAN, ONE, SPAN_UNIT, ZERO, ByteMatrix, multiply, pad_to
from hybridtag.neural.rescorer.scoring import RescorerWeights

FORMAT_1 = Path(__file__).parents[1] / "compatibility" / "format1"
LENGTHS = [4, 1, 7, 600, *range(1, 34)]


def product(weights, inputs, numbers, spans, multiply=multiply):
    """What `multiply` gives for rows of whole `numbers` from -ONE to ONE, and what floats give."""
    matrix = ByteMatrix.of(weights[:, :inputs], weights[:, inputs:], np.zeros(len(weights)))
    sums = np.empty((len(numbers), len(matrix.units)), np.int32)
    multiply(
        (pad_to(numbers, 1, BLOCK) + ZERO).astype(np.uint8).view(np.int32), spans, len(numbers), tuple(matrix), sums
    )
    values = numbers / ONE
    values[:, :inputs] *= spans[:, None] * SPAN_UNIT
    return (sums * matrix.units)[:, : len(weights)], values @ weights.T


@pytest.mark.parametrize(("inputs", "states", "columns"), [(32, 0, 1), (32, 4, 33), (64, 288, 70), (256, 780, 32)])
def test_a_product_is_close_to_that_of_floats(inputs, states, columns):
    random = np.random.default_rng(0)
    weights, numbers = random.normal(size=(columns, inputs + states)), random.integers(-ONE, ONE, (40, inputs + states))
    found, expected = product(weights, inputs, numbers, random.integers(1, 20, 40, np.int16))
    assert (found - expected).std() < 0.025 * expected.std()


def test_the_code_for_other_processors_gives_the_same_sums(monkeypatch):
    random = np.random.default_rng(0)
    given = (random.normal(size=(40, 96)), 32, random.integers(-ONE, ONE, (6, 96)), random.integers(1, 99, 6, np.int16))
    expected = product(*given)[0]
    monkeypatch.setattr(products, "_IS_X86", not products._IS_X86)
    np.testing.assert_array_equal(product(*given, numba.njit(multiply.py_func))[0], expected)


@pytest.mark.parametrize("share", [0, 0.05, 0.2, 1])
def test_the_largest_sums_do_not_overflow(share):
    """Each row has the signs of one column, or their opposites."""
    random = np.random.default_rng(0)
    weights = random.uniform(1, 1.2, (32, 352)) * (random.random((32, 352)) < share)
    weights[16:] *= random.choice([-1, 1], (16, 352))
    numbers = ONE * np.sign(np.vstack([weights, -weights]))
    found, expected = product(weights, 64, numbers, np.full(64, MAX_SPAN, np.int16))
    own = (np.arange(64), np.arange(64) % 32)
    np.testing.assert_allclose(found[own], expected[own], rtol=0.04)


@pytest.mark.parametrize(("width", "hidden"), [(6, 5), (64, 100), (128, 128)])
def test_the_kernels_give_what_pytorch_gives(width, hidden):
    torch = pytest.importorskip("torch", reason="needs the 'train' extra")
    from hybridtag.neural.rescorer.network import Grid, SentenceNetwork

    torch.manual_seed(1)
    module = SentenceNetwork(np.zeros((2, 1), int), 1, 3, 2, width, hidden, dropout=0.5).eval().requires_grad_(False)
    module.output.weight[:, -width:] *= 0.05  # else the inputs would drown out the recurrent layers
    for parameter in module.layers.parameters():
        parameter *= 2
    inputs = torch.randn(sum(LENGTHS), width) * torch.rand(sum(LENGTHS), 1) * 2
    expected = torch.cat(module(inputs, Grid(torch.tensor(LENGTHS))), 1).numpy()
    found = Lstm(module.weights(), expected.shape[1])(pad_to(inputs.numpy(), 1, BLOCK), bounds(LENGTHS))
    assert np.abs(found - expected).max() < 0.3 * expected.std()
    assert (found - expected).std() < 0.04 * expected.std()


def test_a_sentence_gets_the_same_bits_in_any_batch_and_with_fewer_outputs():
    normal, edges = np.random.default_rng(0).standard_normal, bounds(LENGTHS)
    shapes = [(2, 48, 32 + 12), (2, 48, 24 + 32 + 12), (50, 24 + 32)]
    layers = [Layer(normal(shape, np.float32), normal(shape[:-1], np.float32)) for shape in shapes]
    inputs, narrow = normal((edges[-1], 32), np.float32), Lstm(layers, 7)
    alone = [narrow(inputs[first:end], bounds([end - first])) for first, end in pairwise(edges)]
    np.testing.assert_array_equal(np.vstack(alone), Lstm(layers, 50)(inputs, edges)[:, :7])


def test_only_a_network_of_format_1_needs_the_extra(tmp_path, monkeypatch):
    def confidences(folder):
        tagger = hybridtag.load(model=folder, rescore=True, confidence=True)
        return [token.confidence for token in tagger((FORMAT_1 / "sources" / "text.txt").read_text("utf-8")).tokens]

    model, expected = Model.load(FORMAT_1 / "factored", network=True), confidences(FORMAT_1 / "factored")
    replace(model, network=RescorerWeights.of(model.network).archive()).save(tmp_path / "model")
    monkeypatch.setitem(sys.modules, "google.protobuf.empty_pb2", None)
    assert confidences(tmp_path / "model") == expected
    with pytest.raises(MissingExtraError, match="'neural' extra"):
        confidences(FORMAT_1 / "factored")
