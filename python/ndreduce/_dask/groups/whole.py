"""Gather the members of each span of groups, and walk them as if they were the array."""

import math
from functools import partial
from typing import Any

import numpy as np

from ..._core.domains import Groups, Partition
from ..._core.dtypes import Array, DType
from ..._core.operand import Operand
from ..._core.system import check_room
from ..._ops.layout import kept_axes
from ..._ops.lines.axes import Selecting
from ..._ops.steps import Step
from ..chunks import outline_of, walk_block
from ..cuts import in_one_block
from ..graphs import Index, name_for
from ..lines.whole import OUTPUTS, over_lines
from .spans import Spanned, codes_along, spanned

GROUPS = -2  # stands for their axis in a result, if it has one chunk


def gather_groups(step: Selecting, operand: Operand, groups: Groups) -> list[Array]:
    found = spanned(operand, groups)
    return [over_spans(step, outline_of(operand), found, step.dtype, step.kernel.outputs)]


def over_spans(
    step: Step, outline: Operand, found: Spanned, dtype: DType, outputs: int | None = None
) -> Any:
    """Unless the codes vary along one axis, there is one span. `outputs` make a first axis."""
    arrays, axes, axis = found.with_codes, found.axes, found.along
    cuts, spans = dict(in_one_block(arrays[0], axes)), [range(sum(found.lengths))]
    if axis is not None:
        cuts[axis], spans = found.members(axis), [span.groups for span in found.spans]
    shown, own = kept_axes(arrays[0], axes), GROUPS if axis is None else axis
    shown.insert(axes[0], own)
    lengths = {own: tuple(map(len, spans)), OUTPUTS: (outputs or 1,)}
    task = partial(walk_span, step, outline, axes)
    result = over_lines(
        name_for("groups", task, found.lengths, arrays[-1]),
        lambda index: partial(task, spans[0 if axis is None else index[axis]]),
        arrays,
        cuts,
        shown if outputs is None else [OUTPUTS, *shown],
        lengths,
        dtype,
    )
    check_room(math.prod(map(max, result.chunks)) * dtype.itemsize)
    return result


def walk_span(step: Step, outline: Operand, axes: Index, span: range, *blocks: Any) -> Any:
    """The last block is of the codes."""
    codes = codes_along(axes, blocks[-1] - np.int32(span.start), blocks[0].shape)
    return walk_block(step, outline, Groups(axes, Partition(codes, len(span))), *blocks[:-1])
