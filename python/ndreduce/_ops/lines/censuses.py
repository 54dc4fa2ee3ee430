"""The mode or the number of distinct values of a long slice, on all threads."""

import math

import numpy as np

from ... import _native
from ..._core.domains import Axes
from ..._core.dtypes import EXACT, FLOAT64, Array
from ..._core.line import LineKernel
from ..._core.operand import Operand
from ..groups.histograms import Binning, count_bins
from ..layout import arrange, each_slice, key_loader
from ..reduce.rows import extremes

SHARE = 4  # of a line's length: the most bins
MOST_BINS = 2**20
FARTHEST = EXACT // 2  # from zero, that float64 holds halves


def count_slices(kernel: LineKernel, operand: Operand, axes: tuple[int, ...], out: Array) -> int:
    """As select_into. Integers in a small range are counted by a histogram, with a bin for each."""
    if tallied := tally(operand, axes):
        (low, counts), (of_mode, _) = tallied, kernel.options
        distinct = np.count_nonzero(counts, -1)
        out[0] = np.where(distinct, low + counts.argmax(-1), 0) if of_mode else distinct
        return 0
    for one, results in each_slice(*arrange(operand.whole_arrays(), axes, out)):
        _native.count_by_piles(key_loader(kernel, operand, out.dtype), one, kernel, None, results)
    return 0


def tally(operand: Operand, axes: tuple[int, ...]) -> tuple[int, Array] | None:
    """The least integer, and the counts of all from there on, along a last axis. Or else None."""
    values = operand.values
    if values.dtype.kind not in "biu" or values.size == 0:
        return None
    low, high = map(int, extremes(values))  # hidden ones too, which is several times as quick
    most = min(math.prod(values.shape[axis] for axis in axes) // SHARE, MOST_BINS)
    if not -FARTHEST < low <= high < min(low + most, FARTHEST):
        return None
    edges = np.arange(low, high + 2, dtype=FLOAT64) - 0.5  # a value on an edge takes longer
    return low, count_bins(Binning(edges), operand, Axes(axes))[0]
