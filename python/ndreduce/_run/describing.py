"""The plan of several statistics, in which a slice with no values is no fault."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from .._core.dtypes import BOOL, FLOAT32, Array, DType, for_loading, inexact, native
from .._core.faults import EMPTY, GIVES_NAN
from .._core.lowering import lower
from .._core.masks import mask_dtype
from .._core.order import LineKernel
from .._core.row import Statistic
from .._core.sharing import shared_reducers, united
from .._core.statistics import PAIRS, STATISTICS
from .._core.tape import Tape
from .._core.values import ALONE, Planes, bad_weights, load_values
from .evaluation import evaluate
from .group_evaluation import evaluate_group_order, evaluate_groups
from .groups import Groups
from .ordering import evaluate_order
from .plans import CACHED_PLANS, Plan
from .reports import report_arithmetic
from .slices import Sliced

COUNT = "count"
BAD_WEIGHTS = "weights must be finite and not negative"


class Others(NamedTuple):
    """Any partner and weights. They broadcast against the values."""

    arrays: tuple[Array, ...] = ()
    planes: Planes = ALONE


NO_OTHERS = Others()


def describe_array(
    names: tuple[str, ...],
    array: Array,
    mask: Array | None,
    axis: Any,
    keepdims: bool,
    skipna: bool,
    parameter: Any = 0,
    min_count: int = 0,
    floating: DType | None = None,
    reducer_parameter: float | None = None,
    beside: Others = NO_OTHERS,
) -> Sequence[Any]:
    """`axis` may be Groups."""
    dtype, planes = for_loading(array.dtype), beside.planes
    if ordered := [row.name for row in rows_of(names, planes) if row.question]:
        if planes.weights is not None:
            each = " on the values of each group" if type(axis) is Groups else ""
            raise ValueError(
                f"{ordered[0]} takes no weights; for a weighted quantile, call ndreduce.quantile("
                f'a, q, weights=weights, method="inverted_cdf"){each}'
            )
        found = describe_order(ordered, Sliced(array, mask), axis, keepdims, skipna, floating)
        rest = tuple(name for name in names if name not in found)
        rest = with_count(rest) if min_count else rest
        options = axis, keepdims, skipna, parameter, min_count, floating
        others = (
            dict(zip(rest, describe_array(rest, array, mask, *options), strict=True))
            if rest
            else {}
        )
        if min_count:
            short = others[COUNT] < min_count
            found = {name: np.where(short, np.nan, each)[()] for name, each in found.items()}
        return [(found | others)[name] for name in names]
    may_be_empty = mask is not None or not array.size > 0  # a lazy size can be NaN
    may_be_empty |= planes.weights is not None and not planes.positive
    may_be_empty |= type(axis) is Groups
    counted = min_count > 0 or (may_be_empty and dtype.kind in "biu")
    planned = with_count(names) if counted else names
    plan = plan_description(
        planned, dtype, skipna, mask_dtype(mask), floating, reducer_parameter, planes=planes
    )
    conclusion = partial(
        conclude_checked if planes.unchecked else conclude, names, min_count, counted
    )
    arrays = inputs_of(array, mask, beside)
    if type(axis) is Groups:
        return evaluate_groups(plan, arrays, axis, parameter, conclusion)
    return evaluate(plan, arrays, axis, keepdims, parameter, conclusion)


def rows_of(names: tuple[str, ...], planes: Planes) -> list[Statistic]:
    table = STATISTICS if planes.partner is None else PAIRS
    return [table[name] for name in names]


def inputs_of(array: Array, mask: Array | None, beside: Others) -> tuple[Array, ...]:
    """In the order in which load_values takes them."""
    return (array, *beside.arrays) if mask is None else (array, mask, *beside.arrays)


def describe_order(
    names: list[str],
    sliced: Sliced,
    axis: Any,
    keepdims: bool,
    skipna: bool,
    floating: DType | None,
) -> dict[str, Any]:
    """The quantiles share one read."""
    dtype = native(sliced.values.dtype)
    found: dict[str, Any] = {}
    if dtype.kind == "c":
        raise TypeError(f"complex values have no {names[0]}")
    result = inexact(dtype) if floating is None else floating
    asked = {name: question for name in names if (question := STATISTICS[name].question)}
    for kind in dict.fromkeys(each._replace(q=()) for each in asked.values()):
        shares = {name: each.q for name, each in asked.items() if each._replace(q=()) == kind}
        q = sorted({*shares.values()})
        question = kind._replace(q=sum(q, ()), skipna=bool(skipna))
        answers = answers_along(question, sliced, axis, keepdims, result)
        found |= {name: answers[q.index(share)] for name, share in shares.items()}
    return found


def answers_along(
    question: LineKernel, sliced: Sliced, axis: Any, keepdims: bool, dtype: DType
) -> Array:
    """`axis` may be Groups."""
    if type(axis) is Groups:
        return evaluate_group_order(question, sliced, axis, dtype)
    return evaluate_order(question, sliced, axis, keepdims, dtype)


def with_count(names: tuple[str, ...]) -> tuple[str, ...]:
    return names if COUNT in names else (*names, COUNT)


@lru_cache(CACHED_PLANS)
def plan_description(
    names: tuple[str, ...],
    dtype: DType,
    skipna: bool,
    mask: DType | None,
    floating: DType | None = None,
    reducer_parameter: float | None = None,
    reducers: tuple[str, ...] = (),
    planes: Planes = ALONE,
) -> Plan:
    """`floating` is the dtype of the floating results. `reducers` prescribes one for each name."""
    rows = rows_of(names, planes)
    common = native(dtype)
    if planes.partner is not None:
        common = np.result_type(common, planes.partner)
    for row in rows:
        if not row.takes(common):
            raise TypeError(f"complex values have no {row.name}")
    tape = Tape()
    values = load_values(tape, dtype, bool(skipna), mask, planes)
    if dtype == np.float16:  # or each reducer would widen them for itself
        values = values._replace(data=tape.cast(values.data, FLOAT32))
    statistics = []
    shared = shared_reducers(rows, common)
    if values.weights is None:
        shared = united(shared, common)
    for row, reducer in zip(rows, reducers or shared, strict=True):
        result = row.result_for(common, weighted=values.weights is not None)
        if floating is not None and result.kind in "fc":
            result = floating if result.kind == "f" else np.result_type(floating, np.complex64)
        fixed = reducer_parameter if row.parameter and row.parameter.of_reducer else None
        statistics.append(
            lower(tape, row, values, result, reducer=reducer, parameter=fixed, undefined=GIVES_NAN)
        )
    if planes.unchecked and values.weights is not None:
        statistics.append(lower(tape, STATISTICS["any"], bad_weights(tape, values.weights), BOOL))
    return Plan(tape, statistics)


def conclude_checked(
    names: tuple[str, ...], min_count: int, counted: bool, results: list[Any], faults: int
) -> list[Any]:
    """For a plan whose last result tells of bad weights."""
    if results[-1].any():
        raise ValueError(BAD_WEIGHTS)
    return conclude(names, min_count, counted, results[:-1], faults)


def conclude(
    names: tuple[str, ...], min_count: int, counted: bool, results: list[Any], faults: int
) -> list[Any]:
    """If `counted`, the results are those of with_count(names)."""
    if faults:
        report_arithmetic(faults)
    if not counted:
        return results
    count = results[with_count(names).index(COUNT)]
    final = []
    for name, result in zip(names, results, strict=False):
        if result.dtype.kind in "fc" and min_count:
            result = np.where(count < min_count, np.nan, result)[()]
        elif result.dtype.kind in "biu" and faults & EMPTY:  # a kernel doesn't know their limits
            result = np.where(count == 0, STATISTICS[name].of_nothing(result.dtype), result)[()]
        final.append(result)
    return final
