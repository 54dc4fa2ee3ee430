"""The table of statistics. All else asks a row, and never tests its name; row.py has the fields."""

import math
from functools import partial

import numpy as np

from . import parts, twins
from .dtypes import boolean, index, inexact, real_inexact, same, widened
from .order import DEVIATION, MEDIAN, quantiles
from .row import Dated, Empty, Parameter, Spread, Statistic, Total, Walk
from .values import magnitude, real_part, times_root_of_weight, truth

EVERYWHERE = Walk.DESCRIBE | Walk.STREAMS | Walk.MOVING | Walk.BOXES
NOT_MOVING = EVERYWHERE & ~Walk.MOVING
NOT_BOXES = EVERYWHERE & ~Walk.BOXES
DDOF = Parameter("ddof", 0)

NO_IDENTITY = "zero-size array to {operation} which has no identity"
NO_EXTREME = Empty(error=NO_IDENTITY, all_nan=RuntimeWarning)
NO_POSITION = Empty(-1, error="attempt to get {name} of an empty sequence", all_nan=ValueError)

SAME, TOTAL, NO_UNIT = (1,), Total([1]), None
SPREAD, SQUARED, PRODUCT, RATIO = Spread([1]), Spread([2]), Spread([1, 1]), Spread([-1, 1])

# fmt: off
ROWS = (
    Statistic("count", "sum", np.size, index, empty=Empty(0), dated=Dated.NUMBER,
              prepare=real_part, borrows=("variance",), weighted="weighted_sum"),
    Statistic("sum", "sum", np.sum, widened, EVERYWHERE, Empty(0), units=TOTAL, dated=Dated.TOTAL,
              from_parts=parts.join, wrapped="wrapped_sum", identity=0, ufunc=np.add,
              weighted="weighted_sum", weight_units=1,
              with_initial="signed_sum"),  # which does not start from +0
    Statistic("prod", "product", np.prod, widened, Walk.BOXES, Empty(1), units=NO_UNIT,
              wrapped="wrapped_product", identity=1, ufunc=np.multiply),
    Statistic("mean", "sum", np.mean, walks=EVERYWHERE, empty=Empty(warning="Mean of empty slice"),
              units=SAME, dated=Dated.POINT, from_parts=parts.join, averages=True,
              weighted="weighted_sum"),
    Statistic("var", "variance", twins.var, real_inexact, EVERYWHERE, parameter=DDOF,
              units=SQUARED, from_parts=parts.add, with_center="mean_square", averages=True,
              weighted="weighted_variance"),
    Statistic("std", "variance", twins.std, real_inexact, EVERYWHERE, parameter=DDOF, units=SPREAD,
              dated=Dated.SPAN, from_parts=parts.hypot, with_center="root_mean_square",
              averages=True, weighted="weighted_variance"),
    Statistic("min", "min", np.min, same, EVERYWHERE, NO_EXTREME, units=SAME, dated=Dated.POINT,
              identity=math.inf, ufunc=np.minimum, nan_ufunc=np.fmin, selects=True),
    Statistic("max", "max", np.max, same, EVERYWHERE, NO_EXTREME, units=SAME, dated=Dated.POINT,
              identity=-math.inf, ufunc=np.maximum, nan_ufunc=np.fmax, selects=True),
    Statistic("ptp", "max", np.ptp, same, Walk.NONE, Empty(error=NO_IDENTITY), units=SPREAD,
              dated=Dated.SPAN, difference_of=("max", "min"), ufunc=np.maximum, selects=True),
    Statistic("argmin", "argmin", np.argmin, index, Walk.DESCRIBE | Walk.MOVING, NO_POSITION,
              dated=Dated.NUMBER, locates=True),
    Statistic("argmax", "argmax", np.argmax, index, Walk.DESCRIBE | Walk.MOVING, NO_POSITION,
              dated=Dated.NUMBER, locates=True),
    Statistic("skew", "shape", twins.skew, walks=NOT_BOXES, weighted="weighted_shape"),
    Statistic("kurtosis", "shape", twins.kurtosis, walks=NOT_BOXES, weighted="weighted_shape"),
    Statistic("first", "first", twins.first, same, units=SAME, dated=Dated.MEMBER,
              from_parts=parts.join),
    Statistic("last", "last", twins.last, same, units=SAME, dated=Dated.MEMBER,
              from_parts=parts.join),
    Statistic("logsumexp", "logsumexp", np.logaddexp.reduce, inexact, NOT_MOVING, Empty(-math.inf),
              units=NO_UNIT, weighted="weighted_logsumexp", weight_units=NO_UNIT),
    Statistic("norm", "norm", np.linalg.norm, real_inexact, NOT_MOVING, Empty(0),
              Parameter("ord", 2, of_reducer=True), units=TOTAL, prepare=magnitude,
              absorb=times_root_of_weight, weight_units=NO_UNIT),
    Statistic("median", MEDIAN, twins.median, walks=EVERYWHERE & ~Walk.STREAMS,
              empty=Empty(all_nan=RuntimeWarning), units=SAME, dated=Dated.POINT),
    Statistic("mad", DEVIATION, twins.mad, walks=Walk.DESCRIBE, units=SPREAD),
    Statistic("any", "any", np.any, boolean, Walk.NONE, Empty(0), prepare=truth, of_truth=True),
    Statistic("all", "all", np.all, boolean, Walk.NONE, Empty(1), prepare=truth, of_truth=True),
    Statistic("count_nonzero", "nonzero", np.count_nonzero, index, Walk.NONE, Empty(0),
              prepare=truth, of_truth=True),
)
PERCENTILES = tuple(
    Statistic(f"p{n}", quantiles([n / 100]), partial(twins.percentile, q=n),
              walks=Walk.DESCRIBE, units=SAME, dated=Dated.POINT)
    for n in range(101)
)
# fmt: on

# Statistics of two variables, whose twins take both.
paired = partial(Statistic, kernel="comoments", walks=Walk.NONE, weighted="weighted_comoments")
fitted = partial(paired, kernel="regression", weighted="weighted_regression")
PAIR_ROWS = (
    paired("count", twin=twins.pair_count, result=index, empty=Empty(0)),
    paired("covariance", twin=twins.covariance, parameter=DDOF, units=PRODUCT),
    paired("correlation", twin=twins.correlation),
    fitted("slope", twin=twins.slope, units=RATIO),
    fitted("intercept", twin=twins.intercept, units=(0, 1)),
    fitted("stderr", twin=twins.stderr, units=RATIO, weight_units=NO_UNIT),
)

STATISTICS = {row.name: row for row in ROWS + PERCENTILES}
PAIRS = {row.name: row for row in PAIR_ROWS}
# For a reducer, the one that takes its place when there are weights.
WEIGHTED = {
    reducer: row.weighted
    for row in ROWS + PAIR_ROWS
    for reducer in (row.reducer, row.wrapped)
    if reducer and row.weighted
}
BY_PROJECTION = {
    projection: row
    for row in ROWS
    for projection in (row.name, row.with_initial, row.with_center)
    if projection
}


def offered(walk: Walk) -> tuple[str, ...]:
    return tuple(name for name, row in STATISTICS.items() if walk in row.walks)
