"""The stand-ins for pandas' objects, and the options that they take."""

from typing import Any

import numpy as np

from .._accessor.refusals import as_whole
from .._accessor.stand_in import Call, Kernel, StandIn, forward
from .._compat.fallback import fall_back
from .._core.faults import NoKernel
from ._columns.storage import Data


def in_one_group(data: Data) -> Any:
    return data.groupby(np.zeros(len(data), int))


class Tabular(StandIn):
    _library = "pandas"

    def _columns(self) -> Data:
        return self._data

    def _columns_and_keys(self) -> Data:
        """Those that a call may name."""
        return self._columns()

    def _check(self, keyword: str, value: Any, default: Any) -> None:
        if isinstance(default, bool) and not isinstance(value, bool | np.bool):
            raise NoKernel(f"{keyword} is not a bool")
        if keyword in ("ddof", "min_count") or (keyword == "min_periods" and value is not None):
            as_whole(keyword, value)

    @np.errstate(all="ignore")
    def _by_kernel(self, call: Call, kernel: Kernel) -> Any:
        return kernel(self._columns(), *self._settings)


class Shelled(Tabular):
    """A stand-in for groups or windows, whose data are a shell: pandas' own, without the keys."""

    def _columns(self) -> Data:
        return self._data._obj_with_exclusions

    def _in_miniature(self, few: Data) -> Any:
        """pandas' own object for a few rows, which shows whether `agg` keeps their attrs."""
        return in_one_group(few)

    def _gives_column(self, name: str) -> bool:
        data = self._data.obj
        return data.ndim == 2 and name in data.columns and not self._is_attribute(name)

    def _is_attribute(self, name: str) -> bool:
        """Of the host, for which that comes before a column."""
        return hasattr(type(self._data), name) or name in vars(self._data)

    def __getitem__(self, key: Any) -> Any:
        data = self._data.obj
        try:
            if data.ndim == 1 or data.columns.nlevels > 1 or isinstance(key, tuple):
                raise NoKernel("it is not a plain choice of columns")
            return self._chosen(key)
        except NoKernel as refusal:
            reason = str(refusal)
        return fall_back("[]", self._library, reason, lambda: self._host[key])

    def _chosen(self, key: Any) -> "Shelled":
        """The stand-in for a choice of columns."""
        raise NotImplementedError

    def __getattr__(self, name: str) -> Any:
        is_column = not name.startswith("_") and self._gives_column(name)
        return self[name] if is_column else super().__getattr__(name)


forward(Shelled, iter=iter)
