"""Works out the shapes of a model's tensors, a node at a time.

ONNX's own inference loses track where a model computes a shape from another, as PyTorch's exports
do before every Reshape. So small tensors that depend on shapes alone are evaluated here.
"""

import math
from collections.abc import Mapping

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from ._errors import InputError

_MOST_EVALUATED_ELEMENTS = 4096


def is_standard(node: onnx.NodeProto) -> bool:
    return node.domain in ("", "ai.onnx")


class Shapes:
    def __init__(self, model: onnx.ModelProto, sizes: Mapping[str, int]) -> None:
        self._model = model
        self._opsets = {opset.domain: opset.version for opset in model.opset_import}
        self._types: dict[str, onnx.TypeProto] = {}
        self._values: dict[str, onnx.TensorProto] = {}
        self._causes: dict[str, str] = {}

        graph = model.graph
        for tensor in graph.initializer:
            self._learn_value(tensor.name, tensor)
        self._learn_inputs(sizes)
        self._declared = {
            value.name: _with_sizes(value, sizes) for value in (*graph.value_info, *graph.output)
        }
        for node in graph.node:
            self._visit(node)

    def of(self, tensor: str) -> list[int]:
        shape = _known_shape(self._types.get(tensor))
        if shape is None:
            raise InputError(
                f"the shape of {tensor!r} is not known, as it depends on "
                f"{self._causes.get(tensor, 'nothing in the model')}; export the model with fixed "
                "shapes, or record them in it"
            )
        return shape

    def _learn_inputs(self, sizes: Mapping[str, int]) -> None:
        inputs = [value for value in self._model.graph.input if value.name not in self._types]
        names = dict.fromkeys(name for value in inputs for name in _open_sizes(value))
        for name, size in sizes.items():
            if name not in names:
                choices = ", ".join(map(repr, names)) or "none"
                raise InputError(f"the model has no size named {name!r}; it has {choices}")
            if not isinstance(size, int | np.integer) or not 1 <= size < 2**63:
                raise InputError(f"the size {name!r} is {size!r}; give a whole number from 1 up")
        if missing := [name for name in names if name not in sizes]:
            example = {name: sizes.get(name, 1) for name in names}
            raise InputError(
                f"the model leaves {', '.join(map(repr, missing))} open; say sizes={example}"
            )
        for value in inputs:
            self._types[value.name] = _with_sizes(value, sizes)
            self._causes[value.name] = f"the input {value.name!r}, which has no shape"

    def _learn_value(self, name: str, tensor: onnx.TensorProto) -> None:
        self._types[name] = helper.make_tensor_type_proto(tensor.data_type, tensor.dims)
        is_loaded = tensor.data_location != onnx.TensorProto.EXTERNAL
        if is_loaded and math.prod(tensor.dims) <= _MOST_EVALUATED_ELEMENTS:
            self._values[name] = tensor

    def _visit(self, node: onnx.NodeProto) -> None:
        inputs = [name for name in node.input if name]
        cause = f"the {node.op_type} node {node.name or node.output[0]!r}"
        try:
            self._infer(node, inputs)
            self._evaluate(node, inputs)
        except Exception as error:  # ONNX raises many kinds. It matters only if a layer needs it.
            cause += f" ({error})" if is_standard(node) else ", which is no standard operator"
        lost = [name for name in inputs if _known_shape(self._types.get(name)) is None]
        for name in node.output:
            if _known_shape(self._types.get(name)) is None and name in self._declared:
                self._types[name] = self._declared[name]
            self._causes[name] = self._causes.get(lost[0], cause) if lost else cause

    def _infer(self, node: onnx.NodeProto, inputs: list[str]) -> None:
        schema = onnx.defs.get_schema(node.op_type, self._opsets[node.domain], node.domain)
        self._types |= onnx.shape_inference.infer_node_outputs(
            schema,
            node,
            {name: self._types[name] for name in inputs},
            {name: self._values[name] for name in inputs if name in self._values},
            opset_imports=list(self._model.opset_import),
        )

    def _evaluate(self, node: onnx.NodeProto, inputs: list[str]) -> None:
        shapes = [_known_shape(self._types.get(name)) for name in node.output]
        if any(shape is None or math.prod(shape) > _MOST_EVALUATED_ELEMENTS for shape in shapes):
            return
        if node.op_type in ("Shape", "Size"):
            feeds = {inputs[0]: np.broadcast_to(np.int8(0), self.of(inputs[0]))}
        elif all(name in self._values for name in inputs) and node.op_type != "Loop":
            feeds = {name: numpy_helper.to_array(self._values[name]) for name in inputs}
        else:
            return
        graph = helper.make_graph(
            [node],
            "node",
            [helper.make_empty_tensor_value_info(name) for name in feeds],
            [helper.make_empty_tensor_value_info(name) for name in node.output],
        )
        with np.errstate(all="ignore"):
            results = ReferenceEvaluator(graph, opsets=self._opsets).run(None, feeds)
        for name, result in zip(node.output, results, strict=True):
            self._learn_value(name, numpy_helper.from_array(np.asarray(result), name))


def _open_sizes(value: onnx.ValueInfoProto) -> list[str]:
    return [
        _size_name(value, axis)
        for axis, side in enumerate(value.type.tensor_type.shape.dim)
        if not _is_fixed(side)
    ]


def _is_fixed(side: onnx.TensorShapeProto.Dimension) -> bool:
    return side.HasField("dim_value") and side.dim_value >= 0


def _size_name(value: onnx.ValueInfoProto, axis: int) -> str:
    return value.type.tensor_type.shape.dim[axis].dim_param or f"{value.name}[{axis}]"


def _with_sizes(value: onnx.ValueInfoProto, sizes: Mapping[str, int]) -> onnx.TypeProto:
    fixed = onnx.TypeProto()
    fixed.CopyFrom(value.type)
    for axis, side in enumerate(fixed.tensor_type.shape.dim):
        if size := sizes.get(_size_name(value, axis)):
            side.dim_value = int(size)
    return fixed


def _known_shape(kind: onnx.TypeProto | None) -> list[int] | None:
    if kind is None or not kind.tensor_type.HasField("shape"):
        return None
    sides = kind.tensor_type.shape.dim
    return [side.dim_value for side in sides] if all(map(_is_fixed, sides)) else None
