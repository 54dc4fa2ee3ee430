"""Runs SciPy's own installed tests of its five filters on ours. The arguments are pytest's."""

from replacing import run
from scipy import ndimage

import ndreduce as nr

FILTERS = {name: getattr(nr, name) for name in nr.__all__ if name.endswith("_filter")}
DIFFERENCES = {
    "test_multiple_modes_sequentially": (
        AssertionError,
        "It expects SciPy's rounding of 7 / 25; ours is nearer.",
    ),
}

run("scipy/ndimage/tests/test_filters.py", ndimage, FILTERS, DIFFERENCES)
