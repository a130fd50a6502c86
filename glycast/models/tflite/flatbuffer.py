"""Writing TFLite's file format, and reading named constants back from it."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import NDArray

from glycast.models.tflite.runtime import SIGNATURE

_SCHEMA_VERSION = 3
_BUFFER_ALIGNMENT_BYTES = 16
# A file begins with the offsets of its parts, so this much of it tells one layout from another.
_HEADER_BYTES = 512
_TYPES = {"float32": schema.TensorType.FLOAT32, "int32": schema.TensorType.INT32}

# The offset and shape of each named constant.
_Layout: TypeAlias = dict[str, tuple[int, tuple[int, ...]]]
# Finding one takes milliseconds, and all the files that one release writes share it.
_layouts: dict[tuple[int, bytes], _Layout] = {}


class _AlignedBuffer(schema.BufferT):  # type: ignore[misc]
    """The schema demands aligned data, which its generated Python classes do not provide."""

    def Pack(self, builder: flatbuffers.Builder) -> Any:  # noqa: N802
        builder.Prep(_BUFFER_ALIGNMENT_BYTES, len(self.data))
        return super().Pack(builder)


class Graph:
    """Built-in operators over tensors, which are known by their index."""

    def __init__(self) -> None:
        self._tensors: list[Any] = []
        self._operators: list[Any] = []
        self._codes: list[int] = []
        # By convention, tensors that hold no data point at an empty first buffer.
        self._buffers: list[Any] = [schema.BufferT()]
        self._unnamed: dict[tuple[str, tuple[int, ...], bytes], int] = {}

    def tensor(self, shape: Sequence[int]) -> int:
        """One row unless resized: phones run one forecast, backtests many at once."""
        tensor = schema.TensorT(list(shape), _TYPES["float32"], shapeSignature=[-1, *shape[1:]])
        self._tensors.append(tensor)
        return len(self._tensors) - 1

    def shape(self, tensor: int) -> list[int]:
        return list(self._tensors[tensor].shape)

    def constant(self, values: NDArray[Any], name: str | None = None) -> int:
        """Equal constants with no name are stored once."""
        if name is not None:
            return self._new_constant(values, name)
        key = (values.dtype.name, values.shape, values.tobytes())
        if key not in self._unnamed:
            self._unnamed[key] = self._new_constant(values, None)
        return self._unnamed[key]

    def _new_constant(self, values: NDArray[Any], name: str | None) -> int:
        self._buffers.append(_AlignedBuffer(data=np.frombuffer(values.tobytes(), np.uint8)))
        kind, buffer = _TYPES[values.dtype.name], len(self._buffers) - 1
        self._tensors.append(schema.TensorT(list(values.shape), kind, buffer, name))
        return len(self._tensors) - 1

    def apply(
        self, operator: str, inputs: Sequence[int], shape: Sequence[int], options: Any = None
    ) -> int:
        return self.apply_many(operator, inputs, [shape], options)[0]

    def apply_many(
        self, operator: str, inputs: Sequence[int], shapes: Sequence[Sequence[int]], options: Any
    ) -> list[int]:
        code = getattr(schema.BuiltinOperator, operator)
        if code not in self._codes:
            self._codes.append(code)
        outputs = [self.tensor(shape) for shape in shapes]
        step = schema.OperatorT(self._codes.index(code), list(inputs), outputs)
        if options:
            step.builtinOptions = options
            step.builtinOptionsType = getattr(schema.BuiltinOptions, type(options).__name__[:-1])
        self._operators.append(step)
        return outputs

    def to_bytes(self, inputs: dict[str, int], outputs: dict[str, int], description: str) -> bytes:
        for name, index in (inputs | outputs).items():
            self._tensors[index].name = name
        subgraph = schema.SubGraphT(
            self._tensors, list(inputs.values()), list(outputs.values()), self._operators, "main"
        )
        signature = schema.SignatureDefT(
            [schema.TensorMapT(*named) for named in inputs.items()],
            [schema.TensorMapT(*named) for named in outputs.items()],
            SIGNATURE,
        )
        model = schema.ModelT(
            version=_SCHEMA_VERSION,
            operatorCodes=[_operator_code(code) for code in self._codes],
            subgraphs=[subgraph],
            description=description,
            buffers=self._buffers,
            signatureDefs=[signature],
        )
        return _packed(model)


def _packed(model: Any) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def _operator_code(code: int) -> Any:
    # Older interpreters read only the one-byte field.
    return schema.OperatorCodeT(deprecatedBuiltinCode=min(code, 127), builtinCode=code)


def named_constants(tflite: bytes | bytearray) -> dict[str, NDArray[np.float32]]:
    """Views of the file's own bytes."""
    key = len(tflite), bytes(tflite[:_HEADER_BYTES])
    if key not in _layouts:
        _layouts[key] = _layout_of(tflite)
    return {
        name: np.ndarray(shape, np.float32, tflite, offset)
        for name, (offset, shape) in _layouts[key].items()
    }


def with_constants(tflite: bytes, constants: Mapping[str, NDArray[np.float32]]) -> bytes:
    """A copy of the file with other values under those names."""
    copy = bytearray(tflite)
    views = named_constants(copy)
    for name, values in constants.items():
        views[name][...] = values
    return bytes(copy)


def constants_as_inputs(tflite: bytes) -> bytes:
    """The same graph, which must now be fed its named constants."""
    model = schema.ModelT.InitFromPackedBuf(tflite, 0)
    [subgraph] = model.subgraphs
    for index, tensor in enumerate(subgraph.tensors):
        if tensor.buffer and tensor.name:
            model.buffers[tensor.buffer], tensor.buffer = schema.BufferT(), 0
            subgraph.inputs = [*subgraph.inputs, index]
    return _packed(model)


def _layout_of(tflite: bytes | bytearray) -> _Layout:
    model, start = schema.Model.GetRootAs(tflite), np.frombuffer(tflite, np.uint8).ctypes.data
    subgraph = model.Subgraphs(0)
    tensors = (subgraph.Tensors(index) for index in range(subgraph.TensorsLength()))
    return {
        tensor.Name().decode(): (
            model.Buffers(tensor.Buffer()).DataAsNumpy().ctypes.data - start,
            tuple(tensor.ShapeAsNumpy().tolist()),
        )
        for tensor in tensors
        if tensor.Buffer() and tensor.Name()
    }


def has_custom_operators(tflite: bytes) -> bool:
    model = schema.Model.GetRootAs(tflite)
    codes = (model.OperatorCodes(index) for index in range(model.OperatorCodesLength()))
    return any(code.BuiltinCode() == schema.BuiltinOperator.CUSTOM for code in codes)
