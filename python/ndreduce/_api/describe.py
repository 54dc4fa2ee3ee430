"""Several statistics in one read."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments as arguments
from . import _faults
from ._lazy import evaluate, is_lazy, refuse_lazy
from ._plans import CACHED_PLANS, Plan, load_values
from ._statistics import DESCRIBED, GIVES_NAN, STATISTICS, lower, takes
from ._tape import Tape
from ._types import Axis, DType, native

STATS = ("count", "mean", "std", "min", "max")
KNOWN = tuple(DESCRIBED)


def describe(
    a: ArrayLike,
    axis: Axis = None,
    *,
    stats: Iterable[str] = STATS,
    ddof: float = 0,
    skipna: bool = False,
    min_count: int = 0,
    where: ArrayLike = True,
    keepdims: bool = False,
) -> Any:
    """Several statistics in one read of `a`, as a named tuple in the order of `stats`.

    They are count, sum, mean, var, std, min, max, argmin, argmax, skew and kurtosis (biased, and
    excess). `ddof` applies to var and std. Where fewer than `min_count` values remain, floating
    results are NaN. A slice with no values gives count 0, sum 0, index -1 and NaN, without a
    warning; its integer min is the dtype's largest value, and its integer max the smallest.

    >>> nr.describe([1.0, np.nan, 3.0], stats=("count", "mean", "argmax"), skipna=True)
    Description(count=np.int64(2), mean=np.float64(2.0), argmax=np.int64(2))
    """
    if is_lazy(a):
        refuse_lazy(axis=axis, ddof=ddof, skipna=skipna, min_count=min_count, keepdims=keepdims)
    names = as_names(stats, KNOWN)
    min_count = arguments.as_integer("min_count", min_count, least=0)
    array, mask = arguments.as_values("describe", a, where)
    dtype = native(array.dtype)
    may_be_empty = mask is not None or not array.size > 0  # a lazy size can be NaN
    counted = min_count > 0 or (may_be_empty and dtype.kind in "biu")
    plan = plan_description(
        with_count(names) if counted else names, dtype, skipna, mask is not None
    )
    inputs = (array,) if mask is None else (array, mask)
    conclusion = partial(conclude, names, min_count, counted)
    results = evaluate(plan, inputs, axis, keepdims, arguments.as_ddof(ddof), conclusion)
    return description(names, results)


def as_names(stats: Iterable[str], known: Sequence[str]) -> tuple[str, ...]:
    if not isinstance(stats, Iterable):
        raise TypeError(f"stats must be a sequence of names, not {stats!r}")
    names = (stats,) if isinstance(stats, str) else tuple(stats)
    for name in names:
        if name not in known:
            raise ValueError(f"stats has {name!r}; the valid names are {', '.join(known)}")
    if not names or len(set(names)) < len(names):
        raise ValueError(f"stats must name at least one statistic, and each once, not {names}")
    return tuple(map(str, names))


def with_count(names: tuple[str, ...]) -> tuple[str, ...]:
    return names if "count" in names else (*names, "count")


@lru_cache(CACHED_PLANS)
def plan_description(
    names: tuple[str, ...], dtype: DType, skipna: bool, masked: bool, wraps: bool = True
) -> Plan:
    """Without `wraps`, an integer sum keeps its whole value until it is projected."""
    for name in names:
        if name != "count" and not takes(name, dtype):
            raise TypeError(f"complex values have no {name}")
    beside = {STATISTICS[name].reducer for name in names if name not in ("count", "sum")}
    if ("count" in names and not beside & {"variance", "shape"}) or ("sum" in names and not wraps):
        beside.add("sum")
    tape = Tape()
    values = load_values(tape, dtype, bool(skipna), masked)
    results = {name: STATISTICS[name].result(dtype) for name in names}
    return Plan(
        tape, [lower(tape, name, values, results[name], beside, GIVES_NAN) for name in names]
    )


def conclude(
    names: tuple[str, ...], min_count: int, counted: bool, results: list[Any], faults: int
) -> list[Any]:
    """If `counted`, the results are those of with_count(names)."""
    _faults.report("describe", False, faults & ~(_faults.EMPTY | _faults.NO_FREEDOM))
    if not counted:
        return results
    count = results[with_count(names).index("count")]
    final = []
    for name, result in zip(names, results, strict=False):
        if result.dtype.kind in "fc" and min_count:
            result = np.where(count < min_count, np.nan, result)[()]
        elif result.dtype.kind in "biu" and name in ("min", "max") and faults & _faults.EMPTY:
            result = np.where(count == 0, identity(name, result.dtype), result)[()]
        final.append(result)
    return final


def identity(name: str, dtype: DType) -> Any:
    if dtype.kind == "b":
        return name == "min"
    return getattr(np.iinfo(dtype), "max" if name == "min" else "min")


def description(names: tuple[str, ...], results: Iterable[Any]) -> Any:
    return description_type(names)(*results)


@lru_cache(CACHED_PLANS)
def description_type(names: tuple[str, ...]) -> Any:
    def pickled(results: Iterable[Any]) -> tuple[Any, ...]:
        return description, (names, tuple(results))

    fields = namedtuple("Description", names)  # type: ignore[misc]
    return type("Description", (fields,), {"__slots__": (), "__reduce__": pickled})
