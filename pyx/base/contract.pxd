# What the engine and the kernels agree on.
#
# A reducer is a struct of doubles, its state, and four steps:
#
#   init      the state of no values
#   reduce    add the rows of a tile to the states of its columns
#   combine   add one state to another; the order of the two never changes what is meant
#   project   a statistic of a state
#
# The engine asks for a step on many columns at once, through the reducer's kernel.
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t

cdef enum Type:
    BOOL, INT8, UINT8, INT16, UINT16, INT32, UINT32, INT64, UINT64
    FLOAT16, FLOAT32, FLOAT64, COMPLEX64, COMPLEX128

# Values move as unsigned words of their size, through memcpy, since they may be unaligned.
cdef struct Word128:
    uint64_t first, second

ctypedef fused word:
    uint8_t
    uint16_t
    uint32_t
    uint64_t
    Word128

cdef enum:
    LINE = 64  # bytes in a cache line
    STREAMS = 4  # places in an input from which memory is fetched at once
    MAX_PREFETCHED = 4  # inputs
    # The widest vector of any target. Whatever decides how a value is rounded counts columns
    # in these, never in the target's own width.
    LANES = 4
    BLOCK_ROWS = 32  # rows that one reduce step sums without compensation
    WIDE_ROWS = 16  # of a wide panel that are read at once; more streams swamp the CPU's prefetcher
    SLIDE_ROWS = 256  # the most that one SLIDE takes
    MAX_FIELDS = 10  # doubles in the largest state
    CONDENSED_ROWS = 127  # the most that are condensed at once: a row number fits any type
    CONDENSED_VALUES = 1536  # the most that a tile is condensed to

# What went wrong in a result. The first four are NumPy's floating-point error bits.
cdef enum Fault:
    DIVIDE = 1
    OVERFLOW = 2
    UNDERFLOW = 4
    INVALID = 8
    EMPTY = 16  # a slice had no values
    NO_FREEDOM = 32  # a slice had no more values than ddof
    NEGATIVE_POWER = 64  # of an integer, in a fused expression
    DOUBT = 128  # SLIDE left some results to the general steps, marked as -NaN

# Memory delivers several distant streams faster than one, so while the kernels work through one
# stretch of an input, they prefetch a part of each of the next STREAMS stretches. The byte at
# `position` calls for origin + (position & ~within) + (position & within) / STREAMS + i * gap.
cdef struct Lookahead:
    Py_ssize_t position, end
    Py_ssize_t due  # how far the work has come, in 1/256 bytes
    Py_ssize_t pace  # the same, for each value handled
    Py_ssize_t within, gap
    int inputs
    Py_ssize_t[MAX_PREFETCHED] origins
    # Rows that are long and far apart are streams themselves. Then this is memory further along
    # the rows of an input, to be prefetched column by column.
    const char* along  # or NULL
    Py_ssize_t along_stride, along_size

# Values of one type in native byte order, with adjacent columns. Each column has its own state.
cdef struct Tile:
    const char* data
    Py_ssize_t stride  # bytes from row to row
    Py_ssize_t rows
    Py_ssize_t columns
    Type type
    bint skipna  # NaN is an absent value
    const unsigned char* where  # NULL, or a byte for each value: zero where it is absent
    Py_ssize_t where_stride
    double index  # the position of the first row along the reduced axes
    double index_step

# Field f of column c is data[f * stride + c]. LANES doubles past the last column can be read.
cdef struct States:
    double* data
    Py_ssize_t stride

cdef enum Step:
    INIT, REDUCE, COMBINE, PROJECT
    WHOLE  # init, reduce and project, for a tile that has all the values
    SLIDE  # a shortcut for moving windows, in reducers that have the trait (kernels/slide.pxi)

# What a variance gives with no degrees of freedom.
cdef enum Undefined:
    DIVIDED  # by zero, as numpy.var does
    GIVES_NAN  # as numpy.nanvar does
    PART_OF_A_SUM  # as DIVIDED, but -0 for 0 / 0, since another part may yet be nonzero

cdef struct Projection:
    int statistic  # a position in Reducer.statistics
    bint integer  # write int64, wrapped, instead of float64
    Undefined undefined
    double ddof

