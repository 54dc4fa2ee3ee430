"""What `.nr.groupby` and `.nr.resample` give. The data of each stand-in are a shell."""

from collections.abc import Callable
from functools import partial
from operator import methodcaller
from typing import Any

import pandas as pd
from pandas.api import typing as hosts

from ..._accessor.methods import stands_in_for
from ..._accessor.refusals import refuse
from ..._accessor.stand_in import Call, Kernel, Method
from ..._compat.fallback import call_host
from ..._core.faults import NoKernel
from .._columns import Data, require_plain
from .._stand_in import Selectable
from .grouped import Grouped
from .keys import Key
from .keys.bins import Bins
from .keys.levels import Options, is_categorical
from .keys.reading import Reading, read_grouper, read_keys
from .keys.within import Within
from .methods import METHODS, RESAMPLER_METHODS
from .shells import Keying, shell_of

IS_PANDAS_2 = pd.__version__.startswith("2.")


class Shelled(Selectable):
    def _columns(self) -> Data:
        return self._data._obj_with_exclusions

    def _gives_column(self, name: str) -> bool:
        data = self._data.obj
        return data.ndim == 2 and name in data.columns and not self._is_attribute(name)

    def _is_attribute(self, name: str) -> bool:
        """Of the host, for which that comes before a column."""
        return hasattr(type(self._data), name) or name in vars(self._data)

    def __getitem__(self, key: Any) -> Any:
        data = self._data.obj
        try:
            if data.ndim == 1 or data.columns.nlevels > 1:
                raise NoKernel("it is not a plain choice of columns")
            return self._chosen(key)
        except NoKernel as refusal:
            reason = str(refusal)
        return call_host("[]", reason, lambda: self._host[key])

    def _chosen(self, key: Any) -> "Shelled":
        return groups_of(self._data[key], *self._settings, self._opener)


class GroupBy(Shelled):
    def _columns_and_keys(self) -> Data:
        return self._data._selected_obj

    def _by_kernel(self, call: Call, kernel: Kernel) -> Any:
        return kernel(self) if call.name == "resample" else super()._by_kernel(call, kernel)

    def __len__(self) -> int:
        return len(self._host)


class Resampling(Shelled):
    def _is_attribute(self, name: str) -> bool:
        own = *hosts.Resampler._attributes, "ax", "binner"
        return hasattr(hosts.Resampler, name) or name in own or name in vars(self._data)

    def __repr__(self) -> str:
        return str(self._host)


@stands_in_for(hosts.Resampler, RESAMPLER_METHODS)
class Resampler(Resampling):
    """What `.nr.resample` gives. It has all that pandas' Resampler has."""

    def _chosen(self, key: Any) -> Shelled:
        """As in pandas, these are groups."""
        shell = shell_of(self._data[key]._selected_obj, keys=None, group_keys=self._data.group_keys)
        return groups_of(shell, *self._settings, self._opener.args[0])  # type: ignore[attr-defined]


# pandas' own `transform` here ignores the outer groups.
@stands_in_for(hosts.Resampler, {k: v for k, v in RESAMPLER_METHODS.items() if k != "transform"})
class GroupsResampler(Resampling):
    """What `resample` of groups gives. It has all that pandas' own has."""

    _on: Any

    def _columns(self) -> Data:
        data, on = super()._columns(), self._on
        if on is not None and data.ndim == 2:
            data = data.drop(columns=on, errors="ignore")
        if IS_PANDAS_2 and self._data._selection is None and self._data.exclusions:
            raise NoKernel("pandas 2 resamples the keys too")
        return self._settings[0].key.bins.in_order(data)

    def _by_kernel(self, call: Call, kernel: Kernel) -> Any:
        return super()._by_kernel(call, kernel).__finalize__(self._data.obj)

    def _chosen(self, key: Any) -> Shelled:
        if self._data._selection is not None:
            raise NoKernel("columns are already chosen")
        opener = partial(chosen_from, self._opener, self._data, key)
        chosen = GroupsResampler(self._data[key], *self._settings, opener=opener)
        chosen._on = self._on
        return chosen


def chosen_from(opener: Callable[[Any], Any], shell: Any, key: Any, _: Any) -> Any:
    return opener(shell)[key.copy() if isinstance(key, list) else key]  # pandas may add to it


