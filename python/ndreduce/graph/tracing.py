"""A Tracer stands in for an array or a number, and records what is done with it."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn

import numpy as np

from .._types import BOOL, DType, has_kernel, native, real
from .nodes import NO_NODE, Graph, Node, NodeId, Reduction, Shape

NUMBERS = (bool, int, float, complex)


def unsupported(what: str) -> TypeError:
    return TypeError(f"{what} is not supported in a fused function")


class Trace:
    """A graph in the making. `reductions` are the functions that NumPy's names stand for."""

    def __init__(self, reductions: Mapping[str, Callable[..., Any]]) -> None:
        self.graph = Graph()
        self.reductions = reductions
        self.open = True

    def add(self, node: Node, sample: Any = None) -> "Tracer":
        return Tracer(self, self.graph.add(node), sample)

    def leaf(self, operation: str, value: Any, detail: Any) -> "Tracer":
        if type(value) in NUMBERS:
            return self.add(Node(operation, (), type(value), (), detail), value)
        tracer = self.add(Node(operation, (), native(value.dtype), value.shape, detail))
        tracer._shared = True
        return tracer

    def lift(self, value: Any) -> "Tracer":
        """What the function did not get as an argument is frozen into a constant."""
        if isinstance(value, Tracer):
            if value._trace is not self or not self.open:
                raise TypeError("traced data was kept after its fused function had returned")
            return value
        if type(value) not in NUMBERS:
            if not isinstance(value, list | tuple | np.generic) and type(value) not in ARRAYS:
                raise unsupported(f"an operand of type {type(value).__name__}")
            frozen = np.array(value)
            if not has_kernel(frozen.dtype):
                raise unsupported(f"an operand of dtype {frozen.dtype}")
            value = frozen.astype(native(frozen.dtype), copy=False)[()]
        return self.leaf("constant", value, value)

    def cast(self, value: "Tracer", dtype: DType) -> NodeId:
        if not has_kernel(dtype) or not dtype.isnative:
            raise unsupported(f"the dtype {dtype}")
        if value._sample is None and value.dtype == dtype:
            return value._node
        return self.graph.add(Node("cast", (value._node,), dtype, value.shape))

    def elementwise(
        self, operation: str, nodes: Sequence[NodeId], dtype: DType, detail: Any
    ) -> "Tracer":
        shape = self.graph.common_shape(nodes)
        return self.add(Node(operation, tuple(nodes), dtype, shape, detail))

    def call(self, ufunc: np.ufunc, *operands: Any, dtype: Any = None) -> Any:
        values = [*map(self.lift, operands)]
        given = [x.dtype if type(x._sample) not in NUMBERS[1:] else type(x._sample) for x in values]
        if all(x._sample is not None for x in values):
            given = [x.dtype for x in values]
        results = (None if dtype is None else np.dtype(dtype),) * ufunc.nout
        dtypes = ufunc.resolve_dtypes(
            (*given, *(None,) * ufunc.nout), signature=(*(None,) * ufunc.nin, *results)
        )
        nodes = [*map(self.cast, values, dtypes)]
        made = [
            self.elementwise("call", nodes, result, (ufunc, number))
            for number, result in enumerate(dtypes[ufunc.nin :])
        ]
        return made[0] if ufunc.nout == 1 else tuple(made)

    def operate(self, name: str, *operands: Any) -> Any:
        """A Python operator. Among Python numbers it gives one, as it would untraced."""
        if name == "divmod":
            return self.operate("floordiv", *operands), self.operate("mod", *operands)
        if name == "pow" and (ufunc := power_shortcut(*operands)):
            return self.call(ufunc, operands[0])
        values = [*map(self.lift, operands)]
        if any(value._sample is None for value in values):
            return self.call(OPERATORS[name], *values)
        function = getattr(operator, f"__{name}__")
        sample = function(*(value._sample for value in values))
        nodes = tuple(value._node for value in values)
        return self.add(Node("python", nodes, type(sample), (), function), sample)

    def where(self, condition: Any, *choices: Any) -> "Tracer":
        if len(choices) != 2:
            raise unsupported("numpy.where with one argument")
        values = [*map(self.lift, choices)]
        dtype = promoted(values)
        nodes = [self.cast(self.lift(condition), BOOL), *(self.cast(x, dtype) for x in values)]
        return self.elementwise("select", nodes, dtype, None)

    def clip(
        self, a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None
    ) -> "Tracer":
        limits = {
            np.maximum: min if a_min is None else a_min,
            np.minimum: max if a_max is None else a_max,
        }
        bounds = {ufunc: self.lift(limit) for ufunc, limit in limits.items() if limit is not None}
        result: Tracer = self.lift(a).copy()
        result = result.astype(promoted([result, *bounds.values()]))
        for ufunc, bound in bounds.items():
            result = self.call(ufunc, result, Tracer(self, self.cast(bound, result.dtype)))
        return result

    def statistic(
        self, reduction: Reduction, arrays: Sequence[Any], ddof: Any, dtypes: Sequence[DType]
    ) -> list["Tracer"]:
        nodes = [self.cast(value, value.dtype) for value in map(self.lift, arrays)]
        option = NO_NODE if not isinstance(ddof, Tracer) and ddof == 0 else self.lift(ddof)._node
        if option != NO_NODE and self.graph.shapes[option]:
            raise TypeError("ddof must be a number, not an array")
        node = self.graph.add(Node("statistic", (option, *nodes), None, (), reduction))
        return [
            self.add(Node("result", (node,), dtype, reduction.shape, number))
            for number, dtype in enumerate(dtypes)
        ]


