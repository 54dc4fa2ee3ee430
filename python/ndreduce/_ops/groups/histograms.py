"""The count or the weight in each bin, which come last in the result."""

import math
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from ... import _native
from ..._core.domains import Axes
from ..._core.dtypes import EXACT, FLOAT64, Array, DType
from ..._core.operand import Operand
from ..arrays import moved
from ..layout import aligned, arrange
from ..loading import loader
from ..reduce.extremes import extremes
from .reducers import empty_results

COUNTS, BYTES = np.dtype(np.int64), np.dtype(np.uint8)


class Binning(NamedTuple):
    """The step that makes a histogram."""

    edges: Array  # contiguous float64
    partner_edges: Array | None = None  # with these, the bins are pairs, in row-major order

    @property
    def size(self) -> int:
        return math.prod(len(edges) - 1 for edges in self if edges is not None)

    def dtype(self, weights: Array | None) -> DType:
        """That of the totals. In two dimensions NumPy adds any weights as floats."""
        whole = weights is None or (weights.dtype.kind in "iu" and self.partner_edges is None)
        return COUNTS if whole else FLOAT64


def count_bins(step: Binning, operand: Operand, domain: Axes) -> list[Array]:
    """Totals of integers are exact, and wrap as NumPy's do."""
    weights, add = operand.weights, partial(add_up, aligned(step), domain.axis)
    if weights is None or step.dtype(weights) == FLOAT64:
        return [add(operand)]
    if not weights.size or all(abs(int(end)) * weights.size <= EXACT for end in extremes(weights)):
        return [add(operand).astype(COUNTS)]
    # The kernel adds doubles, which hold the total of so many bits of every weight.
    bits, weights = 53 - weights.size.bit_length(), weights.astype(COUNTS, copy=False)
    totals = (
        add(operand._replace(weights=weights >> low & 2**bits - 1)).astype(COUNTS) << low
        for low in range(0, 64, bits)
    )
    return [reduce(np.add, totals)]


def add_up(step: Binning, axes: tuple[int, ...], operand: Operand) -> Array:
    dtype = COUNTS if operand.weights is None else FLOAT64
    (out,) = empty_results(operand.values, axes, step.size, [dtype])
    if operand.values.size:
        program = loader(operand, BYTES if operand.values.dtype == BYTES else FLOAT64)
        arrays, view = arrange(operand.whole_arrays(), axes, out)
        _native.count_bins(program, arrays, view.ndim - 1, step.edges, view, step.partner_edges)
    else:
        out[...] = 0
    return moved(out, 0, -1)
