"""The table of operations. All else asks a row, and never tests its name; row.py has the fields."""

import math
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from ..dtypes import FLOAT64, accumulated, always, boolean, index, inexact, real_inexact, same
from ..line import (
    DEVIATION,
    MEDIAN,
    METHODS,
    RANK,
    SPANNED,
    SPEARMAN,
    census,
    clipping,
    quantiles,
    ranks,
)
from . import parts, twins
from .row import (
    Dated,
    Derived,
    Empty,
    Parameter,
    Percentile,
    ScanKernel,
    Spread,
    Statistic,
    Target,
    Total,
    Walk,
)
from .values import magnitude, real_part, times_root_of_weight, truth


class Table(dict[str, Statistic]):
    def __missing__(self, name: str) -> Statistic:
        """There is a row for any percentile, such as "p2.5"."""
        if not (re.fullmatch(r"p[0-9]+(\.[0-9]+)?", name) and float(name[1:]) <= 100):
            raise KeyError(name)
        return percentile(name)


@lru_cache(1024)
def percentile(name: str) -> Statistic:
    q = float(name[1:])
    kernel, twin = quantiles((q / 100,)), partial(twins.percentile, q=q)
    return replace(QUANTILES, name=name, kernel=kernel, twin=twin, walks=Walk.DESCRIBE, output=0)


def add(name: str, *fields: Any, **named: Any) -> Statistic:
    STATISTICS[name] = row = Statistic(name, *fields, **named)
    return row


def find_row(name: Any) -> Statistic | None:
    try:
        return STATISTICS[name] if isinstance(name, str) else None
    except KeyError:
        return None


def rows_of(names: Iterable[str]) -> tuple[Statistic, ...]:
    return tuple(map(STATISTICS.__getitem__, names))


def offered(walk: Walk) -> tuple[str, ...]:
    """But for the percentiles."""
    return tuple(name for name, row in STATISTICS.items() if walk in row.walks)


STATISTICS = Table()


STREAMED = Walk.DESCRIBE | Walk.STREAMS
NOT_MOVING = STREAMED | Walk.BOXES
NOT_BOXES = STREAMED | Walk.MOVING
EVERYWHERE = NOT_MOVING | Walk.MOVING

DDOF = Parameter("ddof", 0)
NO_IDENTITY = "zero-size array to {operation} which has no identity"
NO_EXTREME = Empty(error=NO_IDENTITY, all_nan=RuntimeWarning)
NO_POSITION = Empty(-1, error="attempt to get {name} of an empty sequence", all_nan=ValueError)

SAME, TOTAL, NO_UNIT = (1,), Total([1]), None
SPREAD, SQUARED, PRODUCT, RATIO = Spread([1]), Spread([2]), Spread([1, 1]), Spread([-1, 1])

# What several rows have in common.
extreme = partial(add, result=same, walks=EVERYWHERE, empty=NO_EXTREME, units=SAME,
                  dated=Dated.POINT, selects=True, ignores_repeats=True)  # fmt: skip
position = partial(add, result=index, walks=Walk.DESCRIBE | Walk.MOVING, empty=NO_POSITION,
                   dated=Dated.NUMBER, locates=True, ignores_repeats=True)  # fmt: skip
member = partial(add, result=same, walks=STREAMED, units=SAME, dated=Dated.MEMBER,
                 from_parts=parts.join, ignores_repeats=True)  # fmt: skip
logical = partial(add, prepare=truth, of_truth=True, ignores_repeats=True)
filling = partial(add, units=SAME, dated=Dated.POINT, fills=True)
paired = partial(add, kernel="comoments", weighted="weighted_comoments")
fitted = partial(add, kernel="regression", weighted="weighted_regression")

# fmt: off
# Statistics of one variable that users can name.
COUNT = add("count", "sum", np.size, index, STREAMED, Empty(0), dated=Dated.NUMBER,
            prepare=real_part, borrows=("variance",), weighted="weighted_sum", stencil=Target.COUNT)
