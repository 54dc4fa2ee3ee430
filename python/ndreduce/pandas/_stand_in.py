"""The stand-ins for pandas' objects, and the options that they take."""

from typing import Any

import numpy as np

from .._accessor.refusals import as_whole
from .._accessor.stand_in import Call, Kernel, StandIn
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
