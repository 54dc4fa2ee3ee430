"""Histograms, with NumPy's signature."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike, NDArray

from .._compat.fallback import drop_in
from .._compat.histogram import histogram_values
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
