"""The decorator: signatures, the cache of plans, and the structure of results."""

import functools
import inspect
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from .. import _native
from .._compat.fallback import fall_back
from .._compat.reductions.routing import REDUCTIONS
from .._core.dtypes import Shape
from .._core.faults import NoKernel
from .._core.system import ProcessLock
from .._fuse.explain import Plan
from .._fuse.host import Unplanned
from .._fuse.refusals import revealing_calls
from .._fuse.runner import Runner, planned, program_of
from .._fuse.tracing.trace import NUMBERS, Trace
from .._fuse.tracing.tracer import Tracer
from .._operands.containers.arrays import as_array
from .._ops.float_mode import in_default_mode

CACHED_SIGNATURES = 128
COMMON_DTYPES = frozenset(map(np.dtype, "?bBhHiIlLefdFD"))  # their arrays need no closer look
FLAGS = (bool, np.bool)

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Key = tuple[tuple[object, ...], tuple[Shape, ...]]  # of a plan
Rebuild = Callable[[Iterator[Any]], Any]  # puts the values of the outputs into their containers


def fuse(function: Callable[Arguments, Result]) -> "Fused[Arguments, Result]":
    """Run a function of NumPy expressions and reductions with no full-size temporary array.

    Its steps run on one cache-sized piece of the arrays after another. It is traced once for each
    combination of dtypes and, where they matter, shapes.

    Parameters
    ----------
    function : callable
        It may use operators other than ``@``, NumPy's ufuncs, `numpy.where`, `numpy.clip`,
        `astype`, indexing with ``:``, ``...`` and None, and the reductions of NumPy and ndreduce.
        What cannot be fused, such as slicing or an ``if`` on the data, is a TypeError when called.

    Returns
    -------
    Fused
        A function with the same arguments and results, and the method `explain`.

    Notes
    -----
    Arrays and numbers that are arguments are read at each call. True, False, None and strings each
    get a plan of their own. Defaults, globals and other captured values are frozen when a plan is
    made. With a masked array, a Dask array or an object of pandas, the function runs unfused.

    Examples
    --------
    >>> @nr.fuse
    ... def rmse(a, b):
    ...     return np.sqrt(((a - b) ** 2).mean())
    >>> rmse(np.array([4.0, 1.0]), np.array([1.0, 4.0]))
    np.float64(3.0)
    """
    if not callable(function):
        raise TypeError(f"fuse takes a function, not {type(function).__name__}")
    return Fused(function)


