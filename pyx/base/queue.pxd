# What a reducer that slides is given for the action QUEUE: some windows with any bounds.
#
# Each window is a suffix and a prefix (see engine/windows/bounded). The tile has doubles, with NaN
# as a gap. Its rows are the steps of two scans: each has the next value of every series for the
# suffixes, and then likewise for the prefixes. LANES doubles past the tile can be read.
from .reducer cimport *

cdef enum:
    LIGHT_FIELDS = 10  # the most in a light state; see kernels/driver/windows/sliding.pxd
    # A scan's states are numbered from these two, and then by its steps.
    NO_VALUES = 0
    BEFORE_STEPS = 1
    FIRST_STEP = 2

# The arrays of two are for the suffixes and the prefixes.
cdef struct Queue:
    Request request  # its `columns` are the series, and its `states` those of the middle
    int from_middle  # which scan goes on from the middle. The other starts with no values
    const char* continues  # two bytes for each step, and LANES more: zero where a scan starts anew
    double[2] indices, index_strides  # the position of the first step, and from step to step
    Py_ssize_t count  # of the windows
    const int32_t* chosen[2]  # the number of each window's state, and LANES more
    double* scanned  # room for the states of both scans, of one series or else of LANES
