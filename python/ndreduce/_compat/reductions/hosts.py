"""The reductions that NumPy hands to a method of pandas or xarray, which skips NaN and labels.

The accessors are a layer above, and need an import. That of pandas shares `joined`.
"""

import sys
from typing import Any

import numpy as np

from ..._core.domains import Axes
from ..._core.dtypes import Array, DType, has_kernel
from ..._core.faults import NoKernel
from ..._core.lazy import holds_lazy
from ..._core.table.operation import Operation
from ..._core.table.row import Derived, Statistic
from ..._operands import arguments
from ..._operands.containers import frames
from ..._operands.containers.adapter import adapt
from ..._operands.containers.arrays import as_bare
from ..._operands.containers.arrow import is_arrow
from ..._operands.containers.hosts import is_pandas, is_xarray, with_true_attrs
from ..._operands.containers.tensors import is_bfloat16
from ..._operands.pipeline import evaluate
from ..arguments import is_given, require_statistic, row_of
from ..fallback import has_own_method


def joined(parts: list[Any], index: Any) -> Any:
    """Some arrays in one Series, of the dtype that pandas finds for them all."""
    pandas: Any = sys.modules["pandas"]
    if len(parts) > 1 and all(type(x) is np.ndarray and x.dtype.kind in "iuf" for x in parts):
        parts = [np.concatenate(parts)]  # which is several times as quick
    if len(parts) == 1:
        return pandas.Series(parts[0], index.view(), copy=False)
    return pandas.concat([pandas.Series(part, copy=False) for part in parts]).set_axis(index)


def keeps_labels(function: str, a: Any, options: dict[str, Any]) -> bool:
    if type(a) is np.ndarray:
        return False
    if is_pandas(a) or frames.is_bare_dates(a):
        return hasattr(type(a), function) or isinstance(row_of(function)[0].kernel, Derived)
    return is_xarray(a) and has_own_method(function, a, options)


def reduce_labelled(function: str, a: Any, axis: Any, ddof: Any = 0, **others: Any) -> Any:
    row, _ = row_of(function)
    for name, value in others.items():
        if is_given(name, value):
            raise NoKernel(f"{type(a).__name__} has its own rules for {name}=")
    if a.size == 0 or isinstance(axis, str | list):
        raise NoKernel(f"{type(a).__name__} has its own rules for this axis, and for no values")
    skipna, ddof = hasattr(type(a), function), arguments.as_ddof(ddof)

    def along(values: Array, axis: Any = None) -> Any:
        operand = adapt(function, values, dates=True)
        require_statistic(row, operand.values.dtype)
        skips = skipna and (not is_xarray(a) or xarray_skips(row, values.dtype))
        return evaluate(Operation((row,), skips, ddof), operand, Axes(axis))[0]

    if not is_xarray(a):
        return reduce_pandas(row, along, a, axis)
    dtype = as_bare(a.data).dtype
    has_lazy_dates = dtype.kind in "mM" and holds_lazy(a) and not row.of_truth  # xarray may compute
    if not (has_kernel(dtype) or is_bfloat16(dtype) or has_lazy_dates):
        raise NoKernel(f"no kernel takes a DataArray of {dtype}")
    return with_true_attrs(a.reduce(along, axis=axis), row.same_units)


def xarray_skips(row: Statistic, dtype: DType) -> bool:
    """Whether its method leaves out NaN or NaT."""
    return row.averages if dtype.kind in "mM" else not row.of_truth


def reduce_pandas(row: Statistic, along: Any, a: Any, axis: Any) -> Any:
    pandas: Any = sys.modules["pandas"]
    if type(a) not in (pandas.Series, pandas.DataFrame) or a.attrs:
        raise NoKernel("pandas has its own rules for its other classes, and for attributes")
    if axis not in (None, *range(a.ndim)) or isinstance(axis, bool):
        raise NoKernel(f"pandas has its own rules for axis={axis}")
    if a.ndim == 2 and axis is None and pandas.__version__.startswith("2."):
        raise NoKernel("pandas 2 has its own rules for axis=None")
    declared = [a.dtype] if a.ndim == 1 else a.dtypes.tolist()
    if a.ndim == 2 and axis == 0:
        blocks = ((values, declared[places.start]) for places, values in frames.blocks(a))
        return joined([as_column(row, along, x, 0, dtype) for x, dtype in blocks], a.columns)
    if len({*declared}) > 1 and not all(
        isinstance(x, np.dtype) and x.kind != "b" for x in declared
    ):
        raise NoKernel("pandas has its own rules for rows of several dtypes")
    values = frames.column_values(a) if a.ndim == 1 else frames.frame_values(a)
    if axis == 1:
        return joined([as_column(row, along, values, 1, declared[0])], a.index)
    whole = as_column(row, along, values[None], (*range(1, a.ndim + 1),), declared[0])
    is_boxed = a.ndim == 1 and whole.dtype.kind in "mM"  # as a Timestamp or a Timedelta
    return frames.as_scalar((pandas.array(whole) if is_boxed else whole)[0])


def as_column(row: Statistic, along: Any, values: Array, axis: Any, declared: Any) -> Any:
    """The results, which are nullable if the values were."""
    if not row.same_units and values.dtype.kind == "c":
        raise NoKernel(f"pandas has its own rules for {values.dtype}")
    if frames.zone_of(declared) is not None:
        raise NoKernel(f"pandas has its own rules for {declared}")
    result = along(values, axis)
    if row.locates and (result < 0).any():
        raise NoKernel("there are only gaps")
    if not (isinstance(declared, np.dtype) or row.locates):
        if is_arrow(declared):
            raise NoKernel(f"pandas has its own rules for {declared}")
        missing = np.ma.getmaskarray(values).all(axis) if row.selects else result != result
        result = frames.column_like(declared, result, missing)
    return result
