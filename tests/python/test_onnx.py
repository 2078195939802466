import sys
from pathlib import Path

import numpy as np
import pytest

import systolic
from systolic import Conv, Gemm

onnx = pytest.importorskip("onnx")
from onnx.helper import make_node  # noqa: E402
from onnx.reference import ReferenceEvaluator  # noqa: E402

RESNET50 = Path(onnx.__file__).parent / "backend/test/data/light/light_resnet50.onnx"


def model_of(nodes, inputs, opset=17, kind=onnx.TensorProto.FLOAT, **constants):
    describe = onnx.helper.make_tensor_value_info
    graph = onnx.helper.make_graph(
        nodes,
        "test",
        [describe(name, kind, shape) for name, shape in inputs.items()],
        [describe(nodes[-1].output[0], kind, None)],
        [onnx.numpy_helper.from_array(np.array(value), name) for name, value in constants.items()],
    )
    return onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", opset)])


def one_node(operator, a, b, **attributes):
    return model_of([make_node(operator, ["a", "b"], ["y"], **attributes)], {"a": a, "b": b})


def test_resnet50_has_its_known_macs():
    layers = systolic.from_onnx(RESNET50)
    assert len(layers) == 54
    # The 4.09 G of ResNet-50 with its strides on the 3x3 filters.
    assert layers.macs == 4_089_184_256
    assert layers[0] == Conv(layers[0].name, 224, 7, channels=3, filters=64, stride=2, padding=3)
    assert layers[-1] == Gemm(layers[-1].name, 1, 2048, 1000)
    assert (layers.left_out["Relu"], layers.left_out["BatchNormalization"]) == (49, 53)


@pytest.mark.parametrize(
    ("data", "weights", "attributes"),
    [
        ([2, 6, 9, 11], [4, 3, 3, 2], {"group": 2, "strides": [2, 3], "pads": [1, 0, 2, 3]}),
        ([1, 4, 12, 12], [4, 1, 3, 3], {"group": 4, "dilations": [2, 1]}),
        ([1, 2, 8, 9], [3, 2, 3, 4], {"auto_pad": "SAME_UPPER"}),
        ([1, 2, 8, 9], [3, 2, 3, 3], {"auto_pad": "VALID", "strides": [2, 2]}),
        ([3, 2, 20], [5, 2, 4], {"strides": [3], "pads": [2, 1]}),
        ([1, 2, 5, 6, 7], [3, 2, 2, 3, 3], {"pads": [1, 0, 1, 1, 0, 1], "strides": [1, 2, 2]}),
    ],
)
def test_a_convolution_makes_as_many_outputs_as_onnxs(data, weights, attributes):
    model = one_node("Conv", data, weights, **attributes)
    feeds = {"a": np.ones(data, "f4"), "b": np.ones(weights, "f4")}
    outputs = ReferenceEvaluator(model).run(None, feeds)[0].size
    assert systolic.from_onnx(model).macs == outputs * np.prod(weights[1:])


@pytest.mark.parametrize(
    ("attributes", "padding"),
    [
        ({"pads": [1, 2, 3, 4]}, (1, 3, 2, 4)),
        ({"auto_pad": "SAME_UPPER", "strides": [2, 2]}, (0, 1, 1, 1)),
        ({"auto_pad": "SAME_LOWER", "strides": [2, 2]}, (1, 0, 1, 1)),
    ],
)
def test_padding_goes_to_the_right_sides(attributes, padding):
    model = one_node("Conv", [1, 1, 8, 9], [1, 1, 3, 3], **attributes)
    assert systolic.from_onnx(model)[0].padding == padding


@pytest.mark.parametrize(
    ("model", "sizes"),
    [
        (one_node("Gemm", [3, 2], [5, 3], transA=1, transB=1), (2, 3, 5, 1)),
        (one_node("MatMul", [4, 7, 2, 3], [3, 5]), (56, 3, 5, 1)),
        (one_node("MatMul", [2, 3], [4, 3, 5]), (2, 3, 20, 1)),
        (one_node("MatMul", [4, 7, 2, 3], [7, 3, 5]), (8, 3, 5, 7)),
        (one_node("MatMul", [3], [3]), (1, 3, 1, 1)),
    ],
)
def test_products(model, sizes):
    assert systolic.from_onnx(model) == [Gemm("y", *sizes)]


def test_quantized_products():
    node = make_node("QLinearMatMul", ["a", "s", "z", "b", "s", "z", "s", "z"], ["y"])
    inputs, kind = {"a": [2, 3], "b": [3, 4]}, onnx.TensorProto.INT8
    model = model_of([node], inputs, kind=kind, s=np.float32(1), z=np.int8(0))
    assert systolic.from_onnx(model) == [Gemm("y", 2, 3, 4)]