ARRAYS = (np.ndarray, np.memmap)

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
METHODS = "sum prod mean var std min max argmin argmax any all".split()  # noqa: SIM905


def promoted(values: Sequence["Tracer"]) -> DType:
    return np.result_type(*(x.dtype if x._sample is None else type(x._sample)() for x in values))


def power_shortcut(base: Any, exponent: Any) -> np.ufunc | None:
    """What an array's ** does in place of numpy.power."""
    if not isinstance(base, Tracer) or not base.ndim or type(exponent) not in (int, float):
        return None
    shortcuts: dict[tuple[type, float], np.ufunc] = {(int, 2): np.square}
    if base.dtype.kind in "fc":
        shortcuts |= {(int, -1): np.reciprocal, (float, 0.5): np.sqrt}
    return shortcuts.get((type(exponent), exponent))


class Tracer:
    __slots__ = ("_node", "_sample", "_shared", "_trace")
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, trace: Trace, node: NodeId, sample: Any = None) -> None:
        self._trace, self._node = trace, node
        self._sample = sample  # of a Python number, which tells the types of those made from it
        self._shared = False  # its memory would be an argument's, or another array's too

    def __repr__(self) -> str:
        return f"<traced {self.dtype} of shape {self.shape}>"

    @property
    def dtype(self) -> DType:
        return np.dtype(self._trace.graph.dtypes[self._node])  # type: ignore[no-any-return]

    @property
    def shape(self) -> Shape:
        return self._trace.graph.shapes[self._node]

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("len() of unsized object")
        return self.shape[0]

    @property
    def real(self) -> "Tracer":
        return self._part(0) if self.dtype.kind == "c" else self

    @property
    def imag(self) -> "Tracer":
        return self._part(1) if self.dtype.kind == "c" else self._trace.where(False, self, False)

    def _part(self, number: int) -> "Tracer":
        if self._sample is not None:
            raise unsupported("a part of a Python complex number")
        part = self._trace.elementwise("part", [self._node], real(self.dtype), number)
        part._shared = self._shared = True
        return part

    def _view(self, function: Callable[[Any], Any], shape: Shape) -> "Tracer":
        return self._trace.add(Node("view", (self._node,), self.dtype, shape, function))

    def astype(self, dtype: Any, *, casting: Any = "unsafe", copy: bool = True) -> "Tracer":
        if not np.can_cast(self.dtype, dtype, casting):
            raise TypeError(f"Cannot cast from {self.dtype} to {dtype} by the rule {casting!r}")
        node = self._trace.cast(self._trace.lift(self), np.dtype(dtype))
        return self if node == self._node and not copy else Tracer(self._trace, node)

    def copy(self) -> "Tracer":
        return self.astype(self.dtype)

    def clip(self, min: Any = None, max: Any = None) -> "Tracer":
        return self._trace.clip(self, min, max)

    def conj(self) -> Any:
        return self._trace.call(np.conjugate, self) if self.dtype.kind == "c" else self

    conjugate = conj

    def _update(self, name: str, other: Any) -> Any:
        """An operator such as -=, which every name for this array sees."""
        result = self._trace.operate(name, self, other)
        if not self.shape:
            return result
        if self._shared:
            raise unsupported(f"changing an argument or a view in place (i{name})")
        if result.shape != self.shape:
            raise ValueError(
                f"non-broadcastable output operand with shape {self.shape} "
                f"doesn't match the broadcast shape {result.shape}"
            )
        self._node = result.astype(self.dtype, casting="same_kind")._node
        return self

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        if method != "__call__":
            raise unsupported(f"numpy.{ufunc.__name__}.{method}")
        if ufunc.signature or getattr(np, ufunc.__name__, None) is not ufunc:
            raise unsupported(ufunc.__name__)
        for option in options.keys() - {"dtype"}:
            raise unsupported(f"numpy.{ufunc.__name__} with {option}=")
        return self._trace.call(ufunc, *operands, **options)

    def __array_function__(self, function: Any, _: Any, args: Any, options: Any) -> Any:
        name = {"amin": "min", "amax": "max"}.get(function.__name__, function.__name__)
        if getattr(np, function.__name__, None) is function:
            if name in self._trace.reductions:
                return self._trace.reductions[name](*args, **options)
            if name in ("where", "clip"):
                return getattr(self._trace, name)(*args, **options)
            if name in ("astype", "copy"):
                return getattr(self, name)(*args[1:], **options)
            if name in ("shape", "ndim", "size", "real", "imag") and len(args) + len(options) == 1:
                return getattr(self, name)
        raise unsupported(f"{function.__module__}.{function.__name__}")

    def __getattr__(self, name: str) -> Any:
        if name in METHODS:
            return lambda *args, **options: self._trace.reductions[name](self, *args, **options)
        if hasattr(np.ndarray, name) and not name.startswith("_"):
            raise unsupported(f"ndarray.{name}")
        raise AttributeError(f"traced data has no attribute {name!r}")


