"""Makes the methods of a stand-in. Each tries its kernel, and on NoKernel calls the host's."""

from collections.abc import Callable, Mapping
from functools import partial
from inspect import Parameter, Signature
from operator import attrgetter
from typing import Any, TypeVar

from .._core.row import Statistic, Walk
from .._core.statistics import ROWS
from .._inputs.fallback import NoKernel
from .stand_in import Call, Kernel, Method, StandIn

Class = TypeVar("Class", bound=type[StandIn])
Methods = Mapping[str, Method]


def from_table(
    walk: Walk,
    kernel: Kernel,
    quirks: Mapping[str, Kernel | None] = {},
    name_of: Callable[[Statistic], str] = attrgetter("name"),
) -> dict[str, Method]:
    """A method for each row that has the walk, or whose method's name is among the quirks.

    A quirk is another kernel for that method, or None if the method always goes to the host.
    """
    rows = {name_of(row): row for row in ROWS}
    kernels = {name: kernel for name, row in rows.items() if walk in row.walks} | {**quirks}
    return {name: Method(each, rows[name]) for name, each in kernels.items() if each}


def stands_in_for(host: Any, mirrored: Methods, own: Methods = {}) -> Callable[[Class], Class]:
    """Gives a class its methods.

    Mirrored ones have the signatures of the host's class, and are left out if it lacks them in
    this version. Its own have the signatures and docstrings of their kernels.
    """

    def decorate(owner: Class) -> Class:
        for name, method in own.items():
            doc = (method.kernel.__doc__ or "").format(row=method.row)
            add_method(owner, name, method, signature_of(method.kernel), doc)
        for name, method in mirrored.items():
            if hasattr(host, name):
                library = host.__module__.partition(".")[0]
                doc = f"`{host.__name__}.{name}` of {library}, by kernels where they apply."
                add_method(owner, name, method, Signature.from_callable(getattr(host, name)), doc)
        return owner

    return decorate


def signature_of(kernel: Kernel) -> Signature:
    """That of a method with the kernel's options."""
    parameters = Signature.from_callable(kernel).parameters.values()
    options = [each for each in parameters if each.kind is not each.POSITIONAL_ONLY]
    return Signature([Parameter("self", Parameter.POSITIONAL_ONLY), *options])


def add_method(owner: type, name: str, method: Method, signature: Signature, doc: str) -> None:
    """The kernel gets the options that it honours. Any other must have its default."""
    _, *parameters = signature.parameters.values()
    named = [x for x in parameters if x.kind in (x.POSITIONAL_OR_KEYWORD, x.KEYWORD_ONLY)]
    positional = [x.name for x in named if x.kind is x.POSITIONAL_OR_KEYWORD]
    required = {x.name for x in named if x.default is x.empty}
    defaults = {x.name: x.default for x in named}
    taken = signature_of(method.kernel).parameters.values()
    honoured = {x.name: defaults[x.name] for x in taken if x.name in defaults}
    takes_others = any(x.kind is x.VAR_KEYWORD for x in taken)
    kernel = partial(method.kernel, method.row) if method.row else method.kernel

    def checked_options(self: StandIn, call: Call) -> dict[str, Any]:
        if len(call.given) < len(call.args) + len(call.kwargs) or not call.given.keys() >= required:
            raise NoKernel(f"the arguments don't fit the parameters {', '.join(defaults)}")
        options = dict(honoured)
        for keyword, value in call.given.items():
            default = defaults.get(keyword, Parameter.empty)
            self._check(keyword, value, default)
            if keyword in honoured or (takes_others and keyword not in defaults):
                options[keyword] = value
            elif not (type(value) is type(default) and value == default):
                raise NoKernel(f"no kernel takes this {keyword}")
        return options

    def run(self: StandIn, /, *args: Any, **kwargs: Any) -> Any:
        call = Call(name, method, args, kwargs, dict(zip(positional, args, strict=False)) | kwargs)
        try:
            return self._by_kernel(call, partial(kernel, **checked_options(self, call)))
        except NoKernel as refusal:
            reason = str(refusal)
        return self._by_host(call, self._host, reason)

    vars(run)["__signature__"] = signature
    run.__name__, run.__qualname__, run.__doc__ = name, f"{owner.__name__}.{name}", doc
    setattr(owner, name, run)
