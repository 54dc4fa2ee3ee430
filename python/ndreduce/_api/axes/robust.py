"""Measures of a center and a spread that outliers do not move."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._core.domains import Axes
from ..._core.dtypes import FLOAT64, Array, Axis
from ..._core.line import NORMAL_STD, clipping
from ..._core.masks import all_of
from ..._core.table.operation import Operation
from ..._core.table.row import variant
from ..._core.table.statistics import STATISTICS
from ..._operands.alignment import check_labels
from ..._operands.arguments import as_ddof, as_integer, as_real
from ..._operands.containers.adapter import adapt
from ..._operands.containers.arrays import as_float32, check_broadcast
from ..._operands.containers.mixed_frames import exact_in_columns
from ..._operands.gathering import gather, loadable
from ..._operands.pipeline import evaluate, statistic
from ..results import ClippedStats
from ..signatures import Floating, reduction


@reduction
def median_abs_deviation(
    a: ArrayLike,
    axis: Axis = None,
    *,
    scale: ArrayLike | str = 1.0,
    skipna: bool = False,
    keepdims: bool = False,
) -> NDArray[Floating]:
    """The median of the distances from the median, divided by `scale`, as in SciPy.

    With `scale="normal"` it estimates the std of a normal distribution. Masked values are left
    out, and with `skipna` so is NaN. A slice with no values, or an infinite median, gives NaN.

    >>> nr.median_abs_deviation([1, 2, 3, 4, 100])
    np.float64(1.0)
    """
    if isinstance(scale, str) and scale.lower() != "normal":
        raise ValueError(f"{scale} is not a valid scale value.")
    divisor: Any = 1 / NORMAL_STD if isinstance(scale, str) else scale
    result = statistic("median_abs_deviation", STATISTICS["mad"], a, axis, keepdims, skipna)
    return result if type(divisor) is float and divisor == 1 else result / divisor


@exact_in_columns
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
    """The mean, median and std of what sigma clipping leaves, as in astropy.

    Each round drops what lies more than `sigma` spreads below or above the center, until nothing
    changes or `maxiters` rounds are done. `cenfunc` is "median" or "mean", and `stdfunc` is "std"
    or "mad_std". NaN, infinities, values where `mask` is true and those close to `mask_value`
    take no part. A slice with no values gives NaN.

    >>> nr.sigma_clipped_stats([9.0, 10.0, 11.0] * 5 + [500.0], std_ddof=5)
    ClippedStats(mean=np.float64(10.0), median=np.float64(10.0), std=np.float64(1.0))
    """
    kernel = clipping(
        as_sigma("sigma_lower", sigma_lower) if sigma_lower else as_sigma("sigma", sigma),
        as_sigma("sigma_upper", sigma_upper) if sigma_upper else as_sigma("sigma", sigma),
        as_integer("maxiters", maxiters, least=0) if maxiters and maxiters != math.inf else -1,
        is_second("cenfunc", cenfunc, ("median", "mean")),
        is_second("stdfunc", stdfunc, ("std", "mad_std")),
        axis is not None,  # astropy's two ways differ in this
        as_ddof(std_ddof),
    )
    check_labels((data, mask))
    operand = gather("sigma_clipped_stats", (data,), axis)
    values, present = operand.values, operand.mask
    if values.dtype.kind in "cmM":
        raise TypeError(
            f"{'complex' if values.dtype.kind == 'c' else values.dtype} values cannot be clipped"
        )
    if mask is not None:
        hidden, known, *_ = loadable(adapt("sigma_clipped_stats", mask))
        check_broadcast("mask", hidden.shape, values.shape)
        present = all_of([present, known, np.logical_not(hidden)[...]])
    if mask_value is not None:
        present = all_of([present, ~is_like(as_float32(values), mask_value)])
    rows = (variant(STATISTICS[f"clipped_{name}"], kernel=kernel) for name in ClippedStats._fields)
    axes = Axes(tuple(axis) if isinstance(axis, list) else axis)
    return ClippedStats(
        *evaluate(Operation(tuple(rows), skipna=True), operand._replace(mask=present), axes)
    )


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
        return values == value
    return (values >= FLOAT64.type(value - reach)) & (values <= FLOAT64.type(value + reach))
