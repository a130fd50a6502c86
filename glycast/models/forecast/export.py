"""From the torch network to a TFLite file, and back.

The network is traced and each call becomes built-in operators. That takes milliseconds and gives
the same bytes every time, where the general converters take seconds and gigabytes.
"""

import math
import operator
from typing import Any

import numpy as np
import torch
from ai_edge_litert import schema_py_generated as schema
from torch import fx, nn

from glycast.models.forecast.inputs import INPUT_WIDTHS
from glycast.models.forecast.network import Network
from glycast.models.tflite.flatbuffer import Graph, named_constants, with_constants

_ELEMENTWISE = {
    operator.add: "ADD",
    operator.sub: "SUB",
    operator.mul: "MUL",
    operator.truediv: "DIV",
    torch.abs: "ABS",
    torch.exp: "EXP",
    torch.log: "LOG",
    torch.maximum: "MAXIMUM",
    torch.minimum: "MINIMUM",
    torch.relu: "RELU",
    torch.sigmoid: "LOGISTIC",
    torch.sin: "SIN",
    torch.sqrt: "SQRT",
    torch.tanh: "TANH",
}


def to_tflite(
    network: nn.Module,
    input_widths: dict[str, int] = INPUT_WIDTHS,
    description: str = "Glycast glucose forecaster",
) -> bytes:
    lowering = _Lowering(network)
    graph = lowering.tflite
    inputs = {name: _Tensor(graph.tensor([1, width])) for name, width in input_widths.items()}
    outputs = lowering.run(inputs)
    return graph.to_bytes(dict(inputs), outputs, description)


def with_weights(tflite: bytes, network: nn.Module) -> bytes:
    """What `to_tflite` gives, from another file of the same network and in a tenth of the time."""
    return with_constants(tflite, {name: x.numpy() for name, x in network.state_dict().items()})


def from_tflite(tflite: bytes) -> Network:
    """The file holds each weight under its torch name, so nothing else need be stored."""
    network = Network()
    constants = named_constants(tflite)
    network.load_state_dict({name: torch.tensor(values) for name, values in constants.items()})
    return network.eval()


class _Tensor(int):
    """An index into the graph's tensors, as against a plain number in the network's code."""


