"""What a row of the table can say. Most rows need only the first few fields."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, Flag, IntEnum, auto
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..dtypes import Array, DType, inexact, nearest
from ..line import LineKernel
from ..tape import Instruction, Tape
from .values import Values

UNLIMITED = 2**63 - 1


class Walk(Flag):
    """Where a statistic is offered by its name. All work on axes and Dask; reducers in fuse too."""

    NONE = 0
    DESCRIBE = auto()  # and groups, and the accessors
    STREAMS = auto()  # Accumulator
    MOVING = auto()  # move_sum and its siblings
    BOXES = auto()  # reduce_window


class Dated(Enum):
    """What a statistic of dates or durations is. All but the first two are NaT after a NaT."""

    NUMBER = auto()
    MEMBER = auto()  # one of the values, whichever the others are
    POINT = auto()  # of the values' dtype
    SPAN = auto()  # a duration
    TOTAL = auto()  # a duration, and only of durations


class Target(IntEnum):
    """What a stencil can give of each box; as in pyx/base/stencil.pxd."""

    MINIMUM, MAXIMUM, PERCENTILE, SUM, MEAN, COUNT = range(6)


class Spread(tuple[int, ...]):
    """Powers of the units of differences: a spread of degrees Celsius is not a temperature."""


class Total(tuple[int, ...]):
    """Powers of units that must have a true zero: degrees Celsius don't add up to a temperature."""


class Empty(NamedTuple):
    """What comes of a slice with no values. Only NumPy's functions warn of it or refuse it."""

    value: float = math.nan  # for an integer result, see Statistic.of_nothing
    warning: str | None = None
    error: str | None = None  # of a ValueError, where there is no `initial`
    all_nan: type[Exception] | None = None  # what the nan form makes of a slice of only NaN


class Parameter(NamedTuple):
    keyword: str  # in the public functions
    default: float
    of_reducer: bool = False  # it shapes the state, and is fixed in a row; else it is the ddof


class Derived(NamedTuple):
    """A statistic made of others. For a floating result, they come in double precision."""

    parts: tuple["Statistic", ...]
    finish: Callable[..., Any]  # elementwise NumPy, which Dask and fuse understand too


class Decay(NamedTuple):
    """As in pyx/base/scan.pxd."""

    alpha: float = 1
    adjust: bool = True
    ignore_gaps: bool = False
    biased: bool = False
    min_count: int = 1


class Reach(NamedTuple):
    """Which places of a gap are filled, as in pyx/base/scan.pxd."""

    forward: int = UNLIMITED
    backward: int = 0
    max_gap: float = math.inf
    outside: bool = False


class ScanKernel(NamedTuple):
    name: str
    decay: Decay = Decay()
    reach: Reach = Reach()
    reverses: bool = False  # it runs from the end of a series to its start


class Percentile(NamedTuple):
    """The value of a box whose rank is this share of the count, rounded down; or else the last."""

    percent: float


class Fold(NamedTuple):
    """A caller's function of two values, as a tape that combines the taps of a window."""

    instructions: tuple[Instruction, ...]
    registers: tuple[int, ...]
    dtype: DType  # of the arguments
    arguments: tuple[int, ...]  # which of the two each input of the tape is
    scalars: tuple[Array, ...]


