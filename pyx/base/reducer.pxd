# The contract of a reducer: what the engine and the kernels agree on.
#
# A reducer has a state, which is a struct of doubles, and four steps:
#
#   init      the state of no values
#   reduce    add the rows of a tile to the states of its columns
#   combine   add one state to another
#   project   a statistic of a state
#
# The engine asks for a step on many columns at once, through the reducer's kernel. It combines
# states in any order, so a reducer that depends on the order of its values keeps a position.
#
# A module in kernels/reducers registers them as kernel.pxd says, each with these entries:
#
#   kernel      entry(the kernel)
#   fields      the role of each field of the state, by name and in order. The names are stored in
#               pickles. The roles are all that the engine and Python know of a state:
#                 count          of the values; every state has one
#                 position       along the reduced axes, or infinity; shifted when states are joined
#                 scale          a power of two
#                 scale_or_zero  likewise, or zero
#                 value          anything
#   projections the number that `project` is given for each statistic, by name
#
# and, if they apply:
#
#   planes      the number of inputs, if not 1. They are then float64, or 64-bit integers
#   slides      entry(a kernel for SLIDE and QUEUE; see kernels/driver/windows), and for which types
#   masks       the set of types whose masks it reads in place, which is quicker than with NaN
#   condensing  how a tile is condensed, and for which set of types (kernels/memory/condense)
#   settled     entry(a function of type Settled), and for which set of types
from .kernel cimport *

cdef enum:
    BLOCK_ROWS = 32  # rows that one reduce step sums without compensation
    WIDE_ROWS = 16  # of a wide panel that are read at once; more streams swamp the CPU's prefetcher
    MAX_FIELDS = 16  # doubles in the largest state
    SLIDE_ROWS = 256  # the most that one SLIDE takes
    # A staged plane has so many high parts, then as many low parts, then as many masks.
    STAGE = 512
    LOW_PARTS = STAGE
    PRESENCE = 2 * STAGE
    STAGED_PLANE = 3 * STAGE
    # A reducer that condenses a type takes tiles of up to so many rows and columns at once.
    CONDENSED_ROWS = 127  # so that a row's number fits any type
    CONDENSED_VALUES = 1536

# Field f of column c is data[f * stride + c]. LANES doubles past the last column can be read.
cdef struct States:
    double* data
    Py_ssize_t stride

cdef enum Action:
    INIT, REDUCE, COMBINE, PROJECT
    WHOLE  # init, reduce and project, for a tile that has all the values
    SLIDE, QUEUE  # quicker ways through windows of a fixed count, and with any bounds (queue.pxd)

# What a variance gives with no degrees of freedom.
cdef enum Undefined:
    DIVIDED  # by zero, as numpy.var does
    GIVES_NAN  # as numpy.nanvar does
    PART_OF_A_SUM  # as DIVIDED, but -0 for 0 / 0, since another part may yet be nonzero

cdef struct Projection:
    int statistic
    Type type  # of the results in the end. A kernel writes float64, or int64 for any integer
    Undefined undefined
    double parameter  # the statistic's own, such as ddof

# One row that stands for a tile.
cdef struct Condensed:
    uint64_t[CONDENSED_VALUES] values
    int32_t[CONDENSED_VALUES + LANES] offsets  # of each extreme from the tile's first row
    Type type
    bint located  # it has offsets
    bint has_nan  # which is then the canonical one
    double repeats  # the number of values that each one stands for

# One thread's memory for the kernels, since its stack may be small.
cdef struct Workspace:
    double[MAX_PLANES * STAGED_PLANE] staged
    uint64_t[STAGE] packed
    Condensed condensed

cdef struct Request:
    const Reducer* reducer
    Action action
    States states
    Py_ssize_t columns
    # REDUCE
    Tile tile
    bint runs  # each row has a state, rather than each column. Only for a type that is condensed
    bint first  # the states hold nothing yet, not even what INIT leaves
    bint has_room  # for whole vectors, in the tile and its states; a step may spoil the spare lanes
    Lookahead* lookahead
    Workspace* workspace
    const Condensed* condensed  # NULL, or what the tile's one row stands for
    # COMBINE
    States others
    # PROJECT
    Projection projection
    double* results
    char* narrow  # for WHOLE, where the kernel may instead write results of the projection's type
    # SLIDE also takes all of the above
    const double* following
    double* suffixes  # room for SLIDE_ROWS states of LANES columns
    double min_count
    double[2] exponents  # of each plane's Scaling
    bint rough  # the values and the results have so few digits that plain sums are exact enough
    Patch[MAX_PLANES] upcoming  # to prefetch, in the tile's shape: the output, then each plane

# Returns the faults of a projection.
ctypedef int (*Kernel)(const Request* request) noexcept nogil
# Whether no further value could change the results of one column's state.
ctypedef bint (*Settled)(States states, Py_ssize_t column, Type type) noexcept nogil

# A declaration, as the engine has read it for one use.
cdef struct Reducer:
    Kernel kernel  # the one to call
    Kernel uncondensed  # the one that was declared
    Kernel windows  # for SLIDE and QUEUE. In one function with the rest, its loops would spill
    Settled settled
    const Memory* memory
    double parameter  # the state's own, such as the order of a norm
    int planes, fields
    Type[MAX_PLANES] types  # of several planes, which may differ if all have 8 bytes
    int count, position  # the fields with those roles; the second may be -1
    int condensing
    int condensed_types, sliding_types, masked_types, settling_types

# (x - edges[0]) * scale is a guess of the bin of x. No edge's is further off than `slack`.
cdef struct Bins:
    const double* edges
    Py_ssize_t count  # which is also the bin of a value that is in none
    double scale, slack
    bint right  # a bin has its right edge; else it has its left one, and the last has both

# A run of values for each column of a tile. The columns are a multiple of LANES.
cdef struct Runs:
    const uint32_t* firsts
    const int32_t* lengths  # which may be below zero, or above the rows
    int32_t shortest, rows
    Py_ssize_t columns

# The kernels that move and convert values. kernels/memory registers each by its name here.
cdef struct Memory:
    void (*copy)(const Patch* out, const Patch* x, int size, Lookahead* lookahead) noexcept nogil
    void (*swap)(char* tile, Py_ssize_t count, int size) noexcept nogil
    void (*choose)(char* out, const char* condition, const char* yes, const char* no,
                   Py_ssize_t count, int size) noexcept nogil
    void (*mark)(Py_ssize_t* out, const char* condition, Py_ssize_t value,
                 Py_ssize_t count) noexcept nogil
    void (*cast)(char* out, Type to, const char* x, Type of, Py_ssize_t count) noexcept nogil
    bint (*cast_small)(double* out, const uint64_t* x, bint signed, Py_ssize_t count) noexcept nogil
    bint (*blank)(char* out, const Tile* tile, Lookahead* lookahead) noexcept nogil
    void (*stage)(const Request* request, const Tile* tile, Py_ssize_t padded) noexcept nogil
    void (*locate)(int32_t* out, const double* x, Py_ssize_t count, const Bins* bins) noexcept nogil
    void (*lay_runs)(char* out, const char* x, const Runs* runs, int size,
                     uint64_t padding) noexcept nogil
    void (*mark_runs)(char* present, const Runs* runs) noexcept nogil
    Kernel condense  # stands before the kernel of a reducer that declares condensing
