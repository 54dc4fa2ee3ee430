"""The stand-ins for pandas' objects: the options that they take, and choices of columns."""

from typing import Any

import numpy as np
import pandas as pd

from .._accessor.refusals import as_whole
from .._accessor.stand_in import Call, Kernel, StandIn, forward
from .._compat.fallback import call_host
from .._core.faults import NoKernel
from ._columns import Data


class Tabular(StandIn):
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

    def _by_kernel(self, call: Call, kernel: Kernel) -> Any:
        with np.errstate(all="ignore"):
            return kernel(self._columns(), *self._settings)


class Selectable(Tabular):
    """Groups or windows.

    A kernel takes its columns from pandas' own object. So kernels and fallbacks see the same data,
    and see later changes to it exactly when pandas would.
    """

    def _columns(self) -> Data:
        return self._host._selected_obj if "_host" in vars(self) else self._data

    def _gives_column(self, name: str) -> bool:
        host = self._host
        if hasattr(type(host), name) or name in vars(host):
            return False
        return isinstance(host.obj, pd.DataFrame) and name in host.obj.columns

    def __getitem__(self, key: Any) -> Any:
        chosen, source = self._host[key], self._host.obj
        if source.ndim == 1 or source.columns.nlevels > 1:
            return call_host("[]", "it is not a plain choice of columns", lambda: chosen)
        return type(self)(None, *self._settings, host=chosen)

    def __getattr__(self, name: str) -> Any:
        is_column = not name.startswith("_") and self._gives_column(name)
        return self[name] if is_column else super().__getattr__(name)


forward(Selectable, iter=iter)
