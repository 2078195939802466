"""Turns what users pass as a matrix into what the core reads, without copying the values."""

import os
import sys
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._calls import call
from ._errors import InputError


class SparseMatrix(Protocol):
    """A SciPy sparse matrix or array."""

    def tocoo(self, copy: bool = ...) -> Any: ...


MatrixLike: TypeAlias = ArrayLike | SparseMatrix

_DTYPES = ("bool", "int8", "int16", "int32", "int64", "float16", "float32", "float64")
# `dtype.name` is worked out anew on each use, and takes longer than a small product.
_DTYPE_NAMES = {np.dtype(name): name for name in _DTYPES}


class Operand(NamedTuple):
    """With `places`, `values` is one row of entries, and those are their row-major positions."""

    name: str
    values: NDArray[Any]
    dtype: str
    rows: int
    cols: int
    places: NDArray[np.int64] | None
    is_vector: bool


def as_operand(name: str, matrix: Any, vector_is_column: bool = False) -> Operand:
    return call(lambda: _as_operand(name, matrix, vector_is_column), quick=True)


def _as_operand(name: str, matrix: Any, vector_is_column: bool) -> Operand:
    places = None
    if type(matrix) is np.ndarray:
        values, shape = matrix, matrix.shape
    elif _is_sparse(matrix):
        shape = matrix.shape
        _check_dimensions(name, shape)
        values, places = _stored_entries(matrix)
    elif isinstance(matrix, np.ma.MaskedArray):
        shape = matrix.shape
        values = np.asarray(matrix.compressed())
        places = np.flatnonzero(~np.ma.getmaskarray(matrix))
    else:
        values = _as_array(name, matrix)
        shape = values.shape

    _check_dimensions(name, shape)
    is_vector = len(shape) == 1
    if is_vector:
        shape = (shape[0], 1) if vector_is_column else (1, shape[0])
    if values.ndim == 1:
        values = values[:, None] if vector_is_column and places is None else values[None, :]
    values, dtype = _with_known_type(name, values)
    return Operand(name, values, dtype, shape[0], shape[1], places, is_vector)


def _is_sparse(matrix: object) -> bool:
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and bool(sparse.issparse(matrix))


def _stored_entries(matrix: SparseMatrix) -> tuple[NDArray[Any], NDArray[np.int64]]:
    """Repeated entries are added whatever the semiring, since that is what they mean to SciPy."""
    entries = matrix.tocoo()
    if not entries.has_canonical_format:
        entries = entries.copy()
        entries.sum_duplicates()
    return entries.data, entries.row.astype(np.int64) * entries.shape[-1] + entries.col


def _as_array(name: str, matrix: ArrayLike) -> NDArray[Any]:
    if isinstance(matrix, str | os.PathLike):
        raise InputError(f"{name} is a path; read it first, as with numpy.load or scipy.io.mmread")
    try:
        return np.asarray(matrix)
    except ValueError as error:
        raise InputError(f"{name} is no matrix; give it rows of equal length ({error})") from None


def _check_dimensions(name: str, shape: tuple[int, ...]) -> None:
    if len(shape) not in (1, 2):
        raise InputError(f"{name} has {len(shape)} dimensions; give a matrix or a vector")


def _with_known_type(name: str, values: NDArray[Any]) -> tuple[NDArray[Any], str]:
    dtype = values.dtype
    if known := _DTYPE_NAMES.get(dtype):
        return values, known
    if not dtype.isnative:
        return _with_known_type(name, values.astype(dtype.newbyteorder("=")))
    if dtype.name == "bfloat16":
        return values.view(np.uint16), "bfloat16"
    if dtype.kind != "u":
        raise InputError(
            f"{name}: {dtype} arrays are not supported; give booleans, integers or floats of up "
            "to 64 bits, as with astype(float)"
        )
    if dtype.itemsize == 8 and int(values.max(initial=0)) > np.iinfo(np.int64).max:
        raise InputError(f"{name}: {values.max()} does not fit int64; convert with astype(float)")
    signed = f"int{min(16 * dtype.itemsize, 64)}"
    return values.astype(signed), signed
