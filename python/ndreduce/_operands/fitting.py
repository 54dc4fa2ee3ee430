"""Whether a domain suits an operand, and which of its axes the domain runs along."""

import math
from typing import Any, TypeAlias

from numpy.lib.array_utils import normalize_axis_tuple

from .._core.domains import Bounded, Gaps, Groups, Lines, Placed, Prefixes, Windows
from .._core.lazy import check_sizes_are_known
from .._core.operand import Operand
from .alignment import Labels, meet
from .axes import one_axis

OneAxis: TypeAlias = Placed | Gaps | Windows | Bounded


def prefixes_of(operand: Operand, axis: Any) -> Prefixes:
    """By NumPy's rules: None flattens, and a scalar counts as one value along one axis."""
    number = None if axis is None else one_axis(axis, max(operand.values.ndim, 1))
    return Prefixes(number if operand.values.ndim else None)


def fitted(caller: str, domain: OneAxis, operand: Operand) -> OneAxis:
    """With the number of its axis, once the operand is seen to suit it."""
    if not (isinstance(domain, Lines) and domain.axis is None and domain.partition is None):
        domain = domain._replace(axis=one_axis(domain.axis, operand.values.ndim))
    for name, variable in zip("ab", operand.variables, strict=False):
        if variable.dtype.kind == "c":
            raise TypeError(f"{caller} takes real values, and {name} is {variable.dtype}")
    if isinstance(domain, Bounded):
        check_length("the times or groups have", domain.bounds.length, domain, operand)
    elif isinstance(domain, Gaps) and domain.x is not None:
        check_length("x has", len(domain.x), domain, operand)
    elif isinstance(domain, Placed) and domain.groups:
        grouped_axes(domain.groups, operand)
    return domain


def check_length(
    subject: str, wanted: int | None, domain: Bounded | Gaps, operand: Operand
) -> None:
    """The length and the labels of the axis must be those that the domain was made for."""
    shape = operand.values.shape
    check_sizes_are_known([shape[domain.axis]])
    if wanted not in (None, shape[domain.axis]):
        raise ValueError(
            f"{subject} the length {wanted}, but axis {domain.axis} of the values "
            f"has the length {shape[domain.axis]}"
        )
    meet(operand.labels, [*map(Labels._make, domain.labels)], (domain.axis - len(shape),))


def grouped_axes(groups: Groups, operand: Operand) -> tuple[int, ...]:
    """Those of the operand, once their lengths and labels are seen to be those of the groups."""
    shape, wanted = operand.values.shape, groups.partition.codes.shape
    if groups.axis is None:
        axes = tuple(range(len(shape)))[-len(wanted) :]
    else:
        axes = normalize_axis_tuple(groups.axis, len(shape))
    found = tuple(shape[i] for i in axes)
    if math.isnan(sum(found) + sum(wanted)):
        raise ValueError("groups need the chunk sizes; call compute_chunk_sizes() first")
    if found != wanted:
        raise ValueError(
            f"labels of shape {wanted} do not match axes {axes} of values of shape {shape}"
        )
    meet(operand.labels, [*map(Labels._make, groups.labels)], tuple(i - len(shape) for i in axes))
    return axes
