"""Exponential windows, and their statistics."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..._accessor.stand_in import Method
from ..._api.windows import exponential
from ..._core.domains import Prefixes
from ..._core.dtypes import Array
from ..._core.faults import NoKernel
from ..._core.table.row import Decay, Statistic
from ..._core.table.statistics import STATISTICS
from ..._ops.prepared import prepared
from .._columns.storage import Data
from .columns import each_column
from .layout import Layout
from .members import Members
from .pairs import each_pair
from .several import AGGREGATES

SINGLES, PAIRS = (
    {name: STATISTICS[f"ewm_{name}"] for name in names}
    for names in (("mean", "var", "std"), ("cov", "corr"))
)
decaying = prepared(exponential.decaying)


class Decaying(NamedTuple):
    decay: Decay
    members: Members | None

    def with_bias(self, bias: bool) -> "Decaying":
        return self._replace(decay=self.decay._replace(biased=True)) if bias else self

    def named(self, name: str) -> Statistic:
        if name not in SINGLES:
            raise NoKernel(f"{name} has no kernel")
        return SINGLES[name]

    def statistics(self, rows: Sequence[Statistic], *variables: Array, axis: int) -> list[Array]:
        members = self.members
        domain = Prefixes(axis, members.partition if members else None)
        found = (decaying(row.name, variables, self.decay, domain) for row in rows)
        return [members.take(each, axis) if members else each for each in found]


def single(
    row: Statistic,
    data: Data,
    windows: Decaying,
    layout: Layout,
    /,
    numeric_only: bool,
    bias: bool = False,
) -> Data:
    return each_column(row, data, windows.with_bias(bias), layout, numeric_only)


def paired(
    row: Statistic,
    data: Data,
    windows: Decaying,
    layout: Layout,
    /,
    other: Any,
    pairwise: Any,
    numeric_only: bool,
    bias: bool = False,
) -> Data:
    return each_pair(row, data, windows.with_bias(bias), layout, other, pairwise, numeric_only)


METHODS = {
    **{name: Method(single, row) for name, row in SINGLES.items()},
    **{name: Method(paired, row) for name, row in PAIRS.items()},
    **AGGREGATES,
}
