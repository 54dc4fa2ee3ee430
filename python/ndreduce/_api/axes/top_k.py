"""The k best values along an axis."""

from __future__ import annotations

from numpy.typing import ArrayLike

from ... import _native
from ..._core.domains import Axes, Groups
from ..._core.operand import Operand
from ..._execute import run
from ..._operands.arguments import as_flag, as_integer
from ..._operands.axes import LAST, one_axis
from ..._operands.containers.files import reading_files
from ..._operands.containers.mixed_frames import exact_in_columns
from ..._operands.containers.wrapping import masked, restored
from ..._operands.encodings.dates import as_ticks, dated
from ..._operands.gathering import gather
from ..._ops.lines.shortlists import Shortlist, Shortlisting
from ..docstrings.glossary import along_a_line
from ..results import TopK
from ..signatures import Lazy


@reading_files
@exact_in_columns
@along_a_line
def top_k(a: ArrayLike | Lazy, k: int, axis: int = LAST, *, largest: bool = True) -> TopK:
    """The `k` largest or smallest values along an axis, and their indices.

    The best comes first, and equal values keep their order. NaN, NaT and masked values come last
    from either end.

    Parameters
    ----------
    k : int
        How many values to take, from 0 to the length of the axis.
    largest : bool
        Whether to take the largest values, or else the smallest.

    Returns
    -------
    TopK
        The named tuple (values, indices). Both have the shape of `a`, but with the length `k` along
        the axis.

    Examples
    --------
    >>> nr.top_k([3.0, np.nan, 7.0, 3.0, 1.0], 3)
    TopK(values=array([7., 3., 3.]), indices=array([2, 0, 3]))
    """
    step = Shortlisting(as_integer("k", k, least=0), as_flag("largest", largest))
    operand = gather("top_k", (a,), axis)
    shape, dtype = operand.values.shape, operand.values.dtype
    axis = one_axis(axis, len(shape))
    if dtype.kind == "c":
        raise TypeError(f"top_k takes real values, and a is {dtype}")
    if step.k > shape[axis]:
        raise ValueError(f"k must be at most the length of the axis, {shape[axis]}, not {k}")
    order = [*range(axis), len(shape) - 1, *range(axis, len(shape) - 1)]
    values, indices, present = (x.transpose(order) for x in best(step, operand, Axes(axis)))
    values = restored(dated(values, ~present, dtype) if operand.is_dated else values, operand)
    if operand.wrapping.masker is not None:
        values = masked(values, ~present, operand.wrapping)
    return TopK(values, indices)


def best(step: Shortlisting, operand: Operand, domain: Axes | Groups) -> Shortlist:
    """Its values of dates are ticks."""
    operand = as_ticks(operand, skipna=True) if operand.is_dated else operand
    with _native.DefaultMode():
        return Shortlist(*run(step, operand, domain))