# An integer sum or product, or an extreme, is the same in any order. So a tile can first be
# condensed to one row in its own type, of which a vector holds up to eight times as many values.
cdef enum Condensing:
    NOTHING
    EXACT_SUM  # of integers of up to 32 bits
    WRAPPED_SUM, WRAPPED_PRODUCT  # of any integers, modulo 2**64
    COUNT_NONZERO, ANY_NONZERO, ALL_NONZERO  # what is not condensed must be truth values
    LARGEST, SMALLEST
    FIRST_LARGEST, FIRST_SMALLEST  # also find where it is

cdef struct Condensed:
    uint64_t[CONDENSED_VALUES] values
    int32_t[CONDENSED_VALUES + LANES] offsets  # of each extreme from the tile's index, in steps
    Type type
    bint located  # it has offsets
    bint has_nan  # which is then the canonical one
    double weight  # the number of values that each one stands for

cdef struct Request:
    Step step
    States states
    Py_ssize_t columns
    # REDUCE
    Tile tile
    bint first  # the states hold nothing yet, not even what INIT leaves
    Lookahead* lookahead
    const Condensed* condensed  # NULL, or what the tile's one row stands for
    # COMBINE
    States others
    # PROJECT
    Projection projection
    double* results
    # SLIDE also takes all of the above
    const double* following
    double min_count
    const char* upcoming  # memory to prefetch, as much as the tile has

# Returns the faults of a projection.
ctypedef int (*Kernel)(const Request* request) noexcept nogil

cdef enum Trait:
    INDEXED = 1  # the last field is a position along the reduced axes
    SLIDES = 2

cdef struct Reducer:
    const char* name
    Kernel kernel
    int fields
    int traits
    Condensing condensing  # a total or extreme must be the first statistic, and its position next
    const char* field_names  # with spaces between; stored states are matched by these
    const char* statistics  # likewise

# Rows and columns of values anywhere in memory.
cdef struct Patch:
    char* data
    Py_ssize_t rows
    Py_ssize_t columns
    Py_ssize_t row_stride
    Py_ssize_t column_stride

# All that one CPU target provides.
cdef struct Target:
    const Reducer* reducers
    int reducer_count
    void (*copy)(const Patch* out, const Patch* x, int size, Lookahead* lookahead) noexcept nogil
    void (*swap)(char* tile, Py_ssize_t count, int size) noexcept nogil
    void (*cast)(char* out, Type to, const char* x, Type of, Py_ssize_t count) noexcept nogil
    bint (*cast_small)(double* out, const uint64_t* x, bint signed, Py_ssize_t count) noexcept nogil
    # Each column; or, with `runs`, each row. Of extremes that tie, the one with the lowest index.
    void (*condense)(Condensed* out, Condensing how, const Tile* tile, bint runs,
                     Lookahead* lookahead) noexcept nogil
    void (*choose)(char* out, const char* condition, const char* yes, const char* no,
                   Py_ssize_t count, int size) noexcept nogil
    void (*mark)(Py_ssize_t* out, const char* condition, Py_ssize_t value,
                 Py_ssize_t count) noexcept nogil


cdef inline int size_of(Type type) noexcept nogil:
    if type <= UINT8:
        return 1
    if type <= UINT16 or type == FLOAT16:
        return 2
    if type <= UINT32 or type == FLOAT32:
        return 4
    return 16 if type == COMPLEX128 else 8


cdef inline bint is_of_truth(Condensing how) noexcept nogil:
    return how in (COUNT_NONZERO, ANY_NONZERO, ALL_NONZERO)


cdef inline bint is_verdict(Condensing how) noexcept nogil:
    return how in (ANY_NONZERO, ALL_NONZERO)


cdef inline bint is_extreme(Condensing how) noexcept nogil:
    return how in (LARGEST, SMALLEST, FIRST_LARGEST, FIRST_SMALLEST)


cdef inline void skip_rows(Tile* tile, Py_ssize_t rows) noexcept nogil:
    tile.data += rows * tile.stride
    tile.index += rows * tile.index_step
    if tile.where != NULL:
        tile.where += rows * tile.where_stride


cdef inline Patch tile_patch(const void* tile, Py_ssize_t rows, Py_ssize_t columns,
                             int size) noexcept nogil:
    """Adjacent rows of adjacent columns."""
    return Patch(<char*>tile, rows, columns, columns * size, size)


cdef inline void aim_at_nothing(Lookahead* ahead) noexcept nogil:
    ahead.position = ahead.end = ahead.due = ahead.pace = 0
    ahead.along = NULL
