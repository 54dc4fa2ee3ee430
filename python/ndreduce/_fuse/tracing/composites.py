"""NumPy's elementwise functions that are not ufuncs, in the steps that NumPy itself takes."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ..refusals import unsupported

BY_PARTS = "apply it to .real and .imag"


def rounded(a: Any, decimals: Any = 0, out: Any = None) -> Any:
    decimals = operator.index(decimals)
    if out is not None:
        raise unsupported("numpy.round with out=", "use its result")
    if a.dtype.kind in "iu" and decimals >= 0:
        return a.copy()
    if decimals == 0:
        return np.rint(a)
    if a.dtype.kind == "c":
        raise unsupported("numpy.round of complex values to some decimals", BY_PARTS)
    scale = math.prod([10.0] * min(abs(decimals), 309))  # inexact beyond 1e22, as NumPy's is
    there, back = (np.multiply, np.divide) if decimals > 0 else (np.divide, np.multiply)
    result = back(np.rint(there(a.copy(), scale)), scale)
    return result.astype(a.dtype, casting="same_kind" if a.dtype.kind == "b" else "unsafe")


def nan_to_num(
    x: Any, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Any:
    if not copy:
        raise unsupported("numpy.nan_to_num with copy=False", "use its result")
    if x.dtype.kind == "c":
        raise unsupported("numpy.nan_to_num of complex values", BY_PARTS)
    x = result = x.copy()
    if x.dtype.kind != "f":
        return x
    limits = np.finfo(x.dtype)
    for found, value in (
        (np.isnan(x), nan),
        (x == np.inf, limits.max if posinf is None else posinf),
        (x == -np.inf, limits.min if neginf is None else neginf),
    ):
        result = np.where(found, x._trace.lift(value).astype(x.dtype, casting="same_kind"), result)
    return result if result.shape else np.positive(result)  # `where` never gives a scalar


COMPOSITES: dict[str, Callable[..., Any]] = {
    "round": rounded,
    "around": rounded,
    "nan_to_num": nan_to_num,
}
