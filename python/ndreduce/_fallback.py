"""The one way from here to NumPy's own reductions, for what has no kernel."""

import logging
from typing import Any

import numpy as np

from ._types import NO_VALUE

logger = logging.getLogger("ndreduce")


class NoKernel(Exception):
    """A call is not one for the kernels; the message says why."""


def call_numpy(function: str, reason: NoKernel, a: Any, axis: Any, options: dict[str, Any]) -> Any:
    """Forwards only the options that were given, since other array types reject some."""
    logger.debug("%s goes to NumPy: %s", function, reason)
    given = {name: value for name, value in options.items() if is_given(name, value)}
    if axis is not None:
        given["axis"] = axis
    if "fill_value" in given:
        return filled_position(function, a, **given)
    if given.pop("skipna", False):
        return average_without_nan(a, **given)
    return getattr(np, function)(a, **given)


def is_given(name: str, value: Any) -> bool:
    if name == "ddof":
        return type(value) is not int or value != 0
    if name in ("dtype", "out", "weights", "fill_value"):
        return value is not None
    return value is not NO_VALUE


def filled_position(function: str, a: Any, fill_value: int, **options: Any) -> Any:
    a = np.array(a, subok=True)
    empty = np.all(a != a, axis=options.get("axis"), keepdims=True)
    np.copyto(a, np.zeros((), a.dtype), where=empty)
    result = np.asanyarray(getattr(np, function)(a, **options))
    np.copyto(result, fill_value, where=np.reshape(empty, result.shape))
    return result if "out" in options else result[()]


def average_without_nan(a: Any, returned: bool = False, **options: Any) -> Any:
    a = np.asanyarray(a)
    results = np.ma.average(np.ma.masked_where(a != a, a), returned=True, **options)
    mean, total = np.ma.filled(results[0], np.nan), np.ma.filled(results[1], 0)
    return (mean[()], total[()]) if returned else mean[()]
