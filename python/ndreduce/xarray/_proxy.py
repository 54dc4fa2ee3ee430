"""What stands in for one of xarray's objects, such as a GroupBy."""

import operator
from collections.abc import Callable
from functools import cached_property
from typing import Any

from .._inputs.fallback import call_host
from ._jobs import Wrapper


class Proxy(Wrapper):
    """xarray's own object does all that has no kernel, and is not built before then."""

    @cached_property
    def _host(self) -> Any:
        return self._host_of(self._data)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        found = getattr(self._host, name)
        return call_host(name, "it has no kernel", lambda: found)

    def __dir__(self) -> list[str]:
        return sorted({*dir(type(self)), *(name for name in dir(self._host) if name[0] != "_")})

    def __repr__(self) -> str:
        return repr(self._host)


def forward(proxy: type[Proxy], **functions: Callable[..., Any]) -> None:
    """Python looks for special methods on the class, and never asks __getattr__."""

    def forwarded(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def special(self: Proxy, *args: Any) -> Any:
            return call_host(name, "it has no kernel", lambda: function(self._host, *args))

        return special

    for name, function in functions.items():
        setattr(proxy, f"__{name}__", forwarded(name, function))


def forward_operators(proxy: type[Proxy]) -> None:
    def reflected(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
        return lambda host, other: function(other, host)

    for name in ("lt", "le", "gt", "ge", "eq", "ne", "getitem"):
        forward(proxy, **{name: getattr(operator, name)})
    arithmetic = "add", "sub", "mul", "truediv", "floordiv", "mod", "pow"
    for name in (*arithmetic, "and", "or", "xor", "lshift", "rshift"):
        function = getattr(operator, f"__{name}__")
        forward(proxy, **{name: function, f"r{name}": reflected(function)})
