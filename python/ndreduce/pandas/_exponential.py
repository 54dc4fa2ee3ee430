"""Exponential windows."""

from functools import partial
from typing import Any, NamedTuple

from pandas.api import typing as hosts

from .._api.windows import exponential
from .._core.dtypes import Array
from .._core.faults import NoKernel
from ._columns import Data, doubles
from ._standins import Method, Selectable, mirrors
from ._windows import Slide, each_column, each_pair


class Decaying(NamedTuple):
    data: Data
    options: dict[str, Any]
    min_periods: int | None

    def slide(self, name: str, bias: bool) -> Slide:
        function = getattr(exponential, f"ewm_{name}")
        options = self.options | {"min_count": max(self.min_periods or 0, 0)}
        options |= {"bias": True} if bias else {}

        def slide(*arrays: Array, axis: int) -> Array:
            return function(*map(doubles, arrays), axis=axis, **options)  # type: ignore[no-any-return]

        return slide


def single(name: str, windows: Decaying, numeric_only: bool, bias: bool = False) -> Data:
    return each_column(windows.slide(name, bias), windows.data, numeric_only)


def paired(
    name: str, windows: Decaying, other: Any, pairwise: Any, numeric_only: bool, bias: bool = False
) -> Data:
    return each_pair(windows.slide(name, bias), windows.data, other, pairwise, numeric_only)


METHODS: dict[str, Method] = {
    **{name: partial(single, name) for name in ("mean", "var", "std")},
    **{name: partial(paired, name) for name in ("cov", "corr")},
}


@mirrors(hosts.ExponentialMovingWindow, METHODS)
class ExponentialMovingWindow(Selectable):
    """What `.nr.ewm` gives. It has all that pandas' ExponentialMovingWindow has."""

    def _make_host(self) -> Any:
        data, options, min_periods = self._settings
        return data.ewm(min_periods=min_periods, **options)


def ewm(
    data: Data,
    com: Any,
    span: Any,
    halflife: Any,
    alpha: Any,
    min_periods: Any,
    adjust: bool,
    ignore_na: bool,
) -> ExponentialMovingWindow:
    options = {"com": com, "span": span, "halflife": halflife, "alpha": alpha}
    try:
        exponential.as_alpha(**options)
    except (TypeError, ValueError) as error:  # pandas has the last word
        raise NoKernel(error) from None
    options |= {"adjust": adjust, "ignore_na": ignore_na}
    return ExponentialMovingWindow(Decaying(data, options, min_periods))
