"""Each statistic in terms of the reducers: the one table that every feature lowers through.

Nothing here is compiled.
"""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ._tape import Step, Tape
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


def spread(combine: np.ufunc, first: Any, second: Any, dtype: DType) -> Any:
    """The variance or std of complex values, from those of their parts (see PART_OF_A_SUM)."""
    total = np.where(np.isnan(first) | np.isnan(second), np.nan, combine(first, second))
    return (total / ~(np.signbit(first) & np.signbit(second))).astype(dtype, copy=False)


add, hypot = partial(spread, np.add), partial(spread, np.hypot)


class Statistic(NamedTuple):
    reducer: str
    result: Callable[[DType], DType]  # the dtype for that of the values
    from_parts: Callable[..., Any] | None = None  # from those of the real and imaginary parts
    of_truth: bool = False  # reduces whether each value is nonzero
    same_units: bool = False  # as the values, so xarray keeps their attributes


# Those that describe, Accumulator and the xarray accessor offer.
DESCRIBED = {
    "count": Statistic("sum", lambda _: INDEX),
    "sum": Statistic("sum", widened, join, same_units=True),
    "mean": Statistic("sum", inexact, join, same_units=True),
    "var": Statistic("variance", real_inexact, add),
    "std": Statistic("variance", real_inexact, hypot, same_units=True),
    "min": Statistic("min", np.dtype, same_units=True),
    "max": Statistic("max", np.dtype, same_units=True),
    "argmin": Statistic("argmin", lambda _: INDEX),
    "argmax": Statistic("argmax", lambda _: INDEX),
    "skew": Statistic("shape", inexact),
    "kurtosis": Statistic("shape", inexact),
}

STATISTICS = DESCRIBED | {
    "signed_sum": Statistic("sum", widened, join),  # does not start from +0
    "prod": Statistic("product", widened),
    "mean_square": Statistic("variance", real_inexact, add),
    "root_mean_square": Statistic("variance", real_inexact, hypot),
    "ptp": Statistic("max", np.dtype),
    "any": Statistic("any", lambda _: BOOL, of_truth=True),
    "all": Statistic("all", lambda _: BOOL, of_truth=True),
    "count_nonzero": Statistic("nonzero", lambda _: INDEX, of_truth=True),
}

# What a variance gives with no degrees of freedom; as Undefined in contract.pxd.
DIVIDED, GIVES_NAN, PART_OF_A_SUM = range(3)

# For integer results, which wrap.
WRAPPED = {"sum": "wrapped_sum", "signed_sum": "wrapped_sum", "prod": "wrapped_product"}

# A reducer whose state has all that another's has.
RICHER = {"wrapped_sum": "sum", "variance": "shape", "min": "argmin", "max": "argmax"}


class Values(NamedTuple):
    """What a statistic is taken of. The numbers are a tape's."""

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


def reducer_for(name: str, result: DType) -> str:
    return WRAPPED[name] if name in WRAPPED and result.kind in "iu" else STATISTICS[name].reducer


def without_nan(tape: Tape, values: Values) -> Values:
    """Turn `skipna` into a mask, for values that will be transformed before they are reduced."""
    if not values.skipna or tape.dtype(values.data).kind not in "fc":
        return values
    present = tape.call(np.equal, values.data, values.data)
    if values.where is not None:
        present = tape.call(np.logical_and, present, values.where)
    return values._replace(where=present, skipna=False)


def lower(
    tape: Tape,
    name: str,
    values: Values,
    result: DType,
    beside: Collection[str] = (),
    undefined: int | None = None,
) -> Lowered:
    """Write the steps of a statistic.

    It shares the state of any of the reducers `beside` it that will serve. `undefined` is by
    default as NumPy has it.
    """
    statistic, dtype = STATISTICS[name], tape.dtype(values.data)
    if undefined is None:
        undefined = GIVES_NAN if values.skipna and dtype.kind in "fc" else DIVIDED
    if name == "ptp":
        ends = [lower(tape, end, values, result).projections[0] for end in ("max", "min")]
        return Lowered(tuple(ends), np.subtract)
    if dtype.kind == "c" and statistic.of_truth:
        values = values._replace(data=tape.cast(values.data, BOOL))
    elif dtype.kind == "c":
        values = without_nan(tape, values)
        projections: tuple[int, ...] = ()
        for part in (0, 1) if statistic.from_parts else (0,):
            data = tape.add(Step("part", (values.data,), real(dtype), part))
            half = Values(data, values.where, False, (values.initial[part], None))
            wide = FLOAT64 if statistic.from_parts else result
            projections += lower(
                tape, name, half, wide, beside, undefined or PART_OF_A_SUM
            ).projections
        finish = statistic.from_parts
        return Lowered(projections, finish and partial(finish, dtype=result))

    reducer = reducer_for(name, result)
    projection = name if reducer == statistic.reducer else name.removeprefix("signed_")
    if name == "count" and reducer not in beside and {"variance", "shape"} & {*beside}:
        reducer = "variance"
    if RICHER.get(reducer) in beside:
        reducer = RICHER[reducer]
    arguments = (values.data,) if values.where is None else (values.data, values.where)
    detail = (reducer, values.skipna, values.initial[0])
    state = tape.add(Step("reduce", arguments, tape.dtype(values.data), detail))
    return Lowered((tape.add(Step("project", (state,), result, (projection, undefined))),))
