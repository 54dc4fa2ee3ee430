# The extreme of each of a tile's columns. Four rows at a time challenge the leaders.

cdef inline void column_extremes(Workspace* work, Tile tile, const number* x, Order order,
                                 Lookahead* ahead) noexcept nogil:
    cdef Condensed* out = &work.condensed
    cdef number* best = <number*>unshared(spare_plane(work, 1))
    cdef number* found = <number*>unshared(spare_plane(work, 2))
    cdef Py_ssize_t stride = tile.stride // <Py_ssize_t>sizeof(number), row = 1, c
    cdef int32_t last = tile.rows - 1
    cdef bint backwards = tile.index_stride < 0
    if backwards:  # ties go to the row that is met first
        x, stride = x + last * stride, -stride
    memcpy(best, x, tile.columns * sizeof(number))
    if order.locate:
        memset(found, 0, tile.columns * sizeof(number))
    look_ahead(ahead, tile.columns)
    while row <= last:
        look_ahead(ahead, min(4, tile.rows - row) * tile.columns)
        challenge(best, found, x + row * stride, stride, row, last - row, tile.columns, order)
        row += 4
    memcpy(out.values, best, tile.columns * sizeof(number))
    if order.locate:
        for c in range(tile.columns):
            out.offsets[c] = last - <int32_t>found[c] if backwards else <int32_t>found[c]


cdef inline void challenge(number* best, number* found, const number* x, Py_ssize_t stride,
                           Py_ssize_t row, Py_ssize_t more, Py_ssize_t columns,
                           Order order) noexcept nogil:
    """A second challenge changes nothing, so the last row and the last columns may be repeated."""
    cdef Py_ssize_t width = sizeof(vec) // sizeof(number), c = 0
    cdef Py_ssize_t[4] starts
    cdef number value, leader, place, here = <number>row
    cdef int i
    cdef bint wins
    for i in range(4):
        starts[i] = min(i, more) * stride
    if (number is float or number is double) and columns >= width:
        while c < columns:
            c = min(c, columns - width)
            challenge_vector(best + c, found + c, x + c, starts, here, order)
            c += width
        return
    for c in range(columns):
        leader, place = ranked(best[c], order), found[c]
        for i in range(4):
            value = ranked(x[starts[i] + c], order)
            wins = beats(value, leader, order)
            leader = value if wins else leader
            place = <number>(here + <number>i) if wins else place
        best[c] = leader
        if order.locate:
            found[c] = place


cdef inline void challenge_vector(number* best, number* found, const number* x,
                                  const Py_ssize_t* starts, number here,
                                  Order order) noexcept nogil:
    cdef bint floats = number is float
    cdef vec leader = load(best), value, place = load(found) if order.locate else leader
    cdef mask wins, vacant, nan
    cdef int i
    for i in range(4):
        value = load(x + starts[i])
        wins = bits(packed_less(value, leader, floats) if order.smallest
                    else packed_less(leader, value, floats))
        vacant = bits(either_nan(leader, leader, floats))
        leader = better_vector(value, leader, order.smallest, floats)
        if order.skipna:
            wins |= vacant
            leader = from_bits(bits(leader) & ~vacant | bits(value) & vacant)
        else:
            nan = bits(either_nan(value, value, floats))
            wins |= nan & ~vacant
            leader = from_bits(bits(leader) | nan)
        place = packed_larger(keep(wins, packed(<number>(here + <number>i))), place, floats)
    store(best, leader)
    if order.locate:
        store(found, place)
