"""A result after every value along an axis, or within groups along it."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ... import _native
from ..._core.domains import Gaps, Partition, Prefixes
from ..._core.dtypes import Array, DType, nearest
from ..._core.operand import Operand
from ..._core.table.operation import Part
from ..._core.table.row import Decay, Reach, ScanKernel
from ..arrays import contiguous
from ..groups.keys import compacted
from ..layout import aligned, arrange, kept_axes, merged_shape
from ..loading import loader


class Scanning(NamedTuple):
    """The step that runs a scan."""

    kernel: str
    statistic: str
    dtype: DType  # of the results
    absent: Any = math.nan  # what stands for a masked value
    skipna: bool = False
    decay: Decay = Decay()
    reach: Reach = Reach()
    reverses: bool = False

    @property
    def loaded(self) -> DType:
        """That in which the kernel works."""
        return np.dtype({"f": "f8", "u": "u8"}.get(self.dtype.kind, "i8"))


def scanning(part: Part, skipna: bool) -> Scanning:
    """A row with a reducer runs as the scan of the same name."""
    row, result = part
    statistic = row.projection or row.name
    if isinstance(row.kernel, ScanKernel):
        absent = math.nan if result.kind == "f" else nearest(-math.inf, result)  # or NaT
        return Scanning(row.kernel.name, statistic, result, absent, skipna, *row.kernel[1:])
    skipna = skipna and result.kind == "f"
    absent = math.nan if skipna else nearest(row.identity or 0, result)
    return Scanning(row.reducer_for(result), statistic, result, absent, skipna)


def scan(
    step: Scanning, operand: Operand, domain: Prefixes, out: Array | None = None
) -> list[Array]:
    """`out` is used if it suits; the caller must look."""
    arrays, values, axis = operand.whole_arrays(), operand.values, domain.axis
    shape = (values.size,) if axis is None else values.shape
    if out is None or not suits(out, step.dtype, shape, arrays):
        out = np.empty_like(values, step.dtype, subok=False, shape=shape)
    if axis is None:
        flat = merged_shape(values.shape, [array.strides for array in arrays])
        run_scan(step, operand, tuple(array.reshape(1, *flat) for array in arrays), out[None])
    elif values.size:
        views, target = as_series(arrays, out, axis)
        run_scan(step, operand, views, target, domain.partition and occurring(domain.partition))
    return [out]


def bridge(step: Scanning, operand: Operand, domain: Gaps) -> list[Array]:
    out = np.empty_like(operand.values, step.dtype, subok=False)
    if out.size:
        views, target = as_series(operand.whole_arrays(), out, domain.axis)
        _native.bridge_gaps(*arguments(step, operand, views, target), aligned(domain).x)
    return [out]


def as_series(arrays: Sequence[Array], out: Array, axis: int) -> tuple[tuple[Array, ...], Array]:
    """Views in which that axis is the last."""
    views, target = arrange(arrays, (axis,), out.transpose(axis, *kept_axes(out, (axis,))))
    return views, target.transpose(*range(1, target.ndim), 0)


def arguments(
    step: Scanning, operand: Operand, views: tuple[Array, ...], out: Array
) -> tuple[_native.Program, tuple[Array, ...], int, Scanning, Array, Array]:
    """Those that every walk of a scan starts with."""
    if step.reverses:
        views, out = tuple(each[..., ::-1] for each in views), out[..., ::-1]
    absent = np.array(step.absent, step.loaded)
    return loader(operand, step.loaded), views, out.ndim - 1, step, absent, out


def occurring(partition: Partition) -> Partition:
    """Each group has a state, so there are to be no more of them than labels."""
    if partition.size <= len(partition.codes):
        return partition
    codes, former = compacted(partition.codes, partition.size)
    return Partition(codes, len(former))


def suits(out: Array, dtype: DType, shape: tuple[int, ...], arrays: Sequence[Array]) -> bool:
    """It may be the input itself. Its layout must be that of a new result, or else the series could
    be cut differently, and so rounded differently."""
    values = arrays[0]
    if (out.dtype, out.shape) != (dtype, shape) or not out.flags.behaved:
        return False
    same = len({(each.ctypes.data, each.strides, each.dtype) for each in (out, values)}) == 1
    if any(np.may_share_memory(out, array) for array in arrays[same:]):
        return False
    flags = [(array.flags.c_contiguous, array.flags.f_contiguous) for array in (out, values)]
    return out.ndim <= 2 or same or (flags[0] == flags[1] and any(flags[0]))


def resume(
    step: Scanning, operand: Operand, domain: Prefixes, carries: Array | None
) -> tuple[Array, Array | None]:
    """Go on from the states that the series' earlier values left. Returns the new ones too."""
    out = np.empty_like(operand.values, step.dtype)
    arrays = (*operand.whole_arrays(), out)
    *views, target = (np.moveaxis(each, domain.axis, -1)[None] for each in arrays)
    return out, run_scan(step, operand, tuple(views), target, domain.partition, carries, keeps=True)


def run_scan(
    step: Scanning,
    operand: Operand,
    views: tuple[Array, ...],
    out: Array,
    partition: Partition | None = None,
    carries: Array | None = None,
    keeps: bool = False,
) -> Array | None:
    """It starts from any `carries`. If it `keeps` the last states, it returns them."""
    given, states = arguments(step, operand, views, out), None
    if partition:
        codes = contiguous(partition.codes[:: -1 if step.reverses else 1])
        return _native.scan_groups(*given, codes, partition.size, carries, keeps)
    if keeps:
        shape = _native.scan_fields(step.kernel), math.prod(out.shape[:-1])
        states = np.empty(shape) if carries is None else np.array(carries)
    _native.scan_series(*given, states, carries is not None)
    return states
