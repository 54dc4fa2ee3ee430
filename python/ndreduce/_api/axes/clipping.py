"""Sigma clipping, with astropy's signatures."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from operator import eq, ge, le
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ... import _native
from ..._core.blockwise import choose, elementwise
from ..._core.domains import Axes
from ..._core.dtypes import FLOAT32, FLOAT64, Array, Axis, inexact, native
from ..._core.line import LineKernel, clipping
from ..._core.masks import all_of
from ..._core.operand import Operand, Wrapping
from ..._core.table.operation import Operation
from ..._core.table.row import variant
from ..._core.table.statistics import MIDDLE, STATISTICS
from ..._execute import run
from ..._operands.alignment import check_labels
from ..._operands.arguments import as_ddof, as_integer, as_real
from ..._operands.broadcasting import without_axes
from ..._operands.containers.adapter import adapt
from ..._operands.containers.arrays import as_float32, check_broadcast
from ..._operands.containers.files import reading_files
from ..._operands.containers.mixed_frames import (
    amend,
    exact_in_columns,
    is_down_the_rows,
    only_columns,
    rounded_columns,
)
from ..._operands.containers.wrapping import masked, restored
from ..._operands.encodings.origins import origins_of
from ..._operands.gathering import gather, loadable
from ..._operands.pipeline import evaluate
from ..._ops.float_mode import in_default_mode
from ..._ops.lines.marks import Marking
from ..docstrings.glossary import documented
from ..results import ClippedStats

of_clipping = documented.extended("""
Parameters
----------
data : array_like
    The values, which are real. NaN, infinities and masked values take no part.
sigma : float
    Each round drops the values that lie more than this many spreads from the center.
sigma_lower : float
    That limit below the center. None and 0 stand for `sigma`.
sigma_upper : float
    That limit above the center. None and 0 stand for `sigma`.
maxiters : int or None
    The most rounds to make. With None, they go on until one drops nothing.
cenfunc : {"median", "mean"}
    The measure of the center.
stdfunc : {"std", "mad_std"}
    The measure of the spread: the standard deviation, or the median absolute deviation scaled to
    estimate that of a normal distribution.
axis : int or tuple of int
    The axes of each slice that is clipped by itself. By default, all the values are one slice.
