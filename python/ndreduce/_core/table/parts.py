"""Results for complex values, from those of their real and imaginary parts."""

from functools import partial
from typing import Any

import numpy as np

from ..dtypes import Array, DType


def join(real_part: Any, imaginary_part: Any, dtype: DType) -> Any:
    """Unlike `real + 1j * imaginary`, this keeps an infinity in one part out of the other."""
    result: Array = np.empty_like(real_part, dtype)
    result.real, result.imag = real_part, imaginary_part
    return result[()]


def spread(combine: np.ufunc, first: Any, second: Any, dtype: DType) -> Any:
    """The variance or std of complex values, from those of their parts (see PART_OF_A_SUM)."""
    total = combine(first, second) / ~(np.signbit(first) & np.signbit(second))
    is_nan = np.isnan(first) | np.isnan(second) | np.isnan(total)  # whose sign depends on the CPU
    return np.where(is_nan, np.nan, total).astype(dtype, copy=False)[()]


add, hypot = partial(spread, np.add), partial(spread, np.hypot)
