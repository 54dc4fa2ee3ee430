"""What stands in for an object of the host's, such as a DataFrame or a GroupBy."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, ClassVar, NamedTuple

from .._compat.fallback import fall_back
from .._core.table.row import Statistic

Kernel = Callable[..., Any]


class Method(NamedTuple):
    """How a stand-in runs one method.

    The kernel takes, by position only, the row if there is one, the stand-in's data and its
    settings. Its other parameters are the options that it honours. It may raise NoKernel.
    """

    kernel: Kernel
    row: Statistic | None = None
    extends: bool = False  # it takes all the kernel's options, though the host's takes fewer
    # Where the host has no method of this name: from the row and the host, what to call or None.
    substitute: Callable[[Any, Any], Kernel | None] | None = None
    # It is given the names of other methods, as `agg` is. Its kernel takes the stand-in before
    # the data, and the arguments just as they were given.
    composite: bool = False


class Call(NamedTuple):
    """A call of a method, as the user made it."""

    name: str
    method: Method
    is_hosts: bool  # whether the host has a method of that name
    args: tuple[Any, ...]
    kwargs: Mapping[str, Any]
    given: Mapping[str, Any]  # all those arguments, by their names


def itself(data: Any) -> Any:
    return data


class StandIn:
    """Some data, and for groups or windows the settings that the kernels need.

    `_host` is the host's own object, which does all that has no kernel. Unless it is given,
    `opener` makes it from the data when it is first needed, since that can take a pass over them.
    All that a stand-in holds must pickle.
    """

    _library: ClassVar[str]  # the host's name, for the log
    _data: Any
    _settings: tuple[Any, ...]
    _opener: Callable[[Any], Any]

    def __init__(
        self, data: Any, *settings: Any, opener: Callable[[Any], Any] = itself, host: Any = None
    ) -> None:
        own = self.__dict__
        own["_data"], own["_settings"], own["_opener"] = data, settings, opener
        if host is not None:
            self._host = host

    def _check(self, keyword: str, value: Any, default: Any) -> None:
        """Raises NoKernel for an argument that none of this host's kernels takes."""

    def _is_hint(self, keyword: str, value: Any) -> bool:
        """Whether an argument says only how the host is to get its result."""
        return False

    def _gives_column(self, name: str) -> bool:
        """Whether that attribute of the host is a column, which a method of ours must not hide."""
        return False

    def _by_kernel(self, call: Call, kernel: Kernel) -> Any:
        """The kernel already has its row and its options."""
        return kernel(self._data, *self._settings)

    def _by_host(self, call: Call, host: Any, reason: str) -> Any:
        """The same call of the host's method, with the reason logged."""
        function = getattr(host, call.name) if call.is_hosts else None
        if call.method.substitute:
            function = call.method.substitute(call.method.row, host)
        if function is None:
            raise TypeError(f"{call.name} cannot take this input: {reason}")
        return fall_back(
            call.name, self._library, reason, partial(function, *call.args, **call.kwargs)
        )

    def __getattr__(self, name: str) -> Any:
        if name == "_host":  # not a cached_property, whose lock a forked child could inherit held
            return vars(self).setdefault(name, self._opener(self._data))
        if name.startswith("_"):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        found = getattr(self._host, name)
        return fall_back(name, self._library, "it has no kernel", lambda: found)

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_"):  # neither the kernels nor the host would see it
            raise AttributeError(
                f"cannot set {name} after .nr; set it on the data, or pass it as an argument"
            )
        vars(self)[name] = value

    def __dir__(self) -> Iterable[str]:
        return {*dir(type(self)), *(name for name in dir(self._host) if name[0] != "_")}

    def __reduce__(self) -> tuple[Any, ...]:
        """The default would trust `__class__`, which may claim to be the host's."""
        return object.__new__, (type(self),), vars(self)


def forward(owner: type[StandIn], **functions: Callable[..., Any]) -> None:
    """Python looks for special methods on the class, and never asks __getattr__."""

    def forwarded(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def special(self: StandIn, *args: Any) -> Any:
            return fall_back(
                name, self._library, "it has no kernel", lambda: function(self._host, *args)
            )

        return special

    for name, function in functions.items():
        setattr(owner, f"__{name}__", forwarded(name, function))
