# What the walk of reducers over any bounds knows, and what each of its workers keeps.
from .....base.reducer cimport *
from ....core.arrays cimport Strided
from ....core.reducing cimport field_of
from ....core.slices cimport Reader, Slices
from ..bounds cimport Bounds

cdef enum:
    TILE = 2048  # values of one scan
    COLUMNS = 32  # of a tile of segments
    MOST_LANES = 64  # series side by side
    SUFFIXES = 0
    PREFIXES = 1

cdef struct Plan:
    Slices slices
    Bounds bounds
    Strided[MAX_OPERANDS] outputs
    bint[MAX_OPERANDS] locating  # an output is a position
    double[MAX_OPERANDS] min_counts  # of each output
    int[MAX_OPERANDS] directions  # in which each sink counts positions: -1 if the newest tie wins
    double parameter
    Py_ssize_t lanes  # the series of a panel
    Py_ssize_t segments, most_rows  # of a scan
    Py_ssize_t task_rows
    Py_ssize_t cell, cells  # see ranges.pxd
    States trees
    Watch* watch

# Consecutive ones, forwards or backwards.
cdef struct Rows:
    Py_ssize_t origin, count, direction

# Some windows; see splits.pxd. The arrays of two are for the suffixes and the prefixes.
cdef struct Batch:
    int32_t[2][TILE + LANES] chosen  # the number of each window's state in a scan
    Py_ssize_t[TILE + 1] splits
    Py_ssize_t first, count, split_count
    Rows[2] scans
    Stretch middle
    int from_middle  # which scan goes on from that

# The rows of a scan, in segments of a power of two. A tile has a column for each, and each series.
cdef struct Segments:
    Rows rows
    Py_ssize_t count, height
    int shift  # the logarithm of a full one's height

cdef struct Worker:
    Workspace workspace
    Batch batch
    double[TILE + LANES] buffer
    const Plan* plan
    Reader reader
    double* results  # of each output
    bint[MAX_OPERANDS] unsettled  # a sink has no results yet, or some in doubt
    # ranges.pxd
    Py_ssize_t series  # the number of the panel
    States middle, folded  # of all the sinks
    Stretch known  # the rows that the middle has
    Rows folding
    # light.pxd
    char[2 * TILE + LANES] continues
    int[MAX_OPERANDS] scalings  # that last suited each sink
    double* light_states
    # general.pxd and scanning.pxd
    Segments segments
    int32_t[TILE] chosen_slots
    uint32_t[TILE] restarts  # for each row of a tile, a bit for each segment that starts anew there
    char[TILE] present
    States windows  # of all the sinks
    States slots, carries, spare  # of one at a time


cdef inline double* results_for(const Worker* worker, int output) noexcept nogil:
    return worker.results + output * (TILE + LANES)


cdef inline void copy_states(States out, States states, int fields,
                             Py_ssize_t columns) noexcept nogil:
    cdef int field
    for field in range(fields):
        if columns == 1:
            field_of(out, field)[0] = field_of(states, field)[0]
        else:
            memcpy(field_of(out, field), field_of(states, field), 8 * columns)
