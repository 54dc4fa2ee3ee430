"""What a row of the table of statistics can say. Most rows need only the first few fields."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, Flag, auto
from typing import Any, NamedTuple

import numpy as np

from .dtypes import DType, inexact, nearest
from .order import LineKernel
from .tape import Tape
from .values import Values


class Walk(Flag):
    """Where a statistic is offered by its name. All work on axes and Dask; reducers in fuse too."""

    NONE = 0
    DESCRIBE = auto()  # and the xarray accessor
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
    of_reducer: bool = False  # it shapes the state, and is fixed in a plan; else the projection's


@dataclass(frozen=True, eq=False)
class Statistic:
    name: str  # which its reducer knows as a projection
    kernel: str | LineKernel  # a reducer's name, or what to ask of the order kernels
    # Plain NumPy, for a 1-D array of the values that take part, and then any parameter.
    twin: Callable[..., Any]
    result: Callable[[DType], DType] = inexact  # the dtype, for that of the values
    walks: Walk = Walk.DESCRIBE | Walk.STREAMS
    empty: Empty = field(default_factory=Empty)
    parameter: Parameter | None = None
    # The power of each variable's unit in that of the result. None if they may not have any.
    units: tuple[int, ...] | None = ()
    weight_units: int | None = 0  # likewise, for the unit of the weights
    dated: Dated | None = None  # if it takes dates or durations

    # A row takes complex values if it has one of these.
    prepare: Callable[[Tape, Values], Values] | None = None  # makes real values for the reducer
    from_parts: Callable[..., Any] | None = None  # joins the results for the two parts

    # With weights. A row that has neither of these only leaves out the values of zero weight.
    weighted: str | None = None  # the reducer that takes them as its last plane
    absorb: Callable[[Tape, Values], Values] | None = None  # or what works them into the values

    # Other ways to the result.
    wrapped: str | None = None  # a quicker reducer for integer results, which wrap
    borrows: tuple[str, ...] = ()  # other reducers that give it, if they are there anyway
    difference_of: tuple[str, ...] = ()  # two other rows
    with_initial: str | None = None  # the projection when there is an initial value
    with_center: str | None = None  # the projection of distances from a given center

    # How an initial value joins the result.
    identity: float | None = None
    ufunc: np.ufunc | None = None
    nan_ufunc: np.ufunc | None = None  # if the nan form has another

    # What sort of result it is, on which NumPy's rules for the arguments depend.
    averages: bool = False  # it divides by the count
    selects: bool = False  # an extreme, which is exact in the dtype of the values
    locates: bool = False  # a position along the reduced axes
    of_truth: bool = False  # it depends only on which values are nonzero

    @property
    def same_units(self) -> bool:
        return self.units == (1,)

    @property
    def reducer(self) -> str:
        """Empty for an order statistic, which has no state."""
        return self.kernel if isinstance(self.kernel, str) else ""

    @property
    def question(self) -> LineKernel | None:
        return None if isinstance(self.kernel, str) else self.kernel

    def takes(self, dtype: DType) -> bool:
        return dtype.kind != "c" or self.prepare is not None or self.from_parts is not None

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
