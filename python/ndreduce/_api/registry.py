"""The reductions that stand for NumPy's, and their compiled way in."""

import functools
from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from .. import _native
from .._core.dtypes import DType
from .._run.plans import plan_statistic
from .._run.reports import report
from .dispatch import row_of
from .signatures import Arguments, Reduction, Scalar, reduction

# By NumPy's names. A fused function calls these in place of NumPy's own.
REDUCTIONS: dict[str, Callable[..., Any]] = {}


def numpy_reduction(function: Callable[Arguments, NDArray[Scalar]]) -> Reduction[Arguments, Scalar]:
    """Registers a wrapper, behind a shortcut: on small arrays, Python is most of the time."""
    row, skips = row_of(function.__name__)

    def skipna(dtype: DType) -> bool:
        return skips and dtype.kind in "fc"

    def prepare(dtype: DType) -> tuple[_native.Program | None, Callable[..., Any] | None]:
        if not row.takes(dtype):
            return None, None
        plan = plan_statistic(row, dtype, row.result(dtype), skipna(dtype))
        ((_, finish),) = plan.statistics
        return plan.program, finish

    def warn(dtype: DType, faults: int) -> None:
        report(row, skipna(dtype), faults)

    keywords = frozenset(("axis", "keepdims", "ddof")).intersection(function.__code__.co_varnames)
    shortcut = _native.Shortcut(function, keywords, prepare, warn)
    functools.update_wrapper(shortcut, function)
    REDUCTIONS[function.__name__] = shortcut
    return reduction(shortcut)