SUM = add("sum", "sum", np.sum, accumulated, EVERYWHERE, Empty(0), units=TOTAL, dated=Dated.TOTAL,
          from_parts=parts.join, wrapped="wrapped_sum", identity=0, ufunc=np.add,
          weighted="weighted_sum", weight_units=1, stencil=Target.SUM,
          with_initial="signed_sum")  # which does not start from +0
PROD = add("prod", "product", np.prod, accumulated, Walk.DESCRIBE | Walk.BOXES, Empty(1),
           units=NO_UNIT, wrapped="wrapped_product", identity=1, ufunc=np.multiply)
MEAN = add("mean", "sum", np.mean, inexact, EVERYWHERE, Empty(warning="Mean of empty slice"),
           units=SAME, dated=Dated.POINT, from_parts=parts.join, averages=True,
           weighted="weighted_sum", stencil=Target.MEAN)
add("var", "variance", twins.var, real_inexact, EVERYWHERE, parameter=DDOF, units=SQUARED,
    from_parts=parts.add, with_center="mean_square", averages=True, weighted="weighted_variance")
STD = add("std", "variance", twins.std, real_inexact, EVERYWHERE, parameter=DDOF, units=SPREAD,
          dated=Dated.SPAN, from_parts=parts.hypot, with_center="root_mean_square", averages=True,
          weighted="weighted_variance")
# The total weight has no function of its own, and so is not in the table.
WEIGHT = Statistic("weight", "sum", result=real_inexact, empty=Empty(0), prepare=real_part,
                   weighted="weighted_sum", unweighted=COUNT)
add("sem", Derived((STD, WEIGHT), lambda std, count: std / np.sqrt(count)),
    lambda values, ddof: twins.std(values, ddof) / np.sqrt(values.size), real_inexact, NOT_MOVING,
    parameter=DDOF, units=SPREAD, dated=Dated.SPAN, weight_units=NO_UNIT, averages=True)
MIN = extreme("min", "min", np.min, identity=math.inf, ufunc=np.minimum, nan_ufunc=np.fmin,
              stencil=Target.MINIMUM)
MAX = extreme("max", "max", np.max, identity=-math.inf, ufunc=np.maximum, nan_ufunc=np.fmax,
              stencil=Target.MAXIMUM)
add("ptp", Derived((MAX, MIN), np.subtract), np.ptp, same, empty=Empty(error=NO_IDENTITY),
    units=SPREAD, dated=Dated.SPAN, ufunc=np.maximum, selects=True)
ARGMIN = position("argmin", "argmin", np.argmin)
position("argmax", "argmax", np.argmax)
add("skew", "shape", twins.skew, walks=NOT_BOXES, weighted="weighted_shape")
add("kurtosis", "shape", twins.kurtosis, walks=NOT_BOXES, weighted="weighted_shape")
member("first", "first", twins.first)
member("last", "last", twins.last)
add("logsumexp", "logsumexp", np.logaddexp.reduce, inexact, NOT_MOVING, Empty(-math.inf),
    units=NO_UNIT, weighted="weighted_logsumexp", weight_units=NO_UNIT)
add("norm", "norm", np.linalg.norm, real_inexact, NOT_MOVING, Empty(0),
    Parameter("ord", 2, of_reducer=True), units=TOTAL, prepare=magnitude,
    absorb=times_root_of_weight, weight_units=NO_UNIT)
add("median", MEDIAN, twins.median, inexact, EVERYWHERE & ~Walk.STREAMS,
    Empty(all_nan=RuntimeWarning), units=SAME, dated=Dated.POINT,
    of_dates=quantiles((0.5,), METHODS["averaged_inverted_cdf"]))  # as NumPy's median rounds