class _Lowering(fx.Interpreter):
    """Walks the traced network, with TFLite tensors in place of torch's."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__(network, graph=fx.Tracer().trace(network))
        self.extra_traceback = False
        self.tflite = Graph()
        self._weights = {
            name: _Tensor(self.tflite.constant(values.numpy(), name))
            for name, values in network.state_dict().items()
        }

    def get_attr(self, target: Any, args: Any, kwargs: Any) -> int:
        return self._weights[target]

    def call_module(self, target: Any, args: Any, kwargs: Any) -> Any:
        match self.fetch_attr(target):
            case nn.Dropout():
                return args[0]
            case nn.Linear():
                return self._dense(args[0], *self._weights_of(target, "weight", "bias"))
            case nn.LSTM(num_layers=layers):
                return None, (self._unrolled_lstm(target, layers, args[0]), None)
        raise NotImplementedError(target)

    def call_method(self, target: Any, args: Any, kwargs: Any) -> int:
        if target != "reshape":
            # Arithmetic whose left side is a constant is traced as that tensor's method.
            return self._each(_ELEMENTWISE[getattr(operator, target)], *args)
        tensor, *sizes = args
        rows = math.prod(self.tflite.shape(tensor)) // math.prod(sizes[1:])
        return self._apply("RESHAPE", [tensor, self._integers(sizes)], [rows, *sizes[1:]])

    def call_function(self, target: Any, args: Any, kwargs: Any) -> Any:
        if target is operator.getitem:
            return self._slice(*args) if isinstance(args[0], _Tensor) else args[0][args[1]]
        if target is torch.cat:
            return self._concatenate(*args)
        if target is torch.clamp:
            return self._each("MINIMUM", self._each("MAXIMUM", *args[:2]), args[2])
        if target is torch.amin:
            options = schema.ReducerOptionsT(keepDims=True)
            return self._apply("REDUCE_MIN", [args[0], self._integers([args[1]])], [1, 1], options)
        if target is nn.functional.linear:
            return self._dense(*args)
        return self._each(_ELEMENTWISE[target], *args)

    def _apply(self, name: str, inputs: list[int], shape: list[int], options: Any = None) -> int:
        return _Tensor(self.tflite.apply(name, inputs, shape, options))

    def _weights_of(self, module: str, *names: str) -> list[int]:
        return [self._weights[f"{module}.{name}"] for name in names]

    def _integers(self, values: Any) -> int:
        return self.tflite.constant(np.array(values, np.int32))

    def _each(self, name: str, *operands: float) -> int:
        tensors: list[int] = [
            x if isinstance(x, _Tensor) else self.tflite.constant(np.array([x], np.float32))
            for x in operands
        ]
        shape = np.broadcast_shapes(*(self.tflite.shape(tensor) for tensor in tensors))
        return self._apply(name, tensors, list(shape))

    def _dense(self, rows: int, weight: int, bias: int = -1) -> int:
        shape = [self.tflite.shape(rows)[0], self.tflite.shape(weight)[0]]
        options = schema.FullyConnectedOptionsT()
        return self._apply("FULLY_CONNECTED", [rows, weight, bias], shape, options)

    def _concatenate(self, tensors: list[int], axis: int) -> int:
        shape = self.tflite.shape(tensors[0])
        shape[axis] = sum(self.tflite.shape(tensor)[axis] for tensor in tensors)
        return self._apply("CONCATENATION", tensors, shape, schema.ConcatenationOptionsT(axis))

    def _slice(self, tensor: int, slices: tuple[slice, ...]) -> int:
        kept = [range(n)[part] for n, part in zip(self.tflite.shape(tensor), slices, strict=True)]
        shape = [len(span) for span in kept]
        starts, sizes = [span.start for span in kept], [-1, *shape[1:]]
        return self._apply("SLICE", [tensor, self._integers(starts), self._integers(sizes)], shape)

    def _unrolled_lstm(self, module: str, layers: int, sequence: int) -> list[int]:
        """TFLite's fused LSTM keeps its state between calls, and so would not answer the same."""
        _, count, width = self.tflite.shape(sequence)
        unpack = schema.UnpackOptionsT(num=count, axis=1)
        steps = self.tflite.apply_many("UNPACK", [sequence], [[1, width]] * count, unpack)
        last_states = []
        for layer in range(layers):
            steps = self._lstm_layer(module, layer, steps)
            last_states.append(steps[-1])
        return last_states

    def _lstm_layer(self, module: str, layer: int, steps: list[int]) -> list[int]:
        from_input = self._weights_of(module, f"weight_ih_l{layer}", f"bias_ih_l{layer}")
        from_hidden = self._weights_of(module, f"weight_hh_l{layer}", f"bias_hh_l{layer}")
        states, hidden, cell = [], None, None
        for step in steps:
            recalled = from_hidden[1] if hidden is None else self._dense(hidden, *from_hidden)
            gates = self._each("ADD", self._dense(step, *from_input), recalled)
            hidden, cell = self._lstm_step(gates, cell)
            states.append(hidden)
        return states

    def _lstm_step(self, gates: int, cell: int | None) -> tuple[int, int]:
        shapes = [[1, self.tflite.shape(gates)[1] // 4]] * 4
        inputs = [self._integers(1), gates]
        parts = self.tflite.apply_many("SPLIT", inputs, shapes, schema.SplitOptionsT(4))
        admit, keep, candidate, emit = map(_Tensor, parts)
        updated = self._gated(admit, self._each("TANH", candidate))
        if cell is not None:
            updated = self._each("ADD", updated, self._gated(keep, cell))
        return self._gated(emit, self._each("TANH", updated)), updated

    def _gated(self, gate: int, values: int) -> int:
        return self._each("MUL", self._each("LOGISTIC", gate), values)
