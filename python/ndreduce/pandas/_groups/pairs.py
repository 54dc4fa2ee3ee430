"""Covariances and correlations in each group."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from ..._accessor.refusals import as_count
from ..._api.axes.matrices import correlation_matrix, covariance_matrix
from ..._api.groupby import GroupBy
from ..._core.domains import Partition
from ..._core.dtypes import FLOAT64, Array
from ..._core.faults import NoKernel
from ..._core.system import check_room
from ..._ops.arrays import stretches
from ..._ops.groups.members import each_group
from .._columns.gaps import gaps
from .._columns.results import assembled
from .._columns.selection import numbers
from .._columns.storage import Data
from .._pairs import correlates, covariates, is_ranked, variables
from .._version import IS_PANDAS_2
from .grouped import Grouped, product

# The pairs of values in an average group, from which a call for each group's matrix is quicker.
MANY_PAIRS = 2**15
AT_ONCE = 2**16  # pairs of values, from which a call takes the pairs of only one column


def cov(
    data: Data,
    grouped: Grouped,
    /,
    min_periods: int | None,
    ddof: float,
    other: Any = None,
    numeric_only: bool = False,
) -> Data:
    of_groups, least = partial(GroupBy.covariance, ddof=ddof), as_count("min_periods", min_periods)
    if ddof > 1 and (grouped.sizes() <= ddof).any():
        raise NoKernel("pandas has its own rule for a group of too few rows")
    if data.ndim == 1:
        return paired(of_groups, data, grouped, other, least)
    data = numbers(data, numeric_only)
    found = matrices(
        of_groups, partial(covariance_matrix, ddof=ddof), covariates(data, ddof), grouped, least
    )
    return stacked(found, data, grouped)


def corr(
    data: Data,
    grouped: Grouped,
    /,
    method: Any,
    min_periods: int | None,
    other: Any = None,
    numeric_only: bool = False,
) -> Data:
    least = as_count("min_periods", min_periods)
    if data.ndim == 1:
        return paired(GroupBy.correlation, data, grouped, other, least, method=method)
    data = numbers(data, numeric_only)
    values = correlates(data, method)
    if is_ranked(method) and not gaps(values).any():  # so each column is ranked only once
        values, method = grouped.groups.rankdata(np.asarray(values), axis=0), "pearson"
    of_groups, of_one = (
        partial(f, method=method) for f in (GroupBy.correlation, correlation_matrix)
    )
    return stacked(matrices(of_groups, of_one, values, grouped, least), data, grouped)


def paired(
    function: Callable[..., Array],
    data: Data,
    grouped: Grouped,
    other: Any,
    least: int,
    **options: Any,
) -> Data:
    if not isinstance(other, pd.Series):
        raise NoKernel("other is not a Series")
    if not (data.index.is_unique and other.index.is_unique):
        raise NoKernel("pandas pairs each of a repeated label's values with each")
    if not data.index.equals(other.index):
        if data.index.nlevels + other.index.nlevels > 2 or data.index.dtype != other.index.dtype:
            raise NoKernel("other has labels of another kind")
        other = other.reindex(data.index)
    x, y = (variables(each, **options) for each in (data, other))
    found = of_pairs(partial(function, **options), grouped.groups, x, y, least)
    result = grouped.with_keys(assembled([found], grouped.index, data), data)
    return result if IS_PANDAS_2 else result.__finalize__(data)


def of_pairs(
    function: Callable[..., Array], groups: GroupBy, x: Array, y: Array, least: int
) -> Array:
    result = function(groups, x, y, 0, skipna=True).astype(FLOAT64, copy=False)
    if least > 1:
        result[groups.sum(~(gaps(x) | gaps(y)), 0) < least] = np.nan
    return result


def matrices(
    of_groups: Callable[..., Array],
    of_one: Callable[..., Array],
    values: Array,
    grouped: Grouped,
    least: int,
) -> Array:
    """One for each group: a call for some columns, or for each group if the groups are large."""
    (rows, width), groups, size = values.shape, grouped.groups, len(grouped.index)
    check_room(size * width**2 * FLOAT64.itemsize)
    result = np.full((size, width, width), np.nan)
    if width > 2 and rows * width**2 > size * MANY_PAIRS:
        for group, members in enumerate(each_group(Partition(groups.codes, size))):
            if len(members):
                result[group] = of_one(rows_of(values, members), skipna=True, min_count=least)
        return result
    for part in stretches(width, AT_ONCE // (rows * width) + 1):
        x, y = values[:, part, None], values[:, None, part.start :]
        result[:, part, part.start :] = of_pairs(of_groups, groups, x, y, least)
    for i in range(width):
        result[:, i:, i] = result[:, i, i:]
    return result


def rows_of(values: Array, places: Array) -> Array:
    """In the layout of the values, which is several times as quick."""
    return values.T.take(places, 1).T if values.flags.f_contiguous else values.take(places, 0)


def stacked(matrices: Array, data: Data, grouped: Grouped) -> Data:
    """One below another."""
    if not (grouped.as_index and grouped.group_keys):
        index = data.columns.take(np.tile(np.arange(data.shape[1]), len(matrices)))
        if grouped.group_keys and numbers_its_groups():
            index = product(pd.RangeIndex(len(matrices)), data.columns)
    else:
        index = product(grouped.index, data.columns)
    return assembled([matrices.reshape(len(index), -1)], index, data).__finalize__(data)


@cache
def numbers_its_groups() -> bool:
    """In place of their keys, without `as_index`, as older versions of pandas do."""
    groups = pd.DataFrame({"key": 0, "x": [0, 1]}).groupby("key", as_index=False)
    return bool(groups.cov().index.nlevels > 1)
