"""What stands in for an object of the host's, such as a DataFrame or a GroupBy."""

from collections.abc import Callable, Iterable
from typing import Any

from .._compat.fallback import call_host


class StandIn:
    """`_host` is that object, which does all that has no kernel.

    A subclass either sets it, or has `_make_host`, since the hosts take a pass over the data to
    make some. All that a stand-in holds must pickle.
    """

    def _make_host(self) -> Any:
        raise NotImplementedError

    def __getattr__(self, name: str) -> Any:
        if name == "_host":  # not a cached_property, whose lock a forked child could inherit held
            return vars(self).setdefault(name, self._make_host())
        if name.startswith("_"):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        found = getattr(self._host, name)
        return call_host(name, "it has no kernel", lambda: found)

    def __dir__(self) -> Iterable[str]:
        return {*dir(type(self)), *(name for name in dir(self._host) if name[0] != "_")}

    def __reduce__(self) -> tuple[Any, ...]:
        """The default would trust `__class__`, which may claim to be the host's."""
        return object.__new__, (type(self),), vars(self)


def forward(owner: type[StandIn], **functions: Callable[..., Any]) -> None:
    """Python looks for special methods on the class, and never asks __getattr__."""

    def forwarded(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def special(self: StandIn, *args: Any) -> Any:
            return call_host(name, "it has no kernel", lambda: function(self._host, *args))

        return special

    for name, function in functions.items():
        setattr(owner, f"__{name}__", forwarded(name, function))
