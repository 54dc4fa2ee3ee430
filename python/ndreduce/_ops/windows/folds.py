"""A caller's own function of two values, over the taps of each box."""

from collections.abc import Sequence

import numpy as np

from ... import _native
from ..._core.domains import Window
from ..._core.dtypes import Array
from ..._core.masks import presence
from ..._core.operand import Operand
from ..._core.table.row import Fold
from ..reports import report_elementwise

MOST_FILLED = 2**18  # values that are copied at a time, to fill in the masked ones


def compile_fold(kernel: Fold) -> "_native.Traced":
    dtypes = [kernel.dtype] * len(kernel.arguments)
    program = _native.compile_tape(dtypes, kernel.instructions, kernel.registers)
    return program, kernel.arguments, kernel.scalars


def fold(
    kernel: Fold, operand: Operand, out: Array, windows: Sequence[Window], identity: Array
) -> None:
    """The walk takes no mask, so the identity stands in for masked values, a slab at a time."""
    function, faults = compile_fold(kernel), 0
    if operand.mask is None or not operand.values.size:
        faults = _native.fold_windows(operand.values, out, windows, function, identity)
        return report_elementwise("op", faults)
    (values, mask), (first, *others) = operand.whole_arrays(), windows
    rows = max(MOST_FILLED * first.length // values.size, first.reach, 1)
    for start in range(0, first.length, rows):
        outputs, taps = first.part(start, start + rows)
        slab = slice(start, start + taps.length)
        filled = np.where(presence(mask[slab]), values[slab].astype(out.dtype), identity)
        faults |= _native.fold_windows(filled, out[outputs], [taps, *others], function, identity)
    report_elementwise("op", faults)
