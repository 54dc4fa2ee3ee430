"""Line kernels with an output for each value, along an axis or within groups along it."""

from itertools import pairwise

import numpy as np

from ... import _native
from ..._core.domains import Lines
from ..._core.dtypes import FLOAT64, Array, nearest
from ..._core.line import LineKernel
from ..._core.operand import Operand
from ..groups.members import members_of
from ..layout import arrange, each_slice, kept_axes
from ..loading import key_loader
from .axes import Selecting

LONGEST_LINE = 2**17  # values; a longer one is dealt into piles, if its kernel takes those


def place_lines(step: Selecting, operand: Operand, domain: Lines) -> list[Array]:
    (kernel, dtype, _), (axis, partition, _), values = step, domain, operand.values
    shape = (values.size,) if axis is None else values.shape
    out = np.empty_like(values, dtype, subok=False, shape=shape)
    if not out.size:
        return [out]
    axes = tuple(range(values.ndim)) if axis is None else (axis,)
    by_place = out if axis is None else out.transpose(axis, *kept_axes(out, axes))
    arrays, by_place = arrange(operand.whole_arrays(), axes, by_place, in_order=True)
    program = key_loader(kernel, operand, dtype)
    places, starts = None, np.array([0, len(by_place)])
    if partition:
        members = members_of(partition)
        places, starts = members.places, members.starts
        if starts[-1] < len(places):  # some have no group
            np.copyto(out, nearest(np.nan, dtype), where=domain.laid(partition.codes < 0, out.ndim))
    is_long = kernel.piles and len(by_place) > LONGEST_LINE
    long = np.flatnonzero(np.diff(starts) > LONGEST_LINE).tolist() if is_long else []
    for before, after in pairwise([-1, *long, len(starts) - 1]):
        if after > before + 1:
            between = starts[before + 1 : after + 1] - starts[before + 1]
            rows = None if places is None else places[starts[before + 1] : starts[after]]
            _native.place_lines(program, arrays, kernel, rows, between, by_place)
    for line in long:
        rows = None if places is None else places[starts[line] : starts[line + 1]]
        for one, results in each_slice(arrays, by_place):
            place_long_line(program, one, kernel, rows, results)
    return [out]


def place_long_line(
    program: _native.Program,
    arrays: tuple[Array, ...],
    kernel: LineKernel,
    places: Array | None,
    out: Array,
) -> None:
    """The piles scatter their results, which is quickest in memory of one piece."""
    if places is None and out.dtype == FLOAT64 and out.flags.c_contiguous:
        return _native.place_by_piles(program, arrays, kernel, None, out)
    found = np.empty(len(out if places is None else places))
    _native.place_by_piles(program, arrays, kernel, places, found)
    out[... if places is None else places] = found
