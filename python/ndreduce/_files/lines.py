"""Walk some whole lines at a time. All the steps of a call share one read."""

from collections.abc import Sequence
from itertools import chain, islice
from typing import Any

from .._core.domains import Boxes, Domain, Window
from .._core.dtypes import Array
from .._core.operand import Operand
from .._ops.lines.axes import Selecting
from .._ops.lines.long_slices import conclude
from .._ops.reduce.plans import Reducing
from .._ops.steps import WALKS, Step
from .reader import Reader
from .results import Faults, assembled, layout_of


def walk_lines(
    steps: Sequence[Step], reader: Reader, domain: Domain, out: Array | None
) -> list[Sequence[Any]]:
    """The results of each step."""
    faults = [Faults() for _ in steps]
    quiet = [*map(keeping_faults, steps, faults)]
    counts: list[int] = []

    def walk(operand: Operand) -> list[Any]:
        own = fitted(domain, operand)
        found = [WALKS[type(step), type(domain)](step, operand, own) for step in quiet]
        counts[:] = map(len, found)
        return [*chain(*found)]

    blocks = ((block, walk(operand)) for block, operand in reader.lines())
    results = iter(assembled(blocks, reader.shape, layout_of(reader, domain), out))
    return [
        concluded(step, [*islice(results, count)], each.found)
        for step, count, each in zip(steps, counts, faults, strict=True)
    ]


def fitted(domain: Domain, operand: Operand) -> Domain:
    """Only boxes know the lengths of the kept axes."""
    if not isinstance(domain, Boxes):
        return domain
    pairs = zip(domain.windows, operand.values.shape, strict=True)
    return domain._replace(windows=tuple(x if x.moves else Window.none(n) for x, n in pairs))


def keeping_faults(step: Step, faults: Faults) -> Step:
    if isinstance(step, Reducing):
        return step._replace(conclude=faults)
    return step._replace(report=faults.add) if isinstance(step, Selecting) else step


def concluded(step: Step, results: list[Any], faults: int) -> Sequence[Any]:
    if isinstance(step, Reducing):
        return step.conclude(results, faults)
    if isinstance(step, Selecting):
        conclude(faults, step.report)
    return results
