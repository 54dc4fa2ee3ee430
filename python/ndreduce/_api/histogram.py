"""Histograms, with NumPy's signature."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import ArrayLike, NDArray

from .._core.dtypes import FLOAT64, INDEX, Array, Axis, native
from .._core.faults import warn
from .._core.host import check_room
from .._core.masks import presence
from .._core.originals import NUMPY
from .._graph.refusals import unsupported
from .._graph.tracing import is_traced
from .._inputs.alignment import check_axis_of, check_labels
from .._inputs.arrays import is_foreign, widened
from .._inputs.containers import for_numpy, unpack
from .._inputs.fallback import NoKernel, hides_values, numpy_histogram
from .._inputs.labels import suit_kernels
from .._inputs.operands import shared_mask
from .._inputs.units import unit_of
from .._run.broadcasting import same_shape
from .._run.dates import in_common_unit
from .._run.describing import describe_array
from .._run.float_mode import in_default_mode
from .._run.histograms import evaluate_histogram
from .._run.lazy import holds_lazy, is_lazy, refuse_lazy
from .._run.slices import Sliced
from .gappy import empty_slices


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
    if any(map(is_traced, (a, bins, weights))):
        raise unsupported("a histogram")
    refuse_lazy(bins=bins, range=range, axis=axis)
    check_axis_of(a, axis)
    check_labels((a, weights))
    if hides_values(bins):
        raise ValueError("bins must not be masked")
    try:
        return count_array(as_sliced(a, weights), bins, range, density, axis)
    except NoKernel as error:
        reason = error.with_traceback(None)
    a, weights = for_numpy(a), for_numpy(weights)
    is_at_hand = not (holds_lazy(a) or hides_values(a))
    if unit_of(bins) is None and np.asarray(bins).dtype.kind in "mM" and is_at_hand:
        a, edges = in_common_unit(np.asarray(a), np.asarray(bins))
        return numpy_histogram(reason, a, axis, edges, range, density, weights)[0], np.asarray(bins)
    return numpy_histogram(reason, a, axis, bins, range, density, weights)


def as_sliced(a: Any, weights: Any) -> Sliced:
    operands = [unpack(each) for each in ((a,) if weights is None else (a, weights))]
    if any(each.is_dated or each.wrapping.unit is not None for each in operands):
        raise NoKernel("the values or the weights have a unit, or are dates")
    values, *others = (each.data for each in operands)
    if values.dtype.kind == "c" or any(each.dtype.kind in "bc" for each in others):
        raise NoKernel("the values are complex, or the weights are complex or boolean")
    if not all(same_shape(each, values) for each in others):
        raise ValueError("weights should have the same shape as a.")
    return Sliced(values, shared_mask(operands), *map(widened, others))


@in_default_mode
def count_array(
    sliced: Sliced, bins: Any, limits: Any, density: Any, axis: Any
) -> tuple[Array, Array]:
    values, weights = sliced.values, sliced.weights
    axes = normalize_axis_tuple(range(values.ndim) if axis is None else axis, values.ndim)
    if values.dtype.kind == "b":
        warn(f"Converting input from bool to {np.uint8} for compatibility.")
        sliced = sliced._replace(values=values.view(np.uint8))
    edges = edges_for(sliced, bins, limits)
    if len(edges) < 2 or not suit_kernels(edges) or np.isnan(edges).any():
        raise NoKernel(f"no kernel takes these {len(edges)} edges of {edges.dtype}")

    counts = evaluate_histogram(sliced, tuple(sorted(axes)), edges.astype(FLOAT64))
    counts = counts.astype(INDEX if weights is None else native(weights.dtype), copy=False)
    if density:
        return counts / np.diff(edges).astype(float) / counts.sum(-1, keepdims=True), edges
    return counts, edges


def edges_for(sliced: Sliced, bins: Any, limits: Any) -> Array:
    """NumPy makes and checks them, from no more of the values than it needs."""
    values, mask = sliced.values, sliced.mask
    if is_foreign(bins) and hasattr(type(bins), "__array_function__"):
        raise NoKernel(f"bins is a {type(bins).__name__}")
    by_rule, by_number = isinstance(bins, str), isinstance(bins, int | np.integer)
    needs_values = by_rule or (limits is None and np.ndim(bins) == 0)
    if needs_values and is_lazy(values):
        raise TypeError("a lazy histogram needs its edges, or a number of bins and a range")
    if by_number:
        check_room(3 * int(bins) * FLOAT64.itemsize)  # the edges, their copy and the counts
    if by_rule:
        sample = widened(values if mask is None else values[presence(mask)])
    else:
        sample = extremes(values, mask) if needs_values else np.empty(0, native(values.dtype))
    weights = None if sliced.weights is None else sample  # for the error of a rule with weights
    edges: Array = NUMPY.histogram_bin_edges(sample, bins, limits, weights)
    return edges


def extremes(values: Array, mask: Array | None) -> Array:
    """The least and the greatest, if there are any values."""
    if not values.size or empty_slices(mask, values, None, False):
        return np.empty(0, native(values.dtype))
    return np.array(describe_array(("min", "max"), values, mask, None, False, False))
