"""What went wrong in a result, told as NumPy tells it."""

import numpy as np

from .. import _native
from .._core.dtypes import Array
from .._core.faults import EMPTY, INVALID, NO_FREEDOM, warn
from .._core.table.row import Statistic

MOST_WARNINGS = 10


def report_without_results(row: Statistic, length: int, parameter: float) -> None:
    """NumPy warns of slices that are too short even when there are none of them."""
    if row.empty.warning and length == 0:
        warn(row.empty.warning)
    elif row.averages and row.parameter and length <= parameter:
        report(row, False, NO_FREEDOM)


def report(row: Statistic, skipna: bool, faults: int, plain: bool = True) -> None:
    """`plain` is whether the input was an ndarray or memmap, which changes NumPy's wording."""
    if faults & EMPTY and row.empty.warning:
        warn(row.empty.warning)
        faults |= 0 if skipna else INVALID
    elif faults & EMPTY and skipna and row.empty.all_nan is RuntimeWarning:
        warn(f"All-NaN {'slice' if plain else 'axis'} encountered")
    elif faults & EMPTY and skipna and row.empty.all_nan:
        raise row.empty.all_nan("All-NaN slice encountered")
    if faults & NO_FREEDOM:
        warn("Degrees of freedom <= 0 for slice" + "." * skipna)
    _native.give_errors("divide" if faults & (EMPTY | NO_FREEDOM) else "reduce", faults)


def report_each_empty(row: Statistic, results: Array) -> None:
    """Of a nan form's NaN or NaT. NumPy warns of each, which for a map of land takes seconds."""
    for _ in range(min(int(np.isnan(results).sum()), MOST_WARNINGS)):
        report(row, True, EMPTY)
