"""From labels to the codes of the bins that they fall in."""

from functools import partial
from typing import Any

import numpy as np

from ... import _native
from ..._core.domains import Partition
from ..._core.dtypes import EXACT, FLOAT64, Array, has_kernel
from ..._ops.arrays import stretches
from ..._ops.float_mode import in_default_mode
from ..._ops.groups.codes import CODE, NO_GROUP
from ..._ops.groups.keys import are_keys
from ..containers.adapter import quantity_in, stacked
from ..containers.arrays import hides_values
from ..containers.units import in_unit, unit_of
from ..encodings.resolutions import in_common_unit
from .labels import as_size, encode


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
