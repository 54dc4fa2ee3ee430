"""Statistics of dates and durations, from those of their ticks. NaT is the least integer."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._core.dtypes import Array, DType
from .._core.masks import all_of
from .._core.order import AVERAGED, MEDIAN, LineKernel, Method, quantiles
from .._core.row import Dated, Statistic
from .._core.statistics import STATISTICS
from .describing import answers_along, describe_array
from .lazy import is_lazy
from .scanning import cumulative, evaluate_scan
from .slices import Sliced

TICKS: DType = np.dtype(np.int64)
NAT = np.iinfo(TICKS).min
LARGEST = 2.0**63 - 1024  # of the doubles that are ticks
MIDDLE = quantiles([0.5], Method(AVERAGED))  # which rounds as NumPy's median does


def takes(row: Statistic, dtype: DType) -> bool:
    return row.dated is not None and (row.dated is not Dated.TOTAL or dtype.kind == "m")


def ticks_of(dates: Array, mask: Array | None, skipna: bool) -> tuple[Array, Array | None]:
    """With `skipna`, the mask leaves out any NaT."""
    stored = TICKS.newbyteorder(dates.dtype.byteorder)
    ticks = dates.view(stored) if dates.ndim else dates.astype(stored)
    if skipna:
        (least,) = describe_array(("min",), ticks, None, None, False, False)
        if is_lazy(least) or least == NAT:
            mask = all_of([mask, (ticks != NAT)[...]])
    return ticks, mask


def dated(ticks: Any, missing: Any, dtype: DType) -> Any:
    ticks, dtype = np.where(missing, NAT, ticks), dtype.newbyteorder("=")
    return ticks.view(dtype) if ticks.ndim else ticks.astype(dtype)[()]  # Dask's view needs an axis


def in_common_unit(first: Array, second: Array) -> tuple[Array, Array]:
    """For comparing them. NumPy would wrap what the finer unit cannot hold; here it saturates."""
    if first.dtype.kind != second.dtype.kind:
        return first, second
    common, most = np.result_type(first.dtype, second.dtype), np.iinfo(TICKS).max

    def converted(dates: Array) -> Array:
        if dates.dtype == common:
            return dates
        reach = np.array(most).view(common).astype(dates.dtype).astype(TICKS)
        ticks = dates.astype(TICKS)
        beyond = abs(ticks) > reach  # which NaT, the least integer, is not
        result = np.where(beyond, 0, ticks).astype(dates.dtype).astype(common)
        return np.where(beyond, (np.sign(ticks) * most).astype(common), result)

    return converted(first), converted(second)


def describe_dates(
    names: tuple[str, ...],
    dates: Array,
    mask: Array | None,
    axis: Any,
    keepdims: bool,
    skipna: bool,
    ddof: float = 0,
    min_count: int = 0,
) -> Sequence[Any]:
    """As describe_array."""
    rows = [STATISTICS[name] for name in names]
    for row in rows:
        if not takes(row, dates.dtype):
            raise TypeError(f"values of {dates.dtype} have no {row.name}")
    ticks, mask = ticks_of(dates, mask, skipna)
    needed = tuple(sorted({"count", "min", *(name for row in rows for name in sources(row))}))
    results = describe_array(needed, ticks, mask, axis, keepdims, False, ddof)
    found = dict(zip(needed, results, strict=True))
    count, least = found["count"], found["min"]
    spoiled = least == NAT
    duration = np.dtype(dates.dtype.str.replace("M8", "m8"))

    def result_of(row: Statistic) -> Any:
        if row.dated is Dated.NUMBER:
            return np.where(spoiled, found["argmin"], found[row.name])[()] if row.locates else count
        missing = count < max(min_count, row.dated is not Dated.TOTAL)
        if row.question:
            question = MIDDLE if row.question is MEDIAN else row.question
            result = answers_along(question, Sliced(ticks, mask), axis, keepdims, TICKS)[0]
        elif row.averages and row.dated is Dated.POINT:
            result = exact_mean(found[row.name], found["sum"], count)
        elif row.averages:
            missing = missing | ~(found[row.name] <= LARGEST)
            result = truncated(np.rint(found[row.name]))
        else:
            result = found[row.name]
        missing = missing if row.dated is Dated.MEMBER else missing | spoiled
        return dated(result, missing, duration if row.dated is Dated.SPAN else dates.dtype)

    return [*map(result_of, rows)]


def sources(row: Statistic) -> tuple[str, ...]:
    """The statistics of the ticks that a row is made from."""
    if row.locates:
        return row.name, "argmin"  # which finds the first NaT
    if row.averages and row.dated is Dated.POINT:
        return row.name, "sum"
    return () if row.question else (row.name,)


def truncated(ticks: Any) -> Any:
    return np.fmin(np.fmax(ticks, -LARGEST), LARGEST).astype(TICKS)


def exact_mean(rough: Any, total: Any, count: Any) -> Any:
    """Rounded towards zero. The total may have wrapped; what a rough mean leaves of it has not."""
    near, count = truncated(rough), np.maximum(count, 1)
    more, rest = np.divmod(np.subtract(total, np.multiply(near, count)), count)
    below = np.add(near, more)
    return np.add(below, (below < 0) & (rest > 0))


def date_quantiles(
    question: LineKernel, dates: Array, mask: Array | None, axis: Any, keepdims: bool
) -> Array:
    """As evaluate_order. `axis` may be Groups."""
    ticks, mask = ticks_of(dates, mask, question.skipna)
    count, least = describe_array(("count", "min"), ticks, mask, axis, keepdims, False)
    found = answers_along(question, Sliced(ticks, mask), axis, keepdims, TICKS)
    return dated(found, (count == 0) | (least == NAT), dates.dtype)  # type: ignore[no-any-return]


def running_dates(
    row: Statistic, dates: Array, mask: Array | None, axis: int | None, skipna: bool
) -> Array:
    """The extreme so far."""
    ticks, mask = ticks_of(dates, mask, skipna)

    def running(row: Statistic) -> Array:
        return evaluate_scan(row.name, cumulative(row, TICKS, False), Sliced(ticks, mask), axis)

    least = running(STATISTICS["min"])  # which is the largest integer until the first value
    missing = (least == NAT) | (least == np.iinfo(TICKS).max)
    return dated(least if row.ufunc is np.minimum else running(row), missing, dates.dtype)  # type: ignore[no-any-return]
