"""A call goes to the host only by NoKernel, which these raise. Any other error reaches the user."""

from collections.abc import Container, Mapping
from typing import Any

import numpy as np

from .._api.axes.describe import describe
from .._core.dtypes import Array
from .._core.faults import NoKernel
from .._core.line import METHODS
from .._core.table.row import Reach
from .._operands.windows.times import as_coordinates

FEW = 2**16  # values, which NumPy tests in less time than it takes to prepare a kernel


def has_infinity(values: Array) -> bool:
    """Both hosts have rules of their own for one. This needs no large temporary."""
    if values.dtype.kind != "f":
        return False
    if values.size <= FEW:
        return bool(np.count_nonzero(np.isinf(values)))
    return any(map(np.isinf, describe(values, stats=("min", "max"), skipna=True)))


def refuse(unknown: Mapping[str, Any]) -> None:
    if unknown:
        raise NoKernel(f"no kernel takes {', '.join(unknown)}")


def as_count(name: str, value: Any) -> int:
    """Such as a least number of values. None and negative ones are 0."""
    return 0 if value is None else max(as_whole(name, value), 0)


def as_whole(name: str, value: Any) -> int:
    is_whole = type(value) is int or (
        isinstance(value, int | np.integer) and not isinstance(value, bool | np.timedelta64)
    )
    if not is_whole or abs(int(value)) >= 2**62:
        raise NoKernel(f"no kernel takes {name}={value!r}")
    return int(value)


def require_among(known: Container[str | None], **option: Any) -> None:
    ((name, value),) = option.items()
    if not (isinstance(value, str | None) and value in known):
        raise NoKernel(f"no kernel takes {name}={value!r}")


def as_reach(limit: Any) -> Reach:
    """Of a fill. The hosts have their own ideas of a limit below 1."""
    if limit is not None and as_whole("limit", limit) < 1:
        raise NoKernel(f"no kernel takes limit={limit}")
    return Reach() if limit is None else Reach(int(limit))


def ascending_coordinates(x: Any, max_gap: Any = None) -> tuple[Array | None, float]:
    try:
        return as_coordinates(x, max_gap)
    except (TypeError, ValueError) as error:
        raise NoKernel(error) from None


def require_quantiles(shares: Any, method: Any) -> None:
    """The shares are an array of floats."""
    if shares.ndim > 1 or not shares.size or not ((shares >= 0) & (shares <= 1)).all():
        raise NoKernel("q is not a number from 0 to 1, or a list of some")
    if not isinstance(method, str) or method not in METHODS:
        raise NoKernel(f"no kernel takes quantiles by {method!r}")
