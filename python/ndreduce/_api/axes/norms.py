"""logsumexp and vector_norm: sums of terms that would overflow long before the result does."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._compat.arguments import empty_error, slice_length
from ..._compat.fallback import call_numpy
from ..._core.dtypes import Axis
from ..._core.faults import NoKernel
from ..._core.lazy import holds_lazy
from ..._core.table.row import Parameter, variant
from ..._core.table.statistics import STATISTICS
from ..._operands.alignment import check_axis_of
from ..._operands.arguments import as_order
from ..._operands.containers.adapter import for_numpy, unpack
from ..._operands.containers.files import is_large_variable
from ..._operands.pipeline import statistic
from ..docstrings.glossary import documented
from ..signatures import Floating, reduction


@reduction
@documented
def logsumexp(
    a: ArrayLike, axis: Axis = None, *, keepdims: bool = False, skipna: bool = False
) -> NDArray[Floating]:
    """``log(sum(exp(a)))`` of real values, in one read and without overflow.

    Returns
    -------
    ndarray or scalar
        A result for each slice, which is -inf if it has no values. Integers give float64.

    Examples
    --------
    >>> nr.logsumexp([[1000.0, -np.inf], [0.0, 0.0]], axis=1)
    array([1.00000000e+03, 6.93147181e-01])
    """
    return statistic("logsumexp", STATISTICS["logsumexp"], a, axis, keepdims, skipna)


@reduction
@documented
def vector_norm(
    a: ArrayLike, axis: Axis = None, *, keepdims: bool = False, ord: float = 2, skipna: bool = False
) -> NDArray[Floating]:
    """The norm of each slice, as `numpy.linalg.vector_norm` gives it, with no needless overflow.

    Parameters
    ----------
    ord : float
        Any real number p, for ``sum(abs(a) ** p) ** (1 / p)``. 0 counts the nonzero values, and inf
        and -inf give the largest and the smallest magnitude.

    Returns
    -------
    ndarray or scalar
        A result for each slice. One with no values gives 0, or inf if `ord` is negative; but for
        -inf an axis of length 0 is a ValueError. Integers give float64.

    Examples
    --------
    >>> nr.vector_norm([3 * 2.0**600, -4 * 2.0**600]) / 2.0**600
    np.float64(5.0)
    """
    order = as_order(ord)
    check_axis_of(a, axis)
    # NumPy would ignore skipna, as it would a mask, and would load what is not in memory.
    if not (skipna or holds_lazy(a) or is_large_variable(a)):
        try:
            unpack(a)
        except NoKernel as reason:
            if not np.ma.isMaskedArray(for_numpy(a)):
                options = {"keepdims": keepdims, "ord": ord}
                return call_numpy("linalg.vector_norm", reason, a, axis, options)  # type: ignore[no-any-return]
    if order == -math.inf and slice_length(np.shape(a), axis) == 0:
        raise empty_error("min")
    row = variant(STATISTICS["norm"], parameter=Parameter("ord", order, of_reducer=True))
    return statistic("vector_norm", row, a, axis, keepdims, skipna)
