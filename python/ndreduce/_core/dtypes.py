"""Names for types, and the dtypes that have kernels."""

import math
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]
DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[int, ...]
Axis: TypeAlias = int | tuple[int, ...] | None

NO_VALUE: Any = np._NoValue  # NumPy's mark for "not given"

EXACT = 2**53  # float64 holds every integer below
NAT = -(2**63)  # the ticks of a missing date or duration
PLAIN_ARRAYS = (np.ndarray, np.memmap)
BOOL: DType = np.dtype(np.bool)
INDEX: DType = np.dtype(np.intp)
FLOAT32: DType = np.dtype(np.float32)
FLOAT64: DType = np.dtype(np.float64)
# NumPy has no such dtype, and can do no arithmetic on this stand-in. Tapes load it as float32.
BFLOAT16: DType = np.dtype([("ndreduce_bfloat16", np.uint16)], align=True)

# On Windows and on Apple's CPUs, long double is float64 by another letter, and NumPy's dtypes of
# the two are equal. They must then be taken alike, or one would be given the other's plan.
ALIASES = {"g": "d", "G": "D"} if np.dtype(np.longdouble).itemsize == 8 else {}
LETTERS = "".join(ALIASES) + "?bBhHiIqQlLefdFD"  # of two for one type, NumPy's usual one is last


def has_kernel(dtype: DType) -> bool:
    return dtype.char in LETTERS and dtype.isbuiltin != 2


def is_long(dtype: DType) -> bool:
    """Whether it is one of the integers of 64 bits, which float64 may not hold."""
    return dtype.kind in "iu" and dtype.itemsize == 8


def native(dtype: DType) -> DType:
    """That of the values once they are loaded: in this machine's byte order, without metadata."""
    return FLOAT32 if dtype.kind == "V" else np.dtype(ALIASES.get(dtype.char, dtype.char))


def for_loading(dtype: DType) -> DType:
    """That which a tape is to load."""
    return BFLOAT16 if dtype.kind == "V" else np.dtype(ALIASES.get(dtype.char, dtype.char))


def real(dtype: DType) -> DType:
    return np.dtype(dtype.char.lower()) if dtype.kind == "c" else dtype


def widest(*dtypes: DType) -> DType:
    """The dtype for arithmetic on values before they are reduced."""
    return np.result_type(FLOAT64, *dtypes)


def accumulated(dtype: DType) -> DType:
    """That of a total."""
    return np.dtype({"b": np.int_, "i": np.int_, "u": np.uint}.get(dtype.kind, dtype))


def inexact(dtype: DType) -> DType:
    return dtype if dtype.kind in "fc" else FLOAT64


def real_inexact(dtype: DType) -> DType:
    return real(inexact(dtype))


def same(dtype: DType) -> DType:
    return dtype


@cache
def always(dtype: DType) -> Callable[[DType], DType]:
    return partial(given, dtype)


def given(dtype: DType, _: DType) -> DType:
    return dtype


@lru_cache
def floats_up_to(farthest: int) -> Callable[[DType], DType]:
    """Those of a moving window, which must have NaN, and hold any position that is that far."""
    return partial(inexact_up_to, farthest)


def inexact_up_to(farthest: int, dtype: DType) -> DType:
    exact = dtype.kind != "f" or farthest <= 2 ** (np.finfo(dtype).nmant + 1)
    return inexact(dtype) if exact else FLOAT64


def index(_: DType) -> DType:
    return INDEX


def boolean(_: DType) -> DType:
    return BOOL


def nearest(number: float, dtype: DType) -> Any:
    """For an integer dtype, an infinity becomes its limit, and NaN becomes 0."""
    if dtype.kind in "fc":
        return number
    if dtype.kind == "b":
        return number > 0
    limits = np.iinfo(dtype)
    return 0 if math.isnan(number) else int(min(max(number, limits.min), limits.max))
