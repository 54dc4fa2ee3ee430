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
    cdef bint present
    cdef key value
    if where == NULL and weights == NULL and line.type != UINT64:
        count += keep_between(keys + count, x, tile.columns, bottom_of(x), top_of(x), NULL,
                              <char*>x + 32 * LINE)
        nans = line.count + tile.columns - count
        if tags != NULL:
            list_places(tags + line.count, x, tile.columns, place, nans > 0)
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


cdef inline void list_places(double* tags, const key* x, Py_ssize_t count, double first,
                             bint has_nan) noexcept nogil:
    """Of the values that are not NaN."""
    cdef double[WIDTH] steps
    cdef Py_ssize_t i
    for i in range(WIDTH):
        steps[i] = first + i
    cdef vec places = load(steps), present
    for i in range(count // WIDTH):
        if key is not int64_t and has_nan:
            present = from_bits(equal(as_doubles(x + i * WIDTH), as_doubles(x + i * WIDTH)))
            store(tags, chosen_first(present, places))
            tags += chosen_bytes(present) // 8
        else:
            store(tags, places)
            tags += WIDTH
        places += splat(WIDTH)
    for i in range(count & -WIDTH, count):
        tags[0] = first + i
        tags += not isnan(<double>x[i])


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
