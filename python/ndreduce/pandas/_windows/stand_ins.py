"""What `rolling`, `expanding` and `ewm` give.

The shell of each is a window of pandas' that has the data, `on` and the choice of columns. It has
no groups, and took no pass over the rows that the kernels do not need.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

from pandas.api import typing as hosts

from ..._accessor.methods import stands_in_for
from ..._core.faults import NoKernel
from .._columns.storage import Data
from .._manual import SERIES
from .._stand_in import Shelled
from . import exponential, rolling


@dataclass(frozen=True)
class Reopening:
    """Makes pandas' own window from a shell, with the same columns."""

    opener: Callable[[Any], Any]
    groups: Any = None  # the stand-in for them
    as_index: bool = True

    def __call__(self, shell: Any) -> Any:
        source = shell.obj
        if self.groups is not None:
            source = source.groupby(self.groups._host._grouper, observed=True)
            source.as_index = self.as_index  # which a Series' groupby would refuse as an option
        host = self.opener(source)
        # Whichever of the two first takes the chosen columns keeps them for both.
        vars(host).update(_selection=shell._selection, _cache=vars(shell).setdefault("_cache", {}))
        return host


class Window(Shelled):
    """Its settings are the windows and the layout."""

    def _columns(self) -> Data:
        return self._data._selected_obj

    def _chosen(self, key: Any) -> Shelled:
        shell, (windows, layout), opener = self._data, self._settings, self._opener
        if isinstance(opener, Reopening):
            opener = replace(opener, as_index=True)
        if layout.members is not None and shell.on is not None:  # as in `Layout.chosen_labels`
            shell = copy(shell)
            shell.obj = shell.obj.set_index(shell._on)
        chosen = shell[key]
        if layout.times is not None and not chosen._on.identical(shell._on):
            raise NoKernel("the times have changed")
        return type(self)(chosen, windows, layout._replace(as_index=True), opener=opener)

    def __repr__(self) -> str:
        return repr(self._host)


@stands_in_for(hosts.Rolling, rolling.METHODS, SERIES.after(".rolling(4, min_periods=2)"))
class Rolling(Window):
    """What ``.nr.rolling`` gives. It has all that pandas' Rolling has.

    Examples
    --------
    >>> pd.Series([1, 3, 7]).nr.rolling(2).mean().tolist()
    [nan, 2.0, 5.0]
    """


@stands_in_for(hosts.Expanding, rolling.METHODS, SERIES.after(".expanding()"))
class Expanding(Window):
    """What ``.nr.expanding`` gives. It has all that pandas' Expanding has.

    Examples
    --------
    >>> pd.Series([1, 3, 8]).nr.expanding().mean().tolist()
    [1.0, 2.0, 4.0]
    """


@stands_in_for(hosts.ExponentialMovingWindow, exponential.METHODS, SERIES.after(".ewm(span=3)"))
class ExponentialMovingWindow(Window):
    """What ``.nr.ewm`` gives. It has all that pandas' ExponentialMovingWindow has.

    Examples
    --------
    >>> pd.Series([2, 4, 7]).nr.ewm(alpha=0.5, adjust=False).mean().tolist()
    [2.0, 3.0, 5.0]
    """

    def _is_attribute(self, name: str) -> bool:
        return hasattr(type(self._host), name) or name in vars(self._host)
