"""Histograms, with NumPy's signature."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike, NDArray

from .._compat.fallback import drop_in
from .._compat.histogram import histogram_pairs, histogram_values
from .._core.dtypes import Axis
from .docstrings.glossary import documented


@documented
def histogram(
    a: ArrayLike,
    bins: ArrayLike | str = 10,
    range: tuple[float, float] | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
    *,
    axis: Axis = None,
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The number of values in each bin, as `numpy.histogram` gives it, or for each slice.

    Masked values are left out. A Dask array needs edges that don't depend on its values: give
    them, or give `range`.

    Parameters
    ----------
    bins : int, array_like or str
        The number of equal bins, their edges in ascending order, or the name of one of NumPy's
        rules, such as "auto". A bin includes its left edge, and the last also its right one.
    range : (float, float)
        The outer edges of equal bins. By default they are the extremes of the values, which must
        then be finite. What lies outside is left out.
    density : bool
        Whether to divide each count by the total and by the width of its bin.
    weights : array_like
        What each value adds to its bin, in place of 1. They have the shape of `a`.
    axis : int or tuple of int
        The axes of each slice that gets a histogram of its own, over the same edges. By default
        there is one histogram of all the values.

    Returns
    -------
    counts : ndarray
        The axes that are not reduced, and then one for the bins.
    edges : ndarray
        One more than there are bins.

    See Also
    --------
    groupby : With `bins`, any statistic of each bin.

    Examples
    --------
    >>> nr.histogram([[1, 2, 2], [0, 0, 3]], bins=[0, 2, 4], axis=1)
    (array([[1, 2],
           [2, 1]]), array([0, 2, 4]))
    """
    options = {"bins": bins, "range": range, "density": density, "weights": weights}
    return drop_in("histogram", histogram_values, a, axis, **options)  # type: ignore[no-any-return]


@documented
def histogram2d(
    x: ArrayLike,
    y: ArrayLike,
    bins: ArrayLike | Sequence[ArrayLike] = 10,
    range: ArrayLike | Sequence[ArrayLike | None] | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """The number of points in each cell of a grid, as `numpy.histogram2d` gives it.

    A masked value removes its point. A Dask array needs edges that don't depend on its values:
    give them, or give `range`.

    Parameters
    ----------
    x : array_like
        The first coordinate of each point, along one axis.
    y : array_like
        The second coordinate of each point.
    bins : int, array_like, or a pair of those
        The number of equal bins or their edges, for both coordinates or for each.
    range : ((float, float), (float, float))
        The outer edges of equal bins, for `x` and for `y`. By default they are the extremes.
    density : bool
        Whether to divide each count by the total and by the area of its cell.
    weights : array_like
        What each point adds to its cell, in place of 1.

    Returns
    -------
    counts : ndarray of float64
        It has a row for each bin of `x`, and a column for each bin of `y`.
    x_edges, y_edges : ndarray
        The edges of those bins.

    Examples
    --------
    >>> counts, x_edges, y_edges = nr.histogram2d([0, 1, 1], [5, 5, 9], bins=2)
    >>> counts, y_edges
    (array([[1., 0.],
           [1., 1.]]), array([5., 7., 9.]))
    """
    options = {"y": y, "bins": bins, "range": range, "density": density, "weights": weights}
    return drop_in("histogram2d", histogram_pairs, x, None, **options)  # type: ignore[no-any-return]
