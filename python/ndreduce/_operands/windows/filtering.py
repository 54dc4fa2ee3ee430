"""The pipeline of a filter, with scipy.ndimage's rules for `output` and `cval`."""

import math
from functools import partial
from typing import Any, cast

import numpy as np

from ..._core.domains import Boxes, Mode, Window
from ..._core.dtypes import Array, DType, always, has_kernel, native, nearest, widest
from ..._core.lazy import check_sizes_are_known, is_lazy
from ..._core.operand import Operand
from ..._core.table.operation import Operation
from ..._core.table.row import Statistic, variant
from ..._files.unread import is_unread
from ..._ops.float_mode import in_default_mode
from ..._ops.prepared import warn_of_options
from ..containers.files import reading_files
from ..containers.hosts import is_frame, labelled
from ..containers.mixed_frames import each_dtype, is_down_the_rows, places_by_dtype
from ..containers.units import in_unit
from ..containers.wrapping import in_own_dtype
from ..gathering import gather
from .boxes import evaluate_boxes
from .footprints import Neighbourhood, extreme_boxes, footprint_boxes, separable_boxes
from .geometry import is_sequence


@reading_files
@in_default_mode
def apply_filter(
    caller: str, row: Statistic, a: Any, given: Neighbourhood, cval: Any, output: Any
) -> Array:
    if is_frame(a):
        if given.axes is given.footprint is None and not is_sequence(given.size):
            raise ValueError(
                f"{caller} has no default axes for a DataFrame: give axes=0 to run down the rows, "
                "or a size for each axis"
            )
        if is_down_the_rows(given.axes) and len(places_by_dtype(a)) > 1 and is_dtype(output):
            call = partial(apply_filter, caller, row, given=given, cval=cval, output=output)
            return cast(Array, each_dtype(call, a))
    operand = gather(caller, (a,), () if given.axes is None else given.axes)
    values, wrapping = operand.values, operand.wrapping
    if values.dtype.kind == "c" and not row.averages:
        raise TypeError("Complex type not supported")
    check_sizes_are_known(values.shape)
    out, dtype = destination(output, operand)
    geometry = (
        separable_boxes if row.averages else extreme_boxes if row.selects else footprint_boxes
    )
    boxes = geometry(values.shape, given.checked(values.ndim))
    if Mode.CONSTANT in boxes.modes:
        boxes = boxes._replace(constant=as_constant(cval, operand, dtype, row))
    if not values.ndim:
        boxes = Boxes((Window.none(1),), modes=(Mode.NEAREST,))
    if not operand.is_dated:
        row = variant(row, result=always(dtype))
    operand = operand if output is None else in_own_dtype(operand)
    result: Array = evaluate_boxes(
        Operation((row,)), operand, boxes, out if suits(out, operand) else None
    )
    if out is not None:
        return out if result is out else copied(out, result)
    if not (values.ndim or is_lazy(result) or wrapping.unit is not None):
        result = np.asanyarray(result)
    if wrapping.host is not None:
        result = labelled(result, wrapping.host, row.units)
    return result


def is_dtype(output: Any) -> bool:
    return output is None or isinstance(output, type | np.dtype | str)


def destination(output: Any, operand: Operand) -> tuple[Array | None, DType]:
    """The array to fill, if there is one, and the dtype of the results."""
    values, out = operand.values, None
    dtype = values.dtype.newbyteorder("=") if operand.is_dated else native(values.dtype)
    if output is None:
        return None, dtype
    if not is_dtype(output):
        try:
            out = np.asarray(output, copy=False)
        except ValueError:  # a list or a file's variable would never see what its copy is given
            raise TypeError("output must be a dtype, or an array in memory") from None
        if out.shape != values.shape:
            raise RuntimeError("output shape not correct")
        if not out.flags.writeable:
            raise ValueError("output array is read-only.")
        if is_lazy(values) or operand.wrapping.masker or operand.wrapping.unit is not None:
            raise TypeError("an output array cannot hold a lazy result, a mask or a unit")
    wanted = np.dtype(output if out is None else out.dtype)
    if dtype.kind == "c" and wanted.kind != "c":
        if not isinstance(output, type | np.dtype):
            raise RuntimeError("output must have complex dtype")
        warn_of_options("promoting specified output dtype to complex")
        wanted = np.promote_types(wanted, np.complex64)
    if operand.is_dated and wanted.newbyteorder("=") == dtype:
        return out, dtype
    if operand.is_dated or not has_kernel(wanted):
        raise RuntimeError(f"output must have numeric dtype, or that of the dates; not {wanted}")
    return out, native(wanted)


def suits(out: Array | None, operand: Operand) -> bool:
    """Whether the kernels can write the results straight into it."""
    if out is None or not (out.ndim and out.dtype.isnative and out.flags.aligned):
        return False
    return is_unread(operand.values) or not np.may_share_memory(out, operand.values)


def copied(out: Array, result: Any) -> Array:
    out[...] = result
    return out


def as_constant(cval: Any, operand: Operand, result: DType, row: Statistic) -> Array:
    """In the dtype of the values, unless that would change a result, and else in a wider one."""
    if operand.is_dated:
        return as_tick(cval, operand.values.dtype)
    dtype, given = native(operand.values.dtype), np.asarray(in_unit(cval, operand.wrapping.unit))
    if given.ndim or given.dtype.kind not in ("biufc" if dtype.kind == "c" else "biuf"):
        raise TypeError(f"cval must be a real number, not {cval!r}")
    number = given.item()
    if result.kind in "biu" and (number != number or (row.averages and math.isinf(number))):
        raise ValueError(f"cval is {cval}, and results of {result} cannot hold that")
    if result.kind in "biu" and not row.averages:
        number = nearest(number, result)
    with np.errstate(over="ignore"):
        held = np.array(nearest(number, dtype), dtype)
    # A value that is picked can as well be rounded first. So can a float that goes into a mean.
    rounds = result == dtype and (not row.averages or (dtype.kind in "fc" and np.isfinite(held)))
    if rounds or held.item() == number or (dtype.kind in "fc" and number != number):
        return held
    is_whole = dtype.kind in "biu" and dtype.itemsize < 8 and abs(number) < 2**63 and not number % 1
    return np.array(number, np.int64 if is_whole else widest(dtype))


def as_tick(cval: Any, dtype: DType) -> Array:
    given = np.asarray(cval)
    if given.ndim or given.dtype.kind != dtype.kind:
        raise TypeError(f"cval must be of the kind of the values, {dtype}; not {cval!r}")
    return given.astype(dtype.newbyteorder("=")).view(np.int64)
