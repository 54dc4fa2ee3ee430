"""The kernels that take a whole line of values, as Python names them; see pyx/base/line.pxd."""

import math
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from .dtypes import FLOAT64, DType

# The numbers are those of pyx/kernels/lines/quantiles.pyx.
LINEAR, LOWER, HIGHER, MIDPOINT, NEAREST, PLOTTED, INVERTED, AVERAGED, CLOSEST = range(9)
NORMAL_STD = 1.482602218505602  # of a normal distribution whose median deviation is 1
TAGS = {"f": 0, "i": 1, "u": 2}  # the kind of 64-bit numbers whose bits the tags are
TIES = {"min": 0, "average": 0.5, "max": 1}  # where among its equals a value is ranked
RANKINGS = (*TIES, "dense", "ordinal")
GAP_RANKS = ("keep", "top", "bottom")  # gaps have no rank, or the first ones, or the last


class Method(NamedTuple):
    rule: int
    alpha: float = 0
    beta: float = 0

    @property
    def is_discrete(self) -> bool:
        return self.rule in (LOWER, HIGHER, NEAREST, INVERTED, CLOSEST)


METHODS = {
    "inverted_cdf": Method(INVERTED),
    "averaged_inverted_cdf": Method(AVERAGED),
    "closest_observation": Method(CLOSEST),
    "interpolated_inverted_cdf": Method(PLOTTED, 0, 1),
    "hazen": Method(PLOTTED, 1 / 2, 1 / 2),
    "weibull": Method(PLOTTED, 0, 0),
    "linear": Method(LINEAR),
    "median_unbiased": Method(PLOTTED, 1 / 3, 1 / 3),
    "normal_unbiased": Method(PLOTTED, 3 / 8, 3 / 8),
    "lower": Method(LOWER),
    "higher": Method(HIGHER),
    "midpoint": Method(MIDPOINT),
    "nearest": Method(NEAREST),
}


class Keys(Enum):
    """The dtype in which a kernel is given its values."""

    EXACT = auto()  # the narrowest that holds them all, for a kernel that picks values
    AS_RESULT = auto()  # likewise, but float64 for that result, for one that subtracts keys
    FLOATS = auto()  # as EXACT, but 64-bit integers are rounded to float64
    LONG = auto()  # as EXACT, but float64 in place of float32


class Passes(NamedTuple):
    """The most that a kernel asks of a line that is too long to copy. They may be infinite."""

    selections: float  # of its levels, or of a median
    sums: float = 0


class LineKernel(NamedTuple):
    """Kernels that differ only in q may share a read, with the union of their q."""

    name: str  # that a file in pyx/kernels/lines/ registers
    q: tuple[float, ...] = ()  # ascending levels from 0 to 1, with one output for each
    options: tuple[float, ...] = ()  # in the order in which the kernel registers them
    skipna: bool = False
    width: int = 1  # the number of outputs, if there is no q: 1, k, or the length of the line
    keys: Keys = Keys.EXACT
    passes: Passes | None = None  # without them, even a very long line is copied
    slides: bool = False  # it serves moving windows of a fixed count
    piles: bool = False  # it takes a long line in piles, on all threads
    counts: bool = False  # it needs only how often each value occurs, which all threads can count

    @property
    def outputs(self) -> int:
        """For each line."""
        return len(self.q) or self.width

    def key_dtype(self, values: DType, result: DType) -> DType:
        if values.kind in "iu" and values.itemsize == 8 and self.keys is not Keys.FLOATS:
            return np.dtype(f"{values.kind}8")
        if self.keys is Keys.LONG:
            return FLOAT64
        if self.keys is Keys.AS_RESULT and values.kind == "f" and result == FLOAT64:
            return FLOAT64
        return np.result_type(values, np.float32)


def quantiles(q: Iterable[float], method: Method = METHODS["linear"]) -> LineKernel:
    levels = tuple(map(float, q))
    return LineKernel("quantiles", levels, tuple(method), width=0, passes=Passes(1), slides=True)


def clipping(
    lower: float,
    upper: float,
    rounds: int,
    about_mean: bool,
    by_deviation: bool,
    readmits: bool,
    ddof: float = 0,
    bounds: bool = False,
) -> LineKernel:
    """The mean, median and std of the finite values that sigma clipping leaves.

    `lower` and `upper` are in units of the spread, and -1 `rounds` is no limit. If it `readmits`,
    the last bounds alone count, so that a value that was clipped may return. With `bounds`, the
    outputs are the least and the most that a value can be and be left, and the last round's bounds.
    """
    options = lower, upper, rounds, about_mean, by_deviation, readmits, ddof, bounds
    passes = Passes(math.inf, math.inf)
    if rounds >= 0:
        passes = Passes(rounds + 1 + rounds * by_deviation, rounds + 1)
    return LineKernel(
        "clipping", options=options, skipna=True, width=3 + bounds, keys=Keys.FLOATS, passes=passes
    )


def ranking(
    method: str = "average", ascending: bool = True, pct: bool = False, center: bool = False
) -> LineKernel:
    """pandas' rolling rank, from 1 to the count. The method is one of TIES.

    It is that of the last value to enter the window, as it was at that time; so the windows that
    are cut off by the end of a series repeat one rank. `center` says that there may be such, which
    the walk for fixed counts would fill up with gaps. A window with no values gives NaN.
    """
    options = True, TIES[method], not ascending, pct
    return RANK._replace(options=options, slides=not center)


def ranks(
    method: str = "average", ascending: bool = True, pct: bool = False, gaps: str = "keep"
) -> LineKernel:
    """The rank of each value in its line. The method is of RANKINGS, and `gaps` of GAP_RANKS."""
    options = TIES.get(method, 0), method == "ordinal", not ascending, pct, GAP_RANKS.index(gaps)
    name = "dense_ranks" if method == "dense" else "ranks" if gaps == "keep" else "ranks_with_gaps"
    return LineKernel(name, options=options, piles=True)


def census(mode: bool, dated: bool = False) -> LineKernel:
    """The mode, or else the number of distinct values. If they are `dated`, NaT is their NaN."""
    return LineKernel("census", options=(mode, dated), counts=True)


MEDIAN = quantiles([0.5])
# xarray's weighted quantiles, which are means over a span of the weight.
SPANNED = LineKernel("weighted_quantiles", (0.5,), width=0, keys=Keys.FLOATS)
# The median distance from the median.
DEVIATION = LineKernel("deviation", keys=Keys.AS_RESULT, passes=Passes(2), slides=True)
# Spearman's correlation with the partner, whose option is one of TAGS. And a quicker way to it from
# the mean ranks of each variable alone, which have NaN for gaps.
SPEARMAN = LineKernel("spearman", options=(TAGS["f"],), keys=Keys.LONG, piles=True)
SPEARMAN_OF_RANKS = LineKernel("spearman_of_ranks", skipna=True, keys=Keys.LONG)
# The rank of a window's newest value, from -1 to 1.
RANK = LineKernel("newest_rank", options=(False, 0.5, False, False), slides=True)
