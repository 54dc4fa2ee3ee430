"""A result for each value goes back in the values' container, with their labels and a mask."""

from typing import Any

import numpy as np

from .._core.domains import Domain, Gaps, Placed, Prefixes
from .._core.dtypes import Array
from .._core.lazy import holds_lazy, is_lazy
from .._core.operand import Operand
from .._core.table.row import Statistic
from .broadcasting import raveled, same_shape
from .containers.hosts import is_pandas, labelled
from .containers.wrapping import masked, masked_array, still_masked
from .encodings.fills import fill_marked, is_marked
from .groups.strays import hiding_strays


def placed(result: Any, row: Statistic, operand: Operand, domain: Domain) -> Any:
    if row.fills or (row.reducer and isinstance(domain, Prefixes)):
        return with_own_mask(operand, result, row, domain)
    own = operand.values.dtype
    is_moving = not isinstance(domain, Placed) and operand.partner is None and not operand.is_dated
    if is_moving and result.dtype.newbyteorder() == own:  # a window keeps even the byte order
        result = result.astype(own)
    return masked_at_nan(operand, result, row)


def masked_at_nan(operand: Operand, result: Array, row: Statistic) -> Any:
    """In the first of the variables' containers that can hold it."""
    for wrapping in operand.wrappings:
        if wrapping.host is None and wrapping.masker is None:
            continue
        own = wrapping.hidden if wrapping.host is None else wrapping.host
        if wrapping.host is None and own is not None and own.ndim != result.ndim == 1:
            own = raveled(own)  # as the values were, if they had no axis
        can_hold = wrapping.masker is masked_array or holds_lazy(own) == is_lazy(result)
        if own is not None and not (can_hold and same_shape(own, result)):
            continue
        if wrapping.host is None:
            return masked(result, np.isnan(result), wrapping)
        return labelled(result, wrapping.host, row.units)
    return result


def with_own_mask(operand: Operand, result: Any, row: Statistic, domain: Domain) -> Any:
    """For results that may have no NaN. Masked values stay so, unless they are filled."""
    host, masker, hidden, *_ = wrapping = operand.wrapping
    if row.fills and operand.mask is not None:
        marked = is_marked(operand, domain)
        hidden = fill_marked(row, hidden, operand, domain) if marked else hidden & np.isnan(result)
    if masker and isinstance(domain, Placed):
        hidden = hiding_strays(hidden, operand.values, domain)
    if host is None or result.ndim != operand.values.ndim:
        return still_masked(result, wrapping._replace(hidden=hidden))
    result = labelled(result, host, row.units)
    # pandas gave a mask only for wide integers, and those that were interpolated are now floats.
    has_na = is_pandas(result) and hidden is not None and not isinstance(domain, Gaps)
    return result.convert_dtypes().mask(hidden) if has_na else result
