"""pandas' columns that Arrow holds. pyarrow is optional, and is loaded wherever there is one."""

import sys
from functools import lru_cache
from typing import Any

import numpy as np

from ..._core.dtypes import Array, DType


def is_arrow(declared: Any) -> bool:
    return hasattr(declared, "pyarrow_dtype")


def has_numpy_twin(declared: Any) -> bool:
    """Whether NumPy has the same type: numbers, booleans, timestamps and durations."""
    return is_twinned(declared.pyarrow_dtype)


@lru_cache(256)
def is_twinned(kind: Any) -> bool:
    types = sys.modules["pyarrow"].types
    tests = "integer", "floating", "boolean", "timestamp", "duration"
    return any(getattr(types, f"is_{test}")(kind) for test in tests)


def arrow_values(column: Any, dtype: DType) -> Array:
    """Masked at the nulls."""
    values, nulls = values_and_nulls(column, dtype)
    return np.ma.array(values, mask=np.ma.nomask if nulls is None else nulls)


def values_and_nulls(column: Any, dtype: DType) -> tuple[Array, Array | None]:
    """The nulls may hide anything. One chunk is a view, unless it holds bits."""
    chunks = getattr(column, "array", column).__arrow_array__()
    array = chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()
    if not len(array):  # it may have no buffers
        return np.zeros(0, dtype), None
    (valid, data), start, stop = array.buffers(), array.offset, array.offset + len(array)
    if dtype.kind == "b":
        values = bits(data, start, stop)
    else:
        values = np.frombuffer(data, dtype, stop)[start:]
    return values, ~bits(valid, start, stop) if array.null_count else None


def bits(buffer: Any, start: int, stop: int) -> Array:
    packed = np.frombuffer(buffer, np.uint8)[start // 8 : (stop + 7) // 8]
    return np.unpackbits(packed, bitorder="little").view(bool)[start % 8 :][: stop - start]


def arrow_column(values: Array, missing: Array, zone: str | None) -> Any:
    """The way back."""
    pyarrow = sys.modules["pyarrow"]
    kind = pyarrow.timestamp(np.datetime_data(values.dtype)[0], zone) if zone else None
    array = pyarrow.array(values, kind, mask=missing if missing.any() else None)
    return sys.modules["pandas"].arrays.ArrowExtensionArray(array)
