"""Objects that stand in for pandas' own: they have its signatures, and leave it what they lack."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from .._inputs.fallback import NoKernel, call_host

# It takes a stand-in's subject, and then those of pandas' parameters that it can honour.
Method = Callable[..., Any]
Class = TypeVar("Class", bound=type)

# The last two are how ndreduce's functions refuse an argument. pandas then has the last word.
REFUSALS = NoKernel, TypeError, ValueError


class StandIn:
    def __init__(self, subject: Any, make_host: Callable[[], Any]) -> None:
        self._subject, self._make_host = subject, make_host

    @cached_property
    def _host(self) -> Any:
        """Made late, since pandas takes a pass over the data to make some."""
        return self._make_host()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        found = getattr(self._host, name)
        return call_host(name, "it has no kernel", lambda: found)

    def __dir__(self) -> Iterable[str]:
        return {*super().__dir__(), *(name for name in dir(self._host) if name[0] != "_")}


class Selectable(StandIn):
    """Its subject is a named tuple with `data`. `frame` has the columns that can be selected."""

    def __init__(self, subject: Any, make_host: Callable[[], Any], frame: Any = None) -> None:
        super().__init__(subject, make_host)
        self._frame = frame if isinstance(frame, pd.DataFrame) else None

    def _class_for(self, data: Any) -> type["Selectable"]:
        return type(self)

    def _has(self, label: Any) -> bool:
        if self._frame is None or isinstance(label, tuple | slice | bool):
            return False
        return bool(pd.api.types.is_hashable(label)) and label in self._frame.columns

    def __getitem__(self, key: Any) -> Any:
        labels = key if isinstance(key, list | pd.Index) else [key]
        if (
            self._frame is None
            or self._frame.columns.nlevels > 1
            or not all(map(self._has, labels))
        ):
            return call_host("[]", "it is not a plain choice of columns", lambda: self._host[key])
        data = self._frame[key]
        return self._class_for(data)(self._subject._replace(data=data), lambda: self._host[key])

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and self._has(name) and not hasattr(type(self._host), name):
            return self[name]
        return super().__getattr__(name)

    def __iter__(self) -> Iterator[Any]:
        yield from call_host("iteration", "it has no kernel", lambda: self._host)


def mirrors(host: type, methods: Mapping[str, Method]) -> Callable[[Class], Class]:
    """Gives a class of stand-ins those of the methods that the host has in this version."""

    def decorate(owner: Class) -> Class:
        for name, function in methods.items():
            if hasattr(host, name):
                setattr(owner, name, mirrored(owner, host, name, function))
        return owner

    return decorate


def mirrored(owner: type, host: type, name: str, function: Method) -> Method:
    signature = inspect.signature(getattr(host, name))
    defaults = {each.name: each.default for each in signature.parameters.values()}
    honoured = defaults.keys() & inspect.signature(function).parameters.keys()

    def method(self: StandIn, /, *args: Any, **kwargs: Any) -> Any:
        try:
            _, *given = signature.bind(self, *args, **kwargs).arguments.items()
            for keyword, value in given:
                check_option(keyword, value, defaults[keyword], keyword in honoured)
            options = defaults | dict(given)
            with np.errstate(all="ignore"):
                return function(self._subject, **{each: options[each] for each in honoured})
        except REFUSALS as refusal:
            reason = str(refusal)
        return call_host(name, reason, lambda: getattr(self._host, name)(*args, **kwargs))

    method.__name__, method.__qualname__ = name, f"{owner.__name__}.{name}"
    method.__doc__ = f"pandas' `{host.__name__}.{name}`, by ndreduce's kernels where they apply."
    method.__signature__ = signature  # type: ignore[attr-defined]
    return method


def check_option(keyword: str, value: Any, default: Any, honoured: bool) -> None:
    if isinstance(default, bool) and not isinstance(value, bool | np.bool):
        raise NoKernel(f"{keyword} is not a bool")
    if not honoured and not (type(value) is type(default) and value == default):
        raise NoKernel(f"no kernel takes this {keyword}")
