"""The recurrent layers and the output layer, run in bytes. `SentenceNetwork` is the same network, for training.

Sentences of about one length are read in step, so that each step loads the weights once for all of them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import CACHE_LINE, Array, Fields, aligned
from hybridtag.core.kernels import Function, inlined, kernel
from hybridtag.core.lanes import prefetch
from hybridtag.neural.rescorer.products import MAX_SPAN, ONE, SPAN_UNIT, ZERO, ByteMatrix, multiply, pad_to

_IN_STEP = 8  # sentences
_UNITS = 8  # a layer is padded to a multiple of this, which one vector instruction takes
_SATURATED = np.float32(5.2)  # beyond this, tanh counts as flat


def _exact(function: Function) -> Function:
    """As `inlined`, but floats are rounded as the code is written.

    Otherwise each processor would round in its own way, and a last bit grows to a whole step in a byte.
    """
    return inlined(function, fastmath=False)


class Layer(NamedTuple):
    """It reads the states of the layer below, if any, then the token's inputs, then its own last state, if any.

    A recurrent layer has a first axis for its two ways, and its outputs are the input, forget, cell and output gates.
    """

    matrix: Array  # float32 [outputs, numbers read]
    bias: Array  # float32 [outputs]


class _Step(NamedTuple):
    """A layer's weights, and room for the tokens that it reads at once."""

    matrix: Fields  # of a `ByteMatrix`
    rows: Array  # int32 [_IN_STEP, quads] the inputs, the states below, and the layer's last state
    spans: Array  # int16 [_IN_STEP]
    sums: Array  # int32 [_IN_STEP, columns]

    @classmethod
    def of(cls, matrix: ByteMatrix) -> "_Step":
        rows = np.zeros((_IN_STEP, matrix.weights.shape[1]), np.int32)
        return cls(tuple(matrix), rows, np.zeros(_IN_STEP, np.int16), aligned((_IN_STEP, len(matrix.bias)), np.int32))


