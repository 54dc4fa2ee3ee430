"""The weighted mean, with NumPy's signature."""

from __future__ import annotations

from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._compat.arguments import as_axis_tuple
from ..._compat.average import average_values
from ..._compat.fallback import drop_in
from ..._compat.reductions.routing import REDUCTIONS
from ..._core.dtypes import NO_VALUE, Axis, has_kernel
from ..._ops.prepared import prepared
from ..signatures import Inexact, Labelled, Lazy
from . import reductions


@overload
def average(a: Lazy | Labelled, *args: Any, **options: Any) -> Any: ...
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
@prepared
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
    if plain and weights is None and returned is skipna is False:  # then this is the mean
        return reductions.mean(a, as_axis_tuple(axis, a.ndim), keepdims=keepdims)
    options = {"weights": weights, "returned": returned, "keepdims": keepdims, "skipna": skipna}
    return drop_in("average", average_values, a, axis, **options)


REDUCTIONS["average"] = average
