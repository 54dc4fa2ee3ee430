"""What one call asks for, and the parts of it that have kernels."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from ..blockwise import choose
from ..dtypes import INDEX, DType, widest
from ..operand import Signature
from .row import Derived, Statistic
from .statistics import COUNT


class Operation(NamedTuple):
    """Some rows of the table, and the options that they share. An empty slice is no fault."""

    rows: tuple[Statistic, ...]
    skipna: bool = False
    ddof: Any = 0  # it may be traced
    min_count: int = 0  # fewer values make a floating result NaN
    floating: DType | None = None  # the dtype of the floating results, if not the rows' own


class Part(NamedTuple):
    """A row that is not derived, and the dtype of its result."""

    row: Statistic
    dtype: DType


Finish = Callable[[Mapping[Part, Any]], Any]  # makes a row's result from those of the parts


def parts_of(operation: Operation, signature: Signature) -> tuple[tuple[Part, ...], list[Finish]]:
    """The distinct parts, and a finish for each row. Raises if a row does not suit the operand."""
    parts: dict[Part, None] = {}
    values, weighted, floating = signature.common, signature.weights is not None, operation.floating

    def finish_of(row: Statistic, dtype: DType) -> Finish:
        if not isinstance(row.kernel, Derived):
            parts[Part(row, dtype)] = None
            return itemgetter(Part(row, dtype))
        own = [(each, each.result_for(values, weighted)) for each in row.kernel.parts]
        inner = [finish_of(each, widest(x) if dtype.kind in "fc" else x) for each, x in own]
        derived = partial(derive, row.kernel.finish, inner, dtype)
        if dtype.kind in "fc":
            return derived
        return partial(or_if_empty, derived, finish_of(COUNT, INDEX), row.of_nothing(dtype))

    finishes = []
    for row in operation.rows:
        check_suits(row, values, weighted)
        dtype = row.result_for(values, weighted)
        if floating is not None and dtype.kind in "fc":
            dtype = floating if dtype.kind == "f" else np.result_type(floating, np.complex64)
        finishes.append(finish_of(row, dtype))
    return tuple(parts), finishes


def derive(
    formula: Callable[..., Any], inner: Sequence[Finish], dtype: DType, found: Mapping[Part, Any]
) -> Any:
    parts = [finish(found) for finish in inner]
    with np.errstate(invalid="ignore"):  # a result that is not defined is NaN, with no warning
        return formula(*parts).astype(dtype, copy=False)


def or_if_empty(finish: Finish, count: Finish, nothing: Any, found: Mapping[Part, Any]) -> Any:
    """Integers have no NaN that would carry through a formula."""
    return choose(count(found) == 0, nothing, finish(found))[()]


def check_suits(row: Statistic, values: DType, weighted: bool) -> None:
    if weighted and not row.takes_weights:
        advice = (
            "; for a weighted quantile, call ndreduce.quantile(a, q, weights=weights, "
            'method="inverted_cdf"), or the quantile method of groups'
        )
        is_ordered = row.line and row.line.passes
        raise ValueError(f"{row.name} takes no weights{advice if is_ordered else ''}")
    if not row.takes(values):
        raise TypeError(f"complex values have no {row.name}")
