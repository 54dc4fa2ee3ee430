"""Long lines of integers in a small range are counted by a histogram, with a bin for each."""

import math

import numpy as np

from ..._core.domains import Axes
from ..._core.dtypes import EXACT, FLOAT64, Array
from ..._core.operand import Operand
from ..groups.histograms import Binning, count_bins
from ..reduce.rows import extremes

SHARE = 4  # of a line's length: the most bins
MOST_BINS = 2**20
FARTHEST = EXACT // 2  # from zero, that float64 holds halves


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
