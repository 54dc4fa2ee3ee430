"""How variables meet the groups."""

import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import xarray as xr

from ..._core.faults import NoKernel
from ..._core.lazy import is_lazy
from ..._core.table.row import Dated, Statistic
from ..._operands.broadcasting import expanded
from .._coordinates import Coords
from .._domains import Along, Compute
from .._variables import (
    REAL,
    Data,
    Dims,
    all_dims,
    as_dims,
    as_host_dims,
    shared,
    values_along,
    without,
)
from .combinations import Keys
from .labelling import Labelling


class InGroups(Along):
    """The values along some dimensions that have the same keys."""

    def __init__(
        self, data: Data, keys: Keys, dim: Dims, is_hosts: bool = False, suits_flox: bool = True
    ) -> None:
        """`is_hosts` is whether xarray has the method, and `suits_flox` whether flox has it."""
        grouped = shared(keys.dims, data.dims)
        dims = grouped if dim is None else (as_host_dims if is_hosts else as_dims)(dim, data.dims)
        if lacking := without(grouped, dims):
            error = NoKernel if is_hosts else ValueError
            raise error(f"dim must include the grouped dimension {lacking[0]!r}")
        super().__init__(dims)
        self.keys, self.labelling = keys, Labelling(keys, isinstance(data, xr.Dataset), suits_flox)
        self.copies = without(keys.dims, data.dims)  # seasons that overlap each see all the values

    def as_option(self) -> dict[str, Any]:
        """Without flox, xarray does not know several grouped dimensions by their names."""
        return super().as_option() if without(self.dims, self.keys.dims) else {}

    def leaves(self, variable: xr.Variable) -> bool:
        return not shared(self.dims, variable.dims)

    def aligned(self, *arrays: Any, weights: xr.DataArray | None = None) -> Any:
        """The data keeps all its labels along the grouped dimensions. Others get gaps there."""
        arrays = (*arrays, *[weights] * (weights is not None))
        data, *others = xr.align(*arrays, join="inner", copy=False, exclude=self.keys.dims)
        gaps = [np.nan] * (len(others) - 1) + [np.nan if weights is None else 0]
        return data, *(
            xr.align(data, other, join="left", copy=False, fill_value=gap)[1]
            for other, gap in zip(others, gaps, strict=True)
        )

    def coords(self, data: Data, *others: Data) -> Coords:
        coords = super().coords(data, *others)
        for key in self.keys.each:
            if key.attrs is not None:
                coords = coords.updated(self.labelling.coordinate(key))
        return coords

    def reduce(
        self,
        compute: Compute,
        *variables: xr.Variable,
        kinds: str = REAL,
        rows: Sequence[Statistic] = (),
        extra: Sequence[Hashable] = (),
    ) -> list[xr.Variable]:
        """`extra` are the first dimensions of each result."""
        keys, given = self.keys, all_dims(*variables)
        if not shared(keys.dims, given):
            raise NoKernel("it lacks the grouped dimensions")
        kept, order = without(given, self.dims), self._arranged(given, rows)
        sizes = keys.sizes | {dim: n for each in variables for dim, n in each.sizes.items()}
        values, *others = arrays = [values_along(each, order, kinds) for each in variables]
        values = expanded(values, tuple(sizes[dim] for dim in order), arrays)
        axes = tuple(map(order.index, without(order, kept)))
        chunks = tuple(values.chunks[i] for i in axes) if is_lazy(values) else None
        groups = keys.groups({order[i]: values.shape[i] for i in axes}, chunks)

        place, results = len(extra) + axes[0], []
        dims = [*extra, *kept[: axes[0]], *keys.names, *kept[axes[0] :]]
        for i, found in enumerate(compute(groups, axes, values, *others)):
            shape = (*found.shape[:place], *keys.shape, *found.shape[place + 1 :])
            result = xr.Variable(dims, found.reshape(shape))
            if not (rows and rows[i].locates):  # an empty group's position is -1
                result = self.labelling.filled(result)
            elif self.copies:
                count = math.prod(sizes[dim] for dim in self.dims)
                result = result.where(result < 0, result % count)
            results.append(result.transpose(*self.labelling.order(given, kept, extra)))
        return results

    def _arranged(self, given: list[Hashable], rows: Sequence[Statistic]) -> list[Hashable]:
        """All the dimensions. They keep their order, unless a row needs that of the labels."""
        order, grouped = [*without(self.keys.dims, given), *given], self.keys.dims
        others = without(shared(given, self.dims), grouped)
        gone = [*self.copies, *others, *without(grouped, self.copies)]
        if shared(order, gone) != gone and any(map(follows_labels, rows)):
            return [*without(order, gone), *gone]
        return order


def follows_labels(row: Statistic) -> bool:
    """Whether it depends on the order of the values, which is then that of the labels."""
    return row.locates or row.dated is Dated.MEMBER
