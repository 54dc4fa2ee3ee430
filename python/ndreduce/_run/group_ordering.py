"""Order statistics of groups. Those of one size, gathered, are the slices of an ordinary array."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._core.dtypes import Array, DType, nearest
from .._core.masks import all_of
from .._core.order import LineKernel
from .blocks import blocks
from .grouping import empty_results
from .groups import Groups, stretches
from .ordering import answer, answer_block
from .slices import Sliced, kept_axes, outermost_first

GATHERED = 2**20  # values at a time, unless one group of one series has more
MOST_PASSES = 8  # over all the values, for groups too large to gather


def answer_groups(question: LineKernel, sliced: Sliced, groups: Groups, dtype: DType) -> Array:
    """The result has a first axis for the answers."""
    (codes, size), axes = (groups.partition.codes, groups.partition.size), groups.axes
    (out,) = empty_results(sliced.values, axes, question.outputs * size, [dtype])
    out = out.reshape(question.outputs, size, *out.shape[1:])
    out[...] = nearest(np.nan, dtype)
    if out.size and codes.size:
        kept = kept_axes(sliced.values, axes)
        arrays = [array.transpose(*axes, *kept) for array in sliced.arrays()]
        places, starts, counts = groups.partition.members
        for count, chosen in batches(counts):
            if count > max(GATHERED, codes.size // MOST_PASSES):
                answer_in_place(question, arrays, codes == chosen[0], out[:, chosen[0]])
            else:
                rows = places[starts[chosen, None] + np.arange(count)]
                index = np.unravel_index(rows.reshape(-1), codes.shape)
                answer_gathered(
                    question, arrays, [i.reshape(rows.shape) for i in index], chosen, out
                )
    return np.moveaxis(out, 1, 1 + groups.place)


def batches(counts: Array) -> Iterator[tuple[int, Array]]:
    """A count, and some groups that have that many values."""
    for part in stretches(len(counts)):
        order = counts[part].argsort(kind="stable") + part.start
        for alike in np.split(order, np.flatnonzero(np.diff(counts[order])) + 1):
            if count := int(counts[alike[0]]):
                step = max(GATHERED // count, 1)
                yield from ((count, alike[i : i + step]) for i in range(0, len(alike), step))


def answer_in_place(question: LineKernel, arrays: list[Array], member: Array, out: Array) -> None:
    """The grouped axes come first. Any second array is a mask."""
    for series in np.ndindex(out.shape[1:]):
        values, *masks = (array[..., *series] for array in arrays)
        sliced = Sliced(values, all_of([member, *masks]))
        answer(question, sliced, tuple(range(member.ndim)), out[:, *series])


def answer_gathered(
    question: LineKernel, arrays: list[Array], index: list[Array], chosen: Array, out: Array
) -> None:
    """The index is along the grouped axes, which come first, and has a row for each group."""
    series = out[0, 0, ...]
    inner_first = outermost_first(series, range(series.ndim))[::-1]
    for block in blocks(series.shape, inner_first, max(GATHERED // index[0].size, 1)):
        part: Any = (..., *block)
        gathered = Sliced(*(array[part][*index] for array in arrays))
        out[part][:, chosen] = answer_block(question, gathered, (1,), out.dtype, None)
