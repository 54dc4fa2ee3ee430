"""Measures of a center and a spread that outliers do not move."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._core.dtypes import FLOAT64, Array, Axis, inexact, native
from .._core.masks import all_of
from .._core.order import LOWER, Method, clipping, quantiles
from .._core.statistics import SAME, SPREAD
from .._inputs.alignment import check_axis_of, check_labels
from .._inputs.arguments import as_ddof, as_integer, as_real
from .._inputs.arrays import check_broadcast, widened
from .._inputs.containers import adapt
from .._inputs.mixed_frames import exact_in_columns
from .._run.long_slices import NORMAL_STD
from .._run.ordering import evaluate_order
from .._run.slices import Sliced
from .._run.windows import may_be_wide
from .described import statistic
from .signatures import Floating, reduction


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
    result = statistic("median_abs_deviation", "mad", a, axis, keepdims, skipna)
    return result if type(divisor) is float and divisor == 1 else result / divisor


class ClippedStats(NamedTuple):
    mean: NDArray[Floating]
    median: NDArray[Floating]
    std: NDArray[Floating]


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
    question = clipping(
        as_sigma("sigma_lower", sigma_lower) if sigma_lower else as_sigma("sigma", sigma),
        as_sigma("sigma_upper", sigma_upper) if sigma_upper else as_sigma("sigma", sigma),
        as_integer("maxiters", maxiters, least=0) if maxiters and maxiters != math.inf else -1,
        is_second("cenfunc", cenfunc, ("median", "mean")),
        is_second("stdfunc", stdfunc, ("std", "mad_std")),
        axis is not None,  # astropy's two ways differ in this
        as_ddof(std_ddof),
    )
    check_axis_of(data, axis)
    check_labels((data, mask))
    values, present, wrapping = adapt("sigma_clipped_stats", data)
    if mask is not None:
        hidden, known, _ = adapt("sigma_clipped_stats", mask)
        check_broadcast("mask", hidden.shape, values.shape)
        present = all_of([present, known, np.logical_not(widened(hidden))[...]])
    if values.dtype.kind == "c":
        raise TypeError("complex values cannot be clipped")
    if mask_value is not None:
        present = all_of([present, ~is_like(widened(values), mask_value)])
    axes = tuple(axis) if isinstance(axis, list) else axis
    dtype = inexact(native(values.dtype))
    if may_be_wide(values):
        # As doubles these would lose their spread, so they are measured from a middle one,
        # which no outlier can take far from the rest.
        middle, sliced = quantiles([0.5], Method(LOWER)), Sliced(values, present)
        origin = evaluate_order(middle, sliced, axes, True, native(values.dtype))[0, ...]
        found = evaluate_order(question, sliced._replace(origin=origin), axes, False, dtype)
        mean, median = (found[i] + origin.reshape(found.shape[1:]) for i in range(2))
        found = np.stack([mean, median, found[2]])
    else:
        found = evaluate_order(question, Sliced(values, present), axes, False, dtype)
    return ClippedStats(
        *map(wrapping.restored, (found[0], found[1], found[2]), (SAME, SAME, SPREAD))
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
