"""Where one of NumPy's reductions goes, by the container of its values."""

from functools import partial
from typing import Any

from .._core.dtypes import Array
from .._inputs.arguments import as_integer
from .._inputs.arrays import is_plain
from .._inputs.containers import for_numpy, unpack
from .._inputs.fallback import NoKernel, call_numpy, is_given
from .._inputs.frames import down_columns, goes_by_columns
from .._inputs.tensors import asks_for_bfloat16, by_way_of_float32
from .._run.float_mode import in_default_mode
from .._run.lazy import refuse_lazy
from .dispatch import reduce_array, row_of
from .gappy import reduce_gappy
from .labelled import keeps_labels, reduce_labelled


@in_default_mode
def reduce(function: str, a: Any, axis: Any, **options: Any) -> Array:
    if options.get("fill_value") is not None:
        refuse_lazy(fill_value=options["fill_value"])
        options["fill_value"] = as_integer("fill_value", options["fill_value"])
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
    return call_numpy(function, reason, for_numpy(a), axis, options)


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
