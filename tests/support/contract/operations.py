"""Every operation with its slow twin. The named statistics come from the table."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ndreduce._core.table import twins
from ndreduce._core.table.statistics import ROWS

EDGES = np.array([-20, 0, 7, 30])  # of histograms


class Operation(NamedTuple):
    name: str
    twin: Callable  # of the values of one slice, group or window, and their partners if `paired`
    function: str = ""  # if that is not its name
    short: str = ""  # its name after `move_` and `ewm_`, likewise
    stat: str = ""  # its name in `stats` and as an `op`, if it could have one
    options: dict = {}  # noqa: RUF012
    paired: bool = False
    locates: bool = False

    def function_after(self, prefix):
        return prefix + ((self.short if prefix else self.function) or self.name)


def named(row):
    def twin(values):
        return row.twin(values, *[row.parameter.default] if row.parameter else [])

    function = {"norm": "vector_norm", "mad": "median_abs_deviation"}.get(row.name, "")
    return Operation(row.name, twin, function, stat=row.name, locates=row.locates)


def regression(x, y):
    return [twin(x, y) for twin in (twins.slope, twins.intercept, twins.correlation, twins.stderr)]


def spearman(*variables):
    ends = ([np.sort(x).searchsorted(x, side) for side in ("left", "right")] for x in variables)
    return twins.correlation(*(np.add(*each) for each in ends))


def rank(x):
    return (np.sum(x < x[-1]) - np.sum(x > x[-1])) / (len(x) - 1)


def clipped(x):
    """One round, at 1.25 standard deviations from the median."""
    kept = x[abs(x - np.median(x)) <= 1.25 * x.std()]
    return kept.mean(), np.median(kept), kept.std()


def histogram(x):
    return np.histogram(x, EDGES)[0].astype(float)


PICKED = {"q": 0.3, "method": "inverted_cdf"}
RANKED = {"method": "spearman"}
CLIPPED = {"sigma": 1.25, "maxiters": 1}
OTHERS = [
    Operation("average", np.mean),
    Operation("percentile", partial(np.percentile, q=32.5), stat="p32.5", options={"q": 32.5}),
    Operation("quantile", partial(np.quantile, q=0.3), options={"q": 0.3}),
    Operation("inverted_cdf", partial(np.quantile, **PICKED), "quantile", options=PICKED),
    Operation("rank", rank),
    Operation("covariance", twins.covariance, short="cov", paired=True),
    Operation("correlation", twins.correlation, short="corr", paired=True),
    Operation("spearman", spearman, "correlation", "corr", options=RANKED, paired=True),
    Operation("regression", regression, paired=True),
    Operation("histogram", histogram),
    Operation("clipping", clipped, "sigma_clipped_stats", options=CLIPPED),
]
OPERATIONS = {operation.name: operation for operation in (*map(named, ROWS), *OTHERS)}
