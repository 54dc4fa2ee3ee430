"""What a fused function cannot do, and what to write in its place."""

import dis
from collections.abc import Callable, Iterator
from functools import partial
from inspect import unwrap
from types import CodeType
from typing import Any

OUTSIDE = "do that step outside it, on an argument or a result"
ALTERNATIVES = {
    **dict.fromkeys(
        ("dot", "vdot", "inner", "vecdot", "matmul", "einsum"), "use (a * b).sum(axis)"
    ),
    **dict.fromkeys(("norm", "vector_norm"), "use ndreduce.vector_norm"),
    **dict.fromkeys(("reshape", "expand_dims"), "add axes with x[:, None] or keepdims=True"),
    **dict.fromkeys(("ravel", "flatten"), "reduce over several axes at once"),
    "reduce": "use numpy.sum, numpy.max or their like",
    "outer": "broadcast, as in a[:, None] * b",
    "out": "use the result",
    "where": "use numpy.where",
}

# Built-in functions to which a stand-in cannot give the answer that its value would.
REVEALING = frozenset(("type", "hasattr"))


def unsupported(what: str, instead: str | None = None) -> TypeError:
    return TypeError(f"{what} is not supported in a fused function; {instead or OUTSIDE}")


def revealing_calls(function: Callable[..., Any]) -> list[str]:
    """Those in the function's own code. What the functions that it calls do cannot be seen."""
    while isinstance(function, partial):
        function = function.func
    code = getattr(unwrap(function), "__code__", None)
    return sorted(REVEALING.intersection(global_names(code))) if code else []


def global_names(code: CodeType) -> Iterator[str]:
    if REVEALING.intersection(code.co_names):  # which has the names of attributes too
        steps = dis.get_instructions(code)
        yield from (step.argval for step in steps if step.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from global_names(constant)
