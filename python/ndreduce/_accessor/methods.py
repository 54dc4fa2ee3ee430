"""Makes the methods of a stand-in. Each tries its kernel, and on NoKernel calls the host's."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from inspect import Parameter, Signature
from typing import Any, TypeVar

from .._api.docstrings.template import KEEPS_DOCSTRINGS
from .._api.windows.moving import SHORT_NAMES
from .._core.faults import NoKernel
from .._core.table.row import Walk
from .._core.table.statistics import STATISTICS
from .manual import Manual
from .stand_in import Call, Kernel, Method, StandIn

Class = TypeVar("Class", bound=type[StandIn])
Methods = Mapping[str, Method]

# The rows that give a position. Each host has its own idea of those.
POSITIONS = tuple(name for name, row in STATISTICS.items() if row.locates)


def from_table(
    walks: Walk,
    kernel: Kernel,
    others: Mapping[str, Kernel | None] = {},
    names: Mapping[str, str] = SHORT_NAMES,
) -> dict[str, Method]:
    """A method for each row that has any of the walks, and for each that is among the others.

    `others` has the kernels of the rows that need another, or None to leave a row to the host.
    `names` has the host's names for the rows that it calls otherwise.
    """
    kernels = {name: kernel for name, row in STATISTICS.items() if walks & row.walks} | {**others}
    return {names.get(x, x): Method(each, STATISTICS[x]) for x, each in kernels.items() if each}


def stands_in_for(host: type, methods: Methods, manual: Manual) -> Callable[[Class], Class]:
    """Gives a class its methods. Where the host's class has one, it has that one's signature."""

    def decorate(owner: Class) -> Class:
        for name, method in methods.items():
            function = method_of(host, name, method, manual)
            function.__name__, function.__qualname__ = name, f"{owner.__name__}.{name}"
            setattr(owner, name, function if hasattr(host, name) else Added(function))
        return owner

    return decorate


class Added:
    """A method that the host lacks. It gives way to a column of its name."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def __get__(self, stand_in: StandIn | None, owner: type) -> Any:
        if stand_in is not None and stand_in._gives_column(self.function.__name__):
            raise AttributeError  # so Python goes on to __getattr__
        return self.function.__get__(stand_in, owner)


@cache
def signature_of(kernel: Kernel) -> Signature:
    """That of a method with the kernel's options."""
    parameters = Signature.from_callable(kernel).parameters.values()
    options = [each for each in parameters if each.kind is not each.POSITIONAL_ONLY]
    return Signature([Parameter("self", Parameter.POSITIONAL_ONLY), *options])


def method_of(host: type, name: str, method: Method, manual: Manual) -> Callable[..., Any]:
    def call_of(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Call:
        given = dict(zip(options.positional, args, strict=False), **kwargs) if args else kwargs
        return Call(name, method, is_hosts, args, kwargs, given)

    def attempt(self: StandIn, /, *args: Any, **kwargs: Any) -> Any:
        if plainest and not (args or kwargs):
            return self._by_kernel(*plainest)
        call = call_of(args, kwargs)
        if method.composite:
            return self._by_kernel(call, lambda *own: kernel(self, *own, *args, **kwargs))
        return self._by_kernel(call, partial(kernel, **options.for_kernel(self, call)))

    def run(self: StandIn, /, *args: Any, **kwargs: Any) -> Any:
        try:
            return attempt(self, *args, **kwargs)
        except NoKernel as refusal:
            reason = str(refusal)
        return self._by_host(call_of(args, kwargs), self._host, reason)

    kernel = partial(method.kernel, method.row) if method.row else method.kernel
    own, is_hosts = signature_of(method.kernel), hasattr(host, name)
    mirrors = is_hosts and not method.extends
    signature = Signature.from_callable(getattr(host, name)) if mirrors else own
    options = Options(signature, own)
    needs_arguments = options.required or method.composite
    plainest = None if needs_arguments else (call_of((), {}), partial(kernel, **options.honoured))
    if KEEPS_DOCSTRINGS and mirrors:
        taken = signature.parameters if method.composite else options.taken
        run.__doc__ = manual.of_mirror(host, name, method, signature, taken)
    elif KEEPS_DOCSTRINGS:
        run.__doc__ = manual.of_kernel(method, signature)
    vars(run).update(__signature__=signature, attempt=attempt)
    return run


def by_kernel(stand_in: StandIn, name: str, /, *args: Any, **kwargs: Any) -> Any:
    """Calls one of its methods, but raises NoKernel where that would go to the host."""
    attempt = getattr(getattr(type(stand_in), name, None), "attempt", None)
    if attempt is None:
        raise NoKernel(f"{name!r} has no kernel")
    return attempt(stand_in, *args, **kwargs)


class Options:
    """A method's parameters, and which of them its kernel honours."""

    def __init__(self, method: Signature, kernel: Signature) -> None:
        _, *parameters = method.parameters.values()
        if [x.kind for x in parameters] == [Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD]:
            _, *parameters = kernel.parameters.values()  # since the host names none
        named = [x for x in parameters if x.kind in (x.POSITIONAL_OR_KEYWORD, x.KEYWORD_ONLY)]
        self.positional = [x.name for x in named if x.kind is x.POSITIONAL_OR_KEYWORD]
        self.required = {x.name for x in named if x.default is x.empty}
        self.defaults = {x.name: x.default for x in named}
        self.honoured = {x.name: x.default for x in named if x.name in kernel.parameters}
        self.takes_others = any(x.kind is x.VAR_KEYWORD for x in kernel.parameters.values())
        # The method's own parameters whose arguments reach the kernel, for its docstring.
        self.taken = {*self.honoured} | {
            x.name
            for x in method.parameters.values()
            if x.kind is x.VAR_KEYWORD and self.takes_others
        }

    def for_kernel(self, stand_in: StandIn, call: Call) -> dict[str, Any]:
        """With the method's defaults. An option that is not honoured must have its default."""
        given = call.given
        if len(given) < len(call.args) + len(call.kwargs) or not self.required <= given.keys():
            raise NoKernel(f"the arguments don't fit the parameters {', '.join(self.defaults)}")
        options = self.honoured.copy()
        for keyword, value in given.items():
            default = self.defaults.get(keyword, Parameter.empty)
            stand_in._check(keyword, value, default)
            if keyword in options or (self.takes_others and keyword not in self.defaults):
                options[keyword] = value
            elif call.is_hosts and stand_in._is_hint(keyword, value):
                continue
            elif not (type(value) is type(default) and value == default):
                raise NoKernel(f"no kernel takes this {keyword}")
        return options
