"""Line kernels along axes: on gathered slices, or for a few large ones in passes."""

import math
from functools import partial
from typing import Any

import dask.array as da

from ... import _native
from ..._core.domains import Axes
from ..._core.dtypes import BOOL, FLOAT64, Array
from ..._core.operand import Operand
from ..._ops.float_mode import in_default_mode
from ..._ops.layout import kept_axes
from ..._ops.lines.axes import Selecting, with_kept_dims
from ..._ops.lines.marks import Marked, Marking, outside
from ..assembly import assembled, joined
from ..chunks import chunked, chunked_like, operand_in, outline_of, walk_block
from ..cuts import cuts_into, in_one_block, largest, ordinary_size
from ..graphs import Index, name_for, nothing
from .passes import in_passes
from .rereading import read_again
from .whole import OUTPUTS, over_lines

FEW_RESULTS = 8  # for which passes over the chunks cost less than moving the data
MOST_RESULTS = 256  # that are still few, if a slice is larger than an ordinary chunk
JOINED = 8  # chunks at a time, on their way to one task


def gather_axes(step: Selecting, operand: Operand, domain: Axes) -> list[Array]:
    arrays = chunked(operand)
    values, outline = arrays[0], outline_of(operand)
    axes = _native.reduced_axes(domain.axis, values.ndim)
    if suits_passes(step, values, axes):
        found = in_passes(step, outline, arrays, axes)
    else:
        if result_count(values, axes) <= FEW_RESULTS:  # or one task would wait for all the chunks
            arrays = joined(arrays, axes, JOINED * largest(values.chunks))
        task = partial(walk_block, step, outline, Axes(axes))
        found = over_lines(
            name_for("axes", task),
            lambda _: task,
            arrays,
            in_one_block(arrays[0], axes),
            [OUTPUTS, *kept_axes(values, axes)],
            {OUTPUTS: (step.kernel.outputs,)},
            step.dtype,
        )
    own = (found.chunks[0], *(values.chunks[i] for i in kept_axes(values, axes)))
    (found,) = assembled([found], cuts_into(found.chunks, own))  # as any reduction has them
    return [with_kept_dims(found, axes) if domain.keepdims else found]


def result_count(values: Any, axes: Index) -> Any:
    return math.prod(values.shape[i] for i in kept_axes(values, axes))


def suits_passes(step: Selecting | Marking, values: Any, axes: Index) -> bool:
    """What fits in an ordinary chunk is gathered. What has an unknown size cannot be."""
    passes, results, size = step.kernel.passes, result_count(values, axes), ordinary_size(values)
    if not passes or all(values.numblocks[i] == 1 for i in axes) or values.size <= size:
        return False
    if not 0 < results <= (MOST_RESULTS if values.size > results * size else FEW_RESULTS):
        return False
    if math.isinf(passes.selections) and len(axes) == values.ndim:
        raise ValueError("maxiters must be given to clip all of a large Dask array")
    return not math.isinf(passes.selections)


def mark_chunks(step: Marking, operand: Operand, domain: Axes) -> Marked:
    """The marks have the chunks of the values, however the bounds are found."""
    (outputs,) = gather_axes(Selecting(step.kernel, FLOAT64), operand, Axes(domain.axis, True))
    arrays = chunked(operand)
    if suits_passes(step, arrays[0], _native.reduced_axes(domain.axis, arrays[0].ndim)):
        own = len(arrays) - len(operand.extras)
        arrays[:own] = read_again(arrays[:own], after=outputs)
    values, every_axis = arrays[0], tuple(range(arrays[0].ndim))
    ends = [chunked_like(outputs[i], values.chunks) for i in (0, 1)]
    marks = da.blockwise(
        partial(mark_block, outline_of(operand)),
        every_axis,
        *(item for array in (*arrays, *ends) for item in (array, every_axis)),
        align_arrays=False,
        meta=nothing(values.ndim, BOOL),
        token="ndreduce-marks",
    )
    return Marked(marks, outputs, values)


@in_default_mode
def mark_block(outline: Operand, *blocks: Any) -> Array:
    return outside(operand_in(outline, blocks[:-2]), *blocks[-2:])
