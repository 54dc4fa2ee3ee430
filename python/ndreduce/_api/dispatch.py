"""The path of every NumPy-style reduction: check the arguments, plan, run, and report."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _arguments as arguments
from . import _faults
from ._fallback import NoKernel, call_numpy
from ._float_mode import in_default_mode
from ._lazy import evaluate, is_lazy, refuse_lazy
from ._plans import plan_statistic
from ._types import NO_VALUE, Array, DType, native, real

NO_IDENTITY = ("min", "max", "ptp", "argmin", "argmax")
ABOUT_A_CENTER = {"var": "mean_square", "std": "root_mean_square"}


@in_default_mode
def reduce(function: str, a: Any, axis: Any, **options: Any) -> Any:
    try:
        return reduce_array(function, a, axis, **options)
    except NoKernel as error:
        reason = error.with_traceback(None)
    return call_numpy(function, reason, a, axis, options)


def reduce_array(
    function: str,
    a: Any,
    axis: Any,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = NO_VALUE,
    where: Any = NO_VALUE,
    initial: Any = NO_VALUE,
    ddof: Any = 0,
    correction: Any = NO_VALUE,
    mean: Any = NO_VALUE,
    fill_value: Any = None,
) -> Any:
    if is_lazy(a):
        refuse_lazy(axis=axis, keepdims=keepdims, initial=initial, fill_value=fill_value)
        refuse_lazy(ddof=ddof, correction=correction)
    if fill_value is not None:
        fill_value = arguments.as_integer("fill_value", fill_value)
    name = statistic = function.removeprefix("nan")
    array = arguments.as_array(a, name)
    values = native(array.dtype)
    skipna = name != function and values.kind in "fc"
    ddof = arguments.as_ddof(ddof, correction)

    center, promoted = None, values
    if mean is not NO_VALUE and mean is not None:
        center, statistic = arguments.as_array(mean), ABOUT_A_CENTER[name]
        if not arguments.broadcasts(center.shape, array.shape):
            raise NoKernel(f"mean has shape {center.shape}, and the values {array.shape}")
        if not skipna and values.kind in "fc":
            promoted = np.result_type(values, mean if np.isscalar(mean) else center)
    result = arguments.result_dtype(name, promoted, dtype, out)
    if result.kind == "c" and values.kind != "c":
        raise NoKernel(f"{result} is asked of real values")
    computed = result if name in ("sum", "mean") else real(result)

    mask = arguments.as_mask(where, array.shape)
    arguments.check_axis(function if skipna and name[:3] != "arg" else name, axis, array.ndim)
    needs_values = initial is None or (initial is NO_VALUE and name in NO_IDENTITY)
    if needs_values:
        require_values(function, array, axis, mask)
    start: tuple[Array, ...] = ()
    if initial is not NO_VALUE and initial is not None:
        start = initial_parts(initial, result, values)
        if skipna and name in NO_IDENTITY and np.isnan(start[0]):
            start = ()
    if initial is not NO_VALUE and name == "sum":
        statistic = "signed_sum"

    plan = plan_statistic(
        statistic,
        values,
        computed,
        skipna,
        mask is not None,
        start[0].dtype if start else None,
        None if center is None else native(center.dtype),
    )
    inputs = tuple(x for x in (array, mask, *start, center) if x is not None)
    keepdims = keepdims is not NO_VALUE and keepdims
    if out is not None and any(map(arguments.is_plain_lazy, (*inputs, ddof))):
        raise TypeError(f"{function} cannot fill out= lazily, in Dask or in a fused function")
    ending = Ending(function, skipna, result, fill_value, needs_values, arguments.is_plain(a))
    may_refuse = skipna and name.startswith("arg")  # then `out` must stay as it is
    (answer,) = evaluate(plan, inputs, axis, keepdims, ddof, ending, None if may_refuse else out)
    if type(answer) is np.ndarray and answer.size == 0 and mask is None and not skipna:
        _faults.report_without_results(name, arguments.slice_length(array.shape, axis), ddof)
    if name in ABOUT_A_CENTER and array.size == 0 and type(answer) is np.ndarray:
        answer = np.asarray(answer, order="C")  # NumPy's comes from an empty temporary
    return arguments.deliver(function, answer, out)


@dataclass
class Ending:
    """What follows the kernels, at once or in a Dask task."""

    function: str
    skipna: bool
    dtype: DType
    fill_value: int | None
    needs_values: bool
    plain: bool

    def __call__(self, results: list[Any], faults: int) -> list[Any]:
        (answer,) = results
        if faults & _faults.EMPTY and self.needs_values and not self.skipna:
            raise arguments.refuse_empty(self.function)  # Dask did not know the length
        if faults & _faults.EMPTY and self.fill_value is not None:
            answer = np.where(answer < 0, self.fill_value, answer)[()]
        elif faults:
            _faults.report(self.function.removeprefix("nan"), self.skipna, faults, self.plain)
        return [answer if native(answer.dtype) == self.dtype else answer.astype(self.dtype)]


def require_values(function: str, array: Array, axis: Any, mask: Array | None) -> None:
    if mask is not None:
        raise ValueError(
            f"{arguments.operation(function)} does not have an identity, "
            "so to use a where mask one has to specify 'initial'"
        )
    if array.size == 0 and arguments.slice_length(array.shape, axis) == 0:
        raise arguments.refuse_empty(function)


def initial_parts(initial: Any, result: DType, values: DType) -> tuple[Array, ...]:
    value = arguments.as_initial(initial, result)
    return (value.real, value.imag) if values.kind == "c" else (value,)
