"""From NumPy's `q` and `method` to the levels that a kernel takes, and back to the order given."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, cast

import numpy as np

from .. import _native
from .._core.dtypes import Array, DType, inexact, same
from .._core.faults import NoKernel
from .._core.lazy import is_lazy, refuse_lazy
from .._core.line import AVERAGED, INVERTED, LINEAR, METHODS, Method, quantiles
from .._core.table.row import Statistic, variant
from .._core.table.statistics import QUANTILES
from .._operands.containers.arrays import as_array


def as_quantiles(
    q: Any, method: Any, whole: int = 1, weighted: bool = False, keeps_integers: bool = True
) -> tuple[Statistic, Any]:
    """The row that gives the distinct ones, and the places for in_given_order."""
    refuse_lazy(q=q)
    shares, rule = as_shares(q, whole), as_method(method, weighted)
    levels, places = distinct_levels(shares, rule)
    # A Python number has no say in the dtype.
    exact = rule.is_discrete or (
        keeps_integers and rule.rule == LINEAR and shares.dtype.kind != "f"
    )
    weak = type(q) in (int, float) or (rule.rule == LINEAR and shares.dtype.kind != "f")
    result = same if exact else inexact if weak else promoting(inexact(shares.dtype))
    kernel = quantiles(tuple(levels.tolist()), rule)
    weighing = kernel.name if weighted else None
    return variant(QUANTILES, kernel=kernel, result=result, weighted=weighing), places


@cache
def promoting(dtype: DType) -> Callable[[DType], DType]:
    return partial(np.promote_types, dtype)


def as_shares(q: Any, whole: int) -> Array:
    shares = as_array(q)
    if type(shares) is not np.ndarray or shares.dtype.kind == "c":
        raise NoKernel("q is not an array of real numbers")
    shares = shares if whole == 1 else np.asarray(shares / whole)
    if not ((shares >= 0) & (shares <= 1)).all():
        name = "Quantiles" if whole == 1 else "Percentiles"
        raise ValueError(f"{name} must be in the range [0, {whole}]")
    if shares.ndim > 2 or not shares.size:
        raise NoKernel(f"q has shape {shares.shape}")
    return shares


def as_method(method: Any, weighted: bool = False) -> Method:
    if weighted and METHODS.get(method) != Method(INVERTED):
        raise ValueError(f"Only method 'inverted_cdf' supports weights. Got: {method}.")
    if method not in METHODS:
        raise ValueError(f"{method!r} is not a valid method. Use one of: {', '.join(METHODS)}")
    return METHODS[method]


def distinct_levels(shares: Array, method: Method) -> tuple[Array, Any]:
    """Those to ask for, ascending, and an index that puts their answers in the order given."""
    jumps = method.is_discrete or method.rule == AVERAGED
    if jumps and shares.dtype.kind == "f" and shares.itemsize < 8:
        shares = shares.astype(str)  # a float32 0.1 must not be beyond a tenth of the values
    wanted = shares.astype(float).reshape(-1)
    if shares.ndim == 0:
        return wanted, 0
    if shares.ndim == 1 and (wanted[:-1] <= wanted[1:]).all():
        return wanted, slice(None)
    return np.unique(wanted.reshape(shares.shape), return_inverse=True)


def in_given_order(found: Any, places: Any) -> Array:
    """Dask takes no index of two axes, and with array.query-planning none of one."""
    if not (is_lazy(found) and np.ndim(places)):
        return cast(Array, found[places] if np.ndim(places) else _native.pick(found, places))
    chunks = (*((n,) for n in places.shape), *found.chunks[1:])
    take, meta = partial(np.take, indices=places, axis=0), np.empty([0] * len(chunks), found.dtype)
    new = [*range(places.ndim - 1)]
    return cast(Array, found.map_blocks(take, chunks=chunks, new_axis=new, meta=meta))
