"""Covariances and correlations of whole columns."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .._accessor.refusals import as_count, has_infinity
from .._accessor.stand_in import Method
from .._api.axes.matrices import correlation_matrix, covariance_matrix
from .._api.axes.pairs import correlation, covariance
from .._core.dtypes import FLOAT64, Array
from .._core.faults import NoKernel
from .._operands.containers.frames import as_scalar
from .._operands.containers.mixed_frames import from_least
from ._columns import (
    Data,
    assembled,
    axis_number,
    doubles,
    finite,
    flat,
    gaps,
    has_gaps,
    numbers,
    typed,
    whole,
)
from ._precedents import of_corrwith


def paired(
    function: Callable[..., Any], data: Data, other: Any, axis: int, min_periods: int | None
) -> Array:
    """Of each slice along the axis with a Series, in the labels that they share."""
    if not isinstance(other, pd.Series):
        raise NoKernel("other is not a Series")
    if not data.axes[axis].equals(other.index):
        data, other = data.align(other, join="inner", axis=axis)
    x, y = (doubles(whole(each).values) for each in (data if axis else from_least(data), other))
    y = y.T if axis else y
    result: Array = function(x, y, axis, skipna=True)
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


def series_corr(data: Data, /, other: Any, min_periods: int | None) -> Any:
    return only_result(paired(correlation, data, other, 0, min_periods), min_periods)


def corrwith(
    data: Data,
    /,
    other: Any,
    axis: Any,
    drop: bool,
    numeric_only: bool,
    min_periods: int | None = None,
) -> Any:
    """As in pandas, `drop` matters only with a DataFrame, and `min_periods` only with a Series."""
    data, axis = numbers(data, numeric_only), axis_number(data, axis)
    if isinstance(other, pd.DataFrame):
        other = numbers(other, numeric_only)
        shared = corrwith_frame(data, other, axis)
        return shared if drop else with_unshared(shared, data.axes[1 - axis], other.axes[1 - axis])
    result = paired(correlation, data, other, axis, min_periods)
    return pd.Series(result, data.axes[1 - axis].view(), FLOAT64, copy=False).__finalize__(data)


def corrwith_frame(data: Data, other: Data, axis: int) -> Data:
    """In the labels that they share."""
    data, other = data.align(other, join="inner")
    x, y = (doubles(whole(each if axis else from_least(each)).values) for each in (data, other))
    model = of_corrwith((*dict.fromkeys(zip(data.dtypes, other.dtypes, strict=True)),), axis)
    result = correlation(x, y, axis, skipna=True)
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
    return square(covariance_matrix(values, ddof=ddof, skipna=True, min_count=least), data)


def covariates(data: Data, ddof: float) -> Array:
    values = doubles(whole(from_least(data)).values)
    if has_infinity(values) or (ddof != 1 and has_gaps(values)):
        raise NoKernel("in pandas, what an infinity or ddof does depends on whether there are gaps")
    return values


def frame_corr(data: Data, /, min_periods: int | None, numeric_only: bool) -> Data:
    data, least = numbers(data, numeric_only), as_count("min_periods", min_periods)
    values = finite(whole(from_least(data)).values)
    return square(correlation_matrix(values, skipna=True, min_count=least), data)


def square(matrix: Array, data: Data) -> Data:
    return assembled([matrix], data.columns, data).__finalize__(data)


SERIES_PAIRS = {"cov": Method(series_cov), "corr": Method(series_corr)}
FRAME_PAIRS = {"cov": Method(frame_cov), "corr": Method(frame_corr), "corrwith": Method(corrwith)}
