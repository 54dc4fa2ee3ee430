"""The weighted mean, with NumPy's signature."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, overload

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import ArrayLike, NDArray

from .._core.dtypes import NO_VALUE, Array, Axis, has_kernel, inexact, native
from .._core.values import ALONE, Planes
from .._inputs.containers import as_array
from .._inputs.fallback import NoKernel, call_numpy
from .._inputs.weights import along_axes
from .._run.averaging import plan_average
from .._run.evaluation import evaluate
from .._run.lazy import is_lazy, refuse_lazy
from .._run.windows import may_be_wide
from . import reductions
from .registry import REDUCTIONS
from .signatures import Inexact, Labelled, Lazy


@overload
def average(
    a: Lazy | Labelled,
    axis: Axis = None,
    weights: ArrayLike | None = None,
    returned: bool = False,
    *,
    keepdims: bool = ...,
    skipna: bool = False,
) -> Any: ...
@overload
def average(
    a: ArrayLike,
    axis: None = None,
    weights: ArrayLike | None = None,
    returned: Literal[False] = False,
    *,
    keepdims: Literal[False] = ...,
    skipna: bool = False,
) -> Inexact: ...
@overload
def average(
    a: ArrayLike,
    axis: Axis = None,
    weights: ArrayLike | None = None,
    returned: Literal[False] = False,
    *,
    keepdims: bool = ...,
    skipna: bool = False,
) -> NDArray[Inexact]: ...
@overload
def average(
    a: ArrayLike,
    axis: Axis = None,
    weights: ArrayLike | None = None,
    returned: bool = False,
    *,
    keepdims: bool = ...,
    skipna: bool = False,
) -> tuple[NDArray[Inexact], NDArray[Inexact]]: ...
def average(
    a: Any,
    axis: Axis = None,
    weights: ArrayLike | None = None,
    returned: bool = False,
    *,
    keepdims: bool = NO_VALUE,
    skipna: bool = False,
) -> Any:
    """The weighted mean, as `numpy.average`, with no temporary.

    `weights` has the shape of `a`, or that of the reduced axes. With `skipna`, a NaN in `a` is
    left out together with its weight, and a slice of only NaN gives NaN.

    >>> nr.average([1.0, np.nan, 4.0], weights=[2, 5, 1], skipna=True, returned=True)
    (np.float64(2.0), np.float64(3.0))
    """
    plain = type(a) is np.ndarray and has_kernel(a.dtype) and a.size > 0
    if plain and weights is None and not (returned or skipna):  # then this is the mean
        axes = None if axis is None else normalize_axis_tuple(axis, np.ndim(a), argname="axis")
        return reductions.mean(a, axes, keepdims=keepdims is not NO_VALUE and keepdims)
    if is_lazy(a):
        refuse_lazy(axis=axis, keepdims=keepdims, skipna=skipna)
    try:
        array = as_array(a, "mean")
        factors = None if weights is None else as_array(weights)
    except NoKernel as error:
        reason = error.with_traceback(None)
    else:
        kept = keepdims is not NO_VALUE and keepdims
        results = average_array(array, axis, factors, kept, skipna, bool(returned))
        return tuple(results) if returned else results[0]
    if skipna:
        refuse_lazy(a=a, weights=weights)
    if skipna and axis is not None:
        axis = normalize_axis_tuple(axis, np.ndim(a), argname="axis")
    if skipna and weights is not None:
        weights = along_axes(np.asarray(weights), np.shape(a), axis)
    options = {"weights": weights, "returned": returned, "keepdims": keepdims, "skipna": skipna}
    return call_numpy("average", reason, a, axis, options)


REDUCTIONS["average"] = average


def average_array(
    array: Array, axis: Axis, weights: Array | None, keepdims: bool, skipna: bool, returned: bool
) -> Sequence[Any]:
    axes = None if axis is None else normalize_axis_tuple(axis, array.ndim, argname="axis")
    inputs = (array,) if weights is None else (array, along_axes(weights, array.shape, axes))
    dtypes = [native(x.dtype) for x in inputs]
    planes = ALONE if weights is None else Planes(weights=dtypes[1], wide=may_be_wide(array))
    result = np.result_type(inexact(dtypes[0]), *dtypes)
    skipna = bool(skipna) and dtypes[0].kind in "fc"
    plan, conclusion = plan_average(dtypes[0], result, skipna, planes, returned)
    return evaluate(plan, inputs, axes, keepdims, 0, conclusion)
