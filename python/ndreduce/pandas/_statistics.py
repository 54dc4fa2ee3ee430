"""pandas' statistics of slices or groups, in terms of the table's. Missing results are masked."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from .._accessor.refusals import require_quantiles
from .._accessor.stand_in import itself
from .._api.axes.describe import describe
from .._api.groupby import GroupBy
from .._api.windows.moving import SHORT_NAMES
from .._compat.arguments import require_statistic
from .._compat.quantiles import quiet_quantile
from .._core.dtypes import FLOAT64, Array, DType
from .._core.faults import NoKernel
from .._core.table.operation import Operation
from .._core.table.row import Dated, Statistic, Walk
from .._core.table.statistics import ALL, COUNT, MEAN, NUNIQUE, STATISTICS, STD, find_row
from .._operands.arguments import as_operation
from .._operands.containers.adapter import adapt
from .._operands.containers.arrow import is_arrow
from .._operands.pipeline import evaluate
from ._columns import PLAIN, Block, has_gaps
from ._precedents import TwoGroups, of_floats, with_and_without_gaps

# pandas' names for the rows that it calls otherwise.
NAMES = SHORT_NAMES | {"kurtosis": "kurt", "argmin": "idxmin", "argmax": "idxmax"}
ROW_NAMES = {theirs: ours for ours, theirs in NAMES.items()} | {"product": "prod"}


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


def describing(rows: tuple[Statistic, ...], options: Options) -> dict[str, Any]:
    """The arguments for `describe`. NaN is true, so to skip it for `all` would only take time."""
    stats, skipna = [row.name for row in rows], options.skipna and rows != (ALL,)
    return {"stats": stats, "ddof": options.ddof, "skipna": skipna, "dtype": FLOAT64}


@lru_cache(1024)
def operation_of(rows: tuple[Statistic, ...], options: Options) -> Operation:
    return as_operation(rows, describing(rows, options)["skipna"], options.ddof, 0, FLOAT64)


class Slices(NamedTuple):
    values: Array  # 2-D
    axis: int | None
    groups: GroupBy | None = None
    options: Options = DEFAULTS

    def describe(self, *rows: Statistic) -> Any:
        """A reduced axis stays, with a length of 1, as an axis of groups does."""
        if not self.groups:
            return describe(self.values, self.axis, keepdims=True, **describing(rows, self.options))
        if len(self.values) != len(self.groups._partition.codes):
            raise NoKernel("the number of rows has changed")
        operand, domain = adapt("groupby", self.values, dates=True), self.groups._along((0,))
        return evaluate(operation_of(rows, self.options), operand, domain)

    def may_be_empty(self) -> bool:
        """In a way that an integer result cannot tell."""
        counted = self.groups is not None or np.ma.isMaskedArray(self.values)
        return counted and self.values.dtype.kind in "biu"

    def least_count(self, row: Statistic) -> int:
        """With fewer values a result is missing, though its kernel does not say so."""
        if self.options.min_count or not self.may_be_empty():
            return self.options.min_count
        return math.isnan(row.empty.value) and row.result(self.values.dtype).kind != "f"

    def sources(self, row: Statistic) -> tuple[Statistic, ...]:
        """The rows from which pandas' statistic of that name is made."""
        if row.name in SHAPES:
            return row, STD, COUNT
        if row.dated is Dated.TOTAL and self.values.dtype.kind == "m":
            return row, MEAN, COUNT
        return (row, COUNT) if self.least_count(row) or not self.options.dropna else (row,)

    def sizes(self) -> Any:
        """With their gaps."""
        if self.groups:
            return self.groups.count(self.groups.codes)[:, None]
        return np.size(self.values, self.axis)


def slices_of(block: Block, axis: int | None, groups: GroupBy | None, options: Options) -> Slices:
    if not options.skipna and block.is_nullable and has_gaps(block.values):
        raise NoKernel("no kernel propagates NA")
    return Slices(block.values, axis, groups, options)


class Reading:
    """Some statistics of the same slices. The first that is asked for reads the values for all."""

    def __init__(self, slices: Slices, rows: Sequence[Statistic]) -> None:
        self.slices = slices
        self.rows = [row for row in rows if row.takes(slices.values.dtype)]
        self.found: dict[Statistic, Array] = {}

    def statistic(self, row: Statistic) -> Array:
        require_statistic(row, self.slices.values.dtype)
        if not self.found:
            self.read()
        slices, found = self.slices, self.found
        result = found[row]
        if row.name in SHAPES:
            return unbiased(row, result, found[STD], found[COUNT], slices)
        if row is NUNIQUE and not slices.options.dropna:
            result = result + (found[COUNT] < slices.sizes())
        if row.locates and (np.count_nonzero(result < 0) or self.keeps_gaps()):
            raise NoKernel("a position is missing")
        if row.dated is Dated.TOTAL and result.dtype.kind == "m":
            refuse_overflow(found[MEAN], found[COUNT])
        if (least := slices.least_count(row)) and np.count_nonzero(missing := found[COUNT] < least):
            return np.ma.array(result, mask=missing)
        return result

    def read(self) -> None:
        needed = {source: None for row in self.rows for source in self.slices.sources(row)}
        self.found = dict(zip(needed, self.slices.describe(*needed), strict=True))

    def keeps_gaps(self) -> bool:
        return not self.slices.options.skipna and has_gaps(self.slices.values)


