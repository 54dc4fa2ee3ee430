"""Recognises the objects of pandas and xarray, and gives a result their labels and attributes."""

import sys
from collections.abc import Collection
from typing import Any

from ..._core.dtypes import Array
from .units import Powers

# xarray's attributes that a result may outdate. Readers mask what is outside a valid range.
UNITS = ("units",)
RANGES = ("valid_range", "valid_min", "valid_max", "actual_range")


def labelled(result: Any, host: Any, powers: Powers) -> Any:
    """A result that has the shape of a Series, DataFrame or DataArray, with its labels."""
    if is_xarray(host):
        copy = host.copy(deep=False, data=result)
        copy.encoding = {}  # or a saved result would be packed as the values were
        return with_true_attrs(copy, powers == (1,))
    pandas: Any = sys.modules["pandas"]
    if host.ndim == 1:
        return pandas.Series(result, host.index, name=host.name, copy=False)
    return pandas.DataFrame(result, host.index, host.columns, copy=False)


def drop_attrs(labelled: Any, names: Collection[str]) -> None:
    if any(name in labelled.attrs for name in names):
        labelled.attrs = {name: x for name, x in labelled.attrs.items() if name not in names}


def with_true_attrs(result: Array, same_units: bool) -> Array:
    """For a new result, which may be a DataArray. xarray's option can ask for all of them."""
    if is_xarray(result) and sys.modules["xarray"].get_options()["keep_attrs"] is not True:
        drop_attrs(result, RANGES if same_units else RANGES + UNITS)
    return result


def is_pandas(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return isinstance(value, (getattr(pandas, "Series", ()), getattr(pandas, "DataFrame", ())))


def is_frame(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def is_xarray(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("xarray"), "DataArray", ()))
