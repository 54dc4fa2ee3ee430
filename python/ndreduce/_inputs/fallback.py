"""The one way to NumPy's own functions or a container's methods, for what has no kernel."""

import logging
import sys
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any, cast

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .._core.dtypes import NO_VALUE, Array
from .._core.faults import EMPTY
from .._core.originals import NUMPY
from .._core.statistics import STATISTICS
from .._graph.tracing import Tracer, unsupported
from .._run.averaging import MEAN
from .._run.lazy import holds_lazy, is_lazy
from .._run.reports import report

logger = logging.getLogger("ndreduce")


class NoKernel(Exception):
    """A call is not one for the kernels; the message says why."""


def is_sparse(value: Any) -> bool:
    module = sys.modules.get("scipy.sparse")
    return module is not None and bool(module.issparse(value))


def hides_values(value: Any) -> bool:
    """Whether it has masked values, or is a Dask array that may have."""
    if is_lazy(value):
        return bool(np.ma.isMaskedArray(value._meta))
    return bool(np.ma.isMaskedArray(value) and np.ma.is_masked(value))


def count_unmasked(a: Any, **options: Any) -> Any:
    return NUMPY.count_nonzero(a.filled(np.zeros((), a.dtype)), **options)


# In place of those of NumPy's functions that would ignore a mask.
HEEDING_MASKS: dict[str, Callable[..., Array]] = {
    "ptp": np.ma.ptp,
    "count_nonzero": count_unmasked,
}
# NumPy hands these to a sparse array's own method. To its other functions, that is one object.
FOR_SPARSE = ("sum", "mean", "min", "max", "argmin", "argmax")


def may_point_at_masked(function: str, a: Any) -> bool:
    """numpy.ma has no smallest or largest object to put in the place of masked ones."""
    row = STATISTICS.get(function.removeprefix("nan"))
    return row is not None and row.locates and hides_values(a) and a.dtype.kind == "O"


def call_numpy(
    function: str, reason: NoKernel, a: Any, axis: Any, options: dict[str, Any]
) -> Array:
    """Forwards only the options that were given, since other array types reject some."""
    if any(type(value) is Tracer for value in (a, *options.values())):
        raise unsupported(f"this call to {function} ({reason})")
    if (is_sparse(a) and function not in FOR_SPARSE) or may_point_at_masked(function, a):
        raise TypeError(f"{function} cannot take this input: {reason}")
    logger.debug("%s goes to NumPy: %s", function, reason)
    given = {name: value for name, value in options.items() if is_given(name, value)}
    if axis is not None:
        given["axis"] = axis
    gappy = function == "average" and (hides_values(a) or hides_values(options["weights"]))
    if holds_lazy(a) and ("fill_value" in given or given.get("skipna")):
        raise TypeError(f"{function} cannot do this lazily: {reason}")
    if "fill_value" in given:
        return filled_position(function, a, **given)
    if given.get("skipna") or gappy:
        return cast(Array, average_of_present(a, **given))
    given.pop("skipna", None)
    if function in HEEDING_MASKS and hides_values(a) and not is_lazy(a):
        return HEEDING_MASKS[function](a, **given)
    if function.startswith("nan"):
        a = without_nat(function, a, given)
    try:
        return cast(Array, attrgetter(function)(NUMPY)(a, **given))
    except (TypeError, ValueError) as error:
        if isinstance(reason, TypeError):  # it names the column, which NumPy's error does not
            error.args = (f"{error} ({reason})",)
        raise


