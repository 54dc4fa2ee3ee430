"""The one way to NumPy's own functions or a container's methods, for what has no kernel."""

import logging
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any, cast

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .._core.dtypes import NO_VALUE, Array
from .._core.faults import EMPTY
from .._core.originals import NUMPY
from .._graph.tracing import Tracer, unsupported
from .._run.averaging import MEAN
from .._run.lazy import holds_lazy
from .._run.reports import report

logger = logging.getLogger("ndreduce")


class NoKernel(Exception):
    """A call is not one for the kernels; the message says why."""


def count_unmasked(a: Any, **options: Any) -> Any:
    return NUMPY.count_nonzero(a.filled(np.zeros((), a.dtype)), **options)


# In place of those of NumPy's functions that would ignore a mask.
HEEDING_MASKS: dict[str, Callable[..., Array]] = {
    "ptp": np.ma.ptp,
    "count_nonzero": count_unmasked,
}


def call_numpy(
    function: str, reason: NoKernel, a: Any, axis: Any, options: dict[str, Any]
) -> Array:
    """Forwards only the options that were given, since other array types reject some."""
    if any(type(value) is Tracer for value in (a, *options.values())):
        raise unsupported(f"this call to {function} ({reason})")
    logger.debug("%s goes to NumPy: %s", function, reason)
    given = {name: value for name, value in options.items() if is_given(name, value)}
    if axis is not None:
        given["axis"] = axis
    if holds_lazy(a) and ("fill_value" in given or given.get("skipna")):
        raise TypeError(f"{function} cannot do this lazily: {reason}")
    if "fill_value" in given:
        return filled_position(function, a, **given)
    if given.pop("skipna", False):
        return cast(Array, average_without_nan(a, **given))
    if function in HEEDING_MASKS and np.ma.isMaskedArray(a) and np.ma.is_masked(a):
        return HEEDING_MASKS[function](a, **given)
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
    if holds_lazy(a) or holds_lazy(weights) or np.ma.is_masked(a) or np.ma.is_masked(weights):
        raise TypeError(f"histogram cannot do this lazily or with a mask: {reason}")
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


def average_without_nan(
    a: Any, axis: Any = None, weights: Any = True, returned: bool = False, keepdims: bool = False
) -> Any:
    """The weights must broadcast against the values. Masked values are left out too."""
    a = np.asanyarray(a)
    present = np.asarray(np.ma.filled(a == a, False))
    empty = ~NUMPY.any(present, axis, keepdims=True)
    values, weights = np.where(present, a, False), np.where(present, weights, empty)
    mean, total = NUMPY.average(values, axis, weights, returned=True, keepdims=True)
    if empty.any():
        report(MEAN, True, EMPTY)
    mean, total = np.where(empty, np.nan, mean), np.where(empty, 0, total)
    if not keepdims:
        mean, total = mean.squeeze(axis), total.squeeze(axis)
    return (mean[()], total[()]) if returned else mean[()]
