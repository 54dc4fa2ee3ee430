"""Where one of NumPy's reductions goes, by the container of its values."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..._core.dtypes import NO_VALUE, Array
from ..._core.lazy import holds_lazy
from ..._operands.alignment import check_labels
from ..._operands.arguments import as_integer
from ..._operands.containers.adapter import as_condition, unpack
from ..._operands.containers.arrays import is_plain
from ..._operands.containers.frames import down_columns, goes_by_columns
from ..._operands.containers.hosts import is_xarray, with_true_attrs
from ..._operands.containers.mixed_frames import exact_in_columns
from ..._operands.containers.wrapping import restored
from ..._ops.float_mode import in_default_mode
from ..arguments import is_given, row_of
from ..fallback import drop_in
from .bare import reduce_array
from .hosts import keeps_labels, reduce_labelled
from .masked import reduce_gappy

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