def attention(opset):
    """Splits the heads by a shape that is computed from the input's, as PyTorch's exports do."""
    nodes = [
        make_node("Shape", ["x"], ["shape"]),
        make_node("Slice", ["shape", "zero", "two"], ["front"]),
        make_node("Gather", ["shape", "two"], ["width"]),
        make_node("Div", ["width", "heads"], ["depth"]),
        make_node("Concat", ["front", "heads", "depth"], ["split"], axis=0),
        make_node("Reshape", ["x", "split"], ["parts"]),
        make_node("Transpose", ["parts"], ["q"], perm=[0, 2, 1, 3]),
        make_node("Transpose", ["parts"], ["k"], perm=[0, 2, 3, 1]),
        make_node("MatMul", ["q", "k"], ["y"], name="scores"),
    ]
    return model_of(nodes, {"x": [None, "tokens", 64]}, opset, zero=[0], two=[2], heads=[4])


@pytest.mark.parametrize("opset", [11, 17])
def test_symbolic_sizes_are_given_by_name(opset):
    layers = systolic.from_onnx(attention(opset), {"x[0]": 3, "tokens": 10})
    assert layers == [Gemm("scores", 10, 16, 10, groups=12)]
    assert layers.left_out["Transpose"] == 2


def test_functions_are_looked_into():
    model = one_node("Dense", [2, 3], [3, 4], domain="local")
    body = [make_node("MatMul", ["p", "q"], ["r"])]
    function = onnx.helper.make_function("local", "Dense", "pq", "r", body, model.opset_import)
    model.functions.append(function)
    model.opset_import.add(domain="local", version=1)
    assert systolic.from_onnx(model).macs == 24


def test_weights_in_another_file_are_not_needed(tmp_path):
    node = make_node("MatMul", ["a", "w"], ["y"])
    model = model_of([node], {"a": [2, 40]}, w=np.ones((40, 30), "f4"))
    onnx.save(model, tmp_path / "model.onnx", save_as_external_data=True, location="weights")
    (tmp_path / "weights").unlink()
    assert systolic.from_onnx(tmp_path / "model.onnx") == [Gemm("y", 2, 40, 30)]


def test_products_that_are_left_out_warn():
    inner = model_of([make_node("MatMul", ["a", "a"], ["b"])], {}).graph
    nodes = [
        make_node("If", ["yes"], ["z"], then_branch=inner, else_branch=inner),
        make_node("Einsum", ["a", "a"], ["e"], equation="ij,jk"),
        make_node("MatMul", ["a", "a"], ["y"]),
    ]
    with pytest.warns(systolic.ResultWarning, match="MatMul in If, Einsum"):
        layers = systolic.from_onnx(model_of(nodes, {"a": [2, 2]}, yes=True))
    assert layers.left_out == {"If": 1, "MatMul in If": 2, "Einsum": 1}


UNKNOWN = [make_node("Odd", ["a"], ["b"], domain="mine"), make_node("MatMul", ["b", "a"], ["y"])]


@pytest.mark.parametrize(
    ("model", "sizes", "message"),
    [
        (attention(17), {"x[0]": 2}, r"leaves 'tokens' open; say sizes=\{'x\[0\]': 2, 'tokens'"),
        (attention(17), {"token": 2}, r"no size named 'token'; it has 'x\[0\]', 'tokens'"),
        (attention(17), {"x[0]": 0, "tokens": 1}, "whole number from 1 up"),
        (one_node("MatMul", [2, 3], [4, 5]), {}, "make no product"),
        (one_node("Conv", [1, 1, 2, 2], [1, 1, 3, 3]), {}, "layer .y.: the filter's height is 3"),
        (one_node("Add", [2], [2]), {}, "no Conv, Gemm or MatMul .* it has Add"),
        (model_of(UNKNOWN, {"a": [2, 2]}), {}, "depends on the Odd node 'b'"),
        ("missing.onnx", {}, "missing.onnx: cannot read it"),
        (__file__, {}, "no ONNX model"),
    ],
)
def test_refusals(model, sizes, message):
    with pytest.raises(systolic.InputError, match=message):
        systolic.from_onnx(model, sizes)


def test_without_onnx_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    monkeypatch.delitem(sys.modules, "systolic._onnx", raising=False)
    monkeypatch.delattr(systolic, "_onnx", raising=False)
    with pytest.raises(ImportError, match="pip install"):
        systolic.from_onnx(RESNET50)
