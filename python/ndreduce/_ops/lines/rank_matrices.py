"""Spearman's correlation of every pair of columns, from ranks that are found once for each."""

import numpy as np

from ..._core.dtypes import Array
from ..._core.line import SPEARMAN_OF_RANKS
from ..._core.operand import Operand
from ..float_mode import in_default_mode
from ..reduce.matrices import Columns, from_product, partners_among
from .axes import select_into


@in_default_mode
def rank_correlations(ranks: Columns) -> Array:
    """Each column has its own mean ranks, with NaN wherever its values are NaN or masked.

    Pearson's matrix of those is right for the pairs whose gaps are in the same rows, and it has
    NaN in the right places. The other pairs are ranked anew, a column's at a time.
    """
    matrix, patterns = from_product(ranks), patterns_of_gaps(ranks.values)
    again = np.not_equal.outer(patterns, patterns) & ~np.isnan(matrix)
    lines = np.ascontiguousarray(ranks.values.T) if again.any() else ranks.values.T
    for i, partners in partners_among(again):
        found = np.empty((1, len(partners)))
        select_into(SPEARMAN_OF_RANKS, Operand(lines[partners], partner=lines[i]), (1,), found)
        matrix[i, partners] = matrix[partners, i] = found[0]
    return matrix


def patterns_of_gaps(ranks: Array) -> list[int]:
    """A number for each column, which it shares with those that have NaN in the same rows."""
    numbers: dict[bytes, int] = {}
    return [numbers.setdefault(gaps.tobytes(), len(numbers)) for gaps in np.isnan(ranks).T]
