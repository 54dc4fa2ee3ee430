"""Every operation with its slow twin. The named statistics come from the table."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ndreduce._core.statistics import ROWS, STATISTICS

EDGES = np.array([-20, 0, 7, 30])  # of histograms


class Operation(NamedTuple):
    name: str
    twin: Callable  # of the values of one slice, group or window, and their partners if `paired`
    function: str = ""  # if that is not its name
    short: str = ""  # its name after `move_` and `ewm_`, likewise
    stat: str = ""  # its name in `stats` and as an `op`, if it could have one
    options: dict = {}  # noqa: RUF012
    paired: bool = False

    @property
    def locates(self):
        return self.name.startswith("arg")


def twin_of(name):
    """A twin that needs a parameter, which is `ddof`, gets 0."""
    twin = STATISTICS[name].twin
    parameters = inspect.signature(twin).parameters.values() if inspect.isfunction(twin) else ()
    needed = [each for each in parameters if each.default is each.empty]
    return (lambda values: twin(values, 0)) if len(needed) == 2 else twin


def covariance(x, y):
    return np.mean((x - x.mean()) * (y - y.mean()))


def correlation(x, y):
    return covariance(x, y) / (x.std() * y.std())


def regression(x, y):
    slope = covariance(x, y) / x.var()
    stderr = np.sqrt((y - slope * x).var() / x.var() / (len(x) - 2))
    return slope, y.mean() - slope * x.mean(), correlation(x, y), stderr


def rank(x):
    return (np.sum(x < x[-1]) - np.sum(x > x[-1])) / (len(x) - 1)


def clipped(x):
    """One round, at 1.25 standard deviations from the median."""
    kept = x[abs(x - np.median(x)) <= 1.25 * x.std()]
    return kept.mean(), np.median(kept), kept.std()


def histogram(x):
    return tuple(np.histogram(x, EDGES)[0].astype(float))


PICKED = {"q": 0.3, "method": "inverted_cdf"}
FUNCTIONS = {"norm": "vector_norm", "mad": "median_abs_deviation"}
NAMED = [
    Operation(row.name, twin_of(row.name), FUNCTIONS.get(row.name, ""), stat=row.name)
    for row in ROWS
]
OTHERS = [
    Operation("average", np.mean),
    Operation("percentile", partial(np.percentile, q=30), stat="p30", options={"q": 30}),
    Operation("quantile", partial(np.quantile, q=0.3), options={"q": 0.3}),
    Operation("inverted_cdf", partial(np.quantile, **PICKED), "quantile", options=PICKED),
    Operation("rank", rank),
    Operation("covariance", covariance, short="cov", paired=True),
    Operation("correlation", correlation, short="corr", paired=True),
    Operation("regression", regression, paired=True),
    Operation("histogram", histogram),
    Operation("clipping", clipped, "sigma_clipped_stats", options={"sigma": 1.25, "maxiters": 1}),
]
OPERATIONS = {operation.name: operation for operation in NAMED + OTHERS}
