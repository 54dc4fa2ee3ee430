"""The covariance or correlation of every pair of columns, from NumPy's matrix product.

Each column is centred once, but a pair's shared rows have their own means. The few pairs in which
that would cost digits are taken again by the reducer of co-moments. That takes all the pairs of a
table that is small or narrow.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..._core.dtypes import FLOAT32, FLOAT64, Array, inexact, native
from ..._core.operand import Operand
from ..._core.originals import NUMPY
from ..._core.table.operation import Operation
from ..._core.table.row import Statistic
from ..._core.table.statistics import COUNT, MAX, MEAN, MIN, STD, rows_of
from ..arrays import stretches
from ..float_mode import in_default_mode
from ..prepared import prepared
from .extremes import extremes, may_be_wide
from .rows import reduce_here

COVARIANCE, CORRELATION, PAIRS = rows_of(("covariance", "correlation", "pairs"))

LEAST_SHARE = 1 / 32  # of a sum of squares, that must be left about the pair's own mean
TINY = 2.0**-80  # a sum of squares below this, in a column's own units, may have lost terms
# Without gaps, columns need only be centred if their spreads are within this factor of 1, and
# above this share of their means, whose rounding then changes no digit.
SPREAD_RANGE, LEAST_SPREAD = 2.0**200, 2.0**-24
AT_ONCE = 2**15  # correlations, whose temporaries then stay in the cache
STRETCH_PRODUCTS = 2**18  # which BLAS does on one thread
FEWEST_ROWS, MANY_ROWS = 2**8, 2**14  # a stretch that would have too few rows has many instead
MOST_PRODUCTS = 2**31  # in one call to BLAS, which Ctrl-C cannot stop
# In the time that the reducer takes for one pair of values: what it needs for each pair of columns,
# and what the way through the matrix product needs for each call and for each value.
PAIR_COST, CALL_COST, VALUE_COST = 30, 2**14, 2
GAPS_COST = 6  # with gaps, the way through the product takes so many times as long


class Columns(NamedTuple):
    values: Array  # a column for each variable
    mask: Array | None
    skipna: bool
    min_count: int


class Comoments(NamedTuple):
    """At [i, j], of the rows that columns i and j share, about their means there."""

    shared: Any  # their number, or one number for all
    product: Array
    square: Array  # of column i
    exponent: Array | None = None  # for each column: its values are in units of 2**exponent
    doubtful: Array | None = None


@in_default_mode
def covariances(table: Columns, ddof: float) -> Array:
    if suits_reducer(table):
        return pair_by_pair(table, COVARIANCE, ddof)
    with np.errstate(all="ignore"):
        shared, matrix, _, exponent, doubtful = sums = comoments(table, rough_squares=True)
        matrix /= np.where(shared > ddof, shared - ddof, np.nan)
    if doubtful is not None:
        matrix[doubtful] = 0
    if exponent is not None:
        matrix = np.ldexp(matrix, np.add.outer(exponent, exponent), out=matrix)
    return finished(matrix, sums, table, COVARIANCE, ddof)


@in_default_mode
def correlations(table: Columns) -> Array:
    return pair_by_pair(table, CORRELATION, 0) if suits_reducer(table) else from_product(table)


def from_product(table: Columns) -> Array:
    """The correlations. For ranks, all the sums are then exact."""
    with np.errstate(all="ignore"):
        _, matrix, square, *_ = sums = comoments(table, rough_squares=False)
        for rows in stretches(len(matrix), AT_ONCE // max(len(matrix), 1) + 1):
            other = square.T if square.shape[1] == 1 else square.T[rows]
            block = square[rows] * other
            np.divide(matrix[rows], np.sqrt(block, out=block), out=block)
            np.maximum(np.minimum(block, 1, out=block), -1, out=matrix[rows])  # clip is slow at NaN
    matrix.flat[:: len(matrix) + 1] = matrix.diagonal() * 0 + 1  # which keeps a NaN
    return finished(matrix, sums, table, CORRELATION, 0)


def suits_reducer(table: Columns) -> bool:
    values, mask, skipna, _ = table
    own = values.shape[1] ** 2 * (len(values) + PAIR_COST)
    other = CALL_COST + VALUE_COST * values.size
    if not values.size or own > GAPS_COST * other:
        return False
    return own <= other or mask is not None or (skipna and math.isnan(extremes(values)[0]))


@np.errstate(invalid="ignore")
def pair_by_pair(table: Columns, row: Statistic, ddof: float) -> Array:
    values, mask, skipna, min_count = table
    shared = None if mask is None else mask[:, :, None] & mask[:, None]
    rows = (row, PAIRS) if min_count > 1 else (row,)
    matrix, *counts = of_all_pairs(Operation(rows, skipna, ddof), values, shared)
    if counts:
        matrix[counts[0] < min_count] = np.nan
    return np.minimum(matrix, matrix.T)  # their last bits may differ


@prepared
def of_all_pairs(operation: Operation, values: Array, mask: Array | None) -> Sequence[Array]:
    first = np.broadcast_to(values[:, :, None], (*values.shape, values.shape[1]))
    pairs = Operand(first, mask, partner=values[:, None], wide=may_be_wide(values))
    return reduce_here(operation, pairs, 0)


@prepared
def summary(values: Array, mask: Array | None, skipna: bool) -> Sequence[Array]:
    operation = Operation((COUNT, MEAN, STD, MIN, MAX), skipna, floating=FLOAT64)
    return reduce_here(operation, Operand(values, mask), 0)


def comoments(table: Columns, rough_squares: bool) -> Comoments:
    """Rough squares take half the time, and are enough to tell what is doubtful."""
    counts, mean, std, least, most = summary(*table[:3])
    rows, differs = len(table.values), least != most
    has_gaps = NUMPY.count_nonzero(counts < rows)
    awkward = differs & ((std < abs(mean) * LEAST_SPREAD + 1 / SPREAD_RANGE) | (std > SPREAD_RANGE))
    if not (has_gaps or NUMPY.count_nonzero(awkward) or may_be_wide(table.values)):
        centred = np.subtract(table.values, mean, dtype=FLOAT64)
        product = inner(centred, centred)
        return Comoments(rows, product, product.diagonal()[:, None].copy())

    spoiled = ~np.isfinite(std)
    varies = differs & ~spoiled
    exponent = np.frexp(np.where(varies, std, 0))[1].clip(-1000, 1000)
    scale = np.ldexp(1.0, -exponent)
    sums: list[Any] = [0, 0, 0, 0]
    for part in stretches_of(table):
        centred = distances(part.values, mean, scale)
        centred[:, ~varies] = 0
        own = sums_with_gaps(centred, part, rough_squares) if has_gaps else plain_sums(centred)
        sums = [*map(np.add, sums, own)]
    count, total, product, square = sums
    central = square - total * total / count
    doubtful = varies[:, None] & (count > 1) & ((central < LEAST_SHARE * square) | (square < TINY))
    product -= total * total.T / count
    product[spoiled] = product[:, spoiled] = np.nan
    if has_gaps:  # what spoils a column need not be in the shared rows
        doubtful |= spoiled[:, None] & (count > 0)
    return Comoments(
        count, product, central, exponent, doubtful | doubtful.T if doubtful.any() else None
    )


def stretches_of(table: Columns) -> Iterator[Columns]:
    """Of a few columns, as many rows as stay in the cache, and as BLAS gives to one thread."""
    values, mask = table[:2]
    step = STRETCH_PRODUCTS // max(values.shape[1], 1) ** 2
    step = step if step >= FEWEST_ROWS else MANY_ROWS
    for rows in stretches(max(len(values), 1), step):
        yield table._replace(values=values[rows], mask=None if mask is None else mask[rows])


def plain_sums(centred: Array) -> tuple[Any, ...]:
    product = inner(centred, centred)
    return len(centred), centred.sum(0)[:, None], product, product.diagonal()[:, None]


def inner(first: Array, second: Array) -> Array:
    """first.T @ second, a block of rows at a time."""
    step = max(MOST_PRODUCTS // max(first.shape[1] ** 2, 1), 64)
    total: Array = np.dot(first[:step].T, second[:step])
    for start in range(step, len(first), step):
        total += np.dot(first[start : start + step].T, second[start : start + step])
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


def finished(matrix: Array, sums: Comoments, table: Columns, row: Statistic, ddof: float) -> Array:
    """With the doubtful pairs taken again, a column's at a time."""
    values, mask, skipna, min_count = table
    again = (
        () if sums.doubtful is None else partners_among(sums.doubtful & (sums.shared >= min_count))
    )
    for i, partners in again:
        shared = None if mask is None else mask[:, partners] & mask[:, [i]]
        pairs = Operand(values[:, partners], shared, partner=values[:, [i]])
        (found,) = reduce_here(Operation((row,), skipna, ddof), pairs, 0)
        matrix[i, partners] = matrix[partners, i] = found
    if min_count:
        np.copyto(matrix, np.nan, where=sums.shared < min_count)
    return matrix.astype(inexact(native(values.dtype)), copy=False)


def partners_among(pairs: Array) -> Iterator[tuple[int, Array]]:
    """Each column, and the others with which it makes some of the pairs. No pair comes twice."""
    upper = np.triu(pairs)
    return ((int(i), np.flatnonzero(upper[i])) for i in np.flatnonzero(upper.any(1)))
