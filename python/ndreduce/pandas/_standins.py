"""Objects that stand in for pandas' own: they have its signatures, and leave it what they lack."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from .._accessor.refusals import as_whole
from .._accessor.stand_in import StandIn, forward
from .._compat.fallback import call_host
from .._core.faults import NoKernel

# It takes a stand-in's `_subject`, and then those of pandas' parameters that it can honour.
Method = Callable[..., Any]
Class = TypeVar("Class", bound=type)


class Selectable(StandIn):
    """Groups or windows, whose settings are a named tuple with `data`.

    A kernel takes its columns from pandas' own object. So kernels and fallbacks see the same data,
    and see later changes to it exactly when pandas would.
    """

    def __init__(self, settings: Any, host: Any = None) -> None:
        self._settings = settings
        if host is not None:
            self._host = host

    @property
    def _subject(self) -> Any:
        return self._settings._replace(data=self._columns())

    def _columns(self) -> Any:
        return self._host._selected_obj if "_host" in vars(self) else self._settings.data

    def _class_for(self, host: Any) -> type["Selectable"]:
        return type(self)

    def __getitem__(self, key: Any) -> Any:
        chosen, source = self._host[key], self._host.obj
        if source.ndim == 1 or source.columns.nlevels > 1:
            return call_host("[]", "it is not a plain choice of columns", lambda: chosen)
        return self._class_for(chosen)(self._settings, chosen)

    def __getattr__(self, name: str) -> Any:
        if not (
            name.startswith("_") or hasattr(type(self._host), name) or name in vars(self._host)
        ):
            source = self._host.obj
            if isinstance(source, pd.DataFrame) and name in source.columns:
                return self[name]
        return super().__getattr__(name)


forward(Selectable, iter=iter)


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

    def options_of(*args: Any, **kwargs: Any) -> dict[str, Any]:
        try:
            _, *given = signature.bind(None, *args, **kwargs).arguments.items()
        except TypeError as error:  # pandas has the last word
            raise NoKernel(error) from None
        for keyword, value in given:
            check_option(keyword, value, defaults[keyword], keyword in honoured)
        options = defaults | dict(given)
        return {each: options[each] for each in honoured}

    def method(self: StandIn, /, *args: Any, **kwargs: Any) -> Any:
        try:
            options = options_of(*args, **kwargs)
            with np.errstate(all="ignore"):
                return function(self._subject, **options)
        except NoKernel as refusal:
            reason = str(refusal)
        return call_host(name, reason, lambda: getattr(self._host, name)(*args, **kwargs))

    method.__name__, method.__qualname__ = name, f"{owner.__name__}.{name}"
    method.__doc__ = f"pandas' `{host.__name__}.{name}`, by ndreduce's kernels where they apply."
    method.__signature__ = signature  # type: ignore[attr-defined]
    return method


def check_option(keyword: str, value: Any, default: Any, honoured: bool) -> None:
    if isinstance(default, bool) and not isinstance(value, bool | np.bool):
        raise NoKernel(f"{keyword} is not a bool")
    if keyword in ("ddof", "min_count") or (keyword == "min_periods" and value is not None):
        as_whole(keyword, value)
    if not honoured and not (type(value) is type(default) and value == default):
        raise NoKernel(f"no kernel takes this {keyword}")
