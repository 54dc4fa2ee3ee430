"""Line kernels over groups. Those of one size, gathered, are the slices of an ordinary array."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ... import _native
from ..._core.domains import Axes, Groups, Partition
from ..._core.dtypes import Array, nearest
from ..._core.line import LineKernel
from ..._core.masks import all_of
from ..._core.operand import Operand
from ..layout import kept_axes, outermost_first
from ..lines.axes import Selecting, select_axes, select_into
from ..reduce.blocks import blocks
from .codes import stretches
from .reducers import empty_results

GATHERED = 2**20  # values at a time, unless one group of one series has more
MOST_PASSES = 8  # over all the values, for groups too large to gather


def select_groups(step: Selecting, operand: Operand, groups: Groups) -> list[Array]:
    """The result has a first axis for the kernel's outputs."""
    (kernel, dtype, _), axes = step, groups.axis
    codes, size = groups.partition.codes, groups.partition.size
    (out,) = empty_results(operand.values, axes, kernel.outputs * size, [dtype])
    out = out.reshape(kernel.outputs, size, *out.shape[1:])
    out[...] = nearest(np.nan, dtype)
    if out.size and codes.size:
        kept = kept_axes(operand.values, axes)
        arrays = [array.transpose(*axes, *kept) for array in operand.whole_arrays()]
        places, starts = members_of(groups.partition)
        for count, chosen in batches(np.diff(starts)):
            if count > max(GATHERED, codes.size // MOST_PASSES):
                select_in_place(kernel, arrays, codes == chosen[0], out[:, chosen[0]])
            else:
                rows = places[starts[chosen, None] + np.arange(count)]
                index = np.unravel_index(rows.reshape(-1), codes.shape)
                select_gathered(kernel, arrays, [i.reshape(rows.shape) for i in index], chosen, out)
    return [np.moveaxis(out, 1, 1 + groups.place)]


def members_of(partition: Partition) -> tuple[Array, Array]:
    """The flat places of one group's codes after another's, and the bounds of the groups in those.

    They are found at the first use, with no lock that a forked child could inherit.
    """
    if partition.members is None:
        codes = np.require(partition.codes.reshape(-1), requirements=["C", "A"])
        partition.members = _native.find_members(codes, partition.size)
    return partition.members


def batches(counts: Array) -> Iterator[tuple[int, Array]]:
    """A count, and some groups that have that many values."""
    for part in stretches(len(counts)):
        order = counts[part].argsort(kind="stable") + part.start
        for alike in np.split(order, np.flatnonzero(np.diff(counts[order])) + 1):
            if count := int(counts[alike[0]]):
                step = max(GATHERED // count, 1)
                yield from ((count, alike[i : i + step]) for i in range(0, len(alike), step))


def select_in_place(kernel: LineKernel, arrays: list[Array], member: Array, out: Array) -> None:
    """The grouped axes come first. Any second array is a mask."""
    for series in np.ndindex(out.shape[1:]):
        values, *masks = (array[..., *series] for array in arrays)
        operand = Operand(values, all_of([member, *masks]))
        select_into(kernel, operand, tuple(range(member.ndim)), out[:, *series])


def select_gathered(
    kernel: LineKernel, arrays: list[Array], index: list[Array], chosen: Array, out: Array
) -> None:
    """The index is along the grouped axes, which come first, and has a row for each group."""
    series = out[0, 0, ...]
    inner_first = outermost_first(series, range(series.ndim))[::-1]
    for block in blocks(series.shape, inner_first, max(GATHERED // index[0].size, 1)):
        part: Any = (..., *block)
        values, *masks = (array[part][*index] for array in arrays)
        gathered = Operand(values, all_of(masks))
        (out[part][:, chosen],) = select_axes(Selecting(kernel, out.dtype), gathered, Axes(1))
