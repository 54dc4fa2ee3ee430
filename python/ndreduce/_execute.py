"""The one choice of how to run: at once, as Dask tasks, or as part of a fused function."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from . import _native
from ._core.domains import (
    Axes,
    Bounded,
    Boxes,
    Domain,
    Gaps,
    Groups,
    Lines,
    Placed,
    Prefixes,
    Windows,
)
from ._core.dtypes import Array
from ._core.lazy import is_lazy, is_traced
from ._core.operand import Operand
from ._core.table.operation import Operation, Part
from ._core.table.row import Fold
from ._fuse.refusals import unsupported
from ._fuse.runner import record
from ._ops.groups.histograms import Binning
from ._ops.lines.axes import Selecting
from ._ops.lines.marks import Marking
from ._ops.lines.shortlists import Shortlisting
from ._ops.reduce.plans import Reducing
from ._ops.reduce.rows import COUNTED
from ._ops.steps import WALKS, Step, prepare

# What fuse cannot do: a step in any other domain than Axes, and in that one, all but reducers.
UNFUSED: dict[type, str] = {
    Groups: "a statistic of groups",
    Prefixes: "a running statistic",
    Lines: "a function of whole lines, such as a rank,",
    Gaps: "interpolation",
    Windows: "a moving window",
    Bounded: "a rolling window",
    Boxes: "reduce_window or a filter",
    Selecting: "a statistic of whole slices, such as a median or quantile,",
    Marking: "sigma clipping",
    Shortlisting: "top_k",
    Binning: "a histogram",
}


def execute(
    operation: Operation, operand: Operand, domain: Domain, out: Array | None = None
) -> list[Any]:
    """A result for each row. The values are plain numbers, and the domain fits them."""
    used_once = is_traced(operation.ddof) or isinstance(operation.rows[0].kernel, Fold)
    preparing: Any = prepare.__wrapped__ if used_once else prepare
    reads, finishes = preparing(operation, operand.signature, type(domain))
    found: dict[Part, Any] = {}
    with _native.DefaultMode():
        for step, parts, outputs in reads:
            results = run(step, operand, domain, out)
            if outputs:
                results = [results[0][output] for output in outputs]
            if outputs and operation.min_count:
                short = found[COUNTED] < operation.min_count
                results = [
                    np.where(short, np.nan, x)[()] if x.dtype.kind == "f" else x for x in results
                ]
            found.update(zip(parts, results, strict=True))
        return [finish(found) for finish in finishes]


def run(step: Step, operand: Operand, domain: Domain, out: Array | None = None) -> Sequence[Any]:
    """`out` is used if it suits; the caller must look, and must be in the default float mode."""
    kind, inputs = (type(step), type(domain)), operand.arrays()
    if isinstance(domain, Groups | Placed) and domain.partition:
        inputs += (domain.partition.codes,)
    away = [each for each in inputs if type(each) is not np.ndarray]
    traced = any(map(is_traced, away)) or (type(step) is Reducing and is_traced(step.ddof))
    if not (traced or any(map(is_lazy, away))):
        return WALKS[kind](step, operand, domain, *(() if out is None else (out,)))
    if traced and not (isinstance(step, Reducing) and isinstance(domain, Axes)):
        raise unsupported(UNFUSED.get(type(domain)) or UNFUSED[type(step)])
    if out is not None:
        raise TypeError("cannot fill out= lazily, in Dask or in a fused function; use the result")
    if traced:
        return record(cast(Reducing, step), operand, cast(Axes, domain))
    from ._dask.strategies import STRATEGIES

    return STRATEGIES[kind](step, operand, domain)
