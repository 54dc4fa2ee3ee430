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
from ..lines.whole import OUTPUTS, over_lines, with_codes_last
from .spans import Spanned, codes_along, spanned

GROUPS = -2  # stands for their axis in a result, if it has one chunk


def gather_groups(step: Selecting, operand: Operand, groups: Groups) -> list[Array]:
    found = spanned(operand, groups)
    return [over_spans(step, outline_of(operand), found, step.dtype, step.kernel.outputs)]


def over_spans(
    step: Step, outline: Operand, found: Spanned, dtype: DType, outputs: int | None = None
) -> Any:
    """Unless the codes vary along one axis, all the groups are one span. Any `outputs` make a
    first axis."""
    arrays, axes, axis = found.arrays, found.axes, found.along
    cuts, walk = dict(in_one_block(arrays[0], axes)), partial(walk_span, step, outline, axes)
    lengths = found.lengths
    if axis is None:
        arrays, own, lengths = found.with_codes, GROUPS, (sum(lengths),)
        tasks = [partial(with_codes_last, partial(walk, range(*lengths)))]
    else:
        cuts[axis], own = found.members(axis), axis
        pairs = zip(found.spans, found.codes_in(axis, cuts[axis]), strict=True)
        tasks = [partial(walk, span.groups, codes) for span, codes in pairs]
    shown = kept_axes(arrays[0], axes)
    shown.insert(axes[0], own)
    result = over_lines(
        name_for("groups", walk, lengths, found.codes),
        lambda index: tasks[0 if axis is None else index[axis]],
        arrays,
        cuts,
        shown if outputs is None else [OUTPUTS, *shown],
        {own: lengths, OUTPUTS: (outputs or 1,)},
        dtype,
    )
    check_room(math.prod(map(max, result.chunks)) * dtype.itemsize)
    return result


def walk_span(
    step: Step, outline: Operand, axes: Index, span: range, codes: Array, *blocks: Any
) -> Any:
    codes = codes_along(axes, codes - np.int32(span.start), blocks[0].shape)
    return walk_block(step, outline, Groups(axes, Partition(codes, len(span))), *blocks)