@dataclass(frozen=True, eq=False)
class Statistic:
    name: str
    kernel: str | LineKernel | ScanKernel | Percentile | Fold | Derived  # a str names a reducer
    # Plain NumPy, for a 1-D array of the values that take part, and then any parameter.
    twin: Callable[..., Any] | None = None
    result: Callable[[DType], DType] = inexact  # the dtype, for that of the values
    walks: Walk = Walk.NONE
    empty: Empty = field(default_factory=Empty)
    parameter: Parameter | None = None
    # The power of each variable's unit in that of the result. None if they may not have any.
    units: tuple[int, ...] | None = ()
    weight_units: int | None = 0  # likewise, for the unit of the weights
    dated: Dated | None = None  # if it takes dates or durations

    # Which of its kernel's results it is.
    projection: str | None = None  # of a reducer or a scan, if that is not the row's name
    output: int | slice = 0  # of a line kernel

    # A reducer takes complex values if its row has one of these.
    prepare: Callable[[Tape, Values], Values] | None = None  # makes real values for the reducer
    from_parts: Callable[..., Any] | None = None  # joins the results for the two parts

    # It takes weights if its row has one of these.
    weighted: str | None = None  # the kernel that takes them, as its last plane or its tags
    absorb: Callable[[Tape, Values], Values] | None = None  # what works them into the values
    ignores_repeats: bool = False  # so they only leave out the values of zero weight

    # Other ways to the result.
    wrapped: str | None = None  # a quicker reducer for integer results, which wrap
    borrows: tuple[str, ...] = ()  # other reducers that give it, if they are there anyway
    unweighted: "Statistic | None" = None  # the row that gives it when there are no weights
    of_dates: LineKernel | None = None  # the kernel for dates, if they are rounded another way
    origin: "Statistic | None" = None  # what to measure wide integers from, if it works in doubles
    stencil: Target | None = None  # for boxes that have no strides and no dilations
    with_initial: str | None = None  # the projection when there is an initial value
    with_center: str | None = None  # the projection of distances from a given center

    # How an initial value joins the result.
    identity: float | None = None
    ufunc: np.ufunc | None = None
    nan_ufunc: np.ufunc | None = None  # if the nan form has another

    # What sort of result it is.
    averages: bool = False  # it divides by the count
    selects: bool = False  # an extreme, which is exact in the dtype of the values
    locates: bool = False  # a position along the reduced axes
    of_truth: bool = False  # it depends only on which values are nonzero
    fills: bool = False  # it gives values to the gaps, and leaves the others as they are
    of_newest: bool = False  # it is about the value at a window's end

    def __getstate__(self) -> dict[str, Any]:
        """For Dask. A function of NumPy's does not pickle once its name leads to ours."""
        return vars(self) | {"twin": None}

    @property
    def same_units(self) -> bool:
        return self.units == (1,)

    @property
    def reducer(self) -> str:
        """Empty for any other kernel."""
        return self.kernel if isinstance(self.kernel, str) else ""

    @property
    def line(self) -> LineKernel | None:
        return self.kernel if isinstance(self.kernel, LineKernel) else None

    @property
    def parts(self) -> tuple["Statistic", ...]:
        """The rows whose kernels give it: itself, unless it is derived."""
        if not isinstance(self.kernel, Derived):
            return (self,)
        return tuple(part for each in self.kernel.parts for part in each.parts)

    @property
    def takes_ddof(self) -> bool:
        return self.parameter is not None and not self.parameter.of_reducer

    @property
    def takes_weights(self) -> bool:
        return all(each.weighted or each.absorb or each.ignores_repeats for each in self.parts)

    def takes(self, dtype: DType) -> bool:
        if dtype.kind in "mM":
            return self.dated is not None and (self.dated is not Dated.TOTAL or dtype.kind == "m")
        if dtype.kind != "c" or isinstance(self.kernel, Fold):
            return True
        return all(each.prepare or each.from_parts for each in self.parts)

    def result_for(self, values: DType, weighted: bool) -> DType:
        """Weights need not be whole, so a weighted total of integers is not one."""
        return self.result(inexact(values) if weighted and self.wrapped else values)

    def reducer_for(self, result: DType) -> str:
        return self.wrapped if self.wrapped and result.kind in "iu" else self.reducer

    def of_nothing(self, result: DType) -> Any:
        """The result for no values. Integers have no NaN, and take any identity, or else 0."""
        if result.kind in "fc" or self.identity is None:
            return nearest(self.empty.value, result)
        return nearest(self.identity, result)


@lru_cache(256)
def variant(row: Statistic, **fields: Any) -> Statistic:
    """The row with a call's own kernel, dtype or parameter. Equal variants share their plans."""
    return replace(row, **fields)
