"""What ``.nr.groupby`` and ``.nr.resample`` give."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from pandas.api import typing as hosts

from ..._accessor.methods import stands_in_for
from ..._accessor.stand_in import Call, Kernel, Method
from ..._core.faults import NoKernel
from .._columns.storage import Data
from .._lines.largest import GROUPS_LARGEST
from .._manual import FRAME, GROUPED, SERIES
from .._stand_in import Shelled
from .._windows.opening import WINDOWS
from .grouped import Grouped
from .methods import GROUP_METHODS, RESAMPLER_METHODS
from .neighbours import ENDS
from .resampling import Resampling, resample_groups
from .shells import Keying, shell_of

OPENERS = {"resample": Method(resample_groups)} | WINDOWS | ENDS  # which take the stand-in itself


def is_same_index(a: Any, b: Any) -> bool:
    return a is b or (a.names == b.names and a.dtype == b.dtype and a.equals(b))


class GroupBy(Shelled):
    def _columns_and_keys(self) -> Data:
        return self._data._selected_obj

    def _by_kernel(self, call: Call, kernel: Kernel) -> Any:
        # pandas keeps the columns from its first call. Only some methods see a later index.
        if not is_same_index(self._columns().index, self._data.obj.index):
            raise NoKernel("the index has changed since the groups were first used")
        return kernel(self) if call.name in OPENERS else super()._by_kernel(call, kernel)

    def _chosen(self, key: Any) -> Shelled:
        return groups_of(self._data[key], self._settings[0], self._opener)

    def __len__(self) -> int:
        return len(self._host)


@stands_in_for(hosts.SeriesGroupBy, GROUP_METHODS | OPENERS | GROUPS_LARGEST, SERIES.after(GROUPED))
class SeriesGroupBy(GroupBy):
    """What ``.nr.groupby`` gives for one column. It has all that pandas' SeriesGroupBy has.

    Examples
    --------
    >>> pd.Series([1, 5, 2]).nr.groupby(["b", "a", "b"]).sum().to_dict()
    {'a': 5, 'b': 3}
    """


@stands_in_for(hosts.DataFrameGroupBy, GROUP_METHODS | OPENERS, FRAME.after(GROUPED))
class DataFrameGroupBy(GroupBy):
    """What ``.nr.groupby`` gives for a frame. It has all that pandas' DataFrameGroupBy has.

    Examples
    --------
    >>> pd.DataFrame({"key": ["b", "a", "b"], "x": [1, 5, 2]}).nr.groupby("key").sum().to_dict()
    {'x': {'a': 5, 'b': 3}}
    """


def groups_of(shell: Any, grouped: Grouped, keying: Callable[[Any], Any]) -> GroupBy:
    kind = SeriesGroupBy if isinstance(shell, hosts.SeriesGroupBy) else DataFrameGroupBy
    return kind(shell, grouped, opener=keying)


@stands_in_for(hosts.Resampler, RESAMPLER_METHODS, SERIES.after('.resample("2D")'))
class Resampler(Resampling):
    """What ``.nr.resample`` gives. It has all that pandas' Resampler has.

    Examples
    --------
    >>> data = pd.Series([1, 2, 4, 8], pd.date_range("2030", periods=4))
    >>> data.nr.resample("2D").sum().tolist()
    [3, 12]
    """

    _opener: Keying

    @property
    def _host(self) -> Any:
        host = self._opener.host
        host.obj = self._data.obj
        return host

    def _in_miniature(self, few: Data) -> Any:
        return few.set_axis(pd.date_range("2000", periods=len(few), freq="s")).resample("D")

    def _chosen(self, key: Any) -> Shelled:
        """As in pandas, these are groups."""
        shell = shell_of(self._data[key]._selected_obj, keys=None, group_keys=self._data.group_keys)
        return groups_of(shell, self._settings[0], self._opener)
