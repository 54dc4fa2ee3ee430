"""From an operation to the steps that carry it out, and the walk that runs each step."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from .._core.domains import Axes, Bounded, Boxes, Gaps, Groups, Lines, Prefixes, Windows
from .._core.line import LineKernel
from .._core.operand import Signature
from .._core.table.operation import Finish, Operation, Part, parts_of
from .groups.histograms import Binning, count_bins
from .groups.lines import select_groups, shortlist_groups
from .groups.reducers import reduce_groups
from .lines.axes import Selecting, select_axes
from .lines.marks import Marking, mark_axes
from .lines.places import place_lines
from .lines.shortlists import Shortlisting, shortlist
from .reduce.plans import CACHED_PLANS, Reducing, reduce_axes
from .reduce.rows import reducing, with_count
from .scans.prefixes import Scanning, bridge, scan, scanning
from .windows.bounded import RollingReducers, roll
from .windows.bounded_lines import RollingLine, roll_line
from .windows.boxes import reduce_boxes
from .windows.moving import move
from .windows.reducers import Sliding

Step: TypeAlias = (
    Reducing
    | Selecting
    | Marking
    | Shortlisting
    | Scanning
    | Sliding
    | RollingReducers
    | RollingLine
    | Binning
)
Walker: TypeAlias = Callable[..., Sequence[Any]]  # of a step, an operand and a domain

WALKS: dict[tuple[type, type], Walker] = {
    (Reducing, Axes): reduce_axes,
    (Reducing, Groups): reduce_groups,
    (Selecting, Axes): select_axes,
    (Marking, Axes): mark_axes,
    (Selecting, Groups): select_groups,
    (Selecting, Lines): place_lines,
    (Shortlisting, Axes): shortlist,
    (Shortlisting, Groups): shortlist_groups,
    (Scanning, Prefixes): scan,
    (Scanning, Gaps): bridge,
    (Sliding, Windows): move,
    (Sliding, Boxes): reduce_boxes,
    (RollingReducers, Bounded): roll,
    (RollingLine, Bounded): roll_line,
    (Binning, Axes): count_bins,
}


class Read(NamedTuple):
    """One pass over the values, and the parts that it gives."""

    step: Step
    parts: tuple[Part, ...]
    outputs: tuple[int | slice, ...] = ()  # of a line kernel: which is each part's


@lru_cache(CACHED_PLANS)
def prepare(
    operation: Operation, signature: Signature, domain: type
) -> tuple[list[Read], list[Finish]]:
    """The fewest reads that give all the parts, and what makes each row's result of those."""
    parts, finishes = parts_of(operation, signature)
    _, skipna, ddof, min_count, _ = operation
    if domain in (Prefixes, Gaps):
        return [Read(scanning(part, skipna), (part,)) for part in parts], finishes
    if domain is Lines:
        steps = [Selecting(row.line._replace(skipna=skipna), x) for row, x in parts if row.line]
        return [Read(step, (part,)) for step, part in zip(steps, parts, strict=True)], finishes
    if domain in (Windows, Boxes):
        return [Read(Sliding(*part, skipna, ddof, min_count), (part,)) for part in parts], finishes
    reduced, lines = tuple(part for part in parts if part.row.reducer), shared_kernels(parts)
    if domain is Bounded:
        reads = [Read(RollingReducers(reduced, ddof, min_count), reduced)] if reduced else []
        for shared, kernel, outputs in lines:
            numbers = tuple(each if isinstance(each, int) else 0 for each in outputs)
            reads.append(Read(RollingLine(shared, kernel, numbers, min_count), shared))
        return reads, finishes
    reads = [
        Read(Selecting(kernel._replace(skipna=skipna), shared[0].dtype), shared, outputs)
        for shared, kernel, outputs in lines
    ]
    if reads and min_count:  # line kernels know nothing of that
        reduced = with_count(reduced)
    if reduced:
        reads.insert(0, Read(reducing(reduced, operation, signature, domain is Groups), reduced))
    return reads, finishes


def shared_kernels(
    parts: Sequence[Part],
) -> Iterator[tuple[tuple[Part, ...], LineKernel, tuple[int | slice, ...]]]:
    """Some parts, their line kernel, and which output each is. Kernels that differ only in their
    levels become one."""
    alike: dict[Any, list[tuple[Part, LineKernel]]] = defaultdict(list)
    for part in parts:
        if kernel := part.row.line:
            alike[kernel.name, kernel.options, part.dtype].append((part, kernel))
    for members in alike.values():
        kernel, shared = members[0][1], tuple(part for part, _ in members)
        outputs = tuple(part.row.output for part in shared)
        if len(levels := {each.q for _, each in members}) > 1:  # then each has one
            kernel = kernel._replace(q=tuple(sorted(q for (q,) in levels)))
            outputs = tuple(kernel.q.index(each.q[0]) for _, each in members)
        yield shared, kernel, outputs
