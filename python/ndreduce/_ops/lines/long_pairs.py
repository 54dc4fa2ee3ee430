"""Spearman's correlation of one long slice, on all threads: Pearson's, of ranks from piles."""

from typing import Any

import numpy as np

from ... import _native
from ..._core.dtypes import FLOAT64, Array
from ..._core.line import LineKernel, ranks
from ..._core.masks import all_of
from ..._core.operand import Operand
from ..._core.table.operation import Operation
from ..._core.table.statistics import CORRELATIONS
from ..layout import arrange, each_slice
from ..loading import key_loader
from ..reduce.rows import reduce_here


def correlate_slices(kernel: LineKernel, pairs: Operand, axes: tuple[int, ...], out: Array) -> int:
    """As select_into."""
    for one, results in each_slice(*arrange(pairs.whole_arrays(), axes, out)):
        results[:] = correlate_ranks(pairs.with_arrays(one), kernel.skipna)
    return 0


def correlate_ranks(pairs: Operand, skipna: bool) -> Any:
    """The arrays have one shape, with a first axis of length 1."""
    floats = [each for each in pairs.variables if each.dtype.kind == "f"] if skipna else []
    mask = all_of([pairs.mask, *(each == each for each in floats)])
    kernel, found = ranks()._replace(skipna=skipna), np.empty((2, pairs.values.size))
    for variable, out in zip(pairs.variables, found, strict=True):
        one = Operand(variable, mask)
        program = key_loader(kernel, one, FLOAT64)
        _native.place_by_piles(program, one.arrays(), kernel, None, out)
    pearson = Operation((CORRELATIONS["pearson"],), skipna=True)
    return reduce_here(pearson, Operand(found[0], partner=found[1]))[0]
