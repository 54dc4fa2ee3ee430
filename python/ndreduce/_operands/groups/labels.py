"""From labels to codes: the number of each one's group."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ... import _native
from ..._core.domains import Groups, Partition
from ..._core.dtypes import EXACT, FLOAT64, Array, has_kernel
from ..._core.faults import NoKernel
from ..._core.lazy import is_lazy, refuse_lazy
from ..._core.operand import Operand
from ..._ops.float_mode import in_default_mode
from ..._ops.groups.codes import CODE, MOST_GROUPS, NO_GROUP, narrowed, stretches, where_unmasked
from ..._ops.groups.keys import are_keys
from ..alignment import Labels, meet
from ..arguments import as_integer
from ..containers.adapter import as_masked, quantity_in, stacked
from ..containers.arrays import hides_values, stripped
from ..containers.units import in_unit, is_pint, unit_of
from ..encodings.dates import in_common_unit


def as_labels(labels: Any) -> tuple[Any, Any]:
    """A NumPy array, which may be masked, or a Dask array; and their unit, if they have one."""
    labels = stacked(quantity_in(labels))
    if (unit := unit_of(labels)) is not None and is_pint(labels):
        labels = labels.magnitude
    labels = as_masked(labels)
    if not np.ma.isMaskedArray(labels):
        try:
            given, labels = labels, stripped(labels)
        except NoKernel as reason:
            raise TypeError(f"groupby cannot take these labels: {reason}") from None
        if not is_lazy(labels):
            refuse_lazy(labels=labels)
            labels = as_given(given, np.asarray(labels))
    if labels.ndim == 0:
        raise ValueError("labels must have at least one axis")
    return labels, unit


def as_given(given: Any, labels: Array) -> Array:
    """Undoes what a conversion does to mixed labels: integers become floats, and all else text."""
    declared = getattr(given, "dtype", None)
    dtype: Any = getattr(declared, "numpy_dtype", labels.dtype)  # pandas' nullable types have one
    if dtype.kind in "iu" and labels.dtype.kind == "f":
        return np.ma.array(given.to_numpy(dtype, na_value=0), mask=np.isnan(labels))
    if isinstance(declared, np.dtype):
        return labels
    if labels.dtype.kind == "f" and (np.isfinite(labels) & (abs(labels) >= EXACT)).any():
        objects = np.array(given if declared is None else given.astype(object), object)
        return objects if any(isinstance(x, int | np.integer) for x in objects.flat) else labels
    if labels.dtype.kind in "SU" and declared is None:
        objects, text = np.array(given, object), str if labels.dtype.kind == "U" else bytes
        if not all(issubclass(kind, text) for kind in set(map(type, objects.flat))):
            keys = are_keys(objects)
            mixed = not all(isinstance(key, text) for key in objects[keys])
            return objects if mixed else np.ma.array(labels, mask=~keys)
    return labels


def as_size(size: Any) -> int:
    count = as_integer("size", size, least=0)
    if count > MOST_GROUPS:
        raise ValueError(f"there can be at most {MOST_GROUPS} groups, not {count}")
    return count


def encode(coder: Callable[[Array], Array], labels: Any) -> Array:
    """The coder gets a flat array of the labels that are not masked."""
    if is_lazy(labels):
        meta = np.zeros((0,) * labels.ndim, CODE)
        return labels.map_blocks(partial(encode, coder), meta=meta)  # type: ignore[no-any-return]
    return where_unmasked(coder, labels)


def from_codes(labels: Any, size: int) -> Partition:
    if labels.dtype.kind not in "biu" and labels.size != 0:
        raise TypeError(f"with size, labels must be integer codes, not {labels.dtype}")
    return Partition(encode(partial(checked_codes, size), labels), size)


def checked_codes(size: int, labels: Array) -> Array:
    return narrowed(labels if labels.dtype.kind in "iu" else labels.astype(np.int64), size)


def as_edges(bins: Any, unit: Any) -> Array:
    """In the unit of the labels, which plain numbers are taken to have."""
    bins = stacked(quantity_in(bins))
    if hides_values(bins):
        raise ValueError("bins must not be masked")
    if unit is None and unit_of(bins) is not None:
        raise TypeError(f"the bins are in {unit_of(bins)}, but the labels are plain numbers")
    return np.array(in_unit(bins, unit))


def from_bins(labels: Any, edges: Array, right: bool) -> tuple[Partition, Array]:
    if edges.ndim != 1 or len(edges) < 2:
        raise ValueError(
            f"bins must be a sequence of two edges or more, not of shape {edges.shape}"
        )
    if not (edges[:-1] <= edges[1:]).all():
        raise ValueError("bins must increase monotonically")
    kinds = {"f" if each.dtype.kind in "biu" else each.dtype.kind for each in (labels, edges)}
    if "c" in kinds or len(kinds - {"O"}) > 1:
        raise TypeError(f"labels of {labels.dtype} cannot go in bins with edges of {edges.dtype}")
    codes = encode(partial(exact_bin_codes, edges, right), labels)
    return Partition(codes, as_size(len(edges) - 1)), edges[:-1]


def exact_bin_codes(edges: Array, right: bool, labels: Array) -> Array:
    """To compare them, NumPy would wrap dates of two units, and round signed with unsigned."""
    if labels.dtype.kind in "mM":
        labels, edges = in_common_unit(labels, edges)
    elif {labels.dtype.kind, edges.dtype.kind} == {"i", "u"} and not suit_kernels(edges):
        labels, edges = labels.astype(object), edges.astype(object)
    return bin_codes(edges, right, labels)


def suit_kernels(edges: Array) -> bool:
    """Whether comparing with them in float64 is as NumPy's comparison."""
    if not has_kernel(edges.dtype) or edges.dtype.kind == "c":
        return False
    return edges.dtype.kind == "f" or -EXACT < int(edges[0]) <= int(edges[-1]) < EXACT


@in_default_mode
def bin_codes(edges: Array, right: bool, labels: Array) -> Array:
    if has_kernel(labels.dtype) and suit_kernels(edges):
        return _native.find_bins(
            np.require(labels, FLOAT64, ["C", "A"]), edges.astype(FLOAT64), right
        )
    if labels.dtype.kind in "OT" and not (present := are_keys(labels)).all():  # gaps have no order
        return encode(partial(bin_codes, edges, right), np.ma.array(labels, mask=~present))
    codes = np.empty(len(labels), CODE)
    for part in stretches(len(labels)):
        found = edges.searchsorted(labels[part], "left" if right else "right") - 1
        if not right:
            found[labels[part] == edges[-1]] -= 1
        codes[part] = np.where(found < len(edges) - 1, found, NO_GROUP)
    return codes


def grouped_axes(groups: Groups, operand: Operand) -> tuple[int, ...]:
    """Those of the operand, once their lengths and labels are seen to be those of the groups."""
    shape, wanted = operand.values.shape, groups.partition.codes.shape
    if groups.axis is None:
        axes = tuple(range(len(shape)))[-len(wanted) :]
    else:
        axes = normalize_axis_tuple(groups.axis, len(shape))
    found = tuple(shape[i] for i in axes)
    if math.isnan(sum(found) + sum(wanted)):
        raise ValueError("groups need the chunk sizes; call compute_chunk_sizes() first")
    if found != wanted:
        raise ValueError(
            f"labels of shape {wanted} do not match axes {axes} of values of shape {shape}"
        )
    meet(operand.labels, [*map(Labels._make, groups.labels)], tuple(i - len(shape) for i in axes))
    return axes
