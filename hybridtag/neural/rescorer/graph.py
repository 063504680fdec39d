"""Reading the layers out of the ONNX graph in which hybridtag 0.1.0 stored them."""

from typing import Any

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.extras import require
from hybridtag.neural.rescorer.lstm import Layer

# The numbers of the fields in onnx.proto. The `onnx` package takes longer to import than a short text to tag.
_GRAPH, _INITIALIZER, _DIMS, _NAME, _RAW_DATA = 7, 5, 1, 8, 9


def layers_of(graph: Array) -> list[Layer]:
    tensors = {}
    for tensor in _field(_field(graph.tobytes(), _GRAPH)[0], _INITIALIZER):
        if (name := _field(tensor, _NAME)[0].decode()) != "flat":  # a shape, and not weights
            tensors[name] = np.frombuffer(_field(tensor, _RAW_DATA)[0], "<f4").reshape(_field(tensor, _DIMS))
    layers = []
    for depth in range(2):
        matrix = np.concatenate([tensors[f"w{depth}"], tensors[f"r{depth}"]], axis=2)
        layers.append(Layer(_reordered(matrix), _reordered(np.add(*np.split(tensors[f"b{depth}"], 2, axis=1)))))
    return [*layers, Layer(tensors["weight"].T, tensors["bias"])]


def _field(message: bytes, number: int) -> list[Any]:
    """The values of a protobuf message's field."""
    empty, unknown = (
        require(f"google.protobuf.{module}", "neural", "A network from hybridtag 0.1.0")
        for module in ("empty_pb2", "unknown_fields")
    )
    parsed = empty.Empty.FromString(message)
    return [each.data for each in unknown.UnknownFieldSet(parsed) if each.field_number == number]


def _reordered(gates: Array) -> Array:
    """ONNX orders the gates input, output, forget, cell."""
    first, output, forget, cell = np.split(gates, 4, axis=1)
    return np.concatenate([first, forget, cell, output], axis=1)