""")


@of_clipping
def sigma_clip(
    data: ArrayLike,
    sigma: float = 3,
    sigma_lower: float | None = None,
    sigma_upper: float | None = None,
    maxiters: int | None = 5,
    cenfunc: str = "median",
    stdfunc: str = "std",
    axis: Axis = None,
    masked: bool = True,
    return_bounds: bool = False,
) -> Any:
    """A copy of the data in which the outliers are masked, as astropy's `sigma_clip` gives it.

    Parameters
    ----------
    masked : bool
        Whether to give a masked array. If not, the outliers become NaN and integers become float32;
        or without an `axis`, the outliers are left out of a flat array.
    return_bounds : bool
        Whether to give the bounds too.

    Returns
    -------
    clipped : MaskedArray or ndarray
        The data, with the outliers, NaN and infinities hidden. What was masked stays so.
    lower, upper : ndarray or scalar
        The bounds of each slice's last round, only with `return_bounds`.

    See Also
    --------
    sigma_clipped_stats : Statistics of what is left, with no copy.

    Examples
    --------
    >>> clipped, low, high = nr.sigma_clip([9.0, 11.0] * 6 + [500.0], return_bounds=True)
    >>> clipped.mask.nonzero(), low, high
    ((array([12]),), np.float64(7.0), np.float64(13.0))
    """
    kernel = kernel_maker(sigma, sigma_lower, sigma_upper, maxiters, cenfunc, stdfunc)
    readmits = bool(masked) or axis is not None  # astropy's flat array is never added to
    result, *bounds = clip(
        kernel(readmits, bounds=True), data, as_axis(axis), bool(masked), bool(return_bounds)
    )
    return (result, *bounds) if return_bounds else result


@exact_in_columns
@reading_files
@of_clipping
def sigma_clipped_stats(
    data: ArrayLike,
    mask: ArrayLike | None = None,
    mask_value: float | None = None,
    sigma: float = 3.0,
    sigma_lower: float | None = None,
    sigma_upper: float | None = None,
    maxiters: int | None = 5,
    cenfunc: str = "median",
    stdfunc: str = "std",
    std_ddof: float = 0,
    axis: Axis = None,
) -> ClippedStats:
    """The mean, median and standard deviation of what sigma clipping leaves, as in astropy.

    Parameters
    ----------
    mask : array_like of bool
        The values where this is true take no part. It broadcasts to the shape of `data`.
    mask_value : float
        Values equal to this take no part, nor do floats that are close to it.
    std_ddof : float
        The variance of what is left divides by the number of values less this. It has no effect on
        the clipping.

    Returns
    -------
    ClippedStats
        The named tuple (mean, median, std). A slice with no values gives NaN.

    See Also
    --------
    sigma_clip : Shows which values are dropped.

    Examples
    --------
    >>> nr.sigma_clipped_stats([9.0, 10.0, 11.0] * 5 + [500.0], std_ddof=5)
    ClippedStats(mean=np.float64(10.0), median=np.float64(10.0), std=np.float64(1.0))
    """
    maker = kernel_maker(sigma, sigma_lower, sigma_upper, maxiters, cenfunc, stdfunc)
    kernel = maker(axis is not None, as_ddof(std_ddof))  # only astropy's way with an axis readmits
    check_labels((data, mask))
    operand = values_to_clip("sigma_clipped_stats", data, axis)
    values, present = operand.values, operand.mask
    if mask is not None:
        hidden, known, *_ = loadable(adapt("sigma_clipped_stats", mask))
        check_broadcast("mask", hidden.shape, values.shape)
        present = all_of([present, known, np.logical_not(hidden)[...]])
    if mask_value is not None:
        present = all_of([present, ~is_like(as_float32(values), mask_value)])
    rows = (variant(STATISTICS[f"clipped_{name}"], kernel=kernel) for name in ClippedStats._fields)
    axes = Axes(as_axis(axis))
    return ClippedStats(
        *evaluate(Operation(tuple(rows), skipna=True), operand._replace(mask=present), axes)
    )


def values_to_clip(caller: str, data: Any, axis: Axis) -> Operand:
    operand = gather(caller, (data,), axis)
    dtype = operand.values.dtype
    if dtype.kind in "cmM":
        raise TypeError(f"{'complex' if dtype.kind == 'c' else dtype} values cannot be clipped")
    return operand


@reading_files
@in_default_mode
def clip(kernel: LineKernel, data: Any, axis: Axis, hides: bool, bounds: bool) -> list[Any]:
    """The result, and then any bounds. Unless it `hides` values it blanks them, or drops them."""
    step, operand = Marking(kernel, bounds, hides), values_to_clip("sigma_clip", data, axis)
    found = marked(step, operand, axis)
    for places in rounded_columns(data) if is_down_the_rows(axis) else ():
        exact = values_to_clip("sigma_clip", only_columns(data, places), axis)
        amend(found[1:], marked(step, exact, axis)[1:], places)
    values, marks, *ends = found
    if hides:
        result = as_masked(restored(values, operand), marks, operand, data)
    elif axis is None:
        result = restored(values[~marks] if values.size else values, operand)
    else:
        blank = np.array(np.nan, FLOAT32 if values.dtype.kind in "biu" else values.dtype)
        result = restored(choose(marks, blank, values).astype(blank.dtype, copy=False), operand)
    if axis is None:
        with np.errstate(over="ignore"):
            ends = [end.astype(inexact(native(values.dtype))) for end in ends]
    return [result, *(restored(end, operand) for end in ends)]


def marked(step: Marking, operand: Operand, axis: Axis) -> list[Any]:
    """The values, the marks and any bounds, as bare arrays."""
    axes = _native.reduced_axes(axis, operand.values.ndim)
    origins = origins_of(MIDDLE, operand, Axes(axes))
    marks, outputs, values = run(step, operand._replace(extras=origins), Axes(axes, True))
    ends = [without_axes(sum(origins, outputs[i]), axes) for i in (2, 3) if step.outputs]
    return [as_float32(values), marks, *ends]


def as_masked(values: Any, marks: Any, operand: Operand, data: Any) -> Any:
    """Even one number stays an array, and a masked array's fill value stays too."""
    wrapping = operand.wrapping if values.ndim else Wrapping(masker=np.ma.MaskedArray)
    result = masked(values, marks, wrapping)
    if np.ma.isMaskedArray(data) and np.ma.isMaskedArray(result):
        result.fill_value = data.view().fill_value  # reading a default one would store it
    return result


def kernel_maker(
    sigma: Any, lower: Any, upper: Any, maxiters: Any, cenfunc: Any, stdfunc: Any
) -> Callable[..., LineKernel]:
    """`clipping`, with the options that both functions have."""
    return partial(
        clipping,
        as_sigma("sigma_lower", lower) if lower else as_sigma("sigma", sigma),
        as_sigma("sigma_upper", upper) if upper else as_sigma("sigma", sigma),
        as_integer("maxiters", maxiters, least=0) if maxiters and maxiters != math.inf else -1,
        is_second("cenfunc", cenfunc, ("median", "mean")),
        is_second("stdfunc", stdfunc, ("std", "mad_std")),
    )


def as_axis(axis: Any) -> Any:
    return tuple(axis) if np.ndim(axis) else axis


def as_sigma(name: str, sigma: Any) -> float:
    if not as_real(name, sigma) >= 0:
        raise ValueError(f"{name} must not be negative, but is {sigma}")
    return float(sigma)


def is_second(name: str, given: Any, choices: tuple[str, str]) -> bool:
    if not isinstance(given, str):
        raise TypeError(f"{name} must be one of the names {choices}, not {given!r}")
    if given not in choices:
        raise ValueError(f"{given} is an invalid {name}; the valid names are {choices}")
    return given == choices[1]


def is_like(values: Array, value: Any) -> Any:
    """As numpy.ma.masked_values has it, with no temporary wider than a mask."""
    reach = 1e-8 + 1e-5 * abs(as_real("mask_value", value))
    if values.dtype.kind != "f" or not math.isfinite(reach):
        return elementwise(eq, values, value)
    low, high = FLOAT64.type(value - reach), FLOAT64.type(value + reach)
    return elementwise(ge, values, low) & elementwise(le, values, high)
