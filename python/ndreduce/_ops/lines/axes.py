"""Line kernels along axes. A result has a first axis for the kernel's outputs."""

import math
from collections.abc import Callable
from typing import NamedTuple

from ... import _native
from ..._core.domains import Axes
from ..._core.dtypes import FLOAT64, Array, DType, is_long, native
from ..._core.line import TAGS, LineKernel
from ..._core.operand import Operand
from ..layout import arrange, each_slice, empty_outputs
from ..loading import key_loader, loader
from . import long_slices
from .censuses import LONGEST_UNTALLIED, count_slices, tally_slices
from .long_pairs import correlate_slices

LONGEST_COPY = 2**18  # values in a slice; a longer one is read where it lies, by all the threads
LEVELS_FOR_A_COPY = 2**10  # passes cost Python's time for each, so more have longer slices copied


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
    length = math.prod(operand.values.shape[axis] for axis in axes) if out.size else 0
    if kernel.counts and length > LONGEST_UNTALLIED and tally_slices(kernel, operand, axes, out):
        return 0
    if length > LONGEST_COPY * max(len(kernel.q) / LEVELS_FOR_A_COPY, 1):
        if kernel.passes:
            return search_slices(kernel, operand, axes, out)
        if kernel.counts:
            return count_slices(kernel, operand, axes, out)
        if kernel.piles:
            return correlate_slices(kernel, operand, axes, out)
    kernel, operand = with_exact_partner(kernel, operand)
    arrays, out = arrange(operand.whole_arrays(), axes, out)
    program = key_loader(kernel, operand, out.dtype)
    return _native.reduce_lines(program, arrays, out.ndim - 1, kernel, out)


def search_slices(kernel: LineKernel, operand: Operand, axes: tuple[int, ...], out: Array) -> int:
    keys = kernel.key_dtype(native(operand.values.dtype), out.dtype)
    search = long_slices.Search(kernel, keys, out.dtype, operand.weights is not None, True)
    program, faults = loader(operand, keys), 0
    for one, results in each_slice(*arrange(operand.whole_arrays(), axes, out)):
        results[:], found = search.run(program, one)
        faults |= found
    return faults
