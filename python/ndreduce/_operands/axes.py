"""The checks of an `axis` argument."""

from typing import Any

import numpy as np

from .._core.lazy import refuse_lazy
from .arguments import as_integer
from .containers.hosts import is_frame


def refuse_dimension(axis: Any) -> None:
    if axis is None or issubclass(type(axis), int):
        return
    refuse_lazy(axis=axis)
    for each in axis if isinstance(axis, tuple | list) else (axis,):
        if isinstance(each, str):
            raise TypeError(
                f"axis must be a number, and {each!r} is a name; the accessor .nr takes the "
                f"names of dimensions, and a DataArray's get_axis_num({each!r}) gives the number"
            )


class DefaultAxis(int):
    """An axis that the caller left out."""


LAST: int = DefaultAxis(-1)


def refuse_frames(caller: str, *inputs: Any) -> None:
    """For a window that was given no axis, and so would mix a table's columns."""
    if any(map(is_frame, inputs)):
        raise ValueError(
            f"{caller} has no default axis for a DataFrame: give axis=0 to run down the rows, "
            "as pandas does, or axis=1 to run across the columns"
        )


def one_axis(axis: Any, ndim: int) -> int:
    refuse_dimension(axis)
    number = as_integer("axis", axis)
    if not -ndim <= number < ndim:
        raise np.exceptions.AxisError(number, ndim)
    return number % ndim
