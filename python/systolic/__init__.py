"""A systolic-array simulator with real values, exact cycles and matching RTL."""

from ._core import VERSION as _VERSION
from ._errors import Error, InputError, ResultWarning, RunError
from ._from_onnx import from_onnx
from ._graph import GraphResult, graph
from ._layers import Conv, Gemm, Layers, load_layers
from ._net import NetResult, net
from ._product import ProductResult, matmul
from ._simulator import Simulator
from ._sweep import SweepResult, sweep

__version__ = _VERSION

__all__ = [
    "Conv",
    "Error",
    "Gemm",
    "GraphResult",
    "InputError",
    "Layers",
    "NetResult",
    "ProductResult",
    "ResultWarning",
    "RunError",
    "Simulator",
    "SweepResult",
    "from_onnx",
    "graph",
    "load_layers",
    "matmul",
    "net",
    "sweep",
]
