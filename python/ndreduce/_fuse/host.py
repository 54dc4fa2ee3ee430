"""Nodes that are not worth a tape are evaluated by NumPy: numbers, and results of reductions."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .._core.dtypes import DType, Shape
from .nodes import Node, Reduction


class Unplanned(Exception):
    """The value of a Python number matters to NumPy, in a way that a plan cannot follow."""


@dataclass(frozen=True)
class Reshape:
    """The function of a view. Equal ones compare equal, so their nodes are shared."""

    shape: Shape

    def __call__(self, value: Any) -> Any:
        return value.reshape(self.shape)


def function_of(node: Node) -> Callable[..., Any]:
    """What computes a node from the values of its arguments."""
    function: Callable[..., Any]
    match node.operation:
        case "call" if node.detail[0].nout == 1:
            function = node.detail[0]
        case "call":
            function = partial(one_result, *node.detail)
        case "cast":
            function = partial(cast, node.dtype)
        case "select":
            function = np.where
        case "part":
            function = np.imag if node.detail else np.real
        case "python":
            function = partial(python, node.detail, node.dtype)
        case "view":
            function = node.detail
        case "conclude":
            function = partial(conclude, node.detail)
        case _:
            function = operator.itemgetter(node.detail)
    return function


def one_result(ufunc: np.ufunc, number: int, *values: Any) -> Any:
    return ufunc(*values)[number]


def cast(dtype: DType, value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.astype(dtype)
    try:
        return np.array(value, dtype)[()]
    except OverflowError:  # an error in arithmetic, but not in numpy.where
        raise Unplanned(f"{value} is out of bounds for {dtype}") from None


def python(function: Callable[..., Any], expected: type, *numbers: Any) -> Any:
    result = function(*numbers)
    if type(result) is not expected:  # as with 2 ** -1
        raise Unplanned(f"{function.__name__}{numbers} is no {expected.__name__}")
    return result


def conclude(reduction: Reduction, *projections: tuple[Any, int]) -> Any:
    outputs, faults = [], 0
    for output, found in projections:
        outputs.append(np.expand_dims(output, reduction.axes)[()] if reduction.keepdims else output)
        faults |= found
    return reduction.conclude(outputs, faults)
