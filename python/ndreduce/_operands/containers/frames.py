"""The numbers in pandas' objects, through its public interface alone."""

import sys
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

import numpy as np

from ..._core.dtypes import FLOAT64, NO_VALUE, Array, has_kernel, inexact, is_long
from ..._core.faults import NoKernel
from ..._ops.reduce.extremes import may_be_wide
from .arrow import arrow_column, arrow_values, has_numpy_twin, is_arrow
from .hosts import is_pandas

LONG = 2**15  # values in a column, from which a call for each costs less than a copy of them all


class NoNumbers(NoKernel, TypeError):
    """A column that no kernel takes. The message names it."""


def is_bare_dates(a: Any) -> bool:
    """Whether it is an Index or an array of pandas' that holds NumPy's dates or durations."""
    pandas = sys.modules.get("pandas")
    if pandas is None:
        return False
    bare = isinstance(a, pandas.Index | pandas.api.extensions.ExtensionArray)
    return bare and isinstance(a.dtype, np.dtype) and a.dtype.kind in "mM"


def is_bare_nullable(a: Any) -> bool:
    """Whether it is an Index or an array of pandas' that holds numbers, and may hold NA."""
    dtype = getattr(getattr(a, "dtype", None), "numpy_dtype", None)
    return isinstance(dtype, np.dtype) and has_kernel(dtype) and not is_pandas(a)


def is_encoded(a: Any) -> bool:
    """Whether it is a column of pandas' for which NumPy would need an object for each row."""
    pandas, dtype = sys.modules.get("pandas"), getattr(a, "dtype", None)
    if pandas is None or not isinstance(dtype, pandas.api.extensions.ExtensionDtype):
        return False
    kinds = pandas.CategoricalDtype, pandas.DatetimeTZDtype, pandas.PeriodDtype
    is_text = dtype.type is str and getattr(dtype, "storage", None) == "pyarrow"
    return hasattr(a, "factorize") and (is_text or isinstance(dtype, kinds))


def column_values(column: Any) -> Array:
    """Of a Series, an Index or an array: a view where pandas gives one, and masked if nullable.

    Dates with a time zone are in UTC.
    """
    declared = column.dtype
    dtype = numpy_dtype(declared, getattr(column, "name", None))
    if isinstance(declared, np.dtype):
        return np.asarray(getattr(column, "values", column))  # which is quicker for a Series
    if is_arrow(declared) and has_numpy_twin(declared):
        return arrow_values(column, dtype)
    if zone_of(declared) is not None:
        return np.asarray(column, dtype)
    values = column.to_numpy(dtype, na_value=np.zeros((), dtype)[()])
    mask = getattr(column, "array", column).isna()  # a Series would make another Series of it
    return np.ma.array(values, mask=np.asarray(mask))


def column_like(declared: Any, values: Array, missing: Array) -> Any:
    """The way back, for one column: an array of the same family as a dtype that is not NumPy's."""
    pandas = sys.modules["pandas"]
    zone = zone_of(declared) if values.dtype.kind == "M" else None
    if is_arrow(declared):
        return arrow_column(values, missing, zone)
    if zone_of(declared) is not None:
        if zone is None:  # such as a count of those dates
            return values
        dates = np.where(missing, np.array("NaT", values.dtype), values)
        return pandas.array(dates.view(np.int64), declared, copy=False)  # an index's is read-only
    kinds = {"b": pandas.arrays.BooleanArray, "f": pandas.arrays.FloatingArray}
    return kinds.get(values.dtype.kind, pandas.arrays.IntegerArray)(values, missing)


def zone_of(declared: Any) -> Any:
    return getattr(getattr(declared, "pyarrow_dtype", declared), "tz", None)


def as_scalar(value: Any) -> Any:
    """As pandas gives the one result of a reduction, which an option can make a Python number."""
    pandas: Any = sys.modules["pandas"]
    if not (
        getattr(pandas.options.future, "python_scalars", False) and isinstance(value, np.generic)
    ):
        return value
    return pandas.array(np.array([value]))[0] if value.dtype.kind in "mM" else value.item()


def numpy_dtype(declared: Any, label: Any) -> np.dtype[Any]:
    dtype = getattr(declared, "numpy_dtype", declared)  # nullable and Arrow dtypes have one
    dtype = dtype if zone_of(dtype) is None else dtype.base
    if isinstance(dtype, np.dtype) and (has_kernel(dtype) or dtype.kind in "mM"):
        return dtype
    raise no_numbers(declared, label)


def no_numbers(declared: Any, label: Any) -> NoNumbers:
    holder = "" if label is None else f", which column {label!r} holds"
    return NoNumbers(f"no kernel takes {declared}{holder}")


