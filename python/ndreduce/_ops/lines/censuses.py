"""The mode or the number of distinct values of a long slice, on all threads."""

import math

import numpy as np

from ... import _native
from ..._core.domains import Axes
from ..._core.dtypes import EXACT, FLOAT64, Array
from ..._core.line import LineKernel
from ..._core.operand import Operand
from ..groups.histograms import Binning, count_bins
from ..layout import arrange, each_slice
from ..loading import key_loader
from ..reduce.extremes import extremes

LONGEST_UNTALLIED = 2**15  # values in a slice
SHARE = 4  # of a line's length: the most bins
MOST_BINS = 2**20  # of all the lines together
FARTHEST = EXACT // 2  # from zero, that float64 holds halves


def tally_slices(kernel: LineKernel, operand: Operand, axes: tuple[int, ...], out: Array) -> bool:
    """Counts integers in a small range by a histogram, with a bin for each. Whether they are so."""
    if tallied := tally(operand, axes):
        (low, counts), (of_mode, _) = tallied, kernel.options
        distinct = np.count_nonzero(counts, -1)
        out[0] = np.where(distinct, low + counts.argmax(-1), 0) if of_mode else distinct
    return bool(tallied)


def count_slices(kernel: LineKernel, operand: Operand, axes: tuple[int, ...], out: Array) -> int:
    """As select_into, for any values."""
    program = key_loader(kernel, operand, out.dtype)
    for one, results in each_slice(*arrange(operand.whole_arrays(), axes, out)):
        _native.count_by_piles(program, one, kernel, None, results)
    return 0


def tally(operand: Operand, axes: tuple[int, ...]) -> tuple[int, Array] | None:
    """The least integer, and the counts of all from there on, along a last axis. Or else None."""
    values = operand.values
    if values.dtype.kind not in "biu" or values.size == 0:
        return None
    low, high = map(int, extremes(values))  # hidden ones too, which is several times as quick
    length = math.prod(values.shape[axis] for axis in axes)
    most = min(length // SHARE, MOST_BINS * length // values.size)
    if not -FARTHEST < low <= high < min(low + most, FARTHEST):
        return None
    edges = np.arange(low, high + 2, dtype=FLOAT64) - 0.5  # a value on an edge takes longer
    return low, count_bins(Binning(edges), operand, Axes(axes))[0]
