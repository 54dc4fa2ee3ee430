# One line at a time: filling it, and selecting from it.
from .keys cimport *
from .selecting cimport Part, keep_between, select_ranks


cdef void append(Line* line, const Tile* tile, const double* weights, double place) noexcept nogil:
    if line.type == FLOAT32:
        append_keys(line, <const float*>tile.data, tile, weights, place)
    elif line.type == FLOAT64:
        append_keys(line, <const double*>tile.data, tile, weights, place)
    else:
        append_keys(line, <const int64_t*>tile.data, tile, weights, place)


cdef inline void append_keys(Line* line, const key* x, const Tile* tile, const double* weights,
                             double place) noexcept nogil:
    cdef key* keys = <key*>line.keys
    cdef const unsigned char* where = tile.where
    cdef double* tags = line.tags
    cdef Py_ssize_t count = line.count, nans = 0, i
    cdef int column
    cdef bint present
    cdef key value
    cdef Py_ssize_t kept = -1
    if where == NULL and line.type != UINT64 and (tags == NULL or line.nans == 0):
        kept = keep_between(keys + count, x, tile.columns, bottom_of(x), top_of(x), NULL,
                            <char*>x + 32 * LINE)
    if tags == NULL and kept >= 0:
        count, nans = count + kept, tile.columns - kept
    elif kept == tile.columns:
        for column in range(<int>kept):
            tags[count + column] = place + column if weights == NULL else weights[column]
        count += kept
    else:
        for i in range(tile.columns):
            value, present = x[i], where == NULL or where[i] != 0
            if key is int64_t:
                value ^= flip_of(line.type)
            else:
                nans, present = nans + (present & (value != value)), present & (value == value)
            keys[count] = value
            if tags != NULL:
                tags[count] = place + i if weights == NULL else weights[i]
            count += present
    line.count, line.nans = count, line.nans + nans


cdef void select_keys(const Line* line, const Room* room, Py_ssize_t ranks) noexcept nogil:
    """The seed is an address, which varies from run to run."""
    cdef Part part = Part(0, line.count, room.ranks, room.picked, ranks)
    if line.type == FLOAT32:
        select_ranks(<const float*>line.keys, room, line.type, part, <size_t>room.picked)
    elif line.type == FLOAT64:
        select_ranks(<const double*>line.keys, room, line.type, part, <size_t>room.picked)
    else:
        select_ranks(<const int64_t*>line.keys, room, line.type, part, <size_t>room.picked)


KERNELS = {"append": entry(<void*>append), "select": entry(<void*>select_keys)}
