"""The way into `_onnx.py`, which needs a package that may be missing."""

import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING

from ._errors import ResultWarning
from ._layers import Layers
from ._settings import FilePath

if TYPE_CHECKING:
    import onnx


def from_onnx(
    model: "FilePath | onnx.ModelProto", sizes: Mapping[str, int] | None = None
) -> Layers:
    """Turns a model's Conv, Gemm and MatMul nodes, and their quantized forms, into layers.

    `sizes` gives the sizes that the model leaves open, by name. Needs the `onnx` extra.

        from_onnx("bert.onnx", sizes={"batch": 1, "sequence": 128})
    """
    try:
        from ._onnx import read_layers, with_products
    except ImportError as error:
        raise ImportError(
            f"from_onnx needs the onnx package ({error}); run: pip install 'onnx>=1.16'"
        ) from error
    layers = read_layers(model, sizes or {})
    if uncounted := with_products(layers.left_out):
        message = f"the layers lack the products that these make: {', '.join(uncounted)}"
        warnings.warn(message, ResultWarning, stacklevel=2)
    return layers
