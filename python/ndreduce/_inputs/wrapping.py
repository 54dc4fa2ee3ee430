"""What the adapter took off some values, and how it goes back on their results."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._core.dtypes import FLOAT32, Array, DType
from .._core.row import Spread
from .._run.lazy import is_lazy

Powers = Sequence[int] | None  # as Statistic.units


class Wrapping(NamedTuple):
    host: Any = None  # the Series, DataFrame or DataArray
    masker: Callable[[Any, Any], Any] | None = None  # makes a masked array, if they were in one
    hidden: Array | None = None  # its mask, if it has one for each value
    unit: Any = None
    narrow: DType | None = None  # ml_dtypes' bfloat16, in which results are to be

    def restored(self, result: Any, powers: Powers = (1,)) -> Array:
        """With the dtype and the unit that go with the values."""
        return restored(result, [self], powers)

    def like(self, result: Any) -> Any:
        """One of the values' shape: with their labels, or with a mask over its gaps."""
        if self.host is None:
            return result if self.masker is None else self.masked(result, np.isnan(result))
        if is_xarray(self.host):
            return self.host.copy(deep=False, data=result)
        pandas: Any = sys.modules["pandas"]
        if self.host.ndim == 1:
            return pandas.Series(result, self.host.index, name=self.host.name, copy=False)
        return pandas.DataFrame(result, self.host.index, self.host.columns, copy=False)

    def masked(self, result: Any, hidden: Any) -> Any:
        if is_pint(result):  # which holds a masked array, and cannot be in one
            return type(result)(self.masked(result.magnitude, hidden), result.units)
        masker = self.masker or masked_array
        if not is_lazy(result):
            return masker(result, hidden)
        from .._run.dask import broadcast

        meta = masker(np.zeros((0,) * result.ndim, result.dtype), np.ma.nomask)
        return result.map_blocks(masker, broadcast(hidden, result.chunks), meta=meta)


BARE = Wrapping()


def masked_array(values: Any, hidden: Any) -> Any:
    """As in numpy.ma's reductions, one number is itself, or else `masked`."""
    if np.ndim(values):
        return np.ma.array(values, mask=hidden)
    return np.ma.masked if hidden else values[()]


def is_pandas(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return isinstance(value, (getattr(pandas, "Series", ()), getattr(pandas, "DataFrame", ())))


def is_xarray(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("xarray"), "DataArray", ()))


def is_pint(value: Any) -> bool:
    return hasattr(type(value), "to_base_units") and hasattr(type(value), "magnitude")


def unit_of(a: Any) -> Any:
    """That of a quantity of astropy, unyt or pint."""
    if not (hasattr(type(a), "to_value") or is_pint(a)):
        return None
    return a.unit if hasattr(type(a), "unit") else getattr(a, "units", None)


def of_differences(unit: Any) -> Any:
    """Another than the unit itself if that has an offset, or is logarithmic as astropy's may be."""
    return getattr(unit, "function_unit", None) or unit_of(1 * unit - 1 * unit)


def restored(result: Any, wrappings: Sequence[Wrapping], powers: Powers) -> Array:
    """For a result of one variable or two."""
    if all(each.narrow is not None for each in wrappings) and result.dtype == FLOAT32:
        result = result.astype(wrappings[0].narrow)
    units = [each.unit for each in wrappings]
    if powers is None and units[0] is not None:
        raise TypeError(f"this statistic takes plain numbers, and the values are in {units[0]}")
    for unit, power in zip(units, powers or (), strict=False):
        if unit is not None and power:
            unit = of_differences(unit) if isinstance(powers, Spread) else unit
            result = result * (unit if power == 1 else unit**power)
    return result  # type: ignore[no-any-return]
