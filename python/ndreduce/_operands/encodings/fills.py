"""Masked integers have no value that could stand for a gap, so a fill is given their mask."""

from typing import Any, cast

from ..._core.domains import Domain, Prefixes
from ..._core.operand import Operand
from ..._core.table.operation import Operation
from ..._core.table.row import ScanKernel, Statistic, variant
from ..._execute import execute


def is_marked(operand: Operand, domain: Domain) -> bool:
    """Whether a fill gives integers with a mask."""
    is_whole = isinstance(domain, Prefixes) and operand.values.dtype.kind in "biu"
    return is_whole and operand.mask is not None


def fill_marked(row: Statistic, values: Any, operand: Operand, domain: Domain) -> Any:
    """Fills some values wherever those of the operand are masked."""
    row = variant(row, kernel=cast(ScanKernel, row.kernel)._replace(name="marked_fill"))
    return execute(Operation((row,)), Operand(values, partner=operand.wrapping.hidden), domain)[0]
