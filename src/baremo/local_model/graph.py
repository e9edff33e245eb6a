"""A small builder of ONNX graphs."""

from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

# Arrays start at multiples of this, so that onnxruntime can map them on every system.
_ALIGNMENT = 65_536
_INLINE_BYTES = 4_096


class Graph:
    """An ONNX graph being written. Values are known by name.

    Given a data file beside the graph, large arrays go straight to it, so that only one is in
    memory at a time.
    """

    def __init__(self, data: BinaryIO | None = None) -> None:
        self._data = data
        self._inputs: list[onnx.ValueInfoProto] = []
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def input(self, name: str, kind: int, *shape: str | int) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def apply(self, operator: str, *operands: str | ArrayLike, **attributes: Any) -> str:
        """The operator's result. An operand that is not a value's name becomes a constant."""
        inputs = [each if isinstance(each, str) else self._constant(each) for each in operands]
        result = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [result], result, **attributes))
        return result

    def save(self, path: Path, output: str) -> None:
        path.write_bytes(self.serialized(path.stem, output))

    def serialized(self, name: str, output: str) -> bytes:
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, name, self._inputs, outputs, self._constants)
        operators = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=operators, ir_version=9)
        return bytes(model.SerializeToString())

    def _constant(self, values: ArrayLike) -> str:
        array = np.asarray(values)
        name = f"constant_{len(self._constants)}"
        if self._data is None or array.nbytes <= _INLINE_BYTES:
            self._constants.append(numpy_helper.from_array(array, name))
        else:
            self._constants.append(_stored(array, name, self._data))
        return name


def _stored(array: np.ndarray, name: str, data: BinaryIO) -> TensorProto:
    data.write(bytes(-data.tell() % _ALIGNMENT))
    place = {"location": Path(data.name).name, "offset": data.tell(), "length": array.nbytes}
    data.write(array.tobytes())
    tensor = TensorProto(
        name=name,
        dims=array.shape,
        data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
        data_location=TensorProto.EXTERNAL,
    )
    for key, value in place.items():
        tensor.external_data.add(key=key, value=str(value))
    return tensor
