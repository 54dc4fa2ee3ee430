"""Each statistic in terms of the reducers: the one table that every feature lowers through.

Nothing here is compiled.
"""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ._tape import Builder, Step
from ._types import BOOL, FLOAT64, INDEX, Array, DType, real


def widened(dtype: DType) -> DType:
    return np.dtype({"b": np.int_, "i": np.int_, "u": np.uint}.get(dtype.kind, dtype))


def inexact(dtype: DType) -> DType:
    return dtype if dtype.kind in "fc" else FLOAT64


def real_inexact(dtype: DType) -> DType:
    return real(inexact(dtype))


def join(real_part: Any, imaginary_part: Any, dtype: DType) -> Any:
    """Unlike `real + 1j * imaginary`, this keeps an infinity in one part out of the other."""
    result: Array = np.empty_like(real_part, dtype)
    result.real, result.imag = real_part, imaginary_part
    return result[()]


def add(first: Any, second: Any, dtype: DType) -> Any:
    return np.add(first, second).astype(dtype, copy=False)


def hypot(first: Any, second: Any, dtype: DType) -> Any:
    return np.hypot(first, second).astype(dtype, copy=False)


class Statistic(NamedTuple):
    reducer: str
    result: Callable[[DType], DType]  # the dtype for that of the values
    from_parts: Callable[..., Any] | None = None  # from those of the real and imaginary parts
    of_truth: bool = False  # reduces whether each value is nonzero
    projection: str | None = None  # its name in the reducer, if that differs


STATISTICS = {
    "sum": Statistic("sum", widened, join),
    "signed_sum": Statistic("sum", widened, join),  # does not start from +0
    "mean": Statistic("sum", inexact, join),
    "count": Statistic("sum", lambda _: INDEX),
    "prod": Statistic("product", widened),
    "var": Statistic("variance", real_inexact, add),
    "std": Statistic("variance", real_inexact, hypot),
    "mean_square": Statistic("variance", real_inexact, add),
    "root_mean_square": Statistic("variance", real_inexact, hypot),
    "skew": Statistic("shape", inexact),
    "kurtosis": Statistic("shape", inexact),
    "min": Statistic("min", np.dtype),
    "max": Statistic("max", np.dtype),
    "ptp": Statistic("max", np.dtype),
    "argmin": Statistic("argmin", lambda _: INDEX),
    "argmax": Statistic("argmax", lambda _: INDEX),
    "any": Statistic("any", lambda _: BOOL, of_truth=True),
    "all": Statistic("all", lambda _: BOOL, of_truth=True),
    "count_nonzero": Statistic("sum", lambda _: INDEX, of_truth=True, projection="sum"),
}

# For integer results, which wrap.
WRAPPED = {"sum": "wrapped_sum", "signed_sum": "wrapped_sum", "prod": "wrapped_product"}

# A reducer whose state has all that another's has.
RICHER = {"wrapped_sum": "sum", "variance": "shape", "min": "argmin", "max": "argmax"}


class Values(NamedTuple):
    """What a statistic is taken of. The numbers are a builder's."""

    data: int
    where: int | None = None
    skipna: bool = False
    initial: tuple[int | None, int | None] = (None, None)  # inputs: real and imaginary part


class Lowered(NamedTuple):
    projections: tuple[int, ...]
    finish: Callable[..., Any] | None = None  # makes one result of several


def takes(name: str, dtype: DType) -> bool:
    statistic = STATISTICS[name]
    return dtype.kind != "c" or statistic.of_truth or statistic.from_parts is not None


def without_nan(builder: Builder, values: Values) -> Values:
    """Turn `skipna` into a mask, for values that will be transformed before they are reduced."""
    if not values.skipna or builder.dtype(values.data).kind not in "fc":
        return values
    present = builder.call(np.equal, values.data, values.data)
    if values.where is not None:
        present = builder.call(np.logical_and, present, values.where)
    return values._replace(where=present, skipna=False)


def lower(
    builder: Builder,
    name: str,
    values: Values,
    result: DType,
    beside: Collection[str] = (),
    skipna: bool | None = None,
) -> Lowered:
    """Write the steps of a statistic.

    It shares the state of any of the reducers `beside` it that will serve. With `skipna`, which by
    default is that of the values, too few values give NaN rather than a division by zero.
    """
    statistic, dtype = STATISTICS[name], builder.dtype(values.data)
    if skipna is None:
        skipna = values.skipna and dtype.kind in "fc"
    if name == "ptp":
        ends = [lower(builder, end, values, result).projections[0] for end in ("max", "min")]
        return Lowered(tuple(ends), np.subtract)
    if statistic.of_truth:
        values = values._replace(data=builder.cast(values.data, BOOL))
    elif dtype.kind == "c":
        values = without_nan(builder, values)
        projections: tuple[int, ...] = ()
        for part in (0, 1) if statistic.from_parts else (0,):
            data = builder.add(Step("part", (values.data,), real(dtype), part))
            half = Values(data, values.where, False, (values.initial[part], None))
            wide = FLOAT64 if statistic.from_parts else result
            projections += lower(builder, name, half, wide, beside, skipna).projections
        finish = statistic.from_parts
        return Lowered(projections, finish and partial(finish, dtype=result))

    reducer, projection = statistic.reducer, statistic.projection or name
    if name in WRAPPED and result.kind in "iu":
        reducer, projection = WRAPPED[name], projection.removeprefix("signed_")
    if name == "count" and reducer not in beside and {"variance", "shape"} & {*beside}:
        reducer = "variance"
    if RICHER.get(reducer) in beside:
        reducer = RICHER[reducer]
    arguments = (values.data,) if values.where is None else (values.data, values.where)
    detail = (reducer, values.skipna, values.initial[0])
    state = builder.add(Step("reduce", arguments, builder.dtype(values.data), detail))
    return Lowered((builder.add(Step("project", (state,), result, (projection, skipna))),))
