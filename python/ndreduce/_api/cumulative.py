"""Running totals, products and extremes."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .._core.dtypes import Array, native
from .._core.statistics import STATISTICS
from .._inputs.alignment import check_axis_of
from .._inputs.arguments import result_dtype
from .._inputs.containers import adapt, for_numpy, unpack
from .._inputs.fallback import NoKernel, call_numpy
from .._inputs.geometry import one_axis
from .._inputs.mixed_frames import each_dtype, is_down_the_rows, places_by_dtype
from .._inputs.tensors import asks_for_bfloat16, by_way_of_float32
from .._inputs.wrapping import Wrapping, is_frame, is_pandas, is_xarray, with_true_attrs
from .._run.dates import running_dates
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
    row = STATISTICS[name]
    if not (is_pandas(a) and hasattr(a, function)):  # pandas' own methods take "index"
        check_axis_of(a, axis)
    try:
        values, mask, wrapping = operand = unpack(a, function.removeprefix("nan"))
        if operand.is_dated or (wrapping.masker and out is not None):
            raise NoKernel("no kernel accumulates dates, or masked values into out=")
        if wrapping.host is not None and hasattr(wrapping.host, function):
            raise NoKernel(f"{type(a).__name__} has its own {function}; so has its accessor")
        result = result_dtype(row, native(values.dtype), dtype, out)
        if result.kind not in "iuf":
            raise NoKernel(f"no kernel accumulates {result}")
    except NoKernel as reason:
        if asks_for_bfloat16(dtype, out):
            return by_way_of_float32(partial(accumulate, function, name, a, axis), dtype, out)
        given = a if is_xarray(a) and hasattr(a, function) else for_numpy(a)
        found = call_numpy(function, reason, given, axis, {"dtype": dtype, "out": out})
        return with_true_attrs(found, row.same_units)
    how = cumulative(row, result, function.startswith("nan"))
    found = evaluate_scan(function, how, Sliced(values, mask), as_axis(axis, values.ndim), out)
    if out is not None:
        return deliver(function, found, out)
    wrapping = wrapping if dtype is None else wrapping._replace(narrow=None)
    return still_masked(wrapping, wrapping.restored(found, row.units))


def running_extreme(name: str, a: Any, axis: Any, skipna: bool) -> Array:
    check_axis_of(a, axis)
    if is_frame(a) and is_down_the_rows(axis) and len(places_by_dtype(a)) > 1:
        return each_dtype(partial(running_extreme, name, axis=axis, skipna=skipna), a)  # type: ignore[no-any-return]
    values, mask, wrapping = operand = adapt(f"cum{name}", a, dates=True)
    row, axis = STATISTICS[name], as_axis(axis, values.ndim)
    if values.dtype.kind == "c":
        raise TypeError(f"complex values have no {name}")
    if operand.is_dated:
        found = running_dates(row, values, mask, axis, bool(skipna))
    else:
        how = cumulative(row, native(values.dtype), bool(skipna))
        found = wrapping.restored(evaluate_scan(f"cum{name}", how, Sliced(values, mask), axis))
    if wrapping.host is not None and found.ndim == values.ndim:
        labelled = wrapping.like(found)
        if is_pandas(labelled) and wrapping.hidden is not None:  # NA among wide integers
            labelled = labelled.convert_dtypes().mask(wrapping.hidden)
        return labelled  # type: ignore[no-any-return]
    return still_masked(wrapping, found)


def still_masked(wrapping: Wrapping, found: Array) -> Array:
    """As in numpy.ma.cumsum, the masked values stay so."""
    if wrapping.masker is None:
        return found
    hidden = wrapping.hidden
    kept = np.ma.nomask if hidden is None else hidden.reshape(found.shape).copy()
    return wrapping.masked(found, kept)  # type: ignore[no-any-return]


def as_axis(axis: Any, ndim: int) -> int | None:
    """A scalar counts as one value along one axis."""
    number = None if axis is None else one_axis(axis, max(ndim, 1))
    return number if ndim else None
