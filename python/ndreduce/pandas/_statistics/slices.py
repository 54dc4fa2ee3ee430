"""pandas' statistics of the slices or groups of a block. Missing results are masked."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..._accessor.refusals import require_quantiles
from ..._compat.arguments import require_statistic
from ..._compat.levels import as_quantiles
from ..._core.domains import Axes, Groups, Partition
from ..._core.dtypes import FLOAT64, Array, DType
from ..._core.faults import NoKernel
from ..._core.table.operation import Operation
from ..._core.table.row import Dated, Statistic
from ..._core.table.statistics import COUNT, MEAN, NUNIQUE
from ..._ops.arrays import are_all
from .._columns.blocks import Block, computed
from .definitions import DEFAULTS, Options, operation_of

COUNTING = Operation((COUNT,))


class Slices(NamedTuple):
    block: Block
    domain: Axes | Groups
    options: Options = DEFAULTS
    has_empty_groups: bool = False

    def describe(self, *rows: Statistic) -> Any:
        operation = operation_of(rows, self.options, type(self.domain) is Groups)
        return computed(operation, self.block.numbers, self.block.hidden, self.domain)

    def may_be_empty(self) -> bool:
        """In a way that an integer result cannot tell."""
        may_lack = self.has_empty_groups or self.block.hidden is not None
        return may_lack and self.block.numbers.dtype.kind in "biu"

    def sizes(self) -> Array:
        """With their gaps."""
        if isinstance(self.domain, Groups):
            return sizes_of(self.domain.partition)[:, None]
        return np.array(np.size(self.block.numbers, self.domain.axis))


def sizes_of(partition: Partition) -> Array:
    rows = np.zeros(len(partition.codes), bool)
    return computed(COUNTING, rows, None, Groups((0,), partition))[0]  # type: ignore[no-any-return]


def slices_of(
    block: Block, domain: Axes | Groups, options: Options, has_empty_groups: bool = False
) -> Slices:
    if not options.skipna and block.is_nullable and block.has_gaps():
        raise NoKernel("no kernel propagates NA")
    return Slices(block, domain, options, has_empty_groups)


def least_count(row: Statistic, dtype: DType, options: Options, may_be_empty: bool) -> int:
    """With fewer values a result is missing, though its kernel does not say so."""
    if options.min_count or not may_be_empty:
        return options.min_count
    return math.isnan(row.empty.value) and row.result(dtype).kind != "f"


@lru_cache(1024)
def sources(
    rows: tuple[Statistic, ...], dtype: DType, options: Options, may_be_empty: bool
) -> tuple[Statistic, ...]:
    """The rows from which pandas' statistics of those names are made."""
    needed = [row for row in rows if row.takes(dtype)]
    for row in needed[:]:
        if row.dated is Dated.TOTAL and dtype.kind == "m":
            needed += MEAN, COUNT
        elif least_count(row, dtype, options, may_be_empty) or not options.dropna:
            needed += (COUNT,)
    return (*dict.fromkeys(needed),)


class Reading:
    """Some statistics of the same slices. The first that is asked for reads the values for all."""

    def __init__(self, slices: Slices, rows: tuple[Statistic, ...]) -> None:
        self.slices, self.rows = slices, rows
        self.dtype, self.may_be_empty = slices.block.numbers.dtype, slices.may_be_empty()
        self.found: dict[Statistic, Array] = {}

    def statistic(self, row: Statistic) -> Array:
        require_statistic(row, self.dtype)
        slices, found = self.slices, self.found or self.read()
        result = found[row]
        if row is NUNIQUE and not slices.options.dropna:
            result = result + (found[COUNT] < slices.sizes())
        if row.locates and (np.count_nonzero(result < 0) or self.keeps_gaps()):
            raise NoKernel("a position is missing")
        if row.dated is Dated.TOTAL and result.dtype.kind == "m":
            refuse_overflow(found[MEAN], found[COUNT])
        least = least_count(row, self.dtype, slices.options, self.may_be_empty)
        if least and np.count_nonzero(missing := found[COUNT] < least):
            return np.ma.array(result, mask=missing)
        return result

    def read(self) -> dict[Statistic, Array]:
        slices = self.slices
        needed = sources(self.rows, self.dtype, slices.options, self.may_be_empty)
        if needed == (COUNT,) and type(slices.domain) is Groups and slices.block.is_plainly_full:
            self.found = {COUNT: slices.sizes().repeat(slices.block.numbers.shape[1], 1)}
        else:
            self.found = dict(zip(needed, slices.describe(*needed), strict=True))
        return self.found

    def keeps_gaps(self) -> bool:
        return not self.slices.options.skipna and self.slices.block.has_gaps()


def refuse_overflow(mean: Array, count: Array) -> None:
    if (np.abs(mean[~np.isnat(mean)].view(np.int64) / 2**62) * count.max() > 1).any():
        raise NoKernel("the total may overflow, which pandas refuses")


def as_shares(q: Any, interpolation: Any) -> Array:
    shares = np.asarray(q)
    if shares.dtype.kind not in "iuf":
        raise NoKernel("q is not a number or a list of some")
    require_quantiles(shares, interpolation)
    return shares.astype(FLOAT64).reshape(-1)


def quantiles_of(slices: Slices, shares: Array, interpolation: str) -> Array:
    """The first axis is that of the shares, and the others are as from `describe`."""
    row, places = quantile_row((*shares.tolist(),), interpolation)
    values, hidden, _ = slices.block
    found = computed(Operation((row,), skipna=True), values, hidden, slices.domain)[0][places]
    if slices.may_be_empty() and not are_all(counts := slices.describe(COUNT)[0]):
        return np.ma.array(found, mask=np.broadcast_to(counts == 0, found.shape).copy())
    return found  # type: ignore[no-any-return]


@lru_cache(256)
def quantile_row(shares: tuple[float, ...], interpolation: str) -> tuple[Statistic, Any]:
    return as_quantiles(np.array(shares), interpolation)
