"""pandas' statistics of slices or groups, in terms of the table's. Missing results are masked."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from .. import _native
from .._accessor.refusals import require_quantiles
from .._accessor.stand_in import itself
from .._api.windows.moving import SHORT_NAMES
from .._compat.arguments import require_statistic
from .._compat.quantiles import as_quantiles
from .._core.domains import Axes, Groups, Partition
from .._core.dtypes import FLOAT64, Array, DType
from .._core.faults import NoKernel
from .._core.table.operation import Operation
from .._core.table.row import Dated, Statistic, Walk, variant
from .._core.table.statistics import ALL, COUNT, MEAN, NUNIQUE, STATISTICS, find_row
from .._operands.arguments import as_operation
from .._operands.containers.arrow import is_arrow
from .._ops.groups.codes import are_all
from ._columns import EVERYTHING, PLAIN, Block, computed
from ._precedents import (
    TwoGroups,
    gives_python_number,
    like_pandas,
    of_floats,
    with_and_without_gaps,
)
from ._storage import gives_python_scalars

# pandas' names for the rows that it calls otherwise.
NAMES = SHORT_NAMES | {"kurtosis": "kurt", "argmin": "idxmin", "argmax": "idxmax"}
ROW_NAMES = {theirs: ours for ours, theirs in NAMES.items()} | {"product": "prod"}
SHAPES = "skew", "kurtosis"
COUNTING = Operation((COUNT,))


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


class Plain(NamedTuple):
    """A statistic that is just the kernel's result in pandas' dtype, whatever the values are."""

    operation: Operation
    dtype: DType  # of pandas' result
    is_nullable: bool
    gives_python: bool  # numbers for a Series, as Arrow and bottleneck do

    def of_slices(self, block: Block, axis: int) -> Array:
        (result,) = computed(self.operation, block.numbers, None, Axes(axis))
        return result.astype(self.dtype, copy=False)  # type: ignore[no-any-return]

    def of_column(self, block: Block) -> Any:
        """As a Series gives it. None where a nullable array may have a rule of its own."""
        numbers, hidden, _ = block
        (value,) = computed(self.operation, numbers, hidden, EVERYTHING)
        if self.is_nullable:
            is_empty = hidden is not None and are_all(hidden)
            if is_empty or value != value or (not value and self.operation.rows[0].name in SHAPES):
                return None
        value = value if type(value) is self.dtype.type else self.dtype.type(value)
        if value != value:
            name, skipna = name_of(self.operation.rows[0]), self.operation.skipna
            return like_pandas(value, name, block.dtypes, 1, skipna)
        return value.item() if self.gives_python or gives_python_scalars() else value


@lru_cache(1024)
def plain_for(
    row: Statistic, dtypes: tuple[Any, ...], stored: DType, axis: int, options: Options
) -> Plain | None:
    is_nullable = not {*dtypes} <= PLAIN
    if stored not in PLAIN or row.locates or (is_nullable and not options.skipna):
        return None
    if options.min_count or sources((row,), stored, options, False) != (row,):
        return None
    model, gappy = with_and_without_gaps(name_of(row), dtypes, itself, axis=axis)
    operation = operation_of((row,), options, False)
    found = computed(operation, np.ones(1, stored), None, EVERYTHING)[0].dtype
    wanted = getattr(model.dtype, "numpy_dtype", model.dtype)
    counts_truths = stored.kind == "b" and wanted.kind == "u"  # as Arrow's totals of booleans do
    if gappy or not (found == wanted or found.kind == wanted.kind == "f" or counts_truths):
        return None
    is_python = gives_python_number(name_of(row), dtypes, 1, options.skipna, False)
    return Plain(operation, wanted, is_nullable, is_python or is_arrow(model.dtype))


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
