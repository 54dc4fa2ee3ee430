"""Names for types, and the dtypes that have kernels."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]
DType: TypeAlias = np.dtype[Any]
Axis: TypeAlias = int | tuple[int, ...] | None

NO_VALUE: Any = np._NoValue  # NumPy's mark for "not given"

PLAIN_ARRAYS = (np.ndarray, np.memmap)
BOOL: DType = np.dtype(np.bool)
INDEX: DType = np.dtype(np.intp)
FLOAT64: DType = np.dtype(np.float64)


def has_kernel(dtype: DType) -> bool:
    return dtype.char in "?bBhHiIlLqQefdFD" and dtype.isbuiltin != 2


def native(dtype: DType) -> DType:
    """In this machine's byte order, without metadata."""
    return np.dtype(dtype.char)


def real(dtype: DType) -> DType:
    return np.dtype(dtype.char.lower()) if dtype.kind == "c" else dtype


def widest(*dtypes: DType) -> DType:
    """The dtype for arithmetic on values before they are reduced."""
    return np.result_type(FLOAT64, *dtypes)
