"""What the adapter took off some values, and how it goes back on their results."""

import sys
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._core.dtypes import FLOAT32, Array, DType
from .._run.lazy import is_lazy
from .units import Powers, is_pint, with_units

# xarray's attributes that a result may outdate. Readers mask what is outside a valid range.
UNITS = ("units",)
RANGES = ("valid_range", "valid_min", "valid_max", "actual_range")


class Wrapping(NamedTuple):
    host: Any = None  # the Series, DataFrame or DataArray
    masker: Callable[[Any, Any], Any] | None = None  # makes a masked array, if they were in one
    hidden: Array | None = None  # its mask, if it has one for each value
    unit: Any = None
    narrow: DType | None = None  # ml_dtypes' bfloat16, in which results are to be

    def restored(self, result: Any, powers: Powers = (1,)) -> Array:
        """With the dtype and the unit that go with the values."""
        return restored(result, [self], powers)

    def like(self, result: Any, powers: Powers = (1,)) -> Any:
        """One of the values' shape: with their labels, or with a mask over its gaps."""
        if self.host is None:
            return result if self.masker is None else self.masked(result, np.isnan(result))
        if is_xarray(self.host):
            labelled = self.host.copy(deep=False, data=result)
            labelled.encoding = {}  # or a saved result would be packed as the values were
            return with_true_attrs(labelled, powers == (1,))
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


def drop_attrs(labelled: Any, names: Collection[str]) -> None:
    if any(name in labelled.attrs for name in names):
        labelled.attrs = {name: x for name, x in labelled.attrs.items() if name not in names}


def with_true_attrs(result: Array, same_units: bool) -> Array:
    """For a new result, which may be a DataArray. xarray's option can ask for all of them."""
    if is_xarray(result) and sys.modules["xarray"].get_options()["keep_attrs"] is not True:
        drop_attrs(result, RANGES if same_units else RANGES + UNITS)
    return result


def masked_array(values: Any, hidden: Any) -> Any:
    """As in numpy.ma's reductions, one number is itself, or else `masked`."""
    if np.ndim(values):
        return np.ma.array(values, mask=hidden)
    return np.ma.masked if hidden else values[()]


def is_pandas(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return isinstance(value, (getattr(pandas, "Series", ()), getattr(pandas, "DataFrame", ())))


def is_frame(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def is_xarray(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("xarray"), "DataArray", ()))


def restored(result: Any, wrappings: Sequence[Wrapping], powers: Powers) -> Array:
    """For a result of one variable or two."""
    if all(each.narrow is not None for each in wrappings) and result.dtype == FLOAT32:
        result = result.astype(wrappings[0].narrow)
    return with_units(result, [each.unit for each in wrappings], powers)  # type: ignore[no-any-return]