def numpy_histogram(
    reason: NoKernel, a: Any, axis: Any, bins: Any, limits: Any, density: Any, weights: Any
) -> tuple[Array, Array]:
    """NumPy has no axis, so it gets one slice at a time."""
    if any(holds_lazy(each) or hides_values(each) or is_sparse(each) for each in (a, weights)):
        raise TypeError(f"histogram cannot leave lazy, masked or sparse input to NumPy: {reason}")
    logger.debug("histogram goes to NumPy: %s", reason)
    whole: tuple[Array, Array] = NUMPY.histogram(a, bins, limits, density, weights)
    if axis is None:
        return whole
    axes = normalize_axis_tuple(axis, np.ndim(a))
    last = partial(np.moveaxis, source=axes, destination=range(-len(axes), 0))
    a, weights = last(np.asanyarray(a)), None if weights is None else last(np.asanyarray(weights))
    kept, edges = a.shape[: a.ndim - len(axes)], whole[1]
    counts = np.empty_like(whole[0], shape=(*kept, len(whole[0])))
    for index in np.ndindex(kept):
        part = None if weights is None else weights[index]
        counts[index] = NUMPY.histogram(a[index], edges, None, density, part)[0]
    return counts, edges


def call_unfused(name: str, reason: Exception, call: Callable[[], Any]) -> Any:
    logger.debug("%s goes to NumPy: %s", name, reason)
    return call()


def call_host(name: str, reason: Exception | str, call: Callable[[], Any]) -> Any:
    """For an accessor, which leaves a call to the method of xarray or pandas."""
    logger.debug("%s goes to the container's own method: %s", name, reason)
    return call()


def is_given(name: str, value: Any) -> bool:
    if name == "ddof":
        return type(value) is not int or value != 0
    if name in ("dtype", "out", "weights", "fill_value"):
        return value is not None
    if name == "method":
        return not isinstance(value, str) or value != "linear"
    if name == "returned":
        return value is not False
    return value is not NO_VALUE


def filled_position(function: str, a: Any, fill_value: int, **options: Any) -> Array:
    a = np.array(a, subok=True)
    empty = NUMPY.all(a != a, axis=options.get("axis"), keepdims=True)
    np.copyto(a, np.zeros((), a.dtype), where=empty)
    result: Array = np.asanyarray(getattr(NUMPY, function)(a, **options))
    np.copyto(result, fill_value, where=np.reshape(empty, result.shape))
    return result if "out" in options else result[()]


def without_nat(function: str, a: Any, options: dict[str, Any]) -> Any:
    """NumPy's nan forms of totals and means would keep NaT. This may add to the options."""
    values = np.asarray(a) if isinstance(a, list | tuple) and not holds_lazy(a) else a
    if not (isinstance(getattr(values, "dtype", None), np.dtype) and values.dtype.kind == "m"):
        return a
    row = STATISTICS.get(function.removeprefix("nan").removeprefix("cum"))
    if row is not None and row.identity == 0:
        zero = np.zeros((), values.dtype)
        return (np.ma.where if np.ma.isMaskedArray(a) else np.where)(np.isnat(a), zero, a)
    if row is not None and row.averages:
        options["where"] = ~np.isnat(np.asarray(a)) & options.get("where", True)
    return a


def average_of_present(
    a: Any,
    axis: Any = None,
    weights: Any = True,
    returned: bool = False,
    keepdims: bool = False,
    skipna: bool = False,
) -> Any:
    """Without what is masked, or with `skipna` NaN. The weights must broadcast against `a`."""
    a, masked = np.asanyarray(a), np.ma.isMaskedArray(a) or np.ma.isMaskedArray(weights)
    present = ~(np.ma.getmaskarray(a) | np.ma.getmask(weights))
    a, weights = np.ma.getdata(a), np.ma.getdata(weights)
    present &= (a == a) if skipna else True
    empty = ~NUMPY.any(present, axis, keepdims=True)
    values = np.where(present, a, np.zeros_like(a, shape=()))
    weights = np.where(present, weights, np.ones_like(weights, shape=()) * empty)
    results = NUMPY.average(values, axis, weights, returned=True, keepdims=True)
    if masked:
        results = [np.ma.array(each, mask=empty) for each in results]
    elif empty.any():
        report(MEAN, True, EMPTY)
        results = np.where(empty, np.nan, results[0]), np.where(empty, 0, results[1])
    mean, total = ((each if keepdims else each.squeeze(axis))[()] for each in results)
    return (mean, total) if returned else mean
