"""What to call where one of NumPy's functions would ignore a mask or a NaT, or lacks an option.

Each takes the function's name and arguments, and gives the call to make, or raises Unsafe.
"""

from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .._core.dtypes import Array
from .._core.faults import EMPTY
from .._core.lazy import holds_lazy, is_lazy, refuse_lazy
from .._core.originals import NUMPY
from .._core.table.statistics import MEAN, SAME
from .._operands.alignment import along_axes
from .._operands.containers.adapter import for_numpy, unmask
from .._operands.containers.arrays import hides_values, is_sparse
from .._operands.containers.units import is_neutral, is_pint, unit_of, with_units
from .._operands.containers.wrapping import masked
from .._operands.encodings.resolutions import in_common_unit
from .arguments import as_axis_tuple, row_of
from .reports import report

Call: TypeAlias = Callable[[], Any]


class Unsafe(Exception):
    """Nothing in NumPy gives the right result for this input, which the message names."""


def numpy_call(function: str, a: Any, **options: Any) -> Call:
    return partial(attrgetter(function)(NUMPY), a, **options)


def laid_over(a: Any, weights: Any, axis: Any) -> Any:
    """The weights, shaped to broadcast against the values."""
    weights = weights if is_pint(weights) else np.asanyarray(weights)
    return along_axes(weights, np.shape(a), as_axis_tuple(axis, np.ndim(a)))


def peak_to_peak(function: str, a: Any, **options: Any) -> Call:
    return numpy_call("ma.ptp" if hides_values(a) and not is_lazy(a) else function, a, **options)


def count_unmasked(function: str, a: Any, **options: Any) -> Call:
    filled = a.filled(np.zeros((), a.dtype)) if hides_values(a) and not is_lazy(a) else a
    return numpy_call(function, filled, **options)


def position(function: str, a: Any, fill_value: int | None = None, **options: Any) -> Call:
    if hides_values(a) and a.dtype.kind == "O":  # numpy.ma has no extreme to put in their place
        raise Unsafe("this input")
    if fill_value is None:
        return numpy_call(function, a, **options)
    if holds_lazy(a):
        raise Unsafe("fill_value lazily")
    return partial(filled_position, function, a, fill_value, **options)


def holds_durations(a: Any) -> bool:
    values = np.asarray(a) if isinstance(a, list | tuple) and not holds_lazy(a) else a
    return isinstance(getattr(values, "dtype", None), np.dtype) and values.dtype.kind == "m"


def total_without_nat(function: str, a: Any, **options: Any) -> Call:
    if holds_durations(a):
        a = np.asarray(a) if isinstance(a, list | tuple) else a
        where = np.ma.where if np.ma.isMaskedArray(a) else np.where
        a = where(np.isnat(a), np.zeros((), a.dtype), a)
    return numpy_call(function, a, **options)


def product_with_gaps(function: str, a: Any, **options: Any) -> Call:
    if "axis" in options and not is_neutral(unit_of(a)) and np.isnan(a).any():
        raise Unsafe("NaN in a quantity along an axis, where the products would differ in unit")
    return numpy_call(function, a, **options)


def running_with_gaps(function: str, a: Any, **options: Any) -> Call:
    """Dask's nan forms mask every chunk that follows one with a masked last value."""
    if is_lazy(a) and hides_values(a):
        return partial(running_past_mask, function, a, **options)
    return total_without_nat(function, a, **options)


def running_past_mask(function: str, a: Any, **options: Any) -> Any:
    (values, wrapping), (row, _) = unmask(a), row_of(function.replace("cum", ""))
    hidden: Any = wrapping.hidden
    filled = np.where(hidden, np.array(row.identity, a.dtype), values)
    found = total_without_nat(function, filled, **options)()
    return masked(found, hidden.reshape(found.shape), wrapping)


def moment_without_nat(function: str, a: Any, **options: Any) -> Call:
    if holds_durations(a):
        refuse_lazy(a=a)
        options["where"] = ~np.isnat(np.asarray(a)) & options.get("where", True)
    return numpy_call(function, a, **options)


def unmasked_only(function: str, a: Any, **options: Any) -> Call:
    if hides_values(a):
        raise Unsafe("this masked input")
    return numpy_call(function, a, **options)


def quantile(function: str, a: Any, **options: Any) -> Call:
    if "weights" in options:  # NumPy's nan forms misplace weights that lie along the axes
        if holds_lazy(a):  # Dask's own may ignore them
            raise Unsafe("weights with this lazy input")
        weights = laid_over(a, options["weights"], options.get("axis"))
        options["weights"] = np.broadcast_to(weights, np.shape(a), subok=True)
    return unmasked_only(function, a, **options)


def median(function: str, a: Any, **options: Any) -> Call:
    if hides_values(a) and not is_lazy(a):
        return numpy_call("ma.median", a, **options)
    return unmasked_only(function, a, **options)