add("mad", DEVIATION, twins.mad, walks=Walk.DESCRIBE, units=SPREAD)
MODE = add("mode", census(mode=True), twins.mode, same, Walk.DESCRIBE, units=SAME,
           dated=Dated.MEMBER, of_dates=census(mode=True, dated=True))
NUNIQUE = add("nunique", census(mode=False), twins.nunique, index, Walk.DESCRIBE, Empty(0),
              dated=Dated.NUMBER)
ANY = logical("any", "any", np.any, boolean, Walk.DESCRIBE, Empty(0))
ALL = logical("all", "all", np.all, boolean, Walk.DESCRIBE, Empty(1),
              prepare=partial(truth, of_absent=True))
logical("count_nonzero", "nonzero", np.count_nonzero, index, empty=Empty(0))
ROWS = tuple(STATISTICS.values())

# Statistics of two variables, whose twins take both.
PAIR_ROWS = (
    paired("pairs", twin=twins.pair_count, result=index, empty=Empty(0), projection="count"),
    paired("covariance", twin=twins.covariance, parameter=DDOF, units=PRODUCT),
    paired("correlation", twin=twins.correlation),
    fitted("slope", twin=twins.slope, units=RATIO),
    fitted("intercept", twin=twins.intercept, units=(0, 1)),
    fitted("stderr", twin=twins.stderr, units=RATIO, weight_units=NO_UNIT),
)
# By the name of the method.
CORRELATIONS = {
    "pearson": STATISTICS["correlation"],
    "spearman": add("spearman", SPEARMAN, dated=Dated.NUMBER),
}

# Operations to whose kernels each call gives its own options.
QUANTILES = add("quantile", MEDIAN, units=SAME, dated=Dated.POINT, output=slice(None))
WEIGHTED_QUANTILES = add("weighted_quantile", SPANNED, result=always(FLOAT64), units=SAME,
                         output=slice(None), weighted=SPANNED.name)
add("rank", RANK, dated=Dated.NUMBER, of_newest=True)
RANKS = add("ranks", ranks(), result=always(FLOAT64), dated=Dated.NUMBER)
PERCENTILE = Statistic("percentile", Percentile(50), result=same, units=SAME, dated=Dated.POINT,
                       stencil=Target.PERCENTILE)  # of a filter
# No outlier can take a middle value far from the rest.
MIDDLE = Statistic("middle", quantiles((0.5,), METHODS["lower"]), result=same)
CLIPPING = clipping(3, 3, rounds=5, about_mean=False, by_deviation=False, readmits=False, ddof=0)
add("clipped_mean", CLIPPING, units=SAME, output=0, origin=MIDDLE)
add("clipped_median", CLIPPING, units=SAME, output=1, origin=MIDDLE)
add("clipped_std", CLIPPING, units=SPREAD, output=2, origin=MIDDLE)
add("ewm_mean", ScanKernel("decaying_mean"), projection="mean", units=SAME)
add("ewm_var", ScanKernel("decaying_moments"), projection="var", units=SQUARED, origin=MIN)
add("ewm_std", ScanKernel("decaying_moments"), projection="std", units=SPREAD, origin=MIN)
add("ewm_cov", ScanKernel("decaying_comoments"), projection="covariance", units=PRODUCT, origin=MIN)
add("ewm_corr", ScanKernel("decaying_comoments"), projection="correlation", origin=MIN)
FFILL = filling("ffill", ScanKernel("fill"), result=same, projection="fill")
BFILL = filling("bfill", ScanKernel("fill", reverses=True), result=same, projection="fill")
INTERPOLATE = filling("interpolate", ScanKernel("interpolation"))
# fmt: on

# For a reducer, the one that takes its place when there are weights.
WEIGHTED = {
    reducer: row.weighted
    for row in STATISTICS.values()
    for reducer in (row.reducer, row.wrapped)
    if reducer and row.weighted
}
BY_PROJECTION = {
    projection: row
    for row in ROWS
    for projection in (row.name, row.with_initial, row.with_center)
    if projection
}
