"""The one adapter: from any container to its values, their mask, and a way back."""

import sys
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from .._core.dtypes import BFLOAT16, Array, has_kernel
from .._core.masks import HIDING, all_of
from .._run.lazy import holds_lazy, is_lazy
from . import frames
from .arrays import as_bare, as_mask, is_foreign, is_plain, stripped, widened
from .fallback import NoKernel
from .tensors import is_bfloat16, is_tensor, readable, tensor_values
from .wrapping import BARE, Wrapping, is_pandas, is_pint, is_xarray, masked_array, unit_of


class Operand(NamedTuple):
    data: Array  # of a dtype that has kernels, or bfloat16, dates or durations
    mask: Array | None  # see _core/masks.py
    wrapping: Wrapping

    @property
    def is_dated(self) -> bool:
        return self.data.dtype.kind in "mM"


def adapt(caller: str, a: Any, where: Any = True, *, dates: bool = False) -> Operand:
    """For a function that NumPy lacks, and so cannot be left to it."""
    if type(a) is np.ndarray and where is True and has_kernel(a.dtype):  # the usual case, quickly
        return Operand(a, None, BARE)
    try:
        values, wrapping = unwrap(a, insists=True)
        operand = operand_of(stripped(values), wrapping)
        if operand.is_dated and not dates:
            raise NoKernel(f"no kernel takes {operand.data.dtype}")
        where = np.ma.filled(where, False) if np.ma.isMaskedArray(where) else stripped(where)
        return operand._replace(mask=all_of([operand.mask, as_mask(where, operand.data.shape)]))
    except NoKernel as reason:
        raise TypeError(f"{caller} cannot take this input: {reason}") from None


def adapt_widened(caller: str, a: Any) -> Operand:
    """For a function that cannot read bfloat16 where it lies."""
    operand = adapt(caller, a)
    return operand._replace(data=widened(operand.data))


def unpack(a: Any, method: str = "sum") -> Operand:
    """For one of NumPy's functions. Raises NoKernel if the container is better left to NumPy."""
    if type(a) is np.ndarray and has_kernel(a.dtype):
        return Operand(a, None, BARE)
    values, wrapping = unwrap(a, insists=False)
    if wrapping.unit is not None and wrapping.masker is None:
        raise NoKernel(f"{type(a).__name__} has a unit, and knows what becomes of it")
    if wrapping.host is not None and holds_lazy(values):
        raise NoKernel(f"NumPy computes a lazy {type(a).__name__}")
    return operand_of(values, wrapping, method)


def operand_of(values: Any, wrapping: Wrapping, method: str = "sum") -> Operand:
    data, hidden = as_bare(values, method), wrapping.hidden
    if is_bfloat16(data.dtype):
        data, wrapping = readable(data), wrapping._replace(narrow=data.dtype)
    if not (has_kernel(data.dtype) or data.dtype == BFLOAT16 or data.dtype.kind in "mM"):
        raise NoKernel(f"no kernel takes {data.dtype}")
    if hidden is None or is_lazy(hidden):
        return Operand(data, None if hidden is None else ~hidden, wrapping)
    return Operand(data, hidden.view(HIDING) if hidden.any() else None, wrapping)


def unwrap(a: Any, insists: bool) -> tuple[Any, Wrapping]:
    """Takes off labels, a mask and a unit. What is left may be of a type that we don't know.

    With `insists`, a column is converted by NumPy if there is no better way.
    """
    if is_plain(a):
        return a, BARE
    if is_tensor(a):
        return tensor_values(a), BARE
    if frames.is_bare_dates(a):
        return np.asarray(a), BARE
    host = a if is_pandas(a) or is_xarray(a) else None
    if host is not None:
        a = a.data if is_xarray(a) else frames.numbers_of(a, insists)
    a = stacked(a)
    unit = unit_of(a)
    a, wrapping = unmask(a.magnitude if is_pint(a) else a)
    if (inner := unit_of(a)) is not None:
        a, unit = np.asarray(a), inner
    return a, wrapping._replace(host=host, unit=unit)


def stacked(a: Any) -> Any:
    """For the lists that NumPy converts badly: it drops units, and fails on some tensors."""
    if not (isinstance(a, list | tuple) and a):
        return a
    if is_tensor(a[0]):
        return [as_bare(each) if is_tensor(each) else each for each in a]
    return a if unit_of(a[0]) is None else np.stack(a)


def unmask(a: Any) -> tuple[Any, Wrapping]:
    if is_plain(a):
        return a, BARE
    if is_lazy(a) and np.ma.isMaskedArray(a._meta):
        import dask.array as da

        meta = np.asarray(a._meta)
        hidden = da.ma.getmaskarray(a).map_blocks(np.asarray, meta=meta.astype(bool))
        return a.map_blocks(np.asarray, meta=meta), Wrapping(masker=masked_array, hidden=hidden)
    if hasattr(type(a), "unmasked"):  # astropy's Masked
        masker = sys.modules["astropy.utils.masked"].Masked
        return a.unmasked, Wrapping(masker=masker, hidden=np.asarray(a.mask))
    a = as_masked(a)
    if not np.ma.isMaskedArray(a):
        return a, BARE
    values = np.ma.getdata(a)
    values = (
        values if unit_of(values) is not None or type(values) is np.matrix else np.asarray(values)
    )
    hidden = None if a.mask is np.ma.nomask else np.asarray(a.mask)
    return values, Wrapping(masker=masked_array, hidden=hidden)


def as_masked(a: Any) -> Any:
    """A masked array, if there is a mask anywhere in it."""
    if isinstance(a, list | tuple):
        return np.ma.stack([*map(as_masked, a)]) if holds_masks(a) else a
    if isinstance(a, np.ma.MaskedArray | np.generic) or holds_lazy(a):
        return a
    if has_mask(a):
        values = a if isinstance(a, np.ndarray) or hasattr(a, "__array__") else a.data
        values = np.asarray(values)
        return np.ma.array(
            values, mask=np.broadcast_to(a.mask.astype(bool, copy=False), values.shape)
        )
    return np.asanyarray(a) if hasattr(a, "__array__") and not is_foreign(a) else a


def has_mask(a: Any) -> bool:
    """A DataArray only seems to, if that is the name of one of its attributes."""
    mask = None if is_xarray(a) else getattr(a, "mask", None)
    return np.ma.isMaskedArray(a) or (isinstance(mask, np.ndarray) and mask.ndim > 0)


def holds_masks(items: Sequence[Any]) -> bool:
    kinds = set(map(type, items))  # a long list of numbers is passed over quickly
    if kinds and kinds <= {list, tuple}:
        return holds_masks([*chain.from_iterable(items)])
    return any(hasattr(kind, "mask") for kind in kinds) and any(map(has_mask, items))


def for_numpy(a: Any) -> Any:
    """What NumPy is given where there is no kernel, so that it drops no mask and no unit."""
    if is_plain(a) or is_tensor(a):
        return a if is_plain(a) else as_bare(a)
    a = stacked(a)
    return a if hasattr(type(a), "unmasked") or unit_of(a) is not None else as_masked(a)