def average(function: str, a: Any, skipna: bool = False, **options: Any) -> Call:
    if "weights" in options:
        options["weights"] = for_numpy(options["weights"])
    if not (skipna or hides_values(a) or hides_values(options.get("weights"))):
        return numpy_call(function, a, **options)
    refuse_lazy(a=a, weights=options.get("weights"))
    axes = as_axis_tuple(options.pop("axis", None), np.ndim(a))
    if "weights" in options:
        options["weights"] = laid_over(a, options["weights"], axes)
    return partial(average_of_present, a, axes, skipna=skipna, **options)


def require_plain(*arrays: Any) -> None:
    if any(holds_lazy(each) or hides_values(each) or is_sparse(each) for each in arrays):
        raise Unsafe("lazy, masked or sparse input")


def histogram2d(function: str, x: Any, y: Any, weights: Any = None, **options: Any) -> Call:
    y, weights = for_numpy(y), for_numpy(weights)
    require_plain(x, y, weights)
    return partial(NUMPY.histogram2d, x, y, weights=weights, **options)


def histogram(function: str, a: Any, bins: Any, weights: Any = None, **options: Any) -> Call:
    weights = for_numpy(weights)
    require_plain(a, weights)
    if unit_of(bins) is not None or np.asarray(bins).dtype.kind not in "mM":
        return partial(histogram_by_slices, a, bins, weights, **options)
    a, edges = in_common_unit(np.asarray(a), np.asarray(bins))
    return lambda: (histogram_by_slices(a, edges, weights, **options)[0], np.asarray(bins))


SUBSTITUTES: dict[str, Callable[..., Call]] = {
    "ptp": peak_to_peak,
    "count_nonzero": count_unmasked,
    **dict.fromkeys(("argmin", "argmax", "nanargmin", "nanargmax"), position),
    "nansum": total_without_nat,
    "nanprod": product_with_gaps,
    **dict.fromkeys(("nancumsum", "nancumprod"), running_with_gaps),
    **dict.fromkeys(("nanmean", "nanvar", "nanstd"), moment_without_nat),
    **dict.fromkeys(("quantile", "nanquantile", "percentile", "nanpercentile"), quantile),
    "nanmedian": unmasked_only,
    "median": median,
    "average": average,
    "histogram": histogram,
    "histogram2d": histogram2d,
}


def histogram_by_slices(
    a: Any, bins: Any, weights: Any, axis: Any = None, range: Any = None, density: Any = None
) -> tuple[Array, Array]:
    whole: tuple[Array, Array] = NUMPY.histogram(a, bins, range, density, weights)
    if axis is None:
        return whole
    axes = normalize_axis_tuple(axis, np.ndim(a))
    last = partial(np.moveaxis, source=axes, destination=np.arange(-len(axes), 0).tolist())
    a, weights = last(np.asanyarray(a)), None if weights is None else last(np.asanyarray(weights))
    kept, edges = a.shape[: a.ndim - len(axes)], whole[1]
    counts = np.empty_like(whole[0], shape=(*kept, len(whole[0])))
    for index in np.ndindex(kept):
        part = None if weights is None else weights[index]
        counts[index] = NUMPY.histogram(a[index], edges, None, density, part)[0]
    return counts, edges


def filled_position(function: str, a: Any, fill_value: int, **options: Any) -> Array:
    a = np.array(a, subok=True)
    empty = NUMPY.all(a != a, axis=options.get("axis"), keepdims=True)
    np.copyto(a, np.zeros((), a.dtype), where=empty)
    result: Array = np.asanyarray(getattr(NUMPY, function)(a, **options))
    np.copyto(result, fill_value, where=np.reshape(empty, result.shape))
    return result if "out" in options else result[()]


def average_of_present(
    a: Any,
    axis: Any = None,
    weights: Any = True,
    returned: bool = False,
    keepdims: bool = False,
    skipna: bool = False,
) -> Any:
    """Without what is masked, or with `skipna` NaN. The weights must broadcast against `a`."""
    units = [each.units if is_pint(each) else None for each in (a, weights)]  # which NumPy strips
    a, weights = (each.magnitude if is_pint(each) else each for each in (a, weights))
    a, has_mask = np.asanyarray(a), np.ma.isMaskedArray(a) or np.ma.isMaskedArray(weights)
    present = ~(np.ma.getmaskarray(a) | np.ma.getmask(weights))
    a, weights = np.ma.getdata(a), np.ma.getdata(weights)
    present &= (a == a) if skipna else True
    empty = ~NUMPY.any(present, axis, keepdims=True)
    values = np.where(present, a, np.zeros_like(a, shape=()))
    weights = np.where(present, weights, np.ones_like(weights, shape=()) * empty)
    results = NUMPY.average(values, axis, weights, returned=True, keepdims=True)
    if has_mask:
        results = [np.ma.array(each, mask=empty) for each in results]
    elif empty.any():
        report(MEAN, True, EMPTY)
        results = np.where(empty, np.nan, results[0]), np.where(empty, 0, results[1])
    mean, total = (
        with_units((each if keepdims else each.squeeze(axis))[()], [unit], SAME)
        for each, unit in zip(results, units, strict=True)
    )
    return (mean, total) if returned else mean
