"""NumPy's rules for a histogram."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .. import _native
from .._core.domains import Axes
from .._core.dtypes import FLOAT64, INDEX, Array, native
from .._core.faults import NoKernel, warn
from .._core.lazy import is_lazy, is_traced, refuse_lazy
from .._core.masks import all_of, presence
from .._core.operand import Operand
from .._core.originals import NUMPY
from .._core.system import check_room
from .._execute import run
from .._fuse.refusals import unsupported
from .._operands.alignment import check_labels
from .._operands.broadcasting import same_shape
from .._operands.containers.adapter import unpack
from .._operands.containers.arrays import as_float32, hides_values, is_foreign
from .._operands.labels import suit_kernels
from .._ops.float_mode import in_default_mode
from .._ops.groups.histograms import Binning
from .._ops.reduce.rows import extremes
from .masked import empty_slices


@in_default_mode
def histogram_values(
    _: str, a: Any, axis: Any, bins: Any, range: Any, density: Any, weights: Any
) -> tuple[Array, Array]:
    if any(map(is_traced, (a, bins, weights))):
        raise unsupported("a histogram")
    refuse_lazy(bins=bins, range=range)
    check_labels((a, weights))
    if hides_values(bins):
        raise ValueError("bins must not be masked")
    operand = as_counted(a, weights)
    ndim, weights = operand.values.ndim, operand.weights
    axes = _native.reduced_axes(None if axis is None else normalize_axis_tuple(axis, ndim), ndim)
    edges = edges_for(operand, bins, range)
    if len(edges) < 2 or not suit_kernels(edges) or np.isnan(edges).any():
        raise NoKernel(f"no kernel takes these {len(edges)} edges of {edges.dtype}")
    (counts,) = run(Binning(edges.astype(FLOAT64)), operand, Axes(axes))
    counts = counts.astype(INDEX if weights is None else native(weights.dtype), copy=False)
    if density:
        return counts / np.diff(edges).astype(float) / counts.sum(-1, keepdims=True), edges
    return counts, edges


def as_counted(a: Any, weights: Any) -> Operand:
    operands = [unpack(each) for each in ((a,) if weights is None else (a, weights))]
    if any(each.is_dated or each.wrapping.unit is not None for each in operands):
        raise NoKernel("the values or the weights have a unit, or are dates")
    values, *others = (each.values for each in operands)
    if values.dtype.kind == "c" or any(each.dtype.kind in "bc" for each in others):
        raise NoKernel("the values are complex, or the weights are complex or boolean")
    if not all(same_shape(each, values) for each in others):
        raise ValueError("weights should have the same shape as a.")
    if values.dtype.kind == "b":
        warn(f"Converting input from bool to {np.uint8} for compatibility.")
        values = values.view(np.uint8)
    mask = all_of(each.mask for each in operands)
    return Operand(values, mask, weights=as_float32(others[0]) if others else None)


def edges_for(operand: Operand, bins: Any, limits: Any) -> Array:
    """NumPy makes and checks them, from no more of the values than it needs."""
    values, mask = operand.values, operand.mask
    if is_foreign(bins) and hasattr(type(bins), "__array_function__"):
        raise NoKernel(f"bins is a {type(bins).__name__}")
    by_rule, by_number = isinstance(bins, str), isinstance(bins, int | np.integer)
    needs_values = by_rule or (limits is None and np.ndim(bins) == 0)
    if needs_values and is_lazy(values):
        raise TypeError("a lazy histogram needs its edges, or a number of bins and a range")
    if by_number:
        check_room(3 * int(bins) * FLOAT64.itemsize)  # the edges, their copy and the counts
    if by_rule:
        sample = as_float32(values if mask is None else values[presence(mask)])
    else:
        has_values = needs_values and values.size and not empty_slices(operand, Axes())
        sample = np.array(extremes(values, mask) if has_values else (), native(values.dtype))
    weights = None if operand.weights is None else sample  # for the error of a rule with weights
    edges: Array = NUMPY.histogram_bin_edges(sample, bins, limits, weights)
    return edges
