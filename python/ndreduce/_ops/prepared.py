"""A call on plain arrays is planned once for each layout, and then goes straight to the engine.

pyx/engine/core/calls/ records the first call, and sees for itself whether the engine did all the
work. It cannot see Python warn, look at values, or change results in their place. Code that does
and then returns what the engine wrote must call `_native.refuse_preparing`. A plain question about
the values can go through `_native.decide` instead, and is then asked in each call.
"""

import functools
from collections.abc import Callable
from enum import Enum
from typing import Any, TypeVar, cast

import numpy as np

from .. import _native
from .._core.dtypes import NO_VALUE
from .._core.faults import warn
from .._core.table.row import Statistic

Function = TypeVar("Function", bound=Callable[..., Any])

# Beside numbers, strings and tuples, the options that a prepared call may have.
CONSTANTS = (Statistic, np.dtype, type, Enum, type(NO_VALUE))


def prepared(function: Function) -> Function:
    """For a function whose results depend only on its arguments."""
    return cast(Function, functools.update_wrapper(_native.Prepared(function, CONSTANTS), function))


def warn_of_options(message: str) -> None:
    """In each call, which therefore is not prepared."""
    _native.refuse_preparing()
    warn(message, UserWarning)
