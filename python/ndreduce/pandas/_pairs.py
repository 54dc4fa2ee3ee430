"""Covariances and correlations of whole columns."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .._accessor.refusals import as_count, has_infinity, require_among
from .._accessor.stand_in import Method
from .._api.axes.matrices import correlation_matrix
from .._api.axes.pairs import correlation, covariance
from .._core.dtypes import FLOAT64, Array, is_long
from .._core.faults import NoKernel
from .._core.table.statistics import CORRELATIONS
from .._operands.containers.frames import as_scalar
from .._operands.containers.mixed_frames import from_least, from_order
from .._ops.reduce.matrices import Columns, correlations, covariances
from ._columns.blocks import may_round, whole
from ._columns.gaps import finite, gaps, has_gaps
from ._columns.results import assembled, flat, typed
from ._columns.selection import axis_number, numbers
from ._columns.storage import Data
from ._statistics.precedents import of_corrwith


def is_ranked(method: Any) -> bool:
    require_among(CORRELATIONS, method=method)
    return CORRELATIONS[method].line is not None


def variables(data: Data, axis: int = 0, method: Any = "pearson") -> Array:
    """The columns, for float64 results. Wide integers keep their spread, or else their order."""
    ranked = is_ranked(method)
    if axis == 0 and may_round(data):
        data = from_order(data) if ranked else from_least(data)
    block = whole(data)
    return block.masked() if ranked and is_long(block.numbers.dtype) else block.doubles()


def correlates(data: Data, method: Any) -> Array:
    """For a matrix. An infinity is a gap to pandas' own, but it has a rank like any other value."""
    values = variables(data, 0, method)
    return values if is_ranked(method) else finite(values)


def paired(
    function: Callable[..., Any],
    data: Data,
    other: Any,
    axis: int,
    min_periods: int | None,
    **options: Any,
) -> Array:
    """Of each slice along the axis with a Series, in the labels that they share.

    The options are the function's, which for a correlation are its method.
    """
    if not isinstance(other, pd.Series):
        raise NoKernel("other is not a Series")
    if not data.axes[axis].equals(other.index):
        data, other = data.align(other, join="inner", axis=axis)
    x, y = variables(data, axis, **options), variables(other, **options)
    y = y.T if axis else y
    result: Array = function(x, y, axis, skipna=True, **options)
    if min_periods:
        result[np.count_nonzero(~(gaps(x) | gaps(y)), axis) < min_periods] = np.nan
    return result


def only_result(results: Array, min_periods: int | None) -> Any:
    """With too few pairs, pandas gives Python's NaN."""
    return np.nan if min_periods and np.isnan(results[0]) else as_scalar(results[0])


def series_cov(data: Data, /, other: Any, min_periods: int | None, ddof: float) -> Any:
    return only_result(
        paired(partial(covariance, ddof=ddof), data, other, 0, min_periods), min_periods
    )


def series_corr(data: Data, /, other: Any, method: Any, min_periods: int | None) -> Any:
    return only_result(paired(correlation, data, other, 0, min_periods, method=method), min_periods)


def corrwith(
    data: Data,
    /,
    other: Any,
    axis: Any,
    drop: bool,
    method: Any,
    numeric_only: bool,
    min_periods: int | None = None,
) -> Any:
    """As in pandas, `drop` matters only with a DataFrame, and `min_periods` only with a Series."""
    data, axis = numbers(data, numeric_only), axis_number(data, axis)
    if isinstance(other, pd.DataFrame):
        other = numbers(other, numeric_only)
        shared = corrwith_frame(data, other, axis, method)
        return shared if drop else with_unshared(shared, data.axes[1 - axis], other.axes[1 - axis])
    result = paired(correlation, data, other, axis, min_periods, method=method)
    return pd.Series(result, data.axes[1 - axis].view(), FLOAT64, copy=False).__finalize__(data)


def corrwith_frame(data: Data, other: Data, axis: int, method: Any) -> Data:
    """In the labels that they share."""
    data, other = data.align(other, join="inner")
    x, y = (variables(each, axis, method) for each in (data, other))
    result = correlation(x, y, axis, method=method, skipna=True)
    if is_ranked(method):
        return pd.Series(result, data.axes[1 - axis].view(), copy=False)
    model = of_corrwith((*dict.fromkeys(zip(data.dtypes, other.dtypes, strict=True)),), axis)
    if np.isnan(result).any() and has_infinity(y):
        raise NoKernel("pandas takes an infinity in other for a gap")
    (part,) = typed(result[:, None], model.dtype)
    series = pd.Series(flat(part), data.axes[1 - axis].view(), copy=False)
    return model.finished(series.__finalize__(data), other)


def with_unshared(result: Data, labels: Any, others: Any) -> Data:
    """NaN for the labels that only one frame has, after the rest."""
    unshared = labels.union(others).difference(result.index)
    return pd.concat([result, pd.Series(np.nan, unshared)]) if len(unshared) else result


def frame_cov(data: Data, /, min_periods: int | None, ddof: float, numeric_only: bool) -> Data:
    data, least = numbers(data, numeric_only), as_count("min_periods", min_periods)
    values = covariates(data, ddof)
    return square(covariances(table_of(values, least), float(ddof)), data)


def covariates(data: Data, ddof: float) -> Array:
    values = variables(data)
    if has_infinity(values) or (ddof != 1 and has_gaps(values)):
        raise NoKernel("in pandas, what an infinity or ddof does depends on whether there are gaps")
    return values


def frame_corr(data: Data, /, method: Any, min_periods: int | None, numeric_only: bool) -> Data:
    data, least = numbers(data, numeric_only), as_count("min_periods", min_periods)
    values = correlates(data, method)
    if is_ranked(method):
        return square(correlation_matrix(values, method=method, skipna=True, min_count=least), data)
    return square(correlations(table_of(values, least)), data)


def table_of(values: Array, least: int) -> Columns:
    return Columns(values, mask=None, skipna=True, min_count=least)


def square(matrix: Array, data: Data) -> Data:
    return assembled([matrix], data.columns, data).__finalize__(data)


SERIES_PAIRS = {"cov": Method(series_cov), "corr": Method(series_corr)}
FRAME_PAIRS = {"cov": Method(frame_cov), "corr": Method(frame_corr), "corrwith": Method(corrwith)}
