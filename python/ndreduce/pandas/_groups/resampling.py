"""What the stand-ins for resamplers share, and the one for bins within groups."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import typing as hosts

from ..._accessor.methods import stands_in_for
from ..._accessor.refusals import refuse
from ..._accessor.stand_in import Call, Kernel
from ..._core.faults import NoKernel
from .._columns.selection import only
from .._columns.storage import Data, dtypes_of
from .._manual import GROUPED, SERIES
from .._stand_in import Shelled
from .._version import IS_PANDAS_2
from .grouped import Grouped
from .keys.bins import Bins
from .keys.reading import read_grouper
from .keys.within import Within
from .methods import RESAMPLER_METHODS

ATTRIBUTES = "freq", "closed", "label", "convention", "origin", "offset", "ax", "binner"
# In groups, pandas' own `transform` ignores their keys.
METHODS = {name: method for name, method in RESAMPLER_METHODS.items() if name != "transform"}
FLOATS_IF_EMPTY = {"min", "max", "first", "last"}  # what pandas makes of booleans with an empty bin
DOUBLES_IF_FULL = {"mean"}  # and of narrow floats with no gap


def bins_of(data: Data, rule: Any, on: Any, options: dict[str, Any]) -> Bins:
    if rule is None or isinstance(data.index, pd.PeriodIndex):
        raise NoKernel("there is no rule, or it is one for periods")
    bins: Bins = read_grouper(data, pd.Grouper(key=on, freq=rule, **options)).values
    return bins


class Resampling(Shelled):
    def _is_attribute(self, name: str) -> bool:
        return hasattr(hosts.Resampler, name) or name in ATTRIBUTES or name in vars(self._data)

    def __repr__(self) -> str:
        return str(self._host)


@stands_in_for(hosts.Resampler, METHODS, SERIES.after(GROUPED).after('.resample("4D")'))
class GroupsResampler(Resampling):
    """What `resample` of groups gives. It has all that pandas' own has.

    Examples
    --------
    >>> data = pd.Series([1, 2, 4, 8], pd.date_range("2030", periods=4))
    >>> data.nr.groupby(["a", "b", "a", "b"]).resample("W").sum().tolist()
    [5, 10]
    """

    def __init__(self, shell: Any, grouped: Grouped, on: Any, opener: Callable[[Any], Any]) -> None:
        super().__init__(shell, grouped, opener=opener)
        self._on = on

    def _columns(self) -> Data:
        if IS_PANDAS_2 and self._data._selection is None and self._data.exclusions:
            raise NoKernel("pandas 2 resamples the keys too")
        data = super()._columns()
        if self._on is not None and data.ndim == 2:
            data = data.drop(columns=self._on, errors="ignore")
        return self._settings[0].key.bins.in_order(data)

    def _by_kernel(self, call: Call, kernel: Kernel) -> Any:
        shell, func = self._data, call.given.get("func") if call.method.composite else call.name
        if isinstance(shell._selection, list) and not isinstance(func, str):
            raise NoKernel("pandas gives every chosen column under each of them")
        if shell._selection is None and shell.exclusions and isinstance(func, list | tuple | set):
            raise NoKernel("pandas resamples the keys too")
        if has_dtypes_by_group(super()._columns(), {call.name, *strings_in(call.given)}):
            raise NoKernel("pandas may give each group's results another dtype")
        result = super()._by_kernel(call, kernel)
        return result if IS_PANDAS_2 else result.__finalize__(shell.obj)

    def _chosen(self, key: Any) -> Shelled:
        if self._data._selection is not None:
            raise NoKernel("columns are already chosen")
        choose = itemgetter([*key] if isinstance(key, list) else key)  # pandas may add to a list
        opener = partial(opened, self._opener, self._data, choose)
        return GroupsResampler(self._data[key], self._settings[0], self._on, opener)


def strings_in(argument: Any) -> Iterator[str]:
    if isinstance(argument, str):
        yield argument
    elif isinstance(argument, dict | list | tuple):
        for each in argument.values() if isinstance(argument, dict) else argument:
            yield from strings_in(each)


def has_dtypes_by_group(data: Data, names: set[str]) -> bool:
    """Whether pandas' dtype for those methods may differ from one group to the next."""
    dtypes = dtypes_of(data)
    if names & FLOATS_IF_EMPTY and np.dtype(bool) in dtypes:
        return True
    if not names & DOUBLES_IF_FULL or not {np.dtype("f2"), np.dtype("f4")} & {*dtypes}:
        return False
    return bool(only(data, lambda dtype: dtype in ("f2", "f4")).isna().any(axis=None))


def opened(opener: Callable[[Any], Any], shell: Any, step: Callable[[Any], Any], _: Any) -> Any:
    """The host that comes by one step from the host of another stand-in."""
    return step(opener(shell))


def resample_groups(
    groups: Shelled,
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
    if (bins := bins_of(shell.obj, rule, on, options)).arrow is not None:
        raise NoKernel("in groups, pandas has its own rules for Arrow's times")
    key = Within(grouped.key, bins)
    step = methodcaller("resample", rule, on=on, **options)
    opener = partial(opened, groups._opener, shell, step)
    return GroupsResampler(shell, Grouped(key, as_index=True), on, opener)
