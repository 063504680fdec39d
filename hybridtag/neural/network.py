"""The rescoring network in PyTorch, for training, and its export to ONNX."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from hybridtag.arrays import Array
from hybridtag.extras import require


class TwoWayLstm(nn.Module):  # type: ignore[misc]
    """A bidirectional layer over padded sentences. Reversing each one by index keeps to the fast, unpacked kernel."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.ahead, self.back = nn.LSTM(inputs, hidden), nn.LSTM(inputs, hidden)

    def forward(self, padded: Tensor, mirror: Tensor) -> Tensor:
        def reverse(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirror).view_as(values)

        return torch.cat([self.ahead(padded)[0], reverse(self.back(reverse(padded))[0])], dim=2)


class SentenceNetwork(nn.Module):  # type: ignore[misc]
    def __init__(self, parts: Array, evidence: int, units: int, width: int, hidden: int, dropout: float) -> None:
        """`parts` [tags, k] lists the parts whose vectors add up to each tag's."""
        super().__init__()
        self.parts, self.width, self._dropout = torch.from_numpy(parts).long(), width, dropout
        self.part_vectors = nn.Parameter(torch.randn(int(parts.max()) + 1, 2 * width) * 0.04)  # input, then output
        self.evidence = nn.Parameter(torch.zeros(evidence))
        self.layers = nn.ModuleList([TwoWayLstm(width, hidden), TwoWayLstm(2 * hidden + width, hidden)])
        self.output = nn.Linear(2 * hidden + width, width + units)

    def tag_vectors(self, tags: Tensor) -> tuple[Tensor, Tensor]:
        """What these tags add to the input as candidates, and what scores them at the output."""
        vectors = nn.functional.embedding_bag(self.parts[tags], self.part_vectors, mode="sum")
        return vectors[:, : self.width], vectors[:, self.width :]

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """From [tokens, width] to [tokens, width + units]. Every layer also sees the inputs."""
        count, steps = len(lengths), torch.arange(int(lengths.max()))[:, None]
        grid = steps * count + torch.arange(count)
        places = grid.T[(steps < lengths).T]
        mirror = (torch.where(steps < lengths, lengths - 1 - steps, steps) * count + torch.arange(count)).flatten()
        padded = inputs.new_zeros(grid.numel(), self.width).index_copy(0, places, inputs).view(*grid.shape, -1)
        state = padded = self._drop(padded)
        for layer in self.layers:
            state = torch.cat([self._drop(layer(state, mirror)), padded], dim=2)
        result: Tensor = self.output(state.flatten(0, 1).index_select(0, places))
        return result

    def _drop(self, values: Tensor) -> Tensor:
        """One mask for all of a sentence's tokens."""
        mask = nn.functional.dropout(values.new_ones(1, *values.shape[1:]), self._dropout, self.training)
        return values * mask

    def to_onnx(self) -> Array:
        """`forward` as a graph from `inputs` [steps, sentences, width] and `lengths` [sentences]."""
        onnx = require("onnx", "train", "Training a network")
        make = onnx.helper
        constants: dict[str, Any] = {"flat": np.array([0, 0, -1], np.int64)}
        nodes, state = [], "inputs"
        for number, layer in enumerate(self.layers):
            ways = [{name: _gates(value) for name, value in way.named_parameters()} for way in layer.children()]
            constants[f"w{number}"] = np.stack([way["weight_ih_l0"] for way in ways])
            constants[f"r{number}"] = np.stack([way["weight_hh_l0"] for way in ways])
            constants[f"b{number}"] = np.stack([np.append(way["bias_ih_l0"], way["bias_hh_l0"]) for way in ways])
            given, hidden = (
                [state, f"w{number}", f"r{number}", f"b{number}", "lengths"],
                ways[0]["weight_hh_l0"].shape[1],
            )
            state = f"state{number}"
            nodes += [
                make.make_node("LSTM", given, [f"y{number}"], direction="bidirectional", hidden_size=hidden),
                make.make_node("Transpose", [f"y{number}"], [f"t{number}"], perm=[0, 2, 1, 3]),
                make.make_node("Reshape", [f"t{number}", "flat"], [f"h{number}"]),
                make.make_node("Concat", [f"h{number}", "inputs"], [state], axis=2),
            ]
        constants |= {"weight": self.output.weight.detach().numpy().T, "bias": self.output.bias.detach().numpy()}
        nodes += [make.make_node("MatMul", [state, "weight"], ["z"]), make.make_node("Add", ["z", "bias"], ["outputs"])]
        declare, real = make.make_tensor_value_info, onnx.TensorProto.FLOAT
        inputs = [declare("inputs", real, ["t", "n", self.width]), declare("lengths", onnx.TensorProto.INT32, ["n"])]
        outputs = [declare("outputs", real, ["t", "n", self.output.out_features])]
        values = [onnx.numpy_helper.from_array(value, name) for name, value in constants.items()]
        graph = make.make_graph(nodes, "rescorer", inputs, outputs, values)
        model = make.make_model(graph, opset_imports=[make.make_opsetid("", 17)], ir_version=8)
        return np.frombuffer(model.SerializeToString(), np.uint8)


def _gates(parameter: Tensor) -> Array:
    """PyTorch orders the gates input, forget, cell, output; ONNX input, output, forget, cell."""
    first, forget, cell, output = np.split(parameter.detach().numpy(), 4)
    return np.concatenate([first, output, forget, cell])
