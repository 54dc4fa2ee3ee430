"""What `.nr.groupby` gives."""

from typing import Any

import pandas as pd
from pandas.api import typing as hosts

from ..._accessor.methods import stands_in_for
from ..._compat.fallback import call_host
from ..._core.faults import NoKernel
from .._columns import Data
from .._stand_in import Selectable
from .keys import Key, as_it_is_now, key_values
from .methods import METHODS, Grouped


class GroupBy(Selectable):
    def _columns(self) -> Data:
        return self._host._obj_with_exclusions

    def _class_for(self, host: Any) -> type[Selectable]:
        return class_for(host)

    def __len__(self) -> int:
        return len(self._host)


@stands_in_for(hosts.SeriesGroupBy, METHODS)
class SeriesGroupBy(GroupBy):
    """What `.nr.groupby` gives for one column. It has all that pandas' SeriesGroupBy has."""


@stands_in_for(hosts.DataFrameGroupBy, METHODS)
class DataFrameGroupBy(GroupBy):
    """What `.nr.groupby` gives for a frame. It has all that pandas' DataFrameGroupBy has."""


def class_for(host: Any) -> type[GroupBy]:
    return SeriesGroupBy if isinstance(host, hosts.SeriesGroupBy) else DataFrameGroupBy


def groupby(
    data: Data,
    /,
    by: Any,
    level: Any,
    as_index: bool,
    sort: bool,
    group_keys: bool,
    observed: Any,
    dropna: bool,
) -> Any:
    if data.ndim == 1 and not as_index:
        raise NoKernel("a Series has no place for the key but its index")
    if type(data) not in (pd.Series, pd.DataFrame):
        raise NoKernel(f"{type(data).__name__} has its own behaviour")
    by, only_observed = as_it_is_now(by), observed in (True,)  # pandas 2's default means False
    key = Key(key_values(data, by, level), sort, only_observed, dropna)
    # To drop the categories that don't occur takes pandas two passes, even if there are none.
    needless = only_observed and sort and key.has_every_category()
    options = {"as_index": as_index, "sort": sort, "group_keys": group_keys, "dropna": dropna}
    host = data.groupby(by, level=level, observed=False if needless else observed, **options)
    host.observed = needless or host.observed
    if not (as_index or host.exclusions) and pd.__version__.startswith("2."):
        return call_host("groupby", "pandas 2 leaves out a key that is not a column", lambda: host)
    return class_for(host)(None, Grouped(key, as_index), host=host)
