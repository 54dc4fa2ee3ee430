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
from ..docstrings.glossary import documented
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
@documented
def average(
    a: Any,
    axis: Axis = None,
    weights: ArrayLike | None = None,
    returned: bool = False,
    *,
    keepdims: bool = NO_VALUE,
    skipna: bool = False,
) -> Any:
    """The weighted mean, as `numpy.average` gives it, with no temporary array.

    Parameters
    ----------
    weights : array_like
        The weight of each value, with the shape of `a` or that of the reduced axes. They may be
        negative, but a total of zero is a ZeroDivisionError. By default all are 1.
    returned : bool
        Whether to give the total weight too.
    skipna : bool
        Whether a NaN in `a` is left out, together with its weight. A slice of only NaN gives NaN.

    Returns
    -------
    average : ndarray or scalar
        The weighted mean of each slice.
    total : ndarray or scalar
        The total weight of each slice, only with `returned`.

    See Also
    --------
    describe : Other statistics with weights.

    Examples
    --------
    >>> nr.average([1.0, np.nan, 4.0], weights=[2, 5, 1], skipna=True, returned=True)
    (np.float64(2.0), np.float64(3.0))
    """
    plain = type(a) is np.ndarray and has_kernel(a.dtype) and a.size > 0
    if plain and weights is None and returned is skipna is False:  # then this is the mean
        return reductions.mean(a, as_axis_tuple(axis, a.ndim), keepdims=keepdims)
    options = {"weights": weights, "returned": returned, "keepdims": keepdims, "skipna": skipna}
    return drop_in("average", average_values, a, axis, **options)


REDUCTIONS["average"] = average
