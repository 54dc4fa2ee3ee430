"""The weighted mean, with NumPy's signature."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, overload

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import ArrayLike, NDArray

from .._core.dtypes import NO_VALUE, Axis, for_loading, has_kernel, inexact, native
from .._core.masks import all_of, mask_dtype
from .._core.values import ALONE, Planes
from .._inputs.alignment import along_axes, check_axis_of, check_labels
from .._inputs.arrays import widened
from .._inputs.containers import for_numpy, unpack
from .._inputs.fallback import NoKernel, call_numpy, hides_values
from .._run.averaging import plan_average
from .._run.evaluation import evaluate
from .._run.lazy import is_lazy, refuse_lazy
from .._run.windows import may_be_wide
from . import reductions
from .gappy import empty_slices, reduce_gappy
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
    check_axis_of(a, axis)
    check_labels((a, weights), axis)
    try:
        kept = keepdims is not NO_VALUE and keepdims
        results = average_values(a, axis, weights, kept, skipna, bool(returned))
        return tuple(results) if returned else results[0]
    except NoKernel as error:
        reason = error.with_traceback(None)
    a, weights = for_numpy(a), for_numpy(weights)
    if skipna or hides_values(a) or hides_values(weights):  # NumPy leaves none of those out
        refuse_lazy(a=a, weights=weights)
        axis = None if axis is None else normalize_axis_tuple(axis, np.ndim(a), argname="axis")
        weights = None if weights is None else along_axes(np.asanyarray(weights), np.shape(a), axis)
    options = {"weights": weights, "returned": returned, "keepdims": keepdims, "skipna": skipna}
    return call_numpy("average", reason, a, axis, options)


REDUCTIONS["average"] = average


def average_values(
    a: Any, axis: Axis, weights: Any, keepdims: bool, skipna: bool, returned: bool
) -> Sequence[Any]:
    values = unpack(a, "mean")
    array, mask, wrapping = values
    factors = None if weights is None else unpack(weights)
    axes = None if axis is None else normalize_axis_tuple(axis, array.ndim, argname="axis")
    if factors is None and not returned and (values.is_dated or wrapping.masker):
        return [reduce_gappy("nan" * bool(skipna) + "mean", values, axes, keepdims=keepdims)]
    if values.is_dated or (factors and (factors.is_dated or factors.wrapping.unit is not None)):
        raise NoKernel("no kernel takes dates with weights, or weights that are not numbers")
    dtype, planes, others = native(array.dtype), ALONE, []
    if factors is not None:
        others = [along_axes(widened(factors.data), array.shape, axes)]
        planes = Planes(weights=native(factors.data.dtype), wide=may_be_wide(array))
        if factors.mask is not None:
            mask = all_of([mask, along_axes(factors.mask, array.shape, axes)])
        if factors.wrapping.narrow is None:
            wrapping = wrapping._replace(narrow=None)
    result = np.result_type(inexact(dtype), dtype if planes.weights is None else planes.weights)
    skipna = bool(skipna) and dtype.kind in "fc"
    plan, conclusion = plan_average(
        for_loading(array.dtype), result, skipna, mask_dtype(mask), planes, returned
    )
    inputs = (array, *others) if mask is None else (array, mask, *others)
    mean, *total = evaluate(plan, inputs, axes, keepdims, 0, conclusion)
    results = [wrapping.restored(mean), *(wrapping.restored(each, ()) for each in total)]
    if mask is None and wrapping.masker is None:
        return results
    empty = empty_slices(mask, array, axes, keepdims)
    hidden = empty if mask is None else empty | ~np.isfinite(mean)
    return [*map(wrapping.masked, results, (hidden, empty))]
