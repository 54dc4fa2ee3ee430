"""NumPy's rules for histograms of one variable and of two."""

from operator import length_hint
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .. import _native
from .._core.blockwise import viewed
from .._core.domains import Axes
from .._core.dtypes import FLOAT64, INDEX, Array, native
from .._core.faults import NoKernel, warn
from .._core.lazy import is_lazy, is_traced, refuse_lazy
from .._core.masks import all_of, presence
from .._core.operand import Operand
from .._core.originals import NUMPY
from .._core.system import check_room
from .._core.table.operation import Operation
from .._core.table.statistics import MAX, MIN
from .._execute import execute, run
from .._fuse.refusals import unsupported
from .._operands.alignment import check_labels
from .._operands.arguments import as_integer
from .._operands.broadcasting import expanded, same_shape
from .._operands.containers.adapter import unpack
from .._operands.containers.arrays import as_float32, hides_values, is_foreign
from .._operands.groups.bins import suit_kernels
from .._ops.float_mode import in_default_mode
from .._ops.groups.histograms import Binning
from .reductions.masked import empty_slices

NEEDS_EDGES = "a lazy histogram needs its edges, or a number of bins and a range"


@in_default_mode
def histogram_values(
    _: str, a: Any, axis: Any, bins: Any, range: Any, density: Any, weights: Any
) -> tuple[Array, Array]:
    if any(map(is_traced, (a, bins, weights))):
        raise unsupported("a histogram")
    refuse_lazy(bins=bins, range=range)
    check_labels((a, weights))
    check_bins(bins)
    operand = as_counted(a, weights)
    ndim, weights = operand.values.ndim, operand.weights
    axes = _native.reduced_axes(None if axis is None else normalize_axis_tuple(axis, ndim), ndim)
    edges = edges_for(operand, bins, range)
    (counts,) = run(Binning(for_kernels(edges)), operand, Axes(axes))
    counts = counts.astype(INDEX if weights is None else native(weights.dtype), copy=False)
    if density:
        return counts / np.diff(edges).astype(float) / counts.sum(-1, keepdims=True), edges
    return counts, edges


def check_bins(bins: Any) -> None:
    if type(bins) in (int, list, np.ndarray):
        return
    if hides_values(bins):
        raise ValueError("bins must not be masked")
    if is_foreign(bins) and hasattr(type(bins), "__array_function__"):
        raise NoKernel(f"bins is a {type(bins).__name__}")


def for_kernels(edges: Array) -> Array:
    if len(edges) < 2 or not suit_kernels(edges) or NUMPY.count_nonzero(edges != edges):
        raise NoKernel(f"no kernel takes these {len(edges)} edges of {edges.dtype}")
    return edges.astype(FLOAT64)


def plain_reals(*variables: Any, weights: Any) -> list[Operand]:
    operands = [unpack(each) for each in (variables if weights is None else (*variables, weights))]
    if any(x.values.dtype.kind in "cmM" or x.wrapping.unit is not None for x in operands):
        raise NoKernel("the values or the weights have a unit, or are dates or complex")
    return operands


def as_counted(a: Any, weights: Any) -> Operand:
    operands = plain_reals(a, weights=weights)
    values, *others = (each.values for each in operands)
    if any(each.dtype.kind == "b" for each in others):
        raise NoKernel("the weights are boolean")
    if not all(same_shape(each, values) for each in others):
        raise ValueError("weights should have the same shape as a.")
    if values.dtype.kind == "b":
        warn(f"Converting input from bool to {np.uint8} for compatibility.")
        values = viewed(values, np.uint8)
    mask = all_of(each.mask for each in operands)
    return Operand(values, mask, weights=as_float32(others[0]) if others else None)


def edges_for(operand: Operand, bins: Any, limits: Any) -> Array:
    """NumPy makes and checks them, from no more of the values than it needs."""
    values, mask = operand.values, operand.mask
    by_rule, by_number = isinstance(bins, str), isinstance(bins, int | np.integer)
    needs_values = by_rule or (limits is None and np.ndim(bins) == 0)
    if needs_values and is_lazy(values):
        raise TypeError(NEEDS_EDGES)
    if by_number:
        check_room(3 * int(bins) * FLOAT64.itemsize)  # the edges, their copy and the counts
    if by_rule:
        sample = as_float32(values if mask is None else values[presence(mask)])
    else:
        sample = ends_of(operand) if needs_values else np.empty(0, native(values.dtype))
    weights = None if operand.weights is None else sample  # for the error of a rule with weights
    edges: Array = NUMPY.histogram_bin_edges(sample, bins, limits, weights)
    return edges


