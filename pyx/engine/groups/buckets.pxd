# A quicker way through one series of floats that the tape reduces as they are. Each value is dealt
# into a small tile, which its group shares with a few others. When one column of a tile is full,
# the tile is reduced, with NaN in its empty places.
cimport cython

from .tiles cimport *

cdef extern from * nogil:
    void prefetch "__builtin_prefetch"(const void* address)

cdef enum:
    MANY_GROUPS = 1 << 12  # too many for the cache
    AHEAD = 16  # values, by which their places are then prefetched

cdef struct Buckets:
    size_t rows
    uint8_t* counts  # for each group
    char* tiles  # for each LANES groups


cdef inline bint suits_buckets(const Grouping* grouping) noexcept nogil:
    cdef const Slices* slices = &grouping.slices
    cdef const Strided* input = &slices.inputs[0]
    return (slices.tape.plain and not grouping.indexed and among(input.type, MACHINE_FLOATS)
            and input.aligned and not input.swapped and slices.ndim == slices.kept + 1
            and 0 < 8 * grouping.groups <= slices.length)


cdef inline Py_ssize_t bucket_rows(Py_ssize_t groups) noexcept nogil:
    return 16 if groups > MANY_GROUPS else 32 if groups > 256 else 128


cdef inline void deal_block(Gatherer* gatherer, Buckets buckets, Py_ssize_t first, Py_ssize_t stop,
                            States states) noexcept nogil:
    """Into fresh states, one for each group."""
    cdef const Grouping* grouping = gatherer.grouping
    cdef const Tape* tape = grouping.slices.tape
    cdef Py_ssize_t padded = round_up(grouping.groups, LANES), place = first, i
    cdef Type type = tape.input_types[0]
    memset(buckets.counts, 0, padded)
    memset(buckets.tiles, 0xff, padded * buckets.rows * size_of(type))
    for i in range(tape.sink_count):
        init_states(&tape.sinks[i].reducer, states_of(grouping, states, i), padded)
    while place < stop and not interrupted(&gatherer.grouping.watch):
        first, place = place, min(place + TASK_VALUES, stop)
        if type == FLOAT32:
            deal(gatherer, buckets, <float*>buckets.tiles, first, place, states)
        else:
            deal(gatherer, buckets, <double*>buckets.tiles, first, place, states)
    for i in range(padded // LANES):
        empty_tile(gatherer, buckets, i * LANES, states)


cdef inline void deal(Gatherer* gatherer, Buckets buckets, cython.floating* tiles, Py_ssize_t first,
                      Py_ssize_t stop, States states) noexcept nogil:
    cdef const Grouping* grouping = gatherer.grouping
    cdef const int32_t* codes = grouping.codes
    cdef Py_ssize_t step = grouping.slices.inputs[0].strides[grouping.slices.kept], place
    cdef const char* values = gatherer.starts[0]
    cdef size_t groups = grouping.groups, code, count
    cdef Py_ssize_t prefetched = stop - AHEAD if groups > MANY_GROUPS else 0
    cdef bint skips = grouping.pads
    cdef cython.floating x
    for place in range(first, stop):
        if place < prefetched:
            code = min(<uint32_t>codes[place + AHEAD], groups - 1)
            prefetch(tiles + place_of(buckets, code, buckets.counts[code]))
        code, x = <uint32_t>codes[place], (<const cython.floating*>(values + place * step))[0]
        if code >= groups:
            continue
        count = buckets.counts[code]
        tiles[place_of(buckets, code, count)], buckets.counts[code] = x, count + 1
        if not skips and x != x:  # in a tile it would pass for an empty place
            reduce_nan(gatherer, code, states)
        if count + 1 == buckets.rows:
            empty_tile(gatherer, buckets, code & -LANES, states)


cdef inline size_t place_of(Buckets buckets, size_t group, size_t row) noexcept nogil:
    return (group & -LANES) * buckets.rows + row * LANES + group % LANES


cdef inline void empty_tile(Gatherer* gatherer, Buckets buckets, size_t group,
                            States states) noexcept nogil:
    cdef Type type = gatherer.grouping.slices.tape.input_types[0]
    cdef int size = size_of(type), rows = 0, lane
    cdef char* tile = buckets.tiles + place_of(buckets, group, 0) * size
    for lane in range(LANES):
        rows = max(rows, buckets.counts[group + lane])
        buckets.counts[group + lane] = 0
    if rows:
        reduce_into(gatherer, plain_tile(tile, LANES * size, rows, LANES, type, True), states,
                    group)
        memset(tile, 0xff, rows * LANES * size)


cdef inline void reduce_nan(Gatherer* gatherer, size_t group, States states) noexcept nogil:
    cdef double[LANES] row
    cdef unsigned char[LANES] where
    cdef Tile tile = plain_tile(row, 0, 1, LANES, FLOAT64, False)
    memset(row, 0xff, sizeof(row))
    memset(where, 0, LANES)
    where[group % LANES], tile.where = True, &where[0]
    reduce_into(gatherer, tile, states, group & -LANES)


cdef inline void reduce_into(Gatherer* gatherer, Tile tile, States states,
                             size_t group) noexcept nogil:
    cdef const Tape* tape = gatherer.grouping.slices.tape
    cdef bint padded = tile.skipna
    cdef int i
    states.data += group
    for i in range(tape.sink_count):
        tile.skipna = padded or tape.sinks[i].skipna
        reduce_plainly(&tape.sinks[i].reducer, states_of(gatherer.grouping, states, i), tile, False,
                       &gatherer.workspace)
