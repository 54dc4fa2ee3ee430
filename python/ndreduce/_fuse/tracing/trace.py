"""A Trace records operations as nodes, by NumPy's rules for dtypes and shapes."""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy._core.umath import clip as clip_ufunc  # type: ignore[attr-defined]

from ..._core.dtypes import BOOL, PLAIN_ARRAYS, DType, has_kernel, native
from ..host import Reshape
from ..nodes import ELEMENTWISE, NO_NODE, Graph, Node, NodeId, Reduction
from ..refusals import unsupported
from .tracer import COMPARISONS, OPERATORS, Tracer

NUMBERS = (bool, int, float, complex)
COMPARING = {OPERATORS[name]: getattr(operator, name) for name in COMPARISONS}


class Trace:
    """A graph in the making. `reductions` are the functions that NumPy's names stand for."""

    def __init__(self, reductions: Mapping[str, Callable[..., Any]]) -> None:
        self.graph = Graph()
        self.reductions = reductions
        self.open = True
        self.lengths_matter = False  # the function has asked for one, or captured an array

    def add(self, node: Node, sample: Any = None) -> Tracer:
        return Tracer(self, self.graph.add(node), sample)

    def leaf(self, operation: str, value: Any, detail: Any) -> Tracer:
        if type(value) in NUMBERS:
            return self.add(Node(operation, (), type(value), (), detail), value)
        tracer = self.add(Node(operation, (), native(value.dtype), value.shape, detail))
        tracer._shared = True
        return tracer

    def lift(self, value: Any) -> Tracer:
        """What the function did not get as an argument is frozen into a constant."""
        if isinstance(value, Tracer):
            if value._trace is not self or not self.open:
                raise TypeError("traced data was kept after its fused function had returned")
            return value
        if type(value) not in NUMBERS:
            if not isinstance(value, list | tuple | np.generic) and type(value) not in PLAIN_ARRAYS:
                raise unsupported(f"an operand of type {type(value).__name__}", "use an ndarray")
            frozen = np.array(value)
            if not has_kernel(frozen.dtype):
                raise unsupported(f"an operand of dtype {frozen.dtype}")
            self.lengths_matter |= frozen.ndim > 0
            value = frozen.astype(native(frozen.dtype), copy=False)[()]
        return self.leaf("constant", value, value)

    def cast(self, value: Tracer, dtype: DType) -> NodeId:
        if not has_kernel(dtype) or not dtype.isnative:
            raise unsupported(f"the dtype {dtype}")
        if value._sample is None and value.dtype == dtype:
            return value._node
        return self.graph.add(Node("cast", (value._node,), dtype, value.shape))

    def elementwise(
        self, operation: str, nodes: Sequence[NodeId], dtype: DType, detail: Any
    ) -> Tracer:
        shape = self.graph.common_shape(nodes)
        return self.add(Node(operation, tuple(nodes), dtype, shape, detail))

    def call(self, ufunc: np.ufunc, *operands: Any, dtype: Any = None) -> Any:
        values = [*map(self.lift, operands)]
        if ufunc in COMPARING and dtype is None:
            for place in (0, 1):
                if is_integer_beside(values[place], values[1 - place]):
                    return self.compare(ufunc, values, place)
        return self.apply(ufunc, values, dtype)

    def apply(self, ufunc: np.ufunc, values: Sequence[Tracer], dtype: Any = None) -> Any:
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

    def compare(self, ufunc: np.ufunc, values: list[Tracer], place: int) -> Any:
        """With a Python integer. If it is out of range, every value compares with it as 0 does."""
        number, limits = values[place], np.iinfo(values[1 - place].dtype)
        frozen = self.graph[number._node].operation == "constant"
        if frozen and limits.min <= number._sample <= limits.max:
            return self.apply(ufunc, values)
        values[place] = self.python(min, self.python(max, number, limits.min), limits.max)
        outside = self.python(COMPARING[ufunc], *((0, number) if place else (number, 0)))
        inside = self.python(operator.eq, number, values[place])
        result = self.where(inside, self.apply(ufunc, values), outside)
        # `where` never gives a scalar, but a ufunc does.
        return result if result.shape else self.call(np.logical_and, result, True)

    def operate(self, name: str, *operands: Any) -> Any:
        """A Python operator. Among Python numbers it gives one, as it would untraced."""
        if name == "divmod":
            return self.operate("floordiv", *operands), self.operate("mod", *operands)
        if name == "pow" and (ufunc := power_shortcut(*operands)):
            return self.call(ufunc, operands[0])
        values = [*map(self.lift, operands)]
        if any(value._sample is None for value in values):
            return self.call(OPERATORS[name], *values)
        return self.python(getattr(operator, f"__{name}__"), *values)

    def python(self, function: Callable[..., Any], *numbers: Any) -> Tracer:
        values = [*map(self.lift, numbers)]
        sample = function(*(value._sample for value in values))
        nodes = tuple(value._node for value in values)
        return self.add(Node("python", nodes, type(sample), (), function), sample)

    def result_type(self, *operands: Any) -> DType:
        return np.result_type(*map(for_promotion, operands))

    def where(self, condition: Any, *choices: Any) -> Tracer:
        if len(choices) != 2:
            raise unsupported(
                "numpy.where with one argument", "give it two choices, or reduce with where="
            )
        values = [*map(self.lift, choices)]
        dtype = self.result_type(*values)
        nodes = [self.cast(self.lift(condition), BOOL), *(self.cast(x, dtype) for x in values)]
        return self.elementwise("select", nodes, dtype, None)

    def clip(
        self, a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None
    ) -> Tracer:
        limits = {
            np.maximum: min if a_min is None else a_min,
            np.minimum: max if a_max is None else a_max,
        }
        bounds = {ufunc: self.lift(limit) for ufunc, limit in limits.items() if limit is not None}
        result: Tracer = self.lift(a).copy()
        result = result.astype(self.result_type(result, *bounds.values()))
        if result.dtype.kind == "c" and len(bounds) == 2:  # it has its own rules for NaN
            return self.apply(clip_ufunc, [result, *bounds.values()])  # type: ignore[no-any-return]
        for ufunc, bound in bounds.items():
            if is_integer_beside(bound, result):
                bound = self.within(bound, result.dtype, lower=ufunc is np.maximum)
            result = self.call(ufunc, result, Tracer(self, self.cast(bound, result.dtype)))
        return result

    def within(self, bound: Tracer, dtype: DType, lower: bool) -> Tracer:
        """A bound that is looser than the dtype's own changes nothing."""
        limits = np.iinfo(dtype)
        return self.python(max, bound, limits.min) if lower else self.python(min, bound, limits.max)

    def with_new_axes(self, value: Tracer, new: Sequence[bool]) -> Tracer:
        """`new` marks the result's axes. A view needs its array whole, so the operands get them."""
        graph, root = self.graph, self.lift(value)._node

        def is_computed(node: Node) -> bool:
            return node.operation in ELEMENTWISE and bool(node.shape)

        needed, pending = {root}, [root]
        while pending:
            if is_computed(node := graph[pending.pop()]):
                sources = {each for each in node.arguments if graph.shapes[each]} - needed
                needed |= sources
                pending += sources
        moved: dict[NodeId, NodeId] = {}
        for number in sorted(needed):
            node = graph[number]
            lengths = iter((1,) * (value.ndim - len(node.shape)) + node.shape)
            shape = tuple(1 if is_new else next(lengths) for is_new in new)
            if is_computed(node):
                arguments = tuple(moved.get(each, each) for each in node.arguments)
                node = node._replace(arguments=arguments, shape=shape)
            else:
                node = Node("view", (number,), node.dtype, shape, Reshape(shape))
            moved[number] = graph.add(node)
        return Tracer(self, moved[root])

    def statistic(
        self, reduction: Reduction, arrays: Sequence[Any], parameter: Any, dtypes: Sequence[DType]
    ) -> list[Tracer]:
        nodes = [self.cast(value, value.dtype) for value in map(self.lift, arrays)]
        absent = not isinstance(parameter, Tracer) and parameter == 0
        option = NO_NODE if absent else self.lift(parameter)._node
        if option != NO_NODE and self.graph.shapes[option]:
            raise TypeError("ddof must be a number, not an array")
        node = self.graph.add(Node("statistic", (option, *nodes), None, (), reduction))
        return [
            self.add(Node("result", (node,), dtype, reduction.shape, number))
            for number, dtype in enumerate(dtypes)
        ]


def is_integer_beside(number: Tracer, array: Tracer) -> bool:
    """Whether a Python integer would take the integer dtype of an array, which it may not fit."""
    return type(number._sample) is int and array._sample is None and array.dtype.kind in "iu"


def for_promotion(operand: Any) -> Any:
    if not isinstance(operand, Tracer):
        return operand
    return operand.dtype if operand._sample is None else type(operand._sample)()


def power_shortcut(base: Any, exponent: Any) -> np.ufunc | None:
    """What an array's ** does in place of numpy.power."""
    if not isinstance(base, Tracer) or not base.ndim or type(exponent) not in (int, float):
        return None
    shortcuts: dict[tuple[type, float], np.ufunc] = {(int, 2): np.square}
    if base.dtype.kind in "fc":
        shortcuts |= {(int, -1): np.reciprocal, (float, 0.5): np.sqrt}
    return shortcuts.get((type(exponent), exponent))
