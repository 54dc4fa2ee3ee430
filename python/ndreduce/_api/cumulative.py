"""Running totals, products and extremes."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .._core.dtypes import Array, native
from .._core.statistics import STATISTICS
from .._inputs.arguments import result_dtype
from .._inputs.containers import adapt, as_array
from .._inputs.fallback import NoKernel, call_numpy
from .._inputs.geometry import one_axis
from .._run.scanning import cumulative, evaluate_scan
from .._run.slices import Sliced
from .dispatch import deliver
from .signatures import Number


def cumsum(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: Array | None = None
) -> NDArray[Number]:
    """Running totals, as `numpy.cumsum`. Each is as accurate as a `sum`. `out` may be `a`.

    >>> nr.cumsum([1e16, 1.0, 1.0, -1e16])[-1].item()
    2.0
    """
    return accumulate("cumsum", "sum", a, axis, dtype, out)


def nancumsum(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: Array | None = None
) -> NDArray[Number]:
    """Running totals that take NaN as zero, as `numpy.nancumsum`.

    >>> nr.nancumsum([1.0, np.nan, 2.0])
    array([1., 1., 3.])
    """
    return accumulate("nancumsum", "sum", a, axis, dtype, out)


def cumprod(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: Array | None = None
) -> NDArray[Number]:
    """Running products, as `numpy.cumprod`.

    >>> nr.cumprod([[1, 2], [3, 4]], axis=0)
    array([[1, 2],
           [3, 8]])
    """
    return accumulate("cumprod", "prod", a, axis, dtype, out)


def nancumprod(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: Array | None = None
) -> NDArray[Number]:
    """Running products that take NaN as one, as `numpy.nancumprod`.

    >>> nr.nancumprod([2.0, np.nan, 3.0])
    array([2., 2., 6.])
    """
    return accumulate("nancumprod", "prod", a, axis, dtype, out)


def cummin(a: ArrayLike, axis: int | None = None, *, skipna: bool = False) -> NDArray[Number]:
    """The smallest value so far, along `axis` or through the flattened array.

    All after a NaN is NaN, unless `skipna` carries the smallest value across it.

    >>> nr.cummin([2.0, np.nan, 1.0, 3.0], skipna=True)
    array([2., 2., 1., 1.])
    """
    return running_extreme("min", a, axis, skipna)


def cummax(a: ArrayLike, axis: int | None = None, *, skipna: bool = False) -> NDArray[Number]:
    """The largest value so far, along `axis` or through the flattened array.

    All after a NaN is NaN, unless `skipna` carries the largest value across it.

    >>> nr.cummax([2.0, np.nan, 1.0, 3.0], skipna=True)
    array([2., 2., 2., 3.])
    """
    return running_extreme("max", a, axis, skipna)


def accumulate(function: str, name: str, a: Any, axis: Any, dtype: Any, out: Any) -> Array:
    try:
        values = as_array(a, function.removeprefix("nan"))
        result = result_dtype(STATISTICS[name], native(values.dtype), dtype, out)
        if result.kind not in "iuf":
            raise NoKernel(f"no kernel accumulates {result}")
    except NoKernel as reason:
        return call_numpy(function, reason, a, axis, {"dtype": dtype, "out": out})
    how = cumulative(STATISTICS[name], result, function.startswith("nan"))
    found = evaluate_scan(function, how, Sliced(values), as_axis(axis, values.ndim), out)
    return deliver(function, found, out)


def running_extreme(name: str, a: Any, axis: Any, skipna: bool) -> Array:
    values, mask, rewrap = adapt(f"cum{name}", a)
    if values.dtype.kind == "c":
        raise TypeError(f"complex values have no {name}")
    how = cumulative(STATISTICS[name], native(values.dtype), bool(skipna))
    found = evaluate_scan(f"cum{name}", how, Sliced(values, mask), as_axis(axis, values.ndim))
    if np.ma.isMaskedArray(a):  # as in numpy.ma.cumsum, the masked values stay so
        return np.ma.array(found, mask=np.ma.getmaskarray(a).reshape(found.shape).copy())
    return rewrap(found) if found.ndim == values.ndim else found


def as_axis(axis: Any, ndim: int) -> int | None:
    """A scalar counts as one value along one axis."""
    number = None if axis is None else one_axis(axis, max(ndim, 1))
    return number if ndim else None
