"""Line kernels over groups."""

import numpy as np

from ... import _native
from ..._core.domains import Groups
from ..._core.dtypes import FLOAT64, Array, native
from ..._core.line import LineKernel
from ..._core.masks import all_of
from ..._core.operand import Operand
from ..arrays import moved
from ..layout import arrange, each_slice, kept_axes
from ..lines.axes import LONGEST_COPY, Selecting, select_into, with_exact_partner
from ..lines.shortlists import Shortlist, Shortlisting
from ..loading import key_loader
from .members import members_of
from .reducers import empty_results

GATHERED = 2**20  # values: a group of no more is always copied to a line
MOST_PASSES = 8  # over all the values, for groups too large to copy


def select_groups(step: Selecting, operand: Operand, groups: Groups) -> list[Array]:
    """The result has a first axis for the kernel's outputs."""
    (kernel, dtype, _), (axes, partition, _) = step, groups
    (flat,) = empty_results(operand.values, axes, partition.size * kernel.outputs, [dtype])
    out = flat.reshape(partition.size, kernel.outputs, *flat.shape[1:])
    if out.size:
        operand = with_finite_totals(operand, partition.codes.size)
        members, longest = members_of(partition), longest_copy(kernel, partition.codes.size)
        tagged, loaded = with_exact_partner(kernel, operand)
        program = key_loader(kernel, loaded, dtype)
        arrays, view = arrange(loaded.whole_arrays(), axes, flat, in_order=True)
        _native.reduce_group_lines(program, arrays, view.ndim - 1, tagged, members, longest, view)
        for group in (members.starts[1:] - members.starts[:-1] > longest).nonzero()[0]:
            if kernel.counts:
                places = members.places[members.starts[group] : members.starts[group + 1]]
                for one, results in each_slice(arrays, view[group, None]):
                    _native.count_by_piles(program, one, kernel, places, results)
            else:
                select_in_place(kernel, operand, axes, partition.codes == group, out[group])
    return [moved(out, 0, 1 + groups.place)]


def shortlist_groups(step: Shortlisting, operand: Operand, groups: Groups) -> Shortlist:
    """Of one series. Beyond a group's size, its places mean nothing."""
    dtype, members = operand.values.dtype, members_of(groups.partition)
    (outputs,) = select_groups(step.selecting(dtype), operand, groups)
    found = Shortlist.of(outputs.T, native(dtype))
    places = members.places.take(members.starts[:-1, None] + found.places, mode="clip")
    return found._replace(places=places)


def longest_copy(kernel: LineKernel, count: int) -> int:
    """A larger group, among so many values, is shared by all the threads."""
    if kernel.passes or kernel.piles:
        return max(GATHERED, count // MOST_PASSES)
    return LONGEST_COPY if kernel.counts else count


def with_finite_totals(operand: Operand, count: int) -> Operand:
    """Only the shares of the weights matter, so they are scaled if so many could overflow."""
    weights, scale = operand.weights, 0.5 ** count.bit_length()
    if weights is None or native(weights.dtype) != FLOAT64:
        return operand
    if not np.fmax.reduce(weights, None, initial=0) > scale * np.finfo(FLOAT64).max:
        return operand
    with np.errstate(all="ignore"):  # a mask may hide anything
        return operand._replace(weights=weights * scale)


def select_in_place(
    kernel: LineKernel, operand: Operand, axes: tuple[int, ...], member: Array, out: Array
) -> None:
    """One group, as a slice in which the others are masked."""
    kept = kept_axes(operand.values, axes)
    arrays = [array.transpose(*axes, *kept) for array in operand.whole_arrays()]
    for series in np.ndindex(out.shape[1:]):
        one = operand.with_arrays(array[..., *series] for array in arrays)
        one = one._replace(mask=all_of([member, one.mask]))
        select_into(kernel, one, tuple(range(member.ndim)), out[:, *series])
