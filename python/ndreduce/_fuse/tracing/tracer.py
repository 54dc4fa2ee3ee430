"""A Tracer stands in for an array or a number, and tells its Trace what is done with it."""

import math
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NoReturn, Protocol

import numpy as np

from ..._core.dtypes import DType, Shape, real
from ..._core.lazy import Traced
from ..._core.originals import NUMPY
from ..._core.table.statistics import STATISTICS
from ..nodes import Graph, Node, NodeId, Reduction
from ..refusals import ALTERNATIVES, unsupported
from .composites import COMPOSITES

OPERATORS: dict[str, np.ufunc] = {
    **{"add": np.add, "sub": np.subtract, "mul": np.multiply, "truediv": np.true_divide},
    **{"floordiv": np.floor_divide, "mod": np.remainder, "pow": np.power, "divmod": np.divmod},
    **{"lshift": np.left_shift, "rshift": np.right_shift},
    **{"and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor},
    **{"lt": np.less, "le": np.less_equal, "gt": np.greater, "ge": np.greater_equal},
    **{"eq": np.equal, "ne": np.not_equal},
    **{"neg": np.negative, "pos": np.positive, "abs": np.absolute, "invert": np.invert},
}
COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")
METHODS = [name for name in STATISTICS if callable(getattr(np.ndarray, name, None))]


def real_of(number: complex) -> float:
    return number.real


def imag_of(number: complex) -> float:
    return number.imag


def conjugate_of(number: complex) -> complex:
    return number.conjugate()


class Recorder(Protocol):
    """What a Tracer asks of its Trace."""

    graph: Graph
    lengths_matter: bool
    reductions: Mapping[str, Callable[..., Any]]

    def add(self, node: Node) -> "Tracer": ...
    def lift(self, value: Any) -> "Tracer": ...
    def cast(self, value: "Tracer", dtype: DType) -> NodeId: ...
    def call(self, ufunc: np.ufunc, *operands: Any, dtype: Any = None) -> Any: ...
    def operate(self, name: str, *operands: Any) -> Any: ...
    def python(self, function: Callable[..., Any], *numbers: Any) -> "Tracer": ...
    def with_new_axes(self, value: "Tracer", new: Sequence[bool]) -> "Tracer": ...
    def where(self, condition: Any, *choices: Any) -> "Tracer": ...
    def clip(self, a: Any, a_min: Any, a_max: Any) -> "Tracer": ...
    def elementwise(
        self, operation: str, nodes: Sequence[NodeId], dtype: DType, detail: Any
    ) -> "Tracer": ...
    def statistic(
        self, reduction: Reduction, arrays: Sequence[Any], parameter: Any, dtypes: Sequence[DType]
    ) -> list["Tracer"]: ...


class Tracer(Traced):
    __slots__ = ("_node", "_sample", "_shared", "_trace", "_type")
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, trace: Recorder, node: NodeId, sample: Any = None) -> None:
        self._trace, self._node = trace, node
        self._sample = sample  # of a Python number, which tells the types of those made from it
        self._shared = False  # its memory would be an argument's, or another array's too
        self._type: type | None = None  # of what it stands for, if that is an argument

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """What it stands for, so that isinstance and numpy.isscalar answer as they do unfused."""
        if self._sample is not None:
            return type(self._sample)
        if self._type is not None:
            return self._type
        is_array = self.shape or self._trace.graph[self._node].operation == "select"
        return np.ndarray if is_array else self.dtype.type

    def __repr__(self) -> str:
        return f"<traced {self.dtype} of shape {self.shape}>"

    @property
    def dtype(self) -> DType:
        return np.dtype(self._trace.graph.dtypes[self._node])  # type: ignore[no-any-return]

    @property
    def shape(self) -> Shape:
        self._tell_lengths()
        return self._trace.graph.shapes[self._node]

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        self._tell_lengths()
        return math.prod(self.shape)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("len() of unsized object")
        self._tell_lengths()
        return self.shape[0]

    def _tell_lengths(self) -> None:
        """Our own functions ask only which are 0, 1 or equal. Others may do anything with them."""
        asker = sys._getframe(2).f_globals.get("__name__", "")  # fuse, if the function is a builtin
        if not asker.startswith("ndreduce.") or asker.endswith(".fuse"):
            self._trace.lengths_matter = True

    def __iter__(self) -> Iterator[Any]:
        """It refuses only when asked for an item, since numpy.iterable would swallow the error."""
        if not self.shape:
            raise TypeError("iteration over a 0-d array")
        return map(self.__contains__, [None])

    def __contains__(self, _: Any) -> NoReturn:
        raise unsupported("iterating over traced data", "use a reduction along that axis")

    def __getitem__(self, index: Any) -> "Tracer":
        """Only to add axes, as in x[:, None]."""
        items = index if type(index) is tuple else (index,)
        if self._sample is not None:
            raise TypeError(f"{type(self._sample).__name__!r} object is not subscriptable")
        if not all(item is None or item is ... or is_whole(item) for item in items):
            raise unsupported(
                "indexing with more than `:`, `...` and None",
                "pass the part as an argument, or select with numpy.where or where=",
            )
        np.empty((0,) * self.ndim)[index]  # for NumPy's errors
        skipped = self.ndim - sum(map(is_whole, items))
        new = [each for item in items for each in [item is None] * (skipped if item is ... else 1)]
        new += [False] * (self.ndim - new.count(False))
        view = self._trace.with_new_axes(self, new)
        view._shared = self._shared = True
        return view

    @property
    def real(self) -> "Tracer":
        if self._sample is not None:
            return self._trace.python(real_of, self)
        return self._part(0) if self.dtype.kind == "c" else self

    @property
    def imag(self) -> "Tracer":
        if self._sample is not None:
            return self._trace.python(imag_of, self)
        if self.dtype.kind == "c":
            return self._part(1)
        zero = self._trace.lift(self.dtype.type(0))
        return self._trace.where(False, self, zero) if self.shape else zero

    def _part(self, number: int) -> "Tracer":
        part = self._trace.elementwise("part", [self._node], real(self.dtype), number)
        part._shared = self._shared = True
        return part

    def _view(self, function: Callable[[Any], Any], shape: Shape) -> "Tracer":
        return self._trace.add(Node("view", (self._node,), self.dtype, shape, function))

    def astype(self, dtype: Any, *, casting: Any = "unsafe", copy: bool = True) -> "Tracer":
        if not np.can_cast(self.dtype, dtype, casting):
            raise TypeError(f"Cannot cast from {self.dtype} to {dtype} by the rule {casting!r}")
        if self.dtype.kind == "c" and np.dtype(dtype).kind in "iuf":
            message = "Casting complex values to real discards the imaginary part"
            warnings.warn(message, np.exceptions.ComplexWarning, stacklevel=2)
        node = self._trace.cast(self._trace.lift(self), np.dtype(dtype))
        return self if node == self._node and not copy else Tracer(self._trace, node)

    def copy(self) -> "Tracer":
        return self.astype(self.dtype)

    def clip(self, min: Any = None, max: Any = None) -> "Tracer":
        return self._trace.clip(self, min, max)

    def round(self, decimals: Any = 0, out: Any = None) -> Any:
        return NUMPY.round(self, decimals, out)

    def conj(self) -> Any:
        if self._sample is not None:
            return self._trace.python(conjugate_of, self)
        return self._trace.call(np.conjugate, self) if self.dtype.kind == "c" else self

    conjugate = conj

    def _update(self, name: str, other: Any) -> Any:
        """An operator such as -=, which every name for this array sees."""
        result = self._trace.operate(name, self, other)
        if not self.shape:
            return result
        if self._shared:
            raise unsupported(
                f"changing an argument or a view in place (i{name})",
                "assign a new value, as in x = x + 1",
            )
        if result.shape != self.shape:
            raise ValueError(
                f"non-broadcastable output operand with shape {self.shape} "
                f"doesn't match the broadcast shape {result.shape}"
            )
        self._node = result.astype(self.dtype, casting="same_kind")._node
        return self

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        if method != "__call__":
            raise unsupported(f"numpy.{ufunc.__name__}.{method}", ALTERNATIVES.get(method))
        if ufunc.signature or getattr(NUMPY, ufunc.__name__, None) is not ufunc:
            raise unsupported(ufunc.__name__, ALTERNATIVES.get(ufunc.__name__))
        for option in options.keys() - {"dtype"}:
            raise unsupported(f"numpy.{ufunc.__name__} with {option}=", ALTERNATIVES.get(option))
        return self._trace.call(ufunc, *operands, **options)

    def __array_function__(self, function: Any, _: Any, args: Any, options: Any) -> Any:
        name = function.__name__
        if getattr(NUMPY, name, None) is function:
            if name in COMPOSITES:
                return COMPOSITES[name](*args, **options)
            if name in self._trace.reductions:
                return self._trace.reductions[name](*args, **options)
            if name in ("where", "clip", "result_type"):
                return getattr(self._trace, name)(*args, **options)
            if name in ("astype", "copy"):
                return getattr(self, name)(*args[1:], **options)
            if name in ("shape", "ndim", "size", "real", "imag") and len(args) + len(options) == 1:
                self._trace.lengths_matter |= name in ("shape", "size")
                return getattr(self, name)
        raise unsupported(f"{function.__module__}.{name}", ALTERNATIVES.get(name))

    def __getattr__(self, name: str) -> Any:
        if name in METHODS:
            return lambda *args, **options: self._trace.reductions[name](self, *args, **options)
        if hasattr(np.ndarray, name) and not name.startswith("_"):
            raise unsupported(f"ndarray.{name}", ALTERNATIVES.get(name))
        raise AttributeError(f"traced data has no attribute {name!r}")