def blocks(frame: Any) -> Iterator[tuple[slice, Array]]:
    """Adjacent columns of one dtype: their places, and their values with a column for each."""
    dtypes, start = frame.dtypes, 0
    runs = [(dtype, len([*run])) for dtype, run in groupby(dtypes.tolist())]
    for declared, count in runs:
        part = frame if len(runs) == 1 else frame.iloc[:, start : start + count]
        for values in blocks_of_dtype(part, declared):
            yield slice(start, start := start + values.shape[1]), values


def blocks_of_dtype(frame: Any, declared: Any) -> Iterator[Array]:
    """The values of a frame that has only that dtype, from left to right.

    These are views, but for short columns that pandas keeps apart, and as in column_values.
    """
    dtype = numpy_dtype(declared, frame.columns[0])
    if isinstance(declared, np.dtype) and (len(frame) < LONG or lies_together(frame)):
        yield frame.to_numpy(dtype)
    elif frame.shape[1] > 1 and len(frame) < LONG and shares_a_block(declared):
        yield side_by_side([column_values(x) for _, x in frame.items()])
    else:
        yield from (column_values(column)[:, None] for _, column in frame.items())


def shares_a_block(declared: Any) -> bool:
    """Whether columns of this dtype can be taken together.

    pandas chooses the dtype of a nullable column's result by that column's own values, unless they
    are doubles.
    """
    return isinstance(declared, np.dtype) or getattr(declared, "numpy_dtype", bool) == FLOAT64


def side_by_side(columns: list[Any]) -> Array:
    """numpy.ma's own way is several times as slow."""
    values, masks = ([*map(part, columns)] for part in (np.asarray, np.ma.getmaskarray))
    return np.ma.array(np.array(values).T, mask=np.array(masks).T)


def lies_together(frame: Any) -> bool:
    return np.may_share_memory(frame.iloc[:1].to_numpy(), frame.iloc[:, 0].to_numpy())


def frame_values(frame: Any) -> Array:
    """All the columns in the dtype to which they promote: a view if they lie together."""
    dtypes = {*frame.dtypes.tolist()}
    if dtypes and all(isinstance(x, np.dtype) and has_kernel(x) for x in dtypes):
        return np.asarray(frame.to_numpy(np.result_type(*dtypes)))  # however they alternate
    parts = [values for _, values in blocks(frame)]
    if len(parts) < 2:
        return parts[0] if parts else np.empty(frame.shape)
    for label, declared in frame.dtypes.items():
        kinds = {numpy_dtype(declared, label).kind, parts[0].dtype.kind}
        if len(kinds) > 1 and kinds & {"m", "M"}:
            raise NoNumbers(f"column {label!r} holds {declared}, and the first {parts[0].dtype}")
    join: Any = np.ma.concatenate if any(map(np.ma.isMaskedArray, parts)) else np.concatenate
    return join([part.T for part in parts]).T  # type: ignore[no-any-return]


def numbers_of(host: Any, insists: bool) -> Array:
    """Of a Series or a DataFrame, with NaN for NA. It refuses a time zone, which would be lost."""
    try:
        values = with_nan(column_values(host) if host.ndim == 1 else frame_values(host))
    except NoNumbers:
        if insists and has_kernel((converted := np.asarray(host)).dtype):  # as for categories
            return converted
        raise
    if values.dtype.kind == "M":
        for label, declared in [(host.name, host.dtype)] if host.ndim == 1 else host.dtypes.items():
            if zone_of(declared) is not None:
                raise no_numbers(declared, label)
    return values


def with_nan(values: Array) -> Array:
    """For the masked ones. Integers that would be rounded as floats keep their mask instead."""
    if not np.ma.is_masked(values):
        return np.asarray(values)
    if is_long(values.dtype) and may_be_wide(np.ma.filled(values, 0)):
        return values
    if values.dtype.kind in "mM":
        return np.ma.filled(values, np.array("NaT", values.dtype).flat[0])
    return np.ma.filled(values.astype(inexact(values.dtype), copy=False), np.nan)


def goes_by_columns(a: Any, axis: Any, options: dict[str, Any]) -> bool:
    """Whether a reduction of a DataFrame can take its blocks one by one, and so spare a copy."""
    if not (is_pandas(a) and a.ndim == 2 and type(axis) is int and axis == 0 and len(a) >= LONG):
        return False
    shaped = (options.get(name, NO_VALUE) for name in ("out", "where", "mean", "weights"))
    return a.size > 0 and all(value is None or value is NO_VALUE for value in shaped)


def down_columns(call: Callable[[Array], Array], frame: Any) -> Array:
    """As call(numbers_of(frame)), whose result has the columns last."""
    parts = [with_nan(values) for _, values in blocks(frame)]
    if any(part.dtype.kind in "mM" or np.ma.isMaskedArray(part) for part in parts):
        return call(numbers_of(frame, False))
    common = np.result_type(*{part.dtype for part in parts})
    return np.concatenate([call(part.astype(common, copy=False)) for part in parts], axis=-1)
