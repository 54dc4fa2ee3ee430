"""pandas' names, options and definitions of statistics, in terms of the table's rows."""

from functools import lru_cache
from typing import Any, NamedTuple

from ... import _native
from ..._accessor.stand_in import itself
from ..._api.windows.moving import SHORT_NAMES
from ..._core.dtypes import FLOAT64
from ..._core.faults import NoKernel
from ..._core.table.operation import Operation
from ..._core.table.row import Statistic, Walk, variant
from ..._core.table.statistics import ALL, STATISTICS, find_row
from ..._operands.arguments import as_operation
from .precedents import (
    TwoGroups,
    of_floats,
)

# pandas' names for the rows that it calls otherwise.
NAMES = SHORT_NAMES | {"kurtosis": "kurt", "argmin": "idxmin", "argmax": "idxmax"}
ROW_NAMES = {theirs: ours for ours, theirs in NAMES.items()} | {"product": "prod"}
SHAPES = "skew", "kurtosis"


def name_of(row: Statistic) -> str:
    """That of pandas' method."""
    return "quantile" if row.name not in STATISTICS else NAMES.get(row.name, row.name)


def row_of(name: str) -> Statistic:
    if (row := find_row(ROW_NAMES.get(name, name))) is None or Walk.DESCRIBE not in row.walks:
        raise NoKernel(f"{name} has no kernel")
    return row


class Options(NamedTuple):
    """Those that several statistics may share, with pandas' defaults."""

    skipna: bool = True
    ddof: float = 1
    min_count: int = 0
    dropna: bool = True  # or else to nunique, all gaps are one more value

    def given(self) -> dict[str, Any]:
        return {key: x for key, x in self._asdict().items() if x != self._field_defaults[key]}


DEFAULTS = Options()


@lru_cache(256, typed=True)
def options_of(skipna: bool, ddof: float, min_count: int) -> Options:
    return Options(skipna, ddof, max(min_count, 0))


@lru_cache(1024)
def operation_of(rows: tuple[Statistic, ...], options: Options, is_grouped: bool) -> Operation:
    """NaN is true, so to skip it for `all` would only take time."""
    own = tuple(as_in_pandas(row, TwoGroups() if is_grouped else itself) for row in rows)
    return as_operation(own, options.skipna and rows != (ALL,), options.ddof, 0, FLOAT64)


def as_in_pandas(row: Statistic, via: Any) -> Statistic:
    """pandas corrects the shapes for bias. What equal values give depends on its version."""
    if row.name not in SHAPES:
        return row
    projection = f"unbiased {row.name}, or {of_floats(name_of(row), via).value:zg}"
    if projection not in _native.projections(row.reducer):
        raise NoKernel(f"no kernel gives the {projection} for equal values")
    return variant(row, projection=projection)