def ends_of(operand: Operand) -> Array:
    """The least and the greatest value, if there are any."""
    values, mask = operand[:2]
    ends = execute(Operation((MIN, MAX)), Operand(values, mask), Axes()) if values.size else []
    return np.array([] if not ends or empty_slices(operand, Axes()) else ends, native(values.dtype))


@in_default_mode
def histogram_pairs(
    _: str, x: Any, _axis: None, y: Any, bins: Any, range: Any, density: Any, weights: Any
) -> tuple[Array, Array, Array]:
    if any(map(is_traced, (x, y, bins, weights))):
        raise unsupported("a histogram")
    refuse_lazy(bins=bins, range=range)
    check_labels((x, y, weights))
    check_bins(bins)
    operand = as_counted_pairs(x, y, weights)
    x_edges, y_edges = edges_for_pairs(operand, bins, range)
    (counts,) = run(Binning(for_kernels(x_edges), for_kernels(y_edges)), operand, Axes((0,)))
    counts, shape = counts.astype(FLOAT64, copy=False), (len(x_edges) - 1, len(y_edges) - 1)
    if is_lazy(counts):  # it is one chunk, and array.query-planning cannot reshape
        counts = counts.map_blocks(np.reshape, shape, chunks=shape, new_axis=1, dtype=FLOAT64)
    else:
        counts = counts.reshape(shape)
    if density:
        counts = counts / np.diff(x_edges)[:, None] / np.diff(y_edges) / counts.sum()
    return counts, x_edges, y_edges


def as_counted_pairs(x: Any, y: Any, weights: Any) -> Operand:
    operands = plain_reals(x, y, weights=weights)
    x, y, *others = arrays = [as_float32(each.values) for each in operands]
    if x.ndim != 1 or y.ndim != 1:
        error = ValueError if x.ndim and y.ndim else TypeError
        raise error(f"x and y must have one axis, but their shapes are {x.shape} and {y.shape}")
    if not same_shape(x, y):
        raise ValueError("x and y must have the same length.")
    if not all(same_shape(each, x) for each in others):
        raise ValueError("weights should have the same shape as x and y.")
    mask = all_of(each.mask for each in operands)
    return Operand(expanded(x, x.shape, arrays), mask, y, others[0] if others else None)


def edges_for_pairs(operand: Operand, bins: Any, limits: Any) -> list[Array]:
    """NumPy's own would come only with a histogram, which may be large."""
    each = bins if length_hint(bins) in (1, 2) else (bins, bins)
    limits = (None, None) if limits is None else limits
    if len(each) != 2 or len(limits) != 2:
        raise ValueError("bins and range must be for two dimensions, those of x and y")
    edges, dtype = [], operand.signature.common
    for values, own_bins, own_limits in zip(operand.variables, each, limits, strict=True):
        check_bins(own_bins)
        if np.ndim(own_bins):
            edges.append(NUMPY.histogram_bin_edges((), own_bins))
        elif own_limits is not None:
            edges.append(even_edges(own_bins, *own_limits))
        elif is_lazy(operand.values):
            raise TypeError(NEEDS_EDGES)
        else:
            ends = ends_of(Operand(values, operand.mask)).astype(dtype)
            edges.append(even_edges(own_bins, *(ends if ends.size else (0, 1))))
    return edges


def even_edges(bins: Any, *limits: Any) -> Array:
    (low, high), count = limits, as_integer("bins", bins, least=1)
    if not (low <= high and np.isfinite(low) and np.isfinite(high)):
        raise ValueError(f"the range [{low}, {high}] is not finite, or its ends are out of order")
    check_room(count * FLOAT64.itemsize)
    low, high = (low - 0.5, high + 0.5) if low == high else (low, high)
    edges: Array = np.linspace(low, high, count + 1)
    return edges
