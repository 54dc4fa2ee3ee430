"""Covariance, correlation and the least-squares line, each in one read of two arrays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from numpy.typing import ArrayLike, NDArray

from .._core.dtypes import Axis
from .._inputs.arguments import as_ddof
from .._inputs.mixed_frames import exact_in_columns
from .._inputs.operands import gather
from .._run.lazy import refuse_lazy
from .described import described
from .signatures import Floating, paired


class Regression(NamedTuple):
    slope: Any
    intercept: Any
    rvalue: Any
    stderr: Any
    count: Any


@paired
def covariance(
    a: ArrayLike,
    b: ArrayLike,
    axis: Axis = None,
    *,
    ddof: float = 0,
    weights: ArrayLike | None = None,
    skipna: bool = False,
    keepdims: bool = False,
) -> NDArray[Floating]:
    """The covariance of `a` and `b` along `axis`, which counts in the one with more axes.

    An array with just the shape of the reduced axes lies along those, and any other broadcasts.
    The same goes for `weights`, which count as repeats. It divides by the number of pairs, or
    their total weight, less `ddof`, and is NaN unless that is positive. A masked value removes its
    pair, and with `skipna` so does NaN.

    >>> nr.covariance([[1, 2, 3], [5, 5, 5]], [2, 4, 9], axis=1, ddof=1)
    array([3.5, 0. ])
    """
    options = axis, weights, skipna, keepdims, ddof
    return of_pairs("covariance", ("covariance",), (a, b), *options)[0]  # type: ignore[no-any-return]


@paired
def correlation(
    a: ArrayLike,
    b: ArrayLike,
    axis: Axis = None,
    *,
    weights: ArrayLike | None = None,
    skipna: bool = False,
    keepdims: bool = False,
) -> NDArray[Floating]:
    """Pearson's correlation, from -1 to 1, with the arguments of `covariance`.

    It is NaN where either variable is constant.

    >>> nr.correlation([[1, 2, 3], [5, 5, 5]], [1, 3, 2], axis=1)
    array([0.5, nan])
    """
    options = axis, weights, skipna, keepdims
    return of_pairs("correlation", ("correlation",), (a, b), *options)[0]  # type: ignore[no-any-return]


def regression(
    x: ArrayLike,
    y: ArrayLike,
    axis: Axis = None,
    *,
    weights: ArrayLike | None = None,
    skipna: bool = False,
    keepdims: bool = False,
) -> Regression:
    """The least-squares line of `y` on `x`, with the other arguments of `covariance`.

    Gives a named tuple: slope, intercept, rvalue and stderr (of the slope) as
    `scipy.stats.linregress` defines them, and count, the number of pairs. Where `x` is constant,
    all but the count are NaN.

    >>> fit = nr.regression([0, 1, 2], [[1, 3, 5], [4, np.nan, 3]], axis=1, skipna=True)
    >>> fit.slope, fit.intercept, fit.count
    (array([ 2. , -0.5]), array([1., 4.]), array([3, 2]))
    """
    names = "slope", "intercept", "correlation", "stderr", "count"
    return Regression(*of_pairs("regression", names, (x, y), axis, weights, skipna, keepdims))


@exact_in_columns
def of_pairs(
    caller: str,
    names: tuple[str, ...],
    pair: tuple[Any, Any],
    axis: Axis,
    weights: Any,
    skipna: bool,
    keepdims: bool,
    ddof: float = 0,
) -> Sequence[Any]:
    refuse_lazy(axis=axis, ddof=ddof, skipna=skipna, keepdims=keepdims)
    gathered = gather(caller, pair, axis, weights)
    return described(names, gathered, axis, keepdims, skipna, as_ddof(ddof))
