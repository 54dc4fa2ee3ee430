"""What the public functions share: their arguments, and what a type checker knows of results."""

import inspect
from collections.abc import Callable
from types import FunctionType
from typing import (
    Any,
    Concatenate,
    Literal,
    ParamSpec,
    Protocol,
    TypeAlias,
    TypeVar,
    cast,
    overload,
)

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .._compat.reductions.routing import REDUCTIONS
from .._ops.prepared import prepared
from .docstrings.template import Template

Floating: TypeAlias = "np.floating[Any]"
Inexact: TypeAlias = "np.inexact[Any]"
Number: TypeAlias = "np.number[Any]"
Correlation: TypeAlias = Literal["pearson", "spearman"]

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Prototype: TypeAlias = Callable[Concatenate[str, Arguments], Result]
Scalar = TypeVar("Scalar", bound=np.generic, covariant=True)


class Lazy(Protocol):
    """Dask's and xarray's arrays."""

    def __dask_graph__(self) -> Any: ...


class Labelled(Protocol):
    """pandas' Series and DataFrame."""

    @property
    def iloc(self) -> Any: ...


Container = TypeVar("Container", bound=Lazy | Labelled)


class Reduction(Protocol[Arguments, Scalar]):
    """It gives a scalar over all the axes, and else an array. Other libraries have their own."""

    __name__: str

    @overload
    def __call__(self, a: Lazy | Labelled, *args: Any, **options: Any) -> Any: ...
    @overload
    def __call__(  # type: ignore[overload-overlap]
        self,
        a: ArrayLike,
        axis: None = None,
        *,
        keepdims: Literal[False] = False,
        dtype: DTypeLike | None = ...,
        where: ArrayLike = ...,
        initial: Any = ...,
        ddof: float = ...,
        correction: float = ...,
        mean: ArrayLike = ...,
        fill_value: int | None = ...,
        skipna: bool = ...,
        ord: float = ...,
    ) -> Scalar: ...
    @overload
    def __call__(self, *args: Arguments.args, **options: Arguments.kwargs) -> NDArray[Scalar]: ...


class Paired(Protocol[Arguments]):
    """As a Reduction, of two arrays."""

    __name__: str

    @overload
    def __call__(self, a: Lazy, b: Any, *args: Any, **options: Any) -> Any: ...
    @overload
    def __call__(self, a: Any, b: Lazy, *args: Any, **options: Any) -> Any: ...
    @overload
    def __call__(  # type: ignore[overload-overlap]
        self,
        a: ArrayLike,
        b: ArrayLike,
        axis: None = None,
        *,
        keepdims: Literal[False] = False,
        ddof: float = ...,
        method: Correlation = ...,
        weights: ArrayLike | None = ...,
        skipna: bool = ...,
    ) -> Floating: ...
    @overload
    def __call__(self, *args: Arguments.args, **options: Arguments.kwargs) -> NDArray[Floating]: ...


class Moving(Protocol[Arguments]):
    """It gives its result in the container of its input."""

    __name__: str

    @overload
    def __call__(self, a: Container, *args: Any, **options: Any) -> Container: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, *args: Arguments.args, **options: Arguments.kwargs) -> NDArray[Floating]: ...


def reduction(function: Callable[Arguments, NDArray[Scalar]]) -> Reduction[Arguments, Scalar]:
    return cast("Reduction[Arguments, Scalar]", prepared(function))


def numpy_reduction(function: Callable[Arguments, NDArray[Scalar]]) -> Reduction[Arguments, Scalar]:
    REDUCTIONS[function.__name__] = public = reduction(function)
    return public


def paired(function: Callable[Arguments, NDArray[Floating]]) -> Paired[Arguments]:
    return cast("Paired[Arguments]", prepared(function))


def moving(function: Callable[Arguments, NDArray[Floating]]) -> Moving[Arguments]:
    return cast("Moving[Arguments]", prepared(function))


def members(
    prototype: Prototype[Arguments, Result],
) -> Callable[[str, str], Callable[Arguments, Result]]:
    """Makes functions with the same arguments, each from its name and its own part of a docstring.

    The prototype takes the name first, and its docstring has what they share.
    """

    def member(name: str, doc: str) -> Callable[Arguments, Result]:
        # Python's errors for bad arguments name the function that they are given to.
        named = FunctionType(code, prototype.__globals__, name, prototype.__defaults__)
        named.__qualname__, named.__kwdefaults__ = name, prototype.__kwdefaults__

        def function(*args: Arguments.args, **options: Arguments.kwargs) -> Result:
            return named(name, *args, **options)  # type: ignore[no-any-return]

        function.__name__, function.__qualname__, function.__doc__ = name, name, doc
        vars(function).update(__signature__=signature, __wrapped__=named)  # for inspect.getsource
        return documented(function)

    code, whole = prototype.__code__, inspect.signature(prototype)
    signature = whole.replace(parameters=[*whole.parameters.values()][1:])
    documented = Template(prototype.__doc__)
    return member


def family(
    prototype: Prototype[Arguments, Result],
) -> Callable[[str, str], Callable[Arguments, Result]]:
    member = members(prototype)
    return lambda name, doc: prepared(member(name, doc))


def numpy_family(
    prototype: Prototype[Arguments, NDArray[Scalar]],
) -> Callable[[str, str], Reduction[Arguments, Scalar]]:
    member = members(prototype)
    return lambda name, doc: numpy_reduction(member(name, doc))


def moving_family(
    prototype: Prototype[Arguments, NDArray[Floating]],
) -> Callable[[str, str], Moving[Arguments]]:
    member = members(prototype)
    return lambda name, doc: moving(member(name, doc))
