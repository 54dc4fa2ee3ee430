"""The one adapter: from any container to its values, their mask, and a way back."""

import sys
from collections import deque
from collections.abc import Collection
from itertools import chain
from typing import Any

import numpy as np

from ..._core.blockwise import choose, without_spare_chunks
from ..._core.dtypes import BFLOAT16, has_kernel
from ..._core.faults import NoKernel
from ..._core.lazy import holds_lazy, is_lazy
from ..._core.masks import HIDING, all_of
from ..._core.operand import BARE, Operand, Wrapping
from ..._files.unread import is_unread
from . import frames
from .arrays import as_bare, as_mask, is_foreign, is_plain, stripped
from .files import Source, is_large_variable, with_true_dtype
from .hosts import is_pandas, is_xarray
from .tensors import is_bfloat16, is_tensor, readable, tensor_values
from .units import is_pint, unit_of
from .wrapping import masked_array

LISTS = (list, tuple, deque)


def adapt(caller: str, a: Any, *, dates: bool = False) -> Operand:
    """For a function that NumPy lacks, and so cannot be left to it."""
    if type(a) is np.ndarray and has_kernel(a.dtype):  # the usual case, quickly
        return Operand(a)
    try:
        values, wrapping = unwrap(a, insists=True)
        operand = operand_of(stripped(values), wrapping)
        if operand.is_dated and not dates:
            raise NoKernel(f"no kernel takes {operand.values.dtype}")
        return operand
    except NoKernel as reason:
        raise TypeError(f"{caller} cannot take this input: {reason}") from None


def restricted(caller: str, operand: Operand, where: Any) -> Operand:
    """Without the values for which a condition is false or masked."""
    try:
        chosen = as_mask(stripped(as_condition(where)), operand.values.shape)
    except NoKernel as reason:
        raise TypeError(f"{caller} cannot take this input: {reason}") from None
    return operand._replace(mask=all_of([operand.mask, chosen]))


def as_condition(where: Any) -> Any:
    """False wherever it is masked or NA. A condition with no such gaps stays as it is."""
    if is_large_variable(where):  # netCDF has no booleans, and the others have no masks
        return where
    if hasattr(getattr(where, "dtype", None), "numpy_dtype"):  # it is one of pandas' nullable ones
        where = frames.column_values(where)
    values, wrapping = unmask(stacked(where.data if is_xarray(where) else where))
    if wrapping.masker is None:
        return where
    return values if wrapping.hidden is None else choose(wrapping.hidden, False, values)


def unpack(a: Any, method: str = "sum") -> Operand:
    """For one of NumPy's functions. Raises NoKernel if the container is better left to NumPy."""
    if type(a) is np.ndarray and has_kernel(a.dtype):
        return Operand(a)
    values, wrapping = unwrap(a, insists=False)
    if wrapping.unit is not None and wrapping.masker is None:
        raise NoKernel(f"{type(a).__name__} has a unit, and knows what becomes of it")
    return operand_of(values, wrapping, method)


def operand_of(values: Any, wrapping: Wrapping, method: str = "sum") -> Operand:
    data, hidden = as_bare(values, method), wrapping.hidden
    if is_bfloat16(data.dtype):
        data, wrapping = readable(data), wrapping._replace(narrow=data.dtype)
    if not (has_kernel(data.dtype) or data.dtype == BFLOAT16 or data.dtype.kind in "mM"):
        raise NoKernel(f"no kernel takes {data.dtype}")
    if hidden is None or is_lazy(hidden):
        return Operand(data, None if hidden is None else ~hidden, wrappings=(wrapping,))
    hides = is_unread(hidden) or hidden.any()
    return Operand(data, hidden.view(HIDING) if hides else None, wrappings=(wrapping,))


def unwrap(a: Any, insists: bool) -> tuple[Any, Wrapping]:
    """Takes off labels, a mask and a unit. What is left may be of a type that we don't know.

    With `insists`, a column is converted by NumPy if there is no better way.
    """
    if is_plain(a):
        return unmask(a)
    if is_tensor(a):
        return tensor_values(a), BARE
    if frames.is_bare_dates(a):
        return np.asarray(a), BARE
    if insists and frames.is_bare_nullable(a):
        a = frames.numbers_of(a, insists)
    host = a if is_pandas(a) or is_xarray(a) else None
    if host is not None:
        a = a.data if is_xarray(a) else frames.numbers_of(a, insists)
    a = stacked(a)
    unit = unit_of(a)
    a, wrapping = unmask(a.magnitude if is_pint(a) else a)
    if (inner := unit_of(a)) is not None:
        a, unit = np.asarray(a), inner
    return a, wrapping._replace(host=host, unit=unit)


def is_list(a: Any) -> bool:
    """isinstance would also say so of the tracer that stands for one."""
    return issubclass(type(a), LISTS)


def stacked(a: Any) -> Any:
    """For the lists that NumPy converts badly: it drops their masks and units."""
    if not (is_list(a) and holds_containers(a)) or holds_lazy(a):
        return a
    items = [*map(for_numpy, a)]
    if any(unit_of(each) is not None for each in items):
        return np.stack(items)
    items = [*map(as_masked, items)]
    return np.ma.stack(items) if any(map(np.ma.isMaskedArray, items)) else items


def quantity_in(a: Any) -> Any:
    """Out of a DataArray that holds one, which NumPy would strip of its unit. All else stays."""
    return a.data if is_xarray(a) and unit_of(a.data) is not None else a


def holds_containers(items: Collection[Any]) -> bool:
    """A long list of numbers or of plain arrays is passed over quickly."""
    kinds = set(map(type, items))
    if any(map(is_container, kinds)):
        return True
    if kinds.isdisjoint(LISTS):
        return False
    lists = items if kinds.issubset(LISTS) else [x for x in items if isinstance(x, LISTS)]
    return holds_containers([*chain.from_iterable(lists)])


def is_container(kind: type) -> bool:
    plain = kind is np.ndarray or issubclass(kind, np.generic)
    return not plain and (hasattr(kind, "__array__") or hasattr(kind, "mask"))


def unmask(a: Any) -> tuple[Any, Wrapping]:
    a = with_true_dtype(without_spare_chunks(a)) if is_lazy(a) else a
    if is_plain(a):
        return a, BARE
    if type(a) is Source:
        return a.values, Wrapping(masker=masked_array, hidden=a.hidden)
    if is_lazy(a) and np.ma.isMaskedArray(a._meta):
        meta = np.asarray(a._meta)
        hidden = a.map_blocks(np.ma.getmaskarray, meta=meta.astype(bool))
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
    """A masked array, if it has a mask. A list must have been through `stacked`."""
    if isinstance(a, (np.ma.MaskedArray, np.generic, *LISTS)) or holds_lazy(a):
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


def for_numpy(a: Any) -> Any:
    """What NumPy is given where there is no kernel, so that it drops no mask and no unit."""
    a = with_true_dtype(a) if is_lazy(a) else a
    if is_plain(a) or is_tensor(a):
        return a if is_plain(a) else as_bare(a)
    a = stacked(quantity_in(a))
    return a if hasattr(type(a), "unmasked") or unit_of(a) is not None else as_masked(a)
