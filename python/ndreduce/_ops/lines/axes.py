"""Line kernels along axes. A result has a first axis for the kernel's outputs."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ... import _native
from ..._core.domains import Axes
from ..._core.dtypes import FLOAT64, Array, DType, is_long, native
from ..._core.line import TAGS, LineKernel
from ..._core.operand import Operand
from ..layout import arrange, empty_outputs, loader
from . import long_slices
from .long_pairs import correlate_ranks
from .tallies import tally

LONGEST_COPY = 2**18  # values in a slice; a longer one is read where it lies, by all the threads


class Selecting(NamedTuple):
    """The step that runs a line kernel."""

    kernel: LineKernel
    dtype: DType
    report: Callable[[int], None] | None = None  # of faults. It must pickle.


def select_axes(step: Selecting, operand: Operand, domain: Axes) -> list[Array]:
    axes = _native.reduced_axes(domain.axis, operand.values.ndim)
    out = empty_outputs(operand.values, axes, step.kernel.outputs, step.dtype)
    long_slices.conclude(select_into(step.kernel, operand, axes, out), step.report)
    return [with_kept_dims(out, axes) if domain.keepdims else out]


def with_kept_dims(outputs: Array, axes: tuple[int, ...]) -> Array:
    ndim = outputs.ndim - 1 + len(axes)
    return outputs[:, *(None if i in axes else slice(None) for i in range(ndim))]


def with_exact_partner(kernel: LineKernel, operand: Operand) -> tuple[LineKernel, Operand]:
    """A partner becomes the tags, which are doubles. So 64-bit integers go in as their bits."""
    partner = operand.partner
    if partner is None or not is_long(partner.dtype):
        return kernel, operand
    bits = partner.view(FLOAT64.newbyteorder(partner.dtype.byteorder))
    return kernel._replace(options=(TAGS[partner.dtype.kind],)), operand._replace(partner=bits)


def select_into(kernel: LineKernel, operand: Operand, axes: tuple[int, ...], out: Array) -> int:
    """`out` has an axis for the outputs and then the kept ones. Returns the faults."""
    is_long = math.prod(operand.values.shape[axis] for axis in axes) > LONGEST_COPY
    if is_long and kernel.piles and operand.partner is not None:
        arrays, out = arrange(operand.whole_arrays(), axes, out)
        for index in np.ndindex(out.shape[1:]):
            pairs = operand.with_arrays(array[index][None] for array in arrays)
            out[:, *index] = correlate_ranks(pairs, kernel.skipna)
        return 0
    if is_long and kernel.counts and (tallied := tally(operand, axes)):
        (low, counts), (of_mode, _) = tallied, kernel.options
        distinct = np.count_nonzero(counts, -1)
        out[0] = np.where(distinct, low + counts.argmax(-1), 0) if of_mode else distinct
        return 0
    kernel, operand = with_exact_partner(kernel, operand)
    keys = kernel.key_dtype(native(operand.values.dtype), out.dtype)
    program = loader(operand, keys)
    arrays, out = arrange(operand.whole_arrays(), axes, out)
    kept = out.ndim - 1
    if is_long and kernel.counts:
        count_each(program, arrays, kernel, None, out)
        return 0
    if not (is_long and out.size and kernel.passes):
        return _native.reduce_lines(program, arrays, kept, kernel, out)
    search = long_slices.Search(kernel, keys, out.dtype, operand.weights is not None, True)
    faults = 0
    for index in np.ndindex(out.shape[1:]):
        out[:, *index], found = search.run(program, tuple(a[index][None] for a in arrays))
        faults |= found
    return faults


def count_each(
    program: _native.Program,
    arrays: tuple[Array, ...],
    kernel: LineKernel,
    places: Array | None,
    out: Array,
) -> None:
    """One slice after another, or just some places of each, on all threads."""
    for index in np.ndindex(out.shape[1:]):
        one = tuple(array[index][None] for array in arrays)
        _native.count_by_piles(program, one, kernel, places, out[:, *index])
