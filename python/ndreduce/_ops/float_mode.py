"""Other libraries can leave flush-to-zero set on a thread. The kernels see to it themselves."""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from .. import _native

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def in_default_mode(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a function that has NumPy do arithmetic before or after the kernels."""

    @functools.wraps(function)
    def shielded(*args: Arguments.args, **options: Arguments.kwargs) -> Result:
        with _native.DefaultMode():
            return function(*args, **options)

    return shielded
