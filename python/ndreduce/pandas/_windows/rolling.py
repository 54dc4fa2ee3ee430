"""pandas' statistics of rolling and expanding windows."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from pandas.api import typing as hosts

from ..._accessor.methods import POSITIONS, from_table
from ..._accessor.refusals import require_among
from ..._api.windows.rolling import Rolling, floating_row
from ..._core.domains import Bounds
from ..._core.dtypes import EXACT, Array
from ..._core.faults import NoKernel
from ..._core.line import METHODS as INTERPOLATIONS
from ..._core.line import TIES, quantiles, ranking
from ..._core.table.operation import Operation
from ..._core.table.row import Dated, Statistic, Walk, variant
from ..._core.table.statistics import COUNT, MAX, MIN, STATISTICS, STD, SUM
from ..._operands.arguments import as_operation
from ..._operands.gathering import gather
from ..._operands.pipeline import compute
from ..._ops.prepared import prepared
from .._columns.gaps import finite, gaps
from .._columns.storage import Data
from .._statistics.definitions import NAMES, SHAPES, as_in_pandas, row_of
from .._statistics.precedents import rolled
from .._statistics.slices import as_shares
from .._version import IS_PANDAS_2
from .columns import each_column
from .layout import Layout
from .members import Members
from .pairs import each_pair
from .several import AGGREGATES

SEM = STATISTICS["sem"]
BETWEEN = "linear", "lower", "higher", "midpoint", "nearest"  # pandas' interpolations


class Moving(NamedTuple):
    bounds: Bounds  # with groups, over their members in order
    length: int | None  # of a window in rows, if that is what was given
    min_periods: int
    members: Members | None
    center: bool = False
    skips: bool = False  # whether a step leaves out some of the results
    ddof: int = 1

    def named(self, name: str) -> Statistic:
        if name == SEM.name and IS_PANDAS_2:
            raise NoKernel("pandas 2 has another definition of sem")
        return row_of(name)

    def statistics(self, rows: Sequence[Statistic], *variables: Array, axis: int) -> list[Array]:
        """All but pandas' count come of one read."""
        if self.skips and any(row.name in SHAPES or row.dated is Dated.MEMBER for row in rows):
            raise NoKernel("pandas is quicker at this, as it skips the windows between the steps")
        needed = [*dict.fromkeys(STD if row is SEM else row for row in rows if row is not COUNT)]
        found = self.run(needed, [*map(finite, variables)], axis) if needed else {}
        if COUNT in rows or SEM in rows:
            # To pandas' count an infinity is a value, and its min_periods counts the gaps too.
            found[COUNT] = self.run([SUM], [~gaps(variables[0])], axis)[SUM]
        if SEM in rows:
            found[SEM] = np.divide(found[STD], np.sqrt(found[COUNT]))
        return [found[row] for row in rows]

    def run(
        self, rows: Sequence[Statistic], variables: Sequence[Array], axis: int
    ) -> dict[Statistic, Array]:
        if self.members is not None:
            variables = [self.members.take(each, axis) for each in variables]
        bounds, length, least = self.bounds, self.length, self.min_periods
        found = roll(bounds, length, (*rows,), (*variables,), axis, least, self.ddof)
        return dict(zip(rows, found, strict=True))


@prepared
def roll(
    bounds: Bounds,
    length: int | None,
    rows: tuple[Statistic, ...],
    variables: tuple[Array, ...],
    axis: int,
    least: int,
    ddof: int,
) -> list[Array]:
    """The variables are plain arrays, as long as the bounds are."""
    operation = operation_of(rows, least, ddof)
    domain = Rolling(bounds, length, ())._along(axis, operation.rows)
    return compute(operation, gather("rolling", variables, axis), domain)


@lru_cache(256)
def operation_of(rows: tuple[Statistic, ...], least: int, ddof: int) -> Operation:
    ddof *= any(row.takes_ddof for row in rows)
    floating = tuple(floating_row(as_in_pandas(row, rolled), EXACT) for row in rows)
    return as_operation(floating, True, ddof, least)


def plain(
    row: Statistic,
    data: Data,
    windows: Moving,
    layout: Layout,
    /,
    ddof: int = 1,
    numeric_only: bool = False,
) -> Data:
    windows = windows if ddof == windows.ddof else windows._replace(ddof=ddof)
    return each_column(row, data, windows, layout, numeric_only)


def sem(
    row: Statistic, data: Data, windows: Moving, layout: Layout, /, ddof: int, numeric_only: bool
) -> Data:
    if layout.has_labels_as_columns(data):
        raise NoKernel("pandas divides the times and the keys too")
    return plain(windows.named(row.name), data, windows, layout, ddof, numeric_only)


def quantile(
    row: Statistic,
    data: Data,
    windows: Moving,
    layout: Layout,
    /,
    q: float,
    interpolation: str,
    numeric_only: bool,
) -> Data:
    shares = as_shares(q, interpolation)
    if np.ndim(q) or interpolation not in BETWEEN:
        raise NoKernel("q is not a number, or pandas has no such interpolation")
    if q in (0, 1):  # which need no order
        return each_column(MAX if q else MIN, data, windows, layout, numeric_only)
    row = variant(row, kernel=quantiles(shares, INTERPOLATIONS[interpolation]))
    return each_column(row, data, windows, layout, numeric_only)


def rank(
    row: Statistic,
    data: Data,
    windows: Moving,
    layout: Layout,
    /,
    method: str,
    ascending: bool,
    pct: bool,
    numeric_only: bool,
) -> Data:
    require_among(TIES, method=method)
    if windows.center and windows.skips:
        raise NoKernel("pandas' last ranks depend on which windows it skips")
    row = variant(row, kernel=ranking(method, bool(ascending), bool(pct), bool(windows.center)))
    return each_column(row, data, windows, layout, numeric_only)


def paired(
    row: Statistic,
    data: Data,
    windows: Moving,
    layout: Layout,
    /,
    other: Any,
    pairwise: Any,
    ddof: int,
    numeric_only: bool,
) -> Data:
    if layout.step is not None or (not row.takes_ddof and ddof != 1):
        raise NoKernel("no kernel takes this step or ddof")
    return each_pair(row, data, windows._replace(ddof=ddof), layout, other, pairwise, numeric_only)


OTHERS: dict[str, Any] = {
    **dict.fromkeys(POSITIONS),
    **{
        name: plain
        for name in ("count", "first", "last", "nunique")
        if hasattr(hosts.Rolling, name)
    },
    **dict.fromkeys(("covariance", "correlation"), paired),
    **{kernel.__name__: kernel for kernel in (sem, quantile, rank)},
}
METHODS = from_table(Walk.MOVING, plain, OTHERS, NAMES) | AGGREGATES