class Lstm:
    def __init__(self, layers: Sequence[Layer], outputs: int) -> None:
        """The last of the `layers` is the output layer, of which only the first `outputs` are worked out."""
        *recurrent, last = layers
        hidden = recurrent[0].bias.shape[1] // 4
        width = recurrent[0].matrix.shape[2] - hidden

        def step(matrix: Array, bias: Array, below: int) -> Fields:
            inputs = np.s_[below : below + width]
            parts = np.delete(matrix, inputs, axis=1).reshape(len(matrix), -1, hidden)
            states = pad_to(parts, 1, 1, _UNITS).reshape(len(matrix), -1)
            return tuple(_Step.of(ByteMatrix.of(matrix[:, inputs], states, bias)))

        def gates(values: Array) -> Array:
            """Padded, and halved where a sigmoid is to follow, since that is `(1 + tanh(x / 2)) / 2`."""
            halved = values.reshape(4, hidden, -1) * np.array([0.5, 0.5, 1, 0.5], np.float32)[:, None, None]
            return pad_to(halved, 1, _UNITS, 1).reshape(-1, *values.shape[1:])

        self._layers = [
            [step(gates(matrix), gates(bias), 2 * hidden * bool(depth)) for matrix, bias in zip(*layer, strict=True)]
            for depth, layer in enumerate(recurrent)
        ]
        self._output, self._outputs = step(last.matrix[:outputs], last.bias[:outputs], 2 * hidden), outputs
        self._hidden = hidden + -hidden % _UNITS
        self._cells = aligned((_IN_STEP, self._hidden), np.float32)
        self._gates = aligned((4 * self._hidden,), np.float32)

    def __call__(self, numbers: Array, sentences: Array) -> Array:
        """From the inputs float32 [tokens, width padded to `BLOCK`] to the outputs float32 [tokens, outputs]."""
        tokens = len(numbers)
        rows, spans = np.empty(numbers.shape, np.uint8), np.empty(tokens, np.int16)
        _to_bytes(numbers, rows, spans)
        inputs = (rows.view(np.int32), spans)
        longest_first, below = (sentences[:-1] - sentences[1:]).argsort(), np.empty((tokens, 0), np.int32)
        for ways in self._layers:
            states = np.empty((tokens, 2, self._hidden), np.uint8)
            quads = states.view(np.int32)
            for way, step in enumerate(ways):
                _read(step, way, sentences, longest_first, *inputs, below, self._cells, self._gates, states, quads)
            below = quads.reshape(tokens, self._hidden // 2)
        outputs = np.empty((tokens, self._outputs), np.float32)
        _project(self._output, *inputs, below, outputs)
        return outputs


@kernel
def _to_bytes(numbers: Array, rows: Array, spans: Array) -> None:
    for token in range(len(numbers)):
        spans[token] = _fit_row(numbers[token], rows[token])


@_exact
def _fit_row(numbers: Array, row: Array) -> int:
    """Fill `row` with the bytes of `numbers` in the least span that holds them, and return that."""
    span = 1
    for at in range(len(numbers)):
        needed = abs(numbers[at]) * np.float32(1 / SPAN_UNIT) + np.float32(1)
        span = max(span, int(np.int32(_clip(needed, np.float32(MAX_SPAN)))))
    factor = np.float32(1 / (span * SPAN_UNIT))
    for at in range(len(numbers)):
        row[at] = _byte(_clip(numbers[at] * factor, np.float32(1)))
    return span


@kernel
def _read(
    step: Fields, way: int, sentences: Array, longest_first: Array, inputs: Array, spans: Array, below: Array,
    cells: Array, gates: Array, states: Array, quads: Array,
) -> None:  # fmt: skip
    """Fill `states` uint8 [tokens, 2, hidden] for one way: 0 is from left to right. `quads` is the same as int32.

    `below` [tokens, quads] has the states of the layer below. `cells` [_IN_STEP, hidden] and `gates` [4 * hidden]
    are scratch space.
    """
    matrix, rows, row_spans, sums = _Step(*step)
    units, bias, own = ByteMatrix(*matrix).units, ByteMatrix(*matrix).bias, inputs.shape[1] + below.shape[1]
    for first in range(0, len(longest_first), _IN_STEP):
        group = longest_first[first : first + _IN_STEP]
        count = len(group)
        for row in range(count):
            cells[row] = 0
            rows[row, own:] = np.int32(ZERO * 0x01010101 - (1 << 32))
        for place in range(sentences[group[0] + 1] - sentences[group[0]]):
            while sentences[group[count - 1] + 1] - sentences[group[count - 1]] <= place:
                count -= 1
            for row in range(count):
                token = _token(sentences, group[row], place, way)
                row_spans[row] = spans[token]
                _gather(inputs[token], below[token], rows[row])
                following = _token(sentences, group[row], place + 1, way)
                _prefetch_row(inputs, following)
                _prefetch_row(below, following)
                _prefetch_row(states, 2 * token + way)
            multiply(rows, row_spans, count, matrix, sums)
            for row in range(count):
                token = _token(sentences, group[row], place, way)
                _update(sums[row], units, bias, gates, cells[row], states[token, way])
                _copy(quads[token, way], rows[row, own:])


@kernel
def _project(step: Fields, inputs: Array, spans: Array, below: Array, outputs: Array) -> None:
    """Fill `outputs` [tokens, outputs] by the output layer."""
    matrix, rows, row_spans, sums = _Step(*step)
    units, bias = ByteMatrix(*matrix).units, ByteMatrix(*matrix).bias
    for first in range(0, len(outputs), _IN_STEP):
        count = min(_IN_STEP, len(outputs) - first)
        for row in range(count):
            row_spans[row] = spans[first + row]
            _gather(inputs[first + row], below[first + row], rows[row])
        multiply(rows, row_spans, count, matrix, sums)
        for row in range(count):
            for column in range(outputs.shape[1]):
                outputs[first + row, column] = _value(sums[row, column], units[column], bias[column])


@inlined
def _token(sentences: Array, sentence: int, place: int, way: int) -> int:
    return int(sentences[sentence + 1] - 1 - place if way else sentences[sentence] + place)


@inlined
def _prefetch_row(table: Array, row: int) -> None:
    width = table.shape[-1]
    for at in range(0, width, CACHE_LINE // table.itemsize):
        prefetch(table, row * width + at)
    prefetch(table, row * width + width - 1)


@inlined
def _gather(inputs: Array, below: Array, row: Array) -> None:
    _copy(inputs, row)
    _copy(below, row[len(inputs) :])


@inlined
def _copy(source: Array, target: Array) -> None:
    for at in range(len(source)):
        target[at] = source[at]


@_exact
def _value(total: np.int32, unit: np.float32, bias: np.float32) -> np.float32:
    return np.float32(total) * unit + bias


@_exact
def _update(sums: Array, units: Array, bias: Array, gates: Array, cells: Array, state: Array) -> None:
    """One step of an LSTM's cells. The loops are short, so that the processor can overlap their rounds."""
    hidden, half, one = len(cells), np.float32(0.5), np.float32(1)
    admit, keep, new, show = gates[:hidden], gates[hidden:], gates[2 * hidden :], gates[3 * hidden :]
    for at in range(len(gates)):
        gates[at] = _clip(_value(sums[at], units[at], bias[at]), _SATURATED)
    for at in range(len(gates)):
        gates[at] = _tanh(gates[at])
    for at in range(hidden):
        cells[at] = ((one + keep[at]) * cells[at] + (one + admit[at]) * new[at]) * half
    for at in range(hidden):
        new[at] = _tanh(_clip(cells[at], _SATURATED))
    for at in range(hidden):
        state[at] = _byte((one + show[at]) * half * new[at])


@_exact
def _tanh(x: np.float32) -> np.float32:
    """A rational function that was fitted to tanh. Up to `_SATURATED` it is within 0.00006 of it, and below 1."""
    square = x * x
    above = (np.float32(0.051093) * square + np.float32(8.122684)) * square + np.float32(80.368528)
    return x * above / ((square + np.float32(34.865155)) * square + np.float32(80.387366))


@_exact
def _clip(value: np.float32, limit: np.float32) -> np.float32:
    value = value if value < limit else limit
    return value if value > -limit else -limit


@_exact
def _byte(number: np.float32) -> np.uint8:
    return np.uint8(np.int32(number * np.float32(ONE) + np.float32(ZERO + 0.5)))
