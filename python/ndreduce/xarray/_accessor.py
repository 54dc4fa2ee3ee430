"""The accessor `.nr`, and the methods that open groups, windows and weights."""

from collections.abc import Callable, Hashable, Mapping
from datetime import timedelta
from operator import methodcaller
from typing import Any

import pandas as pd
import xarray as xr
from xarray.groupers import Resampler, TimeResampler

from .._accessor.attribute import NAME, install
from .._accessor.refusals import refuse
from .._compat.fallback import call_host
from .._core.faults import NoKernel
from ._coarsen import Coarsen
from ._describing import Describing
from ._exponential import RollingExp
from ._groups import Groups
from ._keys import as_labels, as_mapping, binned, distinct, of_grouper, only_item, with_labels
from ._moving import Moving
from ._pairs import Pairs
from ._rolling import Rolling
from ._variables import Data
from ._weighted import Weighted


class Accessor(Describing, Moving, Pairs):
    """xarray's statistics, by ndreduce's kernels. What has no kernel goes to xarray."""

    def groupby(
        self, group: Any = None, *, restore_coord_dims: bool = False, **groupers: Any
    ) -> Any:
        """xarray's groupby. The kernels take the groups of one variable, of any dimensions."""

        def ours() -> Groups:
            if group is None or isinstance(group, Mapping):
                name, grouper = only_item(group, groupers)
                keys = of_grouper(as_labels(self._data, name), grouper)
                if name in getattr(self._data, "data_vars", ()):
                    raise NoKernel("a Grouper has a kernel only for a coordinate")
                return Groups(self._data, with_labels(host, self._data, name), keys)
            refuse(groupers)
            single = isinstance(group, list | tuple) and len(group) == 1
            labels = as_labels(self._data, group[0] if single else group)
            by_labels = methodcaller("groupby", labels, restore_coord_dims=restore_coord_dims)
            return Groups(self._data, by_labels, distinct(labels))

        host = methodcaller("groupby", group, restore_coord_dims=restore_coord_dims, **groupers)
        return self._open("groupby", ours, host)

    def groupby_bins(
        self,
        group: Any,
        bins: Any,
        right: bool = True,
        labels: Any = None,
        precision: int = 3,
        include_lowest: bool = False,
        *args: Any,
        **kwargs: Any,
    ) -> Any:
        """xarray's groupby_bins."""

        def host_for(group: Any) -> Callable[[Data], Any]:
            if args:  # xarray warns of these in some versions
                given = right, labels, precision, include_lowest, *args
                return methodcaller("groupby_bins", group, bins, *given, **kwargs)
            return methodcaller("groupby_bins", group, bins, labels=labels, **options, **kwargs)

        def ours() -> Groups:
            refuse(kwargs | ({"squeeze": args} if args else {}))
            values = as_labels(self._data, group)
            return Groups(self._data, host_for(values), binned(values, bins, labels, **options))

        options = {"right": right, "precision": precision, "include_lowest": include_lowest}
        return self._open("groupby_bins", ours, host_for(group))

    def resample(
        self,
        indexer: Mapping[Hashable, Any] | None = None,
        *,
        skipna: bool | None = None,
        closed: str | None = None,
        label: str | None = None,
        offset: Any = None,
        origin: Any = "start_day",
        restore_coord_dims: bool | None = None,
        **indexer_kwargs: Any,
    ) -> Any:
        """xarray's resample."""

        def ours() -> Groups:
            dim, rule = only_item(indexer, indexer_kwargs)
            if dim not in self._data.dims:
                raise NoKernel(f"{dim} is not a dimension")
            if not isinstance(rule, Resampler | str | timedelta | pd.DateOffset):
                raise NoKernel(f"{type(rule).__name__} is not a frequency")
            grouper = rule if isinstance(rule, Resampler) else TimeResampler(rule, **edges)
            keys = of_grouper(as_labels(self._data, dim), grouper)
            keys = keys._replace(name=dim, resampled=True)
            return Groups(self._data, with_labels(host, self._data, dim), keys)

        edges = {"closed": closed, "label": label, "offset": offset, "origin": origin}
        others = {"skipna": skipna, "restore_coord_dims": restore_coord_dims}
        host = methodcaller("resample", indexer, **edges, **others, **indexer_kwargs)
        return self._open("resample", ours, host)

    def rolling(
        self,
        dim: Mapping[Hashable, int] | None = None,
        min_periods: int | None = None,
        center: bool | Mapping[Hashable, bool] = False,
        **window_kwargs: int,
    ) -> Any:
        """xarray's rolling, over one dimension or several."""

        def ours() -> Rolling:
            return Rolling(self._data, host, as_mapping(dim, window_kwargs), min_periods, center)

        host = methodcaller("rolling", dim, min_periods, center, **window_kwargs)
        return self._open("rolling", ours, host)

    def rolling_exp(
        self,
        window: Mapping[Hashable, float] | None = None,
        window_type: str = "span",
        **window_kwargs: float,
    ) -> Any:
        """xarray's rolling_exp. The kernels need no numbagg, and take any chunks."""

        def ours() -> RollingExp:
            return RollingExp(self._data, host, *only_item(window, window_kwargs), window_type)

        host = methodcaller("rolling_exp", window, window_type, **window_kwargs)
        return self._open("rolling_exp", ours, host)

    def coarsen(
        self,
        dim: Mapping[Hashable, int] | None = None,
        boundary: Any = "exact",
        side: Any = "left",
        coord_func: Any = "mean",
        **window_kwargs: int,
    ) -> Any:
        """xarray's coarsen, over one dimension or several."""

        def ours() -> Coarsen:
            return Coarsen(self._data, as_mapping(dim, window_kwargs), boundary, side, coord_func)

        host = methodcaller("coarsen", dim, boundary, side, coord_func, **window_kwargs)
        return self._open("coarsen", ours, host)

    def weighted(self, weights: xr.DataArray) -> Weighted:
        """xarray's weighted."""
        return Weighted(self._data, weights)

    def _open(self, name: str, ours: Callable[[], Any], host: Callable[[Data], Any]) -> Any:
        try:
            return ours()
        except NoKernel as error:
            reason = str(error)
        return call_host(name, reason, lambda: host(self._data))


def clash(data: Data) -> str | None:
    """xarray gives all of these as attributes."""
    if NAME in data.coords or NAME in data.dims or NAME in getattr(data, "data_vars", ()):
        return f"a variable or dimension of that name, which [{NAME!r}] gives"
    return (
        f"an attribute of that name, which .attrs[{NAME!r}] gives" if NAME in data.attrs else None
    )


install(xr.DataArray, Accessor, clash)
install(xr.Dataset, Accessor, clash)
