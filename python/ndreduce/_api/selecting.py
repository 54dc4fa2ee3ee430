"""The path of every median, quantile and percentile that has NumPy's signature."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .._core.dtypes import NO_VALUE, PLAIN_ARRAYS, Array, DType, inexact, native
from .._core.order import AVERAGED, INVERTED, LINEAR, METHODS, Method, quantiles
from .._core.statistics import STATISTICS
from .._inputs.alignment import along_axes, check_axis_of, check_labels
from .._inputs.arrays import as_array, widened
from .._inputs.containers import for_numpy, unpack
from .._inputs.fallback import NoKernel, call_numpy, hides_values
from .._inputs.frames import down_columns, goes_by_columns
from .._inputs.mixed_frames import exact_in_columns
from .._inputs.weights import check_weights
from .._run.dates import MIDDLE, date_quantiles
from .._run.lazy import is_lazy, refuse_lazy
from .._run.ordering import evaluate_order
from .._run.reports import report, report_each_empty
from .._run.slices import Sliced
from .dispatch import deliver
from .gappy import empty_slices


def quiet_quantile(a: Any, q: Any, axis: Any, method: str, skipna: bool) -> Array:
    """For the accessors, whose hosts don't warn of a slice of only NaN. It may raise NoKernel."""
    function = "nan" * skipna + "quantile"
    return select_array(function, a, axis, 1, None, False, q, method, quiet=True)


@exact_in_columns
def select(function: str, a: Any, axis: Any, whole: int = 1, **options: Any) -> Array:
    """`whole` is the q of the largest value."""

    def call(values: Any) -> Array:
        return select_array(function, values, axis, whole, **options)

    check_axis_of(a, axis)
    if (weights := options.get("weights")) is not None:
        check_labels((a, weights), axis)
        if hides_values(for_numpy(weights)):
            raise TypeError("weights must be numbers, with no mask")
    try:
        return down_columns(call, a) if goes_by_columns(a, axis, options) else call(a)
    except NoKernel as error:
        reason = error.with_traceback(None)
    a, is_median = for_numpy(a), "q" not in options
    if hides_values(a):
        if not is_median or function.startswith("nan") or is_lazy(a):
            raise TypeError(f"{function} cannot take this masked input: {reason}")
        function = "ma.median"  # NumPy's others would ignore the mask
    if isinstance(out := options["out"], np.ndarray) and out.dtype.kind in "biu":
        found = call_numpy(function, reason, a, axis, options | {"out": None})
        return filled(function, is_median, found, out)
    return call_numpy(function, reason, a, axis, options)


def select_array(
    function: str,
    a: Any,
    axis: Any,
    whole: int,
    out: Any,
    keepdims: Any,
    q: Any = NO_VALUE,
    method: Any = "linear",
    weights: Any = None,
    quiet: bool = False,
) -> Array:
    skipna, is_median = function.startswith("nan"), q is NO_VALUE
    q = 0.5 if is_median else q
    refuse_lazy(q=q, axis=axis, keepdims=keepdims)
    values, mask, wrapping = operand = unpack(a, "median")
    if values.dtype.kind == "c" or not (values.size or is_lazy(values) or operand.is_dated):
        raise NoKernel("the values are complex, or there are none")
    if out is not None and type(out) not in PLAIN_ARRAYS:
        raise NoKernel(f"out is a {type(out).__name__}")
    if out is not None and is_lazy(values):
        raise TypeError(f"{function} cannot fill out= lazily")
    shares = as_shares(q, whole)
    rule = as_method(method, weights is not None)
    axes = None if axis is None else normalize_axis_tuple(axis, values.ndim)
    if weights is not None:
        factors = unpack(weights)
        if factors.is_dated or factors.mask is not None:
            raise TypeError("weights must be numbers, with no mask")
        weights = along_axes(widened(factors.data), values.shape, axes)
        weights = check_weights(weights, "Weights must be non-negative.")

    ascending, places = distinct(shares, rule)
    question = quantiles(ascending.tolist(), rule)._replace(skipna=skipna)
    keepdims = keepdims is not NO_VALUE and keepdims
    quiet = quiet or wrapping.masker is not None
    faults: list[int] = []
    if not operand.is_dated:
        dtype = result_dtype(native(values.dtype), shares, type(q) in (int, float), rule)
        tell: Callable[[int], None] = partial(report, STATISTICS["median"], skipna)
        if dtype.kind != "f":
            tell = refuse_empty
        elif skipna and not any(map(is_lazy, (values, weights))):
            tell = faults.append
        sliced = Sliced(values, mask, weights)
        found = evaluate_order(question, sliced, axes, keepdims, dtype, None if quiet else tell)
    elif weights is None:
        question = MIDDLE._replace(skipna=skipna) if is_median else question
        found = date_quantiles(question, values, mask, axes, keepdims)
    else:
        raise NoKernel("no kernel takes dates with weights")
    if faults or (skipna and operand.is_dated and not quiet and not is_lazy(found)):
        report_each_empty(STATISTICS["median"], found[0])
    result = in_given_order(found, places)
    if out is not None:
        return filled(function, is_median, result, out)
    if wrapping.masker is None:
        return wrapping.restored(result)
    hidden = empty_slices(mask, values, axes, keepdims) | (skipna and result != result)
    if not is_lazy(result):
        hidden = np.broadcast_to(hidden, result.shape).copy()
    return wrapping.masked(wrapping.restored(result), hidden)  # type: ignore[no-any-return]


