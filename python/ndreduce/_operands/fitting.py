"""Whether a domain that runs along one axis suits an operand, and which axis that is."""

from typing import Any, TypeAlias

from .._core.domains import Bounded, Gaps, Lines, Placed, Prefixes, Windows
from .._core.operand import Operand
from .alignment import Labels, meet
from .groups.labels import grouped_axes
from .windows.geometry import check_sizes_are_known, one_axis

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