def define_operator(name: str) -> None:
    setattr(Tracer, f"__{name}__", lambda x, *others: x._trace.operate(name, x, *others))
    if OPERATORS[name].nin == 2 and name not in COMPARISONS:
        setattr(Tracer, f"__r{name}__", lambda x, other: x._trace.operate(name, other, x))
        setattr(Tracer, f"__i{name}__", lambda x, other: x._update(name, other))


def define_refusal(name: str, what: str) -> None:
    def refuse(*_: Any, **__: Any) -> NoReturn:
        raise unsupported(what)

    setattr(Tracer, f"__{name}__", refuse)


for each in OPERATORS:
    define_operator(each)
for each, what in {
    "bool": "an `if`, `while`, `and`, `or` or `not` on traced data (use numpy.where)",
    "index": "traced data as an axis or an index (numbers given as arguments are traced)",
    **{name: f"{name}() of traced data" for name in ("int", "float", "complex", "round")},
    **dict.fromkeys(("getitem", "setitem"), "indexing"),
    **dict.fromkeys(("iter", "contains"), "iterating over traced data"),
    **dict.fromkeys(("matmul", "rmatmul"), "matmul"),
    "array": "converting traced data to an array (numpy.array, numpy.asarray)",
}.items():
    define_refusal(each, what)
