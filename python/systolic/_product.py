from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeAlias, Unpack

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._calls import call, is_quick
from ._errors import RunError
from ._operands import MatrixLike, Operand, as_operand
from ._results import Valued, heed
from ._settings import TRACE_FILES, ProductSettings, as_texts

_Arrays: TypeAlias = tuple[Operand, Operand, Operand | None, Operand | None]


class ProductResult(Valued):
    """The product's `values` and its `report`; it also unpacks into those two."""

    def __init__(self, outcome: _core.ValuesOutcome, arrays: _Arrays, texts: _core.Texts) -> None:
        a, b = arrays[:2]
        super().__init__(outcome, (a.rows,) * (not a.is_vector) + (b.cols,) * (not b.is_vector))
        self._arrays = arrays
        self._texts = texts

    def to_html(self) -> str:
        """The page that `--html` writes. The first call runs the product again, to record it."""
        if not self._page:
            texts = {name: text for name, text in self._texts.items() if name not in TRACE_FILES}
            again = call(lambda: _core.matmul(self._arrays, texts, True))
            if again["values"].tobytes() != self.values.tobytes():
                raise RunError(
                    "an operand or the values were changed after the run, so the page would show "
                    "another product; call matmul again"
                )
            self._page = again["page"]
        return self._page

    def __iter__(self) -> Iterator[Any]:
        return iter((self.values, self.report))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype) if copy else np.asarray(self.values, dtype)


def matmul(
    a: MatrixLike,
    b: MatrixLike,
    semiring: str = "arithmetic",
    *,
    mask: MatrixLike | None = None,
    accumulate: MatrixLike | None = None,
    **settings: Unpack[ProductSettings],
) -> ProductResult:
    """Multiplies A and B on a systolic array.

    The other keywords are the program's flags, such as `array="32x32"`, `dataflow="ws"`,
    `engine="fast"` and `check="none"`. Entries that a sparse operand leaves out, or a masked array
    masks, join no product. Vectors are treated as `numpy.matmul` treats them.

        values, report = matmul(a, b, semiring="tropical", array=(8, 8))
    """
    left, right = as_operand("A", a), as_operand("B", b, vector_is_column=True)
    arrays = (
        left,
        right,
        None if mask is None else as_operand("the mask", mask, right.is_vector),
        None if accumulate is None else as_operand("the earlier C", accumulate, right.is_vector),
    )
    texts = as_texts({"semiring": semiring, **settings})
    quick = is_quick(left.rows, left.cols, right.cols, texts)
    outcome = call(lambda: _core.matmul(arrays, texts, False), quick)
    heed(outcome)
    return ProductResult(outcome, arrays, texts)
