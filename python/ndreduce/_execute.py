"""The one choice of how to run: at once, in blocks of a file, as Dask tasks, or in a trace."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from . import _native
from ._core.blockwise import choose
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
from ._core.operand import BARE_FIELDS, Operand
from ._core.table.operation import Operation, Part
from ._core.table.row import Fold
from ._files.merge import all_states
from ._files.reader import Reader
from ._files.strategies import run_in_blocks
from ._files.unread import beside, is_unread
from ._fuse.refusals import unsupported
from ._fuse.runner import record
from ._ops.groups.histograms import Binning
from ._ops.lines.axes import Selecting
from ._ops.lines.marks import Marking
from ._ops.lines.shortlists import Shortlisting
from ._ops.prepared import prepared
from ._ops.reduce.plans import Reducing
from ._ops.reduce.rows import COUNTED
from ._ops.reduce.states import StatePlan, States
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
    return execute_bare(operation, operand[:BARE_FIELDS], domain, out)


@prepared
def execute_bare(
    operation: Operation, fields: tuple[Any, ...], domain: Domain, out: Array | None
) -> list[Any]:
    """The operand has no way back to its containers, which would only keep calls apart."""
    operand = Operand(*fields)
    used_once = is_traced(operation.ddof) or isinstance(operation.rows[0].kernel, Fold)
    preparing: Any = prepare.__wrapped__ if used_once else prepare
    reads, finishes = preparing(operation, operand.signature, type(domain))
    found: dict[Part, Any] = {}
    with _native.DefaultMode():
        every = run_all([read.step for read in reads], operand, domain, out)
        for (_, parts, outputs), results in zip(reads, every, strict=True):
            if outputs:
                results = [_native.pick(results[0], output) for output in outputs]
            if outputs and operation.min_count:
                short = found[COUNTED] < operation.min_count
                results = [
                    choose(short, np.nan, x)[()] if x.dtype.kind == "f" else x for x in results
                ]
            found.update(zip(parts, results, strict=True))
        return [finish(found) for finish in finishes]


def run(step: Step, operand: Operand, domain: Domain, out: Array | None = None) -> Sequence[Any]:
    """`out` is used if it suits; the caller must look, and must be in the default float mode."""
    return run_bare(step, operand[:BARE_FIELDS], domain, out)


@prepared
def run_bare(
    step: Step, fields: tuple[Any, ...], domain: Domain, out: Array | None
) -> Sequence[Any]:
    return run_all([step], Operand(*fields), domain, out)[0]


def run_all(
    steps: Sequence[Step], operand: Operand, domain: Domain, out: Array | None
) -> list[Sequence[Any]]:
    """The results of each step. They are given together so that a file is read once for all."""
    inputs = operand.arrays()
    if isinstance(domain, Groups | Placed) and domain.partition:
        inputs += (domain.partition.codes,)
    away = [each for each in inputs if type(each) is not np.ndarray]
    if away and any(map(is_unread, away)):
        is_later = any(is_lazy(each) or is_traced(each) for each in away)
        shape = None if is_later else operand.values.shape
        operand = operand.with_arrays(beside(shape, each) for each in operand.arrays())
        if any(map(is_unread, operand.arrays())):
            return run_in_blocks(steps, operand, domain, out)
    return [run_one(step, operand, domain, out, away) for step in steps]


def summarise(plan: StatePlan, operand: Operand, axes: tuple[int, ...]) -> States:
    """The states along some axes, of arrays in memory or in files."""
    arrays = tuple(beside(operand.values.shape, each) for each in operand.arrays())
    if any(map(is_unread, arrays)):
        return all_states(plan, Reader(operand.with_arrays(arrays), Axes(axes)))
    return plan.summarise(arrays, axes)


def run_one(
    step: Step, operand: Operand, domain: Domain, out: Array | None, away: Sequence[Any]
) -> Sequence[Any]:
    """`away` has the inputs that may be lazy or traced."""
    kind = type(step), type(domain)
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
