"""Histograms, with NumPy's signature."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike, NDArray

from .._compat.fallback import drop_in
from .._compat.histogram import histogram_pairs, histogram_values
from .._core.dtypes import Axis


def histogram(
    a: ArrayLike,
    bins: ArrayLike | str = 10,
    range: tuple[float, float] | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
    *,
    axis: Axis = None,
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The counts and the edges, as `numpy.histogram`. Masked values are left out.

    With `axis`, each slice has its own histogram over the same edges, and the bins come last.
    A Dask array needs edges that don't depend on its values: give them, or give `range`.

    >>> nr.histogram([[1, 2, 2], [0, 0, 3]], bins=[0, 2, 4], axis=1)
    (array([[1, 2],
           [2, 1]]), array([0, 2, 4]))
    """
    options = {"bins": bins, "range": range, "density": density, "weights": weights}
    return drop_in("histogram", histogram_values, a, axis, **options)  # type: ignore[no-any-return]


def histogram2d(
    x: ArrayLike,
    y: ArrayLike,
    bins: ArrayLike | Sequence[ArrayLike] = 10,
    range: ArrayLike | Sequence[ArrayLike | None] | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """The counts in float64, with a row for each bin of `x`, and the edges of `x` and of `y`.

    The arguments are those of `numpy.histogram2d`. A masked value removes its pair. A Dask array
    needs edges that don't depend on its values: give them, or give `range`.

    >>> counts, x_edges, y_edges = nr.histogram2d([0, 1, 1], [5, 5, 9], bins=2)
    >>> counts, y_edges
    (array([[1., 0.],
           [1., 1.]]), array([5., 7., 9.]))
    """
    options = {"y": y, "bins": bins, "range": range, "density": density, "weights": weights}
    return drop_in("histogram2d", histogram_pairs, x, None, **options)  # type: ignore[no-any-return]