class Plain(NamedTuple):
    """A statistic that follows from `describe` in the same way, whatever the values are."""

    describe: Callable[..., Any]  # of the values and an axis
    dtype: DType  # of pandas' result
    shape: "Shape | None"
    of_equals: float  # the result of a shape for equal values
    is_nullable: bool
    gives_python: bool  # numbers, as Arrow does

    def of_slices(self, values: Array, axis: int) -> Array:
        result, *others = self.describe(values, axis)
        if self.shape:
            std, count = others
            result = self.shape.unbiased(result, count, std == 0, self.of_equals)
        return result.astype(self.dtype, copy=False)  # type: ignore[no-any-return]

    def of_column(self, values: Array) -> Any:
        """None where a nullable array may have a rule of its own for the result."""
        found = self.describe(values)
        value: Any = self.shape.of_one(found, self.of_equals) if self.shape else found[0]
        if self.is_nullable and (value != value or (self.shape and not value)):
            return None
        value = value if type(value) is self.dtype.type else self.dtype.type(value)
        return value.item() if self.gives_python else value


def as_plain(row: Statistic, block: Block, axis: int, options: Options) -> Plain | None:
    if type(block.values) is not np.ndarray:
        return None
    return plain_for(row, block.dtypes, block.values.dtype, axis, options)


@lru_cache(1024)
def plain_for(
    row: Statistic, dtypes: tuple[Any, ...], stored: DType, axis: int, options: Options
) -> Plain | None:
    if stored not in PLAIN:
        return None
    sample, is_nullable = Slices(np.ones((1, 1), stored), 0, None, options), not {*dtypes} <= PLAIN
    if row.locates or not row.takes(stored) or (is_nullable and not options.skipna):
        return None
    sources, shape = sample.sources(row), SHAPES.get(row.name)
    if sample.least_count(row) or not (shape or sources == (row,)):
        return None
    model, gappy = with_and_without_gaps(name_of(row), dtypes, itself, axis=axis)
    found, wanted = sample.describe(row)[0].dtype, getattr(model.dtype, "numpy_dtype", model.dtype)
    if gappy or not (found == wanted or found.kind == wanted.kind == "f"):
        return None
    call = partial(describe, **describing(sources, options))
    of_equals = of_floats(name_of(row)).value if shape and not is_nullable else math.nan
    return Plain(call, wanted, shape, of_equals, is_nullable, is_arrow(model.dtype))


def refuse_overflow(mean: Array, count: Array) -> None:
    if (np.abs(mean[~np.isnat(mean)].view(np.int64) / 2**62) * count.max() > 1).any():
        raise NoKernel("the total may overflow, which pandas refuses")


class Shape(NamedTuple):
    """A statistic that pandas corrects for bias."""

    least: int  # values
    correction: Callable[[Any], tuple[Any, Any]]  # a factor and a term, for these counts

    def unbiased(self, biased: Array, count: Array, are_equal: Array, of_equals: float) -> Array:
        factor, term = self.correction(count.astype(FLOAT64, copy=False))
        result: Array = biased * factor + term
        result[are_equal] = of_equals
        result[~(count >= self.least)] = np.nan  # a count may be NaN
        return result

    def of_one(self, found: Sequence[Any], of_equals: float) -> float:
        """Likewise for one slice."""
        biased, std, count = found
        if count < self.least:
            return math.nan
        factor, term = self.correction(float(count))
        return of_equals if std == 0 else float(biased * factor + term)


def skew_correction(n: Any) -> tuple[Any, Any]:
    return np.sqrt(n * (n - 1)) / (n - 2), 0.0


def kurtosis_correction(n: Any) -> tuple[Any, Any]:
    share = (n - 1) / ((n - 2) * (n - 3))
    return (n + 1) * share, 6 * share


SHAPES = {"skew": Shape(3, skew_correction), "kurtosis": Shape(4, kurtosis_correction)}


def unbiased(row: Statistic, biased: Array, std: Array, count: Array, slices: Slices) -> Array:
    of_equals = of_floats(name_of(row), TwoGroups() if slices.groups else itself).value
    return SHAPES[row.name].unbiased(biased, count, std == 0, of_equals)


def as_shares(q: Any, interpolation: Any) -> Array:
    shares = np.asarray(q)
    if shares.dtype.kind not in "iuf":
        raise NoKernel("q is not a number or a list of some")
    require_quantiles(shares, interpolation)
    return shares.astype(FLOAT64).reshape(-1)


def quantiles_of(slices: Slices, shares: Array, interpolation: str) -> Array:
    """The first axis is that of the shares, and a reduced axis goes."""
    values, axis, groups = slices[:3]
    if groups:
        found = groups.quantile(values, shares, axis, method=interpolation, skipna=True)
    else:
        found = quiet_quantile(values, shares, axis, interpolation, skipna=True)
    if not slices.may_be_empty():
        return found
    empty = slices.describe(COUNT)[0].reshape(found.shape[1:]) == 0
    return np.ma.array(found, mask=np.broadcast_to(empty, found.shape).copy())