def is_whole(item: Any) -> bool:
    return type(item) is slice and item.start is item.stop is item.step is None


def define_operator(name: str) -> None:
    setattr(Tracer, f"__{name}__", lambda x, *others: x._trace.operate(name, x, *others))
    if OPERATORS[name].nin == 2 and name not in COMPARISONS:
        setattr(Tracer, f"__r{name}__", lambda x, other: x._trace.operate(name, other, x))
        setattr(Tracer, f"__i{name}__", lambda x, other: x._update(name, other))


def define_refusal(name: str, what: str, instead: str) -> None:
    def refuse(*_: Any, **__: Any) -> NoReturn:
        raise unsupported(what, instead)

    setattr(Tracer, f"__{name}__", refuse)


for each in OPERATORS:
    define_operator(each)
for names, what, instead in (
    ("bool", "an `if`, `while`, `and`, `or` or `not` on traced data", "use numpy.where, & and |"),
    ("index", "traced data as an axis or an index", "bind the number with functools.partial"),
    ("int float complex", "{}() of traced data", "use astype, and NumPy's functions for math's"),
    ("round", "round() of traced data", "use numpy.round"),
    ("setitem", "indexing in an assignment", "use numpy.where"),
    ("matmul rmatmul", "matmul", ALTERNATIVES["matmul"]),
    ("array", "numpy.array or numpy.asarray of traced data", "use it as it is, or use astype"),
):
    for each in names.split():
        define_refusal(each, what.format(each), instead)
