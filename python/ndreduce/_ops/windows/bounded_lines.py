"""A line kernel over windows with any bounds. NaN and masked values are gaps."""

from typing import NamedTuple

from ... import _native
from ..._core.domains import Bounded
from ..._core.dtypes import Array
from ..._core.line import LineKernel
from ..._core.operand import Operand
from ..._core.table.operation import Part
from ..layout import aligned
from ..loading import key_loader
from .bounded import arranged, empty_windows


class RollingLine(NamedTuple):
    """The step that gives the results of a line kernel for each window, from one sort."""

    parts: tuple[Part, ...]  # which have one dtype
    kernel: LineKernel
    outputs: tuple[int, ...]  # which of the kernel's each part is
    min_count: int = 0


def roll_line(step: RollingLine, operand: Operand, domain: Bounded) -> list[Array]:
    values, kernel, dtype = operand.values, step.kernel, step.parts[0].dtype
    out = [empty_windows(values, domain, dtype) for _ in range(kernel.outputs)]
    if values.size:
        program = key_loader(kernel, operand, dtype)
        views, results = arranged(operand, domain.axis, out)
        _native.roll_order(program, views, kernel, aligned(domain.bounds), results, step.min_count)
    return [out[output] for output in step.outputs]