class Fused(Generic[Arguments, Result]):
    """A fused function, as `fuse` gives it. Call it as you would the original.

    Examples
    --------
    >>> spread = nr.fuse(lambda x: abs(x - x.mean()).max())
    >>> spread(np.array([1.0, 2.0, 6.0]))
    np.float64(3.0)
    """

    def __init__(self, function: Callable[Arguments, Result]) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function = function
        self._name = getattr(function, "__name__", type(function).__name__)
        self._revealing = revealing_calls(function)
        self._plans: dict[Key, tuple[Runner, Rebuild]] = {}
        self._lock = ProcessLock()

    def __repr__(self) -> str:
        return f"<fused function {self._name}>"

    def __reduce__(self) -> str | tuple[Any, ...]:
        """By name if the decorator took over the function's name, and else by the function."""
        found: Any = inspect.getmodule(self._function)
        name = getattr(self._function, "__qualname__", "")
        for part in name.split("."):
            found = getattr(found, part, None)
        return (
            name if found is self and self.__module__ != "__main__" else (fuse, (self._function,))
        )

    @in_default_mode
    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            signature, shapes, inputs = read_arguments(
                (*args, *kwargs.values()) if kwargs else args
            )
            key = (*signature, *kwargs), (*shapes,)
            known = self._plans.get((key[0], without_lengths(key[1]))) or self._plans.get(key)
            runner, rebuild = known or self._remember(key, args, kwargs)
            return rebuild(iter(runner.run(inputs)))  # type: ignore[no-any-return]
        except Nested:
            reason = None
        except (NoKernel, Unplanned) as error:
            reason = error.with_traceback(None)
        call = functools.partial(self._function, *args, **kwargs)
        return call() if reason is None else fall_back(self._name, "NumPy", reason, call)

    def explain(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Plan:
        """The plan for arguments like these, without running it.

        Parameters
        ----------
        *args : tuple
            The function's positional arguments.
        **kwargs : dict
            Its keyword arguments.

        Returns
        -------
        Plan
            Print it to see what each read of the inputs makes.

        Raises
        ------
        TypeError
            If the function would run unfused on these arguments.

        Examples
        --------
        >>> @nr.fuse
        ... def energy(x):
        ...     return (x * x).sum()
        >>> print(energy.explain(np.ones(100_000)))
        energy: 1 sweep
        sweep 1: shape (100000,), reducing axes (0,)
          reads    x (800,000 bytes)
          makes    sum
          scratch  ... bytes of tiles for each thread, and 1 state for each column
        """
        try:
            history, *_ = self._plan(args, kwargs)
        except (NoKernel, Unplanned) as reason:
            raise TypeError(f"{self._name} runs unfused on these arguments: {reason}") from None
        final = [*history.values()][-1]
        scratch = [_native.tile_bytes(program_of(final.graph, sweep)) for sweep in final.sweeps]
        return Plan(self._name, history, scratch)

    def _remember(self, key: Key, args: Any, kwargs: Any) -> tuple[Runner, Rebuild]:
        history, rebuild, lengths_matter = self._plan(args, kwargs)
        final = [*history.values()][-1]
        plan = Runner(self._name, final), rebuild
        if not lengths_matter and final.suits_other_lengths():
            key = key[0], without_lengths(key[1])
        with self._lock():
            if len(self._plans) >= CACHED_SIGNATURES:
                del self._plans[next(iter(self._plans))]
            self._plans[key] = plan
        return plan

    def _plan(
        self, args: Sequence[Any], kwargs: dict[str, Any]
    ) -> tuple[dict[str, Any], Rebuild, bool]:
        """Its history, and whether the function asked for a length."""
        for name in self._revealing:
            raise Unplanned(f"{name}() would tell traced data from real; isinstance would not")
        trace = Trace(REDUCTIONS)

        def traced(name: str, argument: Any) -> Any:
            *_, inputs = read_arguments([argument])
            if not inputs:
                return argument
            tracer = trace.leaf("input", inputs[0], name)
            tracer._type = type(argument)
            return tracer

        positional = [*map(traced, parameter_names(self._function), args)]
        named = {name: traced(name, argument) for name, argument in kwargs.items()}
        try:
            rebuild = take_apart(trace, self._function(*positional, **named))
        finally:
            trace.open = False
        history = planned(trace.graph)
        return history, rebuild, trace.lengths_matter


class Nested(Exception):
    """A fused function was called by one that is being traced, and becomes part of it."""


def read_arguments(arguments: Sequence[Any]) -> tuple[list[object], list[Shape], list[Any]]:
    """What a plan depends on, the shapes of the arrays, and the values that it reads."""
    signature: list[object] = []
    shapes, inputs = [], []
    for argument in arguments:
        if type(argument) is np.ndarray and argument.ndim and argument.dtype in COMMON_DTYPES:
            signature.append(argument.dtype.char)
            shapes.append(argument.shape)
            inputs.append(argument)
        elif type(argument) in FLAGS:  # fixed, since no stand-in could pass `flag is True`
            signature.append(("flag", type(argument), argument))
        elif type(argument) in NUMBERS:
            signature.append(type(argument))
            inputs.append(argument)
        elif type(argument) is not np.ndarray and is_fixed(argument):
            signature.append(("fixed", argument, repr(argument) if type(argument) is tuple else ""))
        elif isinstance(argument, Tracer):
            raise Nested
        else:
            array = as_array(argument)
            if type(array) is not np.ndarray:
                raise NoKernel("a Dask array has its own behaviour")
            signature.append(("array", array.dtype.char, type(argument)))
            shapes.append(array.shape)
            inputs.append(array if array.ndim else array[()])
    return signature, shapes, inputs


@functools.lru_cache(CACHED_SIGNATURES)
def without_lengths(shapes: tuple[Shape, ...]) -> tuple[Shape, ...]:
    """Each length above 1 gives way to a negative number, which is the same for equal ones."""
    places = {0: 0, 1: 1}
    return tuple([tuple([places.setdefault(n, -len(places)) for n in shape]) for shape in shapes])


def is_fixed(argument: Any) -> bool:
    """Options, such as axes and dtypes, are part of the signature."""
    if type(argument) is tuple:
        return all(isinstance(item, int | np.integer) or is_fixed(item) for item in argument)
    return argument is None or isinstance(argument, str | np.dtype) or callable(argument)


def parameter_names(function: Callable[..., Any]) -> Iterator[str]:
    try:
        parameters = [*inspect.signature(function).parameters.values()]
    except (TypeError, ValueError):
        parameters = []
    names = [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
    return itertools.chain(names, (f"argument {i}" for i in itertools.count(len(names))))


def take_apart(trace: Trace, result: Any) -> Rebuild:
    """Make an output of each array in the result."""
    if isinstance(result, Tracer | np.ndarray):
        trace.graph.outputs.append(trace.lift(result)._node)
        return next
    if isinstance(result, dict):
        items = {key: take_apart(trace, value) for key, value in result.items()}
        return lambda values: {key: rebuild(values) for key, rebuild in items.items()}
    if isinstance(result, tuple | list):
        parts = [take_apart(trace, item) for item in result]
        kind = getattr(type(result), "_make", type(result))
        if kind is tuple and all(part is next for part in parts):
            count = len(parts)
            return lambda values: tuple(itertools.islice(values, count))
        return lambda values: kind([rebuild(values) for rebuild in parts])
    if result is None or isinstance(result, (*NUMBERS, str, np.generic, np.dtype)):
        return lambda _: result
    raise TypeError(f"a fused function cannot return a {type(result).__name__}")
