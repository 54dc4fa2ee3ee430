"""Which axis and which columns a call takes, and the objects that are left to pandas."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ..._core.faults import NoKernel
from .storage import (
    Data,
    array_of,
    distinct_dtypes,
    dtypes_of,
)

AXES = {0: 0, "index": 0, "rows": 0, 1: 1, "columns": 1}


AXIS_TYPES = int, str, np.integer


def axis_number(data: Data, axis: Any) -> int:
    if not isinstance(axis, AXIS_TYPES) or AXES.get(axis, 2) >= data.ndim:
        raise NoKernel(f"the axis is {axis!r}")
    return AXES[axis]


def only(data: Data, wanted: Callable[[Any], bool]) -> Data:
    """The columns whose dtype is wanted."""
    unwanted = {dtype for dtype in distinct_dtypes(data) if not wanted(dtype)}
    if unwanted and data.ndim == 1:
        raise NoKernel(f"the only column holds {data.dtype}")
    return data.iloc[:, [dtype not in unwanted for dtype in dtypes_of(data)]] if unwanted else data


def numbers(data: Data, numeric_only: bool) -> Data:
    return only(data, pd.api.types.is_numeric_dtype) if numeric_only else data


def require_plain(data: Data) -> None:
    if type(data) not in (pd.Series, pd.DataFrame):
        raise NoKernel(f"{type(data).__name__} has its own behaviour")


def require_values(data: Data) -> None:
    require_plain(data)
    if not (len(array_of(data)) if data.ndim == 1 else len(data.index) and len(data.columns)):
        raise NoKernel("there are no values")
