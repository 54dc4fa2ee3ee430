"""Where one of NumPy's reductions goes, by the container of its values."""

from functools import partial
from typing import Any

from .._core.dtypes import NO_VALUE, Array
from .._inputs.alignment import check_axis_of, check_labels
from .._inputs.arguments import as_integer
from .._inputs.arrays import is_plain
from .._inputs.containers import as_condition, for_numpy, unpack
from .._inputs.fallback import NoKernel, call_numpy, is_given
from .._inputs.frames import down_columns, goes_by_columns
from .._inputs.mixed_frames import exact_in_columns
from .._inputs.tensors import asks_for_bfloat16, by_way_of_float32
from .._inputs.wrapping import is_pandas, with_true_attrs
from .._run.float_mode import in_default_mode
from .._run.lazy import refuse_lazy
from .dispatch import reduce_array, row_of
from .gappy import reduce_gappy
from .labelled import keeps_labels, reduce_labelled


@in_default_mode
@exact_in_columns
def reduce(function: str, a: Any, axis: Any, **options: Any) -> Array:
    if options.get("fill_value") is not None:
        refuse_lazy(fill_value=options["fill_value"])
        options["fill_value"] = as_integer("fill_value", options["fill_value"])
    if not (is_pandas(a) and hasattr(a, function)):  # pandas' own methods take "index"
        check_axis_of(a, axis)
    if beside := [options[x] for x in ("where", "mean") if is_given(x, options.get(x, NO_VALUE))]:
        check_labels([a, *beside])
        options["where"] = as_condition(options["where"])
    try:
        if keeps_labels(function, a):
            return reduce_labelled(function, a, axis, **options)  # type: ignore[no-any-return]
        if goes_by_columns(a, axis, options):
            return down_columns(partial(reduce_values, function, axis=0, options=options), a)
        return reduce_values(function, a, axis, options)
    except NoKernel as error:
        reason = error.with_traceback(None)
    dtype, out = options.get("dtype"), options.get("out")
    if asks_for_bfloat16(dtype, out):
        return by_way_of_float32(partial(reduce, function, a, axis, **options), dtype, out)
    given = a if keeps_labels(function, a) else for_numpy(a)
    found = call_numpy(function, reason, given, axis, options)
    return found if out is not None else with_true_attrs(found, row_of(function)[0].same_units)


def reduce_values(function: str, a: Any, axis: Any, options: dict[str, Any]) -> Array:
    operand = unpack(a, row_of(function)[0].name)
    if operand.is_dated or operand.wrapping.masker:
        return reduce_gappy(function, operand, axis, **options)  # type: ignore[no-any-return]
    result = reduce_array(function, operand.data, axis, is_plain(a), **options)
    if operand.wrapping.narrow is None or any(
        is_given(x, options.get(x)) for x in ("dtype", "out")
    ):
        return result
    return operand.wrapping.restored(result)
