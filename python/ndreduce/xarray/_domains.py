"""Which values meet in one result, by the names of dimensions. Groups have a subclass."""

from collections.abc import Callable, Hashable, Sequence
from types import SimpleNamespace
from typing import Any

import xarray as xr

from .._api.axes.describe import describe
from .._api.axes.pairs import correlation, covariance, regression
from .._core.table.row import Statistic
from ._coordinates import Coords, kept_coordinates
from ._variables import NUMBERS, REAL, Data, all_dims, shared, values_along, without

# It takes what has the methods of a GroupBy, the axes, and the values of each variable.
Compute = Callable[..., Sequence[Any]]

UNGROUPED = SimpleNamespace(
    describe=describe, covariance=covariance, correlation=correlation, regression=regression
)


class Along:
    """All the values along some dimensions."""

    def __init__(self, dims: list[Hashable]) -> None:
        self.dims = dims

    def as_option(self) -> dict[str, Any]:
        """As xarray's methods take it."""
        return {"dim": self.dims[0] if len(self.dims) == 1 else self.dims}

    def leaves(self, variable: xr.Variable) -> bool:
        """Whether `describe` leaves that variable of a Dataset as it is."""
        return not shared(self.dims, variable.dims) and variable.dtype.kind not in NUMBERS

    def aligned(self, *arrays: Any, weights: xr.DataArray | None = None) -> Any:
        """The data and any partner, and after them the weights if there are some."""
        return xr.align(*arrays, *[weights] * (weights is not None), join="inner", copy=False)

    def coords(self, data: Data, *others: Data) -> Coords:
        """Those of the results."""
        return kept_coordinates(self.dims, data, *others)

    def reduce(
        self,
        compute: Compute,
        *variables: xr.Variable,
        kinds: str = REAL,
        rows: Sequence[Statistic] = (),
    ) -> list[xr.Variable]:
        """`kinds` are those of the dtypes that it takes, and `rows` those of its results."""
        order = all_dims(*variables)
        values = (values_along(each, order, kinds) for each in variables)
        results = compute(UNGROUPED, tuple(map(order.index, shared(self.dims, order))), *values)
        return [xr.Variable(without(order, self.dims), each) for each in results]
