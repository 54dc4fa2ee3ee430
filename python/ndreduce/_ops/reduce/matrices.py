"""The covariance or correlation of every pair of columns, from NumPy's matrix product.

Each column is centred once, but a pair's shared rows have their own means. The few pairs in which
that would cost digits are taken again by the reducer of co-moments.
"""

from typing import Any, NamedTuple

import numpy as np

from ..._core.dtypes import FLOAT32, FLOAT64, Array, inexact, native
from ..._core.operand import Operand
from ..._core.table.operation import Operation
from ..._core.table.statistics import COUNT, MAX, MEAN, MIN, STATISTICS, STD
from ..float_mode import in_default_mode
from .rows import may_be_wide, reduce_here

LEAST_SHARE = 1 / 32  # of a sum of squares, that must be left about the pair's own mean
TINY = 2.0**-80  # a sum of squares below this, in a column's own units, may have lost terms
MOST_PRODUCTS = 2**31  # in one call to BLAS, which Ctrl-C cannot stop


class Columns(NamedTuple):
    values: Array  # a column for each variable
    mask: Array | None
    skipna: bool
    min_count: int


class Comoments(NamedTuple):
    """At [i, j], of the rows that columns i and j share, about their means there."""

    shared: Array  # their number
    product: Array
    square: Array  # of column i
    exponent: Array  # for each column: its values are in units of 2**exponent
    doubtful: Array


@in_default_mode
def covariances(table: Columns, ddof: float) -> Array:
    with np.errstate(all="ignore"):
        sums = comoments(table, rough_squares=True)
        freedom = np.where(sums.shared > ddof, sums.shared - ddof, np.nan)
        matrix = sums.product / freedom
    matrix[sums.doubtful] = 0
    matrix = np.ldexp(matrix, np.add.outer(sums.exponent, sums.exponent))
    return finished(matrix, sums, table, "covariance", ddof)


@in_default_mode
def correlations(table: Columns) -> Array:
    with np.errstate(all="ignore"):
        sums = comoments(table, rough_squares=False)
        matrix = np.clip(sums.product / np.sqrt(sums.square * sums.square.T), -1, 1)
    np.fill_diagonal(matrix, np.where(np.isnan(matrix.diagonal()), np.nan, 1))
    return finished(matrix, sums, table, "correlation", 0)


def comoments(table: Columns, rough_squares: bool) -> Comoments:
    """Rough squares take half the time, and are enough to tell what is doubtful."""
    operation = Operation((COUNT, MEAN, STD, MIN, MAX), table.skipna, floating=FLOAT64)
    counts, mean, std, least, most = reduce_here(operation, Operand(table.values, table.mask), 0)
    spoiled = ~np.isfinite(std)
    varies = (least != most) & ~spoiled
    exponent = np.clip(np.frexp(np.where(varies, std, 0))[1], -1000, 1000)
    centred = distances(table.values, mean, np.ldexp(1.0, -exponent))
    centred[:, ~varies] = 0

    rows, columns = centred.shape
    has_gaps = bool((counts < rows).any())
    if has_gaps:
        count, total, product, square = sums_with_gaps(centred, table, rough_squares)
    else:
        count, product = np.full((columns, columns), float(rows)), inner(centred, centred)
        total, square = centred.sum(0)[:, None], product.diagonal()[:, None]
    central = square - total * total / count
    product = product - total * total.T / count
    product[spoiled] = product[:, spoiled] = np.nan
    doubtful = varies[:, None] & (count > 1) & ((central < LEAST_SHARE * square) | (square < TINY))
    if has_gaps:  # what spoils a column need not be in the shared rows
        doubtful |= spoiled[:, None] & (count > 0)
    return Comoments(count, product, central, exponent, doubtful | doubtful.T)


def inner(first: Array, second: Array) -> Array:
    """first.T @ second, a block of rows at a time."""
    step = max(MOST_PRODUCTS // max(first.shape[1] ** 2, 1), 64)
    total: Array = first[:step].T @ second[:step]
    for start in range(step, len(first), step):
        total += first[start : start + step].T @ second[start : start + step]
    return total


def distances(values: Array, centre: Array, scale: Array) -> Array:
    """Scaled first, so that none overflows."""
    low = values & 0x7FF if may_be_wide(values) else None  # float64 holds the other bits
    result: Array = np.multiply(values if low is None else values - low, scale, dtype=FLOAT64)
    result -= centre * scale
    if low is not None:
        result += low * scale
    return result


def sums_with_gaps(centred: Array, table: Columns, rough_squares: bool) -> tuple[Array, ...]:
    """The count, and the sums of the values, products and squares. It overwrites `centred`."""
    present: Any = table.values == table.values if table.skipna else True
    present = present if table.mask is None else present & table.mask
    np.copyto(centred, 0, where=~present)
    ones = present.astype(FLOAT64)
    narrow = present.astype(FLOAT32) if len(ones) <= 2**24 else ones  # in which counts are exact
    count, total, product = inner(narrow, narrow), inner(centred, ones), inner(centred, centred)
    ones = narrow if rough_squares else ones
    squares = np.square(centred, out=centred).astype(ones.dtype, copy=False)
    return count.astype(FLOAT64), total, product, inner(squares, ones)


def finished(matrix: Array, sums: Comoments, table: Columns, name: str, ddof: float) -> Array:
    """With the doubtful pairs taken again, a column's at a time."""
    values, mask, skipna, min_count = table
    dtype, short = native(values.dtype), sums.shared < min_count
    again = np.triu(sums.doubtful & ~short)
    for i in np.flatnonzero(again.any(1)):
        partners = np.flatnonzero(again[i])
        shared = None if mask is None else mask[:, partners] & mask[:, [i]]
        pairs = Operand(values[:, partners], shared, partner=values[:, [i]])
        (found,) = reduce_here(Operation((STATISTICS[name],), skipna, ddof), pairs, 0)
        matrix[i, partners] = matrix[partners, i] = found
    matrix[short] = np.nan
    return matrix.astype(inexact(dtype), copy=False)
