"""Where one of NumPy's reductions goes, by the container of its values, and its compiled way in."""

import functools
from collections.abc import Callable
from functools import partial
from inspect import signature
from typing import Any

import numpy as np

from .. import _native
from .._core.dtypes import NO_VALUE, Array, DType
from .._core.lazy import holds_lazy
from .._operands.alignment import check_labels
from .._operands.arguments import as_integer
from .._operands.containers.adapter import as_condition, unpack
from .._operands.containers.arrays import is_plain
from .._operands.containers.frames import down_columns, goes_by_columns
from .._operands.containers.mixed_frames import exact_in_columns
from .._operands.containers.wrapping import is_xarray, restored, with_true_attrs
from .._ops.float_mode import in_default_mode
from .arguments import is_given, row_of
from .fallback import drop_in
from .hosts import keeps_labels, reduce_labelled
from .masked import reduce_gappy
from .plans import plan_statistic
from .reductions import reduce_array
from .reports import report

# By NumPy's names. A fused function calls these in place of NumPy's own.
REDUCTIONS: dict[str, Callable[..., Any]] = {}


@in_default_mode
@exact_in_columns
def reduce(function: str, a: Any, axis: Any, **options: Any) -> Array:
    if options.get("fill_value") is not None:
        options["fill_value"] = as_integer("fill_value", options["fill_value"])
    if beside := [options[x] for x in ("where", "mean") if is_given(x, options.get(x, NO_VALUE))]:
        check_labels([a, *beside])
        options["where"] = as_condition(options["where"])
    found: Array = drop_in(function, reduce_container, a, axis, **options)
    if type(a) is np.ndarray or options.get("out") is not None:
        return found
    return with_true_attrs(found, row_of(function)[0].same_units)


def reduce_container(function: str, a: Any, axis: Any, **options: Any) -> Any:
    if keeps_labels(function, a, options):
        if is_xarray(a) and holds_lazy(a) and row_of(function)[0].locates:
            return a.__array_wrap__(reduce_values(function, a, axis, options))  # as NumPy does
        return reduce_labelled(function, a, axis, **options)
    if goes_by_columns(a, axis, options):
        return down_columns(partial(reduce_values, function, axis=0, options=options), a)
    return reduce_values(function, a, axis, options)


def reduce_values(function: str, a: Any, axis: Any, options: dict[str, Any]) -> Any:
    operand = unpack(a, row_of(function)[0].name)
    if operand.is_dated or operand.wrapping.masker:
        return reduce_gappy(function, operand, axis, **options)
    result = reduce_array(function, operand.values, axis, is_plain(a), **options)
    if operand.wrapping.narrow is None or any(options.get(x) is not None for x in ("dtype", "out")):
        return result
    return restored(result, operand)


def with_shortcut(function: Callable[..., Any]) -> Callable[..., Any]:
    """Registers a wrapper, behind a shortcut: on small arrays, Python is most of the time."""
    row, skips = row_of(function.__name__)

    def skipna(dtype: DType) -> bool:
        return skips and dtype.kind in "fc"

    def prepare(dtype: DType) -> tuple[_native.Program | None, Callable[..., Any] | None]:
        if not row.takes(dtype):
            return None, None
        plan = plan_statistic(row, dtype, row.result(dtype), skipna(dtype))
        ((_, finish),) = plan.statistics
        return plan.program, finish

    def warn(dtype: DType, faults: int) -> None:
        report(row, skipna(dtype), faults)

    keywords = frozenset(("axis", "keepdims", "ddof")).intersection(signature(function).parameters)
    shortcut = _native.Shortcut(function, keywords, prepare, warn)
    functools.update_wrapper(shortcut, function)
    REDUCTIONS[function.__name__] = shortcut
    return shortcut
