"""Exponential windows, with pandas' definitions."""

from __future__ import annotations

import math
from decimal import ROUND_HALF_EVEN, Context, Decimal, localcontext
from functools import lru_cache
from typing import Any, cast

from numpy.typing import ArrayLike, NDArray

from ..._core.domains import Prefixes
from ..._core.dtypes import Array
from ..._core.table.operation import Operation
from ..._core.table.row import Decay, ScanKernel, variant
from ..._core.table.statistics import STATISTICS
from ..._operands.arguments import as_integer, as_real
from ..._operands.axes import LAST
from ..._operands.pipeline import apply
from ..docstrings.glossary import along_a_line
from ..signatures import Floating, moving, moving_family

of_decay = along_a_line.extended("""
Parameters
----------
alpha : float
    Each step multiplies the older weights by ``1 - alpha``. It is above 0 and at most 1. Give
    exactly one of `alpha`, `span`, `halflife` and `com`.
span : float
    At least 1, for ``alpha = 2 / (span + 1)``.
halflife : float
    The number of steps in which a weight halves.
com : float
    The center of mass, at least 0, for ``alpha = 1 / (1 + com)``.
adjust : bool
    If true, each value starts with the weight 1, and results divide by the total weight so far.
    If false, they follow the recursion ``mean = (1 - alpha) * mean + alpha * value``.
ignore_na : bool
    Whether the weights stay as they are across a gap, instead of decaying.
min_count : int
    The result is NaN until there have been this many values.
bias : bool
    Whether to leave out the correction for the effective number of values.

Returns
-------
ndarray
    A result in the place of each value, with any labels of the input. Floats keep their dtype, and
    other numbers give float64.

Notes
-----
The definitions are those of pandas' `ewm`. NaN, infinities and masked values are gaps, at which
the last result stays.
""")


@moving
@of_decay
def ewm_mean(
    a: ArrayLike,
    *,
    alpha: float | None = None,
    span: float | None = None,
    halflife: float | None = None,
    com: float | None = None,
    adjust: bool = True,
    ignore_na: bool = False,
    min_count: int = 0,
    axis: int = LAST,
) -> NDArray[Floating]:
    """The exponentially weighted mean of the values so far.

    Examples
    --------
    >>> nr.ewm_mean([2.0, 4.0, np.nan, 7.0], alpha=0.5, adjust=False, ignore_na=True)
    array([2., 3., 3., 5.])
    """
    decay = as_decay(as_alpha(alpha, span, halflife, com), adjust, ignore_na, min_count)
    return decaying("ewm_mean", (a,), decay, Prefixes(axis))


@moving_family
@of_decay
def spread(
    function: str,
    a: ArrayLike,
    *,
    alpha: float | None = None,
    span: float | None = None,
    halflife: float | None = None,
    com: float | None = None,
    adjust: bool = True,
    ignore_na: bool = False,
    min_count: int = 0,
    axis: int = LAST,
    bias: bool = False,
) -> NDArray[Floating]:
    decay = as_decay(as_alpha(alpha, span, halflife, com), adjust, ignore_na, min_count, bias)
    return decaying(function, (a,), decay, Prefixes(axis))


ewm_var = spread(
    "ewm_var",
    """The exponentially weighted variance of the values so far.

    Examples
    --------
    >>> nr.ewm_var([1.0, 3.0], span=3)
    array([nan,  2.])
    """,
)
ewm_std = spread(
    "ewm_std",
    """The exponentially weighted standard deviation of the values so far: the root of `ewm_var`.

    Examples
    --------
    >>> nr.ewm_std([1.0, 3.0], alpha=0.5, adjust=False, bias=True)
    array([0., 1.])
    """,
)


@moving
@of_decay
def ewm_cov(
    a: ArrayLike,
    b: ArrayLike,
    *,
    alpha: float | None = None,
    span: float | None = None,
    halflife: float | None = None,
    com: float | None = None,
    adjust: bool = True,
    ignore_na: bool = False,
    min_count: int = 0,
    axis: int = LAST,
    bias: bool = False,
) -> NDArray[Floating]:
    """The exponentially weighted covariance of the pairs so far.

    Examples
    --------
    >>> nr.ewm_cov([1.0, 3.0], [5.0, 1.0], span=3)
    array([nan, -4.])
    """
    decay = as_decay(as_alpha(alpha, span, halflife, com), adjust, ignore_na, min_count, bias)
    return decaying("ewm_cov", (a, b), decay, Prefixes(axis))


@moving
@of_decay
def ewm_corr(
    a: ArrayLike,
    b: ArrayLike,
    *,
    alpha: float | None = None,
    span: float | None = None,
    halflife: float | None = None,
    com: float | None = None,
    adjust: bool = True,
    ignore_na: bool = False,
    min_count: int = 0,
    axis: int = LAST,
) -> NDArray[Floating]:
    """The exponentially weighted correlation of the pairs so far.

    Examples
    --------
    >>> nr.ewm_corr([1.0, 3.0], [5.0, 1.0], span=3)
    array([nan, -1.])
    """
    decay = as_decay(as_alpha(alpha, span, halflife, com), adjust, ignore_na, min_count)
    return decaying("ewm_corr", (a, b), decay, Prefixes(axis))


def as_alpha(alpha: Any, span: Any, halflife: Any, com: Any) -> float:
    offered = {"alpha": alpha, "span": span, "halflife": halflife, "com": com}
    given = {name: as_real(name, value) for name, value in offered.items() if value is not None}
    if len(given) != 1:
        found = " and ".join(given) or "none"
        raise ValueError(f"give one of alpha, span, halflife and com, not {found}")
    ((name, x),) = given.items()
    valid, rule = {
        "alpha": (0 < x <= 1, "above 0 and at most 1"),
        "span": (1 <= x < math.inf, "finite and at least 1"),
        "halflife": (0 < x < math.inf, "finite and above 0"),
        "com": (0 <= x < math.inf, "finite and at least 0"),
    }[name]
    if not valid:
        raise ValueError(f"{name} must be {rule}, not {offered[name]}")
    if name == "halflife":
        return alpha_of_halflife(x)
    return {"alpha": x, "span": 2 / (x + 1), "com": 1 / (1 + x)}[name]


@lru_cache
def alpha_of_halflife(halflife: float) -> float:
    """In decimals, since the last bit of `math.expm1` depends on the operating system."""
    steps = Decimal.from_float(halflife)
    with localcontext(Context(30 + max(steps.adjusted(), 0), ROUND_HALF_EVEN, traps=[])):
        return float(1 - (-Decimal(2).ln() / steps).exp())


def as_decay(alpha: float, adjust: Any, ignore_na: Any, min_count: Any, bias: Any = False) -> Decay:
    least = max(as_integer("min_count", min_count, least=0), 1)
    return Decay(alpha, bool(adjust), bool(ignore_na), bool(bias), least)


def decaying(name: str, variables: tuple[Any, ...], decay: Decay, domain: Prefixes) -> Array:
    row = STATISTICS[name]
    row = variant(row, kernel=cast(ScanKernel, row.kernel)._replace(decay=decay))
    return apply(name, Operation((row,)), domain, *variables)[0]  # type: ignore[no-any-return]
