# A tile is the piece of an array that a kernel is given: small enough to stay in the cache.
from .types cimport *

cdef enum:
    LINE = 64  # bytes in a cache line
    STREAMS = 4  # places in an input from which memory is fetched at once
    MAX_PREFETCHED = 4  # inputs
    # The widest vector of any target. Whatever decides how a value is rounded counts columns
    # in these, never in the target's own width.
    LANES = 8
    MAX_PLANES = 3  # x, y and weight
    MAX_AXES = 64  # of an array
    MAX_OPERANDS = 64  # the inputs and outputs of a tape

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
    double index_stride
    # A reducer of several inputs gets a plane for each. All have one stride, and these are the
    # bytes from a value in the first plane to its partners. The type is an integer's if any is.
    Py_ssize_t to_second, to_third

# Rows and columns of values anywhere in memory.
cdef struct Patch:
    char* data
    Py_ssize_t rows
    Py_ssize_t columns
    Py_ssize_t row_stride
    Py_ssize_t column_stride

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
    int[MAX_PREFETCHED] shifts  # of the offsets, for inputs of smaller values, such as masks
    # Rows that are long and far apart are streams themselves. Then this is memory further along
    # the rows of an input, to be prefetched column by column.
    const char* along  # or NULL
    Py_ssize_t along_stride, along_size


cdef inline Tile plain_tile(const void* data, Py_ssize_t stride, Py_ssize_t rows,
                            Py_ssize_t columns, Type type, bint skipna) noexcept nogil:
    """One plane with no mask, whose positions are the numbers of its rows."""
    return Tile(<const char*>data, stride, rows, columns, type, skipna, NULL, 0, 0, 1, 0, 0)


cdef inline Py_ssize_t plane_offset(const Tile* tile, int plane) noexcept nogil:
    return 0 if plane == 0 else tile.to_second if plane == 1 else tile.to_third


cdef inline void skip_rows(Tile* tile, Py_ssize_t rows) noexcept nogil:
    tile.data += rows * tile.stride
    tile.index += rows * tile.index_stride
    if tile.where != NULL:
        tile.where += rows * tile.where_stride


cdef inline Patch tile_patch(const void* tile, Py_ssize_t rows, Py_ssize_t columns,
                             int size) noexcept nogil:
    """Adjacent rows of adjacent columns."""
    return Patch(<char*>tile, rows, columns, columns * size, size)


cdef inline char* place_in(const Patch* patch, Py_ssize_t row, Py_ssize_t column) noexcept nogil:
    return patch.data + row * patch.row_stride + column * patch.column_stride


cdef inline Patch flipped(Patch patch) noexcept nogil:
    return Patch(patch.data, patch.columns, patch.rows, patch.column_stride, patch.row_stride)


cdef inline void aim_at_nothing(Lookahead* ahead) noexcept nogil:
    ahead.position = ahead.end = ahead.due = ahead.pace = 0
    ahead.along = NULL
    memset(ahead.shifts, 0, sizeof(ahead.shifts))
