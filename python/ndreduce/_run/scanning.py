"""A result after every value along an axis."""

import math
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from .. import _native
from .._core.dtypes import FLOAT64, Array, DType, nearest
from .._core.row import Statistic
from .._graph.refusals import unsupported
from .._graph.tracing import is_traced
from .float_mode import in_default_mode
from .lazy import is_lazy
from .plans import CACHED_PLANS
from .slices import Sliced, arrange, kept_axes, merged


class Decay(NamedTuple):
    """As in pyx/base/scan.pxd."""

    alpha: float = 1
    adjust: bool = True
    ignore_gaps: bool = False
    biased: bool = False
    min_count: int = 1


class Scanning(NamedTuple):
    kernel: str
    statistic: str
    result: DType
    absent: Any = math.nan  # what stands for a masked value
    skipna: bool = False
    decay: Decay = Decay()

    @property
    def loaded(self) -> DType:
        """That in which the kernel works."""
        return (
            FLOAT64
            if self.result.kind == "f"
            else np.dtype("u8" if self.result.kind == "u" else "i8")
        )


@lru_cache(CACHED_PLANS)
def cumulative(row: Statistic, result: DType, skipna: bool) -> Scanning:
    """The row's statistic of every prefix."""
    skipna = skipna and result.kind == "f"
    absent = math.nan if skipna else nearest(row.identity or 0, result)
    return Scanning(row.reducer_for(result), row.name, result, absent, skipna)


def evaluate_scan(
    caller: str, how: Scanning, sliced: Sliced, axis: int | None, out: Array | None = None
) -> Array:
    """The arrays have one shape."""
    if any(map(is_traced, sliced)):
        raise unsupported(caller)
    if not any(map(is_lazy, sliced)):
        return scan(how, sliced, axis, out)
    if out is not None:
        raise TypeError(f"{caller} cannot fill out= lazily")
    from .dask_scanning import scan_lazily

    return scan_lazily(partial(resume, how), how.result, sliced, axis)


def scan(how: Scanning, sliced: Sliced, axis: int | None, out: Array | None = None) -> Array:
    """With no axis, of the flattened values. `out` is used if it suits; the caller must look."""
    arrays = sliced.arrays()
    values = arrays[0]
    shape = (values.size,) if axis is None else values.shape
    if out is None or not suits(out, how.result, shape, arrays):
        out = (
            np.empty(shape, how.result)
            if axis is None
            else np.empty_like(values, how.result, subok=False)
        )
    if axis is None:
        flat = merged(values.shape, [array.strides for array in arrays])
        run(how, sliced, tuple(array.reshape(1, *flat) for array in arrays), out[None])
    elif values.size:
        views, target = arrange(arrays, (axis,), out.transpose(axis, *kept_axes(out, (axis,))))
        run(how, sliced, views, target.transpose(*range(1, target.ndim), 0))
    return out


def suits(out: Array, dtype: DType, shape: tuple[int, ...], arrays: Sequence[Array]) -> bool:
    """It may be the input itself. Its layout must be that of a new result, or else the series could
    be cut differently, and so rounded differently."""
    values = arrays[0]
    if (out.dtype, out.shape) != (dtype, shape) or not out.flags.behaved:
        return False
    same = (out.ctypes.data, out.strides, out.dtype) == (
        values.ctypes.data,
        values.strides,
        values.dtype,
    )
    if any(np.may_share_memory(out, array) for array in arrays[same:]):
        return False
    flags = [(array.flags.c_contiguous, array.flags.f_contiguous) for array in (out, values)]
    return out.ndim <= 2 or same or (flags[0] == flags[1] and any(flags[0]))


def resume(how: Scanning, sliced: Sliced, axis: int, carries: Array | None) -> tuple[Array, Array]:
    """Go on from the states that the series' earlier values left. Returns the new ones too."""
    out = np.empty_like(sliced.values, how.result)
    *views, target = (np.moveaxis(array, axis, -1)[None] for array in (*sliced.arrays(), out))
    shape = _native.scan_fields(how.kernel), math.prod(target.shape[:-1])
    states = np.empty(shape) if carries is None else np.array(carries)
    run(how, sliced, tuple(views), target, states, carries is not None)
    return out, states


@in_default_mode
def run(
    how: Scanning,
    sliced: Sliced,
    views: tuple[Array, ...],
    out: Array,
    carries: Array | None = None,
    resumes: bool = False,
) -> None:
    program, absent = sliced.program(how.loaded), np.array(how.absent, how.loaded)
    faults = _native.scan_series(program, views, out.ndim - 1, how, absent, out, carries, resumes)
    if faults:
        _native.give_errors("accumulate", faults)