def filled(function: str, is_median: bool, result: Any, out: Array) -> Array:
    """Nothing is truncated. NumPy's median and nan forms take integers, which whole results fit."""
    result, skipna = np.asanyarray(result), function.startswith("nan")
    if out.dtype.kind in "biu" and result.dtype.kind not in "biumM":
        with np.errstate(invalid="ignore"):
            if not (is_median or skipna) or (result.astype(out.dtype) != result).any():
                raise TypeError(
                    f"{function} would truncate its {result.dtype} result to fit an out of "
                    f'{out.dtype}; use a floating out, or a quantile by a method such as "nearest"'
                )
    if result.ndim == 0 and (skipna or not is_median):  # NumPy spreads it over any shape
        result = np.broadcast_to(result, out.shape)
    return deliver(function, result, out)


def refuse_empty(faults: int) -> None:
    """An integer cannot be NaN. The error has the type of NumPy's."""
    raise IndexError("cannot take a quantile of no values")


def as_shares(q: Any, whole: int) -> Array:
    shares = as_array(q)
    if type(shares) is not np.ndarray or shares.dtype.kind == "c":
        raise NoKernel("q is not an array of real numbers")
    shares = shares if whole == 1 else np.asarray(shares / whole)
    if not ((shares >= 0) & (shares <= 1)).all():
        name = "Quantiles" if whole == 1 else "Percentiles"
        raise ValueError(f"{name} must be in the range [0, {whole}]")
    if shares.ndim > 2 or not shares.size:
        raise NoKernel(f"q has shape {shares.shape}")
    return shares


def as_method(method: Any, weighted: bool = False) -> Method:
    if weighted and METHODS.get(method) != Method(INVERTED):
        raise ValueError(f"Only method 'inverted_cdf' supports weights. Got: {method}.")
    if method not in METHODS:
        raise ValueError(f"{method!r} is not a valid method. Use one of: {', '.join(METHODS)}")
    return METHODS[method]


def distinct(shares: Array, method: Method) -> tuple[Array, Any]:
    """Those to ask for, ascending, and an index that puts their answers in the order given."""
    jumps = method.is_discrete or method.rule == AVERAGED
    if jumps and shares.dtype.kind == "f" and shares.itemsize < 8:
        shares = shares.astype(str)  # a float32 0.1 must not be beyond a tenth of the values
    wanted = shares.astype(float).reshape(-1)
    if shares.ndim == 0:
        return wanted, 0
    if shares.ndim == 1 and (wanted[:-1] <= wanted[1:]).all():
        return wanted, slice(None)
    return np.unique(wanted.reshape(shares.shape), return_inverse=True)


def in_given_order(found: Array, places: Any) -> Array:
    """Dask takes no index of two axes."""
    return np.stack([found[row] for row in places]) if np.ndim(places) == 2 else found[places]


def result_dtype(values: DType, shares: Array, weak: bool, method: Method) -> DType:
    """A weak q is a Python number, which has no say."""
    if method.is_discrete or (method.rule == LINEAR and shares.dtype.kind != "f"):
        return values
    return inexact(values) if weak else np.result_type(values, inexact(shares.dtype))
