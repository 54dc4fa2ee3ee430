"""Exponential windows."""

from operator import methodcaller
from typing import Any

from pandas.api import typing as hosts

from ..._accessor.methods import stands_in_for
from ..._accessor.stand_in import Method
from ..._api.windows import exponential
from ..._core.dtypes import Array
from ..._core.faults import NoKernel
from ..._core.table.row import Decay, Statistic
from ..._core.table.statistics import STATISTICS
from .._columns import Data, doubles
from .._stand_in import Selectable
from .columns import Slide, each_column, each_pair


def decaying(row: Statistic, decay: Decay, bias: bool) -> Slide:
    def slide(*arrays: Array, axis: int) -> Array:
        variables = tuple(map(doubles, arrays))
        return exponential.decaying(row.name, variables, decay._replace(biased=bool(bias)), axis)

    return slide


def single(
    row: Statistic, data: Data, decay: Decay, /, numeric_only: bool, bias: bool = False
) -> Data:
    return each_column(decaying(row, decay, bias), data, numeric_only)


def paired(
    row: Statistic,
    data: Data,
    decay: Decay,
    /,
    other: Any,
    pairwise: Any,
    numeric_only: bool,
    bias: bool = False,
) -> Data:
    return each_pair(decaying(row, decay, bias), data, other, pairwise, numeric_only)


DECAYING = {
    **{name: Method(single, STATISTICS[f"ewm_{name}"]) for name in ("mean", "var", "std")},
    **{name: Method(paired, STATISTICS[f"ewm_{name}"]) for name in ("cov", "corr")},
}


@stands_in_for(hosts.ExponentialMovingWindow, DECAYING)
class ExponentialMovingWindow(Selectable):
    """What `.nr.ewm` gives. It has all that pandas' ExponentialMovingWindow has."""


def ewm(
    data: Data,
    /,
    com: Any,
    span: Any,
    halflife: Any,
    alpha: Any,
    min_periods: Any,
    adjust: bool,
    ignore_na: bool,
) -> ExponentialMovingWindow:
    try:
        rate = exponential.as_alpha(alpha, span, halflife, com)
    except (TypeError, ValueError) as error:  # pandas has the last word
        raise NoKernel(error) from None
    decay = exponential.as_decay(rate, adjust, ignore_na, max(min_periods or 0, 0))
    opener = methodcaller("ewm", com, span, halflife, alpha, min_periods, adjust, ignore_na)
    return ExponentialMovingWindow(data, decay, opener=opener)
