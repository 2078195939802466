"""ONNX nodes as layers."""

import math
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import zip_longest
from typing import Any

import onnx
import onnx.inliner
from google.protobuf.message import DecodeError

from ._errors import InputError
from ._layers import Conv, Gemm, Layer, Layers
from ._onnx_shapes import Shapes, is_standard
from ._settings import FilePath

Shape = list[int]
Attributes = dict[str, Any]


def _gemm(name: str, a: Shape, b: Shape, attributes: Attributes) -> Layer:
    return _matmul(
        name,
        a[::-1] if attributes.get("transA") else a,
        b[::-1] if attributes.get("transB") else b,
        attributes,
    )


def _matmul(name: str, a: Shape, b: Shape, _attributes: Attributes) -> Layer:
    """Products that share an operand are one larger product; the others are groups."""
    *a_stack, m, k = a if len(a) > 1 else [1, *a]
    *b_stack, b_rows, n = b if len(b) > 1 else [*b, 1]
    stacks = list(zip_longest(a_stack[::-1], b_stack[::-1], fillvalue=1))
    if k != b_rows or any(left != right and 1 not in (left, right) for left, right in stacks):
        raise InputError(f"layer {name!r}: the shapes {a} and {b} make no product")
    m *= math.prod(left for left, right in stacks if right == 1)
    n *= math.prod(right for left, right in stacks if left == 1)
    return Gemm(name, m, k, n, math.prod(left for left, right in stacks if left == right))


def _conv(name: str, data: Shape, weights: Shape, attributes: Attributes) -> Layer:
    groups = attributes.get("group", 1)
    if len(data) < 3 or len(weights) != len(data) or data[1] != weights[1] * groups:
        raise InputError(f"layer {name!r}: filters {weights} do not fit the input {data}")
    (batch, channels, *sides), (filters, _, *taps) = data, weights
    strides = attributes.get("strides", [1] * len(sides))
    dilations = attributes.get("dilations", [1] * len(sides))
    if min(strides + dilations) < 1 or not len(strides) == len(dilations) == len(sides):
        raise InputError(f"layer {name!r}: each axis needs a stride and a dilation of at least 1")
    reaches = [(count - 1) * gap + 1 for count, gap in zip(taps, dilations, strict=True)]
    axes = list(zip(sides, reaches, strides, strict=True))
    pads = [_padding(attributes, index, len(axes), *axis) for index, axis in enumerate(axes)]

    if len(sides) > 2:
        outputs = math.prod(
            max((side + sum(pad) - reach) // stride + 1, 0)
            for (side, reach, stride), pad in zip(axes, pads, strict=True)
        )
        return Gemm(name, batch * outputs, math.prod(weights[1:]), filters // groups, groups)

    def plane(values: list[int]) -> tuple[int, ...]:
        return (1, *values)[-2:]

    padding = (0, 0, *(pad for pair in pads for pad in pair))[-4:]
    window = (plane(strides), padding, plane(dilations))
    return Conv(name, plane(sides), plane(taps), channels, filters, *window, groups, batch)


def _padding(
    attributes: Attributes, axis: int, axes: int, side: int, reach: int, stride: int
) -> tuple[int, int]:
    mode = attributes.get("auto_pad", b"NOTSET")
    if mode in (b"SAME_UPPER", b"SAME_LOWER"):
        total = max((side - 1) // stride * stride + reach - side, 0)
        before = total // 2 if mode == b"SAME_UPPER" else total - total // 2
        return before, total - before
    pads = attributes.get("pads") if mode != b"VALID" else None
    return (pads[axis], pads[axes + axis]) if pads else (0, 0)


# For each operator, what makes its layer, and which of its inputs is the second operand.
_READERS: dict[str, tuple[Callable[[str, Shape, Shape, Attributes], Layer], int]] = {
    "Conv": (_conv, 1),
    "ConvInteger": (_conv, 1),
    "QLinearConv": (_conv, 3),
    "Gemm": (_gemm, 1),
    "MatMul": (_matmul, 1),
    "MatMulInteger": (_matmul, 1),
    "QLinearMatMul": (_matmul, 3),
}
_SIGNS_OF_PRODUCTS = ("Attention", "Conv", "Einsum", "Gemm", "GRU", "LSTM", "MatMul", "RNN")


def with_products(operators: Iterable[str]) -> list[str]:
    return [name for name in operators if any(sign in name for sign in _SIGNS_OF_PRODUCTS)]


def read_layers(source: FilePath | onnx.ModelProto, sizes: Mapping[str, int]) -> Layers:
    is_model = isinstance(source, onnx.ModelProto)
    try:
        return _layers_of(source if isinstance(source, onnx.ModelProto) else _load(source), sizes)
    except InputError as error:
        raise InputError(f"{'the model' if is_model else source}: {error}") from None


def _load(path: FilePath) -> onnx.ModelProto:
    try:
        return onnx.load(os.fspath(path), format="protobuf", load_external_data=False)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}") from None
    except DecodeError:
        raise InputError("this is no ONNX model; export one, as with torch.onnx.export") from None


def _layers_of(model: onnx.ModelProto, sizes: Mapping[str, int]) -> Layers:
    if model.functions:
        model = onnx.inliner.inline_local_functions(model)
    shapes = Shapes(model, sizes)
    layers: list[Layer] = []
    left_out: Counter[str] = Counter()
    for node in model.graph.node:
        if not is_standard(node) or node.op_type not in _READERS:
            left_out.update(_operators_in(node))
            continue
        read, second = _READERS[node.op_type]
        attributes = {item.name: onnx.helper.get_attribute_value(item) for item in node.attribute}
        operands = shapes.of(node.input[0]), shapes.of(node.input[second])
        layers.append(read(node.name or node.output[0], *operands, attributes))
    if not layers:
        found = ", ".join(left_out) or "no nodes"
        raise InputError(f"there is no Conv, Gemm or MatMul to make a layer of; it has {found}")
    return Layers(layers, dict(left_out.most_common()))


def _operators_in(node: onnx.NodeProto) -> Iterator[str]:
    """How often a branch or a loop runs depends on the data, so its nodes make no layers."""
    yield node.op_type if is_standard(node) else f"{node.domain}.{node.op_type}"
    for attribute in node.attribute:
        for inner in attribute.g.node:
            yield from (f"{name} in {node.op_type}" for name in _operators_in(inner))