def resample_groups(
    groups: GroupBy,
    /,
    rule: Any,
    closed: Any = None,
    label: Any = None,
    on: Any = None,
    level: Any = None,
    origin: Any = "start_day",
    offset: Any = None,
    **others: Any,
) -> Any:
    refuse(others)
    shell, (grouped,) = groups._data, groups._settings
    if not (shell.as_index and shell.group_keys):
        raise NoKernel("the keys are not to be in the index")
    if on is not None and (shell.obj.ndim == 1 or on not in groups._columns().columns):
        raise NoKernel(f"{on!r} is not among the chosen columns")
    options = {"closed": closed, "label": label, "origin": origin, "offset": offset, "level": level}
    key = Within(grouped.key, bins_of(shell.obj, rule, on, options))
    opener = partial(opened, groups._opener, methodcaller("resample", rule, on=on, **options))
    resampler = GroupsResampler(shell, Grouped(key, True), opener=opener)
    resampler._on = on
    return resampler


def opened(keying: Callable[[Any], Any], opener: Callable[[Any], Any], shell: Any) -> Any:
    return opener(keying(shell))


GROUP_METHODS = METHODS | {"resample": Method(resample_groups)}


@stands_in_for(hosts.SeriesGroupBy, GROUP_METHODS)
class SeriesGroupBy(GroupBy):
    """What `.nr.groupby` gives for one column. It has all that pandas' SeriesGroupBy has."""


@stands_in_for(hosts.DataFrameGroupBy, GROUP_METHODS)
class DataFrameGroupBy(GroupBy):
    """What `.nr.groupby` gives for a frame. It has all that pandas' DataFrameGroupBy has."""


def groups_of(shell: Any, grouped: Grouped, keying: Callable[[Any], Any]) -> GroupBy:
    kind = SeriesGroupBy if isinstance(shell, hosts.SeriesGroupBy) else DataFrameGroupBy
    return kind(shell, grouped, opener=keying)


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
    require_plain(data)
    readings, options = read_keys(data, by, level), Options(sort, observed in (True,), dropna)
    if IS_PANDAS_2:
        require_as_in_pandas_3(readings, options, as_index)
    values, rows = [each.values for each in readings], data
    if isinstance(by, pd.Grouper) and isinstance(values[0], Bins):
        rows, values = values[0].in_order(data), [values[0].of_rows_in_order()]
    elif isinstance(by, pd.Grouper):  # alone, it has its own options
        options = Options(by.sort, options.observed, by.dropna)
    if level is None:
        keys = [each.for_pandas for each in readings]
        by = keys if isinstance(by, list) and len(keys) == len(by) else keys[0]
    common = {"level": level, "as_index": as_index, "sort": sort, "group_keys": group_keys}
    columns = [each.column for each in readings if each.column is not None]
    shell = shell_of(rows, columns, observed, keys=by, dropna=dropna, **common)
    key = Key(values, options)
    opener = methodcaller("groupby", by, observed=shell.observed, dropna=dropna, **common)
    return groups_of(shell, Grouped(key, as_index, group_keys), Keying(data, opener, key))


def require_as_in_pandas_3(readings: list[Reading], options: Options, as_index: bool) -> None:
    if not as_index and any(each.column is not each.for_pandas for each in readings):
        raise NoKernel("pandas 2 leaves out a key that is not a column")
    has_categories = any(is_categorical(each.values) for each in readings)
    if has_categories and len(readings) > 1 and not options.observed:
        raise NoKernel("pandas 2 has other rules for the categories that don't occur")


def resample(
    data: Data,
    /,
    rule: Any,
    closed: Any,
    label: Any,
    on: Any,
    level: Any,
    origin: Any,
    offset: Any,
    group_keys: bool,
) -> Any:
    require_plain(data)
    options = {"closed": closed, "label": label, "origin": origin, "offset": offset, "level": level}
    bins = bins_of(data, rule, on, options)
    shell = shell_of(bins.in_order(data), [] if on is None else [on], group_keys=group_keys)
    key = Key([bins.of_rows_in_order()], Options())
    opener = methodcaller("resample", rule, on=on, group_keys=group_keys, **options)
    return Resampler(
        shell, Grouped(key, True), opener=partial(resampler_for, Keying(data, opener, key))
    )


def resampler_for(keying: Keying, shell: Any) -> Any:
    keying.host.obj = shell.obj
    return keying.host


def bins_of(data: Data, rule: Any, on: Any, options: dict[str, Any]) -> Bins:
    if rule is None or isinstance(data.index, pd.PeriodIndex):
        raise NoKernel("there is no rule, or it is one for periods")
    bins: Bins = read_grouper(data, pd.Grouper(key=on, freq=rule, **options)).values
    return bins
